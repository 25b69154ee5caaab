/* Writing a recording. */
#include "recording.h"
#include "recording_format.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum {
    PACKING_LEVEL = -1, /* it is done between two ticks, so speed counts for more than size */
    /* A smaller shape is written wherever it is used, so that neither side has to remember it. */
    LARGE_SHAPE_TRIANGLES = 64
};

typedef struct written_shape {
    uint64_t hash;
    uint32_t number;
} written_shape;

struct recording_writer {
    int file;
    ZSTD_CCtx *packer;
    uint64_t size;
    uint32_t checksum; /* of the last block header */
    void *shapes;      /* a tsearch tree of written_shape */
    uint32_t shape_count;
};

static bool write_all(recording_writer *writer, const void *bytes, size_t size, gait_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(writer->file, (const char *)bytes + done, size - done);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return recording_fail(error, "%s", strerror(errno));
        done += (size_t)count;
        writer->size += (size_t)count;
    }
    return true;
}

static bool fail_no_memory(gait_error *error) { return recording_fail(error, "out of memory"); }

static bool write_block(recording_writer *writer, const buffer *content, gait_error *error) {
    size_t room = ZSTD_compressBound(content->size);
    if (room > MAX_BLOCK_BYTES) return recording_fail(error, "over 2 GB of changes came at once");
    block_header *head = malloc(sizeof *head + room);
    if (!head) return fail_no_memory(error);
    size_t size =
        ZSTD_compressCCtx(writer->packer, head + 1, room, buffer_bytes(content), content->size, PACKING_LEVEL);
    bool written = !ZSTD_isError(size) || recording_fail(error, "%s", ZSTD_getErrorName(size));
    if (written) {
        *head = (block_header){SKIPPABLE_FRAME, sizeof *head - FRAME_PREFIX_BYTES, (uint32_t)size,
                               (uint32_t)XXH3_64bits(head + 1, size)};
        head->checksum = writer->checksum = block_checksum(head, writer->checksum);
        written = write_all(writer, head, sizeof *head + size, error);
    }
    free(head);
    return written;
}

/* Writes `content` unless memory ran out as it was made, and frees it. */
static bool end_block(recording_writer *writer, buffer *content, bool is_whole, gait_error *error) {
    bool written = is_whole ? write_block(writer, content, error) : fail_no_memory(error);
    buffer_free(content);
    return written;
}

static bool begin_block(buffer *content, block_kind kind) { return buffer_append(content, &(uint8_t){kind}, 1); }

static int by_hash(const void *a, const void *b) {
    uint64_t first = ((const written_shape *)a)->hash, second = ((const written_shape *)b)->hash;
    return (first > second) - (first < second);
}

static const written_shape *find_written(const recording_writer *writer, const gait_shape *shape) {
    written_shape **found = tfind(&(written_shape){gait_shape_describe(shape)->hash}, &writer->shapes, by_hash);
    return found ? *found : NULL;
}

static bool write_if_large(recording_writer *writer, const gait_shape *shape, gait_error *error) {
    const gait_shape_info *info = gait_shape_describe(shape);
    if (info->triangle_count + info->point_count < LARGE_SHAPE_TRIANGLES || find_written(writer, shape)) return true;
    written_shape *entry = malloc(sizeof *entry);
    if (!entry) return fail_no_memory(error);
    *entry = (written_shape){info->hash, writer->shape_count++};
    if (!tsearch(entry, &writer->shapes, by_hash)) {
        free(entry);
        return fail_no_memory(error);
    }
    buffer content = {0}; /* NOLINT(clang-analyzer-unix.Malloc): the tree has the entry */
    return end_block(writer, &content, begin_block(&content, BLOCK_SHAPE) && shape_write(&content, shape), error);
}

static bool add_shape(const recording_writer *writer, buffer *content, const gait_shape *shape) {
    const written_shape *written = find_written(writer, shape);
    if (!written) return shape_write(content, shape);
    return buffer_append(content, &(uint8_t){SHAPE_WRITTEN_BEFORE}, 1) &&
           buffer_append(content, &written->number, sizeof written->number);
}

