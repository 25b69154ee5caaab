/* This file has a player's life: its hello, the packets that it sends, its messages, and its end. */
#include "net/host.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PACKET_RATE = 500,     /* a second, and as many at once */
    FLOOD_PACKETS = 5000,  /* dropped for coming too fast, beyond PACKET_RATE more a second, close a player */
    MAX_BACKLOG = 4 << 20, /* bytes of messages to a player */
    MAX_MESSAGE_RECORD = GAIT_MAX_MESSAGE + GAIT_MAX_NAME + 32,
    MAX_REQUEST_BYTES = 65536, /* of requests for shapes that are waiting */
    LAST_PACKETS = 8           /* of messages, that go before a close */
};

#define BURST_SECONDS 2     /* of the limits on messages, that may be used at once */
#define RESTART_SECONDS 0.5 /* for which the last input is held after a restart */
#define LONGEST_HOLD 0.5    /* seconds that a message may wait for its tick */

static void start_session(gait_player *player, double now) {
    const gait_host_def *def = &player->host->def;
    player->session = (PlayerSession){.packets = {PACKET_RATE, now},
                                      .dropped_packets = {FLOOD_PACKETS, now},
                                      .messages = {def->message_rate * BURST_SECONDS, now},
                                      .message_bytes = {def->message_bandwidth * BURST_SECONDS, now},
                                      .download = {0, now},
                                      .heard_time = now,
                                      .heard_frame = player->host->frame};
}

static void end_session(PlayerSession *session) {
    connection_free(&session->connection);
    for (size_t i = 0; i < SNAPSHOTS_KEPT; i++) free(session->sent[i].pawns.items);
    if (session->shape) session->shape->users--;
    free(session->inputs);
    free(session->pawns.items);
    free(session->colliders.items);
}

gait_player *gait_player_create(gait_host *host, void *user, double now) {
    /* Multiples of the golden ratio spread any number of phases evenly. */
    const double golden = 0.6180339887498949;
    size_t count = host->players.count + 1;
    gait_player *player = NULL;
    if (ARRAY_RESERVE(&host->players, count) && ARRAY_RESERVE(&host->waiting, count)) player = malloc(sizeof *player);
    if (!player) return NULL;
    double phase = golden * host->players_made++;
    *player = (gait_player){host,
                            user,
                            host->players.count,
                            .phase = phase - floor(phase),
                            .turn = FIRST_TURN,
                            .view_distance = host->def.view_distance};
    start_session(player, now);
    return host->players.items[host->players.count++] = player;
}

static void stop_waiting(gait_host *host, size_t index) {
    host->waiting.items[index]->is_waiting = false;
    host->waiting.items[index] = host->waiting.items[--host->waiting.count];
}

static void start_waiting(gait_player *player) {
    if (!player->is_waiting) player->host->waiting.items[player->host->waiting.count++] = player;
    player->is_waiting = true;
}

void gait_player_destroy(gait_player *player) {
    if (!player) return;
    gait_host *host = player->host;
    gait_player_set_pawn(player, (gait_pawn){0});
    for (size_t i = 0; player->is_waiting; i++) {
        if (host->waiting.items[i] != player) continue;
        stop_waiting(host, i);
        if (host->next_waiting > i) host->next_waiting = i;
    }
    host->players.items[player->index] = host->players.items[--host->players.count];
    host->players.items[player->index]->index = player->index;
    end_session(&player->session);
    free(player);
}

void gait_player_restart(gait_player *player, double now) {
    /* The pawn goes on as it was while the new client gets ready, and still stops if that is silent. */
    HeldInput held = player->session.held;
    if (held.ticks_left) held.ticks_left = world_ticks_in(player->host->world, RESTART_SECONDS) + 1;
    end_session(&player->session);
    start_session(player, now);
    player->session.held = held;
}

static void send_bytes(gait_player *player, const void *packet, size_t size) {
    player->totals.packets_out++;
    player->totals.bytes_out += size;
    player->host->def.send(player->user, packet, size);
}

