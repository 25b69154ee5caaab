#include "net/shape_coding.h"

#include "support/checksum.h"

#include <stdlib.h>

/* A coordinate starts with one of these varints. A larger one refers to an earlier coordinate, from the latest back. */
enum { AS_DOUBLE, AS_FLOAT, AS_FLOAT_METRES, AS_HUNDREDTHS, FIRST_REFERENCE };

typedef ARRAY(double) Coordinates;

/* Finds an equal item that came earlier. */
typedef struct Dictionary {
    Table places; /* from an item's hash to its place in `items`, counted from 1 */
    Bytes items;
} Dictionary;

/* Returns how many items back it is, counting from 1, or else adds it and returns 0. */
static size_t look_up_or_add(Dictionary *dictionary, const void *item, size_t size, Writer *writer) {
    TableKey key = {checksum_of(item, size, 0), NULL};
    size_t place = table_get(&dictionary->places, key).number, count = dictionary->items.count / size;
    if (place && place <= count && memcmp(dictionary->items.items + (place - 1) * size, item, size) == 0)
        return count + 1 - place;
    Writer items = {&dictionary->items, false};
    write_bytes(&items, item, size);
    writer->ran_out |= items.ran_out || !table_reserve(&dictionary->places, count + 1);
    if (!place && !writer->ran_out) table_put(&dictionary->places, (TableEntry){key, {.number = count + 1}});
    return 0;
}

static bool same_bits(double a, double b) { return a == b && signbit(a) == signbit(b); }

static void write_coordinate(Writer *writer, Dictionary *seen, double value) {
    size_t back = look_up_or_add(seen, &value, sizeof value, writer);
    int64_t hundredths = (int64_t)floor(value * 100 + 0.5);
    float single = (float)value, metres = (float)(value / 100);
    if (back) {
        write_varint(writer, FIRST_REFERENCE + back - 1);
    } else if (same_bits((double)hundredths / 100, value)) {
        write_varint(writer, AS_HUNDREDTHS);
        write_varint(writer, zigzag(hundredths));
    } else if (same_bits(single, value)) {
        write_varint(writer, AS_FLOAT);
        write_bytes(writer, &single, sizeof single);
    } else if (same_bits((double)metres * 100, value)) {
        write_varint(writer, AS_FLOAT_METRES);
        write_bytes(writer, &metres, sizeof metres);
    } else {
        write_varint(writer, AS_DOUBLE);
        write_f64(writer, value);
    }
}

/* Each point is a varint of how many new points back it was, or else 0 and three coordinates. */
static void write_points(Writer *writer, const Vec3 *points, size_t count) {
    Dictionary vertices = {0}, coordinates = {0};
    write_varint(writer, count);
    for (size_t i = 0; i < count && !writer->ran_out; i++) {
        size_t back = look_up_or_add(&vertices, &points[i], sizeof *points, writer);
        write_varint(writer, back);
        if (back) continue;
        write_coordinate(writer, &coordinates, points[i].x);
        write_coordinate(writer, &coordinates, points[i].y);
        write_coordinate(writer, &coordinates, points[i].z);
    }
    free(vertices.places.entries);
    free(vertices.items.items);
    free(coordinates.places.entries);
    free(coordinates.items.items);
}

void write_shape(Writer *writer, const gait_shape *shape) {
    const gait_shape_info *info = &shape->info;
    write_u8(writer, info->kind);
    if (info->kind == GAIT_BOX) write_points(writer, &info->size, 1);
    if (info->kind == GAIT_CAPSULE) write_points(writer, (const Vec3[]){info->half_axis, {info->radius, 0, 0}}, 2);
    if (info->kind == GAIT_HULL) write_points(writer, info->points, info->point_count);
    if (info->kind != GAIT_MESH) return;
    Vec3 *corners = malloc(3 * info->triangle_count * sizeof *corners);
    writer->ran_out |= !corners;
    if (!corners) return;
    gait_shape_triangles(shape, corners);
    write_points(writer, corners, 3 * info->triangle_count);
    free(corners);
}

/* `seen` has room for one more. */
static double read_coordinate(Reader *reader, Coordinates *seen) {
    size_t form = (size_t)read_varint(reader, FIRST_REFERENCE + seen->count - 1);
    if (form >= FIRST_REFERENCE) return seen->items[seen->count - 1 - (form - FIRST_REFERENCE)];
    double value;
    if (form == AS_DOUBLE) {
        value = read_f64(reader);
    } else if (form == AS_HUNDREDTHS) {
        value = (double)unzigzag(read_varint(reader, UINT64_MAX)) / 100;
    } else {
        float single;
        read_bytes(reader, &single, sizeof single);
        value = form == AS_FLOAT ? single : (double)single * 100;
    }
    return seen->items[seen->count++] = value;
}

typedef struct Points {
    ARRAY(Vec3) vertices;
    ARRAY(uint32_t) indices;
} Points;

/* It is false when memory runs out. */
static bool read_points(Reader *reader, Points *points) {
    size_t count = reader_bound(reader, read_varint(reader, 3 * (uint64_t)GAIT_MAX_TRIANGLES), 1);
    Coordinates seen = {0};
    bool has_memory = ARRAY_RESERVE(&points->indices, count);
    for (size_t i = 0; i < count && has_memory && !reader->failed; i++) {
        size_t known = points->vertices.count, back = (size_t)read_varint(reader, known);
        points->indices.items[points->indices.count++] = (uint32_t)(known - back);
        if (back) continue;
        has_memory = ARRAY_RESERVE(&seen, seen.count + 3) && ARRAY_RESERVE(&points->vertices, known + 1);
        if (!has_memory) break;
        Vec3 *vertex = &points->vertices.items[points->vertices.count++];
        vertex->x = read_coordinate(reader, &seen);
        vertex->y = read_coordinate(reader, &seen);
        vertex->z = read_coordinate(reader, &seen);
    }
    free(seen.items);
    return has_memory;
}

static gait_shape *make_shape(unsigned kind, const Points *points, gait_error *error) {
    const Vec3 *vertices = points->vertices.items;
    const uint32_t *indices = points->indices.items;
    size_t count = points->indices.count;
    if (kind == GAIT_BOX && count == 1) return gait_shape_box(vertices[0], error);
    if (kind == GAIT_CAPSULE && count == 2) return gait_shape_capsule(vertices[0], vertices[indices[1]].x, error);
    if (kind == GAIT_MESH) return gait_shape_mesh(vertices, points->vertices.count, indices, count / 3, error);
    if (kind != GAIT_HULL || count == 0 || count > GAIT_MAX_HULL_POINTS) {
        error_set(error, GAIT_BAD_DATA, "the shape is damaged");
        return NULL;
    }
    Vec3 *listed = malloc(count * sizeof *listed);
    if (!listed) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) listed[i] = vertices[indices[i]];
    gait_shape *hull = gait_shape_hull(listed, count, error);
    free(listed);
    return hull;
}

gait_shape *read_shape(Reader *reader, gait_error *error) {
    unsigned kind = read_u8(reader);
    Points points = {0};
    gait_shape *shape = NULL;
    if (!read_points(reader, &points)) (void)FAIL_NO_MEMORY(error);
    else if (reader->failed) error_set(error, GAIT_BAD_DATA, "the shape is damaged");
    else shape = make_shape(kind, &points, error);
    free(points.vertices.items);
    free(points.indices.items);
    return shape;
}
