/* The files that a level is read from: opening them, and telling later whether they have changed. */
#include "level/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

FILE *level_open(const char *path, struct stat *status, const char **cause) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *file = NULL;
    *cause = NULL;
    if (descriptor >= 0 && fstat(descriptor, status) == 0) {
        if (S_ISREG(status->st_mode)) file = fdopen(descriptor, "rb");
        else *cause = S_ISDIR(status->st_mode) ? "it is a folder" : "it is not a regular file";
    }
    if (file) return file;
    if (!*cause) *cause = strerror(errno);
    if (descriptor >= 0) close(descriptor);
    return NULL;
}

bool level_read_bytes(LevelReader *reader, FILE *file, void *bytes, size_t size) {
    if (fread(bytes, 1, size, file) == size) return true;
    return LEVEL_FAIL(reader, "%s", ferror(file) ? strerror(errno) : "the file shrank while it was being read");
}

/* Whether any later change must give the file another time. Its clock moves in steps of some milliseconds, or of up
 * to two seconds on a file system that keeps no fractions, and two changes within one step look alike. */
static bool has_settled(const struct stat *status) {
    struct timespec now, changed = status->st_ctim;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (changed.tv_nsec == 0) changed.tv_sec += 2;
    return changed.tv_sec < now.tv_sec || (changed.tv_sec == now.tv_sec && changed.tv_nsec < now.tv_nsec);
}

bool level_add_file(LevelReader *reader, const char *path, const char *real_path, const struct stat *status) {
    if (!LEVEL_RESERVE(reader, &reader->files, reader->files.count + 1) ||
        !LEVEL_RESERVE(reader, &reader->stamps, reader->files.count + 1))
        return false;
    char *listed = strdup(real_path), *followed = strdup(path);
    reader->files.items[reader->files.count++] = listed;
    reader->stamps.items[reader->stamps.count++] = (struct gait_level_stamp){followed, *status, has_settled(status)};
    if (!listed || !followed) level_no_memory(reader);
    return listed && followed;
}

static bool same_time(struct timespec a, struct timespec b) { return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec; }

bool gait_level_is_current(const gait_level *level) {
    for (size_t i = 0; i < level->file_count; i++) {
        const struct stat *then = &level->stamps[i].status;
        struct stat now;
        if (!level->stamps[i].settled || stat(level->stamps[i].path, &now) != 0) return false;
        if (now.st_dev != then->st_dev || now.st_ino != then->st_ino || now.st_size != then->st_size) return false;
        if (!same_time(now.st_mtim, then->st_mtim) || !same_time(now.st_ctim, then->st_ctim)) return false;
    }
    return true;
}
