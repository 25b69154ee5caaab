/* This file makes a client, holds its input and hands out its events. Read gait_client_update first. */
#include "net/client.h"

#include <stdlib.h>

#define MOST_UNCONFIRMED 1.0 /* seconds that it predicts beyond the usual, when no snapshots come */
#define LOSSY 0.002          /* the share of lost packets from which commands are sent earlier */
#define HANDOVER_WAIT 0.5    /* seconds that a new server has to give it a pawn, before the old one is let go */

gait_client *gait_client_create(const gait_client_def *given) {
    gait_client_def def = given ? *given : (gait_client_def){0};
    const double numbers[] = {def.timeout, def.send_rate, def.smoothing};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!isfinite(numbers[i]) || numbers[i] < 0) return NULL;
    if (def.timeout == 0) def.timeout = 10;
    def.send_rate = def.send_rate == 0 ? 30 : clamp(def.send_rate, 10, 240);
    if (def.smoothing == 0) def.smoothing = 0.1;
    gait_client *client = calloc(1, sizeof *client);
    if (!client) return NULL;
    client->def = def;
    client->session = calloc(1, sizeof *client->session);
    if (client->session) return client;
    free(client);
    return NULL;
}

static void destroy_session(ClientSession *session) {
    if (!session) return;
    connection_free(&session->connection);
    free_colliders(session);
    free_details(&session->own);
    for (size_t i = 0; i < session->pawns.count; i++) free_details(&session->pawns.items[i].details);
    for (size_t i = 0; i < session->departed.count; i++) free_details(&session->departed.items[i].details);
    for (size_t i = 0; i < session->frames_kept; i++) gait_saved_pawn_destroy(session->frames[i].state);
    for (size_t i = 0; i < session->sent_messages.count; i++) free(session->sent_messages.items[i].bytes.items);
    free(session->sent_messages.items);
    gait_saved_pawn_destroy(session->server_state);
    gait_world_destroy(session->world);
    void *owned[] = {session->snapshots.items, session->pawns.items, session->departed.items, session->by_id.items,
                     session->near.items,      session->frames,      session->fired.items,    session};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
}

void gait_client_destroy(gait_client *client) {
    if (!client) return;
    destroy_session(client->session);
    destroy_session(client->old_session);
    for (size_t i = 0; i < client->shapes.room; i++) gait_shape_release(client->shapes.entries[i].pointer);
    for (size_t i = client->next_event; i < client->events.count; i++) free(client->events.items[i].owned);
    void *owned[] = {client->shapes.entries,
                     client->events.items,
                     client->event_bytes,
                     client->packet.items,
                     client->body.items,
                     client->record.items,
                     client};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
}

/* Moves the next message, if there is one, from the stream to the events. */
static bool queue_message(gait_client *client) {
    const size_t most = GAIT_MAX_MESSAGE + sizeof(Name);
    InStream *stream = &client->session->connection.in[STREAM_MESSAGES];
    Reader record;
    Name name;
    if (!stream_peek_record(stream, most, &record)) return false;
    Reader value = read_message(&record, name);
    size_t size = reader_left(&value), name_size = strlen(name) + 1;
    bool has_room = !value.failed && ARRAY_RESERVE(&client->events, client->events.count + 1);
    char *bytes = has_room ? malloc(size + name_size) : NULL;
    if (!bytes) {
        client_check(client, value.failed ? GAIT_BAD_DATA : GAIT_NO_MEMORY);
        return false;
    }
    gait_client_event event = {.type = GAIT_CLIENT_MESSAGE, .size = (uint32_t)size};
    event.bytes = memcpy(bytes, value.at, size);
    event.name = memcpy(bytes + size, name, name_size);
    client->events.items[client->events.count++] = (QueuedEvent){event, bytes};
    stream_take_record(stream, &record);
    return true;
}

int32_t gait_client_next_event(gait_client *client, gait_client_event *event) {
    free(client->event_bytes);
    client->event_bytes = NULL;
    if (client->next_event == client->events.count) {
        client->next_event = client->events.count = 0;
        if (!queue_message(client)) return false;
    }
    const QueuedEvent *queued = &client->events.items[client->next_event++];
    *event = queued->event;
    client->event_bytes = queued->owned;
    return true;
}

