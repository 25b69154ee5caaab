/* Reading a script's arguments. Each reader raises an error that calls the value `what`, and coerces nothing. */
#ifndef GAIT_LUA_ARGS_H
#define GAIT_LUA_ARGS_H

#include "module.h"

#include <lauxlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* As luaL_error, but with printf's formats. */
_Noreturn void bind_raise(lua_State *L, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "WHAT must be EXPECTED, not a string" */
_Noreturn void bind_raise_type(lua_State *L, int index, const char *what, const char *expected);

/* "no KIND 'NAME'; did you mean 'NEAREST'?" */
_Noreturn void bind_raise_unknown(lua_State *L, const char *kind, const char *name, const char *const *known,
                                  size_t count);

/* Raises the caller's mistake, and returns `nil, message` for a failure of the outside world. */
int bind_report(lua_State *L, const gait_error *error);

/* "a string", "a pawn", "nil" and so on. */
const char *bind_describe(lua_State *L, int index);

/* Pushes memory that an error cannot leak. */
void *bind_scratch(lua_State *L, size_t count, size_t size);

/* Tells the collector of memory that it cannot see, which it would otherwise be in no hurry to free. */
void bind_add_pressure(lua_State *L, size_t bytes);

static inline double arg_number(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TNUMBER) bind_raise_type(L, index, what, "a number");
    double number = lua_tonumber(L, index);
    if (number != number) bind_raise(L, "%s must be a number, not NaN", what);
    return number;
}

lua_Integer arg_integer(lua_State *L, int index, const char *what, lua_Integer min, lua_Integer max);
bool arg_boolean(lua_State *L, int index, const char *what);
const char *arg_string(lua_State *L, int index, const char *what, size_t *size);
const char *arg_text(lua_State *L, int index, const char *what); /* a string with no zero byte */
const char *arg_name(lua_State *L, int index, const char *what); /* text of 1 to GAIT_MAX_NAME bytes */
void arg_table(lua_State *L, int index, const char *what);
void arg_function(lua_State *L, int index, const char *what);
gait_vec arg_vec(lua_State *L, int index, const char *what);

/* Reads list[n], counted from 1. */
gait_vec arg_vec_at(lua_State *L, int list, size_t n, const char *what);

/* The place of the string among `choices`, which ends with NULL. */
int arg_choice(lua_State *L, int index, const char *what, const char *const *choices);

/* The length of a list. */
size_t arg_list(lua_State *L, int index, const char *what, size_t max);

/* The strings stay on the stack, which keeps them alive. */
size_t arg_names(lua_State *L, int index, const char *what, const char **names, size_t max);

/* Checks that a table has no fields but `known`, which ends with NULL. An empty table takes the place of nil. */
void arg_options(lua_State *L, int index, const char *const *known);

/* Pushes a field and returns true, or pushes nothing if it is nil. */
bool field_push(lua_State *L, int table, const char *name);

double field_number(lua_State *L, int table, const char *name);
double field_number_or(lua_State *L, int table, const char *name, double fallback);
bool field_boolean_or(lua_State *L, int table, const char *name, bool fallback);
gait_vec field_vec(lua_State *L, int table, const char *name);
gait_vec field_vec_or(lua_State *L, int table, const char *name, gait_vec fallback);
gait_pose field_pose_or(lua_State *L, int table, gait_pose fallback); /* position, yaw, pitch and roll */

/* Leaves one value on the stack, which keeps the string alive. */
const char *field_name_or(lua_State *L, int table, const char *name, const char *fallback);

/* Each sets a field of the table on top of the stack. A NULL string sets none. */
void put_number(lua_State *L, const char *name, double value);
void put_integer(lua_State *L, const char *name, lua_Integer value);
void put_boolean(lua_State *L, const char *name, bool value);
void put_string(lua_State *L, const char *name, const char *value);
void put_vec(lua_State *L, const char *name, gait_vec value);

/* Each pushes a function's one result. A NULL string is nil. */
static inline int return_number(lua_State *L, double value) { return lua_pushnumber(L, value), 1; }
static inline int return_count(lua_State *L, uint64_t value) { return lua_pushinteger(L, (lua_Integer)value), 1; }
static inline int return_boolean(lua_State *L, bool value) { return lua_pushboolean(L, value), 1; }
static inline int return_string(lua_State *L, const char *value) { return lua_pushstring(L, value), 1; }
static inline int return_vec(lua_State *L, gait_vec value) { return gait_lua_push_vec(L, value), 1; }

void bind_push_bounds(lua_State *L, gait_bounds bounds);
void bind_push_names(lua_State *L, const char *const *names); /* up to a NULL */

/* Pushes a list of a table's string keys in byte order, since the order of `pairs` differs between runs. */
size_t bind_push_sorted_keys(lua_State *L, int table);

#endif
