/* This file works out what each pawn could have done in a tick and what else may have moved it, and then runs the
 * checks. */
#include "soak/update.h"

#include <stdarg.h>

void judge_check(Judge *judge, const TrackedPawn *pawn, Property property, bool holds, const char *format, ...) {
    Fault *fault = &judge->verdict.faults[property];
    judge->verdict.judged[property]++;
    if (holds || fault->count++ > 0) return;
    fault->tick = judge->tick;
    fault->pawn = (int)(pawn - judge->pawns);
    va_list values;
    va_start(values, format);
    vsnprintf(fault->message, sizeof fault->message, format, values);
    va_end(values);
}

void judge_event(Judge *judge, TrackedPawn *pawn, const gait_event *event) {
    pawn->events.types |= 1U << event->type;
    if (event->type == GAIT_EVENT_ACTION || event->type == GAIT_EVENT_ACTION_END) {
        bool starts = event->type == GAIT_EVENT_ACTION;
        pawn->events.new_input = true;
        pawn->events.leapt |= starts && event->action == LEAP;
        if (event->action == DASH) pawn->is_dashing = starts;
        if (event->action == SPRINT) pawn->tuning[GAIT_MAX_SPEED] *= starts ? SPRINT_FACTOR : 1.0 / SPRINT_FACTOR;
    }
    if (event->type != GAIT_EVENT_ENTER && event->type != GAIT_EVENT_EXIT) return;
    bool entered = event->type == GAIT_EVENT_ENTER;
    for (int i = 0; i < judge->model.count; i++) {
        if (judge->model.bodies[i].last_id != event->collider.id) continue;
        judge_check(judge, pawn, TRIGGERS, pawn->in_trigger[i] != entered, "a second %s of solid %d",
                    gait_event_name(event->type), i);
        pawn->in_trigger[i] = entered;
    }
}

void contacts_with_pawns_too(const PawnUpdate *update, double reach, Contacts *contacts) {
    model_contacts(&update->judge->model, update->is->capsule, reach, contacts);
    for (int i = 0; i < update->neighbour_count; i++) {
        Contact contact = contact_again(&(Contact){.pawn = &update->neighbours[i]->is->capsule}, update->is->capsule);
        if (contact.gap < reach) contacts_add(contacts, contact);
    }
}

bool is_stacked(const PawnUpdate *update, double side) {
    for (int i = 0; i < update->neighbour_count; i++) {
        const PawnUpdate *other = update->neighbours[i];
        if (side * v_dot(capsule_contact(update->was->capsule, other->was->capsule).normal, update->up) > 1e-6 ||
            side * v_dot(capsule_contact(update->is->capsule, other->is->capsule).normal, update->up) > 1e-6)
            return true;
    }
    return false;
}

static double top_speed(const PawnUpdate *update, const gait_pawn_info *info) {
    const double *tuning = update->tuning;
    double walking = max_of(tuning[GAIT_MAX_SPEED], tuning[GAIT_CROUCH_SPEED]);
    switch (info->mode) {
    case GAIT_FLYING: return tuning[GAIT_FLY_SPEED];
    case GAIT_SWIMMING: return max_of(walking, tuning[GAIT_SWIM_SPEED]);
    case GAIT_CLIMBING: return max_of(walking, tuning[GAIT_CLIMB_SPEED]);
    default: return update->walked ? tuning[info->crouched ? GAIT_CROUCH_SPEED : GAIT_MAX_SPEED] : walking;
    }
}

/* Quake's input adds speed along itself only up to the top speed. So with `gain` in a tick, the square of the speed
 * grows by at most gain * (2 * top - gain), however the pawn strafes. Its drive and its momentum are one velocity. */
static void bound_quake_drive(const PawnUpdate *update, double top) {
    History *history = update->history;
    const double *tuning = update->tuning, dt = update->judge->dt;
    double speed = history->drive + history->momentum;
    if (history->carried == 0 && !update->pawn->events.disturbed)
        speed = min_of(speed, v_size(v_across(update->was->info.velocity, update->up)));
    if (update->walked) speed = max_of(speed - max_of(speed, tuning[GAIT_STOP_SPEED]) * tuning[GAIT_FRICTION] * dt, 0);
    double gain = min_of(tuning[GAIT_ACCELERATION] * dt, top);
    history->drive = min_of(speed + gain, sqrt(speed * speed + gain * (2 * top - gain)));
    history->drive = max_of(history->drive, top);
    history->momentum = 0;
}

