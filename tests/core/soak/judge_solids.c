/* These checks keep a pawn out of solids and other pawns, and hold the events of triggers to where the pawn is. */
#include "soak/update.h"

static int index_of(const PawnUpdate *update, const Body *body) { return (int)(body - update->judge->model.bodies); }

/* A crush needs a cause: something put the pawn inside, or a collider came at it. One convex thing alone cannot
 * squeeze. */
static void judge_crush(const PawnUpdate *update) {
    const TrackedPawn *pawn = update->pawn;
    const Model *model = &update->judge->model;
    Contacts contacts;
    model_contacts(model, update->is->capsule, 1 + update->carried, &contacts);
    bool put_inside = pawn->events.disturbed || update->history->was_crushed, hemmed_in = contacts.overflowed;
    bool moved = update->pushed;
    hemmed_in |= update->neighbour_count > 0; /* Other pawns can bar the way out too. */
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++) {
        put_inside |= contact->body->appeared;

        hemmed_in |= contact->body != contacts.items[0].body || contact->body->solid->kind == GAIT_MESH;
    }
    if (put_inside) CHECK(update, CRUSH, contacts.count > 0, "crushed with nothing near");
    else
        CHECK(update, CRUSH, moved && hemmed_in, "crushed, though %s", moved ? "by one convex thing" : "nothing moved");
}

void judge_overlap(const PawnUpdate *update) {
    if (happened(update->pawn, GAIT_EVENT_CRUSH)) {
        judge_crush(update);
        return;
    }
    bool as_before = v_size(update->move) == 0 && update->carried == 0 && !update->displaced &&
                     update->is->info.height == update->was->info.height;
    if (as_before) return;
    Contacts contacts;
    model_contacts(&update->judge->model, update->is->capsule, -MOST_OVERLAP, &contacts);
    const Contact *first = contacts.items;
    CHECK(update, OVERLAP, contacts.count == 0, "%.3f cm inside solid %d", contacts.count ? -first->gap : 0,
          contacts.count ? index_of(update, first->body) : 0);
}

/* A path between two points by way of a third, which lies on a segment. */
typedef struct BentPath {
    Vec from, to, up;
    double most_across, most_upward;
    Vec first, last;
} BentPath;

/* More than 1 if the path is too long. */
static double length_ratio(double share, const void *context) {
    const BentPath *path = context;
    Vec by = v_mix(path->first, path->last, share), out = v_sub(by, path->from), back = v_sub(path->to, by);
    double across = v_size(v_across(out, path->up)) + v_size(v_across(back, path->up));
    double upward = fabs(v_dot(out, path->up)) + fabs(v_dot(back, path->up));
    return max_of(across / path->most_across, upward / path->most_upward);
}

/* A centre that goes from one side of a face to the other must cross its plane at least `clearance` from it, which is
 * outside the hexagon of its edges moved outward. */
static bool can_go_round(BentPath path, const Face *face, double clearance) {
    Vec rim[6];
    for (size_t i = 0; i < 3; i++) {
        Vec from = face->corner[i], to = face->corner[(i + 1) % 3],
            out = v_unit(v_cross(v_sub(to, from), face->normal));
        rim[2 * i] = v_step(from, out, clearance);
        rim[2 * i + 1] = v_step(to, out, clearance);
    }
    for (int i = 0; i < 6; i++) {
        path.first = rim[i];
        path.last = rim[(i + 1) % 6];
        if (least_of_convex(length_ratio, &path, 40, NULL) <= 1) return true;
    }
    return false;
}

