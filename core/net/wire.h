/* This file has the protocol's constants, and the ways to spell numbers that both sides use. docs/protocol.md gives the
 * layout of each packet and record. */
#ifndef GAIT_NET_WIRE_H
#define GAIT_NET_WIRE_H

#include "store/bytes.h"

#include <gait/net.h>

enum { PROTOCOL_VERSION = 2 };

/* A packet's first byte. The layout of a hello's start and of a close never changes, so that any two versions can tell
 * each other that they differ. */
typedef enum PacketKind { PACKET_HELLO = 1, PACKET_CLOSE, PACKET_DATA } PacketKind;

enum { CLOSE_COPIES = 3 }; /* since nothing acknowledges a close */

typedef struct Hello {
    uint32_t protocol, rules;
    uint64_t layout; /* a hash of the tables from which packets are spelt */
} Hello;

Hello own_hello(void);

/* The first byte of a snapshot. */
enum {
    SNAPSHOT_COMPLETE = 1,  /* every pawn that it leaves out is at rest */
    SNAPSHOT_HAS_STATE = 2, /* of the player's own pawn */
    SNAPSHOT_HAS_TIMESCALE = 4
};

/* The first byte of a record on the world stream. */
typedef enum RecordKind {
    RECORD_DEFINITIONS = 1,
    RECORD_OWN_PAWN,
    RECORD_OWN_STATE, /* one that is too large for a snapshot */
    RECORD_PAWN,      /* comes into view, or has new details */
    RECORD_PAWN_GONE,
    RECORD_COLLIDER,
    RECORD_MOTION,
    RECORD_COLLIDER_GONE
} RecordKind;

enum {
    TIME_STEPS = 256,  /* to a frame, in the times at which a client drew the world */
    MAX_HASHES = 32,   /* of predicted states, that come with the newest commands in a packet */
    MAX_COMMANDS = 255 /* in a packet */
};

#define MAX_TIMESCALE 1000
#define MAX_SNAPSHOT_RATE 240

/* How many frames of commands both sides keep: two seconds' worth or more, and a power of two. */
size_t frames_kept(double tick_rate);

static inline Reader reader_of(const void *bytes, size_t size) {
    return (Reader){bytes, size ? (const uint8_t *)bytes + size : bytes, false};
}

static inline Writer writer_over(Bytes *bytes) {
    bytes->count = 0;
    return (Writer){bytes, false};
}

static inline uint64_t zigzag(int64_t value) { return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0); }
static inline int64_t unzigzag(uint64_t value) { return (int64_t)(value >> 1 ^ (0 - (value & 1))); }

static inline void write_u8(Writer *writer, unsigned value) { write_bytes(writer, &(uint8_t){(uint8_t)value}, 1); }
static inline void write_u16(Writer *writer, unsigned value) { write_bytes(writer, &(uint16_t){(uint16_t)value}, 2); }
static inline void write_f64(Writer *writer, double value) { write_bytes(writer, &value, sizeof value); }

static inline uint8_t read_u8(Reader *reader) {
    uint8_t value;
    read_bytes(reader, &value, sizeof value);
    return value;
}

static inline uint16_t read_u16(Reader *reader) {
    uint16_t value;
    read_bytes(reader, &value, sizeof value);
    return value;
}

static inline double read_f64(Reader *reader) {
    double value;
    read_bytes(reader, &value, sizeof value);
    return value;
}

/* A varint is LEB128. Reading fails on one that is more than `most`. */
void write_varint(Writer *writer, uint64_t value);
uint64_t read_varint(Reader *reader, uint64_t most);

/* A block is a varint of size and that many bytes. The reader that it gives has failed if `reader` has. */
void write_block(Writer *writer, const void *bytes, size_t size);
Reader read_block(Reader *reader);

/* A small LZ77 for a pawn's state, which is full of zeros and of numbers that it holds twice. */
void write_compressed(Writer *writer, const uint8_t *bytes, size_t size);
void read_compressed(Reader *reader, Writer *out);

/* These two fill `packet`, which has room for any, and read the rest of one. */
size_t write_close(uint8_t *packet, gait_close_reason reason, const char *text);
gait_close_reason read_close(Reader *reader, char text[GAIT_MAX_CLOSE_TEXT + 1]);

/* Copies as many whole UTF-8 characters as fit. `text` may be NULL. */
void copy_close_text(char to[GAIT_MAX_CLOSE_TEXT + 1], const char *text);

/* A message is a name and a value. The reader gives the value, which is never empty, and fails on a bad message. */
gait_status check_message(gait_error *error, const char *name, const void *value, size_t size);
void write_message(Writer *writer, const char *name, const void *value, size_t size);
Reader read_message(Reader *reader, Name name);

/* Limits a rate. It starts out empty. */
typedef struct TokenBucket {
    double tokens, time;
} TokenBucket;

static inline void bucket_fill(TokenBucket *bucket, double now, double rate, double most) {
    bucket->tokens = lesser(bucket->tokens + greater(now - bucket->time, 0) * rate, most);
    bucket->time = now;
}

#endif
