/* This file gives JavaScript the client's structs as rows of doubles, so that src/core.ts need not know how a compiler
 * lays them out. Each function returns the row, which the next call overwrites, or NULL if there is none. */
#include <gait/client.h>
#include <gait/gait.h>

#define EXPORT(name) __attribute__((export_name(name)))
#define XYZ(v) (v).x, (v).y, (v).z
#define ADDRESS(pointer) ((double)(uintptr_t)(pointer))
#define HALVES(hash) (double)((hash) >> 32), (double)(uint32_t)(hash)

typedef struct Row {
    double numbers[24];
} Row;

static Row row;

#define ROW(...) (row = (Row){{__VA_ARGS__}}, &row)

EXPORT("create") gait_client *create(double timeout, double smoothing, int32_t no_prediction) {
    return gait_client_create(
        &(gait_client_def){.timeout = timeout, .smoothing = smoothing, .no_prediction = no_prediction});
}

enum { PREDICTED_PAWN = -1, DRAWN_PAWN = -2 };

/* Other pawns are counted from 0. */
EXPORT("pawn") Row *pawn(gait_client *client, int32_t index) {
    gait_client_pawn_info p;
    bool found = index == PREDICTED_PAWN ? gait_client_predicted_pawn(client, &p)
                 : index == DRAWN_PAWN   ? gait_client_own_pawn(client, &p)
                                         : gait_client_pawn(client, (uint32_t)index, &p);
    if (!found) return NULL;
    return ROW(p.id, ADDRESS(p.name), XYZ(p.position), XYZ(p.velocity), XYZ(p.up), p.yaw, p.pitch, p.radius, p.height,
               p.mode, p.crouched, ADDRESS(p.shared), p.shared_size);
}

EXPORT("collider") Row *collider(gait_client *client, uint32_t index) {
    gait_client_collider_info c;
    if (!gait_client_collider(client, index, &c)) return NULL;
    return ROW(c.id, ADDRESS(c.name), ADDRESS(c.layer), XYZ(c.pose.position), c.pose.yaw, c.pose.pitch, c.pose.roll,
               XYZ(c.velocity), c.moving, c.trigger, c.volume, HALVES(c.shape_hash));
}

EXPORT("shape") Row *shape(gait_client *client, uint32_t collider_id) {
    gait_world *world = gait_client_world(client);
    gait_collider_info info;
    if (!world || gait_collider_get(world, gait_world_collider_by_id(world, collider_id), &info) != GAIT_OK)
        return NULL;
    const gait_shape_info *s = gait_shape_describe(info.shape);
    return ROW(s->kind, XYZ(s->size), XYZ(s->half_axis), s->radius, ADDRESS(info.shape), (double)s->triangle_count);
}

/* Sees the solid colliders, as a camera needs. */
EXPORT("sweep")
Row *sweep(gait_client *client, double x, double y, double z, double to_x, double to_y, double to_z, double radius) {
    gait_world *world = gait_client_world(client);
    if (!world) return NULL;
    gait_pawn pawns[GAIT_MAX_IN_VIEW + 1];
    gait_filter filter = {.ignored_pawns = pawns};
    for (gait_pawn p = {0}; filter.ignored_pawn_count <= GAIT_MAX_IN_VIEW && (p = gait_world_next_pawn(world, p)).id;)
        pawns[filter.ignored_pawn_count++] = p;
    gait_hit hit;
    gait_vec from = {x, y, z - radius}, to = {to_x, to_y, to_z - radius};
    if (gait_world_sweep(world, (gait_capsule){radius, 0}, from, to, &filter, &hit) != GAIT_OK || !hit.collider.id)
        return NULL;
    return ROW(hit.collider.id, hit.fraction, XYZ(hit.point), XYZ(hit.normal));
}

EXPORT("next_event") Row *next_event(gait_client *client) {
    gait_client_event e;
    if (!gait_client_next_event(client, &e)) return NULL;
    return ROW(e.type, ADDRESS(e.name), ADDRESS(e.bytes), e.size, HALVES(e.shape_hash), (double)e.tick, e.collider_id,
               e.pawn_id, e.speed, XYZ(e.point), XYZ(e.normal), e.from, e.to);
}

EXPORT("stats") Row *stats(gait_client *client) {
    gait_client_stats s;
    gait_client_get_stats(client, &s);
    return ROW((double)s.tick, (double)s.server_tick, s.tick_rate, s.timescale, s.rtt, s.loss, s.silence,
               (double)s.corrections, s.largest_correction, s.last_correction, s.total_correction,
               (double)s.replayed_ticks, (double)s.snapshots, (double)s.bytes_in, (double)s.bytes_out);
}

/* Gives the item at `offset`, and the offset after it. */
EXPORT("read_item") Row *read_item(const void *bytes, size_t size, size_t offset) {
    gait_value_item item = {0};
    if (!gait_value_read(bytes, size, &offset, &item)) return NULL;
    double number = item.type == GAIT_VALUE_NUMBER ? item.number : (double)item.integer;
    return ROW(item.type, number, item.count, ADDRESS(item.string), offset);
}

/* Returns the new size, or 0 if there is no room. */
EXPORT("write_item")
size_t write_item(void *bytes, size_t size, uint32_t type, double number, uint32_t count, const char *string) {
    gait_value_item item = {type == GAIT_VALUE_NUMBER ? 0 : (int64_t)number, number, type, count, string};
    return gait_value_write(bytes, GAIT_MAX_MESSAGE, &size, &item) ? size : 0;
}
