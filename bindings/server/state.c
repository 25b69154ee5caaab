/* The process's Lua state, and the loading of the program's own Lua files. */
#include "lua/module.h"
#include "native.h"

#include <lualib.h>
#include <stdio.h>
#include <string.h>

static int open_native(lua_State *L) {
    static void (*const parts[])(lua_State *) = {
        open_connection,  open_crowd,     open_files,    open_inputs, open_json_read, open_json_write, open_levels,
        open_listener,    open_loop,      open_luv,      open_memory, open_output,    open_survey,     open_system,
        open_terminal,    open_text,      open_watchdog, open_view,   open_journal,   open_paths,      open_recording,
        open_save_encode, open_save_lock, open_players,  open_nats,   open_region,
    };
    lua_newtable(L);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) parts[i](L);
    lua_getfield(L, LUA_REGISTRYINDEX, "gait.root");
    lua_setfield(L, -2, "root");
    return 1;
}

static void push_copy(lua_State *L, int table, bool with_libraries) {
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        int value = lua_gettop(L);
        lua_pushvalue(L, value - 1);
        if (with_libraries && lua_istable(L, value)) push_copy(L, value, false);
        else lua_pushvalue(L, value);
        lua_rawset(L, value - 2);
    }
}

/* The program's Lua has globals of its own, so that `table = 5` at the console cannot break it. It shares `package`
 * with scripts, and reaches their globals as _G. */
static void push_own_globals(lua_State *L) {
    lua_pushglobaltable(L);
    push_copy(L, lua_gettop(L), true);
    lua_getglobal(L, LUA_LOADLIBNAME);
    lua_setfield(L, -2, LUA_LOADLIBNAME);
    lua_insert(L, -2);
    lua_setfield(L, -2, LUA_GNAME);
}

typedef struct source {
    FILE *file;
    char block[BUFSIZ];
} source;

static const char *read_source(lua_State *L, void *context, size_t *size) {
    (void)L;
    source *from = context;
    *size = fread(from->block, 1, sizeof from->block, from->file);
    return from->block;
}

/* A searcher for `require`. It asks neither LUA_PATH nor the working directory, which may hold another version. */
static int search_own_files(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    if (strncmp(name, "gait.", strlen("gait.")) != 0) return 0;
    const char *chunk_name = lua_pushfstring(L, "=%s", name);
    const char *stem = luaL_gsub(L, name, ".", "/");
    lua_getfield(L, LUA_REGISTRYINDEX, "gait.root");
    const char *root = lua_tostring(L, -1);

    source from = {fopen(lua_pushfstring(L, "%s/%s.lua", root, stem), "re")};
    if (!from.file) from.file = fopen(lua_pushfstring(L, "%s/%s/init.lua", root, stem), "re");
    if (!from.file) {
        lua_pushfstring(L, "no file '%s/%s.lua'", root, stem);
        return 1;
    }
    int status = lua_load(L, read_source, &from, chunk_name, "t");
    fclose(from.file);
    if (status != LUA_OK) return lua_error(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_setupvalue(L, -2, 1);
    return 1;
}

static void add_searcher(lua_State *L) {
    lua_getglobal(L, LUA_LOADLIBNAME);
    lua_getfield(L, -1, "searchers");
    for (lua_Integer i = luaL_len(L, -1); i >= 2; i--) {
        lua_rawgeti(L, -1, i);
        lua_rawseti(L, -2, i + 1);
    }
    push_own_globals(L);
    lua_pushcclosure(L, search_own_files, 1);
    lua_rawseti(L, -2, 2);
}

static int open_libraries(lua_State *L) {
    lua_pushstring(L, lua_touserdata(L, 1));
    lua_setfield(L, LUA_REGISTRYINDEX, "gait.root");
    luaL_openlibs(L);
    luaL_requiref(L, "gait", luaopen_gait, false);
    luaL_requiref(L, "gait.host", luaopen_gait_host, false);
    luaL_requiref(L, "gait.native", open_native, false);
    luaL_requiref(L, "gait.client", luaopen_gait_client, false);
    add_searcher(L);
    return 0;
}

lua_State *state_create(const char *root) {
    lua_State *L = lua_newstate(memory_allocate, NULL);
    if (!L) return NULL;
    lua_pushcfunction(L, open_libraries);
    lua_pushlightuserdata(L, (void *)root);
    if (lua_pcall(L, 1, 0, 0) == LUA_OK) return L;
    lua_close(L);
    return NULL;
}

void state_destroy(lua_State *L) {
    players_close();
    view_close();
    zones_close();
    connection_abort_all();
    loop_close();
    lua_close(L);
    output_close();
}
