/* This check looks for a way on for a pawn that stands still against its input. A free way after which the pawn would
 * slide back is excused and counted, since to take it would be to shake. */
#include "soak/update.h"

#define STANDOFF 0.05 /* cm that a pawn keeps from what it touches */
#define TOUCHING 0.06 /* cm; a floor that is further off does not carry it */

/* Only a floor lifts a pawn, so a rising move ends no higher than where it is clear of the floor that it follows. */
static Capsule moved_over(const PawnUpdate *update, Vec move, const Contact *floor) {
    Capsule capsule = capsule_moved(update->is->capsule, move);
    double rise = v_dot(move, update->up), flatness = v_dot(floor->normal, update->up);
    if (rise <= 0 || !floor->body || flatness < update->cos_slope) return capsule;
    double hover = max_of(contact_again(floor, capsule).gap - TOUCHING, 0);
    return capsule_moved(capsule, v_times(update->up, -min_of(hover / flatness, rise)));
}

/* Free, if over the whole move nothing comes nearer than it is or than a pawn may stand off, but for more of the plane
 * that it follows. */
static bool way_is_free(const PawnUpdate *update, const Contacts *contacts, Vec move, const Contact *floor) {
    enum { SAMPLES = 4 };
    for (int sample = SAMPLES; sample > 0; sample--) {
        Capsule capsule = moved_over(update, v_times(move, pow(4, sample - SAMPLES)), floor);
        for (const Contact *old = contacts->items; old < contacts->items + contacts->count; old++) {
            Contact now = contact_again(old, capsule);
            bool same_floor = (old == floor || v_dot(now.normal, floor->normal) > 1 - 1e-9) &&
                              now.gap > min_of(floor->gap, floor->body ? TOUCHING : MOST_STANDOFF) - 1e-7;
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
    double widest;    /* degrees from the wish that are within 60 of it in each of the still ticks */
    bool slides_back; /* a way was free, but led nowhere */
    bool has_way_on;
    double way_on; /* degrees from the wish */
} Standstill;

static bool can_stand_on(const Contact *contact) { return !contact->body || contact->body->solid->role != UNSTEPPABLE; }

/* Pushes the capsule out of what it has sunk into, the deepest first, and tells whether a floor carries it. */
static bool comes_to_floor(const PawnUpdate *update, const Contacts *near, Capsule *capsule) {
    enum { PUSHES = 24 };
    for (int push = 0; push < PUSHES; push++) {
        Contact deepest = {STANDOFF - 1e-6};
        for (const Contact *old = near->items; old < near->items + near->count; old++) {
            Contact now = contact_again(old, *capsule);
            if (now.gap < deepest.gap) deepest = now;
        }
        if (!deepest.body && !deepest.pawn) break;
        if (v_dot(deepest.normal, update->up) >= update->cos_slope && deepest.body && can_stand_on(&deepest))
            return true;
        *capsule = capsule_moved(*capsule, v_times(deepest.normal, STANDOFF - deepest.gap));
    }
    return false;
}

/* Whether the pawn, let go after the move, would slide back to a place that is not within 60 degrees of its input. To
 * take such a way would be to flicker or shake. */
static bool falls_back(const PawnUpdate *update, const Standstill *still, Vec move, const Contact *floor) {
    enum { DROPS = 100 };
    Capsule start = update->is->capsule, capsule = moved_over(update, move, floor);
    bool stands = comes_to_floor(update, &still->contacts, &capsule);
    for (int drop = 0; drop < DROPS && !stands; drop++) {
        Vec from = capsule.low;
        capsule = capsule_moved(capsule, v_times(update->up, -start.radius / 200));
        stands = comes_to_floor(update, &still->contacts, &capsule);
        Vec slide = v_sub(capsule.low, from); /* a crease that is no steeper than a floor holds it too */
        stands |= -v_dot(slide, update->up) <= update->tan_slope * v_size(v_across(slide, update->up));
    }
    Vec net = v_across(v_sub(capsule.low, start.low), update->up);
    return v_dot(net, still->wish) <= v_size(net) * cos(61 * DEGREE);
}

/* From a standstill, in a tick or a part of one, at 60 degrees from its input. */
static double least_slide(const PawnUpdate *update) {
    const gait_pawn_info *info = &update->is->info;
    const double *tuning = update->tuning, dt = update->judge->dt;
    double speed =
        tuning[info->crouched ? GAIT_CROUCH_SPEED : GAIT_MAX_SPEED] * min_of(hypot(info->input.x, info->input.y), 1);
    if (tuning[GAIT_STEERING] != GAIT_AXIAL || update->pawn->is_steered)
        speed = min_of(speed, tuning[GAIT_ACCELERATION] * dt / 2);
    return min_of(speed * dt, info->radius / 6) / 2;
}

static void try_way(const PawnUpdate *update, Standstill *still, Vec move, const Contact *floor) {
    if (still->has_way_on || !way_is_free(update, &still->contacts, move, floor)) return;
    if (falls_back(update, still, v_times(move, least_slide(update) / still->stride), floor)) {
        still->slides_back = true;
        return;
    }
    still->has_way_on = true;
    still->way_on = acos(min_of(v_dot(v_unit(v_across(move, update->up)), still->wish), 1)) / DEGREE;
}

static void try_headings(const PawnUpdate *update, Standstill *still, const Contact *floor) {
    Vec up = update->up;
    for (int i = -6; i <= 6; i++) {
        double turn = still->widest * i / 6 * DEGREE;
        Vec heading = v_step(v_times(still->wish, cos(turn)), v_cross(up, still->wish), sin(turn));
        Vec move = v_step(heading, up, -v_dot(heading, floor->normal) / v_dot(up, floor->normal));
        try_way(update, still, v_times(move, still->stride), floor);
    }
}

static bool holds_up(const PawnUpdate *update, const Contact *contact) {
    return can_stand_on(contact) && v_dot(contact->normal, update->up) > 0;
}

/* In a wedge the ways that lead anywhere are its creases. False if there is no wedge. */
static bool try_creases(const PawnUpdate *update, Standstill *still) {
    const Contact *first = still->contacts.items, *end = first + still->contacts.count;
    bool wedged = false;
    for (const Contact *a = first; a < end; a++)
        for (const Contact *b = first; b < end; b++) {
            Vec crease = v_cross(a->normal, b->normal), across = v_across(crease, update->up);
            if (max_of(a->gap, b->gap) > MOST_STANDOFF || v_size(crease) < 0.1) continue;
            wedged = true;
            bool is_ahead = v_dot(v_unit(across), still->wish) >= cos(still->widest * DEGREE) &&
                            v_dot(crease, update->up) < 0.99 * update->tan_slope * v_size(across);
            Vec side = v_cross(update->up, across);
            double a_side = v_dot(a->normal, side), b_side = v_dot(b->normal, side);
            bool carries = a_side * b_side < 0 &&
                           v_dot(v_step(v_times(a->normal, fabs(b_side)), b->normal, fabs(a_side)), update->up) > 0;
            Vec move = v_times(v_unit(crease), still->stride);
            Capsule there = capsule_moved(update->is->capsule, move);
            bool goes_on = max_of(contact_again(a, there).gap, contact_again(b, there).gap) < MOST_STANDOFF;
            if (is_ahead && goes_on && carries && (holds_up(update, a) || holds_up(update, b)))
                try_way(update, still, move, a);
        }
    return wedged;
}

void judge_standstill(const PawnUpdate *update) {
    const gait_pawn_info *info = &update->is->info;
    Vec up = update->up;
    Standstill still;
    if (update->pawn->has_goal && v_size(v_across(v_sub(update->pawn->goal, info->position), up)) < info->radius) {
        EXCUSE(update, STUCK_AT_GOAL);
        return;
    }
    still.wish = update->wish;
    still.widest = v_distance(update->wish, update->history->still_wish) > 1e-9 ? 50 : 60;
    still.slides_back = still.has_way_on = false;
    still.way_on = 0;
    still.stride = max_of(info->radius / 3, MOST_STANDOFF);
    Contacts *contacts = &still.contacts;
    contacts_with_pawns_too(update, still.stride / update->cos_slope + MOST_STANDOFF, contacts);
    if (contacts->overflowed) {
        EXCUSE(update, STUCK_OVERFLOW);
        return;
    }
    const Contact *floor = NULL;
    bool at_limit = false; /* of max_slope, where it may or may not be on a floor */
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count; contact++)
        at_limit |= contact->gap < TOUCHING && fabs(v_dot(contact->normal, up) - update->cos_slope) <= 1e-3;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count; contact++)
        if (contact->gap < MOST_STANDOFF && v_dot(contact->normal, up) > update->cos_slope + 1e-3 && contact->body &&
            can_stand_on(contact) && (!floor || v_dot(v_sub(contact->normal, floor->normal), up) > 0))
            floor = contact;
    if (!floor && at_limit) {
        EXCUSE(update, STUCK_AT_LIMIT);
        return;
    }
    if (floor) try_headings(update, &still, floor);
    else if (!try_creases(update, &still)) try_headings(update, &still, &(Contact){MOST_STANDOFF, up});
    if (still.slides_back && !still.has_way_on) EXCUSE(update, STUCK_SLIDES_BACK);
    else CHECK(update, STUCK, !still.has_way_on, "still, though it is free %.0f degrees from its input", still.way_on);
}
