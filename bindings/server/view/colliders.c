#include "colliders.h"

#include <string.h>

/* The world does not announce that a collider starts to move, so each frame looks at this many still ones in turn. */
enum { PATROL = 256 };

enum { REMOVED = 1, TRIGGER = 2, MOVING = 4, NO_FLOOR = 8, SURFACE = 16, DISABLED = 32, ONE_WAY = 64, PROP = 128 };

typedef VIEW_RECORD {
    uint32_t id;
    uint8_t flags, kind, volume;
    uint64_t shape;
    double position[3];
    float yaw, pitch, roll;
    float size[3]; /* a box's, or a capsule's half axis */
    float radius;
}
collider_record;

typedef struct known_collider {
    collider_record record;
    bool restless; /* it has moved before, so every frame looks at it */
} known_collider;

static collider_record describe(gait_world *world, gait_collider collider) {
    gait_collider_info info;
    if (gait_collider_get(world, collider, &info) != GAIT_OK) return (collider_record){collider.id, REMOVED};
    const gait_shape_info *shape = gait_shape_describe(info.shape);
    const gait_collider_def *def = &info.def;
    gait_vec at = def->pose.position, size = shape->kind == GAIT_BOX ? shape->size : shape->half_axis;
    gait_vec belt = def->surface_velocity, launch = def->launch;
    bool has_surface = def->surface_count > 0 || belt.x != 0 || belt.y != 0 || belt.z != 0 || launch.x != 0 ||
                       launch.y != 0 || launch.z != 0;
    return (collider_record){
        .id = collider.id,
        .flags = def->trigger * TRIGGER | info.moving * MOVING | !def->can_step_up * NO_FLOOR | has_surface * SURFACE |
                 def->disabled * DISABLED | def->one_way * ONE_WAY | (def->mass > 0) * PROP,
        .kind = (uint8_t)shape->kind,
        .volume = (uint8_t)def->volume,
        .shape = shape->hash,
        .position = {at.x, at.y, at.z},
        .yaw = (float)def->pose.yaw,
        .pitch = (float)def->pose.pitch,
        .roll = (float)def->pose.roll,
        .size = {(float)size.x, (float)size.y, (float)size.z},
        .radius = (float)shape->radius,
    };
}

static void update(known_collider *known, collider_record record, view_message *message) {
    /* Bytes, not values, are what the page was sent. */
    if (memcmp((const char *)&known->record, (const char *)&record, sizeof record) == 0) return;
    known->restless |= known->record.id != 0 || (record.flags & MOVING) != 0;
    known->record = record;
    view_message_put(message, &record, sizeof record);
}

static void tell_removed(const known_collider *known, view_message *message) {
    view_message_put(message, &(collider_record){known->record.id, REMOVED}, sizeof(collider_record));
}

static size_t look_at_all(view_colliders *told, gait_world *world, view_message *message) {
    const known_collider *old = (const void *)told->known.memory;
    size_t count = told->known.size / sizeof *old, next = 0;
    buffer now = {0};
    for (gait_collider collider = {0}; (collider = gait_world_next_collider(world, collider)).id;) {
        while (next < count && old[next].record.id < collider.id) tell_removed(&old[next++], message);
        known_collider known = {0};
        if (next < count && old[next].record.id == collider.id) known = old[next++];
        update(&known, describe(world, collider), message);
        if (!buffer_append(&now, &known, sizeof known)) message->incomplete = true;
    }
    while (next < count) tell_removed(&old[next++], message);
    buffer_free(&told->known);
    told->known = now;
    return now.size / sizeof *old;
}

static size_t look_at_some(view_colliders *told, gait_world *world, view_message *message) {
    known_collider *known = (void *)told->known.memory;
    size_t count = told->known.size / sizeof *known, seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (!known[i].restless && (i < told->patrol || i >= told->patrol + PATROL)) continue;
        update(&known[i], describe(world, gait_world_collider_by_id(world, known[i].record.id)), message);
        seen++;
    }
    told->patrol = told->patrol + PATROL < count ? told->patrol + PATROL : 0;
    return seen;
}

size_t view_colliders_write(view_colliders *told, gait_world *world, view_message *message) {
    gait_world_info info = gait_world_describe(world);
    bool same_colliders = told->known.size > 0 && info.collider_edits == told->edits && info.tick >= told->tick;
    told->edits = info.collider_edits;
    told->tick = info.tick;
    return same_colliders ? look_at_some(told, world, message) : look_at_all(told, world, message);
}
