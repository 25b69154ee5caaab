#include "world/snapshot.h"

#include <string.h>

typedef struct Writer {
    Bytes *bytes;
    bool ran_out;
} Writer;

static inline void put(Writer *writer, const void *data, size_t size) {
    Bytes *bytes = writer->bytes;
    if (!ARRAY_RESERVE(bytes, bytes->count + size)) writer->ran_out = true;
    if (writer->ran_out || size == 0) return;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

static void put_u32(Writer *writer, size_t value) { put(writer, &(uint32_t){(uint32_t)value}, sizeof(uint32_t)); }

static void put_name(Writer *writer, const char *name) {
    uint8_t size = name ? (uint8_t)strlen(name) : 0;
    put(writer, &size, 1);
    put(writer, name, size);
}

static void put_settings(Writer *writer, const Settings *settings) {
    put(writer, &settings->own, sizeof settings->own);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (settings_have(settings, i)) put(writer, &settings->values[i], sizeof(double));
}

static void put_collider(Writer *writer, const Collider *collider) {
    put_u32(writer, collider->body.id);
    put(writer, &collider->traits, sizeof collider->traits);
    put_name(writer, collider->name);
    for (uint32_t i = 0; i < collider->traits.surface_count; i++) {
        put_u32(writer, collider->surface[i].parameter);
        put(writer, &collider->surface[i].factor, sizeof(double));
    }
    put(writer, &collider->motion, sizeof collider->motion);
}

static void put_own_tuning(Writer *writer, const OwnTuning *own) {
    put_settings(writer, &own->overrides);
    put_u32(writer, own->modifiers.count);
    for (size_t i = 0; i < own->modifiers.count; i++) {
        const Modifier *modifier = &own->modifiers.items[i];
        put_name(writer, modifier->name);
        put(writer, &modifier->end_tick, sizeof modifier->end_tick);
        put_settings(writer, &modifier->factors);
    }
}

static void put_pawn(Writer *writer, Pawn *pawn) {
    static const RareState UNUSED;
    bool has_rare = memcmp((const char *)&pawn->state.rare, (const char *)&UNUSED, sizeof UNUSED) != 0;
    bool has_tuning = pawn->own && (pawn->own->overrides.own || pawn->own->modifiers.count);
    int parts = (has_rare ? PART_RARE : 0) | (pawn->name ? PART_NAME : 0) | (has_tuning ? PART_TUNING : 0) |
                (pawn->occupancy.count ? PART_TRIGGERS : 0);
    put(writer, &(SnapshotPawn){pawn->id, pawn->ignores, pawn->profile, pawn->layer, (uint8_t)parts},
        sizeof(SnapshotPawn));
    put(writer, &pawn->state, COMMON_STATE_SIZE + (has_rare ? sizeof(RareState) : 0));
    if (pawn->state.flags & PAWN_THWARTED) put(writer, &pawn->state.rut, sizeof(Rut));
    if (pawn->name) put_name(writer, pawn->name);
    if (has_tuning) put_own_tuning(writer, pawn->own);
    if (!pawn->occupancy.count) return;
    put_u32(writer, pawn->occupancy.count);
    put(writer, occupancy_ids(&pawn->occupancy), pawn->occupancy.count * sizeof(uint32_t));
}

static void put_state(Writer *writer, gait_world *world) {
    const Roster *pawns = &world->pawn_roster, *colliders = &world->collider_roster;
    SnapshotWorld head = {world->def.tick_rate,
                          world->def.gravity,
                          world->def.kill_z,
                          world->tick,
                          pawns->last_id,
                          colliders->last_id,
                          (uint32_t)world->layers.count,
                          (uint32_t)world->profiles.count,
                          (uint32_t)colliders->living,
                          (uint32_t)pawns->living,
                          world->partings.count};
    put(writer, &head, sizeof head);
    for (int i = 0; i < world->layers.count; i++) put_name(writer, world->layers.names[i]);
    for (size_t i = 0; i < world->profiles.count; i++) {
        put_name(writer, world->profiles.items[i].name);
        put_u32(writer, world->profiles.items[i].parent);
        put_settings(writer, &world->profiles.items[i].settings);
    }
    for (size_t slot = 0; slot < colliders->slots.count; slot++)
        if (world->colliders.items[slot]) put_collider(writer, world->colliders.items[slot]);
    for (size_t slot = 0; slot < pawns->slots.count; slot++) {
        if (slot + PAWNS_AHEAD < pawns->slots.count) prefetch(&world->pawns.items[slot + PAWNS_AHEAD], sizeof(Pawn));
        if (world->alertness.items[slot] != GONE) put_pawn(writer, &world->pawns.items[slot]);
    }
    put(writer, world->partings.items, world->partings.count * sizeof(Parting));
}

static void put_epochs(Writer *writer, const Roster *roster) {
    put_u32(writer, roster->epochs.count);
    put(writer, roster->epochs.items, roster->epochs.count * sizeof(Epoch));
}

gait_status snapshot_write(gait_world *world) {
    Bytes *bytes = &world->snapshot;
    Writer writer = {bytes, false};
    SnapshotHeader header = {.version = SNAPSHOT_VERSION, .rules_version = gait_rules_version()};
    memcpy(header.magic, SNAPSHOT_MAGIC, sizeof header.magic);
    world_tell_changes(world);
    bytes->count = 0;
    put(&writer, &header, sizeof header);
    put_state(&writer, world);
    size_t state_end = bytes->count;
    put_epochs(&writer, &world->pawn_roster);
    put_epochs(&writer, &world->collider_roster);
    if (writer.ran_out) return FAIL_NO_MEMORY(&world->error);
    header.state_size = state_end - sizeof header;
    header.state_hash = checksum_of(bytes->items + sizeof header, header.state_size, 0);
    header.epochs_hash = checksum_of(bytes->items + state_end, bytes->count - state_end, epochs_seed(&header));
    memcpy(bytes->items, &header, sizeof header);
    return GAIT_OK;
}

uint64_t gait_world_hash(gait_world *world) {
    SnapshotHeader header = {.state_hash = 0};
    if (snapshot_write(world) == GAIT_OK) memcpy(&header, world->snapshot.items, sizeof header);
    return header.state_hash;
}

gait_status gait_world_keep_shape(gait_world *world, gait_shape *shape) {
    if (!shape) return FAIL(&world->error, GAIT_INVALID, "the shape is NULL");
    TableKey key = {shape->info.hash, NULL};
    if (table_get(&world->kept_shapes, key).pointer) return GAIT_OK;
    if (!table_reserve(&world->kept_shapes, world->kept_shapes.count + 1)) return FAIL_NO_MEMORY(&world->error);
    table_put(&world->kept_shapes, (TableEntry){key, {.pointer = gait_shape_retain(shape)}});
    return GAIT_OK;
}

gait_status gait_world_snapshot(gait_world *world, const void **bytes, size_t *size) {
    TRY(snapshot_write(world));
    TRY(world_keep_present_shapes(world));
    *bytes = world->snapshot.items;
    *size = world->snapshot.count;
    return GAIT_OK;
}

gait_status world_keep_present_shapes(gait_world *world) {
    for (size_t slot = 0; slot < world->collider_roster.slots.count; slot++) {
        Collider *collider = world->colliders.items[slot];
        if (!collider || collider->shape_is_kept) continue;
        TRY(gait_world_keep_shape(world, collider->body.shape));
        collider->shape_is_kept = true;
    }
    return GAIT_OK;
}
