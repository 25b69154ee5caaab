/* When a pawn must keep still, and when it must not. */
#include "soak/hearing.h"

#define FELT 1e-3 /* cm; a move that is plainly more than rounding */

static void contacts_with_pawns_too(const Hearing *hearing, double reach, Contacts *contacts) {
    const Subject *subjects = hearing->court->subjects;
    model_contacts(&hearing->court->model, hearing->is->capsule, reach, contacts);
    for (const Subject *other = subjects; other < subjects + MAX_PAWNS; other++) {
        if (!can_block(hearing->subject, other)) continue;
        Contact contact = capsule_contact(hearing->is->capsule, other->is.capsule);
        if (contact.gap < reach) contacts_add(contacts, contact);
    }
}

/* A pawn on a step has a floor beneath, which its foot would meet within step_up. */
static bool has_floor_beneath(const Hearing *hearing) {
    double depth = hearing->tuning[GAIT_STEP_UP] + hearing->tuning[GAIT_STEP_DOWN] + hearing->is->capsule.radius;
    Capsule column = hearing->is->capsule;
    column.high = column.low;
    column.low = v_step(column.low, hearing->up, -depth);
    Contacts contacts;
    model_contacts(&hearing->court->model, column, 0, &contacts);
    for (int i = 0; i < contacts.count; i++) {
        const Contact *contact = &contacts.items[i];
        if (!contact->face) return true;
        Vec normal = direction_out_of(&contact->prop->frame, contact->face->normal);
        if (fabs(v_dot(normal, hearing->up)) >= hearing->cos_slope - 1e-9) return true;
        if (v_dot(v_sub(hearing->is->info.position, contact->point), hearing->up) > 0) return true;
    }
    return contacts.overflowed;
}

/* One steep contact alone holds nothing up, unless it is a step's. */
static void judge_support(const Hearing *hearing) {
    Contacts contacts;
    contacts_with_pawns_too(hearing, MOST_STANDOFF, &contacts);
    double best = 0;
    bool several = false;
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++) {
        best = max_of(best, v_dot(contact->normal, hearing->up));
        several |= v_dot(contact->normal, contacts.items[0].normal) < 1 - 1e-9;
    }
    bool held = best >= hearing->cos_slope - 1e-3 || (best > 0 && (several || has_floor_beneath(hearing)));
    RULE(hearing, SUPPORT, held, "stands on %s", best > 0 ? "one steep contact" : "nothing");
}

static void judge_shaking(const Hearing *hearing) {
    Record *record = hearing->record;
    Vec position = hearing->is->info.position;
    double length = v_size(hearing->move);
    bool reversed =
        length > FELT && v_dot(hearing->move, record->last_move) < -0.5 * length * v_size(record->last_move);
    bool rough = hearing->across > 0.01 * hearing->most_across &&
                 v_dot(v_across(hearing->move, hearing->up), record->last_move) > 0; /* on its way over bumps */
    record->reversals = reversed && !rough ? record->reversals + 1 : 0;
    RULE(hearing, SHAKE, record->reversals != 4, "turned about four times in a row, by %.4f cm", length);
    if (record->window_ticks++ == 0) {
        record->window_start = hearing->was->info.position;
        record->window_path = 0;
    }
    record->window_path += length;
    if (record->window_ticks < WINDOW) return;
    double net = v_distance(position, record->window_start);
    record->window_ticks = 0;
    record->aimless = record->window_path > WINDOW * FELT && net < record->window_path / 4 ? record->aimless + 1 : 0;
    /* One turn about can leave two windows aimless. */
    RULE(hearing, SHAKE, record->aimless != 3, "went %.3f cm to get %.3f cm on", record->window_path, net);
}

/* A pawn that climbs, falls back and climbs again goes further than a flicker does. */
static void judge_flicker(const Hearing *hearing) {
    Record *record = hearing->record;
    Vec position = hearing->is->info.position;
    if (v_distance(position, record->fall_spot) > hearing->is->capsule.radius / 8) record->falls = 0;
    if (!happened(hearing->subject, GAIT_EVENT_FALL)) return;
    if (record->falls++ == 0) record->fall_spot = position;
    RULE(hearing, FLICKER, record->falls != 4, "fell four times on one spot");
}

/* A collider that is never a floor still blocks, so a pawn on top of one falls for as long as it stays there. */
static bool lies_on_unsteppable(const Hearing *hearing) {
    if (!hearing->by_unsteppable) return false;
    Contacts contacts;
    model_contacts(&hearing->court->model, hearing->is->capsule, MOST_STANDOFF, &contacts);
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++)
        if (contact->prop->solid->role == UNSTEPPABLE && v_dot(contact->normal, hearing->up) > 0) return true;
    return false;
}

