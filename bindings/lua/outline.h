/* Finds each `name = value` in the text of a tuning file.
 *
 * Lua runs the file, but does not tell on which line a value was written, and takes `gravity_scale = 1,5` for 1.
 * This reads just enough of the syntax to know both. It takes any bytes, and leaves errors of syntax to Lua.
 */
#ifndef GAIT_LUA_OUTLINE_H
#define GAIT_LUA_OUTLINE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct outline_span {
    const char *start;
    size_t size;
} outline_span;

typedef struct outline_entry {
    outline_span name;  /* empty for the table that the file returns */
    outline_span owner; /* the name of the table that it is set in, or empty */
    outline_span value;
    const char *table; /* the `{` that it stands in, or NULL in a statement */
    int line;
    bool is_local;
    bool is_table; /* its value is one `{ ... }` */
} outline_entry;

typedef struct outline {
    outline_entry *entries; /* in the order of the text; the caller's, with room for outline_room of them */
    size_t count;
    bool is_empty;      /* but for comments */
    bool is_bare_table; /* it starts with `{`, and so lacks a `return` */
    const char *fault;  /* NULL, or what is wrong at `fault_line` */
    int fault_line;
} outline;

size_t outline_room(const char *text, size_t size);
outline outline_read(const char *text, size_t size, outline_entry *entries);

#define DECIMAL_COMMA "a decimal comma; write numbers with a point and nothing between thousands, as in 1.5 or 1500"

#endif
