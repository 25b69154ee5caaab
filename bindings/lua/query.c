/* Rays, sweeps and overlaps. */
#include "world.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { FEW = 16 }; /* handles that fit on the C stack */

/* The options `layers`, `ignore` and `as_seen_by`. `filter` points into the rest, so it is not to be copied. */
typedef struct query_filter {
    gait_filter filter;
    gait_view view;
    gait_pawn few_pawns[FEW];
    gait_collider few_colliders[FEW];
} query_filter;

void bind_put_hit(lua_State *L, int world, const gait_hit *hit) {
    put_number(L, "fraction", hit->fraction);
    put_number(L, "distance", hit->distance);
    put_vec(L, "position", hit->position);
    put_vec(L, "point", hit->point);
    put_vec(L, "normal", hit->normal);
    put_vec(L, "face_normal", hit->face_normal);
    put_boolean(L, "started_inside", hit->started_inside);
    if (hit->pawn.id) gait_lua_push_pawn(L, world, hit->pawn);
    else gait_lua_push_collider(L, world, hit->collider);
    lua_setfield(L, -2, hit->pawn.id ? "pawn" : "collider");
}

void bind_push_hit(lua_State *L, int world, const gait_hit *hit) {
    if (!gait_hit_found(hit)) {
        lua_pushnil(L);
        return;
    }
    lua_createtable(L, 0, 8);
    bind_put_hit(L, world, hit);
}

/* Whether two names differ only by case, or by one letter that is added, lost, changed or swapped with the next. Names
 * that differ in a digit, such as "team1" and "team2", are meant to differ. */
static bool is_one_slip_apart(const char *a, const char *b) {
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) a++, b++;
    if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) return false;
    if (!*a || !*b) return strlen(a) + strlen(b) <= 1;
    bool is_swapped = a[0] == b[1] && a[1] == b[0] && strcasecmp(a + 2, b + 2) == 0;
    return is_swapped || strcasecmp(a + 1, b + 1) == 0 || strcasecmp(a + 1, b) == 0 || strcasecmp(a, b + 1) == 0;
}

/* Says once for each world and name that a layer is probably misspelt. The world is at index 1. */
static void report_slip(lua_State *L, const bind_world *world, const char *name) {
    const char *known;
    for (int i = 0; (known = gait_world_layer_name(world_core(L, world), i)) && !is_one_slip_apart(name, known);) i++;
    if (!known) return;
    char message[2 * GAIT_MAX_NAME + 100];
    snprintf(message, sizeof message, "a query names the layer '%s', which nothing is on; did you mean '%s'?", name,
             known);
    int top = lua_gettop(L);
    if (!luaL_getsubtable(L, LUA_REGISTRYINDEX, "gait.reported_layers")) {
        lua_createtable(L, 0, 1);
        put_string(L, "__mode", "k");
        lua_setmetatable(L, -2);
    }
    lua_pushvalue(L, 1);
    if (lua_rawget(L, top + 1) == LUA_TNIL) {
        lua_newtable(L);
        lua_pushvalue(L, 1);
        lua_pushvalue(L, -2);
        lua_rawset(L, top + 1);
    }
    int reported = lua_gettop(L);
    if (lua_getfield(L, reported, name) == LUA_TNIL) {
        lua_pushboolean(L, true);
        lua_setfield(L, reported, name);
        luaL_where(L, 1);
        const char *text = lua_pushfstring(L, "%s%s", lua_tostring(L, -1), message);
        /* A host logs Lua's warnings. A stock interpreter starts with them off, so there the message goes out directly.
         */
        luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
        if (lua_getfield(L, -1, "gait.host") != LUA_TNIL) lua_warning(L, text, false);
        else lua_writestringerror("gait: %s\n", text);
    }
    lua_settop(L, top);
}

/* A layer that nothing has been put on yet is no mistake: it is just empty. */
static void read_layers(lua_State *L, const bind_world *world, gait_filter *filter) {
    const char *names[2 * GAIT_MAX_LAYERS];
    size_t count = arg_names(L, -1, "layers", names, COUNT_OF(names));
    filter->by_layer = true;
    for (size_t i = 0; i < count; i++) {
        int layer = gait_world_find_layer(world_core(L, world), names[i]);
        if (layer >= 0) filter->layers |= 1u << layer;
        else report_slip(L, world, names[i]);
    }
    lua_pop(L, (int)count + 1);
}

static void read_ignored(lua_State *L, const bind_world *world, query_filter *query) {
    int list = lua_gettop(L);
    bool single = handle_test(L, list) != NULL;
    if (!single && !lua_istable(L, list)) bind_raise_type(L, list, "ignore", "a pawn, a collider or a list of them");
    size_t count = single ? 1 : arg_list(L, list, "ignore", GAIT_MAX_PAWNS + GAIT_MAX_COLLIDERS);
    gait_pawn *pawns = count <= FEW ? query->few_pawns : bind_scratch(L, count, sizeof *pawns);
    gait_collider *colliders = count <= FEW ? query->few_colliders : bind_scratch(L, count, sizeof *colliders);
    gait_filter *filter = &query->filter;
    filter->ignored_pawns = pawns;
    filter->ignored_colliders = colliders;

    for (size_t n = 1; n <= count; n++) {
        if (single) lua_pushvalue(L, list);
        else lua_geti(L, list, (lua_Integer)n);
        const bind_handle *handle = handle_test(L, -1);
        if (!handle) bind_raise(L, "ignore[%zu] must be a pawn or a collider, not %s", n, bind_describe(L, -1));
        handle_check_living(L, -1, world);
        if (handle->class == &bind_pawn_class) pawns[filter->ignored_pawn_count++] = handle_pawn(handle);
        else colliders[filter->ignored_collider_count++] = handle_collider(handle);
        lua_pop(L, 1);
    }
}

