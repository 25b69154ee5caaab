/* This file makes a reliable, ordered stream of records out of packets that may be lost, repeated or reordered.
 *
 * The sender cuts its bytes into numbered fragments, and sends each again until the receiver has acknowledged it. A
 * small fragment rides in every packet meanwhile, so that a loss delays it by one packet and not by a round trip. A
 * receiver whose records are not taken stops acknowledging, and so holds the sender back. All zeros is a new stream. */
#ifndef GAIT_NET_STREAM_H
#define GAIT_NET_STREAM_H

#include "net/wire.h"

enum {
    MAX_FRAGMENT = 1000, /* bytes */
    MAX_IN_FLIGHT = 256, /* fragments */
    MAX_ACK_SIZE = 3 + MAX_IN_FLIGHT / 8
};

typedef struct SentFragment {
    double time; /* at which it was last sent */
    uint16_t size;
    bool is_acknowledged;
} SentFragment;

typedef struct OutStream {
    Bytes bytes;
    size_t start, cut;             /* in `bytes`: the first that is not acknowledged, and the first in no fragment */
    uint64_t position;             /* how many bytes were ever written */
    ARRAY(SentFragment) fragments; /* from `start` to `cut` */
    uint16_t first_number;         /* of those */
    int extra_window;              /* fragments that may be in flight beyond the least; it shrinks with losses */
} OutStream;

typedef struct EarlyFragment {
    uint8_t *bytes;
    uint16_t number, size;
} EarlyFragment;

typedef struct InStream {
    Bytes bytes;
    size_t start;               /* in `bytes`: the first that has not been taken */
    uint64_t position;          /* how many bytes were ever taken */
    ARRAY(EarlyFragment) early; /* that wait for one before them */
    uint16_t next_number;
    uint8_t acks_owed; /* packets that are still to carry the acknowledgement */
} InStream;

/* What a packet that is being filled can still take. */
typedef struct PacketRoom {
    size_t bytes;
    size_t repeats; /* bytes of small fragments that are not yet overdue */
    double now;
    double timeout; /* seconds after which a fragment counts as lost */
} PacketRoom;

/* It is false when memory runs out. */
bool stream_add_record(OutStream *stream, const void *bytes, size_t size);

static inline size_t stream_backlog(const OutStream *stream) { return stream->bytes.count - stream->start; }

/* Whether it has a fragment that is worth a packet of its own. */
bool stream_is_due(const OutStream *stream, double now, double timeout);

/* Writes fragments, each after the byte `tag`. */
void stream_write_fragments(OutStream *stream, Writer *packet, uint8_t tag, PacketRoom *room);
void stream_read_ack(OutStream *stream, Reader *packet);

/* It takes no more once `limit` bytes are waiting. It is false when memory runs out. */
bool stream_read_fragment(InStream *stream, Reader *packet, size_t limit);
void stream_write_ack(InStream *stream, Writer *packet);

static inline size_t stream_waiting(const InStream *stream) { return stream->bytes.count - stream->start; }

/* Gives the next record if all of it has arrived. One of more than `most` bytes comes as a reader that has failed. Its
 * bytes are valid until the next fragment is read, even once it has been taken. */
bool stream_peek_record(const InStream *stream, size_t most, Reader *record);
void stream_take_record(InStream *stream, const Reader *record);

void stream_free(OutStream *out, InStream *in);

#endif
