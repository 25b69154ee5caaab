/* The methods that steer or read a whole list of pawns in one call, and make no garbage.
 *
 * They read and write their lists raw, so no metamethod can change the world between checking a list and using it. */
#include "world.h"

#include <math.h>
#include <stdio.h>

enum { PAWNS = 2, INPUTS = 3 }; /* places on the stack */
enum { FORWARD, RIGHT, UP, STEER_X, STEER_Y, STEER_Z, YAW, JUMP, STOP_JUMP, CROUCH, INPUT_COUNT };

static const char *const INPUT_NAMES[] = {"forward", "right", "up",        "steer_x", "steer_y", "steer_z",
                                          "yaw",     "jump",  "stop_jump", "crouch",  NULL};

/* One input for all the pawns. A boolean is 0 or 1. */
typedef struct Column {
    const double *values;
    size_t stride; /* 1 for a list, and 0 where all pawns have the same value */
    bool is_given;
} Column;

static double value_at(const Column *column, size_t i) { return column->values[i * column->stride]; }

/* Pushes the world's buffer, with at least `size` bytes. Growing it can run a finalizer. */
static void *push_buffer(lua_State *L, size_t size) {
    if (lua_getiuservalue(L, 1, WORLD_BUFFER) == LUA_TUSERDATA && lua_rawlen(L, -1) >= size)
        return lua_touserdata(L, -1);
    lua_pop(L, 1);
    void *buffer = bind_scratch(L, size + size / 2, 1);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, 1, WORLD_BUFFER);
    return buffer;
}

static _Noreturn void raise_entry(lua_State *L, const char *list, size_t i, const char *expected) {
    char what[64];
    snprintf(what, sizeof what, "%s[%zu]", list, i + 1);
    bind_raise_type(L, -1, what, expected);
}

static void read_pawns(lua_State *L, const bind_world *world, gait_pawn *pawns, size_t count) {
    const gait_world *core = world_core(L, world);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, PAWNS, (lua_Integer)i + 1);
        const bind_handle *handle = class_test(L, -1, &bind_pawn_class);
        if (!handle) raise_entry(L, "pawns", i, "a pawn");
        handle_prefetch_successor(handle);
        pawns[i] = handle_pawn(handle);
        if (handle->world != world || !gait_pawn_exists(core, pawns[i])) handle_check_living(L, lua_gettop(L), world);
        lua_pop(L, 1);
    }
}

static double limit_of(int input) {
    if (input == YAW) return GAIT_MAX_ANGLE;
    return input >= STEER_X ? GAIT_MAX_COORDINATE : INFINITY;
}

/* Reads the value on top of the stack. It is false if a single call would refuse that value. */
static bool read_value(lua_State *L, int input, double *value) {
    if (input >= JUMP) {
        *value = lua_toboolean(L, -1);
        return lua_isboolean(L, -1);
    }
    *value = lua_tonumber(L, -1);
    return lua_type(L, -1) == LUA_TNUMBER && fabs(*value) <= limit_of(input);
}

static _Noreturn void raise_value(lua_State *L, int input, const Column *column, size_t i) {
    char what[64];
    if (column->stride) snprintf(what, sizeof what, "%s[%zu]", INPUT_NAMES[input], i + 1);
    else snprintf(what, sizeof what, "%s", INPUT_NAMES[input]);
    if (input >= JUMP) bind_raise_type(L, -1, what, "true or false");
    double value = arg_number(L, -1, what), limit = limit_of(input);
    bind_raise(L, "%s is %g, out of the range -%g to %g", what, value, limit, limit);
}

/* Reads the list or the single value at `index` into `values`. An input that is left out is 0 for all. */
static Column read_column(lua_State *L, int index, int input, double *values, size_t count) {
    static const double ZERO = 0;
    if (lua_isnil(L, index)) return (Column){&ZERO, 0, false};
    Column column = {values, lua_istable(L, index), true};
    if (column.stride && lua_rawlen(L, index) > count)
        bind_raise(L, "%s has %zu entries for %zu pawns", INPUT_NAMES[input], (size_t)lua_rawlen(L, index), count);
    for (size_t i = 0; i < (column.stride ? count : 1); i++) {
        if (column.stride) lua_rawgeti(L, index, (lua_Integer)i + 1);
        else lua_pushvalue(L, index);
        if (!read_value(L, input, &values[i])) raise_value(L, input, &column, i);
        lua_pop(L, 1);
    }
    return column;
}

