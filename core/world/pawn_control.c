/* This file has the calls that steer a pawn or change it between ticks. A call that sets what is already so changes
 * nothing, and is not journalled. */
#include "movement/command.h"
#include "movement/modes/modes.h"
#include "world/world.h"

static gait_status check_input(gait_error *error, Vec3 input) {
    return isnan(input.x) || isnan(input.y) || isnan(input.z) ? FAIL(error, GAIT_INVALID, "the input holds a NaN")
                                                              : GAIT_OK;
}

gait_status gait_pawn_set_command(gait_world *world, gait_pawn handle, const gait_command *command) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_input(&world->error, command->move));
    TRY(check_vector(&world->error, "the direction", command->steer, GAIT_MAX_COORDINATE));
    TRY(check_angle(&world->error, "yaw", command->yaw));
    /* Bits that stand for no action are dropped, since a player may send any. */
    gait_command known = *command;
    known.held_actions &= actions_declared(&world->actions);
    known.pressed_actions &= actions_declared(&world->actions);
    bool changed = command_apply(&pawn->state, &known);
    if (changed) pawn_wake(world, pawn);
    /* The first release of a jump is journalled even if it comes too late: see gait_pawn_stop_jump. */
    if (changed || (command->stop_jump && !pawn->jump_is_let_go)) NOTE(world, command, handle.id, &known);
    if (command->jump || command->stop_jump) pawn->jump_is_let_go = command->stop_jump;
    return GAIT_OK;
}

gait_status gait_pawn_get_command(gait_world *world, gait_pawn handle, gait_command *command) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    *command = command_of(&pawn->state);
    return GAIT_OK;
}

gait_status gait_pawn_move(gait_world *world, gait_pawn handle, double forward, double right, double up) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_input(&world->error, (Vec3){forward, right, up}));
    if (!command_move(&pawn->state, (Vec3){forward, right, up})) return GAIT_OK;
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_MOVE, handle.id, XYZ(pawn->state.input));
    return GAIT_OK;
}

gait_status gait_pawn_steer(gait_world *world, gait_pawn handle, gait_vec direction) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_vector(&world->error, "the direction", direction, GAIT_MAX_COORDINATE));
    if (!command_steer(&pawn->state, direction)) return GAIT_OK;
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_STEER, handle.id, XYZ(direction));
    return GAIT_OK;
}

gait_status gait_pawn_drop(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    if (!command_drop(&pawn->state)) return GAIT_OK;
    pawn_wake(world, pawn);
    NOTE(world, bare, CHANGE_DROP, handle.id);
    return GAIT_OK;
}

gait_status gait_pawn_jump(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    command_jump(&pawn->state);
    pawn_wake(world, pawn);
    pawn->jump_is_let_go = false;
    NOTE(world, bare, CHANGE_JUMP, handle.id);
    return GAIT_OK;
}

gait_status gait_pawn_stop_jump(gait_world *world, gait_pawn handle) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    /* A release that comes too late is journalled too, because it may come in time when replayed under other tuning. */
    if (command_stop_jump(&pawn->state) || !pawn->jump_is_let_go) NOTE(world, bare, CHANGE_STOP_JUMP, handle.id);
    pawn->jump_is_let_go = true;
    return GAIT_OK;
}

gait_status gait_pawn_get_jumps_left(gait_world *world, gait_pawn handle, int *count) {
    Pawn *pawn;
    Tuning room;
    TRY(pawn_find(world, handle, &pawn));
    *count = jumps_left(&pawn->state, world_tuning_of(world, pawn, &room), world->dt);
    return GAIT_OK;
}

gait_status gait_pawn_set_jumps_left(gait_world *world, gait_pawn handle, int count) {
    Pawn *pawn;
    Tuning room;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_number(&world->error, "jumps_left", count, 0, gait_parameter_describe(GAIT_MAX_JUMPS)->max));
    set_jumps_left(&pawn->state, world_tuning_of(world, pawn, &room), count);
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_JUMPS_LEFT, handle.id, count);
    return GAIT_OK;
}

gait_status gait_pawn_crouch(gait_world *world, gait_pawn handle, bool on) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    if (!command_crouch(&pawn->state, on)) return GAIT_OK;
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_CROUCH, handle.id, on);
    return GAIT_OK;
}

gait_status gait_pawn_set_yaw(gait_world *world, gait_pawn handle, double yaw) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_angle(&world->error, "yaw", yaw));
    if (!command_face(&pawn->state, yaw)) return GAIT_OK;
    pawn->turns++;
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_YAW, handle.id, yaw);
    return GAIT_OK;
}

