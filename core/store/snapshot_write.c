/* Writing a world's whole state: with packed fields for a snapshot, and with tagged ones to take its hash. */
#include "store/snapshot.h"

typedef struct Output {
    Writer writer;
    const Layout *layout;
    bool is_for_hash;
} Output;

static void write_struct(Output *out, Group group, const void *state) {
    if (out->is_for_hash) write_tagged(&out->writer, out->layout, group, state, false);
    else write_packed(&out->writer, out->layout, group, state);
}

/* A hash leaves out a parameter that has its original value, so that a new parameter changes no old file's hash. */
static void write_defaults(Output *out, const double *defaults) {
    if (!out->is_for_hash) {
        write_u32(&out->writer, GAIT_PARAMETER_COUNT);
        write_bytes(&out->writer, defaults, GAIT_PARAMETER_COUNT * sizeof(double));
        return;
    }
    Settings changed = {0};
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        changed.own |= (uint64_t)(defaults[i] != ORIGINAL_VALUES[i]) << i;
        changed.values[i] = defaults[i];
    }
    write_settings(&out->writer, &changed);
}

static void write_collider(Output *out, const Collider *collider) {
    Writer *writer = &out->writer;
    write_u32(writer, collider->body.id);
    write_struct(out, GROUP_COLLIDER, &collider->properties);
    write_name(writer, collider->name);
    for (uint32_t i = 0; i < collider->properties.surface_count; i++) {
        write_u32(writer, collider->surface[i].parameter);
        write_bytes(writer, &collider->surface[i].factor, sizeof(double));
    }
    write_struct(out, GROUP_MOTION, &collider->motion);
}

static void write_pawn(Output *out, Pawn *pawn) {
    Writer *writer = &out->writer;
    const PawnState *state = &pawn->state;
    bool has_tuning = pawn->own && (pawn->own->overrides.own || pawn->own->modifiers.count);
    int parts =
        (pawn->name ? PART_NAME : 0) | (has_tuning ? PART_TUNING : 0) | (pawn->occupancy.count ? PART_TRIGGERS : 0);
    if (pawn_route(pawn)) parts |= PART_ROUTE;
    if (!out->is_for_hash && !group_has_defaults(out->layout, GROUP_PAWN_RARE, state)) parts |= PART_RARE;
    PawnHeader header = {pawn->id, pawn->ignores, pawn->profile, pawn->layer, (uint8_t)parts};
    write_bytes(writer, &header, sizeof header);
    write_struct(out, GROUP_PAWN, state);
    if (parts & PART_RARE) write_packed(writer, out->layout, GROUP_PAWN_RARE, state);
    if (parts & PART_NAME) write_name(writer, pawn->name);
    if (parts & PART_TUNING) write_own_tuning(writer, pawn->own, 0);
    if (parts & PART_ROUTE) write_route(writer, pawn->route);
    if (parts & PART_TRIGGERS) {
        write_u32(writer, pawn->occupancy.count);
        write_bytes(writer, occupancy_ids(&pawn->occupancy), pawn->occupancy.count * sizeof(uint32_t));
    }
}

static void write_state(Output *out, gait_world *world) {
    Writer *writer = &out->writer;
    const HandleTable *pawns = &world->pawn_handles, *colliders = &world->collider_handles;
    WorldState state = {.tick_rate = world->def.tick_rate,
                        .gravity = world->def.gravity,
                        .kill_z = world->def.kill_z,
                        .tick = world->tick,
                        .last_pawn_id = pawns->last_id,
                        .last_collider_id = colliders->last_id,
                        .layer_count = (uint32_t)world->layers.count,
                        .profile_count = (uint32_t)world->profiles.count,
                        .collider_count = (uint32_t)colliders->living,
                        .pawn_count = (uint32_t)pawns->living,
                        .pending_exit_count = world->pending_exits.count,
                        .action_count = (uint64_t)world->actions.count};
    world_tell_changes(world);
    write_defaults(out, world->profiles.defaults);
    write_struct(out, GROUP_WORLD, &state);
    for (int i = 0; i < world->layers.count; i++) write_name(writer, world->layers.names[i]);
    for (size_t i = 0; i < world->profiles.count; i++) {
        write_name(writer, world->profiles.items[i].name);
        write_u32(writer, world->profiles.items[i].parent);
        write_settings(writer, &world->profiles.items[i].settings);
    }
    write_actions(writer, &world->actions);
    for (size_t slot = 0; slot < colliders->slots.count; slot++)
        if (world->colliders.items[slot]) write_collider(out, world->colliders.items[slot]);
    for (size_t slot = 0; slot < pawns->slots.count; slot++) {
        if (slot + PAWNS_AHEAD < pawns->slots.count) prefetch(&world->pawns.items[slot + PAWNS_AHEAD], sizeof(Pawn));
        if (world->sleep_states.items[slot] != GONE) write_pawn(out, &world->pawns.items[slot]);
    }
    write_bytes(writer, world->pending_exits.items, world->pending_exits.count * sizeof(PendingExit));
}

