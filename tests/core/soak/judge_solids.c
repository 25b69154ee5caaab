/* What a pawn may not be in, or go through. */
#include "soak/hearing.h"

static int index_of(const Hearing *hearing, const Prop *prop) { return (int)(prop - hearing->court->model.props); }

/* A crush needs a cause: something put the pawn inside, or a collider came at it. One convex thing alone cannot
 * squeeze. */
static void judge_crush(const Hearing *hearing) {
    const Subject *subject = hearing->subject;
    const Model *model = &hearing->court->model;
    Contacts contacts;
    model_contacts(model, hearing->is->capsule, 1 + hearing->carried, &contacts);
    bool put_inside = subject->news.disturbed || hearing->record->was_crushed, hemmed_in = contacts.overflowed;
    bool moved = hearing->pushed;
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++) {
        put_inside |= contact->prop->appeared;

        hemmed_in |= contact->prop != contacts.items[0].prop || contact->prop->solid->kind == GAIT_MESH;
    }
    if (put_inside) RULE(hearing, CRUSH, contacts.count > 0, "crushed with nothing near");
    else
        RULE(hearing, CRUSH, moved && hemmed_in, "crushed, though %s", moved ? "by one convex thing" : "nothing moved");
}

void judge_overlap(const Hearing *hearing) {
    if (happened(hearing->subject, GAIT_EVENT_CRUSH)) {
        judge_crush(hearing);
        return;
    }
    bool as_before = v_size(hearing->move) == 0 && hearing->carried == 0 && !hearing->displaced &&
                     hearing->is->info.height == hearing->was->info.height;
    if (as_before) return;
    Contacts contacts;
    model_contacts(&hearing->court->model, hearing->is->capsule, -MOST_OVERLAP, &contacts);
    const Contact *first = contacts.items;
    RULE(hearing, OVERLAP, contacts.count == 0, "%.3f cm inside solid %d", contacts.count ? -first->gap : 0,
         contacts.count ? index_of(hearing, first->prop) : 0);
}

/* A path between two points by way of a third, which lies on a segment. */
typedef struct Detour {
    Vec from, to, up;
    double most_across, most_upward;
    Vec first, last;
} Detour;

/* More than 1 if the path is too long. */
static double strain(double share, const void *context) {
    const Detour *detour = context;
    Vec by = v_mix(detour->first, detour->last, share), out = v_sub(by, detour->from), back = v_sub(detour->to, by);
    double across = v_size(v_across(out, detour->up)) + v_size(v_across(back, detour->up));
    double upward = fabs(v_dot(out, detour->up)) + fabs(v_dot(back, detour->up));
    return max_of(across / detour->most_across, upward / detour->most_upward);
}

/* A centre that goes from one side of a face to the other must cross its plane at least `clearance` from it, which is
 * outside the hexagon of its edges moved outward. */
static bool can_go_round(Detour detour, const Face *face, double clearance) {
    Vec rim[6];
    for (size_t i = 0; i < 3; i++) {
        Vec from = face->corner[i], to = face->corner[(i + 1) % 3],
            out = v_unit(v_cross(v_sub(to, from), face->normal));
        rim[2 * i] = v_step(from, out, clearance);
        rim[2 * i + 1] = v_step(to, out, clearance);
    }
    for (int i = 0; i < 6; i++) {
        detour.first = rim[i];
        detour.last = rim[(i + 1) % 6];
        if (least_of_convex(strain, &detour, 40, NULL) <= 1) return true;
    }
    return false;
}

static void judge_passage_by(const Hearing *hearing, const Prop *prop) {
    Vec from = point_into(&prop->old_frame, hearing->was->capsule.low);
    Vec to = point_into(&prop->frame, hearing->is->capsule.low);
    /* In the air a steep face turns a fall aside, and a collider that tilts mixes up and across. */
    double across = hearing->most_across + prop->travel + MOST_STANDOFF, upward = hearing->most_upward + prop->travel;
    if (!hearing->walked) across += (fabs(hearing->rise) + hearing->carried) / hearing->tan_slope;
    if (prop->travel > 0) across = upward += across;
    Detour detour = {from, to, direction_into(&prop->frame, hearing->up), across, upward};
    FaceWalk walk = {prop->figure, {v_min(from, to), v_max(from, to)}};
    bool crossed = false;
    for (const Face *face; (face = next_face(&walk));) {
        if (!segment_crosses(from, to, face->corner)) continue;
        crossed = true;
        RULE(hearing, TUNNEL, can_go_round(detour, face, 0.98 * hearing->is->capsule.radius - MOST_OVERLAP),
             "through a face of solid %d, in a move of %.2f cm", index_of(hearing, prop), v_size(hearing->move));
    }
    if (prop->solid->sealed)
        RULE(hearing, TUNNEL, !crossed || figure_holds(prop->figure, from) == figure_holds(prop->figure, to),
             "through the closed mesh %d, in a move of %.2f cm", index_of(hearing, prop), v_size(hearing->move));
}

