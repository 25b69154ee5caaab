/* The state of a single pawn or collider, for a host that saves games. */
#include "world.h"

/* The core's bytes last only until its next call, and making a string may run a finalizer only after the copy. */
int bind_pawn_state(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const void *bytes;
    size_t size;
    gait_pawn followed;
    handle_finish(L, gait_pawn_get_state(PAWN(self), &bytes, &size, &followed));
    int world = handle_push_world(L, 1);
    lua_pushlstring(L, bytes, size);
    gait_lua_push_pawn(L, world, followed);
    return 2;
}

int bind_collider_state(lua_State *L) {
    const bind_handle *self = class_check(L, 1, &bind_collider_class);
    const void *bytes;
    size_t size;
    handle_finish(L, gait_collider_get_state(world_core(L, self->world), handle_collider(self), &bytes, &size));
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int report(lua_State *L, const bind_handle *self, gait_status status) {
    if (status != GAIT_OK) return bind_report(L, gait_world_error(self->world->core));
    lua_pushboolean(L, true);
    return 1;
}

int bind_set_pawn_state(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    size_t size;
    const char *bytes = arg_string(L, 2, "the state", &size);
    gait_pawn followed = {0};
    if (!lua_isnoneornil(L, 3)) {
        followed = handle_pawn(class_check(L, 3, &bind_pawn_class));
        handle_check_living(L, 3, self->world);
    }
    handle_check_living(L, 1, self->world);
    return report(L, self, gait_pawn_set_state(PAWN(self), bytes, size, followed));
}

int bind_set_collider_state(lua_State *L) {
    const bind_handle *self = class_check(L, 1, &bind_collider_class);
    size_t size;
    const char *bytes = arg_string(L, 2, "the state", &size);
    handle_check_living(L, 1, self->world);
    return report(L, self, gait_collider_set_state(world_core(L, self->world), handle_collider(self), bytes, size));
}
