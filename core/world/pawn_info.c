/* This file has the calls that read a pawn. They give their answers in the world's frame. */
#include "world/world.h"

const char *gait_mode_name(gait_mode mode) {
    static const char *const NAMES[GAIT_MODE_COUNT] = {"walking",  "falling",  "flying",
                                                       "swimming", "climbing", "custom"};
    return (unsigned)mode < GAIT_MODE_COUNT ? NAMES[mode] : NULL;
}

/* Adding zero turns -0 into 0, which prints better. */
static Vec3 shown(const PawnState *state, Vec3 v) { return add(state_to_world(state, v), (Vec3){0, 0, 0}); }

/* The input of a pawn with a goal counts from its heading, which turn_rate may keep it from facing. */
static Vec3 input_as_it_faces(const PawnState *state, Vec2 facing) {
    if (facing.x == state->heading.x && facing.y == state->heading.y) return state->input;
    return with_z(flat_unturn(flat_turn(flat(state->input), state->heading), facing), state->input.z);
}

gait_status gait_pawn_get(gait_world *world, gait_pawn handle, gait_pawn_info *info) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    const PawnState *state = &pawn->state;
    Vec2 facing = state_facing(state);
    *info = (gait_pawn_info){
        .name = pawn->name,
        .profile = world->profiles.items[pawn->profile].name,
        .layer = world->layers.names[pawn->layer],
        .ignores = pawn->ignores,
        .position = pawn_position(pawn),
        .velocity = shown(state, state->velocity),
        .forward = shown(state, with_z(facing, 0)),
        .right = shown(state, (Vec3){-facing.y, facing.x, 0}),
        .up = shown(state, (Vec3){0, 0, 1}),
        .input = input_as_it_faces(state, facing),
        .yaw = state->yaw,
        .radius = state->radius,
        .height = state->height,
        .mode = state->mode,
        .crouched = state->flags & PAWN_CROUCHED,
    };
    return GAIT_OK;
}

void gait_pawn_prefetch(const gait_world *world, gait_pawn handle) {
    const Pawn *pawn = world_pawn(world, handle.id);
    if (!pawn) return;
    prefetch(&pawn->steady_walk, 1);
    prefetch(&pawn->state, offsetof(PawnState, ground));
    prefetch(&pawn->state.yaw, 1);
    prefetch(&pawn->turns, 1);
}

gait_status gait_pawn_get_position(gait_world *world, gait_pawn handle, gait_vec *position) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    *position = pawn_position(pawn);
    return GAIT_OK;
}

gait_status gait_pawn_get_yaw(gait_world *world, gait_pawn handle, double *yaw) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    *yaw = pawn->state.yaw;
    return GAIT_OK;
}

gait_hit world_hit_of(const gait_world *world, const Pawn *pawn, const Contact *contact, Vec3 feet) {
    const PawnState *state = &pawn->state;
    Vec3 normal = shown(state, contact->normal);
    gait_hit hit = {
        .position = shown(state, feet), .point = shown(state, contact->point), .normal = normal, .face_normal = normal};
    const Collider *collider = tag_is_obstacle(contact->tag) ? NULL : world_collider(world, contact->tag.owner);
    if (tag_is_obstacle(contact->tag)) hit.pawn = gait_world_pawn_by_id(world, contact->tag.owner);
    if (!collider) return hit.pawn.id ? hit : (gait_hit){0};
    hit.collider = collider_handle(collider);
    const Body *body = &collider->body;
    if (tag_triangle(contact->tag) < body->shape->info.triangle_count) {
        Vec3 face = rotate(&body->transform.rotation, body->shape->triangles[tag_triangle(contact->tag)].normal);
        hit.face_normal = along((Vec3){0, 0, 0}, face, dot(face, normal) < 0 ? -1 : 1);
    }
    return hit;
}

gait_hit world_floor_hit(const gait_world *world, const Pawn *pawn) {
    const PawnState *state = &pawn->state;
    const GroundState *ground = &state->ground;
    Vec3 to_foot = sub(raised(state->feet, state->radius), ground->support);
    Vec3 normal = length2(to_foot) > EPSILON ? unit(to_foot) : (Vec3){0, 0, 1};
    if (state->flags & PAWN_ON_FACE && dot(normal, ground->face.normal) > 1 - EPSILON) normal = ground->face.normal;
    gait_hit hit = world_hit_of(world, pawn, &(Contact){normal, ground->support, ground->tag}, state->feet);
    const Collider *floor = world_floor_of(world, pawn);
    if (floor) hit.collider = collider_handle(floor);
    return hit;
}

gait_hit world_reported_hit(const gait_world *world, const Pawn *pawn, const Report *report) {
    gait_hit hit = world_hit_of(world, pawn, &report->hit, report->hit_feet);
    hit.fraction = report->hit_fraction;
    hit.distance = report->hit_distance;
    return hit;
}

gait_status gait_pawn_get_floor(gait_world *world, gait_pawn handle, gait_hit *floor) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    *floor = pawn->state.mode == GAIT_WALKING ? world_floor_hit(world, pawn) : (gait_hit){0};
    return GAIT_OK;
}

gait_status gait_pawn_get_wall(gait_world *world, gait_pawn handle, gait_hit *wall) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    const PawnState *state = &pawn->state;
    *wall = state->flags & PAWN_TOUCHING ? world_hit_of(world, pawn, &state->rare.wall, state->feet) : (gait_hit){0};
    return GAIT_OK;
}
