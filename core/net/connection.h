/* This file frames the data packets of one connection, alike on both sides. It numbers them, drops repeats, measures
 * the round trip and the loss, and carries three reliable streams. What is left of a packet is its body, which is not
 * reliable: commands one way, and a snapshot the other. All zeros is a new connection. */
#ifndef GAIT_NET_CONNECTION_H
#define GAIT_NET_CONNECTION_H

#include "net/stream.h"

/* They are separate so that a large shape holds up nothing else. Only the server writes to the first. */
typedef enum StreamId { STREAM_WORLD, STREAM_MESSAGES, STREAM_SHAPES, STREAM_COUNT } StreamId;

enum {
    MAX_BODY = GAIT_MAX_PACKET - 8 - STREAM_COUNT * (1 + MAX_ACK_SIZE), /* bytes */
    TIMED_PACKETS = 128
};

typedef struct Connection {
    OutStream out[STREAM_COUNT];
    InStream in[STREAM_COUNT];

    uint16_t sent_number, received_number; /* of the newest packets */
    uint64_t received_bits;                /* bit n: the packet n before the newest has arrived; 0 before the first */
    double received_time;                  /* of the newest */
    double loss_in, loss_out;              /* shares of recent packets */
    bool has_rtt;
    double rtt, rtt_deviation; /* smoothed, in seconds */
    double last_rtt;           /* as the last packet showed it, or -1 if it did not */
    double sent_times[TIMED_PACKETS];
} Connection;

typedef enum Receipt { RECEIPT_FRESH, RECEIPT_REPEATED, RECEIPT_DAMAGED, RECEIPT_NO_MEMORY } Receipt;

/* Reads what follows a packet's kind, and leaves the reader at the body. `limits` are those of stream_read_fragment. */
Receipt connection_read(Connection *connection, Reader *packet, const size_t limits[STREAM_COUNT], double now);

/* Writes a whole packet, with as many fragments as fit beside the body, or with none. */
void connection_write(Connection *connection, Writer *packet, const Bytes *body, bool with_fragments, double now);

/* Whether a stream has something that should not wait for the next body. */
bool connection_is_due(const Connection *connection, double now);

void connection_free(Connection *connection);

#endif
