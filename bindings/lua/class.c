#include "class.h"

#include <stdio.h>
#include <string.h>

enum { MAX_MEMBERS = 64 };

/* The upvalues of __index and __newindex. A member is a function, or a light userdata of its property. */
#define MEMBERS lua_upvalueindex(1)
#define CLASS lua_upvalueindex(2)

/* Its address is the key under which a metatable holds its class. */
static const char class_key;

static size_t list_members(const bind_class *class, const char *names[MAX_MEMBERS]) {
    size_t count = 0;
    for (int list = 0; list < MAX_MEMBER_LISTS; list++) {
        for (const luaL_Reg *method = class->methods[list]; method && method->name; method++)
            if (count < MAX_MEMBERS) names[count++] = method->name;
        for (const bind_property *property = class->properties[list]; property && property->name; property++)
            if (count < MAX_MEMBERS) names[count++] = property->name;
    }
    return count;
}

static _Noreturn void raise_unknown_member(lua_State *L, bool assigning) {
    const bind_class *class = lua_touserdata(L, CLASS);
    if (lua_type(L, 2) != LUA_TSTRING)
        bind_raise(L, "%s cannot be indexed by %s", class->description, bind_describe(L, 2));
    const char *names[MAX_MEMBERS];
    const char *name = lua_tostring(L, 2), *nearest = gait_nearest_name(name, names, list_members(class, names));
    if (nearest) bind_raise(L, "%s has no field '%.255s'; did you mean '%s'?", class->description, name, nearest);
    if (assigning && lua_getfield(L, MEMBERS, "data") != LUA_TNIL)
        bind_raise(L, "%s has no field '%.255s'; keep your own in %s.data", class->description, name, class->name);
    bind_raise(L, "%s has no field '%.255s'", class->description, name);
}

static int index_member(lua_State *L) {
    lua_pushvalue(L, 2);
    int type = lua_rawget(L, MEMBERS);
    if (type == LUA_TFUNCTION) return 1;
    if (type != LUA_TLIGHTUSERDATA) raise_unknown_member(L, false);
    const bind_property *property = lua_touserdata(L, -1);
    return property->get(L);
}

static int assign_member(lua_State *L) {
    lua_pushvalue(L, 2);
    if (lua_rawget(L, MEMBERS) == LUA_TNIL) raise_unknown_member(L, true);
    const bind_property *property = lua_touserdata(L, -1);
    if (property && property->set) return property->set(L);
    const bind_class *class = lua_touserdata(L, CLASS);
    if (!property || !property->changed_by) bind_raise(L, "%s.%s is read only", class->name, lua_tostring(L, 2));
    bind_raise(L, "%s.%s is read only; use %s:%s", class->name, property->name, class->name, property->changed_by);
}

static void push_member_table(lua_State *L, const bind_class *class) {
    lua_createtable(L, 0, 2 * MAX_MEMBERS); /* roomy, so that few names collide */
    for (int list = 0; list < MAX_MEMBER_LISTS; list++) {
        if (class->methods[list]) luaL_setfuncs(L, class->methods[list], 0);
        for (const bind_property *property = class->properties[list]; property && property->name; property++) {
            lua_pushlightuserdata(L, (void *)property);
            lua_setfield(L, -2, property->name);
        }
    }
}

/* Replaces the table of members on top of the stack with a metatable that serves them. */
static void wrap_members(lua_State *L, const bind_class *class) {
    static const luaL_Reg accessors[] = {{"__index", index_member}, {"__newindex", assign_member}, {NULL, NULL}};
    lua_createtable(L, 0, 16);
    lua_pushvalue(L, -2);
    lua_pushlightuserdata(L, (void *)class);
    luaL_setfuncs(L, accessors, 2);
    if (class->metamethods) luaL_setfuncs(L, class->metamethods, 0);
    lua_pushlightuserdata(L, (void *)class);
    lua_rawsetp(L, -2, &class_key);
    lua_pushfstring(L, "gait.%s", class->name);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__name");
    lua_setfield(L, -2, "__metatable");
    lua_insert(L, -2);
    lua_setfield(L, -2, "members");
}

void *class_new(lua_State *L, const bind_class *class) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    void *instance = lua_newuserdatauv(L, class->size, class->user_values);
    memset(instance, 0, class->size);
    *(const bind_class **)instance = class;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, class) == LUA_TNIL) {
        lua_pop(L, 1);
        push_member_table(L, class);
        wrap_members(L, class);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, class);
    }
    lua_setmetatable(L, -2);
    return instance;
}

const bind_class *class_of(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
    lua_rawgetp(L, -1, &class_key);
    const bind_class *class = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return class;
}

void class_raise(lua_State *L, int index, const bind_class *class) {
    const char *hint = index == 1 ? " (a method is called with ':', not '.')" : "";
    bind_raise(L, "expected %s, not %s%s", class->description, bind_describe(L, index), hint);
}

void class_push_members(lua_State *L, const bind_class *class) {
    lua_newtable(L);
    for (int list = 0; list < MAX_MEMBER_LISTS; list++) {
        for (const luaL_Reg *method = class->methods[list]; method && method->name; method++)
            put_string(L, method->name, "method");
        for (const bind_property *property = class->properties[list]; property && property->name; property++)
            put_string(L, property->name, property->set ? "assignable" : "field");
    }
}

static void copy_functions(lua_State *L, int from, int to) {
    for (lua_pushnil(L); lua_next(L, from); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING || !lua_isfunction(L, -1)) continue;
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, to);
    }
}

void class_override(lua_State *L, int instance, int methods) {
    const bind_class *class = class_of(L, instance);
    if (!class) bind_raise(L, "%s has no methods", bind_describe(L, instance));
    luaL_getmetafield(L, instance, "members");
    int earlier = lua_gettop(L);
    push_member_table(L, class);
    copy_functions(L, earlier, earlier + 1);
    copy_functions(L, methods, earlier + 1);
    wrap_members(L, class);
    lua_setmetatable(L, instance);
    lua_pop(L, 1);
}

static const bind_class guard_class;

static int guard_collect(lua_State *L) {
    guard_release(class_check(L, 1, &guard_class));
    return 0;
}

static const luaL_Reg guard_metamethods[] = {{"__gc", guard_collect}, {NULL, NULL}};

static const bind_class guard_class = {"guard", "a guard", sizeof(bind_guard), GUARD_MEMORY,
                                       .metamethods = guard_metamethods};

bind_guard *guard_new(lua_State *L, void (*release)(void *resource)) {
    bind_guard *guard = class_new(L, &guard_class);
    guard->release = release;
    return guard;
}

void guard_release(bind_guard *guard) {
    if (guard->resource) guard->release(guard->resource);
    guard->resource = NULL;
}
