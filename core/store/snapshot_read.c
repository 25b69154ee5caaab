/* Reading a snapshot. A checksum catches damage, and every value is checked too, so that no bytes at all can crash a
 * later tick. */
#include "store/snapshot_read.h"

#include <stdlib.h>

#define DAMAGED(staged) FAIL(&(staged)->world->error, GAIT_BAD_DATA, "the snapshot is damaged")
#define NO_MEMORY(staged) FAIL_NO_MEMORY(&(staged)->world->error)

static gait_status read_epochs(StagedWorld *staged, Reader *reader, HandleTable *handles, uint32_t last_id) {
    size_t count = reader_bound(reader, read_u32(reader), sizeof(Epoch));
    if (!ARRAY_RESERVE(&handles->epochs, count)) return NO_MEMORY(staged);
    for (Epoch before = {0}; handles->epochs.count < count; before = handles->epochs.items[handles->epochs.count++]) {
        Epoch *epoch = &handles->epochs.items[handles->epochs.count];
        read_bytes(reader, epoch, sizeof *epoch);
        reader_require(reader, epoch->first_id > before.first_id && epoch->first_id <= last_id &&
                                   epoch->generation <= MAX_GENERATION);
    }
    return reader->failed || last_id == UINT32_MAX ? DAMAGED(staged) : GAIT_OK;
}

static gait_status read_layers_and_profiles(StagedWorld *staged, Reader *reader) {
    const WorldState *head = &staged->state;
    Name name;
    for (uint32_t i = 0; i < head->layer_count && !reader->failed; i++) {
        uint8_t index;
        reader_require(reader,
                       layers_take(&staged->layers, read_name(reader, name), &index, NULL) == GAIT_OK && index == i);
    }
    for (uint32_t i = 0; i < head->profile_count && !reader->failed; i++) {
        gait_status status = profiles_add(&staged->profiles, read_name(reader, name), NULL);
        if (status == GAIT_NO_MEMORY) return NO_MEMORY(staged);
        if (staged->profiles.count != i + 1) return DAMAGED(staged);
        Profile *profile = &staged->profiles.items[i];
        profile->parent = read_u32(reader);
        reader_require(reader, i == 0 ? profile->parent == 0 && strcmp(name, "default") == 0
                                      : profile->parent < head->profile_count);
        read_settings(reader, &profile->settings, false);
    }
    return reader->failed || head->profile_count == 0 || profiles_resolve(&staged->profiles, NULL) != GAIT_OK
               ? DAMAGED(staged)
               : GAIT_OK;
}

/* There is room for its slot. */
static gait_status add_to_handles(StagedWorld *staged, HandleTable *handles, uint32_t id, const char *name) {
    if (id > handles->last_id || id <= (handles->living ? handles->slots.items[handles->living - 1].id : 0))
        return DAMAGED(staged);
    if (name) {
        TableKey key = key_of_name(name);
        if (table_get(&handles->names, key).number) return DAMAGED(staged);
        if (!table_reserve(&handles->names, handles->names.count + 1)) return NO_MEMORY(staged);
        table_put(&handles->names, (TableEntry){key, {id}});
    }
    handles->slots.items[handles->living++] = (HandleEntry){id, handles_generation(handles, id)};
    handles->slots.count = handles->living;
    return GAIT_OK;
}

static int compare_with_shape(const void *hash, const void *shape) {
    uint64_t a = *(const uint64_t *)hash, b = (*(gait_shape *const *)shape)->info.hash;
    return (a > b) - (a < b);
}

static gait_status list_present_shapes(StagedWorld *staged) {
    const gait_world *world = staged->world;
    if (!table_reserve(&staged->present_shapes, world->collider_handles.living + 1)) return NO_MEMORY(staged);
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++) {
        const Collider *collider = world->colliders.items[slot];
        TableKey key = {collider ? collider->properties.shape_hash : 0, NULL};
        if (collider && !table_get(&staged->present_shapes, key).pointer)
            table_put(&staged->present_shapes, (TableEntry){key, {.pointer = collider->body.shape}});
    }
    return GAIT_OK;
}