/* A drive from a faster mode may outlast that mode, but the pawn never gets back what it has lost of it. */
static void bound_drive(const PawnUpdate *update) {
    History *history = update->history;
    const gait_pawn_info *was = &update->was->info;
    double top = max_of(top_speed(update, was), top_speed(update, &update->is->info));
    if ((update->tuning[GAIT_STEERING] == GAIT_AXIAL && !update->pawn->is_steered) || update->pawn->has_goal)
        top *= min_of(max_of(update->tuning[GAIT_MAX_INPUT], 1), M_SQRT2);
    if (update->pawn->is_dashing) top = max_of(top, DASH_SPEED);
    if (was->mode == GAIT_WALKING && history->momentum == 0)
        history->drive = min_of(history->drive, v_size(v_across(was->velocity, update->up)));
    /* Axial steering keeps its pace against a wall, so a tick may begin at the top speed of the tick before. */
    history->drive = max_of(history->drive, history->last_top_speed);
    history->last_top_speed = top;
    history->drive = max_of(max_of(history->drive, top), update->pawn->events.move_by / update->judge->dt);
}

static void bound_momentum(const PawnUpdate *update) {
    History *history = update->history;
    const TickEvents *events = &update->pawn->events;
    Vec velocity = update->was->info.velocity;
    double level = v_size(v_across(velocity, update->up));
    if (events->launched) history->momentum = level;
    if (events->velocity_set) history->momentum = level + history->drive;
    /* A new up turns a fall into momentum, beside what there was. */
    if (events->disturbed) history->momentum = hypot(history->momentum, v_size(velocity));
    history->launched = (history->launched || events->launched) && !events->velocity_set && !events->disturbed;
    if (has_quake_steering(update) && update->was->info.mode <= GAIT_FALLING && !update->pawn->has_goal &&
        !happened(update->pawn, GAIT_EVENT_ARRIVE)) {
        double top = max_of(top_speed(update, &update->was->info), top_speed(update, &update->is->info));
        if (!update->pawn->is_dashing && !events->move_by) bound_quake_drive(update, top);
        history->launched = false;
    }
    if (events->leapt) history->momentum += LEAP_VELOCITY.x; /* It may keep that of a moving floor. */
    if (happened(update->pawn, GAIT_EVENT_WALL_JUMP)) {
        /* It keeps its momentum along the wall, and input adds no speed to the push. */
        history->momentum = hypot(history->momentum, update->tuning[GAIT_WALL_JUMP_PUSH]);
        history->launched = update->tuning[GAIT_WALL_JUMP_PUSH] > 0 && !has_quake_steering(update);
    }
    history->launched &= !update->pawn->is_dashing;
}

/* A mantle takes the feet half a radius above the ledge. */
static double most_boost(const PawnUpdate *update) {
    const TrackedPawn *pawn = update->pawn;
    const double *tuning = update->tuning;
    double boost = pawn->events.leapt ? LEAP_VELOCITY.z : 0;
    if (happened(pawn, GAIT_EVENT_JUMP))
        boost = max_of(boost, tuning[happened(pawn, GAIT_EVENT_WALL_JUMP) ? GAIT_WALL_JUMP_SPEED : GAIT_JUMP_SPEED]);
    if (!happened(pawn, GAIT_EVENT_MANTLE)) return boost;
    double gravity = GRAVITY * tuning[GAIT_GRAVITY_SCALE] * max_of(tuning[GAIT_APEX_GRAVITY], 1);
    double height = tuning[GAIT_MANTLE_HEIGHT] + update->is->info.radius / 2;
    return max_of(boost, sqrt(2 * gravity * height) + gravity * update->judge->dt / 2);
}

