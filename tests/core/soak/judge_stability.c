/* These checks say when a pawn must keep still and when it must not: rest, support, shake, flicker, hang and slip. They
 * go on while the pawn turns, walks to a goal or has neighbours, and on a platform they use the platform's frame. */
#include "soak/update.h"

#define FELT 1e-3 /* cm; a move that is plainly more than rounding */

static bool has_turned(Vec wish, Vec since, double degrees) {
    return v_distance(wish, since) > 2 * sin(degrees * DEGREE / 2);
}

/* A pawn on a step has a floor beneath, which its foot would meet within step_up. */
static bool has_floor_beneath(const PawnUpdate *update) {
    double depth = update->tuning[GAIT_STEP_UP] + update->tuning[GAIT_STEP_DOWN] + update->is->capsule.radius;
    Capsule column = update->is->capsule;
    column.high = column.low;
    column.low = v_step(column.low, update->up, -depth);
    Contacts contacts;
    model_contacts(&update->judge->model, column, 0, &contacts);
    for (int i = 0; i < contacts.count; i++) {
        const Contact *contact = &contacts.items[i];
        if (!contact->face) return true;
        Vec normal = direction_out_of(&contact->body->frame, contact->face->normal);
        if (fabs(v_dot(normal, update->up)) >= update->cos_slope - 1e-9) return true;
        if (v_dot(v_sub(update->is->info.position, contact->point), update->up) > 0) return true;
    }
    return contacts.overflowed;
}

/* One steep contact alone holds nothing up, unless it is a step's. */
static void judge_support(const PawnUpdate *update) {
    Contacts contacts;
    contacts_with_pawns_too(update, MOST_STANDOFF, &contacts);
    double best = 0;
    bool several = false;
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++) {
        best = max_of(best, v_dot(contact->normal, update->up));
        several |= v_dot(contact->normal, contacts.items[0].normal) < 1 - 1e-9;
    }
    bool held = best >= update->cos_slope - 1e-3 || (best > 0 && (several || has_floor_beneath(update)));
    CHECK(update, SUPPORT, held, "stands on %s", best > 0 ? "one steep contact" : "nothing");
}

/* A pawn that leans on a wall rightly follows a hand that wavers, and one that leans on a neighbour follows that. */
static bool has_cause_to_reverse(const PawnUpdate *update) {
    for (int i = 0; i < update->neighbour_count; i++) {
        const PawnUpdate *other = update->neighbours[i];
        if (other->input_reversed || other->pawn->events.new_input || !other->walked) return true;
    }
    return update->input_reversed || update->pawn->events.new_input;
}

static void judge_shaking(const PawnUpdate *update) {
    History *history = update->history;
    if (has_cause_to_reverse(update)) {
        EXCUSE(update, SHAKE_INPUT);
        history->reversals = history->window_ticks = history->aimless = 0;
        return;
    }
    Vec move = update->own_move, level = v_across(move, update->up);
    double length = v_size(move);
    bool reversed = length > FELT && v_dot(move, history->last_move) < -0.5 * length * v_size(history->last_move);
    bool over_bumps = v_size(level) > 0.01 * update->most_across && v_dot(level, history->last_move) > 0;
    history->reversals = reversed && !over_bumps ? history->reversals + 1 : 0;
    CHECK(update, SHAKE, history->reversals != 4, "turned about four times in a row, by %.4f cm", length);

    /* A pawn that is steered round in a circle gets nowhere either. */
    if (has_turned(update->wish, history->window_wish, 45)) {
        history->window_wish = update->wish;
        history->window_ticks = history->aimless = 0;
    }
    if (history->window_ticks++ == 0) {
        history->window_move = v_all(0);
        history->window_path = 0;
    }
    history->window_move = v_add(history->window_move, move);
    history->window_path += length;
    if (history->window_ticks < WINDOW) return;
    double net = v_size(history->window_move);
    history->window_ticks = 0;
    history->aimless =
        history->window_path > WINDOW * FELT && net < history->window_path / 4 ? history->aimless + 1 : 0;
    /* One turn about can leave two windows aimless. */
    if (history->aimless == 3) CHECK(update, SHAKE, false, "went %.3f cm to get %.3f cm on", history->window_path, net);
}

/* A pawn that climbs, falls back and climbs again goes further than a flicker does. */
static void judge_flicker(const PawnUpdate *update, bool left_alone) {
    History *history = update->history;
    Vec position = update->is->info.position;
    if (update->platform) history->fall_spot = carried_by(update->platform, history->fall_spot);
    if (!left_alone || update->pawn->events.new_input || happened(update->pawn, GAIT_EVENT_JUMP) ||
        has_turned(update->wish, history->fall_wish, 30) ||
        v_distance(position, history->fall_spot) > update->is->capsule.radius / 8)
        history->falls = 0;
    if (!happened(update->pawn, GAIT_EVENT_FALL)) return;
    if (!left_alone) {
        EXCUSE(update, FLICKER_PUSHED);
        return;
    }
    if (history->falls++ == 0) {
        history->fall_spot = position;
        history->fall_wish = update->wish;
    }
    CHECK(update, FLICKER, history->falls != 4, "fell four times on one spot");
}

