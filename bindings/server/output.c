/* Standard output and error. A server must not wait for a pipe that nobody reads, or a terminal that has stalled.
 *
 * O_NONBLOCK would reach every process that shares the descriptor. So a pipe is given only as much as poll promises
 * room for. For a terminal poll promises a single byte, so the terminal is opened a second time, without blocking.
 */
#include "buffer.h"
#include "native.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <lualib.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_QUEUED = 8 << 20, PATIENCE_AT_EXIT = 1000 /* ms */ };

static struct stream {
    int descriptor;
    bool is_shared_terminal; /* one that could not be opened again */
    FILE *file;              /* what a script's io.stdout or io.stderr writes to */
    buffer queue;
    size_t dropped;
} streams[STDERR_FILENO + 1];

static bool never_wait, logs_json;

/* Appends one line, in the form of the log if that is JSON. */
static void format_report(buffer *to, const char *message, bool as_json) {
    char *json = NULL;
    if (as_json) {
        char when[32];
        time_t now = time(NULL);
        strftime(when, sizeof when, "%FT%T.000Z", gmtime_r(&now, &(struct tm){0}));
        json_t *entry = json_pack("{ssssso}", "time", when, "level", "error", "message", json_string_nocheck(message));
        json = json_dumps(entry, JSON_COMPACT);
        json_decref(entry);
    }
    buffer_append(to, json ? json : message, strlen(json ? json : message));
    buffer_append(to, "\n", 1);
    free(json);
}

/* Whole lines where they fit, so that the two streams do not cut into each other on one pipe. */
static size_t next_piece(const buffer *queue) {
    if (queue->size <= PIPE_BUF) return queue->size;
    const char *end = memrchr(buffer_bytes(queue), '\n', PIPE_BUF);
    return end ? (size_t)(end - buffer_bytes(queue)) + 1 : PIPE_BUF;
}

/* Takes from the queue what the reader accepts, or all of it if the reader is gone. */
static void write_piece(struct stream *stream) {
    int flags = stream->is_shared_terminal ? fcntl(stream->descriptor, F_GETFL) : -1;
    if (flags >= 0) fcntl(stream->descriptor, F_SETFL, flags | O_NONBLOCK);
    ssize_t written = write(stream->descriptor, buffer_bytes(&stream->queue), next_piece(&stream->queue));
    if (written >= 0) buffer_take(&stream->queue, (size_t)written);
    else if (errno != EAGAIN && errno != EINTR) buffer_take(&stream->queue, stream->queue.size);
    if (flags >= 0) fcntl(stream->descriptor, F_SETFL, flags);
}

/* Writes until the reader has taken nothing for `patience` milliseconds. Returns whether all is written. */
static bool drain(struct stream *stream, int patience) {
    struct pollfd ready = {.fd = stream->descriptor, .events = POLLOUT};
    for (int waited = 0; stream->queue.size > 0;) {
        size_t before = stream->queue.size;
        uint64_t began = uv_hrtime();
        if (poll(&ready, 1, patience - waited) > 0) write_piece(stream);
        if (stream->queue.size == before) {
            /* A signal may have cut the wait short, and a terminal may refuse what poll said it would take. */
            waited += (int)((uv_hrtime() - began) / 1000000) + 1;
            if (waited > patience) return false;
            uv_sleep(1);
            continue;
        }
        waited = 0;
        if (stream->queue.size == 0 && stream->dropped > 0) {
            char note[96];
            snprintf(note, sizeof note, "gait: %zu bytes were not read in time", stream->dropped);
            stream->dropped = 0;
            format_report(&stream->queue, note, logs_json && stream == &streams[STDERR_FILENO]);
        }
    }
    return true;
}

static ssize_t enqueue(void *context, const char *text, size_t size) {
    struct stream *stream = context;
    bool was_stuck = stream->queue.size > 0;
    if ((was_stuck && stream->queue.size + size > MAX_QUEUED) || !buffer_append(&stream->queue, text, size))
        stream->dropped += size;
    if (!was_stuck) drain(stream, 0);
    return (ssize_t)size;
}

void output_write(int descriptor, const char *text, size_t size) {
    if (!never_wait) {
        fwrite(text, 1, size, descriptor == STDOUT_FILENO ? stdout : stderr);
        return;
    }
    fflush(streams[STDOUT_FILENO].file); /* what a script gave to io.write comes first */
    enqueue(&streams[descriptor], text, size);
}

void output_report(const char *message) {
    buffer line = {0};
    format_report(&line, message, logs_json);
    if (line.size > 0) output_write(STDERR_FILENO, buffer_bytes(&line), line.size);
    buffer_free(&line);
}

void output_close(void) {
    if (!never_wait) return;
    for (struct stream *stream = &streams[STDOUT_FILENO]; stream <= &streams[STDERR_FILENO]; stream++) {
        fflush(stream->file);
        drain(stream, PATIENCE_AT_EXIT);
        buffer_free(&stream->queue);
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

static void open_stream(lua_State *L, int descriptor, const char *name) {
    struct stream *stream = &streams[descriptor];
    stream->descriptor = descriptor;
    if (isatty(descriptor)) {
        /* After `su`, the terminal belongs to another user and cannot be opened. */
        const char *path = ttyname(descriptor);
        int own = path ? open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
        if (own >= 0) stream->descriptor = own;
        stream->is_shared_terminal = own < 0;
    }
    stream->file = fopencookie(stream, "w", (cookie_io_functions_t){.write = enqueue});
    if (!stream->file) luaL_error(L, "not enough memory");
    setvbuf(stream->file, NULL, descriptor == STDOUT_FILENO ? _IOLBF : _IONBF, 0);
    lua_getglobal(L, LUA_IOLIBNAME);
    lua_getfield(L, -1, name);
    ((luaL_Stream *)luaL_checkudata(L, -1, LUA_FILEHANDLE))->f = stream->file;
}

static int queue_output(lua_State *L) {
    if (never_wait) return 0;
    fflush(stdout);
    open_stream(L, STDOUT_FILENO, "stdout");
    open_stream(L, STDERR_FILENO, "stderr");
    never_wait = true;
    atexit(output_close); /* for a script's os.exit */
    return 0;
}

static int drain_output(lua_State *L) {
    bool output = drain(&streams[STDOUT_FILENO], 0), error = drain(&streams[STDERR_FILENO], 0);
    lua_pushboolean(L, output && error);
    return 1;
}

static int report_as_json(lua_State *L) {
    (void)L;
    logs_json = true;
    return 0;
}

void open_output(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"write_output", write_output}, {"write_error", write_error},       {"queue_output", queue_output},
        {"drain_output", drain_output}, {"report_as_json", report_as_json}, {NULL, NULL},
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    luaL_setfuncs(L, functions, 0);
}
