/* This file takes a client's ticks, and takes them again when the server knew better. */
#include "math/trig.h"
#include "net/client.h"
#include "store/delta.h"

#include <stdlib.h>

#define SAME_EVENT_SECONDS 0.25 /* by which a correction may move an event that is still the same event */
#define LONGEST_STEERING 0.5    /* seconds for which a steered collider is taken to keep its acceleration */

enum { MAX_QUEUED_EVENTS = 4096 }; /* past which those of the pawn are dropped, since nobody takes them */

/* Hands an event to the caller, unless it is one that was handed over before a correction took its frame back. */
static gait_status fire_once(gait_client *client, ClientSession *session, const gait_event *event) {
    uint32_t collider_id = event->collider.id ? event->collider.id : event->hit.collider.id;
    bool is_trigger = event->type == GAIT_EVENT_ENTER || event->type == GAIT_EVENT_EXIT;
    bool is_action = event->type == GAIT_EVENT_ACTION || event->type == GAIT_EVENT_ACTION_END;
    uint32_t subject = is_trigger ? collider_id : is_action ? (uint32_t)event->action : event->to;
    FiredEvent fresh = {session->frame, event->type, subject};
    uint64_t window = world_ticks_in(session->world, SAME_EVENT_SECONDS);
    for (size_t i = 0; i < session->fired.count; i++) {
        FiredEvent *fired = &session->fired.items[i];
        if (!fired->is_undone || fired->type != fresh.type || fired->subject != fresh.subject) continue;
        if (fired->frame > fresh.frame + window || fresh.frame > fired->frame + window) continue;
        *fired = fresh;
        return GAIT_OK;
    }
    if (!ARRAY_PUSH(&session->fired, fresh)) return GAIT_NO_MEMORY;
    if (client->events.count >= MAX_QUEUED_EVENTS || session != shown_session(client)) return GAIT_OK;
    QueuedEvent queued = {{.tick = session->world->tick,
                           .speed = event->speed,
                           .point = event->hit.point,
                           .normal = event->hit.normal,
                           .type = GAIT_CLIENT_PAWN_EVENT,
                           .pawn_event = (int32_t)event->type,
                           .collider_id = collider_id,
                           .pawn_id = event->hit.pawn.id,
                           .from = (int32_t)event->from,
                           .to = (int32_t)event->to,
                           .name = gait_event_name(event->type)}};
    if (is_action) {
        const char *name = gait_world_action_name(session->world, event->action);
        queued.event.bytes = queued.owned = strdup(name);
        queued.event.size = (uint32_t)strlen(name);
        if (!queued.owned) return GAIT_NO_MEMORY;
    }
    if (ARRAY_PUSH(&client->events, queued)) return GAIT_OK;
    free(queued.owned);
    return GAIT_NO_MEMORY;
}

static gait_status remember_state(ClientSession *session, const Pawn *pawn) {
    PredictedFrame *predicted = predicted_frame(session, session->frame);
    EncodedState encoded;
    if (!predicted->state && !(predicted->state = gait_saved_pawn_create())) return GAIT_NO_MEMORY;
    TRY(gait_pawn_save(session->world, pawn_handle(pawn), predicted->state));
    if (!encode_state(predicted->state, &encoded)) return GAIT_NO_MEMORY;
    predicted->hash = encoded.hash;
    predicted->has_state = true;
    return GAIT_OK;
}

/* Stands in for the script that steers a collider, for as long as the last news of it is fresh. */
static gait_status steer_colliders(ClientSession *session) {
    gait_world *world = session->world;
    if (session->frame - session->snapshot_frame > world_ticks_in(world, LONGEST_STEERING)) return GAIT_OK;
    for (size_t i = world->moving.count; i-- > 0;) {
        const Collider *placed = world->moving.items[i];
        Vec3 acceleration = session_collider(session, placed->body.id)->acceleration;
        Vec3 velocity = along(placed->motion.velocity, acceleration, world->dt);
        if (!is_zero(acceleration) && within_limit(velocity, GAIT_MAX_VELOCITY))
            TRY(gait_collider_set_velocity(world, collider_handle(placed), velocity));
    }
    return GAIT_OK;
}