/* A collider that is never a floor still blocks, so a pawn on top of one falls for as long as it stays there. */
static bool lies_on_unsteppable(const PawnUpdate *update) {
    if (!update->by_unsteppable) return false;
    Contacts contacts;
    model_contacts(&update->judge->model, update->is->capsule, MOST_STANDOFF, &contacts);
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++)
        if (contact->body->solid->role == UNSTEPPABLE && v_dot(contact->normal, update->up) > 0) return true;
    return false;
}

/* Another pawn is no floor either, and there is no way off one in a shaft. */
static bool is_boxed_in_on_pawn(const PawnUpdate *update) {
    Contacts contacts;
    contacts_with_pawns_too(update, MOST_STANDOFF, &contacts);
    bool on_pawn = false;
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++)
        on_pawn |= !contact->body && v_dot(contact->normal, update->up) > 0;
    return on_pawn && contacts.count >= 3;
}

static bool has_moving_neighbour(const PawnUpdate *update) {
    for (int i = 0; i < update->neighbour_count; i++)
        if (v_size(update->neighbours[i]->move) >= LEAST_MOVE || update->neighbours[i]->displaced) return true;
    return false;
}

static void judge_fall(const PawnUpdate *update, bool pushed) {
    const double patience = 1; /* seconds */
    History *history = update->history;
    const TickEvents *events = &update->pawn->events;
    double height = height_of(update, update->is);
    bool on_unsteppable = lies_on_unsteppable(update);
    bool fresh = update->was->info.mode != GAIT_FALLING || update->boost > 0 || update->pawn->is_dashing ||
                 happened(update->pawn, GAIT_EVENT_LAND) || events->launched || events->velocity_set ||
                 events->mode_set || pushed || on_unsteppable;
    if (fresh) {
        double upward = max_of(v_dot(update->is->info.velocity, update->up), 0);
        history->rising = upward / least_gravity_going_up(update) + (upward > 0 ? update->judge->dt : 0);
    }
    history->rising -= update->judge->dt;
    history->stalled += update->judge->dt;
    if (fresh || history->rising > 0 || height < history->lowest - MOST_STANDOFF) {
        history->lowest = height;
        history->stalled = 0;
    }
    if (pushed) EXCUSE(update, HANG_PUSHED);
    else if (on_unsteppable) EXCUSE(update, HANG_UNSTEPPABLE);
    else if (history->stalled >= patience && is_boxed_in_on_pawn(update)) EXCUSE(update, HANG_BOXED_IN);
    else CHECK(update, HANG, history->stalled < patience, "no lower for a second of falling");
    if (history->stalled >= patience) history->stalled = 0;
}

/* Counts down the time in which the pawn's velocity may still differ from what its input asks for. A turn does not
 * start it again, or a pawn that is steered by a mouse would never be judged. */
static bool has_settled(const PawnUpdate *update, bool undisturbed) {
    History *history = update->history;
    const double *tuning = update->tuning, dt = update->judge->dt, grip = update->judge->grip;
    if (!undisturbed || update->pawn->events.new_input) {
        Vec input = update->is->info.input;
        bool idle = v_size(update->wish) == 0;
        double braking = tuning[GAIT_DECELERATION];
        if (has_quake_steering(update)) braking = min_of(braking, tuning[GAIT_FRICTION] * tuning[GAIT_STOP_SPEED]);
        double rate = braking;
        if (!idle)
            rate = min_of(rate, tuning[GAIT_ACCELERATION] * min_of(fabs(input.x) + !input.x, fabs(input.y) + !input.y));
        history->settling = (idle ? 1 : 2) * history->drive / (rate * grip) + 2 * dt;
        /* It may keep the velocity of one moving floor on another that moves the opposite way. */
        history->coasting = (update->carried > 0 ? 2 : 1) * history->momentum / (braking * grip);
        return false;
    }
    if (history->coasting > 0) history->coasting -= dt;
    else history->settling -= dt;
    /* A pawn with no input that has come to a stop has nothing left that could start it again. */
    bool stopped = v_size(update->wish) == 0 && v_size(update->own_move) < 1e-9 &&
                   (update->platform || v_size(update->is->info.velocity) == 0);
    if (stopped && history->settling > 0) {
        history->settling = history->coasting = 0;
        return false;
    }
    return history->settling <= 0;
}

static void judge_rest(const PawnUpdate *update) {
    double moved = v_size(update->own_move);
    if (update->platform) CHECK(update, SLIP, moved < 0.01, "slipped %.3f cm in a tick", moved);
    else CHECK(update, REST, moved == 0, "moved %g cm", moved);
}