static gait_status find_shape(StagedWorld *staged, uint32_t id, const char *name, uint64_t hash, gait_shape **shape) {
    gait_shape *const *given = staged->shape_count ? bsearch(&hash, staged->shapes, staged->shape_count,
                                                             sizeof(gait_shape *), compare_with_shape)
                                                   : NULL;
    *shape = given ? *given : table_get(&staged->world->kept_shapes, (TableKey){hash, NULL}).pointer;
    if (!*shape && !staged->present_shapes.room) TRY(list_present_shapes(staged));
    if (!*shape) *shape = table_get(&staged->present_shapes, (TableKey){hash, NULL}).pointer;
    if (*shape) return GAIT_OK;
    return FAIL(&staged->world->error, GAIT_BAD_DATA,
                "the shape of the snapshot's collider %u (%s) is missing from this world: a snapshot does not keep "
                "shapes, so add a collider of that shape first, or use a checkpoint",
                id, name ? name : "unnamed");
}

static bool is_unchanged(const Collider *collider, const Properties *properties, const char *name,
                         const gait_factor *surface) {
    if (!collider || memcmp((const char *)&collider->properties, (const char *)properties, sizeof *properties) != 0)
        return false;
    for (uint32_t i = 0; i < properties->surface_count; i++)
        if (collider->surface[i].parameter != surface[i].parameter || collider->surface[i].factor != surface[i].factor)
            return false;
    return name && collider->name ? strcmp(name, collider->name) == 0 : name == collider->name;
}

static bool properties_are_sound(const StagedWorld *staged, const Properties *properties) {
    return properties->layer < staged->layers.count && properties->can_step <= 1 && properties->trigger <= 1 &&
           properties->volume <= GAIT_LADDER && (properties->trigger || !properties->volume) &&
           properties->surface_count <= GAIT_PARAMETER_COUNT && properties->disabled <= 1 && properties->one_way <= 1 &&
           within_limit(properties->launch, GAIT_MAX_VELOCITY) &&
           within_limit(properties->surface_velocity, GAIT_MAX_VELOCITY);
}

static gait_status read_collider(StagedWorld *staged, Reader *reader) {
    uint32_t id = read_u32(reader);
    Properties properties = {0};
    Name name_room;
    gait_factor surface[GAIT_PARAMETER_COUNT];
    read_packed(reader, &staged->unpacker, 1U << GROUP_COLLIDER, &properties, sizeof properties);
    const char *name = read_name(reader, name_room);
    if (!properties_are_sound(staged, &properties)) return DAMAGED(staged);
    for (uint32_t i = 0; i < properties.surface_count; i++) {
        surface[i].parameter = read_u32(reader);
        read_bytes(reader, &surface[i].factor, sizeof(double));
        reader_require(reader, factor_check(surface[i], NULL) == GAIT_OK);
    }
    StagedCollider entry = {world_collider(staged->world, id)};
    read_packed(reader, &staged->unpacker, 1U << GROUP_MOTION, &entry.motion, sizeof entry.motion);
    if (reader->failed || check_motion(NULL, &entry.motion) != GAIT_OK) return DAMAGED(staged);
    if (!is_unchanged(entry.collider, &properties, name, surface)) {
        gait_shape *shape;
        TRY(find_shape(staged, id, name, properties.shape_hash, &shape));
        if (check_mass(NULL, &properties, shape) != GAIT_OK) return DAMAGED(staged);
        entry.collider = collider_create(shape, &properties, name, surface);
        if (!entry.collider) return NO_MEMORY(staged);
        entry.collider->body.id = id;
        entry.is_new = true;
    }
    staged->colliders.items[staged->colliders.count++] = entry;
    staged->trigger_count += properties.trigger;
    return add_to_handles(staged, &staged->collider_handles, id, entry.collider->name);
}

static gait_status read_parts(StagedWorld *staged, Reader *reader, int parts, Pawn *pawn) {
    Name name;
    if (parts & PART_NAME) {
        if (!read_name(reader, name)) return DAMAGED(staged);
        pawn->name = strdup(name);
        if (!pawn->name) return NO_MEMORY(staged);
    }
    if (parts & PART_TUNING && !read_own_tuning(reader, &pawn->own)) return NO_MEMORY(staged);
    if (parts & PART_ROUTE && !read_route(reader, &pawn->route)) return NO_MEMORY(staged);
    if (!(parts & PART_TRIGGERS)) return GAIT_OK;
    size_t count = reader_bound(reader, read_u32(reader), sizeof(uint32_t));
    if (!occupancy_reserve(&pawn->occupancy, count)) return NO_MEMORY(staged);
    read_bytes(reader, occupancy_ids(&pawn->occupancy), count * sizeof(uint32_t));
    pawn->occupancy.count = (uint32_t)count;
    return GAIT_OK;
}

