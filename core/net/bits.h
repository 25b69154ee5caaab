/* This file packs numbers into bits, lowest bit first, for the parts of a packet in which every byte counts.
 *
 * A number is an Exp-Golomb code of some order k. It takes k + 1 bits below 2^k, and two more for each doubling. */
#ifndef GAIT_NET_BITS_H
#define GAIT_NET_BITS_H

#include "net/wire.h"

enum {
    MAX_CODE_BITS = 56,  /* in a number that is coded */
    MAX_CODE_BYTES = 15, /* that its code takes */
    BITS_SLACK = 8       /* bytes past the end that a BitWriter may touch */
};

/* The caller makes sure that there is room. */
typedef struct BitWriter {
    uint8_t *bytes;
    size_t count;     /* of bits */
    uint64_t partial; /* the bits of the last byte, if that is not full */
} BitWriter;

/* `value` has at most `count` bits, and that is at most MAX_CODE_BITS. */
static inline void put_bits(BitWriter *writer, uint64_t value, unsigned count) {
    unsigned used = writer->count % 8;
    uint64_t word = writer->partial | value << used;
    memcpy(writer->bytes + writer->count / 8, &word, sizeof word);
    writer->partial = word >> ((used + count) & ~7U);
    writer->count += count;
}

static inline void put_code(BitWriter *writer, uint64_t value, unsigned order) {
    value += (uint64_t)1 << order;
    unsigned top = 63 - (unsigned)__builtin_clzll(value), zeros = top - order;
    value ^= (uint64_t)1 << top;
    if (zeros + 1 + top <= MAX_CODE_BITS) {
        put_bits(writer, (value << 1 | 1) << zeros, zeros + 1 + top);
        return;
    }
    put_bits(writer, (uint64_t)1 << zeros, zeros + 1);
    put_bits(writer, value, top);
}

static inline size_t bits_size(const BitWriter *writer) { return (writer->count + 7) / 8; }

/* Once it has failed it gives zeros. */
typedef struct BitReader {
    const uint8_t *bytes;
    size_t size, count; /* in bytes, and the bits that have been read */
    bool failed;
} BitReader;

/* Takes all that `reader` has left. */
static inline BitReader bits_of(const Reader *reader) {
    return (BitReader){reader->at, reader_left(reader), 0, reader->failed};
}

static inline uint64_t peek_bits(const BitReader *reader) {
    uint64_t word = 0;
    size_t at = reader->count / 8, left = reader->size - at;
    if (left >= sizeof word) memcpy(&word, reader->bytes + at, sizeof word);
    else if (left) memcpy(&word, reader->bytes + at, left);
    return word >> reader->count % 8;
}

static inline uint64_t take_bits(BitReader *reader, unsigned count) {
    reader->failed |= count > MAX_CODE_BITS || count > 8 * reader->size - reader->count;
    if (reader->failed) return 0;
    uint64_t value = peek_bits(reader) & (((uint64_t)1 << count) - 1);
    reader->count += count;
    return value;
}

static inline uint64_t take_code(BitReader *reader, unsigned order) {
    unsigned zeros = (unsigned)__builtin_ctzll(peek_bits(reader) | (uint64_t)1 << 63);
    take_bits(reader, zeros + 1);
    uint64_t low = take_bits(reader, zeros + order);
    return reader->failed ? 0 : low + ((uint64_t)1 << (zeros + order)) - ((uint64_t)1 << order);
}

#endif