/* A standstill is judged in its third tick, and again whenever the pawn has turned by five degrees. */
static void judge_stillness(const PawnUpdate *update) {
    History *history = update->history;
    bool still = v_size(v_across(update->own_move, update->up)) < LEAST_MOVE;
    if (!still || has_turned(update->wish, history->still_wish, 5)) history->still = 0;
    if (!still) return;
    if (history->still++ == 0) {
        history->still_wish = update->wish;
        history->still_in_traffic = false;
    }
    bool idle = v_size(update->wish) == 0;
    history->still_in_traffic |= !idle && (update->queues || has_moving_neighbour(update));
    if (history->still != 3) return;
    if (history->still_in_traffic) {
        EXCUSE(update, STUCK_NEIGHBOUR);
        history->still = 0;
        return;
    }
    judge_support(update);
    if (!idle) judge_standstill(update);
}

/* Two pawns that are face to face, on level ground with nothing else near, have half a second to begin to pass. */
static void judge_head_on(const PawnUpdate *update) {
    const double patience = 0.5, straight = cos(2 * DEGREE);
    double stood = update->history->head_on;
    update->history->head_on = 0;
    if (update->neighbour_count != 1 || !update->walked || update->carried > 0) return;
    const PawnUpdate *other = update->neighbours[0];
    Contact contact = capsule_contact(update->is->capsule, other->is->capsule);
    if (other->neighbour_count != 1 || !other->walked || contact.gap > MOST_STANDOFF + update->most_across ||
        -v_dot(update->wish, contact.normal) < straight || v_dot(other->wish, contact.normal) < straight)
        return;
    Contacts contacts;
    model_contacts(&update->judge->model, update->is->capsule, 2 * other->is->info.radius + update->is->info.radius,
                   &contacts);
    for (const Contact *near = contacts.items; near < contacts.items + contacts.count; near++)
        if (v_dot(v_sub(near->point, update->is->info.position), update->up) > 0) return;
    stood += update->judge->dt;
    CHECK(update, HEAD_ON, stood < patience, "face to face with a walker for half a second");
    if (stood < patience) update->history->head_on = stood;
}

static void judge_walker(const PawnUpdate *update, bool pushed) {
    History *history = update->history;
    bool idle = v_size(update->wish) == 0;
    if (update->platform) {
        uint32_t id = update->platform->collider.id;
        pushed |= update->was->floor.collider.id != id || update->is->floor.collider.id != id;
    }
    /* A pawn makes way at once for one that comes down on it. */
    bool makes_way = update->makes_way;
    for (int i = 0; i < update->neighbour_count; i++) {
        const PawnUpdate *other = update->neighbours[i];
        makes_way |= other->is->info.mode == GAIT_FALLING &&
                     v_dot(capsule_contact(other->is->capsule, update->is->capsule).normal, other->up) > 1e-6;
    }
    bool is_shoved = update->shoved + update->ridden > 0;
    bool undisturbed = update->walked && !pushed && !makes_way && !is_shoved,
         settled = has_settled(update, undisturbed);
    if (settled) judge_stillness(update);
    else history->still = 0;
    if (undisturbed && !idle) {
        judge_shaking(update);
        return;
    }
    history->reversals = history->window_ticks = history->aimless = 0;
    if (!update->walked) return;
    if (pushed) EXCUSE(update, idle ? REST_PUSHED : SHAKE_PUSHED);
    else if (is_shoved) EXCUSE(update, idle ? REST_SHOVED : SHAKE_SHOVED);
    else if (makes_way) EXCUSE(update, idle ? REST_CROWD : SHAKE_CROWD);
    else if (!settled) EXCUSE(update, REST_SETTLING);
    else judge_rest(update);
}

void judge_stability(const PawnUpdate *update) {
    const TrackedPawn *pawn = update->pawn;
    History *history = update->history;
    bool pushed = update->displaced || (update->carried > 0 && !update->platform) || update->overlaps_pawn ||
                  update->in_volume || pawn->events.move_by > 0;
    judge_flicker(update, !pushed && !update->makes_way && update->shoved + update->ridden == 0);
    if (update->is->info.mode == GAIT_FALLING)
        judge_fall(update, pushed || update->platform || has_moving_neighbour(update));
    judge_walker(update, pushed);
    judge_head_on(update);
    double ground = update->judge->ground_slope;
    if (ground >= 0 && ground < update->tuning[GAIT_MAX_SLOPE] && update->was->info.mode == GAIT_WALKING &&
        update->was->floor.collider.id && !pushed && update->neighbour_count == 0 && !pawn->events.mode_set &&
        !pawn->events.launched && !pawn->events.velocity_set && !pawn->events.leapt && !pawn->is_dashing)
        CHECK(update, FOOTING, !happened(pawn, GAIT_EVENT_FALL), "fell off ground of at most %.1f degrees", ground);
    Vec level = v_across(update->own_move, update->up);
    if (v_size(level) > LEAST_MOVE) history->last_heading = level;
    history->last_move = update->own_move;
    history->last_wish = update->wish;
}