/* The lowest ids of a removed pawn and a removed collider that the next tick's exits may name. */
static PendingExit first_pending_exit(const gait_world *world) {
    PendingExit first = {UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < world->pending_exits.count; i++) {
        const PendingExit *pending = &world->pending_exits.items[i];
        if (pending->pawn_id < first.pawn_id) first.pawn_id = pending->pawn_id;
        if (pending->collider_id < first.collider_id && !world_collider(world, pending->collider_id))
            first.collider_id = pending->collider_id;
    }
    for (size_t slot = 0; world->collider_handles.epochs.count && slot < world_slot_count(world); slot++) {
        Occupancy *occupancy = &world->pawns.items[slot].occupancy;
        for (uint32_t i = 0; i < occupancy->count; i++) {
            uint32_t id = occupancy_ids(occupancy)[i];
            if (id < first.collider_id && !world_collider(world, id)) first.collider_id = id;
        }
    }
    return first;
}

/* An epoch matters only while something of it lives, or is still to be named by an exit. */
static bool epoch_is_in_use(const HandleTable *handles, size_t index, uint32_t first_exit_id) {
    const Epoch *epoch = &handles->epochs.items[index];
    uint32_t last_id = index + 1 < handles->epochs.count ? epoch[1].first_id - 1 : handles->last_id;
    uint32_t living_id = handles_after(handles, epoch->first_id - 1).id;
    return first_exit_id <= last_id || (living_id != 0 && living_id <= last_id);
}

/* Each restore begins an epoch, so snapshots would grow for ever if they held those that are no longer in use. */
static void write_epochs(Writer *writer, const HandleTable *handles, uint32_t first_exit_id) {
    size_t count = 0;
    for (size_t i = 0; i < handles->epochs.count; i++) count += epoch_is_in_use(handles, i, first_exit_id);
    write_u32(writer, count);
    for (size_t i = 0; i < handles->epochs.count; i++)
        if (epoch_is_in_use(handles, i, first_exit_id)) write_bytes(writer, &handles->epochs.items[i], sizeof(Epoch));
}

gait_status snapshot_write(gait_world *world) {
    Bytes *bytes = &world->snapshot;
    Output out = {{bytes, false}, world_layout(world), false};
    if (!out.layout) return FAIL_NO_MEMORY(&world->error);
    SnapshotHeader header = {.version = SNAPSHOT_VERSION, .rules_version = gait_rules_version()};
    memcpy(header.magic, SNAPSHOT_MAGIC, sizeof header.magic);
    bytes->count = 0;
    write_bytes(&out.writer, &header, sizeof header);
    write_bytes(&out.writer, &out.layout->schema, schema_size(&out.layout->schema));
    write_state(&out, world);
    size_t state_end = bytes->count;
    PendingExit first = first_pending_exit(world);
    write_epochs(&out.writer, &world->pawn_handles, first.pawn_id);
    write_epochs(&out.writer, &world->collider_handles, first.collider_id);
    if (out.writer.ran_out) return FAIL_NO_MEMORY(&world->error);
    header.state_size = state_end - sizeof header;
    header.state_checksum = checksum_of(bytes->items + sizeof header, header.state_size, 0);
    header.epochs_checksum = checksum_of(bytes->items + state_end, bytes->count - state_end, epochs_seed(&header));
    memcpy(bytes->items, &header, sizeof header);
    return GAIT_OK;
}

gait_status gait_world_snapshot(gait_world *world, const void **bytes, size_t *size) {
    TRY(snapshot_write(world));
    *bytes = world->snapshot.items;
    *size = world->snapshot.count;
    return GAIT_OK;
}

uint64_t gait_world_hash(gait_world *world) {
    Bytes *bytes = &world->snapshot;
    Output out = {{bytes, false}, world_layout(world), true};
    if (!out.layout) return 0;
    bytes->count = 0;
    write_state(&out, world);
    return out.writer.ran_out ? 0 : checksum_of(bytes->items, bytes->count, 0);
}
