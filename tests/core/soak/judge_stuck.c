/* Whether a pawn that stands still against its input has a way on. */
#include "soak/hearing.h"

#define STANDOFF 0.05 /* cm that a pawn keeps from what it touches */
#define TOUCHING 0.06 /* cm; a floor that is further off does not carry it */

/* Only a floor lifts a pawn, so a rising move ends no higher than where it is clear of the floor that it follows. */
static Capsule moved_over(const Hearing *hearing, Vec move, const Contact *floor) {
    Capsule capsule = capsule_moved(hearing->is->capsule, move);
    double rise = v_dot(move, hearing->up), flatness = v_dot(floor->normal, hearing->up);
    if (rise <= 0 || !floor->prop || flatness < hearing->cos_slope) return capsule;
    double hover = max_of(contact_again(floor, capsule).gap - TOUCHING, 0);
    return capsule_moved(capsule, v_times(hearing->up, -min_of(hover / flatness, rise)));
}

/* Free, if over the whole move nothing comes nearer than it is or than a pawn may stand off, but for more of the plane
 * that it follows. */
static bool way_is_free(const Hearing *hearing, const Contacts *contacts, Vec move, const Contact *floor) {
    enum { SAMPLES = 4 };
    for (int sample = SAMPLES; sample > 0; sample--) {
        Capsule capsule = moved_over(hearing, v_times(move, pow(4, sample - SAMPLES)), floor);
        for (const Contact *old = contacts->items; old < contacts->items + contacts->count; old++) {
            Contact now = contact_again(old, capsule);
            bool same_floor = (old == floor || v_dot(now.normal, floor->normal) > 1 - 1e-9) &&
                              now.gap > min_of(floor->gap, floor->prop ? TOUCHING : MOST_STANDOFF) - 1e-7;
            if (now.gap < min_of(old->gap, MOST_STANDOFF) - 1e-7 && !same_floor) return false;
        }
    }
    return true;
}

/* What a pawn that stands still has around it, and where it wants to go. */
typedef struct Standstill {
    Contacts contacts;
    Vec wish;
    double stride;
} Standstill;

static bool can_stand_on(const Contact *contact) { return !contact->prop || contact->prop->solid->role != UNSTEPPABLE; }

/* Pushes the capsule out of what it has sunk into, the deepest first, and tells whether a floor carries it. */
static bool comes_to_floor(const Hearing *hearing, const Contacts *near, Capsule *capsule) {
    enum { PUSHES = 24 };
    for (int push = 0; push < PUSHES; push++) {
        Contact deepest = {STANDOFF - 1e-6};
        for (const Contact *old = near->items; old < near->items + near->count; old++) {
            Contact now = contact_again(old, *capsule);
            if (now.gap < deepest.gap) deepest = now;
        }
        if (!deepest.prop) break;
        if (v_dot(deepest.normal, hearing->up) >= hearing->cos_slope && can_stand_on(&deepest)) return true;
        *capsule = capsule_moved(*capsule, v_times(deepest.normal, STANDOFF - deepest.gap));
    }
    return false;
}

/* Whether the pawn, let go after the move, would slide back to a place that is not within 60 degrees of its input. To
 * take such a way would be to flicker or shake. */
static bool falls_back(const Hearing *hearing, const Standstill *still, Vec move, const Contact *floor) {
    enum { DROPS = 100 };
    Capsule start = hearing->is->capsule, capsule = moved_over(hearing, move, floor);
    bool stands = comes_to_floor(hearing, &still->contacts, &capsule);
    for (int drop = 0; drop < DROPS && !stands; drop++) {
        Vec from = capsule.low;
        capsule = capsule_moved(capsule, v_times(hearing->up, -start.radius / 200));
        stands = comes_to_floor(hearing, &still->contacts, &capsule);
        Vec slide = v_sub(capsule.low, from); /* a crease that is no steeper than a floor holds it too */
        stands |= -v_dot(slide, hearing->up) <= hearing->tan_slope * v_size(v_across(slide, hearing->up));
    }
    Vec net = v_across(v_sub(capsule.low, start.low), hearing->up);
    return v_dot(net, still->wish) <= v_size(net) * cos(61 * DEGREE);
}

