/* Bytes that grow at one end and are taken from the other. All zeros is an empty buffer. */
#ifndef GAIT_SERVER_BUFFER_H
#define GAIT_SERVER_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct buffer {
    char *memory;
    size_t start, size, capacity;
} buffer;

static inline char *buffer_bytes(const buffer *from) { return from->memory + from->start; }

/* Returns false, and changes nothing, if there is no memory. */
bool buffer_append(buffer *to, const void *bytes, size_t size);

/* Drops the first `size` bytes. A large buffer that becomes empty gives its memory back. */
void buffer_take(buffer *from, size_t size);

void buffer_free(buffer *unused);

#endif
