/* This file reads and writes plain data as MessagePack, whose numbers are big-endian. */
#include "support/error.h"

#include <float.h>
#include <gait/value.h>
#include <math.h>
#include <string.h>

enum {
    FIX_MAP = 0x80,
    FIX_ARRAY = 0x90,
    FIX_STRING = 0xa0,
    NIL = 0xc0,
    BOOLEAN_FALSE = 0xc2,
    BOOLEAN_TRUE = 0xc3,
    BINARY_8 = 0xc4,
    FLOAT_32 = 0xca,
    FLOAT_64 = 0xcb,
    UNSIGNED_8 = 0xcc,
    SIGNED_8 = 0xd0,
    STRING_8 = 0xd9,
    ARRAY_16 = 0xdc,
    MAP_16 = 0xde,
    FIX_NEGATIVE = 0xe0
};

/* An item's first byte, and the number of `size` bytes that follows it. */
typedef struct Head {
    unsigned tag, size;
    uint64_t number;
} Head;

/* The tags of a family are for 1, 2, 4 and 8 bytes in turn. */
static Head family_head(unsigned first_tag, uint64_t magnitude, uint64_t number) {
    unsigned step = (magnitude > UINT8_MAX) + (magnitude > UINT16_MAX) + (magnitude > UINT32_MAX);
    return (Head){first_tag + step, 1U << step, number};
}

static Head container_head(unsigned fix_tag, unsigned tag_16, uint32_t count) {
    if (count < 16) return (Head){fix_tag + count, 0, 0};
    return count <= UINT16_MAX ? (Head){tag_16, 2, count} : (Head){tag_16 + 1, 4, count};
}

static Head number_head(double number) {
    if (fabs(number) <= FLT_MAX && (double)(float)number == number) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)number}, sizeof bits);
        return (Head){FLOAT_32, 4, bits};
    }
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (Head){FLOAT_64, 8, bits};
}

static Head head_of(const gait_value_item *item) {
    uint64_t bits = (uint64_t)item->integer;
    switch (item->type) {
    case GAIT_VALUE_BOOLEAN: return (Head){item->integer ? BOOLEAN_TRUE : BOOLEAN_FALSE, 0, 0};
    case GAIT_VALUE_INTEGER:
        if (item->integer >= -32 && item->integer < 128) return (Head){bits & 0xff, 0, 0};
        return item->integer > 0 ? family_head(UNSIGNED_8, bits, bits) : family_head(SIGNED_8, ~bits << 1, bits);
    case GAIT_VALUE_NUMBER: return number_head(item->number);
    case GAIT_VALUE_STRING:
        return item->count < 32 ? (Head){FIX_STRING + item->count, 0, 0}
                                : family_head(STRING_8, item->count, item->count);
    case GAIT_VALUE_ARRAY: return container_head(FIX_ARRAY, ARRAY_16, item->count);
    case GAIT_VALUE_MAP: return container_head(FIX_MAP, MAP_16, item->count);
    default: return (Head){NIL, 0, 0};
    }
}

bool gait_value_write(void *bytes, size_t room, size_t *size, const gait_value_item *item) {
    Head head = head_of(item);
    size_t string_size = item->type == GAIT_VALUE_STRING ? item->count : 0;
    if (*size > room || (uint64_t)string_size + 1 + head.size > room - *size) return false;
    uint8_t *out = (uint8_t *)bytes + *size;
    *out++ = (uint8_t)head.tag;
    for (unsigned i = head.size; i-- > 0;) *out++ = (uint8_t)(head.number >> 8 * i);
    if (string_size) memcpy(out, item->string, string_size);
    *size += 1 + head.size + string_size;
    return true;
}

