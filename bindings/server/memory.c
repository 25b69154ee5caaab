/* Lua's memory: the limit on scripts, and collection in the time between ticks. */
#include "native.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define MEGABYTE ((size_t)1 << 20)

/* A script that holds all the memory must not take the others down with it. So each failure leaves this much room,
 * up to a total of RESERVE, and the program's own Lua has room above that. */
#define RELIEF (8 * MEGABYTE)
#define RESERVE (64 * MEGABYTE)

/* Lua's default does 100 units of work for each 16 bytes allocated, which crowds a whole cycle into a few ticks. */
enum { COLLECTOR_PAUSE = 250, COLLECTOR_SPEED = 12, COLLECTOR_STEP_LOG2 = 12 };

enum { OUTLIER = 4 }; /* times the live memory; steady garbage stays below it */

static struct {
    size_t used, limit, ceiling, live, peak;
    int cycles_due;
    bool restricted, generational;
} memory = {.limit = 1024 * MEGABYTE, .ceiling = 1024 * MEGABYTE};

void *memory_allocate(void *context, void *block, size_t old_size, size_t size) {
    (void)context;
    if (!block) old_size = 0;
    if (size == 0) {
        free(block);
        memory.used -= old_size;
        return NULL;
    }
    size_t others = memory.used - old_size;
    if (memory.restricted && size > old_size && (size > memory.ceiling || others > memory.ceiling - size)) return NULL;
    block = realloc(block, size);
    if (block) memory.used = others + size;
    if (memory.used > memory.peak) memory.peak = memory.used;
    return block;
}

bool memory_restrict(bool script) {
    bool before = memory.restricted;
    memory.restricted = script;
    if (memory.used + RELIEF < memory.limit) memory.ceiling = memory.limit;
    return before;
}

void memory_recover(lua_State *L) {
    lua_gc(L, LUA_GCCOLLECT);
    size_t wanted = memory.used + RELIEF, most = memory.limit + RESERVE;
    if (wanted > memory.ceiling) memory.ceiling = wanted < most ? wanted : most;
}

static int limit_memory(lua_State *L) {
    memory.limit = memory.ceiling = (size_t)luaL_checkinteger(L, 1) * MEGABYTE;
    return 0;
}

static int memory_used(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)memory.used);
    lua_pushinteger(L, (lua_Integer)memory.limit);
    return 2;
}

/* Well before Lua would start a cycle, so that Lua seldom has to in the middle of a tick. Near the limit it is sooner
 * still, since Lua does not collect before it fails to grow a string's buffer. */
static bool is_cycle_due(void) {
    size_t room = memory.ceiling > memory.live + RELIEF ? memory.ceiling - memory.live : RELIEF;
    return memory.used > memory.live + (memory.live < room ? memory.live : room) / 2;
}

/* The C library keeps what is freed. Asking for it back takes time, so that is done only after an outlier. */
static void end_cycle(void) {
    memory.live = memory.used;
    if (--memory.cycles_due > 0 || memory.peak < RELIEF + OUTLIER * memory.used) return;
    malloc_trim(0);
    memory.peak = memory.used;
}

static int collect_until(lua_State *L) {
    uint64_t deadline = (uint64_t)(luaL_checknumber(L, 1) * 1e9);
    if (memory.used < memory.live) memory.live = memory.used;
    if (memory.cycles_due == 0 && is_cycle_due()) memory.cycles_due = 1;
    if (memory.cycles_due > 0 && !lua_gc(L, LUA_GCISRUNNING)) memory.cycles_due = 0;
    while (memory.cycles_due > 0 && uv_hrtime() < deadline)
        if (lua_gc(L, LUA_GCSTEP, 0) || memory.generational) end_cycle();
    lua_pushboolean(L, memory.cycles_due > 0);
    return 1;
}

/* Two cycles, since one that is under way may have marked the garbage while it was alive. */
static int collect_soon(lua_State *L) {
    (void)L;
    memory.cycles_due = 2;
    return 0;
}

/* Stands in for `collectgarbage`, to learn the collector's mode, which Lua tells only by changing it. In generational
 * mode each step is a whole collection, and none is reported as the end of a cycle. */
static int collect_garbage(lua_State *L) {
    const char *option = luaL_optstring(L, 1, "");
    bool generational = strcmp(option, "generational") == 0, incremental = strcmp(option, "incremental") == 0;
    int results = lua_tocfunction(L, lua_upvalueindex(1))(L);
    if (generational || incremental) memory.generational = generational;
    return results;
}

void open_memory(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"limit_memory", limit_memory},
        {"memory", memory_used},
        {"collect_soon", collect_soon},
        {"collect_until", collect_until},
        {NULL, NULL},
    };
    lua_gc(L, LUA_GCINC, COLLECTOR_PAUSE, COLLECTOR_SPEED, COLLECTOR_STEP_LOG2);
    luaL_setfuncs(L, functions, 0);
    lua_getglobal(L, "collectgarbage");
    lua_pushcclosure(L, collect_garbage, 1);
    lua_setglobal(L, "collectgarbage");
}