bool player_send_packet(gait_player *player, const Bytes *body, bool with_fragments) {
    gait_host *host = player->host;
    Writer packet = writer_over(&host->packet);
    connection_write(&player->session.connection, &packet, body, with_fragments, host->now);
    if (packet.ran_out) return false;
    player->session.download.tokens -= (double)(host->packet.count - (body ? body->count : 0));
    send_bytes(player, host->packet.items, host->packet.count);
    return true;
}

void gait_player_close(gait_player *player, gait_close_reason reason, const char *text) {
    PlayerSession *session = &player->session;
    session->owes_ready = session->owes_closed = false;
    if (session->is_closed) return;
    session->is_closed = true;
    if (!session->has_spoken) return;
    for (int i = 0; i < LAST_PACKETS && session->is_ready && connection_is_due(&session->connection, player->host->now);
         i++)
        player_send_packet(player, NULL, true);
    uint8_t packet[GAIT_MAX_PACKET];
    /* A client that moves is told which commands and messages were used, and gives the next server the others. */
    char used[48];
    snprintf(used, sizeof used, "%" PRIu64 " %" PRIu64, session->pawn_frame, session->messages_taken);
    size_t size = write_close(packet, reason, reason == GAIT_CLOSE_MOVED ? used : text);
    for (int i = 0; i < CLOSE_COPIES; i++) send_bytes(player, packet, size);
}

void gait_player_hold(gait_player *player, bool on) { player->session.is_on_hold = on; }

void player_fail(gait_player *player, gait_close_reason reason, const char *text) {
    PlayerSession *session = &player->session;
    if (session->is_closed) return;
    gait_player_close(player, reason, text);
    session->owes_closed = true;
    session->reason = reason;
    copy_close_text(session->text, text);
    start_waiting(player);
}

void gait_player_quit(gait_player *player) {
    PlayerSession *session = &player->session;
    if (session->is_closed) return;
    session->reason = GAIT_CLOSE_QUIT;
    session->is_closed = session->owes_closed = true;
    start_waiting(player);
}

static void read_hello(gait_player *player, Reader *packet) {
    PlayerSession *session = &player->session;
    Hello hello, own = own_hello();
    if (session->is_ready) return;
    read_bytes(packet, &hello, sizeof hello);
    if (packet->failed) {
        player_fail(player, GAIT_CLOSE_PROTOCOL, "the hello is cut short");
    } else if (memcmp(&hello, &own, sizeof own) != 0) {
        gait_error error;
        error_set(&error, GAIT_BAD_DATA,
                  "the client and the server are different versions of gait: the client has protocol %u and rules %u, "
                  "and the server, gait %s, has protocol %u and rules %u",
                  hello.protocol, hello.rules, gait_version(), own.protocol, own.rules);
        player_fail(player, GAIT_CLOSE_RULES, error.message);
    } else if (!(session->inputs = calloc(player->host->frames_kept, sizeof *session->inputs))) {
        player_fail(player, GAIT_CLOSE_NO_MEMORY, "the server is out of memory");
    } else {
        for (size_t i = 0; i < player->host->frames_kept; i++) session->inputs[i].state_hash = -1;
        session->is_ready = session->owes_ready = true;
        start_waiting(player);
    }
}

static void read_data(gait_player *player, Reader *packet, double now) {
    static const size_t LIMITS[STREAM_COUNT] = {
        [STREAM_MESSAGES] = 2 * MAX_MESSAGE_RECORD, [STREAM_SHAPES] = MAX_REQUEST_BYTES};
    PlayerSession *session = &player->session;
    /* The client's clock cannot start until a snapshot has answered one of its packets. */
    if (!session->connection.received_bits) session->next_snapshot_time = -INFINITY;
    Receipt receipt = connection_read(&session->connection, packet, LIMITS, now);
    if (receipt == RECEIPT_FRESH && reader_left(packet) > 0) {
        player_acknowledge_snapshot(player, read_u16(packet));
        player_read_commands(player, packet);
    }
    if (receipt == RECEIPT_NO_MEMORY) player_fail(player, GAIT_CLOSE_NO_MEMORY, "the server is out of memory");
    else if (receipt == RECEIPT_DAMAGED || packet->failed)
        player_fail(player, GAIT_CLOSE_PROTOCOL, "a packet is damaged");
    if (stream_waiting(&session->connection.in[STREAM_MESSAGES])) start_waiting(player);
}

