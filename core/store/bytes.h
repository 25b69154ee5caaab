/* This file writes and reads the small things of which stored state is made. Neither side checks each step: a writer
 * remembers that memory ran out, and a reader that it has failed, so a caller looks once before it acts.
 *
 * Numbers are little-endian. A name is a byte of length and that many bytes. Settings are a u64 with a bit for each
 * parameter that is set, and a double for each of those. */
#ifndef GAIT_STORE_BYTES_H
#define GAIT_STORE_BYTES_H

#include "world/world.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie in memory");

typedef struct Writer {
    Bytes *bytes;
    bool ran_out;
} Writer;

static inline void write_bytes(Writer *writer, const void *data, size_t size) {
    Bytes *bytes = writer->bytes;
    if (!ARRAY_RESERVE(bytes, bytes->count + size)) writer->ran_out = true;
    if (writer->ran_out || size == 0) return;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

static inline void write_u32(Writer *writer, size_t value) {
    write_bytes(writer, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

void write_name(Writer *writer, const char *name); /* NULL is allowed */
void write_settings(Writer *writer, const Settings *settings);

/* A pawn's overrides, a u32 count, and for each modifier its name, the u64 tick of its end and its factors. Ticks are
 * counted from `first_tick`. `own` may be NULL. */
void write_own_tuning(Writer *writer, const OwnTuning *own, uint64_t first_tick);

/* Once it has failed it gives zeros. */
typedef struct Reader {
    const uint8_t *at, *end;
    bool failed;
} Reader;

static inline size_t reader_left(const Reader *reader) { return (size_t)(reader->end - reader->at); }
static inline void reader_require(Reader *reader, bool condition) { reader->failed |= !condition; }

/* Returns the bytes that it passed, or NULL. */
static inline const uint8_t *reader_skip(Reader *reader, size_t size) {
    reader_require(reader, size <= reader_left(reader));
    if (reader->failed) return NULL;
    reader->at += size;
    return reader->at - size;
}

static inline void read_bytes(Reader *reader, void *data, size_t size) {
    const uint8_t *source = reader_skip(reader, size);
    if (source) memcpy(data, source, size);
    else memset(data, 0, size);
}

static inline uint32_t read_u32(Reader *reader) {
    uint32_t value;
    read_bytes(reader, &value, sizeof value);
    return value;
}

/* Checks a count of things that take at least `size` bytes each, so that a damaged one cannot ask for much memory. */
static inline size_t reader_bound(Reader *reader, uint64_t count, size_t size) {
    reader_require(reader, count <= reader_left(reader) / size);
    return reader->failed ? 0 : (size_t)count;
}

typedef char Name[GAIT_MAX_NAME + 1];

/* Returns `name`, or NULL for none. */
const char *read_name(Reader *reader, Name name);
void read_settings(Reader *reader, Settings *settings, bool are_factors);

/* Reads into `*place`, which it allocates if that is NULL. The caller frees it whatever happens. It is false when
 * memory runs out. */
bool read_own_tuning(Reader *reader, OwnTuning **place);

#endif
