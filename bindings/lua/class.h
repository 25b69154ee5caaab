/* Userdata with methods and properties, whose unknown members are errors. */
#ifndef GAIT_LUA_CLASS_H
#define GAIT_LUA_CLASS_H

#include "args.h"

/* `get` finds the object at index 1, and `set` the new value at ASSIGNED too. */
typedef struct bind_property {
    const char *name;
    lua_CFunction get, set;
    const char *changed_by; /* without `set`: the method to point a script to, or NULL */
} bind_property;

enum { ASSIGNED = 3, MAX_MEMBER_LISTS = 10 };

/* An instance starts with a pointer to its class, which is quicker to check than a metatable. */
typedef struct bind_class {
    const char *name, *description; /* "pawn", "a pawn" */
    size_t size;
    int user_values;
    const luaL_Reg *methods[MAX_MEMBER_LISTS];
    const bind_property *properties[MAX_MEMBER_LISTS];
    const luaL_Reg *metamethods;
} bind_class;

/* Pushes an instance that is all zeros. */
void *class_new(lua_State *L, const bind_class *class);

/* NULL for any other value. */
const bind_class *class_of(lua_State *L, int index);

static inline void *class_test(lua_State *L, int index, const bind_class *class) {
    const bind_class **instance = (const bind_class **)lua_touserdata(L, index);
    return instance && lua_rawlen(L, index) == class->size && *instance == class ? (void *)instance : NULL;
}

_Noreturn void class_raise(lua_State *L, int index, const bind_class *class);

static inline void *class_check(lua_State *L, int index, const bind_class *class) {
    void *instance = class_test(L, index, class);
    if (!instance) class_raise(L, index, class);
    return instance;
}

/* Pushes a table from each member's name to "method", "field" or "assignable". */
void class_push_members(lua_State *L, const bind_class *class);

/* Gives one instance the functions of the table at `methods` in place of its class's. */
void class_override(lua_State *L, int instance, int methods);

/* Holds a C resource while Lua code that may raise runs. The collector releases what an error leaves behind. */
typedef struct bind_guard {
    const bind_class *class;
    void *resource;
    void (*release)(void *resource);
} bind_guard;

enum { GUARD_MEMORY = 1 }; /* a user value, for memory that `release` still needs */

bind_guard *guard_new(lua_State *L, void (*release)(void *resource));
void guard_release(bind_guard *guard);

#endif
