/* Between JSON and the plain data of gait/value.h. jansson reads the JSON. It is written here, because building
 * jansson's tree for each snapshot would be slow, and because a script's strings need not be UTF-8. */
#ifndef GAIT_SERVER_PLAYERS_JSON_VALUE_H
#define GAIT_SERVER_PLAYERS_JSON_VALUE_H

#include "buffer.h"

#include <gait/value.h>
#include <jansson.h>

typedef struct json_text {
    buffer content;
    bool incomplete; /* memory ran out while it was written */
} json_text;

void json_put(json_text *to, const char *verbatim);
void json_put_integer(json_text *to, int64_t number);
void json_put_number(json_text *to, double number);
void json_put_vec(json_text *to, gait_vec vec);

/* A byte that is not UTF-8 becomes U+FFFD. */
void json_put_string(json_text *to, const char *bytes, size_t size);

/* The value has passed gait_value_check, or has a size of 0. A key that is a number or a boolean is put in quotes. */
void json_put_value(json_text *to, const void *value, size_t size);

/* Appends to `bytes` as gait_value_write does. It is false if the value is too large or too deep. */
bool json_to_value(json_t *json, void *bytes, size_t room, size_t *size);

#endif