static gait_status read_pawn(StagedWorld *staged, Reader *reader) {
    Pawn *pawn = &staged->world->spare_pawns.items[staged->pawn_handles.living];
    PawnHeader head;
    read_bytes(reader, &head, sizeof head);
    size_t old_hints = staged->version == 1 ? format1_trailing_hints(reader) : 0;
    const Unpacker *unpacker = &staged->unpacker;
    bool has_rare = head.parts & PART_RARE;
    unsigned groups = 1U << GROUP_PAWN | has_rare << GROUP_PAWN_RARE;
    read_packed(reader, unpacker, groups, &pawn->state, sizeof pawn->state);
    reader_skip(reader, old_hints);
    if (head.parts > ALL_PARTS || head.layer >= staged->layers.count || head.profile >= staged->profiles.count ||
        !state_is_sound(&pawn->state, has_rare || !unpacker->is_direct))
        return DAMAGED(staged);
    /* Without its hints, the pawn has to look at its surroundings again. */
    if (unpacker->drops_hints) state_disturb(&pawn->state);
    pawn->own = NULL;
    pawn->name = NULL;
    pawn->route = NULL;
    pawn->occupancy = (Occupancy){0};
    gait_status status = head.parts > PART_RARE ? read_parts(staged, reader, head.parts, pawn) : GAIT_OK;
    if (has_rare) reader_require(reader, route_fits_state(pawn->route, &pawn->state));
    if (status == GAIT_OK)
        status = reader->failed ? DAMAGED(staged) : add_to_handles(staged, &staged->pawn_handles, head.id, pawn->name);
    if (status != GAIT_OK) {
        pawn_free(pawn);
        return status;
    }
    pawn->id = head.id;
    pawn->generation = staged->pawn_handles.slots.items[staged->pawn_handles.living - 1].generation;
    pawn->ignores = head.ignores;
    pawn->profile = head.profile;
    pawn->layer = head.layer;
    pawn->leaf = 0;
    pawn->jump_is_let_go = false;
    pawn_resolve_tuning(pawn, &staged->profiles);
    return GAIT_OK;
}

static gait_status read_colliders_and_pawns(StagedWorld *staged, Reader *reader) {
    const uint16_t *sizes = staged->unpacker.schema.group_sizes;
    size_t colliders = reader_bound(reader, staged->state.collider_count, sizeof(uint32_t) + sizes[GROUP_MOTION]);
    size_t pawns = reader_bound(reader, staged->state.pawn_count, sizeof(PawnHeader) + sizes[GROUP_PAWN]);
    if (pawns > GAIT_MAX_PAWNS || colliders > GAIT_MAX_COLLIDERS) return DAMAGED(staged);
    if (!ARRAY_RESERVE(&staged->colliders, colliders) || !ARRAY_RESERVE(&staged->collider_handles.slots, colliders) ||
        !ARRAY_RESERVE(&staged->world->spare_pawns, pawns) || !ARRAY_RESERVE(&staged->pawn_handles.slots, pawns))
        return NO_MEMORY(staged);
    for (size_t i = 0; i < colliders; i++) TRY(read_collider(staged, reader));
    for (size_t i = 0; i < pawns; i++) {
        if (i + PAWNS_AHEAD < pawns) prefetch(&staged->world->spare_pawns.items[i + PAWNS_AHEAD], sizeof(Pawn));
        TRY(read_pawn(staged, reader));
    }
    staged->pending_exits = reader_skip(
        reader, reader_bound(reader, staged->state.pending_exit_count, sizeof(PendingExit)) * sizeof(PendingExit));
    return reader->failed || reader->at != reader->end ? DAMAGED(staged) : GAIT_OK;
}