static void judge_passage_by(const PawnUpdate *update, const Body *body) {
    Vec from = point_into(&body->old_frame, update->was->capsule.low);
    Vec to = point_into(&body->frame, update->is->capsule.low);
    /* In the air a steep face turns a fall aside, and a collider that tilts mixes up and across. */
    double across = update->most_across + body->travel + MOST_STANDOFF, upward = update->most_upward + body->travel;
    if (!update->walked) across += (fabs(update->rise) + update->carried) / update->tan_slope;
    if (body->travel > 0) across = upward += across;
    BentPath path = {from, to, direction_into(&body->frame, update->up), across, upward};
    FaceWalk walk = {body->geometry, {v_min(from, to), v_max(from, to)}};
    bool crossed = false;
    for (const Face *face; (face = next_face(&walk));) {
        if (!segment_crosses(from, to, face->corner)) continue;
        crossed = true;
        CHECK(update, TUNNEL, can_go_round(path, face, 0.98 * update->is->capsule.radius - MOST_OVERLAP),
              "through a face of solid %d, in a move of %.2f cm", index_of(update, body), v_size(update->move));
    }
    if (body->solid->sealed)
        CHECK(update, TUNNEL, !crossed || geometry_holds(body->geometry, from) == geometry_holds(body->geometry, to),
              "through the closed mesh %d, in a move of %.2f cm", index_of(update, body), v_size(update->move));
}

/* A pawn that began wholly above the top of a one-way solid may end under it only by a drop, or by going round. */
static void judge_one_way(const PawnUpdate *update, const Body *body) {
    double radius = update->is->capsule.radius;
    Vec up = direction_into(&body->frame, update->up);
    Vec from = point_into(&body->old_frame, update->was->capsule.low);
    Vec to = point_into(&body->frame, update->is->capsule.low);
    double far = update->most_across + body->travel + fabs(update->rise) / update->tan_slope + MOST_STANDOFF;
    const Geometry *geometry = body->geometry;
    for (const Face *face = geometry->faces; face < geometry->faces + geometry->face_count; face++) {
        double flatness =
            min_of(v_dot(face->normal, up), v_dot(face->normal, direction_into(&body->old_frame, update->up)));
        if (flatness < update->cos_slope + 1e-6 || v_dot(face->normal, v_sub(from, face->corner[0])) < radius) continue;
        /* These are the points of the foot that are a little short of touching the face. */
        BentPath path = {v_step(from, face->normal, MOST_STANDOFF - radius),
                         v_step(to, face->normal, MOST_STANDOFF - radius), up, far, update->most_upward + far};
        CHECK(update, ONE_WAY_FLOOR,
              update->pawn->events.dropped || !segment_crosses(path.from, path.to, face->corner) ||
                  can_go_round(path, face, 0),
              "down through the top of solid %d", index_of(update, body));
    }
}

/* A flyer that went as far as its velocity says was not turned aside, so its whole path is known. */
static void judge_graze(const PawnUpdate *update) {
    enum { MOST_SAMPLES = 24 };
    const gait_pawn_info *was = &update->was->info, *is = &update->is->info;
    double radius = is->radius, length = v_size(update->move);
    if (was->mode != GAIT_FLYING || update->carried > 0 || update->neighbour_count > 0 ||
        update->pawn->events.move_by > 0 || was->height != is->height || length < radius / 4 ||
        v_distance(was->velocity, is->velocity) > 1e-9 ||
        v_distance(update->move, v_times(is->velocity, update->judge->dt)) > 1e-6)
        return;
    int samples = (int)min_of(ceil(8 * length / radius), MOST_SAMPLES);
    for (int i = 1; i < samples; i++) {
        Contacts contacts;
        Capsule capsule = capsule_moved(update->was->capsule, v_times(update->move, (double)i / samples));
        model_contacts(&update->judge->model, capsule, -max_of(radius / 50, MOST_OVERLAP), &contacts);
        CHECK(update, GRAZE, contacts.count == 0, "cut %.3f cm deep", contacts.count ? -contacts.items[0].gap : 0);
    }
}

void judge_passage(const PawnUpdate *update) {
    if (update->displaced || (v_size(update->move) == 0 && update->carried == 0)) return;
    const Model *model = &update->judge->model;
    gait_bounds path = capsule_box((Capsule){update->was->capsule.low, update->is->capsule.low}, 0);
    gait_bounds foot =
        capsule_box((Capsule){update->was->capsule.low, update->is->capsule.low}, update->is->capsule.radius + 1);
    for (const Body *body = model->bodies; body < model->bodies + model->count; body++) {
        if (!body_blocks(body)) continue;
        if (body->solid->role != ONE_WAY && boxes_meet(&body->bounds, &path)) judge_passage_by(update, body);
        if (body->solid->role == ONE_WAY && boxes_meet(&body->bounds, &foot)) judge_one_way(update, body);
    }
    judge_graze(update);
}

