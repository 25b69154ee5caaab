#include "json_value.h"

#include "json.h"
#include "text.h"

#include <stdio.h>
#include <string.h>

static void put_bytes(json_text *to, const char *bytes, size_t size) {
    if (size > 0 && !buffer_append(&to->content, bytes, size)) to->incomplete = true;
}

void json_put(json_text *to, const char *verbatim) { put_bytes(to, verbatim, strlen(verbatim)); }

void json_put_integer(json_text *to, int64_t number) {
    char digits[JSON_NUMBER_SIZE];
    put_bytes(to, digits, (size_t)(json_format_integer(digits, number) - digits));
}

void json_put_number(json_text *to, double number) {
    char digits[JSON_NUMBER_SIZE];
    put_bytes(to, digits, (size_t)(json_format_number(digits, number) - digits));
}

void json_put_vec(json_text *to, gait_vec vec) {
    char digits[4 * JSON_NUMBER_SIZE];
    put_bytes(to, digits, (size_t)(json_format_vec(digits, vec) - digits));
}

void json_put_string(json_text *to, const char *bytes, size_t size) {
    json_put(to, "\"");
    for (size_t at = 0, length; at < size; at += length ? length : 1) {
        uint32_t character = 0;
        length = text_decode(bytes + at, size - at, &character);
        char escape[16];
        if (length > 0 && !text_is_control(character) && character != '"' && character != '\\')
            put_bytes(to, bytes + at, length);
        else put_bytes(to, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", length ? character : 0xfffd));
    }
    json_put(to, "\"");
}

static void put_next(json_text *to, const void *value, size_t size, size_t *offset, bool is_key) {
    gait_value_item item;
    if (!gait_value_read(value, size, offset, &item)) item = (gait_value_item){.type = GAIT_VALUE_NIL};
    bool needs_quotes = is_key && item.type != GAIT_VALUE_STRING, is_map = item.type == GAIT_VALUE_MAP;
    if (needs_quotes) json_put(to, "\"");
    switch (item.type) {
    case GAIT_VALUE_NIL: json_put(to, "null"); break;
    case GAIT_VALUE_BOOLEAN: json_put(to, item.integer ? "true" : "false"); break;
    case GAIT_VALUE_INTEGER: json_put_integer(to, item.integer); break;
    case GAIT_VALUE_NUMBER: json_put_number(to, item.number); break;
    case GAIT_VALUE_STRING: json_put_string(to, item.string, item.count); break;
    default:
        json_put(to, is_map ? "{" : "[");
        for (uint32_t i = 0; i < item.count; i++) {
            if (i > 0) json_put(to, ",");
            if (is_map) {
                put_next(to, value, size, offset, true);
                json_put(to, ":");
            }
            put_next(to, value, size, offset, false);
        }
        json_put(to, is_map ? "}" : "]");
    }
    if (needs_quotes) json_put(to, "\"");
}

void json_put_value(json_text *to, const void *value, size_t size) { put_next(to, value, size, &(size_t){0}, false); }

static gait_value_item item_of(const json_t *json) {
    switch (json_typeof(json)) {
    case JSON_OBJECT: return (gait_value_item){.type = GAIT_VALUE_MAP, .count = (uint32_t)json_object_size(json)};
    case JSON_ARRAY: return (gait_value_item){.type = GAIT_VALUE_ARRAY, .count = (uint32_t)json_array_size(json)};
    case JSON_INTEGER: return (gait_value_item){.type = GAIT_VALUE_INTEGER, .integer = json_integer_value(json)};
    case JSON_REAL: return (gait_value_item){.type = GAIT_VALUE_NUMBER, .number = json_real_value(json)};
    case JSON_NULL: return (gait_value_item){.type = GAIT_VALUE_NIL};
    case JSON_STRING:
        return (gait_value_item){
            .type = GAIT_VALUE_STRING, .count = (uint32_t)json_string_length(json), .string = json_string_value(json)};
    default: return (gait_value_item){.type = GAIT_VALUE_BOOLEAN, .integer = json_is_true(json)};
    }
}

static bool write_value(json_t *json, void *bytes, size_t room, size_t *size, int depth) {
    gait_value_item item = item_of(json);
    if (item.type >= GAIT_VALUE_ARRAY && depth == GAIT_MAX_VALUE_DEPTH) return false;
    if (!gait_value_write(bytes, room, size, &item)) return false;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!write_value(json_array_get(json, i), bytes, room, size, depth + 1)) return false;
    for (void *member = json_object_iter(json); member; member = json_object_iter_next(json, member)) {
        const char *name = json_object_iter_key(member);
        gait_value_item key = {.type = GAIT_VALUE_STRING, .count = (uint32_t)strlen(name), .string = name};
        if (!gait_value_write(bytes, room, size, &key)) return false;
        if (!write_value(json_object_iter_value(member), bytes, room, size, depth + 1)) return false;
    }
    return true;
}

bool json_to_value(json_t *json, void *bytes, size_t room, size_t *size) {
    return write_value(json, bytes, room, size, 0);
}
