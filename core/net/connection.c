#include "net/connection.h"

/* After the header comes a list of parts, each after a tag. A fragment's and an acknowledgement's tags add the stream's
 * id to these. */
enum { TAG_BODY = 0, TAG_FRAGMENT = 1, TAG_ACK = TAG_FRAGMENT + STREAM_COUNT, TAG_COUNT = TAG_ACK + STREAM_COUNT };

enum {
    NO_DELAY = 255,    /* in place of the milliseconds since the acknowledged packet arrived */
    LOSS_STEPS = 500,  /* to a loss of everything */
    LOSS_MEMORY = 200, /* packets */
    LOSS_LAG = 16,     /* packets that may overtake one before it counts as lost */
    MAX_REPEATS = 400  /* bytes of small fragments in a packet */
};

#define ACK_WAIT 0.1 /* seconds that the other side may take to send its next packet, with some to spare */

static double timeout_of(const Connection *connection) {
    const double first_guess = 0.3;
    return ACK_WAIT + (connection->has_rtt ? connection->rtt + 4 * connection->rtt_deviation : first_guess);
}

/* Notes that the packet has arrived. It is false if it had before, or is too old to tell. */
static bool note_arrival(Connection *connection, uint16_t number, double now) {
    uint16_t ahead = (uint16_t)(number - connection->received_number), behind = (uint16_t)-ahead;
    if (!connection->received_bits) {
        connection->received_bits = UINT64_MAX;
    } else if (ahead == 0 || ahead > INT16_MAX) {
        if (behind >= 64 || connection->received_bits >> behind & 1) return false;
        connection->received_bits |= (uint64_t)1 << behind;
        return true;
    } else {
        for (unsigned i = 0; i < ahead && i < 64; i++) {
            bool is_lost = !(connection->received_bits >> LOSS_LAG & 1);
            connection->loss_in += (is_lost - connection->loss_in) / LOSS_MEMORY;
            connection->received_bits <<= 1;
        }
        connection->received_bits |= 1;
    }
    connection->received_number = number;
    connection->received_time = now;
    return true;
}

/* The weights are those of TCP, in RFC 6298. */
static void measure_rtt(Connection *connection, uint16_t acknowledged, unsigned delay, double now) {
    connection->last_rtt = -1;
    if (delay == NO_DELAY || (uint16_t)(connection->sent_number - acknowledged) >= TIMED_PACKETS) return;
    const double longest = 5;
    double rtt = clamp(now - connection->sent_times[acknowledged % TIMED_PACKETS] - delay / 1000.0, 0, longest);
    if (!connection->has_rtt) connection->rtt = rtt;
    connection->last_rtt = rtt;
    rtt = lesser(rtt, 2 * connection->rtt + ACK_WAIT); /* A stall makes a few packets seem to have taken seconds. */
    connection->rtt_deviation += (fabs(rtt - connection->rtt) - connection->rtt_deviation) / 4;
    connection->rtt += (rtt - connection->rtt) / 8;
    connection->has_rtt = true;
}

Receipt connection_read(Connection *connection, Reader *packet, const size_t limits[STREAM_COUNT], double now) {
    uint16_t number = read_u16(packet), acknowledged = read_u16(packet);
    unsigned delay = read_u8(packet), loss = read_u8(packet);
    if (packet->failed) return RECEIPT_DAMAGED;
    if (!note_arrival(connection, number, now)) return RECEIPT_REPEATED;
    measure_rtt(connection, acknowledged, delay, now);
    connection->loss_out = (double)loss / LOSS_STEPS;
    for (unsigned tag; (tag = read_u8(packet)) != TAG_BODY;) {
        if (tag >= TAG_COUNT) return RECEIPT_DAMAGED;
        if (tag >= TAG_ACK) stream_read_ack(&connection->out[tag - TAG_ACK], packet);
        else if (limits[tag - TAG_FRAGMENT] == 0) return RECEIPT_DAMAGED;
        else if (!stream_read_fragment(&connection->in[tag - TAG_FRAGMENT], packet, limits[tag - TAG_FRAGMENT]))
            return RECEIPT_NO_MEMORY;
    }
    return packet->failed ? RECEIPT_DAMAGED : RECEIPT_FRESH;
}

void connection_write(Connection *connection, Writer *packet, const Bytes *body, bool with_fragments, double now) {
    double delay = connection->received_bits ? (now - connection->received_time) * 1000 + 0.5 : NO_DELAY;
    connection->sent_times[++connection->sent_number % TIMED_PACKETS] = now;
    write_u8(packet, PACKET_DATA);
    write_u16(packet, connection->sent_number);
    write_u16(packet, connection->received_number);
    write_u8(packet, (unsigned)clamp(delay, 0, NO_DELAY));
    write_u8(packet, (unsigned)lesser(connection->loss_in * LOSS_STEPS + 0.5, UINT8_MAX));
    for (unsigned id = 0; id < STREAM_COUNT; id++) {
        if (!connection->in[id].acks_owed) continue;
        write_u8(packet, TAG_ACK + id);
        stream_write_ack(&connection->in[id], packet);
    }

    /* Small fragments are repeated only beside a body, or a download would repeat them in each of its packets. */
    size_t body_size = body ? body->count : 0;
    PacketRoom room = {GAIT_MAX_PACKET - packet->bytes->count - 1 - body_size, body_size ? MAX_REPEATS : 0, now,
                       timeout_of(connection)};
    for (unsigned id = 0; id < STREAM_COUNT && with_fragments; id++)
        stream_write_fragments(&connection->out[id], packet, (uint8_t)(TAG_FRAGMENT + id), &room);
    write_u8(packet, TAG_BODY);
    if (body_size) write_bytes(packet, body->items, body_size);
}

bool connection_is_due(const Connection *connection, double now) {
    for (unsigned id = 0; id < STREAM_COUNT; id++)
        if (stream_backlog(&connection->out[id]) && stream_is_due(&connection->out[id], now, timeout_of(connection)))
            return true;
    return false;
}

void connection_free(Connection *connection) {
    for (unsigned id = 0; id < STREAM_COUNT; id++) stream_free(&connection->out[id], &connection->in[id]);
}