static int set_inputs(lua_State *L) {
    const bind_world *world = world_self(L);
    size_t count = arg_list(L, PAWNS, "pawns", GAIT_MAX_PAWNS), given = 0;
    arg_table(L, INPUTS, "the inputs");
    arg_options(L, INPUTS, INPUT_NAMES);
    lua_settop(L, INPUTS);
    luaL_checkstack(L, INPUT_COUNT + LUA_MINSTACK, NULL);
    for (int input = 0; input < INPUT_COUNT; input++) given += lua_getfield(L, INPUTS, INPUT_NAMES[input]) != LUA_TNIL;

    /* All is read and checked before anything is changed. */
    double *values = push_buffer(L, (count + 1) * (given * sizeof(double) + sizeof(gait_pawn)));
    Column columns[INPUT_COUNT];
    for (int input = 0; input < INPUT_COUNT; input++) {
        columns[input] = read_column(L, INPUTS + 1 + input, input, values, count);
        if (columns[input].is_given) values += count + 1;
    }
    bool moves = columns[FORWARD].is_given || columns[RIGHT].is_given || columns[UP].is_given;
    bool steers = columns[STEER_X].is_given || columns[STEER_Y].is_given || columns[STEER_Z].is_given;
    if (moves && steers) bind_raise(L, "give either forward, right and up, or steer_x, steer_y and steer_z");
    gait_pawn *pawns = (gait_pawn *)values;
    read_pawns(L, world, pawns, count);

    /* None of these calls can fail now. */
    gait_world *core = world_core(L, world);
    for (size_t i = 0; i < count; i++) {
        const Column *first = &columns[steers ? STEER_X : FORWARD];
        gait_vec way = {value_at(first, i), value_at(first + 1, i), value_at(first + 2, i)};
        if (moves) gait_pawn_move(core, pawns[i], way.x, way.y, way.z);
        if (steers) gait_pawn_steer(core, pawns[i], way);
        if (columns[YAW].is_given) gait_pawn_set_yaw(core, pawns[i], value_at(&columns[YAW], i));
        if (value_at(&columns[JUMP], i) != 0) gait_pawn_jump(core, pawns[i]);
        if (value_at(&columns[STOP_JUMP], i) != 0) gait_pawn_stop_jump(core, pawns[i]);
        if (columns[CROUCH].is_given) gait_pawn_crouch(core, pawns[i], value_at(&columns[CROUCH], i) != 0);
    }
    return 0;
}

static int positions(lua_State *L) {
    static const char *const AXES[] = {"xs", "ys", "zs"};
    enum { XS = PAWNS + 1, YS, ZS };
    const bind_world *world = world_self(L);
    size_t count = arg_list(L, PAWNS, "pawns", GAIT_MAX_PAWNS);
    lua_settop(L, ZS);
    for (int list = XS; list <= ZS; list++) {
        if (lua_isnil(L, list)) {
            lua_createtable(L, (int)count, 0);
            lua_replace(L, list);
        }
        arg_table(L, list, AXES[list - XS]);
        for (int earlier = PAWNS; earlier < list; earlier++)
            if (lua_rawequal(L, earlier, list)) bind_raise(L, "%s must be a list of its own", AXES[list - XS]);
    }
    gait_pawn *pawns = push_buffer(L, count * sizeof *pawns);
    read_pawns(L, world, pawns, count);

    gait_world *core = world_core(L, world);
    for (size_t i = 0; i < count; i++) {
        gait_vec position;
        gait_pawn_get_position(core, pawns[i], &position);
        const double xyz[] = {position.x, position.y, position.z};
        for (int list = XS; list <= ZS; list++) {
            lua_pushnumber(L, xyz[list - XS]);
            lua_rawseti(L, list, (lua_Integer)i + 1);
        }
    }
    for (int list = XS; list <= ZS; list++)
        for (lua_Unsigned n = lua_rawlen(L, list); n > count; n--) {
            lua_pushnil(L);
            lua_rawseti(L, list, (lua_Integer)n);
        }
    lua_settop(L, ZS);
    return 3;
}

const luaL_Reg bind_batch_methods[] = {{"set_inputs", set_inputs}, {"positions", positions}, {NULL, NULL}};