/* A trigger that was crossed within a tick may report its exit in the next. */
void judge_triggers(const PawnUpdate *update) {
    TrackedPawn *pawn = update->pawn;
    const Model *model = &update->judge->model;
    for (int i = 0; i < model->trigger_count; i++) {
        int index = model->triggers[i];
        const Body *body = &model->bodies[index];
        gait_bounds box = capsule_box(update->is->capsule, MOST_STANDOFF);
        Contacts contacts;
        contacts.count = 0;
        contacts.overflowed = false;
        if (body->collider.id && boxes_meet(&body->bounds, &box))
            body_contacts(body, update->is->capsule, MOST_STANDOFF, &contacts);
        bool inside = body->collider.id && body->solid->sealed &&
                      geometry_holds(body->geometry, point_into(&body->frame, update->is->capsule.low));
        for (int k = 0; k < contacts.count; k++) inside |= contacts.items[k].gap < -MOST_STANDOFF;
        if (inside) CHECK(update, TRIGGERS, pawn->in_trigger[index], "in solid %d with no enter", index);
        bool doubted = pawn->in_trigger[index] && contacts.count == 0 && !inside;
        if (doubted) CHECK(update, TRIGGERS, !pawn->doubted[index], "out of solid %d with no exit", index);
        pawn->doubted[index] = doubted;
    }
}

static bool moves_by_itself(const PawnUpdate *update) {
    return !update->displaced && update->carried == 0 && update->is->info.height <= update->was->info.height;
}

/* Two walkers on one level that change sides must have had the legs to go round each other. */
static void judge_crossing(const PawnUpdate *a, const PawnUpdate *b) {
    Vec from = v_sub(a->was->info.position, b->was->info.position), to = v_add(from, v_sub(a->move, b->move));
    bool level =
        fabs(a->rise) + fabs(b->rise) + fabs(v_dot(from, a->up)) < MOST_STANDOFF && v_dot(a->up, b->up) > 0.9999;
    if (!a->walked || !b->walked || !level || v_dot(from, to) >= 0) return;
    double apart = 0.98 * 2 * min_of(a->is->capsule.radius, b->is->capsule.radius) - MOST_OVERLAP;
    double aside = max_of(apart - pair_of_segments(from, to, v_all(0), v_all(0)).distance, 0);
    CHECK(a, PAWN_OVERLAP, hypot(v_distance(from, to), 2 * aside) <= a->most_across + b->most_across + MOST_STANDOFF,
          "through pawn %d", (int)(b->pawn - b->judge->pawns));
}

void judge_pair(const PawnUpdate *update, const PawnUpdate *other) {
    gait_bounds box = capsule_box(update->is->capsule, v_size(update->move));
    gait_bounds other_box = capsule_box(other->is->capsule, v_size(other->move));
    if (!boxes_meet(&box, &other_box)) return;
    if (!moves_by_itself(update) || !moves_by_itself(other)) {
        EXCUSE(update, PAIR_PUSHED);
        return;
    }
    double before = -capsule_contact(update->was->capsule, other->was->capsule).gap;
    double after = -capsule_contact(update->is->capsule, other->is->capsule).gap;
    /* Of a heap that is spreading out, any two may be pushed together by the rest. */
    bool pushed = update->overlaps > (before > 0) || other->overlaps > (before > 0);
    if (pushed) EXCUSE(update, PAIR_PUSHED);
    else
        CHECK(update, PAWN_OVERLAP, after <= max_of(before + (before > 0 ? MOST_OVERLAP : 0), MOST_OVERLAP),
              "from %.3f to %.3f cm inside pawn %d", before, after, (int)(other->pawn - other->judge->pawns));
    if (!update->overlaps_pawn && !other->overlaps_pawn) judge_crossing(update, other);
}