/* Anything with a `view` will do as a player, so the module needs to know nothing of a server. */
static void read_view(lua_State *L, query_filter *query) {
    int player = lua_gettop(L), view = player + 1;
    bool has_fields = lua_istable(L, player) || (lua_type(L, player) == LUA_TUSERDATA && !handle_test(L, player));
    if (!has_fields || lua_getfield(L, player, "view") != LUA_TTABLE)
        bind_raise_type(L, player, "as_seen_by", "a player");
    if (!field_push(L, view, "from_tick")) return;
    lua_Integer from = arg_integer(L, -1, "from_tick", 0, GAIT_MAX_TICK);
    lua_Integer to = field_push(L, view, "to_tick") ? arg_integer(L, -1, "to_tick", from, GAIT_MAX_TICK) : from;
    double share = field_number_or(L, view, "share", 0);
    double collider_tick = field_number_or(L, view, "collider_tick", (double)from + share * (double)(to - from));
    query->view = (gait_view){(uint64_t)from, (uint64_t)to, share, collider_tick};
    if (field_push(L, view, "viewer")) {
        const bind_handle *handle = handle_test(L, -1);
        if (!handle || handle->class != &bind_pawn_class) bind_raise_type(L, -1, "viewer", "a pawn");
        query->view.viewer = handle_pawn(handle);
    }
    query->filter.as_seen_by = &query->view;
}

static void read_filter(lua_State *L, const bind_world *world, query_filter *query) {
    query->filter = (gait_filter){0};
    if (field_push(L, 2, "as_seen_by")) read_view(L, query);
    if (field_push(L, 2, "layers")) read_layers(L, world, &query->filter);
    if (field_push(L, 2, "ignore")) read_ignored(L, world, query);
}

static gait_capsule read_capsule(lua_State *L) {
    double radius = field_number(L, 2, "radius");
    return (gait_capsule){radius, field_number_or(L, 2, "height", 2 * radius)};
}

static int raycast(lua_State *L) {
    static const char *const options[] = {"from", "to", "layers", "ignore", "as_seen_by", NULL};
    const bind_world *world = world_self(L);
    arg_options(L, 2, options);
    gait_vec from = field_vec(L, 2, "from"), to = field_vec(L, 2, "to");
    query_filter query;
    read_filter(L, world, &query);

    gait_hit hit;
    world_check_status(L, world, gait_world_raycast(world_core(L, world), from, to, &query.filter, &hit));
    bind_push_hit(L, 1, &hit);
    return 1;
}

static int sweep(lua_State *L) {
    static const char *const options[] = {"from", "to", "radius", "height", "layers", "ignore", "as_seen_by", NULL};
    const bind_world *world = world_self(L);
    arg_options(L, 2, options);
    gait_vec from = field_vec(L, 2, "from"), to = field_vec(L, 2, "to");
    gait_capsule capsule = read_capsule(L);
    query_filter query;
    read_filter(L, world, &query);

    gait_hit hit;
    world_check_status(L, world, gait_world_sweep(world_core(L, world), capsule, from, to, &query.filter, &hit));
    bind_push_hit(L, 1, &hit);
    return 1;
}

static int overlap(lua_State *L) {
    static const char *const options[] = {"position", "radius", "height", "layers", "ignore", "as_seen_by", NULL};
    const bind_world *world = world_self(L);
    arg_options(L, 2, options);
    gait_vec position = field_vec(L, 2, "position");
    gait_capsule capsule = read_capsule(L);
    query_filter query;
    read_filter(L, world, &query);

    /* Making room for a copy can run a finalizer, which can void the core's lists. So that is followed by asking again.
     */
    gait_pawn *pawns = (gait_pawn[FEW]){{0}};
    gait_collider *colliders = (gait_collider[FEW]){{0}};
    gait_overlaps found;
    int top = lua_gettop(L);
    for (size_t room = FEW;;) {
        world_check_status(L, world,
                           gait_world_overlap(world_core(L, world), capsule, position, &query.filter, &found));
        if (found.pawn_count <= room && found.collider_count <= room) break;
        room = found.pawn_count + found.collider_count;
        lua_settop(L, top);
        pawns = bind_scratch(L, room, sizeof *pawns);
        colliders = bind_scratch(L, room, sizeof *colliders);
    }
    for (size_t i = 0; i < found.pawn_count; i++) pawns[i] = found.pawns[i];
    for (size_t i = 0; i < found.collider_count; i++) colliders[i] = found.colliders[i];

    lua_createtable(L, (int)found.pawn_count, 0);
    for (size_t i = 0; i < found.pawn_count; i++) {
        gait_lua_push_pawn(L, 1, pawns[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_createtable(L, (int)found.collider_count, 0);
    for (size_t i = 0; i < found.collider_count; i++) {
        gait_lua_push_collider(L, 1, colliders[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 2;
}

static int keep_past(lua_State *L) {
    const bind_world *world = world_self(L);
    world_check_status(L, world, gait_world_keep_past(world_core(L, world), arg_number(L, 2, "seconds")));
    return 0;
}

const luaL_Reg bind_query_methods[] = {
    {"keep_past", keep_past}, {"raycast", raycast}, {"sweep", sweep}, {"overlap", overlap}, {NULL, NULL}};
