#include "net/wire.h"

#include "net/appearance.h"
#include "net/input.h"
#include "store/fields.h"
#include "support/checksum.h"

const char *gait_close_reason_name(gait_close_reason reason) {
    static const char *const NAMES[] = {NULL,   "quit",     "kicked",   "timeout", "rules", "protocol",  "flood",
                                        "slow", "replaced", "shutdown", "refused", "full",  "no_memory", "moved"};
    _Static_assert(COUNT_OF(NAMES) == GAIT_CLOSE_REASON_COUNT, "each reason has a name");
    return (unsigned)reason < COUNT_OF(NAMES) ? NAMES[reason] : NULL;
}

Hello own_hello(void) {
    const uint32_t counts[] = {INPUT_NUMBERS, APPEARANCE_NUMBERS, GAIT_PARAMETER_COUNT};
    uint64_t layout = checksum_of(counts, sizeof counts, 0);
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++)
        layout = checksum_of((const uint16_t[]){field->id, field->size}, 2 * sizeof(uint16_t), layout);
    return (Hello){PROTOCOL_VERSION, gait_rules_version(), layout};
}

size_t frames_kept(double tick_rate) {
    size_t count = 128;
    while ((double)count < 2 * tick_rate) count *= 2;
    return count;
}

void write_varint(Writer *writer, uint64_t value) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7) bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    write_bytes(writer, bytes, size);
}

uint64_t read_varint(Reader *reader, uint64_t most) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_u8(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte >= 0x80) continue;
        reader_require(reader, value <= most);
        return reader->failed ? 0 : value;
    }
    reader->failed = true;
    return 0;
}

void write_block(Writer *writer, const void *bytes, size_t size) {
    write_varint(writer, size);
    write_bytes(writer, bytes, size);
}

Reader read_block(Reader *reader) {
    size_t size = (size_t)read_varint(reader, UINT32_MAX);
    const uint8_t *bytes = reader_skip(reader, size);
    return reader->failed ? (Reader){.failed = true} : reader_of(bytes, size);
}

/* A token under 128 is followed by that many bytes and one more. Any other is a match of MIN_MATCH + token - 128 bytes,
 * and is followed by a byte that says how far back they are. */
enum { MATCH_TOKEN = 128, MIN_MATCH = 4, MAX_MATCH = MIN_MATCH + 127 };

static void write_literals(Writer *writer, const uint8_t *from, const uint8_t *end) {
    while (from < end) {
        size_t count = end - from < MATCH_TOKEN ? (size_t)(end - from) : MATCH_TOKEN;
        write_u8(writer, (unsigned)count - 1);
        write_bytes(writer, from, count);
        from += count;
    }
}

void write_compressed(Writer *writer, const uint8_t *bytes, size_t size) {
    uint32_t last_seen[256] = {0};
    size_t written = 0;
    for (size_t at = 0; at + MIN_MATCH <= size;) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        uint32_t *seen = &last_seen[word * 2654435761U >> 24];
        size_t from = *seen, count = 0;
        *seen = (uint32_t)at;
        if (from < at && at - from <= UINT8_MAX)
            while (count < MAX_MATCH && at + count < size && bytes[from + count] == bytes[at + count]) count++;
        if (count < MIN_MATCH) {
            at++;
            continue;
        }
        write_literals(writer, bytes + written, bytes + at);
        write_u8(writer, (unsigned)(MATCH_TOKEN + count - MIN_MATCH));
        write_u8(writer, (unsigned)(at - from));
        written = at += count;
    }
    if (size) write_literals(writer, bytes + written, bytes + size);
}

void read_compressed(Reader *reader, Writer *out) {
    while (reader_left(reader) > 0 && !reader->failed && !out->ran_out) {
        unsigned token = read_u8(reader);
        if (token < MATCH_TOKEN) {
            const uint8_t *literals = reader_skip(reader, token + 1);
            if (literals) write_bytes(out, literals, token + 1);
            continue;
        }
        size_t back = read_u8(reader);
        reader_require(reader, back > 0 && back <= out->bytes->count);
        for (unsigned i = 0; i < token - MATCH_TOKEN + MIN_MATCH && !reader->failed; i++)
            write_u8(out, out->bytes->items[out->bytes->count - back]);
    }
}

void copy_close_text(char to[GAIT_MAX_CLOSE_TEXT + 1], const char *text) {
    size_t size = text ? strnlen(text, GAIT_MAX_CLOSE_TEXT) : 0;
    while (size > 0 && (text[size] & 0xc0) == 0x80) size--;
    if (size) memmove(to, text, size);
    to[size] = '\0';
}

size_t write_close(uint8_t *packet, gait_close_reason reason, const char *text) {
    packet[0] = PACKET_CLOSE;
    packet[1] = (uint8_t)reason;
    copy_close_text((char *)packet + 2, text);
    return 2 + strlen((char *)packet + 2);
}

gait_close_reason read_close(Reader *reader, char text[GAIT_MAX_CLOSE_TEXT + 1]) {
    gait_close_reason reason = read_u8(reader);
    size_t size = reader_left(reader) < GAIT_MAX_CLOSE_TEXT ? reader_left(reader) : GAIT_MAX_CLOSE_TEXT;
    read_bytes(reader, text, size);
    text[size] = '\0';
    return gait_close_reason_name(reason) ? reason : GAIT_CLOSE_PROTOCOL;
}

gait_status check_message(gait_error *error, const char *name, const void *value, size_t size) {
    TRY(check_name(error, "a message's name", name));
    if (size > GAIT_MAX_MESSAGE)
        return FAIL(error, GAIT_INVALID, "the message '%s' takes %zu bytes, and the limit is %d", name, size,
                    GAIT_MAX_MESSAGE);
    return size ? gait_value_check(value, size, error) : GAIT_OK;
}

void write_message(Writer *writer, const char *name, const void *value, size_t size) {
    const uint8_t nil = 0xc0;
    write_name(writer, name);
    write_bytes(writer, size ? value : &nil, size ? size : 1);
}

Reader read_message(Reader *reader, Name name) {
    read_name(reader, name);
    size_t size = reader_left(reader);
    reader_require(reader, size > 0 && check_message(NULL, name, reader->at, size) == GAIT_OK);
    return *reader;
}
