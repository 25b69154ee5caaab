/* Levels for the served world. A level is read and built apart from being added, so that this can happen on libuv's
 * pool, and so that one whose files have not changed can be added again. */
#include "lua/level.h"
#include "native.h"

#include <stdlib.h>

/* Owns a level until it is released or collected. */
typedef struct built_level {
    const bind_class *class;
    gait_level *level;
    int adding; /* calls of add_level that use it. They run Lua, which must not release it under them */
} built_level;

typedef struct level_job {
    uv_work_t work;
    const level_plan *plan;
    built_level *result; /* the pool's thread fills it in, and Lua cannot reach it until that is done */
    gait_error error;
    int anchor; /* in the registry: a list of the callback, the result and the plan */
} level_job;

static const bind_class built_level_class;

static int collect(lua_State *L) {
    built_level *built = class_check(L, 1, &built_level_class);
    gait_level_destroy(built->level);
    built->level = NULL;
    return 0;
}

static int release(lua_State *L) {
    const built_level *built = class_check(L, 1, &built_level_class);
    return built->adding > 0 ? 0 : collect(L);
}

static int is_current(lua_State *L) {
    const built_level *built = class_check(L, 1, &built_level_class);
    lua_pushboolean(L, built->level && gait_level_is_current(built->level));
    return 1;
}

static const luaL_Reg methods[] = {{"release", release}, {"is_current", is_current}, {NULL, NULL}};
static const luaL_Reg metamethods[] = {{"__gc", collect}, {NULL, NULL}};
static const bind_class built_level_class = {"level", "a level", sizeof(built_level), .methods = {methods},
                                             .metamethods = metamethods};

/* Returns the plan, and a key that is the same for all plans that make the same shapes. */
static int plan_level(lua_State *L) {
    const level_plan *plan = level_plan_push(L);
    luaL_Buffer key;
    luaL_buffinit(L, &key);
    luaL_addlstring(&key, (const char *)&plan->def.scale, sizeof plan->def.scale);
    luaL_addchar(&key, (char)plan->def.up);
    luaL_addstring(&key, plan->path);
    for (size_t i = 0; i < plan->def.rule_count; i++) {
        luaL_addchar(&key, '\0');
        luaL_addchar(&key, (char)plan->rules[i].use);
        luaL_addstring(&key, plan->rules[i].pattern);
    }
    luaL_pushresult(&key);
    return 2;
}

/* The built level is on top of the stack. One that failed gives way to nil, why, and whether the file is at fault. */
static int push_outcome(lua_State *L, const built_level *built, const gait_error *error) {
    if (built->level) return 1;
    lua_pop(L, 1);
    push_failure(L, error->message);
    lua_pushboolean(L, error->status == GAIT_BAD_DATA);
    return 3;
}

static int build_level(lua_State *L) {
    const level_plan *plan = class_check(L, 1, &level_plan_class);
    built_level *built = class_new(L, &built_level_class);
    gait_error error;
    built->level = gait_level_load(plan->path, &plan->def, &error);
    return push_outcome(L, built, &error);
}

static void work(uv_work_t *request) {
    level_job *job = request->data;
    gait_level_def def = job->plan->def;
    def.progress = NULL; /* the log goes on meanwhile, and shares the terminal */
    job->result->level = gait_level_load(job->plan->path, &def, &job->error);
}

static int call_back(lua_State *L) {
    const level_job *job = lua_touserdata(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, job->anchor);
    lua_rawgeti(L, 2, 1);
    lua_rawgeti(L, 2, 2);
    lua_call(L, push_outcome(L, job->result, &job->error), 0);
    return 0;
}

static void after_work(uv_work_t *request, int status) {
    (void)status; /* nothing cancels it */
    level_job *job = request->data;
    lua_State *L = loop_state();
    lua_pushcfunction(L, call_back);
    lua_pushlightuserdata(L, job);
    loop_call(1, 0);
    luaL_unref(L, LUA_REGISTRYINDEX, job->anchor);
    free(job);
}

static int build_level_on_pool(lua_State *L) {
    const level_plan *plan = class_check(L, 1, &level_plan_class);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_createtable(L, 3, 0);
    lua_pushvalue(L, 2);
    lua_rawseti(L, -2, 1);
    built_level *result = class_new(L, &built_level_class);
    lua_rawseti(L, -2, 2);
    lua_pushvalue(L, 1);
    lua_rawseti(L, -2, 3);
    int anchor = luaL_ref(L, LUA_REGISTRYINDEX);

    level_job *job = malloc(sizeof *job);
    if (!job) {
        luaL_unref(L, LUA_REGISTRYINDEX, anchor);
        bind_raise(L, "not enough memory");
    }
    *job = (level_job){.work.data = job, .plan = plan, .result = result, .anchor = anchor};
    uv_queue_work(uv_default_loop(), &job->work, work, after_work);
    return 0;
}

static void finish_adding(void *built) { ((built_level *)built)->adding--; }

static int add_level(lua_State *L) {
    built_level *built = class_check(L, 3, &built_level_class);
    luaL_argcheck(L, built->level, 3, "the level has been released");
    bind_guard *guard = guard_new(L, finish_adding);
    lua_pushvalue(L, 3);
    lua_setiuservalue(L, -2, GUARD_MEMORY);
    guard->resource = built;
    built->adding++;
    int results = level_add_to_world(L, 2, built->level);
    guard_release(guard);
    return results;
}

void open_levels(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"plan_level", plan_level},
        {"build_level", build_level},
        {"build_level_on_pool", build_level_on_pool},
        {"add_level", add_level},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