void gait_client_restart(gait_client *client) {
    ClientSession *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        client_check(client, GAIT_NO_MEMORY);
        return;
    }
    while (queue_message(client)) continue;
    bool is_sound = client->reason != GAIT_CLOSE_PROTOCOL && client->reason != GAIT_CLOSE_NO_MEMORY;
    ClientSession *old = client->session;
    client->session = fresh;
    gait_status status = resend_messages(client, old);
    if (!client->old_session && old->is_playing && is_sound) client->old_session = old;
    else destroy_session(old);
    client->keeps_yaw |= client->old_session && own_pawn(client->old_session);
    client->reason = GAIT_CLOSE_NONE;
    client->close_text[0] = '\0';
    client->closes_to_send = client->last_packets = 0;
    client->has_time = false;
    client_check(client, status);
}

static gait_status advance(gait_client *client, ClientSession *session, int32_t *ticks) {
    *ticks = 0;
    if (!session->is_playing) return GAIT_OK;
    double tick_rate = session->world->def.tick_rate;
    double usual = session->clock.high - session->clock.low + session->clock.margin;
    ClockSettings settings = {.tick_rate = tick_rate,
                              .send_interval = 1 / client->def.send_rate,
                              .snapshot_interval = 1 / session->snapshot_rate,
                              .is_lossy = session->connection.loss_out >= LOSSY,
                              .newest_frame = (double)session->snapshot_frame,
                              .most_ahead =
                                  clamp(usual + MOST_UNCONFIRMED * tick_rate, 0, (double)session->frames_kept - 3)};
    clock_advance(&session->clock, &settings, client->now);
    return predict_due_frames(client, session, ticks);
}

/* Lets go of the old server once the new one plays, and smooths away the difference between the two. The new one
 * has had none of the old one's commands up to `last_unsent`. */
static void finish_handover(gait_client *client, uint64_t last_unsent) {
    ClientSession *session = client->session, *old = client->old_session;
    if (!session->is_playing) client->handover_time = client->now;
    const Pawn *pawn = own_pawn(session), *old_pawn = own_pawn(old);
    if (!session->is_playing || (old_pawn && !pawn && client->now - client->handover_time < HANDOVER_WAIT)) return;
    if (pawn && old_pawn) {
        session->smoothing = old->smoothing;
        smoothing_add(client, &session->smoothing,
                      sub(position_between_frames(old, old_pawn), position_between_frames(session, pawn)));
    }
    for (size_t i = 0; old->last_used_frame && i < old->frames_kept; i++) {
        const PredictedFrame *predicted = &old->frames[i];
        if (predicted->is_sent && predicted->frame > old->last_used_frame && predicted->frame <= last_unsent)
            input_add_presses(&client->carried_presses, &predicted->input);
    }
    draw_present_pawns(session); /* The old server showed them, and they must not blink. */
    destroy_session(old);
    client->old_session = NULL;
}

static gait_status update(gait_client *client, int32_t *ticks) {
    TRY(read_shape_pieces(client));
    TRY(apply_snapshots(client));
    TRY(advance(client, client->session, ticks));
    if (client->old_session) {
        uint64_t last_unsent = *ticks > 0 ? client->old_session->frame : UINT64_MAX;
        int32_t new_ticks = *ticks;
        TRY(advance(client, client->old_session, ticks));
        finish_handover(client, last_unsent);
        if (!client->old_session && new_ticks > *ticks) *ticks = new_ticks;
    }
    return list_drawn_pawns(shown_session(client));
}

int32_t gait_client_update(gait_client *client, double now) {
    int32_t ticks = 0;
    client_set_time(client, now);
    client->now = now;
    if (now - client->heard_time > client->def.timeout)
        gait_client_close(client, GAIT_CLOSE_TIMEOUT, "the server does not answer");
    if (client->reason) return 0;
    gait_status status = update(client, &ticks);
    client_check(client, status);
    if (status != GAIT_OK) client->session->is_playing = false; /* It may be half changed, and is not to be drawn. */
    if (ticks > 0) {
        command_clear_presses(&client->command);
        client->pressed_buttons = 0;
    }
    return ticks;
}

