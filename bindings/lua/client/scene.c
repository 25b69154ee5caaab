/* Each of these gives a new plain table, which stays as it is when the client goes on. */
#include "client.h"

#include "../value.h"

/* NULL once the script has closed the client, which then has nothing to draw. */
static gait_client *core_if_any(lua_State *L) { return client_self(L)->connection ? client_core(L) : NULL; }

static int return_pawn(lua_State *L, const gait_client_pawn_info *pawn) {
    lua_createtable(L, 0, 12);
    put_integer(L, "id", pawn->id);
    put_string(L, "name", pawn->name);
    put_vec(L, "position", pawn->position);
    put_vec(L, "velocity", pawn->velocity);
    put_vec(L, "up", pawn->up);
    put_number(L, "yaw", pawn->yaw);
    put_number(L, "pitch", pawn->pitch);
    put_number(L, "radius", pawn->radius);
    put_number(L, "height", pawn->height);
    put_string(L, "mode", gait_mode_name((gait_mode)pawn->mode));
    put_boolean(L, "crouched", pawn->crouched);
    if (pawn->shared) gait_lua_push_value(L, pawn->shared, pawn->shared_size);
    else lua_newtable(L);
    lua_setfield(L, -2, "shared");
    return 1;
}

static int get_pawn(lua_State *L) {
    const gait_client *core = core_if_any(L);
    gait_client_pawn_info pawn;
    return core && gait_client_predicted_pawn(core, &pawn) ? return_pawn(L, &pawn) : return_string(L, NULL);
}

static int get_drawn_pawn(lua_State *L) {
    gait_client *core = core_if_any(L);
    gait_client_pawn_info pawn;
    return core && gait_client_own_pawn(core, &pawn) ? return_pawn(L, &pawn) : return_string(L, NULL);
}

static int client_pawns(lua_State *L) {
    gait_client *core;
    gait_client_pawn_info pawn;
    lua_newtable(L);
    for (uint32_t i = 0; (core = core_if_any(L)) && gait_client_pawn(core, i, &pawn); i++) {
        return_pawn(L, &pawn);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int client_colliders(lua_State *L) {
    static const char *const volumes[] = {[GAIT_WATER] = "water", [GAIT_LADDER] = "ladder"};
    gait_client *core;
    gait_client_collider_info collider;
    lua_newtable(L);
    for (uint32_t i = 0; (core = core_if_any(L)) && gait_client_collider(core, i, &collider); i++) {
        lua_createtable(L, 0, 12);
        put_integer(L, "id", collider.id);
        put_string(L, "name", collider.name);
        put_string(L, "layer", collider.layer);
        put_vec(L, "position", collider.pose.position);
        put_number(L, "yaw", collider.pose.yaw);
        put_number(L, "pitch", collider.pose.pitch);
        put_number(L, "roll", collider.pose.roll);
        put_vec(L, "velocity", collider.velocity);
        put_boolean(L, "moving", collider.moving);
        put_boolean(L, "trigger", collider.trigger);
        put_string(L, "volume", volumes[collider.volume]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int client_shape(lua_State *L) {
    static const char *const kinds[] = {"box", "capsule", "hull", "mesh"};
    gait_world *world = gait_client_world(client_core(L));
    uint32_t id = (uint32_t)arg_integer(L, 2, "the collider's id", 1, GAIT_MAX_ID);
    gait_collider_info collider;
    if (!world || gait_collider_get(world, gait_world_collider_by_id(world, id), &collider) != GAIT_OK)
        return return_string(L, NULL);

    const gait_shape_info *shape = gait_shape_describe(collider.shape);
    gait_vec *corners = bind_scratch(L, 3 * shape->triangle_count, sizeof *corners);
    gait_shape_triangles(collider.shape, corners);
    lua_newtable(L);
    put_string(L, "kind", kinds[shape->kind]);
    put_integer(L, "hash", (lua_Integer)shape->hash);
    if (shape->kind == GAIT_BOX) put_vec(L, "size", shape->size);
    if (shape->kind == GAIT_CAPSULE) {
        put_vec(L, "half_axis", shape->half_axis);
        put_number(L, "radius", shape->radius);
    }
    lua_createtable(L, 3 * (int)shape->triangle_count, 0);
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        gait_lua_push_vec(L, corners[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "corners");
    return 1;
}

static gait_client_stats stats_of(lua_State *L) {
    gait_client_stats stats = client_self(L)->last_stats;
    if (core_if_any(L)) gait_client_get_stats(client_core(L), &stats);
    return stats;
}

static int get_tick(lua_State *L) { return return_count(L, stats_of(L).tick); }

static int get_stats(lua_State *L) {
    gait_client_stats stats = stats_of(L);
    lua_createtable(L, 0, 16);
    put_integer(L, "corrections", (lua_Integer)stats.corrections);
    put_number(L, "largest_correction", stats.largest_correction);
    put_number(L, "last_correction", stats.last_correction);
    put_number(L, "total_correction", stats.total_correction);
    put_number(L, "rtt", stats.rtt);
    put_number(L, "loss", stats.loss);
    put_number(L, "silence", stats.silence);
    put_number(L, "tick_rate", stats.tick_rate);
    put_number(L, "timescale", stats.timescale);
    put_integer(L, "server_tick", (lua_Integer)stats.server_tick);
    put_integer(L, "replayed_ticks", (lua_Integer)stats.replayed_ticks);
    put_integer(L, "snapshots", (lua_Integer)stats.snapshots);
    put_integer(L, "packets_in", (lua_Integer)stats.packets_in);
    put_integer(L, "packets_out", (lua_Integer)stats.packets_out);
    put_integer(L, "bytes_in", (lua_Integer)stats.bytes_in);
    put_integer(L, "bytes_out", (lua_Integer)stats.bytes_out);
    return 1;
}

const luaL_Reg client_scene_methods[] = {
    {"pawns", client_pawns}, {"colliders", client_colliders}, {"shape", client_shape}, {NULL, NULL}};

const bind_property client_scene_properties[] = {
    {"pawn", get_pawn}, {"drawn_pawn", get_drawn_pawn}, {"tick", get_tick}, {"stats", get_stats}, {NULL}};