/* A flyer that went as far as its velocity says was not turned aside, so its whole path is known. */
static void judge_graze(const Hearing *hearing) {
    enum { MOST_SAMPLES = 24 };
    const gait_pawn_info *was = &hearing->was->info, *is = &hearing->is->info;
    double radius = is->radius, length = v_size(hearing->move);
    if (was->mode != GAIT_FLYING || hearing->carried > 0 || hearing->in_company || hearing->subject->news.drift > 0 ||
        was->height != is->height || length < radius / 4 || v_distance(was->velocity, is->velocity) > 1e-9 ||
        v_distance(hearing->move, v_times(is->velocity, hearing->court->dt)) > 1e-6)
        return;
    int samples = (int)min_of(ceil(8 * length / radius), MOST_SAMPLES);
    for (int i = 1; i < samples; i++) {
        Contacts contacts;
        Capsule capsule = capsule_moved(hearing->was->capsule, v_times(hearing->move, (double)i / samples));
        model_contacts(&hearing->court->model, capsule, -max_of(radius / 50, MOST_OVERLAP), &contacts);
        RULE(hearing, GRAZE, contacts.count == 0, "cut %.3f cm deep", contacts.count ? -contacts.items[0].gap : 0);
    }
}

void judge_passage(const Hearing *hearing) {
    if (hearing->displaced || (v_size(hearing->move) == 0 && hearing->carried == 0)) return;
    const Model *model = &hearing->court->model;
    gait_bounds path = capsule_box((Capsule){hearing->was->capsule.low, hearing->is->capsule.low}, 0);
    for (const Prop *prop = model->props; prop < model->props + model->count; prop++)
        if (boxes_meet(&prop->bounds, &path) && prop_blocks(prop)) judge_passage_by(hearing, prop);
    judge_graze(hearing);
}

/* A trigger that was crossed within a tick may report its exit in the next. */
void judge_triggers(const Hearing *hearing) {
    Subject *subject = hearing->subject;
    const Model *model = &hearing->court->model;
    for (int i = 0; i < model->trigger_count; i++) {
        int index = model->triggers[i];
        const Prop *prop = &model->props[index];
        gait_bounds box = capsule_box(hearing->is->capsule, MOST_STANDOFF);
        Contacts contacts;
        contacts.count = 0;
        contacts.overflowed = false;
        if (prop->collider.id && boxes_meet(&prop->bounds, &box))
            prop_contacts(prop, hearing->is->capsule, MOST_STANDOFF, &contacts);
        for (int k = 0; k < contacts.count; k++)
            if (contacts.items[k].gap < -MOST_STANDOFF)
                RULE(hearing, TRIGGERS, subject->in_trigger[index], "in solid %d with no enter", index);
        bool doubted = subject->in_trigger[index] && contacts.count == 0;
        if (doubted) RULE(hearing, TRIGGERS, !subject->doubted[index], "out of solid %d with no exit", index);
        subject->doubted[index] = doubted;
    }
}

static bool moves_by_itself(const Hearing *hearing) {
    return !hearing->displaced && hearing->carried == 0 && hearing->is->info.height <= hearing->was->info.height;
}

/* Two walkers on one level that change sides must have had the legs to go round each other. */
static void judge_crossing(const Hearing *a, const Hearing *b) {
    Vec from = v_sub(a->was->info.position, b->was->info.position), to = v_add(from, v_sub(a->move, b->move));
    bool level =
        fabs(a->rise) + fabs(b->rise) + fabs(v_dot(from, a->up)) < MOST_STANDOFF && v_dot(a->up, b->up) > 0.9999;
    if (!a->walked || !b->walked || !level || v_dot(from, to) >= 0) return;
    double apart = 0.98 * 2 * min_of(a->is->capsule.radius, b->is->capsule.radius) - MOST_OVERLAP;
    double aside = max_of(apart - pair_of_segments(from, to, v_all(0), v_all(0)).distance, 0);
    RULE(a, PAWN_OVERLAP, hypot(v_distance(from, to), 2 * aside) <= a->most_across + b->most_across + MOST_STANDOFF,
         "through pawn %d", (int)(b->subject - b->court->subjects));
}

void judge_pair(const Hearing *hearing, const Hearing *other) {
    if (!can_block(hearing->subject, other->subject) || !moves_by_itself(hearing) || !moves_by_itself(other)) return;
    gait_bounds box = capsule_box(hearing->is->capsule, v_size(hearing->move));
    gait_bounds other_box = capsule_box(other->is->capsule, v_size(other->move));
    if (!boxes_meet(&box, &other_box)) return;
    double before = -capsule_contact(hearing->was->capsule, other->was->capsule).gap;
    double after = -capsule_contact(hearing->is->capsule, other->is->capsule).gap;
    /* Of a heap that is spreading out, any two may be pushed together by the rest. */
    bool pushed = hearing->overlaps > (before > 0) || other->overlaps > (before > 0);
    RULE(hearing, PAWN_OVERLAP, after <= max_of(before + (before > 0 ? MOST_OVERLAP : 0), MOST_OVERLAP) || pushed,
         "from %.3f to %.3f cm inside pawn %d", before, after, (int)(other->subject - other->court->subjects));
    if (!hearing->jostled && !other->jostled) judge_crossing(hearing, other);
}
