#include "net/stream.h"

#include <stdlib.h>

enum {
    FRAGMENT_HEADER = 5,  /* bytes at most: the tag, the number and the size */
    LEAST_WINDOW = 16,    /* fragments of the largest size */
    WINDOW_PER_LOSS = 6,  /* Each fragment that arrives adds one, so the window shrinks once a seventh are lost. */
    LEAST_CUT = 64,       /* bytes; a long record is not begun in less room than this */
    ACK_REPEATS = 2,      /* packets that carry an acknowledgement, in case one is lost */
    MAX_IDLE_ROOM = 65536 /* bytes that an empty stream keeps allocated */
};

/* Drops the bytes before `start` once they are the greater part, and returns how many it dropped. */
static size_t drop_front(Bytes *bytes, size_t start) {
    if (start == 0 || 2 * start < bytes->count) return 0;
    bytes->count -= start;
    memmove(bytes->items, bytes->items + start, bytes->count);
    if (bytes->count == 0 && bytes->room > MAX_IDLE_ROOM) {
        free(bytes->items);
        *bytes = (Bytes){0};
    }
    return start;
}

bool stream_add_record(OutStream *stream, const void *bytes, size_t size) {
    size_t before = stream->bytes.count;
    Writer writer = {&stream->bytes, false};
    write_block(&writer, bytes, size);
    if (writer.ran_out) stream->bytes.count = before;
    stream->position += stream->bytes.count - before;
    return !writer.ran_out;
}

static bool can_cut(const OutStream *stream) {
    if (stream->cut == stream->bytes.count || stream->fragments.count == MAX_IN_FLIGHT) return false;
    size_t in_flight = 0;
    for (size_t i = 0; i < stream->fragments.count; i++)
        if (!stream->fragments.items[i].is_acknowledged) in_flight += stream->fragments.items[i].size;
    return in_flight < (size_t)(LEAST_WINDOW + stream->extra_window) * MAX_FRAGMENT;
}

bool stream_is_due(const OutStream *stream, double now, double timeout) {
    for (size_t i = 0; i < stream->fragments.count; i++) {
        const SentFragment *fragment = &stream->fragments.items[i];
        if (!fragment->is_acknowledged && now - fragment->time >= timeout) return true;
    }
    return can_cut(stream);
}

static void write_fragment(OutStream *stream, Writer *packet, uint8_t tag, size_t index, size_t offset,
                           PacketRoom *room) {
    SentFragment *fragment = &stream->fragments.items[index];
    write_u8(packet, tag);
    write_u16(packet, stream->first_number + (unsigned)index);
    write_block(packet, stream->bytes.items + offset, fragment->size);
    fragment->time = room->now;
    room->bytes -= FRAGMENT_HEADER + fragment->size;
}

void stream_write_fragments(OutStream *stream, Writer *packet, uint8_t tag, PacketRoom *room) {
    size_t offset = stream->start;
    for (size_t i = 0; i < stream->fragments.count; offset += stream->fragments.items[i++].size) {
        const SentFragment *fragment = &stream->fragments.items[i];
        size_t size = FRAGMENT_HEADER + fragment->size;
        if (fragment->is_acknowledged || size > room->bytes) continue;
        if (room->now - fragment->time >= room->timeout)
            stream->extra_window = stream->extra_window > WINDOW_PER_LOSS ? stream->extra_window - WINDOW_PER_LOSS : 0;
        else if (size <= room->repeats) room->repeats -= size;
        else continue;
        write_fragment(stream, packet, tag, i, offset, room);
    }

    if (room->bytes <= FRAGMENT_HEADER || !can_cut(stream)) return;
    size_t left = stream->bytes.count - stream->cut, size = room->bytes - FRAGMENT_HEADER;
    if (size > MAX_FRAGMENT) size = MAX_FRAGMENT;
    if (size >= left) size = left;
    else if (size < LEAST_CUT) return;
    if (!ARRAY_PUSH(&stream->fragments, (SentFragment){.size = (uint16_t)size})) {
        packet->ran_out = true;
        return;
    }
    write_fragment(stream, packet, tag, stream->fragments.count - 1, stream->cut, room);
    stream->cut += size;
}

