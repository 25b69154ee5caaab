#include "tick/events.h"

#include <string.h>

enum { WORKER_SHIFT = 26 }; /* in a sort key, above an event's place in its worker's list */

const char *gait_event_name(gait_event_type type) {
    static const char *const NAMES[GAIT_EVENT_TYPE_COUNT] = {
        "jump",   "fall", "land", "hit",       "enter",  "exit",   "crush",     "out_of_world",
        "arrive", "mode", "link", "wall_jump", "mantle", "action", "action_end"};
    return (unsigned)type < GAIT_EVENT_TYPE_COUNT ? NAMES[type] : NULL;
}

const char *gait_arrive_reason_name(gait_arrive_reason reason) {
    static const char *const NAMES[GAIT_REASON_COUNT] = {NULL,      "blocked",        "no_path",       "goal_removed",
                                                         "crowded", "start_off_mesh", "goal_off_mesh", "too_far"};
    return (unsigned)reason < GAIT_REASON_COUNT ? NAMES[reason] : NULL;
}

const gait_event *gait_world_events(const gait_world *world, size_t *count) {
    *count = world->events.count;
    return world->events.items;
}

/* The list always has a spare place at its end, which takes the event if memory runs out. */
gait_event *raise_event(Worker *worker, gait_pawn pawn, gait_event_type type) {
    size_t place = worker->events.count;
    if (place >> WORKER_SHIFT == 0 && ARRAY_RESERVE(&worker->events, place + 2)) worker->events.count++;
    else worker->ran_out = true;
    gait_event *event = &worker->events.items[place];
    *event = (gait_event){.type = type, .pawn = pawn};
    return event;
}

static void raise_land(Worker *worker, const Pawn *pawn, const Report *report) {
    gait_event *event = raise_event(worker, pawn_handle(pawn), GAIT_EVENT_LAND);
    event->speed = report->landing_speed;
    bool has_left = report->events & DID_LAND && pawn->state.mode != GAIT_WALKING;
    event->hit = has_left ? world_hit_of(worker->world, pawn, &report->landing, report->landing_feet)
                          : world_floor_hit(worker->world, pawn);
    event->collider = event->hit.collider;
}

static void raise_action_events(Worker *worker, const Pawn *pawn, uint16_t actions, gait_event_type type) {
    for (int index = 0; index < GAIT_MAX_ACTIONS; index++)
        if (actions >> index & 1) raise_event(worker, pawn_handle(pawn), type)->action = index;
}

void raise_movement_events(Worker *worker, Pawn *pawn, const PawnUpdate *update) {
    const Report *report = &update->report;
    const PawnState *state = &pawn->state;
    bool launched = state->flags & PAWN_LAUNCHED, jumped = report->events & DID_JUMP;
    if (!launched && !report->events && update->first_mode == state->mode) return;
    bool stood = update->first_mode == GAIT_WALKING || update->caught_up_mode == GAIT_WALKING;
    if (report->events & DID_ACT) {
        raise_action_events(worker, pawn, report->ended_actions, GAIT_EVENT_ACTION_END);
        raise_action_events(worker, pawn, report->started_actions, GAIT_EVENT_ACTION);
    }
    if (launched) raise_event(worker, pawn_handle(pawn), GAIT_EVENT_FALL);
    if (stood && update->first_mode != GAIT_WALKING) raise_land(worker, pawn, report);
    if (jumped) raise_event(worker, pawn_handle(pawn), GAIT_EVENT_JUMP);
    else if (stood && state->mode == GAIT_FALLING) raise_event(worker, pawn_handle(pawn), GAIT_EVENT_FALL);
    if (report->events & DID_WALL_JUMP) raise_event(worker, pawn_handle(pawn), GAIT_EVENT_WALL_JUMP);
    if (report->events & DID_MANTLE) raise_event(worker, pawn_handle(pawn), GAIT_EVENT_MANTLE);
    if (report->events & DID_HIT) {
        gait_event *event = raise_event(worker, pawn_handle(pawn), GAIT_EVENT_HIT);
        event->hit = world_reported_hit(worker->world, pawn, report);
        event->collider = event->hit.collider;
        event->speed = report->hit_speed;
    }
    if (stood && !jumped) return;
    if (state->mode == GAIT_WALKING || report->events & DID_LAND) raise_land(worker, pawn, report);
    if (state->mode == GAIT_FALLING && report->events & DID_LAND)
        raise_event(worker, pawn_handle(pawn), GAIT_EVENT_FALL);
}

void raise_closing_events(Worker *worker, Pawn *pawn, const PawnUpdate *update) {
    const gait_world *world = worker->world;
    const Report *report = &update->report;
    PawnState *state = &pawn->state;
    if (report->events & WAS_CRUSHED)
        raise_event(worker, pawn_handle(pawn), GAIT_EVENT_CRUSH)->collider =
            gait_world_collider_by_id(world, report->crusher);
    bool is_out = pawn_position(pawn).z < world->def.kill_z;
    if (is_out && !(state->flags & PAWN_OUT_OF_WORLD)) raise_event(worker, pawn_handle(pawn), GAIT_EVENT_OUT_OF_WORLD);
    set_flag(state, PAWN_OUT_OF_WORLD, is_out);
    if (report->events & DID_ARRIVE) {
        gait_event *event = raise_event(worker, pawn_handle(pawn), GAIT_EVENT_ARRIVE);
        event->reason = report->reason;
        event->reached = report->reason == GAIT_REASON_NONE;
    } else if (report->events & DID_COME_TO_LINK) {
        raise_event(worker, pawn_handle(pawn), GAIT_EVENT_LINK)->link =
            pawn->route->waypoints[state->rare.goal.next].link;
    }
    if (state->mode == state->reported_mode) return;
    gait_event *event = raise_event(worker, pawn_handle(pawn), GAIT_EVENT_MODE);
    event->from = state->reported_mode;
    event->to = state->reported_mode = state->mode;
}

void raise_pending_exits(gait_world *world) {
    for (size_t i = 0; i < world->pending_exits.count; i++) {
        PendingExit pending = world->pending_exits.items[i];
        gait_pawn pawn = {pending.pawn_id, handles_generation(&world->pawn_handles, pending.pawn_id)};
        raise_event(world->workers, pawn, GAIT_EVENT_EXIT)->collider =
            (gait_collider){pending.collider_id, handles_generation(&world->collider_handles, pending.collider_id)};
    }
    world->pending_exits.count = 0;
}

/* The sort keeps each pawn's events in order, because they all come from one worker, except for those that the first
 * worker raised before any pawn's step. */
bool gather_events(gait_world *world) {
    size_t count = 0;
    world->events.count = 0;
    for (int i = 0; i < world->def.threads; i++) count += world->workers[i].events.count;
    if (!ARRAY_RESERVE(&world->events, count) || !ARRAY_RESERVE(&world->keys, count)) return false;
    uint64_t *keys = world->keys.items;
    size_t filled = 0;
    bool in_order = true;
    for (int i = 0; i < world->def.threads; i++)
        for (size_t place = 0; place < world->workers[i].events.count; place++, filled++) {
            keys[filled] =
                (uint64_t)world->workers[i].events.items[place].pawn.id << 32 | (uint64_t)i << WORKER_SHIFT | place;
            in_order &= filled == 0 || keys[filled - 1] < keys[filled];
        }
    if (!in_order) sort_keys(keys, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t source = (uint32_t)keys[i];
        world->events.items[i] =
            world->workers[source >> WORKER_SHIFT].events.items[source & ((1U << WORKER_SHIFT) - 1)];
    }
    world->events.count = count;
    return true;
}
