/* Standard output and error. A server must not wait for a pipe that nobody reads, or a terminal after Ctrl-S.
 *
 * O_NONBLOCK would reach every process that shares the descriptor, so each piece is written only when poll allows.
 */
#include "buffer.h"
#include "native.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_QUEUED = 8 << 20, PATIENCE_AT_EXIT = 1000 /* ms */ };

static struct stream {
    buffer queue;
    size_t dropped;
} streams[STDERR_FILENO + 1];

static bool never_wait;

/* Whole lines where they fit, so that the two streams do not cut into each other on one pipe. */
static size_t next_piece(const buffer *queue) {
    if (queue->size <= PIPE_BUF) return queue->size;
    const char *end = memrchr(buffer_bytes(queue), '\n', PIPE_BUF);
    return end ? (size_t)(end - buffer_bytes(queue)) + 1 : PIPE_BUF;
}

/* Returns whether all is written. */
static bool drain(int descriptor, int patience) {
    struct stream *stream = &streams[descriptor];
    struct pollfd ready = {.fd = descriptor, .events = POLLOUT};
    while (stream->queue.size > 0) {
        if (poll(&ready, 1, patience) <= 0) return false;
        ssize_t written = write(descriptor, buffer_bytes(&stream->queue), next_piece(&stream->queue));
        buffer_take(&stream->queue, written < 0 ? stream->queue.size : (size_t)written);
        if (stream->queue.size == 0 && stream->dropped > 0) {
            char note[96];
            int size = snprintf(note, sizeof note, "gait: %zu bytes were not read in time\n", stream->dropped);
            stream->dropped = 0;
            buffer_append(&stream->queue, note, (size_t)size);
        }
    }
    return true;
}

void output_write(int descriptor, const char *text, size_t size) {
    struct stream *stream = &streams[descriptor];
    if (!never_wait) {
        fwrite(text, 1, size, descriptor == STDOUT_FILENO ? stdout : stderr);
        return;
    }
    bool was_stuck = stream->queue.size > 0;
    if ((was_stuck && stream->queue.size + size > MAX_QUEUED) || !buffer_append(&stream->queue, text, size))
        stream->dropped += size;
    if (was_stuck) return;
    fflush(stdout); /* what a script gave to io.write comes first */
    drain(descriptor, 0);
}

void output_close(void) {
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        drain(descriptor, PATIENCE_AT_EXIT);
        buffer_free(&streams[descriptor].queue);
    }
}

static int write_to(lua_State *L, int descriptor) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    output_write(descriptor, text, size);
    return 0;
}

static int write_output(lua_State *L) { return write_to(L, STDOUT_FILENO); }
static int write_error(lua_State *L) { return write_to(L, STDERR_FILENO); }

static int queue_output(lua_State *L) {
    (void)L;
    never_wait = true;
    return 0;
}

static int drain_output(lua_State *L) {
    bool output = drain(STDOUT_FILENO, 0), error = drain(STDERR_FILENO, 0);
    lua_pushboolean(L, output && error);
    return 1;
}

void open_output(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"write_output", write_output},
        {"write_error", write_error},
        {"queue_output", queue_output},
        {"drain_output", drain_output},
        {NULL, NULL},
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    luaL_setfuncs(L, functions, 0);
}
