/* Rays, sweeps and overlaps. */
#include "world.h"

enum { FEW = 16 }; /* handles that fit on the C stack */

/* The options `layers` and `ignore`. `filter` points into the rest, so it is not to be copied. */
typedef struct query_filter {
    gait_filter filter;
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

/* A layer that nothing has been put on yet is no mistake: it is just empty. */
static void read_layers(lua_State *L, const bind_world *world, gait_filter *filter) {
    const char *names[2 * GAIT_MAX_LAYERS];
    size_t count = arg_names(L, -1, "layers", names, COUNT_OF(names));
    filter->by_layer = true;
    for (size_t i = 0; i < count; i++) {
        int layer = gait_world_find_layer(world_core(L, world), names[i]);
        if (layer >= 0) filter->layers |= 1u << layer;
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

static void read_filter(lua_State *L, const bind_world *world, query_filter *query) {
    query->filter = (gait_filter){0};
    if (field_push(L, 2, "layers")) read_layers(L, world, &query->filter);
    if (field_push(L, 2, "ignore")) read_ignored(L, world, query);
}

static gait_capsule read_capsule(lua_State *L) {
    double radius = field_number(L, 2, "radius");
    return (gait_capsule){radius, field_number_or(L, 2, "height", 2 * radius)};
}

static int raycast(lua_State *L) {
    static const char *const options[] = {"from", "to", "layers", "ignore", NULL};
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
    static const char *const options[] = {"from", "to", "radius", "height", "layers", "ignore", NULL};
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
    static const char *const options[] = {"position", "radius", "height", "layers", "ignore", NULL};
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

const luaL_Reg bind_query_methods[] = {{"raycast", raycast}, {"sweep", sweep}, {"overlap", overlap}, {NULL, NULL}};
