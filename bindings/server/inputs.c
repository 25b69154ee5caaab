/* The inputs of a lockstep `step`, from decoded JSON to the pawns. All are checked before any is applied. */
#include "lua/module.h"
#include "native.h"

#include <math.h>
#include <string.h>

#define MAX_YAW 1e9

typedef enum field { PAWN, MOVE, YAW, JUMP, STOP_JUMP, CROUCH, FIELD_COUNT } field;

static const char *const field_names[FIELD_COUNT] = {"pawn", "move", "yaw", "jump", "stop_jump", "crouch"};

static const char *const expected[FIELD_COUNT] = {
    [PAWN] = "a pawn's name or id", [MOVE] = "[forward, right] or [forward, right, up]",
    [YAW] = "degrees, within 1e9",  [JUMP] = "true or false",
    [STOP_JUMP] = "true or false",  [CROUCH] = "true or false",
};

typedef struct input {
    gait_pawn pawn;
    double move[3], yaw;
    bool given[FIELD_COUNT], flag[FIELD_COUNT];
} input;

/* Each of these reads the value on top of the stack. */

static gait_pawn find_pawn(lua_State *L, const gait_world *world) {
    gait_pawn pawn = {0};
    if (lua_type(L, -1) == LUA_TSTRING && strlen(lua_tostring(L, -1)) == lua_rawlen(L, -1))
        pawn = gait_world_pawn_by_name(world, lua_tostring(L, -1));
    lua_Integer id = pawn.id ? 0 : lua_tointeger(L, -1);
    return id > 0 && id <= UINT32_MAX ? gait_world_pawn_by_id(world, (uint32_t)id) : pawn;
}

static bool read_move(lua_State *L, double move[3]) {
    lua_Unsigned count = lua_istable(L, -1) ? lua_rawlen(L, -1) : 0;
    bool sound = count == 2 || count == 3;
    for (lua_Unsigned i = 0; sound && i < count; i++) {
        sound = lua_rawgeti(L, -1, (lua_Integer)i + 1) == LUA_TNUMBER;
        move[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    return sound;
}

static bool read_field(lua_State *L, const gait_world *world, field which, input *into) {
    into->given[which] = true;
    switch (which) {
    case PAWN: into->pawn = find_pawn(L, world); return into->pawn.id != 0;
    case MOVE: return read_move(L, into->move);
    case YAW: into->yaw = lua_tonumber(L, -1); return lua_type(L, -1) == LUA_TNUMBER && fabs(into->yaw) <= MAX_YAW;
    default: into->flag[which] = lua_toboolean(L, -1); return lua_isboolean(L, -1);
    }
}

/* Returns NULL, or what is wrong. */
static const char *read_input(lua_State *L, const gait_world *world, input *into) {
    *into = (input){0};
    if (!lua_istable(L, -1)) return "it must be an object";
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) return "it must be an object";
        const char *name = lua_tostring(L, -2);
        field which = PAWN;
        while (which < FIELD_COUNT && strcmp(name, field_names[which]) != 0) which++;
        if (which == FIELD_COUNT) {
            const char *nearest = gait_nearest_name(name, field_names, FIELD_COUNT);
            return lua_pushfstring(L, nearest ? "no field '%s'; did you mean '%s'?" : "no field '%s'", name, nearest);
        }
        if (lua_islightuserdata(L, -1) || read_field(L, world, which, into)) continue; /* null is as if left out */
        if (which == PAWN && lua_isstring(L, -1)) return lua_pushfstring(L, "no pawn '%s'", lua_tostring(L, -1));
        return lua_pushfstring(L, "%s must be %s", name, expected[which]);
    }
    return into->given[PAWN] ? NULL : "it has no pawn";
}

static void apply(gait_world *world, const input *to) {
    if (to->given[MOVE]) gait_pawn_move(world, to->pawn, to->move[0], to->move[1], to->move[2]);
    if (to->given[YAW]) gait_pawn_set_yaw(world, to->pawn, to->yaw);
    if (to->given[CROUCH]) gait_pawn_crouch(world, to->pawn, to->flag[CROUCH]);
    if (to->flag[JUMP]) gait_pawn_jump(world, to->pawn);
    if (to->flag[STOP_JUMP]) gait_pawn_stop_jump(world, to->pawn);
}

static int apply_inputs(lua_State *L) {
    gait_world *world = gait_lua_check_world(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_Integer count = (lua_Integer)lua_rawlen(L, 2);
    input *inputs = lua_newuserdatauv(L, (size_t)count * sizeof *inputs, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(L, 2, i + 1);
        const char *fault = read_input(L, world, &inputs[i]);
        if (fault) return push_failure(L, lua_pushfstring(L, "inputs[%I]: %s", i, fault));
        lua_pop(L, 1);
    }
    for (lua_Integer i = 0; i < count; i++) apply(world, &inputs[i]);
    lua_pushboolean(L, true);
    return 1;
}

void open_inputs(lua_State *L) {
    lua_pushcfunction(L, apply_inputs);
    lua_setfield(L, -2, "apply_inputs");
}
