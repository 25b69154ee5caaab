/* A recording: a world's journal in a file. docs/replay.md describes the format, and recording_format.h declares it. */
#ifndef GAIT_SERVER_RECORDING_H
#define GAIT_SERVER_RECORDING_H

#include <gait/gait.h>
#include <limits.h>

typedef struct recording_writer recording_writer;

/* An earlier recording at `path` is first renamed to PATH.1, or the next number that is free. `kept` gets that name, or
 * "", whether the rest succeeds or not. Any other file that holds something is refused. Returns NULL with `error`
 * filled in. */
recording_writer *recording_create(const char *path, double tick_rate, char kept[PATH_MAX], gait_error *error);

/* Once it returns, the changes outlive the process. After a failure the file is good up to the write before. */
bool recording_write(recording_writer *writer, const gait_journal *journal, gait_error *error);

/* Marks the recording as whole. Nothing may be written after it. */
bool recording_finish(recording_writer *writer, gait_error *error);

uint64_t recording_bytes_written(const recording_writer *writer);
void recording_close_writer(recording_writer *writer); /* NULL is allowed */

typedef struct recording_reader recording_reader;

typedef struct recording_info {
    uint32_t format, rules;
    double tick_rate;
    char made_by[17];    /* gait_version() */
    uint64_t read, size; /* bytes of the file; the size of a pipe is 0 */
} recording_info;

typedef enum recording_outcome {
    RECORDING_CHANGES,
    RECORDING_END,
    RECORDING_CUT_SHORT,
    RECORDING_FAILED /* it is damaged, or cannot be read */
} recording_outcome;

/* Returns NULL with `error` filled in. */
recording_reader *recording_open(const char *path, gait_error *error);
recording_info recording_describe(const recording_reader *reader);

/* Adds to `journal` what one call of recording_write was given. After any other outcome there is no more to read. */
recording_outcome recording_read(recording_reader *reader, gait_journal *journal, gait_error *error);

void recording_close_reader(recording_reader *reader); /* NULL is allowed */

#endif
