/* Reading a recording, a block at a time. */
#include "recording.h"
#include "recording_format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

struct recording_reader {
    FILE *file;
    ZSTD_DCtx *unpacker;
    recording_info info;
    uint64_t block_start; /* in the file */
    uint32_t checksum;    /* of the last block header */
    gait_journal *shapes; /* holds those of the BLOCK_SHAPEs so far, and no changes */
    char *packed, *content;
};

static size_t read_bytes(recording_reader *reader, void *to, size_t size) {
    size_t count = fread(to, 1, size, reader->file);
    reader->info.read += count;
    return count;
}

static bool read_header(recording_reader *reader, gait_error *error) {
    recording_header header = {0}, expected = {SKIPPABLE_FRAME, sizeof header - FRAME_PREFIX_BYTES, RECORDING_TITLE};
    size_t size = read_bytes(reader, &header, sizeof header), fixed = offsetof(recording_header, format);
    if (ferror(reader->file)) return recording_fail(error, "%s", strerror(errno));
    if (size == 0) return recording_fail(error, "the file is empty");
    if (memcmp(&header, &expected, size < fixed ? size : fixed) != 0)
        return recording_fail(error, "this is not a gait recording");
    if (size < sizeof header) return recording_fail(error, "the recording is cut short within its header");
    bool has_tick_rate = header.tick_rate >= GAIT_MIN_TICK_RATE && header.tick_rate <= GAIT_MAX_TICK_RATE;
    if (header.checksum != header_checksum(&header) || !has_tick_rate)
        return recording_fail(error, "the recording's header is damaged");

    recording_info *info = &reader->info;
    info->format = header.format;
    info->rules = header.rules;
    info->tick_rate = header.tick_rate;
    memcpy(info->made_by, header.made_by, sizeof header.made_by);
    reader->checksum = (uint32_t)header.checksum;
    if (header.format <= RECORDING_FORMAT) return true;
    return recording_fail(error, "gait %s made this recording, in format %" PRIu32 "; gait %s reads up to format %d",
                          info->made_by, header.format, gait_version(), RECORDING_FORMAT);
}

recording_reader *recording_open(const char *path, gait_error *error) {
    recording_reader *reader = malloc(sizeof *reader);
    if (!reader) return recording_fail(error, "out of memory"), NULL;
    *reader = (recording_reader){.unpacker = ZSTD_createDCtx(), .shapes = gait_journal_create()};
    reader->file = fopen(path, "re");
    struct stat status;
    if (!reader->file || fstat(fileno(reader->file), &status) != 0) {
        recording_fail(error, "%s", strerror(errno));
    } else if (!reader->unpacker || !reader->shapes) {
        recording_fail(error, "out of memory");
    } else if (read_header(reader, error)) {
        reader->info.size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
        return reader;
    }
    recording_close_reader(reader);
    return NULL;
}

recording_info recording_describe(const recording_reader *reader) { return reader->info; }

void recording_close_reader(recording_reader *reader) {
    if (!reader) return;
    if (reader->file) fclose(reader->file);
    ZSTD_freeDCtx(reader->unpacker);
    gait_journal_destroy(reader->shapes);
    free(reader->packed);
    free(reader->content);
    free(reader);
}

static recording_outcome damaged(const recording_reader *reader, const char *why, gait_error *error) {
    recording_fail(error, "the recording is damaged in the block at byte %" PRIu64 ": %s", reader->block_start, why);
    return RECORDING_FAILED;
}

static recording_outcome failed(int code, gait_error *error) {
    recording_fail(error, "%s", strerror(code));
    return RECORDING_FAILED;
}

static recording_outcome ran_out(const recording_reader *reader, gait_error *error) {
    return ferror(reader->file) ? failed(errno, error) : RECORDING_CUT_SHORT;
}

static bool renew(char **memory, size_t size) {
    free(*memory);
    *memory = malloc(size + 1);
    return *memory != NULL;
}

/* RECORDING_CHANGES means that there is a block, of whatever kind. */
static recording_outcome read_block(recording_reader *reader, unread *block, gait_error *error) {
    block_header head;
    reader->block_start = reader->info.read;
    if (read_bytes(reader, &head, sizeof head) < sizeof head) return ran_out(reader, error);
    if (head.checksum != block_checksum(&head, reader->checksum) || head.packed_size > MAX_BLOCK_BYTES)
        return damaged(reader, "its checksum is wrong", error);
    reader->checksum = head.checksum;

    if (!renew(&reader->packed, head.packed_size)) return failed(ENOMEM, error);
    if (read_bytes(reader, reader->packed, head.packed_size) < head.packed_size) return ran_out(reader, error);
    if (head.packed_checksum != (uint32_t)XXH3_64bits(reader->packed, head.packed_size))
        return damaged(reader, "its checksum is wrong", error);

    unsigned long long size = ZSTD_getFrameContentSize(reader->packed, head.packed_size);
    if (size > MAX_BLOCK_BYTES) return damaged(reader, "it does not unpack", error);
    if (!renew(&reader->content, size)) return failed(ENOMEM, error);
    if (ZSTD_decompressDCtx(reader->unpacker, reader->content, size, reader->packed, head.packed_size) != size)
        return damaged(reader, "it does not unpack", error);
    *block = (unread){reader->content, size};
    return RECORDING_CHANGES;
}

static bool add_shape(const recording_reader *reader, unread *block, gait_journal *journal) {
    if (block->size > 0 && (uint8_t)*block->bytes == SHAPE_WRITTEN_BEFORE) {
        gait_journal_info known = gait_journal_describe(reader->shapes);
        uint8_t kind;
        uint32_t number;
        unread_take(block, &kind, 1);
        if (!unread_take(block, &number, sizeof number) || number >= known.shape_count) return false;
        gait_journal_append(journal, NULL, 0, &known.shapes[number], 1);
        return true;
    }
    gait_shape *shape = shape_read(block);
    if (!shape) return false;
    gait_journal_append(journal, NULL, 0, &shape, 1);
    gait_shape_release(shape);
    return true;
}

static bool add_changes(const recording_reader *reader, unread *block, gait_journal *journal) {
    uint32_t shape_count;
    if (!unread_take(block, &shape_count, sizeof shape_count)) return false;
    for (uint32_t i = 0; i < shape_count; i++)
        if (!add_shape(reader, block, journal)) return false;
    gait_journal_append(journal, block->bytes, block->size, NULL, 0);
    return true;
}

recording_outcome recording_read(recording_reader *reader, gait_journal *journal, gait_error *error) {
    for (;;) {
        unread block;
        recording_outcome outcome = read_block(reader, &block, error);
        if (outcome != RECORDING_CHANGES) return outcome;
        uint8_t kind;
        if (!unread_take(&block, &kind, 1) || kind > BLOCK_END) return damaged(reader, "it is of no known kind", error);
        if (kind == BLOCK_END)
            return fgetc(reader->file) == EOF ? RECORDING_END : damaged(reader, "more follows its end", error);
        if (kind == BLOCK_CHANGES && add_changes(reader, &block, journal)) return RECORDING_CHANGES;
        if (kind == BLOCK_CHANGES || !add_shape(reader, &block, reader->shapes))
            return damaged(reader, "a shape in it cannot be made", error);
    }
}
