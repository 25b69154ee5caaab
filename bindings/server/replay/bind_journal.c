/* A journal as a Lua object, with a playhead. */
#include "bind_journal.h"

#include "lua/world.h"
#include "native.h"

#include <stdlib.h>

typedef struct bind_journal {
    const bind_class *class;
    gait_journal *core; /* NULL once it is released */
    gait_journal_place playhead;
    const bind_world *world; /* whose changes it notes, kept alive by JOURNAL_WORLD */
} bind_journal;

enum { JOURNAL_WORLD = 1 };

static const bind_class journal_class;

static bind_journal *check(lua_State *L, int index) {
    bind_journal *journal = class_check(L, index, &journal_class);
    if (!journal->core) bind_raise(L, "the journal has been released");
    return journal;
}

gait_journal *journal_check(lua_State *L, int index) { return check(L, index)->core; }

gait_journal *journal_push(lua_State *L) {
    bind_journal *journal = class_new(L, &journal_class);
    journal->core = gait_journal_create();
    if (!journal->core) bind_raise(L, "not enough memory");
    return journal->core;
}

static int new_journal(lua_State *L) { return journal_push(L), 1; }

static int release(lua_State *L) {
    bind_journal *journal = class_check(L, 1, &journal_class);
    if (journal->world && journal->world->core) gait_world_set_journal(journal->world->core, NULL);
    gait_journal_destroy(journal->core);
    *journal = (bind_journal){&journal_class};
    return 0;
}

static int follow(lua_State *L) {
    bind_journal *journal = check(L, 1);
    if (journal->world) bind_raise(L, "the journal follows a world already");
    gait_world_set_journal(gait_lua_check_world(L, 2), journal->core);
    journal->world = lua_touserdata(L, 2);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, JOURNAL_WORLD);
    return 0;
}

static int add_state(lua_State *L) {
    return gait_journal_add_state(journal_check(L, 1), gait_lua_check_world(L, 2)), 0;
}
static int add_hash(lua_State *L) { return gait_journal_add_hash(journal_check(L, 1), gait_lua_check_world(L, 2)), 0; }
static int add_keyframe(lua_State *L) {
    gait_journal_add_keyframe(journal_check(L, 1), gait_lua_check_world(L, 2));
    return 0;
}

static int check_steps(lua_State *L) { return gait_journal_check_steps(journal_check(L, 1), lua_toboolean(L, 2)), 0; }
static int add_mark(lua_State *L) {
    gait_journal *journal = journal_check(L, 1);
    gait_journal_add_mark(journal);
    return return_count(L, gait_journal_describe(journal).size);
}

static int trim(lua_State *L) { return gait_journal_trim(journal_check(L, 1)), 0; }

static int append(lua_State *L) {
    gait_journal *to = journal_check(L, 1);
    const bind_journal *from = check(L, 2);
    if (from->core == to) bind_raise(L, "a journal cannot be appended to itself");
    gait_journal_info info = gait_journal_describe(from->core);
    gait_journal_place end = lua_toboolean(L, 3) ? from->playhead : (gait_journal_place){info.size, info.shape_count};
    gait_journal_append(to, info.bytes, end.byte, info.shapes, end.shape);
    return return_boolean(L, !info.lost && !gait_journal_describe(to).lost);
}

static int restart(lua_State *L) {
    check(L, 1)->playhead = (gait_journal_place){0};
    return 0;
}

static int tell(lua_State *L) {
    const bind_journal *journal = check(L, 1);
    gait_journal_info info = gait_journal_describe(journal->core);
    bool of_end = lua_toboolean(L, 2);
    lua_pushinteger(L, (lua_Integer)(of_end ? info.size : journal->playhead.byte));
    lua_pushinteger(L, (lua_Integer)(of_end ? info.shape_count : journal->playhead.shape));
    return 2;
}

static int seek(lua_State *L) {
    bind_journal *journal = check(L, 1);
    gait_journal_info info = gait_journal_describe(journal->core);
    journal->playhead = (gait_journal_place){(size_t)arg_integer(L, 2, "the byte", 0, (lua_Integer)info.size),
                                             (size_t)arg_integer(L, 3, "the shape", 0, (lua_Integer)info.shape_count)};
    return 0;
}

static int clear(lua_State *L) {
    gait_journal_clear(journal_check(L, 1));
    return restart(L);
}

static int play(lua_State *L) {
    static const char *const STOPS[] = {
        [GAIT_CHANGE_NONE] = "end",          [GAIT_CHANGE_STEP] = "step", [GAIT_CHANGE_STATE] = "state",
        [GAIT_CHANGE_HASH] = "hash",         [GAIT_CHANGE_MARK] = "mark", [GAIT_CHANGE_PROFILES] = "profiles",
        [GAIT_CHANGE_KEYFRAME] = "keyframe",
    };
    bind_journal *journal = check(L, 1);
    gait_world *world = gait_lua_check_world(L, 2);
    bool may_step = lua_toboolean(L, 3), follows_keyframes = lua_toboolean(L, 4), differs = false;
    gait_change_kind kind;
    do {
        while (!follows_keyframes && gait_journal_skip_keyframe(journal->core, &journal->playhead)) continue;
        kind = gait_journal_peek(journal->core, journal->playhead);
        if (kind == GAIT_CHANGE_NONE) break;
        if (kind == GAIT_CHANGE_STEP && !may_step) return return_string(L, "held");
        if (gait_world_play(world, journal->core, &journal->playhead, &differs) != GAIT_OK)
            return push_failure(L, gait_world_error(world)->message);
    } while (kind == GAIT_CHANGE_OTHER);
    lua_pushstring(L, STOPS[kind]);
    lua_pushboolean(L, differs);
    return 2;
}

