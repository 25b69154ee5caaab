#include "buffer.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024, KEPT_CAPACITY = 16 * 1024 };

static bool make_room(buffer *to, size_t size) {
    if (to->start > 0) memmove(to->memory, buffer_bytes(to), to->size);
    to->start = 0;
    size_t needed = to->size + size;
    if (needed <= to->capacity) return true;
    size_t capacity = FIRST_CAPACITY + needed + needed / 4;
    char *memory = realloc(to->memory, capacity);
    if (!memory) return false;
    to->memory = memory;
    to->capacity = capacity;
    return true;
}

bool buffer_append(buffer *to, const void *bytes, size_t size) {
    if (size == 0) return true;
    if (to->start + to->size + size > to->capacity && !make_room(to, size)) return false;
    memcpy(buffer_bytes(to) + to->size, bytes, size);
    to->size += size;
    return true;
}

void buffer_take(buffer *from, size_t size) {
    from->start += size;
    from->size -= size;
    if (from->size > 0) return;
    from->start = 0;
    if (from->capacity > KEPT_CAPACITY) buffer_free(from);
}

void buffer_free(buffer *unused) {
    free(unused->memory);
    *unused = (buffer){0};
}
