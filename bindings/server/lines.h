/* Cuts a client's bytes into lines. All zeros is a reader that has seen nothing. */
#ifndef GAIT_SERVER_LINES_H
#define GAIT_SERVER_LINES_H

#include "buffer.h"

typedef struct line_reader {
    buffer input;
    size_t searched; /* bytes of the input that are known to hold no line end */
    size_t given;    /* bytes of the last line, to be dropped by the next call */
    bool skipping;   /* the rest of a line that was too long */
    bool ended;      /* set by the caller when no more input will come */
} line_reader;

typedef enum line_status {
    LINE_READY,
    LINE_INCOMPLETE,
    LINE_TOO_LONG, /* said once, as soon as it is known; the line is dropped as it comes */
    LINE_HTTP,
    LINE_UTF16,
    LINE_END
} line_status;

/* The line has no line end and no byte order mark, and is valid until the next call or the next input. */
line_status line_read(line_reader *reader, size_t limit, const char **line, size_t *size);

#endif