static int get_at_keyframe(lua_State *L) {
    const bind_journal *journal = check(L, 1);
    return return_boolean(L, gait_journal_peek(journal->core, journal->playhead) == GAIT_CHANGE_KEYFRAME);
}

static int get_at_end(lua_State *L) {
    const bind_journal *journal = check(L, 1);
    return return_boolean(L, gait_journal_peek(journal->core, journal->playhead) == GAIT_CHANGE_NONE);
}

static int get_size(lua_State *L) { return return_count(L, gait_journal_describe(journal_check(L, 1)).size); }
static int get_steps(lua_State *L) { return return_count(L, gait_journal_describe(journal_check(L, 1)).steps); }
static int get_memory(lua_State *L) { return return_count(L, gait_journal_describe(journal_check(L, 1)).memory); }
static int get_lost(lua_State *L) { return return_boolean(L, gait_journal_describe(journal_check(L, 1)).lost); }

/* A flat list: a pawn, a trigger, the next pawn, and so on. */
static int trigger_pairs(lua_State *L) {
    size_t count = gait_world_trigger_pairs(gait_lua_check_world(L, 1), NULL, 0);
    gait_trigger_pair *pairs = bind_scratch(L, count, sizeof *pairs);
    size_t found = gait_world_trigger_pairs(gait_lua_check_world(L, 1), pairs, count);
    lua_newtable(L);
    for (size_t i = 0; i < count && i < found; i++) {
        gait_lua_push_pawn(L, 1, pairs[i].pawn);
        lua_rawseti(L, -2, 2 * (lua_Integer)i + 1);
        gait_lua_push_collider(L, 1, pairs[i].trigger);
        lua_rawseti(L, -2, 2 * (lua_Integer)i + 2);
    }
    return 1;
}

static int by_value(const void *a, const void *b) {
    uintptr_t first = *(const uintptr_t *)a, second = *(const uintptr_t *)b;
    return (first > second) - (first < second);
}

/* Shapes are sorted by address, the world's with that as their key and the journals' with one more. So a shape that
 * only journals hold is one whose first key is odd. */
static int unused_shape_memory(lua_State *L) {
    int top = lua_gettop(L);
    size_t room = gait_world_collider_count(gait_lua_check_world(L, 1)), count = 0, bytes = 0;
    for (int i = 2; i <= top; i++) room += gait_journal_describe(journal_check(L, i)).shape_count;
    uintptr_t *keys = malloc((room + 1) * sizeof *keys);
    if (!keys) bind_raise(L, "not enough memory");

    gait_world *world = gait_lua_check_world(L, 1);
    gait_collider_info info;
    for (gait_collider collider = {0}; (collider = gait_world_next_collider(world, collider)).id;)
        if (gait_collider_get(world, collider, &info) == GAIT_OK) keys[count++] = (uintptr_t)info.shape;
    for (int i = 2; i <= top; i++) {
        gait_journal_info journal = gait_journal_describe(journal_check(L, i));
        for (size_t k = 0; k < journal.shape_count; k++) keys[count++] = (uintptr_t)journal.shapes[k] + 1;
    }
    qsort(keys, count, sizeof *keys, by_value);
    for (size_t i = 0; i < count; i++) {
        if (keys[i] % 2 == 0 || (i > 0 && keys[i] - keys[i - 1] <= 1)) continue;
        bytes += gait_shape_describe((const gait_shape *)(keys[i] - 1))->bytes; /* NOLINT(performance-no-int-to-ptr) */
    }
    free(keys);
    return return_count(L, bytes);
}

/* Journals are played past the Lua module, so it has to be told as after a restore. */
static int after_playing(lua_State *L) {
    bind_world *world = world_self(L);
    gait_lua_sync_handles(L, 1);
    paths_after_restore(L, world);
    return 0;
}

static int discard_world(lua_State *L) {
    bind_world *world = world_self(L);
    gait_world_destroy(world->core);
    world->core = NULL;
    return 0;
}

static const luaL_Reg methods[] = {
    {"follow", follow},
    {"check_steps", check_steps},
    {"add_state", add_state},
    {"add_hash", add_hash},
    {"add_keyframe", add_keyframe},
    {"add_mark", add_mark},
    {"append", append},
    {"clear", clear},
    {"trim", trim},
    {"restart", restart},
    {"tell", tell},
    {"seek", seek},
    {"play", play},
    {"release", release},
    {NULL, NULL},
};
static const bind_property properties[] = {{"size", get_size},
                                           {"at_keyframe", get_at_keyframe},
                                           {"at_end", get_at_end},
                                           {"steps", get_steps},
                                           {"memory", get_memory},
                                           {"lost", get_lost},
                                           {NULL}};
static const luaL_Reg metamethods[] = {{"__gc", release}, {"__close", release}, {NULL, NULL}};

static const bind_class journal_class = {
    .name = "journal",
    .description = "a journal",
    .size = sizeof(bind_journal),
    .user_values = JOURNAL_WORLD,
    .methods = {methods},
    .properties = {properties},
    .metamethods = metamethods,
};

void open_journal(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"journal", new_journal},         {"unused_shape_memory", unused_shape_memory},
        {"trigger_pairs", trigger_pairs}, {"after_playing", after_playing},
        {"discard_world", discard_world}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