/* Runs the next frame, with the input that the ring has for it. Gives how far the tick itself turned the pawn. */
static gait_status run_frame(gait_client *client, ClientSession *session, double *turned) {
    gait_world *world = session->world;
    PredictedFrame *predicted = predicted_frame(session, ++session->frame);
    predicted->has_state = false;
    *turned = 0;
    if (client->def.no_prediction) return GAIT_OK;
    TRY(steer_colliders(session));
    for (size_t i = 0; i < world->moving.count; i++) {
        ClientCollider *collider = session_collider(session, world->moving.items[i]->body.id);
        collider->previous = world->moving.items[i]->motion.pose;
        collider->previous_frame = session->frame;
    }
    if (!session->is_own_placed) return gait_world_step(world);

    TRY(place_obstacles(session, session->frame));
    const Pawn *pawn = own_pawn(session);
    session->previous_position = pawn_position(pawn);
    session->previous_yaw = pawn->state.yaw;
    if (predicted->has_input) input_apply(&predicted->input, world, pawn, session->turn);
    double yaw = pawn->state.yaw;
    TRY(gait_world_step_pawn(world, pawn_handle(pawn)));
    /* A prop can start to move within a tick. */
    for (size_t i = 0; world->prop_count && i < world->props.active.count; i++) {
        const Prop *prop = props_active(&world->props, i);
        if (!prop->step.has_moved) continue;
        ClientCollider *collider = session_collider(session, prop->body->id);
        collider->previous = prop->step.start.pose;
        collider->previous_frame = session->frame;
    }
    *turned = angle_wrapped(pawn->state.yaw - yaw);
    for (size_t i = 0; i < world->events.count; i++) TRY(fire_once(client, session, &world->events.items[i]));
    return remember_state(session, pawn);
}

/* Chooses the next frame's input. A command that could no longer reach the server in time is not made at all, and the
 * client does what the server will do without it. Presses wait for the last frame, which has the most time to spare. */
static void choose_input(gait_client *client, ClientSession *session, bool is_last) {
    uint64_t frame = session->frame + 1;
    PredictedFrame *predicted = predicted_frame(session, frame);
    predicted->frame = frame;
    /* After such a gap the commands begin again with the whole margin to spare. */
    bool follows_command = predicted_frame(session, frame - 1)->is_sent;
    predicted->is_sent = is_last || (follows_command && (double)frame > session->clock.arrival);
    if (!predicted->is_sent) {
        predicted->has_input = next_held_input(&session->held, &predicted->input);
        return;
    }
    gait_command command = client->command;
    if (!is_last) command_clear_presses(&command);
    unsigned turn = session->is_own_placed ? session->turn : client->keeps_yaw ? ANY_TURN : NO_TURN_SEEN;
    predicted->input = input_of(&command, client->pitch, client->buttons | client->pressed_buttons, turn);
    predicted->has_input = true;
    hold_input(&session->held, &predicted->input, session->world, HOLD_SECONDS);
    if (is_last) {
        input_add_presses(&predicted->input, &client->carried_presses);
        client->carried_presses = (Input){0};
    }
    client->is_urgent |= input_has_press(&predicted->input);
}

gait_status predict_due_frames(gait_client *client, ClientSession *session, int32_t *count) {
    /* While the server is paused there is nothing to be ahead of. */
    uint64_t last = (uint64_t)session->clock.predicted + (session->clock.speed > 0);
    for (*count = 0; session->frame < last; ++*count) {
        double turned;
        choose_input(client, session, session->frame + 1 == last);
        TRY(run_frame(client, session, &turned));
        if (session == shown_session(client)) client->command.yaw += turned;
    }
    return GAIT_OK;
}

/* Sets the world back to the snapshot's frame. `state` is NULL if there is no pawn. */
static gait_status roll_back(ClientSession *session, const gait_saved_pawn *state) {
    gait_world *world = session->world;
    for (size_t i = 0; i < session->colliders.count; i++) {
        ClientCollider *collider = &session->colliders.items[i];
        if (!collider->is_in_world) continue;
        const Collider *placed = world_collider(world, collider->id);
        collider->before_replay = placed->motion.pose;
        collider->drawn_before_replay = pose_between_frames(session, collider).position;
        collider->previous_frame = 0;
        if (!fields_equal(GROUP_MOTION, &placed->motion, &collider->motion))
            TRY(gait_collider_set_motion(world, collider_handle(placed), &collider->motion));
    }
    session->frame = session->snapshot_frame;
    TRY(gait_world_set_tick(world, session->frame + (uint64_t)session->tick_offset));
    for (size_t i = 0; i < session->fired.count; i++)
        session->fired.items[i].is_undone |= session->fired.items[i].frame > session->frame;
    if (!state) return GAIT_OK;
    if (!world_pawn(world, session->own.id))
        TRY(gait_world_spawn(world, &(gait_pawn_def){.id = session->own.id}, NULL));
    const Pawn *pawn = world_pawn(world, session->own.id);
    TRY(gait_pawn_load(world, pawn_handle(pawn), state));
    session->is_own_placed = true;
    session->previous_position = pawn_position(pawn);
    session->previous_yaw = pawn->state.yaw;
    return GAIT_OK;
}

