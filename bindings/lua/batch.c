/* The methods that steer or read a whole list of pawns in one call, and make no garbage.
 *
 * They read and write their lists raw, so no metamethod can change the world between checking a list and using it. */
#include "world.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PAWNS = 2, INPUTS = 3 }; /* places on the stack */
enum { AHEAD = 12 };            /* pawns, whose memory is asked for early */
enum { PILE = 16 };             /* values that are left on the stack, to be popped by one call */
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

/* What a list of pawns held when it was last read. To look into a handle is to wait for its memory, and to see that it
 * is the same one as before takes no look. Its user value is a weak list of those handles. */
typedef struct KnownList {
    const void *list; /* only to choose among the known ones */
    uint64_t handle_moves;
    size_t room;
    gait_pawn pawns[];
} KnownList;

/* Pushes one with room for `count` pawns. That can run a finalizer. */
static void push_known_list(lua_State *L, bind_world *world, size_t count) {
    enum { KNOWN_LISTS = 4 };
    if (lua_getiuservalue(L, 1, WORLD_LISTS) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_createtable(L, KNOWN_LISTS, 0);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, 1, WORLD_LISTS);
    }
    const void *list = lua_topointer(L, PAWNS);
    int place = 0;
    for (int i = 1; i <= KNOWN_LISTS; i++, lua_pop(L, 1))
        if (lua_rawgeti(L, -1, i) != LUA_TNIL && ((const KnownList *)lua_touserdata(L, -1))->list == list) place = i;
    if (!place) place = 1 + (int)(++world->newest_list % KNOWN_LISTS);
    lua_rawgeti(L, -1, place);
    KnownList *known = lua_touserdata(L, -1);
    if (!known || known->room < count) {
        size_t room = count + count / 2, size = sizeof *known + room * sizeof(gait_pawn);
        lua_pop(L, 1);
        known = memset(lua_newuserdatauv(L, size, 1), 0, size);
        known->room = room;
        lua_createtable(L, (int)room, 0);
        lua_createtable(L, 0, 1);
        put_string(L, "__mode", "v");
        lua_setmetatable(L, -2);
        lua_setiuservalue(L, -2, 1);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, place);
    }
    known->list = list;
    lua_remove(L, -2);
}

/* Checks the list of pawns, and brings the KnownList at `index` up to date with it. */
static const gait_pawn *read_pawns(lua_State *L, const bind_world *world, int index, size_t count) {
    const gait_world *core = world_core(L, world);
    KnownList *known = lua_touserdata(L, index);
    if (known->handle_moves != world->handle_moves) memset(known->pawns, 0, known->room * sizeof(gait_pawn));
    known->handle_moves = world->handle_moves;
    lua_getiuservalue(L, index, 1);
    int handles = lua_gettop(L);
    for (size_t i = 0; i < count; i++) {
        if (i % (PILE / 2) == 0) lua_settop(L, handles);
        bool is_known = lua_rawgeti(L, handles, (lua_Integer)i + 1) != LUA_TNIL;
        lua_rawgeti(L, PAWNS, (lua_Integer)i + 1);
        if (is_known && lua_rawequal(L, -1, -2) && gait_pawn_exists(core, known->pawns[i])) continue;
        const bind_handle *handle = class_test(L, -1, &bind_pawn_class);
        if (!handle) raise_entry(L, "pawns", i, "a pawn");
        handle_prefetch_successor(handle);
        gait_pawn pawn = handle_pawn(handle);
        if (handle->world != world || !gait_pawn_exists(core, pawn)) handle_check_living(L, lua_gettop(L), world);
        known->pawns[i] = pawn;
        lua_rawseti(L, handles, (lua_Integer)i + 1);
    }
    lua_settop(L, handles - 1);
    return known->pawns;
}

static double limit_of(int input) {
    if (input == YAW) return GAIT_MAX_ANGLE;
    return input >= STEER_X ? GAIT_MAX_COORDINATE : INFINITY;
}

/* Reads the value on top of the stack, which is of `type`. It is false if a single call would refuse that value. */
static bool read_value(lua_State *L, int type, int input, double *value) {
    if (input >= JUMP) {
        *value = lua_toboolean(L, -1);
        return type == LUA_TBOOLEAN;
    }
    *value = lua_tonumber(L, -1);
    return type == LUA_TNUMBER && fabs(*value) <= limit_of(input);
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
    int top = lua_gettop(L);
    for (size_t i = 0; i < (column.stride ? count : 1); i++) {
        if (i % PILE == 0) lua_settop(L, top);
        if (!column.stride) lua_pushvalue(L, index);
        int type = column.stride ? lua_rawgeti(L, index, (lua_Integer)i + 1) : lua_type(L, -1);
        if (!read_value(L, type, input, &values[i])) raise_value(L, input, &column, i);
    }
    lua_settop(L, top);
    return column;
}

static int set_inputs(lua_State *L) {
    bind_world *world = world_self(L);
    size_t count = arg_list(L, PAWNS, "pawns", GAIT_MAX_PAWNS), given = 0;
    arg_table(L, INPUTS, "the inputs");
    arg_options(L, INPUTS, INPUT_NAMES);
    lua_settop(L, INPUTS);
    luaL_checkstack(L, INPUT_COUNT + PILE + LUA_MINSTACK, NULL);
    for (int input = 0; input < INPUT_COUNT; input++) given += lua_getfield(L, INPUTS, INPUT_NAMES[input]) != LUA_TNIL;

    /* All is read and checked before anything is changed. */
    push_known_list(L, world, count);
    int known = lua_gettop(L);
    double *values = push_buffer(L, (count + 1) * given * sizeof(double));
    Column columns[INPUT_COUNT];
    for (int input = 0; input < INPUT_COUNT; input++) {
        columns[input] = read_column(L, INPUTS + 1 + input, input, values, count);
        if (columns[input].is_given) values += count + 1;
    }
    bool moves = columns[FORWARD].is_given || columns[RIGHT].is_given || columns[UP].is_given;
    bool steers = columns[STEER_X].is_given || columns[STEER_Y].is_given || columns[STEER_Z].is_given;
    if (moves && steers) bind_raise(L, "give either forward, right and up, or steer_x, steer_y and steer_z");
    const gait_pawn *pawns = read_pawns(L, world, known, count);

    /* None of these calls can fail now. */
    gait_world *core = world_core(L, world);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) gait_pawn_prefetch(core, pawns[i + AHEAD]);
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
    enum { XS = PAWNS + 1, YS, ZS, KNOWN };
    bind_world *world = world_self(L);
    size_t count = arg_list(L, PAWNS, "pawns", GAIT_MAX_PAWNS);
    lua_settop(L, ZS);
    luaL_checkstack(L, PILE + LUA_MINSTACK, NULL);
    for (int list = XS; list <= ZS; list++) {
        if (lua_isnil(L, list)) {
            lua_createtable(L, (int)count, 0);
            lua_replace(L, list);
        }
        arg_table(L, list, AXES[list - XS]);
        for (int earlier = PAWNS; earlier < list; earlier++)
            if (lua_rawequal(L, earlier, list)) bind_raise(L, "%s must be a list of its own", AXES[list - XS]);
    }
    push_known_list(L, world, count);
    const gait_pawn *pawns = read_pawns(L, world, KNOWN, count);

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
