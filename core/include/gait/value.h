/* Plain data, as messages and shared values carry it. The encoding is MessagePack without its extension types, so any
 * library for that will do as well as these calls. A string may hold any bytes, and `bin` is read as a string. */
#ifndef GAIT_VALUE_H
#define GAIT_VALUE_H

#include <gait/base.h>

#define GAIT_MAX_VALUE_DEPTH 32 /* arrays and maps inside each other */

typedef enum gait_value_type {
    GAIT_VALUE_NIL,
    GAIT_VALUE_BOOLEAN, /* `integer` is 0 or 1 */
    GAIT_VALUE_INTEGER, /* `integer`; reading sets `number` too */
    GAIT_VALUE_NUMBER,  /* `number` */
    GAIT_VALUE_STRING,  /* `count` bytes at `string`, with no zero after them */
    GAIT_VALUE_ARRAY,   /* `count` values follow */
    GAIT_VALUE_MAP      /* `count` pairs of a key and a value follow */
} gait_value_type;

/* A whole value, or the start of an array or a map. */
typedef struct gait_value_item {
    int64_t integer;
    double number;
    uint32_t type; /* gait_value_type */
    uint32_t count;
    const char *string;
} gait_value_item;

/* Writes the item at bytes[*size] and adds to *size. It is false, and changes nothing, if that would pass `room`. */
GAIT_API bool gait_value_write(void *bytes, size_t room, size_t *size, const gait_value_item *item);

/* Reads the item at bytes[*offset] and adds to *offset. It is false if there is none, or it is damaged. */
GAIT_API bool gait_value_read(const void *bytes, size_t size, size_t *offset, gait_value_item *item);

/* Whether the bytes are exactly one value, not too deep, in which each key is a string, a boolean or a number other
 * than NaN. Every value that a host or a client hands out has passed this. It fails with GAIT_BAD_DATA. */
GAIT_API gait_status gait_value_check(const void *bytes, size_t size, gait_error *error);

#endif