gait_status gait_pawn_set_up(gait_world *world, gait_pawn handle, gait_vec up) {
    const double longest = 1e100, shortest = 1e-100;
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_vector(&world->error, "up", up, longest));
    if (length(up) < shortest) return FAIL(&world->error, GAIT_INVALID, "up has no length");
    Vec3 direction = up.x == 0 && up.y == 0 ? (Vec3){0, 0, copysign(1, up.z)} : unit(up);
    if (same(direction, state_to_world(&pawn->state, (Vec3){0, 0, 1}))) return GAIT_OK;
    state_turn_up(&pawn->state, direction);
    cache_invalidate(&pawn->cache);
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    NOTE_NUMBERS(world, CHANGE_UP, handle.id, XYZ(up));
    return GAIT_OK;
}

gait_status gait_pawn_set_mode(gait_world *world, gait_pawn handle, gait_mode mode) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    if (!gait_mode_name(mode)) return FAIL(&world->error, GAIT_INVALID, "no mode number %d", mode);
    if (mode == pawn->state.mode) return GAIT_OK;
    state_set_mode(&pawn->state, mode);
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_MODE, handle.id, mode);
    return GAIT_OK;
}

gait_status gait_pawn_set_layer(gait_world *world, gait_pawn handle, const char *layer) {
    Pawn *pawn;
    uint8_t index;
    TRY(pawn_find(world, handle, &pawn));
    TRY(layers_take(&world->layers, layer, &index, &world->error));
    if (index == pawn->layer) return GAIT_OK;
    pawn->layer = index;
    pawn->state.flags |= PAWN_CROWDED;
    pawn_wake(world, pawn);
    NOTE(world, name, CHANGE_LAYER, handle.id, layer);
    return GAIT_OK;
}

gait_status gait_pawn_set_ignores(gait_world *world, gait_pawn handle, const char *const *layers, size_t count) {
    Pawn *pawn;
    uint32_t ignores;
    TRY(pawn_find(world, handle, &pawn));
    TRY(layers_take_all(&world->layers, layers, count, &ignores, &world->error));
    if (ignores == pawn->ignores) return GAIT_OK;
    pawn->ignores = ignores;
    state_disturb(&pawn->state);
    cache_invalidate(&pawn->cache);
    pawn_wake(world, pawn);
    NOTE(world, ignores, handle.id, layers, count);
    return GAIT_OK;
}

static gait_status teleport(gait_world *world, gait_pawn handle, gait_vec position, bool keeps_velocity) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_vector(&world->error, "position", position, GAIT_MAX_COORDINATE));
    if (pawn->state.flags & PAWN_HAS_GOAL) pawn->state.input = (Vec3){0, 0, 0}; /* which was the goal's */
    Goal goal = pawn->state.rare.goal;
    if (keeps_velocity) state_place_moving(&pawn->state, position);
    else state_place(&pawn->state, position);
    if (goal.stage == ROUTE_LINK_HELD) { /* This is how a script's teleporter takes the pawn over its link. */
        pawn->state.rare.goal = goal;
        pawn->state.flags |= PAWN_HAS_GOAL;
        goal_start_stage(&pawn->state, ROUTE_WALKING);
    }
    if (position.z >= world->def.kill_z) pawn->state.flags &= ~PAWN_OUT_OF_WORLD;
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    NOTE_NUMBERS(world, keeps_velocity ? CHANGE_TELEPORT_MOVING : CHANGE_TELEPORT_PAWN, handle.id, XYZ(position));
    return GAIT_OK;
}

gait_status gait_pawn_teleport(gait_world *world, gait_pawn handle, gait_vec position) {
    return teleport(world, handle, position, false);
}

gait_status gait_pawn_teleport_moving(gait_world *world, gait_pawn handle, gait_vec position) {
    return teleport(world, handle, position, true);
}

gait_status gait_pawn_set_velocity(gait_world *world, gait_pawn handle, gait_vec velocity) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_vector(&world->error, "velocity", velocity, GAIT_MAX_VELOCITY));
    if (same(velocity, state_to_world(&pawn->state, pawn->state.velocity))) return GAIT_OK;
    state_set_velocity(&pawn->state, velocity);
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_PAWN_VELOCITY, handle.id, XYZ(velocity));
    return GAIT_OK;
}

gait_status gait_pawn_launch(gait_world *world, gait_pawn handle, gait_vec velocity) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_vector(&world->error, "velocity", velocity, GAIT_MAX_VELOCITY));
    state_launch(&pawn->state, velocity);
    pawn_wake(world, pawn);
    NOTE_NUMBERS(world, CHANGE_LAUNCH, handle.id, XYZ(velocity));
    return GAIT_OK;
}