static void look_at_bodies(PawnUpdate *update) {
    const Model *model = &update->judge->model;
    gait_bounds near = capsule_box(update->was->capsule, 1 - MOST_STANDOFF + update->reach);
    const Body *moving = NULL;
    for (const Body *body = model->bodies; body < model->bodies + model->count; body++) {
        Role role = body->solid->role;
        update->displaced |= body->appeared && role < TRIGGER && boxes_meet(&body->left, &near);
        if (!boxes_meet(&body->bounds, &near)) continue;
        update->displaced |= body->appeared && role < TRIGGER;
        if (!body->collider.id) continue;
        update->by_unsteppable |= role == UNSTEPPABLE;
        bool can_move_it = role > TRIGGER || role == CONVEYOR || (role < TRIGGER && body->travel > 0);
        if (!can_move_it || !body_is_near(body, update->is->capsule, update->reach + 2 * body->travel)) continue;
        update->in_volume |= role > TRIGGER;
        if (role > TRIGGER) continue;
        update->carried += body->travel + (role == CONVEYOR ? v_size(CONVEYOR_VELOCITY) * update->judge->dt : 0);
        update->pushed |= body->travel > 0;
        moving = body;
    }
    update->own_move = update->move;
    if (!moving || update->carried != moving->travel ||
        v_distance(direction_into(&moving->old_frame, update->up), direction_into(&moving->frame, update->up)) > 1e-9)
        return;
    for (const Body *body = model->bodies; body < model->bodies + model->count; body++)
        if (body != moving && body_blocks(body) && boxes_meet(&body->bounds, &near) &&
            body_is_near(body, update->is->capsule, update->reach + update->carried))
            return;
    update->platform = moving;
    update->own_move = v_sub(update->is->info.position, carried_by(moving, update->was->info.position));
}

static void look_at_input(PawnUpdate *update) {
    const gait_pawn_info *is = &update->is->info;
    const History *history = update->history;
    Vec wish = v_step(v_times(is->forward, is->input.x), is->right, is->input.y);
    bool takes_detour = is->input.y != 0 || is->input.x < 0;
    if (update->pawn->has_goal && !takes_detour)
        wish = v_across(v_sub(update->pawn->goal, update->was->info.position), update->up);
    update->wish = v_unit(wish);
    update->input_reversed =
        v_dot(update->wish, history->last_heading) * v_dot(history->last_wish, history->last_heading) < 0;
}

static void add_neighbour(PawnUpdate *update, const PawnUpdate *other, double gap_before, double gap_after) {
    if (update->neighbour_count < MAX_NEIGHBOURS) update->neighbours[update->neighbour_count++] = other;
    else update->displaced = true; /* Only a heap is so dense, and it spreads out. */
    update->overlaps += gap_before < 0;
    update->overlaps_pawn |= gap_before < 0 || gap_after < 0;
}

static void find_neighbours(PawnUpdate *updates, PawnUpdate *end) {
    for (PawnUpdate *a = updates; a < end; a++) {
        if (a->tuning[GAIT_COLLIDE_PAWNS] == 0) continue;
        for (PawnUpdate *b = updates; b < a; b++) {
            /* The radius is room for the two to plan a way past each other. */
            double reach = a->reach + b->reach + max_of(a->is->info.radius, b->is->info.radius) / 2;
            double most = reach + a->is->info.height + b->is->info.height;
            if (a->pawn->has_goal && b->pawn->has_goal && b->tuning[GAIT_COLLIDE_PAWNS] != 0) {
                double gap = capsule_contact(a->is->capsule, b->is->capsule).gap;
                a->queues |= v_size(a->is->info.input) == 0 && gap < 3 * a->is->info.radius;
                b->queues |= v_size(b->is->info.input) == 0 && gap < 3 * b->is->info.radius;
            }
            Vec apart = v_sub(a->is->info.position, b->is->info.position);
            if (b->tuning[GAIT_COLLIDE_PAWNS] == 0 || v_dot(apart, apart) > most * most) continue;
            double after = capsule_contact(a->is->capsule, b->is->capsule).gap;
            if (after > reach) continue;
            double before = capsule_contact(a->was->capsule, b->was->capsule).gap;
            add_neighbour(a, b, before, after);
            add_neighbour(b, a, before, after);
        }
    }
}

