/* Shapes as bytes: a kind, then a box's size, a capsule's half axis and radius, a hull's points, or a mesh's corners
 * and vertices. A mesh has each vertex once, and a corner says how many vertices ago its own first came, or 0 for the
 * next new one. Those numbers are small, and pack well.
 */
#include "recording_format.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool recording_fail(gait_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = GAIT_BAD_DATA;
    return false;
}

bool unread_take(unread *from, void *to, size_t size) {
    if (size > from->size) return false;
    memcpy(to, from->bytes, size);
    *from = (unread){from->bytes + size, from->size - size};
    return true;
}

static bool write_list(buffer *to, const void *items, uint32_t count, size_t item_size) {
    return buffer_append(to, &count, sizeof count) && buffer_append(to, items, count * item_size);
}

/* The caller frees it. */
static void *read_list(unread *from, uint32_t *count, size_t item_size) {
    if (!unread_take(from, count, sizeof *count) || *count == 0 || *count > from->size / item_size) return NULL;
    void *items = calloc(*count, item_size);
    if (items) unread_take(from, items, *count * item_size);
    return items;
}

/* Moves each distinct point to the front, and returns how many there are. `slots` is an empty hash table. */
static uint32_t weld(gait_vec *points, uint32_t *corners, uint32_t count, uint32_t *slots, size_t slot_count) {
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t at = XXH3_64bits(&points[i], sizeof *points) % slot_count;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 and -0 must stay apart */
        while (slots[at] && memcmp(&points[slots[at] - 1], &points[i], sizeof *points) != 0)
            at = at + 1 < slot_count ? at + 1 : 0;
        corners[i] = slots[at] ? distinct + 1 - slots[at] : 0;
        if (slots[at]) continue;
        points[distinct] = points[i];
        slots[at] = ++distinct;
    }
    return distinct;
}

static bool write_mesh(buffer *to, const gait_shape *shape) {
    uint32_t count = 3 * (uint32_t)gait_shape_describe(shape)->triangle_count;
    size_t slot_count = (size_t)count + count / 2;
    gait_vec *points = malloc(count * sizeof *points);
    uint32_t *corners = malloc(count * sizeof *corners), *slots = calloc(slot_count, sizeof *slots);
    bool written = points && corners && slots;
    if (written) {
        gait_shape_triangles(shape, points);
        uint32_t distinct = weld(points, corners, count, slots, slot_count);
        written = write_list(to, corners, count, sizeof *corners) && write_list(to, points, distinct, sizeof *points);
    }
    free(points);
    free(corners);
    free(slots);
    return written;
}

static gait_shape *read_mesh(unread *from) {
    uint32_t count = 0, distinct = 0, seen = 0;
    uint32_t *corners = read_list(from, &count, sizeof *corners);
    gait_vec *points = corners ? read_list(from, &distinct, sizeof *points) : NULL;
    for (uint32_t i = 0; points && i < count; i++) corners[i] = corners[i] ? seen - corners[i] : seen++;
    gait_shape *shape = points ? gait_shape_mesh(points, distinct, corners, count / 3, NULL) : NULL;
    free(corners);
    free(points);
    return shape;
}

static gait_shape *read_hull(unread *from) {
    uint32_t count;
    gait_vec *points = read_list(from, &count, sizeof *points);
    gait_shape *shape = points ? gait_shape_hull(points, count, NULL) : NULL;
    free(points);
    return shape;
}

bool shape_write(buffer *to, const gait_shape *shape) {
    const gait_shape_info *info = gait_shape_describe(shape);
    if (!buffer_append(to, &(uint8_t){info->kind}, 1)) return false;
    switch (info->kind) {
    case GAIT_BOX: return buffer_append(to, &info->size, sizeof info->size);
    case GAIT_CAPSULE:
        return buffer_append(to, &info->half_axis, sizeof info->half_axis) &&
               buffer_append(to, &info->radius, sizeof info->radius);
    case GAIT_HULL: return write_list(to, info->points, (uint32_t)info->point_count, sizeof *info->points);
    default: return write_mesh(to, shape);
    }
}

gait_shape *shape_read(unread *from) {
    uint8_t kind;
    gait_vec vec;
    double radius;
    if (!unread_take(from, &kind, 1)) return NULL;
    switch (kind) {
    case GAIT_BOX: return unread_take(from, &vec, sizeof vec) ? gait_shape_box(vec, NULL) : NULL;
    case GAIT_CAPSULE:
        if (!unread_take(from, &vec, sizeof vec) || !unread_take(from, &radius, sizeof radius)) return NULL;
        return gait_shape_capsule(vec, radius, NULL);
    case GAIT_HULL: return read_hull(from);
    case GAIT_MESH: return read_mesh(from);
    default: return NULL;
    }
}