static void forget_old_events(ClientSession *session) {
    uint64_t window = world_ticks_in(session->world, SAME_EVENT_SECONDS);
    size_t count = 0;
    for (size_t i = 0; i < session->fired.count; i++)
        if (session->fired.items[i].frame + window > session->snapshot_frame)
            session->fired.items[count++] = session->fired.items[i];
    session->fired.count = count;
}

/* Moves on to a snapshot that is ahead of the prediction, as after a stall. The server had no commands meanwhile. */
static void skip_frames(ClientSession *session) {
    Input unused;
    for (uint64_t frame = session->frame; frame < session->snapshot_frame; frame++)
        if (!next_held_input(&session->held, &unused)) break;
    PredictedFrame *predicted = predicted_frame(session, session->snapshot_frame);
    *predicted = (PredictedFrame){session->snapshot_frame, .state = predicted->state};
}

/* No client can know where a script will steer a floor. Its rider is predicted rightly if it keeps its place on it. */
static bool has_only_ridden(const ClientSession *session, const PawnState *before, const Pawn *pawn) {
    const double rounding = 0.01; /* cm */
    const Collider *floor = pawn_support(session->world, pawn);
    const ClientCollider *collider = floor ? session_collider(session, floor->body.id) : NULL;
    if (!collider || !collider->is_steered || before->mode != pawn->state.mode) return false;
    Transform guessed = transform_of_pose(&collider->before_replay);
    return length(sub(untransform_point(&guessed, state_to_world(before, before->feet)),
                      untransform_point(&floor->body.transform, pawn_position(pawn)))) < rounding;
}

static void count_correction(gait_client *client, const PawnState *before, const Pawn *pawn) {
    if (same(before->feet, pawn->state.feet) && same(before->velocity, pawn->state.velocity)) return;
    if (has_only_ridden(client->session, before, pawn)) return;
    double size = length(sub(state_to_world(before, before->feet), pawn_position(pawn)));
    client->stats.corrections++;
    client->stats.last_correction = size;
    client->stats.total_correction += size;
    client->stats.largest_correction = greater(client->stats.largest_correction, size);
}

gait_status reconcile(gait_client *client, const PawnBefore *before) {
    ClientSession *session = client->session;
    uint64_t present = session->frame;
    bool skips = session->snapshot_frame > present || !session->is_playing;
    if (skips) skip_frames(session);
    forget_old_events(session);
    const PredictedFrame *predicted = predicted_frame(session, session->snapshot_frame);
    const gait_saved_pawn *state = predicted->has_state && before->exists ? predicted->state : NULL;
    bool is_wrong = session->has_server_state && !(state && gait_saved_pawn_equal(state, session->server_state));
    if (is_wrong) state = session->server_state;
    if (!session->own.id) state = NULL;
    if (!skips && !is_wrong && !session->needs_replay) return find_near_pawns(session);

    if (!state) session->is_own_placed = false;
    session->near.count = 0;
    if (!state) remove_pawns(session, 0);
    TRY(roll_back(session, state));
    session->needs_replay = false;
    if (client->def.no_prediction) {
        if (!skips) session->frame = present;
    } else {
        TRY(find_near_pawns(session));
        for (double turned; !skips && session->frame < present; client->stats.replayed_ticks++)
            TRY(run_frame(client, session, &turned));
    }

    for (size_t i = 0; i < session->colliders.count; i++) {
        ClientCollider *collider = &session->colliders.items[i];
        if (!collider->is_in_world) continue;
        Vec3 error = sub(collider->drawn_before_replay, pose_between_frames(session, collider).position);
        if (!collider->is_new && !skips && !is_zero(error)) smoothing_add(client, &collider->smoothing, error);
        collider->is_new = false;
    }
    const Pawn *pawn = own_pawn(session);
    if (!pawn) return GAIT_OK;
    if (session->was_turned && !client->keeps_yaw && !client->old_session) client->command.yaw = pawn->state.yaw;
    session->was_turned = client->keeps_yaw = false;
    if (!before->exists) session->smoothing = (Smoothing){0};
    /* A client that was not run has made no wrong guess, but one that ran on without the server has. */
    if (!before->exists || (skips && !session->clock.is_halted) || client->def.no_prediction) return GAIT_OK;
    count_correction(client, &before->state, pawn);
    smoothing_add(client, &session->smoothing, sub(before->drawn, position_between_frames(session, pawn)));
    return GAIT_OK;
}
