#include "vec.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const axes[] = {"x", "y", "z"};
static const double DEGREES_PER_RADIAN = 57.29577951308232;

static void push_metatable(lua_State *L);

void gait_lua_push_vec(lua_State *L, gait_vec vec) {
    lua_createtable(L, 0, 3);
    put_number(L, "x", vec.x);
    put_number(L, "y", vec.y);
    put_number(L, "z", vec.z);
    push_metatable(L);
    lua_setmetatable(L, -2);
}

bool bind_is_vec(lua_State *L, int index) {
    if (!lua_istable(L, index) || !lua_getmetatable(L, index)) return false;
    push_metatable(L);
    bool same = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return same;
}

/* Arithmetic may lead a vec to NaN or infinity, as it may a number. It is refused where it is given to a world. */
static gait_vec operand(lua_State *L, int index) {
    if (!bind_is_vec(L, index)) return arg_vec(L, index, "the operand");
    double parts[3];
    for (int i = 0; i < 3; i++) {
        if (lua_getfield(L, index, axes[i]) != LUA_TNUMBER) bind_raise_type(L, -1, axes[i], "a number");
        parts[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    return (gait_vec){parts[0], parts[1], parts[2]};
}

static double scalar(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TNUMBER) bind_raise_type(L, index, what, "a number");
    return lua_tonumber(L, index);
}

int bind_new_vec(lua_State *L) {
    if (lua_gettop(L) == 0) return return_vec(L, (gait_vec){0});
    if (lua_gettop(L) == 1 && lua_istable(L, 1)) return return_vec(L, operand(L, 1));
    double x = scalar(L, 1, "x"), y = scalar(L, 2, "y"), z = scalar(L, 3, "z");
    return return_vec(L, (gait_vec){x, y, z});
}

static gait_vec scaled(gait_vec a, double s) { return (gait_vec){a.x * s, a.y * s, a.z * s}; }
static gait_vec divided(gait_vec a, double s) { return (gait_vec){a.x / s, a.y / s, a.z / s}; }
static gait_vec sum(gait_vec a, gait_vec b) { return (gait_vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
static gait_vec difference(gait_vec a, gait_vec b) { return (gait_vec){a.x - b.x, a.y - b.y, a.z - b.z}; }
static double inner(gait_vec a, gait_vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double magnitude(gait_vec a) { return sqrt(inner(a, a)); }

static int add(lua_State *L) { return return_vec(L, sum(operand(L, 1), operand(L, 2))); }
static int subtract(lua_State *L) { return return_vec(L, difference(operand(L, 1), operand(L, 2))); }
static int negate(lua_State *L) { return return_vec(L, scaled(operand(L, 1), -1)); }
static int divide(lua_State *L) { return return_vec(L, divided(operand(L, 1), scalar(L, 2, "the divisor"))); }
static int dot(lua_State *L) { return return_number(L, inner(operand(L, 1), operand(L, 2))); }
static int length(lua_State *L) { return return_number(L, magnitude(operand(L, 1))); }
static int distance(lua_State *L) { return return_number(L, magnitude(difference(operand(L, 1), operand(L, 2)))); }

static int multiply(lua_State *L) {
    int vec = lua_type(L, 1) == LUA_TNUMBER ? 2 : 1;
    if (lua_istable(L, 3 - vec)) bind_raise(L, "a vec is multiplied by a number; for two vectors use :dot or :cross");
    return return_vec(L, scaled(operand(L, vec), scalar(L, 3 - vec, "the factor")));
}

static int equal(lua_State *L) {
    if (!bind_is_vec(L, 1) || !bind_is_vec(L, 2)) return return_boolean(L, false);
    gait_vec a = operand(L, 1), b = operand(L, 2);
    return return_boolean(L, a.x == b.x && a.y == b.y && a.z == b.z);
}

static int length_squared(lua_State *L) {
    gait_vec a = operand(L, 1);
    return return_number(L, inner(a, a));
}

static int cross(lua_State *L) {
    gait_vec a = operand(L, 1), b = operand(L, 2);
    return return_vec(L, (gait_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x});
}

static int normalized(lua_State *L) {
    gait_vec a = operand(L, 1);
    double size = magnitude(a);
    return return_vec(L, size == 0 ? (gait_vec){0} : divided(a, size));
}

static int lerp(lua_State *L) {
    gait_vec a = operand(L, 1), b = operand(L, 2);
    double t = scalar(L, 3, "the fraction");
    return return_vec(L, sum(scaled(a, 1 - t), scaled(b, t)));
}

static int flat(lua_State *L) {
    gait_vec a = operand(L, 1), normal = lua_isnoneornil(L, 2) ? (gait_vec){0, 0, 1} : operand(L, 2);
    double square = inner(normal, normal);
    return return_vec(L, square == 0 ? a : difference(a, scaled(normal, inner(a, normal) / square)));
}

static int yaw(lua_State *L) {
    gait_vec a = operand(L, 1);
    return return_number(L, atan2(a.y, a.x) * DEGREES_PER_RADIAN);
}

static int unpack(lua_State *L) {
    gait_vec a = operand(L, 1);
    return return_number(L, a.x) + return_number(L, a.y) + return_number(L, a.z);
}

static int to_string(lua_State *L) {
    gait_vec a = operand(L, 1);
    const double parts[] = {a.x, a.y, a.z};
    char texts[3][32];
    for (int i = 0; i < 3; i++) {
        snprintf(texts[i], sizeof texts[i], "%.10g", parts[i] + 0.0);
        char *comma = strchr(texts[i], ','); /* the locale's */
        if (comma) *comma = '.';
    }
    lua_pushfstring(L, "(%s, %s, %s)", texts[0], texts[1], texts[2]);
    return 1;
}

static int concatenate(lua_State *L) {
    for (int i = 1; i <= 2; i++) {
        if (!lua_isstring(L, i) && !bind_is_vec(L, i)) bind_raise(L, "cannot join a vec and %s", bind_describe(L, i));
        luaL_tolstring(L, i, NULL);
    }
    lua_concat(L, 2);
    return 1;
}

static const luaL_Reg methods[] = {
    {"length", length},     {"length_squared", length_squared},
    {"distance", distance}, {"dot", dot},
    {"cross", cross},       {"normalized", normalized},
    {"lerp", lerp},         {"flat", flat},
    {"yaw", yaw},           {"unpack", unpack},
    {NULL, NULL},
};

/* The axis that the key at index 2 counts to, or NULL. */
static const char *numbered_axis(lua_State *L) {
    lua_Integer n = lua_type(L, 2) == LUA_TNUMBER ? lua_tointeger(L, 2) : 0;
    return n >= 1 && n <= 3 ? axes[n - 1] : NULL;
}

static _Noreturn void raise_unknown_field(lua_State *L) {
    const char *names[COUNT_OF(axes) + COUNT_OF(methods) - 1];
    for (size_t i = 0; i < COUNT_OF(names); i++) names[i] = i < 3 ? axes[i] : methods[i - 3].name;
    bind_raise_unknown(L, "vec field", luaL_tolstring(L, 2, NULL), names, COUNT_OF(names));
}

static bool is_axis(const char *name) { return name[0] >= 'x' && name[0] <= 'z' && name[1] == '\0'; }

static int index_field(lua_State *L) {
    arg_table(L, 1, "the vec");
    const char *axis = numbered_axis(L);
    if (axis) {
        lua_pushstring(L, axis);
        lua_rawget(L, 1);
        return 1;
    }
    if (lua_type(L, 2) != LUA_TSTRING) return 0;
    const char *name = lua_tostring(L, 2);
    lua_pushvalue(L, 2);
    /* Serializers and test tools probe tables for fields such as __tojson. */
    if (lua_rawget(L, lua_upvalueindex(1)) == LUA_TNIL && name[0] != '_' && !is_axis(name)) raise_unknown_field(L);
    return 1;
}

static int assign_field(lua_State *L) {
    arg_table(L, 1, "the vec");
    const char *axis = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : numbered_axis(L);
    if (!axis || !is_axis(axis)) bind_raise(L, "a vec holds only x, y and z, not '%.255s'", luaL_tolstring(L, 2, NULL));
    lua_pushstring(L, axis);
    lua_pushnumber(L, scalar(L, 3, axis));
    lua_rawset(L, 1);
    return 0;
}

static const luaL_Reg metamethods[] = {
    {"__add", add},
    {"__sub", subtract},
    {"__mul", multiply},
    {"__div", divide},
    {"__unm", negate},
    {"__eq", equal},
    {"__concat", concatenate},
    {"__tostring", to_string},
    {"__newindex", assign_field},
    {NULL, NULL},
};

static void push_metatable(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, metamethods) != LUA_TNIL) return;
    lua_pop(L, 1);
    luaL_newlib(L, metamethods);
    put_string(L, "__name", "gait.vec");
    luaL_newlib(L, methods);
    lua_pushcclosure(L, index_field, 1);
    lua_setfield(L, -2, "__index");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, metamethods);
}

void bind_push_vec_members(lua_State *L) {
    lua_newtable(L);
    for (size_t i = 0; i < COUNT_OF(axes); i++) put_string(L, axes[i], "assignable");
    for (const luaL_Reg *method = methods; method->name; method++) put_string(L, method->name, "method");
}
