/* Which collider a walker stands on. */
#include "collision/cast.h"
#include "world/world.h"

const Collider *world_floor_of(const gait_world *world, const Pawn *pawn) {
    const PawnState *state = &pawn->state;
    const Collider *floor = state->mode == GAIT_WALKING ? world_collider(world, state->footing.tag.owner) : NULL;
    if (!floor || world->surface_count == 0 || motion_goes_on(&floor->motion) || floor->body.moving) return floor;
    /* A patch of ice that is laid level with the ground is never touched, since the ground already bears the pawn. */
    Vec3 foot = state_to_world(state, state->footing.support);
    BoxSearch search;
    box_search_begin(&search, &world->scene.solids, bounds_grown((Bounds){foot, foot}, SLACK));
    for (const Body *body; (body = box_search_next(&search));) {
        const Collider *patch = collider_of(body);
        Segment link;
        if (!traits_have_surface(&patch->traits) || !body->can_step || body->layer_bit & pawn->ignores) continue;
        if (traits_have_surface(&floor->traits) && body->id <= floor->body.id) continue;
        if (link_to_shape(world->scene.kernels, (Segment){foot, foot}, SLACK, body->shape, &body->transform, &link))
            floor = patch;
    }
    return floor;
}