/* An acknowledgement is the number of the first fragment that is missing, and a block of bits that starts from it. */
void stream_read_ack(OutStream *stream, Reader *packet) {
    uint16_t missing = (uint16_t)(read_u16(packet) - stream->first_number);
    Reader bits = read_block(packet);
    size_t count = stream->fragments.count, done = 0;
    if (packet->failed || missing > count) return; /* A newer one has overtaken it. */
    for (size_t i = 0; i < count; i++) {
        SentFragment *fragment = &stream->fragments.items[i];
        size_t bit = i - missing;
        bool has_arrived = i < missing || (bit / 8 < reader_left(&bits) && bits.at[bit / 8] >> bit % 8 & 1);
        if (has_arrived && !fragment->is_acknowledged && stream->extra_window < MAX_IN_FLIGHT) stream->extra_window++;
        fragment->is_acknowledged |= has_arrived;
    }
    for (; done < missing; done++) stream->start += stream->fragments.items[done].size;
    if (done == 0) return;
    stream->fragments.count -= done;
    memmove(stream->fragments.items, stream->fragments.items + done, (count - done) * sizeof(SentFragment));
    stream->first_number += (uint16_t)done;
    size_t dropped = drop_front(&stream->bytes, stream->start);
    stream->start -= dropped;
    stream->cut -= dropped;
}

void stream_write_ack(InStream *stream, Writer *packet) {
    uint8_t bits[MAX_IN_FLIGHT / 8] = {0};
    size_t size = 0;
    for (size_t i = 0; i < stream->early.count; i++) {
        size_t bit = (uint16_t)(stream->early.items[i].number - stream->next_number);
        bits[bit / 8] |= (uint8_t)(1U << bit % 8);
        if (bit / 8 >= size) size = bit / 8 + 1;
    }
    write_u16(packet, stream->next_number);
    write_block(packet, bits, size);
    stream->acks_owed--;
}

static EarlyFragment *find_early(const InStream *stream, uint16_t number) {
    for (size_t i = 0; i < stream->early.count; i++)
        if (stream->early.items[i].number == number) return &stream->early.items[i];
    return NULL;
}

bool stream_read_fragment(InStream *stream, Reader *packet, size_t limit) {
    uint16_t number = read_u16(packet), ahead = (uint16_t)(number - stream->next_number);
    Reader fragment = read_block(packet);
    size_t size = reader_left(&fragment);
    reader_require(packet, size > 0 && size <= MAX_FRAGMENT);
    if (packet->failed) return true;
    stream->acks_owed = ACK_REPEATS;
    if (ahead >= MAX_IN_FLIGHT || stream_waiting(stream) >= limit || find_early(stream, number)) return true;
    if (ahead > 0) {
        uint8_t *copy = ARRAY_RESERVE(&stream->early, stream->early.count + 1) ? malloc(size) : NULL;
        if (!copy) return false;
        stream->early.items[stream->early.count++] =
            (EarlyFragment){memcpy(copy, fragment.at, size), number, (uint16_t)size};
        return true;
    }

    stream->start -= drop_front(&stream->bytes, stream->start);
    Writer writer = {&stream->bytes, false};
    write_bytes(&writer, fragment.at, size);
    for (EarlyFragment *next; (next = find_early(stream, ++stream->next_number));) {
        write_bytes(&writer, next->bytes, next->size);
        free(next->bytes);
        *next = stream->early.items[--stream->early.count];
    }
    return !writer.ran_out;
}

bool stream_peek_record(const InStream *stream, size_t most, Reader *record) {
    const size_t longest_varint = 10;
    if (stream_waiting(stream) == 0) return false;
    Reader reader = reader_of(stream->bytes.items + stream->start, stream_waiting(stream));
    uint64_t size = read_varint(&reader, UINT64_MAX);
    if (reader.failed && stream_waiting(stream) < longest_varint) return false;
    if (reader.failed || size > most) *record = (Reader){reader.at, reader.at, true};
    else if (size > reader_left(&reader)) return false;
    else *record = reader_of(reader.at, (size_t)size);
    return true;
}

void stream_take_record(InStream *stream, const Reader *record) {
    size_t end = (size_t)(record->end - stream->bytes.items);
    stream->position += end - stream->start;
    stream->start = end;
}

void stream_free(OutStream *out, InStream *in) {
    for (size_t i = 0; i < in->early.count; i++) free(in->early.items[i].bytes);
    free(in->early.items);
    free(in->bytes.items);
    free(out->bytes.items);
    free(out->fragments.items);
}
