/* A tick's outcome as plain data, without a handle or a vector for each pawn. */
#include "json.h"
#include "lua/module.h"
#include "native.h"

#include <string.h>

static char *format_pawn(char *out, gait_pawn pawn, const gait_pawn_info *info) {
    out = json_format_integer(stpcpy(out, "{\"id\":"), pawn.id);
    out = json_format_vec(stpcpy(out, ",\"position\":"), info->position);
    out = json_format_vec(stpcpy(out, ",\"velocity\":"), info->velocity);
    out = json_format_number(stpcpy(out, ",\"yaw\":"), info->yaw);
    out = stpcpy(stpcpy(out, ",\"mode\":\""), gait_mode_name(info->mode));
    return stpcpy(out, "\"}");
}

static int pawns_as_json(lua_State *L) {
    gait_world *world = gait_lua_check_world(L, 1);
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    luaL_addchar(&out, '[');
    gait_pawn pawn = {0};
    gait_pawn_info info;
    while ((pawn = gait_world_next_pawn(world, pawn)).id && luaL_bufflen(&out) <= JSON_MAX_BYTES) {
        char text[16 * JSON_NUMBER_SIZE];
        if (gait_pawn_get(world, pawn, &info) != GAIT_OK) continue;
        if (luaL_bufflen(&out) > 1) luaL_addchar(&out, ',');
        luaL_addlstring(&out, text, (size_t)(format_pawn(text, pawn, &info) - text));
    }
    luaL_addchar(&out, ']');
    luaL_pushresult(&out);
    return 1;
}

static void set_id(lua_State *L, const char *field, uint32_t id) {
    if (id == 0) return;
    lua_pushinteger(L, id);
    lua_setfield(L, -2, field);
}

static void set_text(lua_State *L, const char *field, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, field);
}

static void set_contact(lua_State *L, const gait_event *event) {
    lua_pushnumber(L, event->speed);
    lua_setfield(L, -2, "speed");
    gait_lua_push_vec(L, event->hit.point);
    lua_setfield(L, -2, "point");
    gait_lua_push_vec(L, event->hit.normal);
    lua_setfield(L, -2, "normal");
    set_id(L, "collider", event->hit.collider.id);
    set_id(L, "other", event->hit.pawn.id);
}

static void push_event(lua_State *L, gait_event event, uint64_t tick) {
    lua_createtable(L, 0, 8);
    set_text(L, "type", gait_event_name(event.type));
    lua_pushinteger(L, (lua_Integer)tick);
    lua_setfield(L, -2, "tick");
    set_id(L, "pawn", event.pawn.id);
    set_id(L, "collider", event.collider.id);
    if (event.type == GAIT_EVENT_LAND || event.type == GAIT_EVENT_HIT) {
        set_contact(L, &event);
    } else if (event.type == GAIT_EVENT_ARRIVE) {
        lua_pushboolean(L, event.reached);
        lua_setfield(L, -2, "reached");
    } else if (event.type == GAIT_EVENT_MODE) {
        set_text(L, "from", gait_mode_name(event.from));
        set_text(L, "to", gait_mode_name(event.to));
    }
}

static bool is_wanted(lua_State *L, int wanted, const gait_event *event) {
    if (lua_isnil(L, wanted)) return true;
    bool found = lua_rawgeti(L, wanted, event->pawn.id) != LUA_TNIL;
    found |= lua_getfield(L, wanted, gait_event_name(event->type)) != LUA_TNIL;
    lua_pop(L, 2);
    return found;
}

static int last_events(lua_State *L) {
    gait_world *world = gait_lua_check_world(L, 1);
    if (!lua_isnoneornil(L, 2)) luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    lua_newtable(L);
    uint64_t tick = gait_world_describe(world).tick;
    lua_Integer listed = 0;
    /* Asked for anew each time, since a finalizer could step the world while a table is made. */
    for (size_t i = 0, count;; i++) {
        const gait_event *events = gait_world_events(world, &count);
        if (i >= count) return 1;
        if (!is_wanted(L, 2, &events[i])) continue;
        push_event(L, events[i], tick);
        lua_rawseti(L, -2, ++listed);
    }
}

void open_crowd(lua_State *L) {
    static const luaL_Reg functions[] = {{"pawns_as_json", pawns_as_json}, {"last_events", last_events}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