/* Generous, since a path that is thought too short would make a way round look like a tunnel. */
static void bound_path(PawnUpdate *update) {
    const double *tuning = update->tuning, dt = update->judge->dt;
    const TrackedPawn *pawn = update->pawn;
    double gravity = most_gravity(update),
           pushed = update->carried + update->shoved + update->ridden + pawn->events.move_by;
    double upward = fabs(v_dot(update->was->info.velocity, update->up));
    upward += max_of(update->boost, update->in_volume ? tuning[GAIT_JUMP_SPEED] : 0);
    double flight = (upward + gravity * dt + update->history->momentum) * dt;
    if (update->overlaps_pawn) pushed += tuning[GAIT_MAX_SPEED] * dt;
    if (update->pushed) pushed += update->across; /* a closing wedge shoots it out faster than either side moves */
    const History *history = update->history;
    double speed = history->launched ? max_of(history->drive, history->momentum) : history->drive + history->momentum;
    if (update->neighbour_count > 0)
        speed = max_of(speed, tuning[GAIT_MAX_SPEED]); /* It makes way at that, crouched too. */
    update->most_across = speed * dt + pushed;
    update->most_driven = update->most_across;
    if (update->was->info.mode >= GAIT_FLYING || update->is->info.mode >= GAIT_FLYING)
        update->most_across += flight + (update->history->drive + tuning[GAIT_FLOAT_SPEED]) * dt;
    double steps = 1 + ceil(4 * update->most_across / update->is->capsule.radius);
    update->most_upward = flight + update->ridden + update->most_across * (1 + update->tan_slope) +
                          steps * max_of(tuning[GAIT_STEP_UP], tuning[GAIT_STEP_DOWN]);
}

static void begin_update(PawnUpdate *update, Judge *judge, TrackedPawn *pawn) {
    const PawnSample *was = &pawn->was, *is = &pawn->is;
    History *history = &pawn->history;
    *update = (PawnUpdate){judge, pawn, history, was, is, pawn->tuning, is->info.up};
    update->move = v_sub(is->info.position, was->info.position);
    update->rise = v_dot(update->move, update->up);
    update->across = v_size(v_across(update->move, update->up));
    update->cos_slope = cos(pawn->tuning[GAIT_MAX_SLOPE] * DEGREE);
    update->tan_slope = sqrt(1 - update->cos_slope * update->cos_slope) / update->cos_slope;
    update->displaced = pawn->events.disturbed || history->was_crushed || happened(pawn, GAIT_EVENT_CRUSH);
    update->walked = was->info.mode == GAIT_WALKING && is->info.mode == GAIT_WALKING &&
                     !happened(pawn, GAIT_EVENT_LAND) && !happened(pawn, GAIT_EVENT_JUMP) && !pawn->events.leapt;
    update->boost = most_boost(update);
    pawn->events.new_input |= pawn->is_dashing; /* which goes its own way, whatever the input */
    bound_drive(update);
    bound_momentum(update);
    update->most_across = (history->drive + history->momentum) * judge->dt;
    update->reach = MOST_STANDOFF + update->most_across + v_size(update->move);
    if (happened(pawn, GAIT_EVENT_WALL_JUMP) || happened(pawn, GAIT_EVENT_MANTLE))
        update->reach += WALL_REACH * is->info.radius;
    look_at_bodies(update);
    look_at_input(update);
    /* It may have swum or climbed for a part of the tick. */
    if (update->in_volume)
        history->drive = max_of(history->drive, max_of(update->across / judge->dt, v_size(is->info.velocity)));
    history->launched &= update->carried == 0 && !update->in_volume && is->info.mode <= GAIT_FALLING;
    history->momentum = max_of(history->momentum, update->carried / judge->dt);
    /* A pawn that leaves a moving floor, or goes over the top of a ladder, may take momentum with it. */
    if ((update->carried > 0 || update->in_volume) && !update->walked)
        history->momentum = max_of(history->momentum, v_size(v_across(is->info.velocity, update->up)));
}

/* A crowd makes way for a pawn that stays in another or on top of others. That passes from neighbour to neighbour, as
 * does the push of a moving solid. */
static void look_at_crowd(Judge *judge, PawnUpdate *updates, PawnUpdate *end) {
    const double lying = 0.2;    /* seconds */
    const int longest_file = 48; /* pawns, and so ticks that the request takes to pass along it */
    for (const PawnUpdate *update = updates; update < end; update++) {
        History *history = update->history;
        bool is_held_up = update->neighbour_count > 0 && update->is->info.mode == GAIT_FALLING &&
                          fabs(v_dot(update->is->info.velocity, update->up)) <
                              GRAVITY * update->tuning[GAIT_GRAVITY_SCALE] * lying / 4;
        history->lying = is_held_up ? history->lying + judge->dt : 0;
        if (update->overlaps_pawn || history->lying > lying) history->makes_way_until = judge->tick + longest_file;
    }
    for (bool spread = true; spread;) {
        spread = false;
        for (PawnUpdate *update = updates; update < end; update++)
            for (int i = 0; i < update->neighbour_count; i++) {
                const PawnUpdate *other = update->neighbours[i];
                if (other->history->makes_way_until > update->history->makes_way_until) {
                    update->history->makes_way_until = other->history->makes_way_until;
                    spread = true;
                }
                if (other->pushed && (!update->pushed || update->carried < other->carried)) {
                    update->pushed = spread = true;
                    update->carried = max_of(update->carried, other->carried);
                }
            }
    }
    for (PawnUpdate *update = updates; update < end; update++) {
        update->makes_way = update->neighbour_count > 0 && judge->tick < update->history->makes_way_until;
        if (update->neighbour_count > 0) update->platform = NULL;
    }
}

