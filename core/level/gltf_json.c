/* Parses a glTF file's JSON. jansson is stricter than JSON itself and than the programs that write it, so what it
 * would refuse in a single value is first overwritten in place. A strange number in `extras` or a broken character in
 * a name then costs that value alone, and lines and columns stay right for messages. */
#include "level/encoding.h"
#include "level/gltf.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ESCAPE_BYTES = 6, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_MASK = 0xfc00 };

/* The value of the \uXXXX at `text`, or -1. */
static long escaped_unit(const char *text) {
    if (text[0] != '\\' || text[1] != 'u') return -1;
    char digits[5] = {0};
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)text[2 + i])) return -1;
        digits[i] = text[2 + i];
    }
    return strtol(digits, NULL, 16);
}

/* Turns a zero, a lone surrogate or a byte that is not UTF-8 into a question mark. Returns the string's end. */
static char *mend_string(char *at, const char *end, Utf8Reader *utf8) {
    static const char question_mark[ESCAPE_BYTES] = {'\\', 'u', '0', '0', '3', 'f'};
    while (at < end && *at != '"') {
        long unit = escaped_unit(at), kind = unit & SURROGATE_MASK;
        if (kind == HIGH_SURROGATE && (escaped_unit(at + ESCAPE_BYTES) & SURROGATE_MASK) == LOW_SURROGATE) {
            at += ESCAPE_BYTES + ESCAPE_BYTES;
        } else if (unit == 0 || kind == HIGH_SURROGATE || kind == LOW_SURROGATE) {
            memcpy(at, question_mark, ESCAPE_BYTES);
        } else if (*at == '\\' && at + 1 < end) {
            at += 2;
        } else if ((unsigned char)*at < 0x80) {
            at++;
        } else {
            uint32_t character;
            size_t length = utf8_read(utf8, at, (size_t)(end - at), &character);
            if (length == 0) *at = '?';
            at += length;
        }
    }
    return at;
}

/* Turns 1e999, Infinity or NaN into an empty string, which a field that needs a number refuses. Returns the last
 * character of the word. */
static char *mend_number(char *at) {
    size_t length = 1;
    while (isalnum((unsigned char)at[length]) || at[length] == '.' || at[length] == '+' || at[length] == '-') length++;
    char *end;
    if (!isfinite(strtod(at, &end)) && end == at + length) {
        memset(at, ' ', length);
        at[0] = at[1] = '"';
    }
    return at + length - 1;
}

/* Also measures the text, since a tree of JSON takes many times its memory. */
static bool prepare(LevelReader *reader, char *text, size_t size) {
    size_t values = 0, depth = 0, line = 1;
    Utf8Reader utf8 = {0};
    for (size_t i = 0; i < size && depth <= GAIT_LEVEL_MAX_DEPTH && values <= GAIT_LEVEL_MAX_VALUES; i++) {
        char c = text[i];
        if (c == '"') i = (size_t)(mend_string(text + i + 1, text + size, &utf8) - text);
        else if (isalnum((unsigned char)c) || c == '-') i = (size_t)(mend_number(text + i) - text);
        line += c == '\n';
        values += c == ',' || c == '[' || c == '{';
        depth += c == '[' || c == '{';
        depth -= depth > 0 && (c == ']' || c == '}');
    }
    utf8_close(&utf8);
    if (depth <= GAIT_LEVEL_MAX_DEPTH && values <= GAIT_LEVEL_MAX_VALUES) return true;
    reader->line = line;
    if (depth > GAIT_LEVEL_MAX_DEPTH)
        return LEVEL_FAIL(reader, "the JSON is nested too deep: the limit is %d", GAIT_LEVEL_MAX_DEPTH);
    return LEVEL_FAIL(reader, "the JSON has too many values: the limit is %d", GAIT_LEVEL_MAX_VALUES);
}

bool gltf_parse_json(Gltf *g, char *text, size_t size) {
    while (size > 0 && text[size - 1] == '\0') size--; /* some exporters pad a GLB's chunk with zeros, not spaces */
    if (!prepare(g->reader, text, size)) return false;
    json_error_t error;
    g->root = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, &error);
    if (g->root) return true;
    g->reader->line = error.line > 0 ? (size_t)error.line : 0;
    bool cut = json_error_code(&error) == json_error_premature_end_of_input;
    return LEVEL_FAIL(g->reader, "%s JSON at column %d: %s", cut ? "truncated" : "bad", error.column, error.text);
}
