#include "tick/safe_region.h"

#include "collision/volume.h"

#define REACH 2000 /* cm from the pawn to the sides of a region that no trigger cuts short */
#define MARGIN 0.5 /* cm between a region and a trigger, which is far more than any test against one is wrong by */

enum { MOST_TRIGGERS = 16 }; /* that a pawn may be in and still have a region worth finding */

/* Moves one side of the region, so that it holds `feet` but none of `out`. The side that stays furthest from the feet
 * is chosen. It is false if the feet are in `out`. */
static bool cut_off(Bounds *region, Vec3 feet, Bounds out) {
    Vec3 before = sub(out.min, feet), beyond = sub(feet, out.max), gap = most_of(before, beyond);
    double widest = greater(gap.x, greater(gap.y, gap.z));
    if (widest == before.x) region->max.x = out.min.x;
    else if (widest == beyond.x) region->min.x = out.max.x;
    else if (widest == before.y) region->max.y = out.min.y;
    else if (widest == beyond.y) region->min.y = out.max.y;
    else if (widest == before.z) region->max.z = out.min.z;
    else region->min.z = out.max.z;
    return widest > 0;
}

/* Keeps the region to where a box inside the capsule meets a box inside the trigger. A jump pad acts on a pawn that
 * stays in it, so it gives no region. */
static bool keep_inside(Bounds *region, Vec3 feet, const Capsule *capsule, const Collider *trigger) {
    Bounds inner = volume_inner_bounds(&trigger->body);
    if (!is_zero(trigger->properties.launch) || inner.min.x > inner.max.x) return false;
    Vec3 axis = sub(capsule->axis.to, capsule->axis.from);
    double share = dot(sub(bounds_centre(inner), capsule->axis.from), axis) / (length2(axis) + VANISHING);
    Vec3 centre = along(capsule->axis.from, axis, clamp(share, 0, 1));

    /* A box that extends `gap` from the centre just reaches the trigger. To grow it by `spare` moves its corners out by
     * at most sqrt(3) times that, so they stay inside the capsule. */
    Vec3 gap = most_of(most_of(sub(inner.min, centre), sub(centre, inner.max)), (Vec3){0, 0, 0});
    double spare = (capsule->radius - MARGIN - length(gap)) / sqrt(3);
    Bounds own = bounds_grown(bounds_around(sub(centre, feet), gap), spare);
    *region = (Bounds){most_of(region->min, sub(inner.min, own.max)), least_of(region->max, sub(inner.max, own.min))};
    return spare > 0;
}

OUT_OF_LINE void safe_region_find(const Worker *worker, Pawn *pawn) {
    const BoxTree *tree = &worker->world->scene.triggers;
    pawn->safe_region.stamp = 0;
    /* Once memory has run out, the pawn's list may name a trigger that is gone. */
    if (!worker->trigger_stamp || worker->ran_out || pawn->occupancy.count > MOST_TRIGGERS) return;
    Capsule capsule = pawn_capsule(pawn);
    Vec3 feet = pawn_position(pawn);
    Bounds own = capsule_bounds(segment_moved(capsule.axis, negate(feet)), capsule.radius + MARGIN);
    Bounds region = bounds_grown((Bounds){feet, feet}, REACH);

    /* Those that it is in come first, since they leave the least to search. */
    for (uint32_t i = 0; i < pawn->occupancy.count; i++) {
        const Collider *trigger = world_collider(worker->world, occupancy_ids(&pawn->occupancy)[i]);
        if (!keep_inside(&region, feet, &capsule, trigger)) return;
    }
    BoxSearch search;
    box_search_begin(&search, tree, (Bounds){add(region.min, own.min), add(region.max, own.max)});
    for (const Body *body; (body = box_search_next(&search));) {
        if (!(body->layer_bit & ~pawn->ignores) || occupancy_has(&pawn->occupancy, body->id)) continue;
        const Bounds *bounds = &tree->nodes.items[body->leaf].bounds;
        if (!cut_off(&region, feet, (Bounds){sub(bounds->min, own.max), sub(bounds->max, own.min)})) return;
        search.bounds = (Bounds){add(region.min, own.min), add(region.max, own.max)};
    }
    const double float_rounding = 0x1p-21; /* of a coordinate; more than float_bounds widens by */
    region = bounds_grown(region, -(length(feet) + REACH) * float_rounding);
    pawn->safe_region = (SafeRegion){float_bounds(region), worker->trigger_stamp};
}