/* A pusher passes its speed and its momentum on from neighbour to neighbour, and a standable pawn passes its move on to
 * those that stand on it or come down on it. Neither gives more than it has. */
static void look_at_pushers_and_carriers(const Judge *judge, PawnUpdate *updates, PawnUpdate *end) {
    for (bool spread = true; spread;) {
        spread = false;
        for (PawnUpdate *update = updates; update < end; update++)
            for (int i = 0; i < update->neighbour_count; i++) {
                const PawnUpdate *other = update->neighbours[i];
                bool is_going =
                    v_size(other->wish) > 0 || v_size(other->was->info.velocity) > 0 || other->pawn->is_dashing;
                bool pushes = (other->tuning[GAIT_PUSH_PAWNS] != 0 || other->history->was_knocked) && is_going;
                double shoved = max_of(other->shoved, pushes ? other->most_across : 0);
                if (shoved > update->shoved) {
                    update->shoved = shoved;
                    spread = true;
                }
                bool is_knocked = other->is_knocked || (pushes && other->history->momentum > 0);
                spread |= is_knocked && !update->is_knocked;
                update->is_knocked |= is_knocked;
                double over =
                    max_of(v_dot(capsule_contact(update->was->capsule, other->was->capsule).normal, update->up),
                           v_dot(capsule_contact(update->is->capsule, other->is->capsule).normal, update->up));
                double way = max_of(v_size(other->move), v_size(other->was->info.velocity) * judge->dt);
                way += max_of(other->is->info.height - other->was->info.height, 0);
                if (other->tuning[GAIT_STANDABLE] != 0 && over > 1e-6) update->ridden = max_of(update->ridden, way);
            }
    }
    for (PawnUpdate *update = updates; update < end; update++) {
        History *history = update->history;
        history->was_knocked = update->is_knocked || (history->was_knocked && history->momentum > 0);
        if (update->shoved + update->ridden == 0) continue;
        /* What it gets across its own momentum adds to that. */
        double gained = max_of(update->shoved, update->ridden) / judge->dt;
        double has = v_size(v_across(update->is->info.velocity, update->up)) + history->drive;
        if (update->is_knocked || update->ridden > 0)
            history->momentum = max_of(history->momentum, min_of(history->momentum + gained, max_of(has, gained)));
        history->launched = false;
    }
}

void judge_tick(Judge *judge) {
    PawnUpdate updates[MAX_PAWNS], *end = updates;
    for (TrackedPawn *pawn = judge->pawns; pawn < judge->pawns + judge->pawn_count; pawn++)
        if (pawn->present) begin_update(end++, judge, pawn);
    find_neighbours(updates, end);
    look_at_crowd(judge, updates, end);
    look_at_pushers_and_carriers(judge, updates, end);
    judge_props(judge, updates, end);
    for (PawnUpdate *update = updates; update < end; update++) bound_path(update);
    for (const PawnUpdate *update = updates; update < end; update++) {
        CHECK(update, REFUSED, isfinite(v_size(update->move) + v_size(update->is->info.velocity)), "not finite");
        judge_overlap(update);
        judge_passage(update);
        judge_triggers(update);
        judge_speed(update);
        judge_height(update);
        judge_wall_move(update);
        judge_stability(update);
        for (int i = 0; i < update->neighbour_count; i++)
            if (update->neighbours[i] < update) judge_pair(update, update->neighbours[i]);
        update->pawn->met_others |= update->neighbour_count > 0 || update->pushed;
        update->pawn->had_a_choice =
            update->displaced || update->overlaps_pawn || (!update->walked && is_stacked(update, 1));
        update->history->was_crushed = happened(update->pawn, GAIT_EVENT_CRUSH);
        update->history->carried = update->carried + update->ridden;
        judge->verdict.pawn_ticks++;
    }
}