void gait_player_receive(gait_player *player, const void *bytes, size_t size, double now) {
    PlayerSession *session = &player->session;
    if (session->is_closed) return;
    player->totals.packets_in++;
    player->totals.bytes_in += size;
    session->has_spoken = true;
    bucket_fill(&session->packets, now, PACKET_RATE, PACKET_RATE);
    if (session->packets.tokens < 1) {
        bucket_fill(&session->dropped_packets, now, PACKET_RATE, FLOOD_PACKETS);
        if (--session->dropped_packets.tokens < 0) player_fail(player, GAIT_CLOSE_FLOOD, "too many packets");
        return;
    }
    session->packets.tokens--;
    session->heard_time = now;
    session->heard_frame = player->host->frame;

    Reader packet = reader_of(bytes, size);
    unsigned kind = size <= GAIT_MAX_PACKET ? read_u8(&packet) : 0;
    if (kind == PACKET_HELLO) {
        read_hello(player, &packet);
    } else if (kind == PACKET_DATA) {
        if (session->is_ready) read_data(player, &packet, now); /* Otherwise it is from before a restart. */
    } else if (kind == PACKET_CLOSE) {
        /* Only the server may say that a player was kicked or replaced. */
        gait_close_reason reason = read_close(&packet, session->text);
        bool is_clients =
            reason == GAIT_CLOSE_TIMEOUT || reason == GAIT_CLOSE_PROTOCOL || reason == GAIT_CLOSE_NO_MEMORY;
        gait_player_quit(player);
        if (is_clients) session->reason = reason;
    } else {
        player_fail(player, GAIT_CLOSE_PROTOCOL, "a packet is too large, or of no known kind");
    }
}

gait_status gait_player_send(gait_player *player, const char *name, const void *value, size_t size) {
    gait_error *error = &player->host->world->error;
    TRY(check_message(error, name, value, size));
    if (stream_backlog(&player->session.connection.out[STREAM_MESSAGES]) > MAX_BACKLOG)
        player_fail(player, GAIT_CLOSE_SLOW, "the client does not take its messages");
    if (player->session.is_closed) return GAIT_OK;
    Writer writer = writer_over(&player->host->record);
    write_message(&writer, name, value, size);
    return player_add_record(player, STREAM_MESSAGES, &writer) ? GAIT_OK : FAIL_NO_MEMORY(error);
}

/* The world's tick at a frame, which is clamped to the present. */
static double tick_of_frame(const gait_host *host, double frame) {
    return greater((double)host->world->tick - greater((double)host->frame - frame, 0), 0);
}

/* Fills in the event if the player has a message whose time has come. */
static bool take_message(gait_player *player, gait_host_event *event) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    InStream *stream = &session->connection.in[STREAM_MESSAGES];
    Reader record;
    if (session->is_closed && !(session->owes_closed && session->reason == GAIT_CLOSE_QUIT)) return false;
    if (session->is_on_hold || !stream_peek_record(stream, MAX_MESSAGE_RECORD, &record)) return false;
    double size = (double)reader_left(&record), frame = (double)read_varint(&record, GAIT_MAX_TICK);
    double wait = (frame - (double)host->frame) * host->world->dt;
    if (wait > 0 && wait <= LONGEST_HOLD * host->timescale && !session->is_closed) return false;
    bucket_fill(&session->messages, host->now, host->def.message_rate,
                greater(host->def.message_rate * BURST_SECONDS, 1));
    bucket_fill(&session->message_bytes, host->now, host->def.message_bandwidth,
                host->def.message_bandwidth * BURST_SECONDS);
    /* The client has been told that these have arrived, so those of one that has quit cannot be left behind. */
    if ((session->messages.tokens < 1 || session->message_bytes.tokens < 0) && !session->is_closed) return false;
    session->messages.tokens--;
    session->message_bytes.tokens -= size;

    event->pawns_tick = tick_of_frame(host, frame - (double)read_varint(&record, UINT32_MAX) / TIME_STEPS);
    event->colliders_tick = tick_of_frame(host, frame - (double)read_varint(&record, UINT32_MAX) / TIME_STEPS);
    Reader value = read_message(&record, host->event_text);
    Writer copy = writer_over(&host->message);
    if (!value.failed) write_bytes(&copy, value.at, reader_left(&value));
    if (value.failed) player_fail(player, GAIT_CLOSE_PROTOCOL, "a message is damaged or too large");
    if (copy.ran_out) player_fail(player, GAIT_CLOSE_NO_MEMORY, "the server is out of memory");
    if (value.failed || copy.ran_out) return false;
    stream_take_record(stream, &record);
    session->messages_taken++;
    event->type = GAIT_HOST_MESSAGE;
    event->name = host->event_text;
    event->value = host->message.items;
    event->value_size = host->message.count;
    return true;
}

