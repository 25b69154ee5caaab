/* Where the pawns are, as rows of CSV. */
#include "json.h"
#include "lua/args.h"
#include "native.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* In quotes, and after an apostrophe if a spreadsheet would run it as a formula. */
static char *format_name(char *out, const char *name) {
    if (!name) return out;
    bool quoted = strpbrk(name, "\",;\r\n\t ") != NULL;
    if (quoted) *out++ = '"';
    if (strchr("=+-@\t\r", *name)) *out++ = '\'';
    for (; *name; name++) {
        if (*name == '"') *out++ = '"';
        *out++ = *name;
    }
    if (quoted) *out++ = '"';
    return out;
}

static char *format_row(char *out, uint64_t tick, uint32_t id, const gait_pawn_info *info) {
    const gait_vec at = info->position, velocity = info->velocity;
    const double numbers[] = {at.x, at.y, at.z, velocity.x, velocity.y, velocity.z, info->yaw};
    out = json_format_integer(out, (lua_Integer)tick);
    out = json_format_integer(stpcpy(out, ","), id);
    out = format_name(stpcpy(out, ","), info->name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) out = json_format_number(stpcpy(out, ","), numbers[i]);
    return stpcpy(stpcpy(stpcpy(out, ","), gait_mode_name(info->mode)), "\n");
}

static bool is_wanted(lua_State *L, int wanted, uint32_t id, const char *name) {
    if (lua_isnil(L, wanted)) return true;
    bool found = lua_rawgeti(L, wanted, id) != LUA_TNIL;
    found |= lua_getfield(L, wanted, name ? name : "") != LUA_TNIL;
    lua_pop(L, 2);
    return found;
}

static int pawns_as_csv(lua_State *L) {
    gait_world *world = gait_lua_check_world(L, 1);
    if (!lua_isnoneornil(L, 2)) arg_table(L, 2, "the pawns");
    lua_settop(L, 2);
    uint64_t tick = gait_world_describe(world).tick;
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    gait_pawn_info info;
    for (gait_pawn pawn = {0}; (pawn = gait_world_next_pawn(world, pawn)).id;) {
        char row[2 * GAIT_MAX_NAME + 12 * JSON_NUMBER_SIZE];
        if (gait_pawn_get(world, pawn, &info) != GAIT_OK || !is_wanted(L, 2, pawn.id, info.name)) continue;
        luaL_addlstring(&out, row, (size_t)(format_row(row, tick, pawn.id, &info) - row));
    }
    luaL_pushresult(&out);
    return 1;
}

/* Recordings and snapshots have a zero among their first bytes, and text has none. A pipe or a device is not read. */
static int is_binary_file(lua_State *L) {
    const char *path = arg_text(L, 1, "the path");
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file) return return_boolean(L, false);
    char start[4096];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return return_boolean(L, memchr(start, 0, size) != NULL);
}

void open_paths(lua_State *L) {
    lua_pushcfunction(L, is_binary_file);
    lua_setfield(L, -2, "is_binary_file");
    lua_pushcfunction(L, pawns_as_csv);
    lua_setfield(L, -2, "pawns_as_csv");
    put_string(L, "csv_header", "tick,id,name,x,y,z,vx,vy,vz,yaw,mode\n");
}