/* Splits the bytes into the state and the epochs. */
static gait_status open_snapshot(StagedWorld *staged, Reader *state, Reader *epochs) {
    gait_error *error = &staged->world->error;
    SnapshotHeader header;
    size_t size = (size_t)(state->end - state->at);
    if (size < sizeof header.magic || memcmp(state->at, SNAPSHOT_MAGIC, sizeof header.magic) != 0)
        return FAIL(error, GAIT_BAD_DATA, "this is not a snapshot, or its start is damaged");
    read_bytes(state, &header, sizeof header);
    if (header.version > SNAPSHOT_VERSION)
        return FAIL(error, GAIT_BAD_DATA, "the snapshot is of version %u, newer than this gait's %d", header.version,
                    SNAPSHOT_VERSION);
    if (state->failed || header.state_size > size - sizeof header)
        return FAIL(error, GAIT_BAD_DATA, "the snapshot is damaged: it is cut short");
    staged->version = header.version;
    staged->unpacker.drops_hints = header.rules_version != gait_rules_version();
    *epochs = (Reader){state->at + header.state_size, state->end, false};
    state->end = epochs->at;
    bool is_whole =
        checksum_of(state->at, header.state_size, 0) == header.state_checksum &&
        checksum_of(epochs->at, (size_t)(epochs->end - epochs->at), epochs_seed(&header)) == header.epochs_checksum;
    return is_whole ? GAIT_OK : FAIL(error, GAIT_BAD_DATA, "the snapshot is damaged: its checksum is wrong");
}

/* A parameter that is newer than the file gets the value under which the file behaves as it did. */
static gait_status read_schema_and_defaults(StagedWorld *staged, Reader *reader) {
    Unpacker *unpacker = &staged->unpacker;
    Schema *schema = &unpacker->schema;
    double *defaults = staged->profiles.defaults;
    memcpy(defaults, ORIGINAL_VALUES, sizeof staged->profiles.defaults);
    if (staged->version == 1) {
        format1_schema(schema);
        return unpacker_prepare(unpacker, &staged->world->error);
    }
    read_bytes(reader, schema, offsetof(Schema, fields));
    if (schema->field_count > MAX_FIELDS) return DAMAGED(staged);
    read_bytes(reader, schema->fields, schema->field_count * sizeof(StoredField));
    uint32_t count = read_u32(reader);
    if (count > GAIT_PARAMETER_COUNT)
        return FAIL(&staged->world->error, GAIT_BAD_DATA,
                    "a newer gait made the snapshot: it has %u parameters, and gait %s knows %d", count, gait_version(),
                    GAIT_PARAMETER_COUNT);
    read_bytes(reader, defaults, count * sizeof(double));
    for (uint32_t i = 0; i < count; i++)
        reader_require(reader, gait_setting_check((gait_setting){i, defaults[i], false}, NULL) == GAIT_OK);
    return reader->failed ? DAMAGED(staged) : unpacker_prepare(unpacker, &staged->world->error);
}

gait_status snapshot_read(StagedWorld *staged, const uint8_t *bytes, size_t size) {
    gait_world *world = staged->world;
    WorldState *head = &staged->state;
    Reader state = {bytes, size ? bytes + size : bytes, false}, epochs;
    Unpacker *unpacker = &staged->unpacker;
    unpacker->layout = world_layout(world);
    if (!unpacker->layout) return NO_MEMORY(staged);
    TRY(open_snapshot(staged, &state, &epochs));
    TRY(read_schema_and_defaults(staged, &state));
    read_packed(&state, unpacker, 1U << GROUP_WORLD, head, sizeof *head);
    if (state.failed || check_gravity(NULL, head->gravity) != GAIT_OK || check_kill_z(NULL, head->kill_z) != GAIT_OK)
        return DAMAGED(staged);
    if (head->tick_rate != world->def.tick_rate)
        return FAIL(&world->error, GAIT_BAD_DATA, "the snapshot's tick rate is %g, and this world's is %g",
                    head->tick_rate, world->def.tick_rate);
    staged->pawn_handles.last_id = head->last_pawn_id;
    staged->collider_handles.last_id = head->last_collider_id;
    TRY(read_epochs(staged, &epochs, &staged->pawn_handles, head->last_pawn_id));
    TRY(read_epochs(staged, &epochs, &staged->collider_handles, head->last_collider_id));
    TRY(read_layers_and_profiles(staged, &state));
    read_actions(&state, &staged->actions, head->action_count);
    return read_colliders_and_pawns(staged, &state);
}
