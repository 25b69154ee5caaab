/* JSON for the console. jansson reads it. It is written here, straight from Lua values and pawns, because building
 * jansson's tree and printing its doubles with printf would take several ticks for a large crowd.
 */
#ifndef GAIT_SERVER_JSON_H
#define GAIT_SERVER_JSON_H

#include <gait/base.h>
#include <lauxlib.h>

/* Metatables that tell an empty array from an empty object, and mark a table whose first item is ready-made JSON. */
#define JSON_ARRAY_MARK "gait.json.array"
#define JSON_OBJECT_MARK "gait.json.object"
#define JSON_VERBATIM_MARK "gait.json.verbatim"

enum { JSON_MAX_DEPTH = 100, JSON_MAX_VALUES = 250000, JSON_MAX_BYTES = 8 << 20, JSON_NUMBER_SIZE = 40 };

/* Writes digits that read back as the same bits, or null for an infinity or a NaN. Returns the end, which has no zero.
 */
char *json_format_number(char *out, double number);
char *json_format_integer(char *out, int64_t number);
char *json_format_vec(char *out, gait_vec vec);

#endif
