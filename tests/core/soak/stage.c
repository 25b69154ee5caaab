#include "soak/stage.h"

#include "soak/judge.h"

#include <stdlib.h>

void stage_open(Stage *stage, const Trial *trial, const Figure *figures, int threads, bool portable) {
    gait_world_def def = gait_world_defaults();
    def.tick_rate = trial->rate;
    def.gravity = GRAVITY;
    def.threads = threads;
    def.portable = portable;
    *stage = (Stage){gait_world_create(&def, NULL), trial, figures};
    if (!stage->world) abort();
}

gait_status stage_restore(Stage *stage, const Stage *original) {
    const void *bytes;
    size_t size;
    gait_status status = gait_world_snapshot(original->world, &bytes, &size);
    for (int i = 0; i < stage->trial->solid_count && status == GAIT_OK; i++)
        if (stage->figures[i].shape) status = gait_world_keep_shape(stage->world, stage->figures[i].shape);
    if (status == GAIT_OK) status = gait_world_restore(stage->world, bytes, size);
    for (int i = 0; i < MAX_PAWNS; i++) stage->pawns[i] = gait_world_pawn_by_id(stage->world, original->pawns[i].id);
    for (int i = 0; i < MAX_SOLIDS; i++)
        stage->colliders[i] = gait_world_collider_by_id(stage->world, original->colliders[i].id);
    return status;
}

bool stage_can_do(const Stage *stage, const Action *action) {
    if (action->verb < ADD) return (stage->pawns[action->target].id == 0) == (action->verb == SPAWN);
    return stage->figures[action->target].shape && (stage->colliders[action->target].id == 0) == (action->verb == ADD);
}

static gait_status add_solid(Stage *stage, int index) {
    const Solid *solid = &stage->trial->solids[index];
    const gait_factor slippery = {GAIT_DECELERATION, ICE_GRIP};
    gait_collider_def def = gait_collider_defaults();
    def.pose = solid->pose;
    def.can_step_up = solid->role != UNSTEPPABLE;
    def.trigger = solid->role == TRIGGER;
    def.volume = solid->role == WATER ? GAIT_WATER : solid->role == LADDER ? GAIT_LADDER : GAIT_NO_VOLUME;
    def.surface = &slippery;
    def.surface_count = solid->role == ICE;
    if (solid->role == CONVEYOR) def.surface_velocity = CONVEYOR_VELOCITY;
    return gait_world_add_collider(stage->world, stage->figures[index].shape, &def, &stage->colliders[index]);
}

static gait_status do_to_solid(Stage *stage, const Action *action) {
    gait_collider collider = stage->colliders[action->target];
    gait_pose pose = stage->trial->solids[action->target].pose;
    pose.position = v_add(pose.position, vector_of(action));
    switch (action->verb) {
    case ADD: return add_solid(stage, action->target);
    case VELOCITY: return gait_collider_set_velocity(stage->world, collider, vector_of(action));
    case SPIN: return gait_collider_set_spin(stage->world, collider, vector_of(action));
    case MOVE_TO: return gait_collider_move_to(stage->world, collider, pose, action->value[3]);
    case PLACE: return gait_collider_teleport(stage->world, collider, pose);
    default: stage->colliders[action->target] = (gait_collider){0}; return gait_collider_remove(stage->world, collider);
    }
}

gait_status stage_do(Stage *stage, const Action *action) {
    if (action->verb >= ADD) return do_to_solid(stage, action);
    gait_world *world = stage->world;
    gait_pawn pawn = stage->pawns[action->target];
    const double *value = action->value;
    Vec vector = vector_of(action);
    switch (action->verb) {
    case SPAWN: {
        gait_pawn_def def = gait_pawn_defaults();
        def.position = vector;
        return gait_world_spawn(world, &def, &stage->pawns[action->target]);
    }
    case TUNE: return gait_pawn_tune(world, pawn, &(gait_setting){(gait_parameter)value[0], value[1]}, 1);
    case MOVE: return gait_pawn_move(world, pawn, value[0], value[1], value[2]);
    case FACE: return gait_pawn_set_yaw(world, pawn, value[0]);
    case CROUCH: return gait_pawn_crouch(world, pawn, value[0] != 0);
    case SET_UP: return gait_pawn_set_up(world, pawn, vector);
    case SET_MODE: return gait_pawn_set_mode(world, pawn, (gait_mode)value[0]);
    case DRIFT: return gait_pawn_move_by(world, pawn, vector, (gait_move_kind)value[3], NULL);
    case JUMP: return gait_pawn_jump(world, pawn);
    case STOP_JUMP: return gait_pawn_stop_jump(world, pawn);
    case LAUNCH: return gait_pawn_launch(world, pawn, vector);
    case TELEPORT: return gait_pawn_teleport(world, pawn, vector);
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

Solid solid_with_seams(const Solid *solid) {
    const double triangles = 4000;
    Solid seamed = *solid;
    seamed.points = NULL;
    seamed.count = 0;
    Random random = {solid->count};
    if (solid->kind != GAIT_MESH) solid_append(&seamed, solid->points, solid->count);
    for (const Vec *c = solid->points; solid->kind == GAIT_MESH && c + 3 <= solid->points + solid->count; c += 3)
        cut_up(&seamed, &random, c[0], c[1], c[2], (int)min_of(log2(3 * triangles / (double)solid->count), 10));
    return seamed;
}