static bool take_event(gait_player *player, gait_host_event *event) {
    PlayerSession *session = &player->session;
    *event = (gait_host_event){GAIT_HOST_READY, player, player->user};
    if (session->owes_ready) {
        session->owes_ready = false;
        return true;
    }
    if (take_message(player, event)) return true;
    if (!session->owes_closed) return false;
    session->owes_closed = false;
    copy_close_text(player->host->event_text, session->text);
    *event = (gait_host_event){GAIT_HOST_CLOSED, player, player->user, .reason = session->reason,
                               .text = player->host->event_text};
    return true;
}

bool gait_host_next_event(gait_host *host, gait_host_event *event) {
    while (host->next_waiting < host->waiting.count) {
        gait_player *player = host->waiting.items[host->next_waiting];
        if (take_event(player, event)) return true;
        const PlayerSession *session = &player->session;
        if (!session->is_closed && stream_waiting(&session->connection.in[STREAM_MESSAGES])) host->next_waiting++;
        else stop_waiting(host, host->next_waiting);
    }
    host->next_waiting = 0;
    return false;
}

gait_status gait_player_set_pawn(gait_player *player, gait_pawn handle) {
    gait_host *host = player->host;
    PawnExtras *extras = NULL, *old = host_find_extras(host, player->pawn);
    if (handle.id) TRY(host_need_extras(host, handle, &extras));
    if (extras == old) return GAIT_OK;
    if (extras && extras->player)
        return FAIL(&host->world->error, GAIT_INVALID, "pawn %u already belongs to another player", handle.id);
    const Pawn *pawn = player_pawn(player);
    Input input;
    HeldInput last = player->session.held;
    last.ticks_left = last.ticks_left > 0;
    if (pawn && next_held_input(&last, &input)) input_apply(&input, host->world, pawn, player->turn);
    if (old) old->player = NULL;
    player->pawn = extras ? handle : (gait_pawn){0};
    player->turn = next_turn(player->turn);
    if (!extras) return GAIT_OK;
    extras->player = player;
    extras->pitch = player->session.pitch;
    player->pawn_turns = player_pawn(player)->turns;
    return GAIT_OK;
}

gait_status gait_player_set_view_distance(gait_player *player, double distance) {
    TRY(check_number(&player->host->world->error, "view_distance", distance, 0, GAIT_MAX_COORDINATE));
    player->view_distance = distance;
    return GAIT_OK;
}

gait_player_info gait_player_describe(const gait_player *player) {
    const gait_host *host = player->host;
    const PlayerSession *session = &player->session;
    gait_player_info info = player->totals;
    info.pawn = player_pawn(player) ? player->pawn : (gait_pawn){0};
    info.view_distance = player->view_distance;
    info.pitch = session->pitch;
    info.buttons = session->buttons;
    info.pawns_tick = tick_of_frame(host, (double)host->frame - session->view_delay);
    info.colliders_tick = (double)host->world->tick;
    info.is_ready = session->is_ready;
    info.is_closed = session->is_closed;
    info.rtt = session->connection.rtt;
    info.loss = session->connection.loss_out;
    info.silence = greater(host->now - session->heard_time, 0);
    info.pawns_in_view = session->pawn_count;
    info.colliders_in_view = session->colliders.count;
    return info;
}