/* Another pawn is no floor either, and there is no way off one in a shaft. */
static bool is_boxed_in_on_pawn(const Hearing *hearing) {
    Contacts contacts;
    contacts_with_pawns_too(hearing, MOST_STANDOFF, &contacts);
    bool on_pawn = false;
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++)
        on_pawn |= !contact->prop && v_dot(contact->normal, hearing->up) > 0;
    return on_pawn && contacts.count >= 3;
}

static void judge_fall(const Hearing *hearing, bool left_alone) {
    const double patience = 1; /* seconds */
    Record *record = hearing->record;
    double height = height_of(hearing, hearing->is);
    bool fresh = hearing->was->info.mode != GAIT_FALLING || happened(hearing->subject, GAIT_EVENT_JUMP) ||
                 happened(hearing->subject, GAIT_EVENT_LAND) || hearing->subject->news.launch > 0 ||
                 hearing->subject->news.mode_set || !left_alone || lies_on_unsteppable(hearing);
    if (fresh) {
        double upward = max_of(v_dot(hearing->is->info.velocity, hearing->up), 0);
        record->rising = upward / (GRAVITY * hearing->tuning[GAIT_GRAVITY_SCALE]);
    }
    record->rising -= hearing->court->dt;
    record->stalled += hearing->court->dt;
    if (fresh || record->rising > 0 || height < record->lowest - MOST_STANDOFF) {
        record->lowest = height;
        record->stalled = 0;
    }
    RULE(hearing, HANG, record->stalled < patience || is_boxed_in_on_pawn(hearing), "no lower for a second of falling");
    if (record->stalled >= patience) record->stalled = 0;
}

/* Seconds after which the velocity is what the input asks for. */
static double settling_time(const Hearing *hearing, bool idle) {
    const double *tuning = hearing->tuning;
    Vec input = hearing->is->info.input;
    double rate = tuning[GAIT_DECELERATION];
    if (!idle)
        rate = min_of(rate, tuning[GAIT_ACCELERATION] * min_of(fabs(input.x) + !input.x, fabs(input.y) + !input.y));
    return (idle ? 1 : 2) * hearing->record->pace / (rate * hearing->court->grip) + 2 * hearing->court->dt;
}

static void judge_calm_walker(const Hearing *hearing) {
    Record *record = hearing->record;
    const gait_pawn_info *info = &hearing->is->info;
    bool idle = info->input.x == 0 && info->input.y == 0;
    if (record->walking < settling_time(hearing, idle)) {
        record->still = record->reversals = record->window_ticks = record->aimless = 0;
        return;
    }
    record->still = hearing->across < LEAST_MOVE ? record->still + 1 : 0;
    if (idle) RULE(hearing, REST, v_size(hearing->move) == 0, "moved %g cm", v_size(hearing->move));
    else judge_shaking(hearing);
    if (record->still != 3) return;
    judge_support(hearing);
    if (!idle && !hearing->in_company) judge_standstill(hearing);
}

void judge_poise(const Hearing *hearing) {
    const Subject *subject = hearing->subject;
    Record *record = hearing->record;
    bool left_alone = !hearing->displaced && hearing->carried == 0 && !hearing->in_traffic && !hearing->jostled &&
                      !hearing->in_volume && subject->news.drift == 0;
    bool calm = left_alone && !hearing->makes_way && !subject->news.steered && !subject->guided &&
                !happened(subject, GAIT_EVENT_JUMP);
    record->walking = calm && hearing->walked && record->momentum == 0 ? record->walking + hearing->court->dt : 0;
    if (calm) judge_flicker(hearing);
    else record->falls = 0;
    if (hearing->is->info.mode == GAIT_FALLING) judge_fall(hearing, left_alone);
    judge_calm_walker(hearing);
    double ground = hearing->court->ground_slope;
    if (ground >= 0 && ground < hearing->tuning[GAIT_MAX_SLOPE] && hearing->was->info.mode == GAIT_WALKING &&
        hearing->was->floor.collider.id && left_alone && !hearing->in_company && !subject->news.mode_set &&
        subject->news.launch == 0)
        RULE(hearing, FOOTING, !happened(subject, GAIT_EVENT_FALL), "fell off ground of at most %.1f degrees", ground);
    record->last_move = hearing->move;
}
