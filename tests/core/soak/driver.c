#include "soak/driver.h"

#include "soak/judge.h"

#include <stdlib.h>

void driver_open(Driver *driver, const Trial *trial, const Geometry *geometries, int threads, bool portable) {
    gait_world_def def = gait_world_defaults();
    def.tick_rate = trial->rate;
    def.gravity = GRAVITY;
    def.threads = threads;
    def.portable = portable;
    *driver = (Driver){gait_world_create(&def, NULL), trial, geometries};
    if (!driver->world) abort();
    const gait_action_def actions[MOVE_COUNT] = {
        [SPRINT] = {"sprint", &(gait_factor){GAIT_MAX_SPEED, SPRINT_FACTOR}, 1},
        [DASH] = {"dash", .velocity = {DASH_SPEED}, .has_velocity = true, .seconds = 0.23, .cooldown = 0.5},
        [LEAP] = {"leap", .launch = LEAP_VELOCITY, .has_launch = true, .cooldown = 0.5}};
    for (int i = 0; i < MOVE_COUNT; i++)
        if (gait_world_set_action(driver->world, &actions[i]) != GAIT_OK) abort();
}

gait_status driver_restore(Driver *driver, const Driver *original) {
    const void *bytes;
    size_t size;
    gait_status status = gait_world_snapshot(original->world, &bytes, &size);
    for (int i = 0; i < driver->trial->solid_count && status == GAIT_OK; i++)
        if (driver->geometries[i].shape) status = gait_world_keep_shape(driver->world, driver->geometries[i].shape);
    if (status == GAIT_OK) status = gait_world_restore(driver->world, bytes, size);
    for (int i = 0; i < MAX_PAWNS; i++) driver->pawns[i] = gait_world_pawn_by_id(driver->world, original->pawns[i].id);
    for (int i = 0; i < MAX_SOLIDS; i++)
        driver->colliders[i] = gait_world_collider_by_id(driver->world, original->colliders[i].id);
    return status;
}

bool driver_can_do(const Driver *driver, const Action *action) {
    if (action->verb < ADD) return (driver->pawns[action->target].id == 0) == (action->verb == SPAWN);
    return driver->geometries[action->target].shape &&
           (driver->colliders[action->target].id == 0) == (action->verb == ADD);
}

static gait_status add_solid(Driver *driver, int index) {
    const Solid *solid = &driver->trial->solids[index];
    const gait_factor slippery = {GAIT_DECELERATION, ICE_GRIP};
    gait_collider_def def = gait_collider_defaults();
    def.pose = solid->pose;
    def.can_step_up = solid->role != UNSTEPPABLE;
    def.one_way = solid->role == ONE_WAY;
    def.mass = solid->role == PROP ? 80 : 0;
    def.trigger = solid->role == TRIGGER;
    def.volume = solid->role == WATER ? GAIT_WATER : solid->role == LADDER ? GAIT_LADDER : GAIT_NO_VOLUME;
    def.surface = &slippery;
    def.surface_count = solid->role == ICE;
    if (solid->role == CONVEYOR) def.surface_velocity = CONVEYOR_VELOCITY;
    return gait_world_add_collider(driver->world, driver->geometries[index].shape, &def, &driver->colliders[index]);
}

static gait_status do_to_solid(Driver *driver, const Action *action) {
    gait_collider collider = driver->colliders[action->target];
    gait_pose pose = driver->trial->solids[action->target].pose;
    pose.position = v_add(pose.position, vector_of(action));
    switch (action->verb) {
    case ADD: return add_solid(driver, action->target);
    case VELOCITY: return gait_collider_set_velocity(driver->world, collider, vector_of(action));
    case SPIN: return gait_collider_set_spin(driver->world, collider, vector_of(action));
    case MOVE_TO: return gait_collider_move_to(driver->world, collider, pose, action->value[3]);
    case PLACE: return gait_collider_teleport(driver->world, collider, pose);
    default:
        driver->colliders[action->target] = (gait_collider){0};
        return gait_collider_remove(driver->world, collider);
    }
}

gait_status driver_do(Driver *driver, const Action *action) {
    if (action->verb >= ADD) return do_to_solid(driver, action);
    gait_world *world = driver->world;
    gait_pawn pawn = driver->pawns[action->target];
    const double *value = action->value;
    Vec vector = vector_of(action);
    switch (action->verb) {
    case SPAWN: {
        gait_pawn_def def = gait_pawn_defaults();
        def.position = vector;
        return gait_world_spawn(world, &def, &driver->pawns[action->target]);
    }
    case TUNE: return gait_pawn_tune(world, pawn, &(gait_setting){(gait_parameter)value[0], value[1]}, 1);
    case MOVE: return gait_pawn_move(world, pawn, value[0], value[1], value[2]);
    case FACE: return gait_pawn_set_yaw(world, pawn, value[0]);
    case CROUCH: return gait_pawn_crouch(world, pawn, value[0] != 0);
    case SET_UP: return gait_pawn_set_up(world, pawn, vector);
    case SET_MODE: return gait_pawn_set_mode(world, pawn, (gait_mode)value[0]);
    case MOVE_BY: return gait_pawn_move_by(world, pawn, vector, (gait_move_kind)value[3], NULL);
    case JUMP: return gait_pawn_jump(world, pawn);
    case DROP: return gait_pawn_drop(world, pawn);
    case STOP_JUMP: return gait_pawn_stop_jump(world, pawn);
    case STEER: return gait_pawn_steer(world, pawn, vector);
    case ACT: return gait_pawn_act(world, pawn, gait_world_action_name(world, (int)value[0]), value[1] != 0);
    case LAUNCH: return gait_pawn_launch(world, pawn, vector);
    case TELEPORT: return gait_pawn_teleport(world, pawn, vector);
    case TELEPORT_MOVING: return gait_pawn_teleport_moving(world, pawn, vector);
    case SET_VELOCITY: return gait_pawn_set_velocity(world, pawn, vector);
    case WALK_TO: return gait_pawn_walk_to(world, pawn, &(gait_goal){.position = vector, .within = value[3]});
    default: return GAIT_OK;
    }
}

static void cut_up(Solid *solid, Random *random, Vec a, Vec b, Vec c, int cuts) {
    if (cuts > 0) {
        Vec middle = v_mix(a, b, between(random, 0.3, 0.7));
        cut_up(solid, random, c, a, middle, cuts - 1);
        cut_up(solid, random, b, c, middle, cuts - 1);
        return;
    }
    solid_append(solid, one_in(random, 2) ? (Vec[]){a, b, c} : (Vec[]){a, c, b}, 3);
    if (one_in(random, 10)) solid_append(solid, (Vec[]){b, a, c, a, a, b}, 6);
}

Solid solid_with_seams(const Solid *solid, double triangles) {
    Solid seamed = *solid;
    seamed.points = NULL;
    seamed.count = 0;
    Random random = {solid->count};
    if (solid->kind != GAIT_MESH) solid_append(&seamed, solid->points, solid->count);
    for (const Vec *c = solid->points; solid->kind == GAIT_MESH && c + 3 <= solid->points + solid->count; c += 3)
        cut_up(&seamed, &random, c[0], c[1], c[2], (int)min_of(log2(3 * triangles / (double)solid->count), 10));
    return seamed;
}
