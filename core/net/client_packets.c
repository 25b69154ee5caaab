/* This file reads the packets that come to a client, and writes those that it sends: hellos, commands and messages. */
#include "net/client.h"

#include <stdlib.h>

#define HELLO_INTERVAL 0.1 /* seconds */
#define KEEP_MESSAGES 5    /* seconds for which a copy of each is kept, at least */

enum {
    MAX_KEPT_MESSAGES = 4096,
    PACKET_RATE = 300,                     /* a second at most, which keeps well under the server's limit */
    COMMANDS_HEADER = 24 + 2 * MAX_HASHES, /* bytes at most in a body before its bits */
    PACKET_BURST = 100,
    MAX_BACKLOG = 1 << 20,   /* bytes of messages to the server */
    MAX_UNREAD = 8 << 20,    /* bytes of messages from it */
    MAX_UNAPPLIED = 1 << 30, /* bytes of records, or of shapes */
    LAST_PACKETS = 8         /* of messages, that go before a close */
};

void client_set_time(gait_client *client, double now) {
    if (!client->has_time) {
        client->heard_time = client->next_send_time = client->now = now;
        client->packets = (TokenBucket){PACKET_BURST, now};
    }
    client->has_time = true;
}

void gait_client_close(gait_client *client, int32_t reason, const char *text) {
    if (client->reason) return;
    client->reason = gait_close_reason_name((gait_close_reason)reason) ? (gait_close_reason)reason : GAIT_CLOSE_QUIT;
    copy_close_text(client->close_text, text);
    client->closes_to_send = CLOSE_COPIES;
    client->last_packets = client->reason == GAIT_CLOSE_QUIT ? LAST_PACKETS : 0;
}

void client_check(gait_client *client, gait_status status) {
    if (status == GAIT_NO_MEMORY) gait_client_close(client, GAIT_CLOSE_NO_MEMORY, "the client is out of memory");
    else if (status != GAIT_OK) gait_client_close(client, GAIT_CLOSE_PROTOCOL, "the server sent something damaged");
}

void gait_client_receive(gait_client *client, const void *bytes, size_t size, double now) {
    static const size_t LIMITS[STREAM_COUNT] = {MAX_UNAPPLIED, MAX_UNREAD, MAX_UNAPPLIED};
    ClientSession *session = client->session;
    if (client->reason) return;
    client_set_time(client, now);
    client->heard_time = now;
    client->stats.packets_in++;
    client->stats.bytes_in += size;
    Reader packet = reader_of(bytes, size);
    unsigned kind = size <= GAIT_MAX_PACKET ? read_u8(&packet) : 0;
    if (kind == PACKET_CLOSE) {
        client->reason = read_close(&packet, client->close_text);
        if (client->reason != GAIT_CLOSE_MOVED) return;
        char *rest;
        session->last_used_frame = strtoull(client->close_text, &rest, 10);
        session->messages_used = strtoull(rest, NULL, 10);
        client->reason = GAIT_CLOSE_NONE;
        client->close_text[0] = '\0';
        return;
    }
    Receipt receipt =
        kind == PACKET_DATA ? connection_read(&session->connection, &packet, LIMITS, now) : RECEIPT_DAMAGED;
    if (receipt == RECEIPT_DAMAGED) client_check(client, GAIT_BAD_DATA);
    if (receipt == RECEIPT_NO_MEMORY) client_check(client, GAIT_NO_MEMORY);
    if (receipt != RECEIPT_FRESH) return;
    if (!session->has_answer) client->next_send_time = now;
    session->has_answer = true;
    if (reader_left(&packet) > 0) client_check(client, receive_snapshot(client, &packet, now));
}

static void write_delay(Writer *writer, const ClientSession *session, double frame) {
    write_varint(writer, (uint64_t)clamp(((double)session->frame - frame) * TIME_STEPS + 0.5, 0, UINT32_MAX));
}

