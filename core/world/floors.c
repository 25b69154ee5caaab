/* This file tells which collider a walker stands on. A turntable or a patch of ice that is laid level with the ground
 * is never touched, since the ground already bears the pawn, so it has to be looked for. */
#include "collision/cast.h"
#include "world/world.h"

static bool is_moving(const Collider *collider) { return collider->body.moving || motion_goes_on(&collider->motion); }

/* Of floors that are level with each other, one that moves comes first, then one that has a surface, then the newest.
 */
static uint64_t precedence_of(const Collider *floor) {
    uint64_t kind = is_moving(floor) ? 2 : properties_have_surface(&floor->properties) ? 1 : 0;
    return kind ? kind << 32 | floor->body.id : 0;
}

const Collider *world_floor_at(const gait_world *world, const Pawn *pawn, double time) {
    const PawnState *state = &pawn->state;
    const Collider *floor = state->mode == GAIT_WALKING && !state_stands_on_pawn(state)
                                ? world_collider(world, state->ground.tag.owner)
                                : NULL;
    if (!floor || is_moving(floor) || (!world->surface_count && !world->moving.count)) return floor;
    /* The tree of moving colliders is far smaller, but it is filled only within a tick. */
    const Scene *scene = &world->scene;
    const BoxTree *tree = world->surface_count || box_tree_is_empty(&scene->moving) ? &scene->solids : &scene->moving;
    Vec3 foot = state_to_world(state, state->ground.support);
    BoxSearch search;
    box_search_begin(&search, tree, bounds_grown((Bounds){foot, foot}, SLACK));
    for (const Body *body; (body = box_search_next(&search));) {
        if (precedence_of(collider_of(body)) <= precedence_of(floor)) continue;
        if (!body->can_step || !(body->layer_bit & ~pawn->ignores)) continue;
        Transform transform = body_transform_at(body, time);
        Segment link;
        if (link_to_shape(scene->kernels, (Segment){foot, foot}, SLACK, body->shape, &transform, &link))
            floor = collider_of(body);
    }
    return floor;
}

const Collider *world_floor_of(const gait_world *world, const Pawn *pawn) { return world_floor_at(world, pawn, 1); }