int32_t gait_client_get_state(const gait_client *client) {
    if (client->reason) return GAIT_CLIENT_CLOSED;
    if (shown_session(client)->is_playing) return GAIT_CLIENT_PLAYING;
    return client->session->has_answer ? GAIT_CLIENT_LOADING : GAIT_CLIENT_CONNECTING;
}

int32_t gait_client_close_reason(const gait_client *client) { return (int32_t)client->reason; }
const char *gait_client_close_text(const gait_client *client) { return client->close_text; }
const char *gait_client_error(const gait_client *client) { return client->error.message; }
gait_world *gait_client_world(gait_client *client) { return shown_session(client)->world; }

static double finite_or_zero(double number) { return isfinite(number) ? number : 0; }

void gait_client_move(gait_client *client, double forward, double right, double up) {
    client->command.steer = (Vec3){0, 0, 0};
    client->command.move = (Vec3){clamp(finite_or_zero(forward), -1, 1), clamp(finite_or_zero(right), -1, 1),
                                  clamp(finite_or_zero(up), -1, 1)};
}

void gait_client_steer(gait_client *client, double x, double y, double z) {
    /* Only the direction of a long vector counts, so one that the world would refuse is shortened. */
    const double longest = 1e6;
    Vec3 way = {finite_or_zero(x), finite_or_zero(y), finite_or_zero(z)};
    double size = greater(greater(fabs(way.x), fabs(way.y)), fabs(way.z));
    client->command.steer = size > longest ? scale(way, longest / size) : way;
    client->command.move = (Vec3){0, 0, 0};
}

int32_t gait_client_act(gait_client *client, const char *name, int32_t on) {
    const gait_world *world = gait_client_world(client);
    int index;
    if (!world) return FAIL(&client->error, GAIT_NOT_FOUND, "the server has not told its actions yet");
    gait_status status = actions_find(&world->actions, name, &index, &client->error);
    if (status != GAIT_OK) return (int32_t)status;
    uint32_t bit = 1U << index;
    gait_command *command = &client->command;
    command->held_actions = on ? command->held_actions | bit : command->held_actions & ~bit;
    if (on) command->pressed_actions |= bit;
    return GAIT_OK;
}

void gait_client_drop(gait_client *client) { client->command.drop = true; }

void gait_client_set_yaw(gait_client *client, double yaw) {
    yaw = finite_or_zero(yaw);
    client->keeps_yaw |= yaw != client->command.yaw && !client->session->is_own_placed;
    client->command.yaw = yaw;
}

double gait_client_get_yaw(const gait_client *client) { return client->command.yaw; }
void gait_client_set_pitch(gait_client *client, double pitch) { client->pitch = finite_or_zero(pitch); }

void gait_client_set_buttons(gait_client *client, uint32_t buttons) {
    client->pressed_buttons |= buttons & ~client->buttons;
    client->buttons = buttons;
}

void gait_client_jump(gait_client *client) {
    client->command.jump = true;
    client->command.stop_jump = false;
}

void gait_client_stop_jump(gait_client *client) { client->command.stop_jump = true; }
void gait_client_crouch(gait_client *client, int32_t on) { client->command.crouch = on != 0; }
void gait_client_get_command(const gait_client *client, gait_command *command) { *command = client->command; }

void gait_client_set_command(gait_client *client, const gait_command *command) {
    gait_client_set_yaw(client, command->yaw);
    double yaw = client->command.yaw;
    client->command = *command;
    client->command.yaw = yaw;
}

void gait_client_get_stats(const gait_client *client, gait_client_stats *stats) {
    const ClientSession *session = shown_session(client);
    *stats = client->stats;
    stats->rtt = session->connection.rtt;
    stats->loss = session->connection.loss_out;
    stats->silence = greater(client->now - client->heard_time, 0);
    stats->missing_shapes = client->session->wanted_shapes.count;
    if (!session->world) return;
    stats->tick = session->frame + (uint64_t)session->tick_offset;
    stats->server_tick = session->snapshot_frame + (uint64_t)session->tick_offset;
    stats->tick_rate = session->world->def.tick_rate;
    stats->timescale = session->timescale;
    stats->pawns_tick = greater(session->clock.drawn + (double)session->tick_offset, 0);
    stats->colliders_tick = greater(colliders_frame(session) + (double)session->tick_offset, 0);
}