/* Writes the newest commands, oldest first: all that have not been sent, and those that may still be in time. */
static void write_commands(ClientSession *session, Writer *body) {
    uint64_t newest = session->frame, useful = (uint64_t)session->clock.margin + 2;
    size_t count = 0, hash_count = 0;
    for (; session->is_playing && count < MAX_COMMANDS && count < newest; count++) {
        const PredictedFrame *predicted = predicted_frame(session, newest - count);
        if (predicted->frame != newest - count || !predicted->is_sent) break;
        if (predicted->frame <= session->snapshot_frame) break;
        if (count >= useful && predicted->frame <= session->sent_frames[0]) break;
        bool is_recent = predicted->frame > session->sent_frames[1]; /* Each hash goes in two packets. */
        if (hash_count == count && count < MAX_HASHES && is_recent && predicted->has_state) hash_count++;
    }
    uint8_t bytes[MAX_BODY];
    const size_t most = MAX_BODY - COMMANDS_HEADER - MAX_INPUT_BYTES - BITS_SLACK;
    BitWriter bits;
    for (;; count -= (count + 3) / 4) {
        bits = (BitWriter){bytes};
        const Input *previous = &(Input){0};
        for (size_t age = count; age-- > 0 && bits_size(&bits) <= most;) {
            const Input *input = &predicted_frame(session, newest - age)->input;
            put_input(&bits, input, previous);
            previous = input;
        }
        if (bits_size(&bits) <= most) break;
    }
    write_u8(body, (unsigned)count);
    if (count == 0) return;
    if (newest != session->sent_frames[0]) session->sent_frames[1] = session->sent_frames[0];
    session->sent_frames[0] = newest;
    write_varint(body, newest);
    write_delay(body, session, session->clock.drawn);
    write_varint(body, hash_count);
    for (size_t age = 0; age < hash_count; age++) write_u16(body, predicted_frame(session, newest - age)->hash);
    write_bytes(body, bytes, bits_size(&bits));
}

/* Leaves the packet empty if none is due. */
static void write_packet(gait_client *client, Writer *packet, double now) {
    ClientSession *session = client->session;
    /* A packet may go a little early, or one whose time falls just after a frame's would wait for the whole next one.
     */
    double interval = session->has_answer ? 1 / client->def.send_rate : HELLO_INTERVAL;
    bool is_time = now >= client->next_send_time - interval / 4;
    if (is_time) client->next_send_time = greater(client->next_send_time, now - interval / 2) + interval;
    if (!session->has_answer) {
        Hello hello = own_hello();
        if (!is_time) return;
        write_u8(packet, PACKET_HELLO);
        write_bytes(packet, &hello, sizeof hello);
    } else if (is_time || client->is_urgent) {
        Writer body = writer_over(&client->body);
        write_u16(&body, session->applied_snapshot);
        write_commands(session, &body);
        client->is_urgent = false;
        packet->ran_out = body.ran_out;
        if (!body.ran_out) connection_write(&session->connection, packet, &client->body, true, now);
    } else if (connection_is_due(&session->connection, now)) {
        connection_write(&session->connection, packet, NULL, true, now);
    }
}

size_t gait_client_next_packet(gait_client *client, void *bytes, double now) {
    Connection *connection = &client->session->connection;
    Writer packet = writer_over(&client->packet);
    client_set_time(client, now);
    bucket_fill(&client->packets, now, PACKET_RATE, PACKET_BURST);
    if (!client->reason) client_check(client, ask_for_shapes(client));
    if (!client->reason) {
        if (client->packets.tokens >= 1) write_packet(client, &packet, now);
    } else if (client->last_packets > 0 && client->session->has_answer && connection_is_due(connection, now)) {
        client->last_packets--;
        connection_write(connection, &packet, NULL, true, now);
    } else if (client->closes_to_send > 0) {
        uint8_t close[GAIT_MAX_PACKET];
        client->closes_to_send--;
        write_bytes(&packet, close, write_close(close, client->reason, client->close_text));
    }
    if (packet.ran_out) client_check(client, GAIT_NO_MEMORY);
    if (packet.ran_out || client->packet.count == 0) return 0;
    client->packets.tokens--;
    client->stats.packets_out++;
    client->stats.bytes_out += client->packet.count;
    memcpy(bytes, client->packet.items, client->packet.count);
    return client->packet.count;
}