/* From a standstill, in a tick or a part of one, at 60 degrees from its input. */
static double least_slide(const Hearing *hearing) {
    const gait_pawn_info *info = &hearing->is->info;
    const double *tuning = hearing->tuning, dt = hearing->court->dt;
    double speed =
        tuning[info->crouched ? GAIT_CROUCH_SPEED : GAIT_MAX_SPEED] * min_of(hypot(info->input.x, info->input.y), 1);
    if (tuning[GAIT_STEERING] == GAIT_PLANAR) speed = min_of(speed, tuning[GAIT_ACCELERATION] * dt / 2);
    return min_of(speed * dt, info->radius / 6) / 2;
}

static bool leads_on(const Hearing *hearing, const Standstill *still, Vec move, const Contact *floor) {
    if (!way_is_free(hearing, &still->contacts, move, floor)) return false;
    return !falls_back(hearing, still, v_times(move, least_slide(hearing) / still->stride), floor);
}

static void judge_headings(const Hearing *hearing, const Standstill *still, const Contact *floor) {
    Vec up = hearing->up;
    for (int turn = -60; turn <= 60; turn += 10) {
        Vec heading = v_step(v_times(still->wish, cos(turn * DEGREE)), v_cross(up, still->wish), sin(turn * DEGREE));
        Vec move = v_step(heading, up, -v_dot(heading, floor->normal) / v_dot(up, floor->normal));
        bool free = leads_on(hearing, still, v_times(move, still->stride), floor);
        RULE(hearing, STUCK, !free, "still, though it is free %d degrees from its input", turn);
        if (free) return;
    }
}

static bool holds_up(const Hearing *hearing, const Contact *contact) {
    return can_stand_on(contact) && v_dot(contact->normal, hearing->up) > 0;
}

/* In a wedge the ways that lead anywhere are its creases. False if there is no wedge. */
static bool judge_creases(const Hearing *hearing, const Standstill *still) {
    const Contact *first = still->contacts.items, *end = first + still->contacts.count;
    bool wedged = false;
    for (const Contact *a = first; a < end; a++)
        for (const Contact *b = first; b < end; b++) {
            Vec crease = v_cross(a->normal, b->normal), across = v_across(crease, hearing->up);
            if (max_of(a->gap, b->gap) > MOST_STANDOFF || v_size(crease) < 0.1) continue;
            wedged = true;
            bool is_ahead = v_dot(v_unit(across), still->wish) >= cos(60 * DEGREE) &&
                            v_dot(crease, hearing->up) < 0.99 * hearing->tan_slope * v_size(across);
            Vec side = v_cross(hearing->up, across);
            double a_side = v_dot(a->normal, side), b_side = v_dot(b->normal, side);
            bool carries = a_side * b_side < 0 &&
                           v_dot(v_step(v_times(a->normal, fabs(b_side)), b->normal, fabs(a_side)), hearing->up) > 0;
            Vec move = v_times(v_unit(crease), still->stride);
            Capsule there = capsule_moved(hearing->is->capsule, move);
            bool goes_on = max_of(contact_again(a, there).gap, contact_again(b, there).gap) < MOST_STANDOFF;
            if (is_ahead && goes_on && carries && (holds_up(hearing, a) || holds_up(hearing, b)))
                RULE(hearing, STUCK, !leads_on(hearing, still, move, a),
                     "still, though a crease within 60 degrees of its input is free");
        }
    return wedged;
}

void judge_standstill(const Hearing *hearing) {
    const gait_pawn_info *info = &hearing->is->info;
    Vec up = hearing->up;
    Standstill still;
    still.wish = v_unit(v_step(v_times(info->forward, info->input.x), info->right, info->input.y));
    still.stride = max_of(info->radius / 3, MOST_STANDOFF);
    Contacts *contacts = &still.contacts;
    model_contacts(&hearing->court->model, hearing->is->capsule, still.stride / hearing->cos_slope + MOST_STANDOFF,
                   contacts);
    if (contacts->overflowed) return;
    const Contact *floor = NULL;
    bool at_limit = false; /* of max_slope, where it may or may not be on a floor */
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count; contact++)
        at_limit |= contact->gap < TOUCHING && fabs(v_dot(contact->normal, up) - hearing->cos_slope) <= 1e-3;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count; contact++)
        if (contact->gap < MOST_STANDOFF && v_dot(contact->normal, up) > hearing->cos_slope + 1e-3 &&
            can_stand_on(contact) && (!floor || v_dot(v_sub(contact->normal, floor->normal), up) > 0))
            floor = contact;
    if (floor) judge_headings(hearing, &still, floor);
    else if (!at_limit && !judge_creases(hearing, &still))
        judge_headings(hearing, &still, &(Contact){MOST_STANDOFF, up});
}
