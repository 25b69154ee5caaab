#include "world/trigger_list.h"

#include "world/world.h"

#define INNER_MARGIN 0.01 /* cm, which is far more than the rounding of any test against the shape */

static const Bounds NOWHERE = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

/* The bounds of a box or a hull, shrunk about their centre until they are behind all its planes. */
static Bounds inner_bounds(const Body *body) {
    const gait_shape *shape = body->shape;
    if (!shape->plane_count) return NOWHERE;
    Bounds outer = body_bounds(body);
    Vec3 centre = bounds_centre(outer), half = sub(outer.max, centre);
    Vec3 own_centre = untransform_point(&body->transform, centre);
    double share = 1;
    for (const HullPlane *plane = shape->planes; plane < shape->planes + shape->plane_count; plane++) {
        Vec3 normal = rotate(&body->transform.rotation, plane->normal);
        double room = plane->offset - dot(plane->normal, own_centre) - INNER_MARGIN;
        if (room <= 0) return NOWHERE;
        share = lesser(share, room / dot(most_of(normal, negate(normal)), half));
    }
    return (Bounds){along(centre, half, -share), along(centre, half, share)};
}

static ListedTrigger listing_of(const gait_world *world, const Collider *trigger) {
    const Body *body = &trigger->body;
    if (trigger->moving_place) return (ListedTrigger){body->id, body->layer_bit, NOWHERE, {NOWHERE.max, NOWHERE.min}};
    return (ListedTrigger){body->id, body->layer_bit, inner_bounds(body),
                           world->scene.triggers.nodes.items[body->leaf].bounds};
}

void trigger_list_refresh(gait_world *world) {
    TriggerList *list = &world->trigger_list;
    bool is_wanted = false;
    for (Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        is_wanted |= worker->wants_trigger_list;
        worker->wants_trigger_list = false;
    }
    uint64_t edits = world->collider_edits + world->motion_edits;
    list->is_fresh &= list->edits == edits;
    if (list->is_fresh || !is_wanted || !ARRAY_RESERVE(&list->all, world->trigger_count)) return;
    list->all.count = 0;
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++) {
        const Collider *collider = world->colliders.items[slot];
        if (collider && collider->properties.trigger) list->all.items[list->all.count++] = listing_of(world, collider);
    }
    list->edits = edits;
    list->is_fresh = true;
}