uint32_t gait_client_unacknowledged(const gait_client *client) {
    return (uint32_t)stream_backlog(&client->session->connection.out[STREAM_MESSAGES]);
}

/* A server uses a message soon after it has acknowledged it, so an old one is needed only while some are not. */
static void forget_old_messages(gait_client *client) {
    ClientSession *session = client->session;
    SentMessage *sent = session->sent_messages.items;
    double oldest = gait_client_unacknowledged(client) ? -INFINITY : client->now - KEEP_MESSAGES;
    size_t count = 0;
    for (; count < session->sent_messages.count; count++) {
        bool is_full = session->sent_message_bytes > 2 * (size_t)MAX_BACKLOG ||
                       session->sent_messages.count - count > MAX_KEPT_MESSAGES;
        if (sent[count].time >= oldest && !is_full) break;
        session->sent_message_bytes -= sent[count].bytes.count;
        free(sent[count].bytes.items);
    }
    session->sent_messages.count -= count;
    session->messages_forgotten += count;
    if (count > 0) memmove(sent, sent + count, session->sent_messages.count * sizeof *sent);
}

/* Takes over `message`, which holds a name and a value. */
static gait_status queue_for_server(gait_client *client, Bytes message) {
    ClientSession *session = client->session;
    forget_old_messages(client);
    Writer record = writer_over(&client->record);
    write_varint(&record, session->is_playing ? session->frame : 0);
    write_delay(&record, session, session->clock.drawn);
    /* A client that predicts nothing has no colliders, and so draws no pawn ahead with its carrier. */
    write_delay(&record, session, client->def.no_prediction ? session->clock.drawn : colliders_frame(session));
    write_bytes(&record, message.items, message.count);
    if (record.ran_out || !ARRAY_RESERVE(&session->sent_messages, session->sent_messages.count + 1) ||
        !stream_add_record(&session->connection.out[STREAM_MESSAGES], client->record.items, client->record.count)) {
        free(message.items);
        return FAIL_NO_MEMORY(&client->error);
    }
    session->sent_messages.items[session->sent_messages.count++] = (SentMessage){client->now, message};
    session->sent_message_bytes += message.count;
    client->is_urgent = true;
    return GAIT_OK;
}

gait_status resend_messages(gait_client *client, ClientSession *old) {
    for (size_t i = 0; old->last_used_frame && i < old->sent_messages.count; i++) {
        if (old->messages_forgotten + i < old->messages_used) continue;
        SentMessage *sent = &old->sent_messages.items[i];
        Bytes message = sent->bytes;
        sent->bytes = (Bytes){0};
        TRY(queue_for_server(client, message));
    }
    return GAIT_OK;
}

static gait_status send_message(gait_client *client, const char *name, const void *value, size_t size) {
    TRY(check_message(&client->error, name, value, size));
    if (client->reason) return FAIL(&client->error, GAIT_INVALID, "the connection is closed");
    if (gait_client_unacknowledged(client) > MAX_BACKLOG)
        return FAIL(&client->error, GAIT_INVALID, "too many messages are waiting for the server: the limit is %d bytes",
                    MAX_BACKLOG);
    Bytes message = {0};
    Writer writer = writer_over(&message);
    write_message(&writer, name, value, size);
    if (!writer.ran_out) return queue_for_server(client, message);
    free(message.items);
    return FAIL_NO_MEMORY(&client->error);
}

int32_t gait_client_send(gait_client *client, const char *name, const void *value, size_t size) {
    return (int32_t)send_message(client, name, value, size);
}
