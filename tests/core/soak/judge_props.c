/* These checks keep props out of solids and of each other, and still when they are left alone. */
#include "soak/update.h"

enum { BOX_CORNERS = 36 };

/* Whether a segment meets a box about the origin. */
static bool meets_box(Vec from, Vec to, Vec half) {
    const double start[] = {from.x, from.y, from.z}, end[] = {to.x, to.y, to.z}, limit[] = {half.x, half.y, half.z};
    double enter = 0, leave = 1;
    for (int i = 0; i < 3; i++) {
        if (min_of(start[i], end[i]) > limit[i] || max_of(start[i], end[i]) < -limit[i]) return false;
        if (start[i] == end[i]) continue;
        double low = (-limit[i] - start[i]) / (end[i] - start[i]), high = (limit[i] - start[i]) / (end[i] - start[i]);
        enter = max_of(enter, min_of(low, high));
        leave = min_of(leave, max_of(low, high));
    }
    return enter <= leave;
}

/* Whether the prop, with `more` cm added on every side, meets the body. Each is seen in the frame that is given. */
static bool prop_meets(const Body *prop, const Frame *frame, double more, const Body *body, const Frame *body_frame) {
    Vec half = v_add(v_times(prop->solid->points[0], 0.5), v_all(more)), corners[BOX_CORNERS];
    box_corners(v_times(half, 2), corners);
    gait_bounds bounds = {v_all(INFINITY), v_all(-INFINITY)};
    for (int i = 0; i < BOX_CORNERS; i++) {
        corners[i] = point_into(body_frame, point_out_of(frame, corners[i]));
        bounds = (gait_bounds){v_min(bounds.min, corners[i]), v_max(bounds.max, corners[i])};
    }
    if (body->solid->kind == GAIT_CAPSULE) {
        Vec end = body->solid->points[0], start = v_times(end, -1);
        for (int i = 0; i < BOX_CORNERS; i += 3)
            if (pair_with_triangle(start, end, corners + i).distance < body->solid->radius) return true;
        return meets_box(point_into(frame, point_out_of(body_frame, start)),
                         point_into(frame, point_out_of(body_frame, end)), half);
    }
    FaceWalk walk = {body->geometry, bounds};
    for (const Face *face; (face = next_face(&walk));) {
        Vec own[3];
        for (int i = 0; i < 3; i++) own[i] = point_into(frame, point_out_of(body_frame, face->corner[i]));
        for (int i = 0; i < BOX_CORNERS; i++)
            if ((i < 3 && meets_box(own[i], own[(i + 1) % 3], half)) ||
                segment_crosses(corners[i], corners[i - i % 3 + (i + 1) % 3], face->corner))
                return true;
    }
    return body->solid->kind != GAIT_MESH && geometry_holds(body->geometry, corners[0]);
}

/* A prop that is on the other side of a face has gone through it if its move was too short to take it round. */
static bool went_through(const Body *prop, const Body *body) {
    Vec from = point_into(&body->old_frame, prop->old_frame.origin), to = point_into(&body->frame, prop->frame.origin);
    Vec size = prop->solid->points[0];
    double length = v_distance(from, to);
    FaceWalk walk = {body->geometry, {v_min(from, to), v_max(from, to)}};
    for (const Face *face; (face = next_face(&walk));) {
        if (!segment_crosses(from, to, face->corner)) continue;
        double to_edge = INFINITY;
        for (int i = 0; i < 3; i++)
            to_edge = min_of(to_edge, pair_of_segments(from, to, face->corner[i], face->corner[(i + 1) % 3]).distance);
        if (length < to_edge + min_of(size.x, min_of(size.y, size.z)) / 2) return true;
    }
    return false;
}

/* A box that holds all that the prop touches. Its own bounds may miss its floor by a rounding. */
static gait_bounds near_prop(const Body *prop) {
    return (gait_bounds){v_sub(prop->bounds.min, v_all(1)), v_add(prop->bounds.max, v_all(1))};
}