/* Gives the type that a tag stands for, with the size of its number, or the number itself if the tag holds that. */
static bool parse_tag(Head *head, uint32_t *type) {
    static const struct {
        uint8_t first, last, type;
        uint8_t size; /* for the first tag, and twice as much for each next one */
    } FAMILIES[] = {
        {0, FIX_MAP - 1, GAIT_VALUE_INTEGER, 0},
        {FIX_MAP, FIX_ARRAY - 1, GAIT_VALUE_MAP, 0},
        {FIX_ARRAY, FIX_STRING - 1, GAIT_VALUE_ARRAY, 0},
        {FIX_STRING, NIL - 1, GAIT_VALUE_STRING, 0},
        {NIL, NIL, GAIT_VALUE_NIL, 0},
        {BOOLEAN_FALSE, BOOLEAN_TRUE, GAIT_VALUE_BOOLEAN, 0},
        {BINARY_8, BINARY_8 + 2, GAIT_VALUE_STRING, 1},
        {FLOAT_32, FLOAT_64, GAIT_VALUE_NUMBER, 4},
        {UNSIGNED_8, UNSIGNED_8 + 3, GAIT_VALUE_INTEGER, 1},
        {SIGNED_8, SIGNED_8 + 3, GAIT_VALUE_INTEGER, 1},
        {STRING_8, STRING_8 + 2, GAIT_VALUE_STRING, 1},
        {ARRAY_16, ARRAY_16 + 1, GAIT_VALUE_ARRAY, 2},
        {MAP_16, MAP_16 + 1, GAIT_VALUE_MAP, 2},
        {FIX_NEGATIVE, UINT8_MAX, GAIT_VALUE_INTEGER, 0},
    };
    for (size_t i = 0; i < sizeof FAMILIES / sizeof *FAMILIES; i++) {
        if (head->tag < FAMILIES[i].first || head->tag > FAMILIES[i].last) continue;
        unsigned step = head->tag - FAMILIES[i].first;
        *type = FAMILIES[i].type;
        if (FAMILIES[i].size) head->size = (unsigned)FAMILIES[i].size << step;
        else head->number = head->tag >= FIX_NEGATIVE ? (uint64_t)step - 32 : step;
        return true;
    }
    return false;
}

bool gait_value_read(const void *bytes, size_t size, size_t *offset, gait_value_item *item) {
    const uint8_t *in = bytes;
    size_t at = *offset;
    *item = (gait_value_item){0};
    if (at >= size) return false;
    Head head = {in[at++], 0, 0};
    if (!parse_tag(&head, &item->type) || head.size > size - at) return false;
    bool is_signed = head.tag >= SIGNED_8 && head.tag <= SIGNED_8 + 3;
    if (is_signed && in[at] >= 0x80) head.number = UINT64_MAX;
    for (unsigned i = 0; i < head.size; i++) head.number = head.number << 8 | in[at++];

    if (head.tag == FLOAT_32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)head.number}, sizeof single);
        item->number = single;
    } else if (head.tag == FLOAT_64) {
        memcpy(&item->number, &head.number, sizeof item->number);
    } else if (head.tag == UNSIGNED_8 + 3 && head.number > INT64_MAX) {
        *item = (gait_value_item){.type = GAIT_VALUE_NUMBER, .number = (double)head.number};
    } else if (item->type < GAIT_VALUE_STRING) {
        item->integer = (int64_t)head.number;
        item->number = (double)item->integer;
    } else {
        if (head.number > size - at) return false; /* Each element takes at least a byte. */
        item->count = (uint32_t)head.number;
    }
    if (item->type == GAIT_VALUE_STRING) {
        item->string = (const char *)in + at;
        at += item->count;
    }
    *offset = at;
    return true;
}

gait_status gait_value_check(const void *bytes, size_t size, gait_error *error) {
    struct {
        uint64_t left;
        bool is_map;
    } open[GAIT_MAX_VALUE_DEPTH + 1] = {{1, false}};
    size_t offset = 0;
    for (int depth = 0; depth >= 0;) {
        if (open[depth].left == 0) {
            depth--;
            continue;
        }
        gait_value_item item;
        if (!gait_value_read(bytes, size, &offset, &item))
            return FAIL(error, GAIT_BAD_DATA, "the value is cut short, or is not plain MessagePack, at byte %zu",
                        offset);
        bool is_key = open[depth].is_map && open[depth].left % 2 == 0, is_map = item.type == GAIT_VALUE_MAP;
        bool is_container = is_map || item.type == GAIT_VALUE_ARRAY;
        open[depth].left--;
        if (is_key && (is_container || item.type == GAIT_VALUE_NIL || isnan(item.number)))
            return FAIL(error, GAIT_BAD_DATA, "a key must be a string, a boolean or a number other than NaN");
        if (!is_container) continue;
        if (++depth > GAIT_MAX_VALUE_DEPTH)
            return FAIL(error, GAIT_BAD_DATA, "the value is nested more than %d deep", GAIT_MAX_VALUE_DEPTH);
        open[depth].left = (uint64_t)item.count << is_map;
        open[depth].is_map = is_map;
    }
    return offset == size ? GAIT_OK : FAIL(error, GAIT_BAD_DATA, "%zu bytes follow the value", size - offset);
}