bool recording_write(recording_writer *writer, const gait_journal *journal, gait_error *error) {
    gait_journal_info changes = gait_journal_describe(journal);
    if (changes.lost) return recording_fail(error, "more changes came at once than memory, or 1 GB, could hold");
    for (size_t i = 0; i < changes.shape_count; i++)
        if (!write_if_large(writer, changes.shapes[i], error)) return false;

    buffer content = {0};
    uint32_t shape_count = (uint32_t)changes.shape_count;
    bool is_whole = begin_block(&content, BLOCK_CHANGES) && buffer_append(&content, &shape_count, sizeof shape_count);
    for (size_t i = 0; is_whole && i < shape_count; i++) is_whole = add_shape(writer, &content, changes.shapes[i]);
    return end_block(writer, &content, is_whole && buffer_append(&content, changes.bytes, changes.size), error);
}

bool recording_finish(recording_writer *writer, gait_error *error) {
    buffer content = {0};
    return end_block(writer, &content, begin_block(&content, BLOCK_END), error);
}

/* Whether the file starts as `header` does, so far as it goes. */
static bool is_recording(const char *path, const recording_header *header) {
    char start[offsetof(recording_header, format)];
    FILE *file = fopen(path, "re");
    if (!file) return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, header, size) == 0;
}

/* Opens and locks the file, and leaves what it holds. */
static bool open_locked(recording_writer *writer, const char *path, mode_t mode, struct stat *status,
                        gait_error *error) {
    /* Without O_NONBLOCK, a pipe that nobody reads would hold up the server for good. */
    writer->file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, mode);
    if (writer->file < 0 || fcntl(writer->file, F_SETFL, 0) != 0 || fstat(writer->file, status) != 0)
        return recording_fail(error, "%s", strerror(errno));
    if (!S_ISREG(status->st_mode)) return true;
    /* Another process may have renamed the file between the opening and the lock. */
    ino_t opened = status->st_ino;
    if ((flock(writer->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || stat(path, status) != 0 ||
        status->st_ino != opened)
        return recording_fail(error, "another process is recording to it");
    return true;
}

/* Behind a symbolic link it is the file that is renamed, so that the link leads to the new recording. */
static bool rename_to_numbered(const char *path, char kept[PATH_MAX], gait_error *error) {
    char target[PATH_MAX], numbered[PATH_MAX];
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, target)) path = target;
    unsigned number = 0;
    do {
        if (snprintf(numbered, sizeof numbered, "%s.%u", path, ++number) >= (int)sizeof numbered)
            return recording_fail(error, "%s", strerror(ENAMETOOLONG));
    } while (lstat(numbered, &status) == 0);
    if (rename(path, numbered) != 0)
        return recording_fail(error, "the earlier recording cannot be renamed to keep it: %s", strerror(errno));
    memcpy(kept, numbered, sizeof numbered);
    return true;
}

static bool open_file(recording_writer *writer, const char *path, const recording_header *header, char kept[PATH_MAX],
                      gait_error *error) {
    struct stat status;
    if (!open_locked(writer, path, 0666, &status, error)) return false;
    if (!S_ISREG(status.st_mode) || status.st_size == 0) return true;
    if (!is_recording(path, header))
        return recording_fail(error, "it is there already and is no recording, so it is not replaced");
    if (!rename_to_numbered(path, kept, error)) return false;
    close(writer->file);
    if (!open_locked(writer, path, status.st_mode & 0777, &status, error)) return false;
    return status.st_size == 0 || recording_fail(error, "another process is recording to it");
}

recording_writer *recording_create(const char *path, double tick_rate, char kept[PATH_MAX], gait_error *error) {
    *kept = '\0';
    recording_header header = {
        SKIPPABLE_FRAME, sizeof header - FRAME_PREFIX_BYTES, RECORDING_TITLE, RECORDING_FORMAT, gait_rules_version(),
        tick_rate,
    };
    snprintf(header.made_by, sizeof header.made_by, "%s", gait_version());
    header.checksum = header_checksum(&header);

    recording_writer *writer = malloc(sizeof *writer);
    if (!writer) return fail_no_memory(error), NULL;
    *writer = (recording_writer){.file = -1, .packer = ZSTD_createCCtx(), .checksum = (uint32_t)header.checksum};
    if (!writer->packer) fail_no_memory(error);
    else if (open_file(writer, path, &header, kept, error) && write_all(writer, &header, sizeof header, error))
        return writer;
    recording_close_writer(writer);
    return NULL;
}

uint64_t recording_bytes_written(const recording_writer *writer) { return writer->size; }

void recording_close_writer(recording_writer *writer) {
    if (!writer) return;
    if (writer->file >= 0) close(writer->file);
    ZSTD_freeCCtx(writer->packer);
    tdestroy(writer->shapes, free);
    free(writer);
}
