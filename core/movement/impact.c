#include "movement/impact.h"

Vec3 contact_velocity(const Mover *mover, const Contact *contact) {
    const CapsuleQuery *query = &mover->query;
    if (tag_is_obstacle(contact->tag)) return (Vec3){0, 0, 0};
    Vec3 point = query_to_world(query, contact->point);
    BoxSearch search;
    box_search_begin(&search, &query->scene->moving, capsule_bounds((Segment){point, point}, SKIN));
    for (const Body *body; (body = box_search_next(&search));)
        if (body->id == contact->tag.owner)
            return scale(query_from_world(query, body_point_velocity(body, point)), 1 / mover->dt);
    return (Vec3){0, 0, 0};
}

/* Along the normal this is motion under a constant acceleration, worked back from the end of the tick, where the pawn
 * would have been `depth` beyond the plane. */
Vec3 velocity_at_contact(const Mover *mover, const Trajectory *trajectory, const Contact *contact) {
    Vec3 inward = negate(contact->normal), change = sub(trajectory->end_velocity, trajectory->start_velocity);
    double depth = greater(0, dot(inward, sub(trajectory->end, mover->at)));
    double acceleration = dot(inward, change) / mover->dt;
    double end_speed = dot(inward, sub(trajectory->end_velocity, contact_velocity(mover, contact)));
    double speed = sqrt(greater(0, square(end_speed) - 2 * acceleration * depth));
    double seconds_left =
        fabs(acceleration) > EPSILON ? (end_speed - speed) / acceleration : depth / greater(speed, EPSILON);
    return along(trajectory->end_velocity, change, -clamp(seconds_left / mover->dt, 0, 1));
}