static void judge_prop_against(Judge *judge, const Body *prop, const Body *body) {
    int index = (int)(prop - judge->model.bodies), other = (int)(body - judge->model.bodies);
    /* Only a script or a squeeze puts a prop inside something, and it may then leave by any side. */
    if (prop_meets(prop, &prop->old_frame, -MOST_OVERLAP / 4, body, &body->old_frame)) return;
    bool is_inside = prop_meets(prop, &prop->frame, -MOST_OVERLAP, body, &body->frame);
    bool is_mover = body->travel > 0 && body->solid->role != PROP;
    if (is_mover && is_inside) {
        gait_bounds near = near_prop(prop);
        for (const Body *third = judge->model.bodies; third < judge->model.bodies + judge->model.count; third++) {
            if (third == prop || third == body || !body_blocks(third) || !boxes_meet(&third->bounds, &near)) continue;
            if (!prop_meets(prop, &prop->frame, MOST_STANDOFF, third, &third->frame)) continue;
            judge_excuse(judge, PROP_SQUEEZED);
            return;
        }
    }
    judge_check(judge, judge->pawns, PROP_OVERLAP, !is_inside, "prop %d has gone into solid %d", index, other);
    if (body->travel == 0)
        judge_check(judge, judge->pawns, PROP_TUNNEL, !went_through(prop, body), "prop %d through solid %d", index,
                    other);
}

static void judge_prop(Judge *judge, Body *prop, const PawnUpdate *updates, const PawnUpdate *end) {
    const double slow = 2; /* cm/s */
    gait_bounds near = near_prop(prop);
    bool is_alone = !prop->appeared && !prop->was_thrown, is_held = false;
    for (const Body *body = judge->model.bodies; body < judge->model.bodies + judge->model.count; body++) {
        if (body == prop || body->solid->role >= TRIGGER) continue;
        is_alone &= !(body->appeared && boxes_meet(&body->left, &near));
        if (!body->collider.id || !boxes_meet(&body->bounds, &near)) continue;
        is_alone &= !body->appeared && !body->was_thrown && body->travel == 0 && body->solid->role != CONVEYOR;
        if (prop->still_ticks == 2) is_held |= prop_meets(prop, &prop->frame, MOST_STANDOFF, body, &body->frame);
        if (prop->travel + body->travel > 0 && body->solid->role != ONE_WAY) judge_prop_against(judge, prop, body);
    }
    for (const PawnUpdate *update = updates; update < end; update++) {
        gait_bounds reach = capsule_box(update->was->capsule, 1 + update->most_across + v_size(update->move));
        is_alone &= !boxes_meet(&reach, &near);
    }
    int index = (int)(prop - judge->model.bodies);
    prop->creeping = is_alone && prop->travel > 0 && prop->travel < slow * judge->dt ? prop->creeping + judge->dt : 0;
    if (is_alone && prop->creeping > 1) judge_check(judge, judge->pawns, PROP_REST, false, "prop %d creeps", index);
    if (is_alone && prop->still_ticks >= 2) {
        judge_check(judge, judge->pawns, PROP_REST, prop->travel == 0, "prop %d moved %g cm", index, prop->travel);
        if (prop->still_ticks == 2 && prop->frame.origin.z > gait_world_defaults().kill_z)
            judge_check(judge, judge->pawns, PROP_REST, is_held, "prop %d rests on nothing", index);
    }
    prop->still_ticks = is_alone && prop->travel == 0 ? prop->still_ticks + 1 : 0;
}

void judge_props(Judge *judge, const PawnUpdate *updates, const PawnUpdate *end) {
    for (Body *body = judge->model.bodies; body < judge->model.bodies + judge->model.count; body++)
        if (body->solid->role == PROP && body->collider.id) judge_prop(judge, body, updates, end);
}
