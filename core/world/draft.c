/* Reading a snapshot. A checksum catches damage, and every value is checked too, so that no bytes at all can crash a
 * later tick. */
#include "world/draft.h"

#include <stdlib.h>
#include <string.h>

/* Once it has failed it gives zeros, so a caller checks only before it acts on what it has read. */
typedef struct Reader {
    const uint8_t *at, *end;
    bool failed;
} Reader;

typedef char Name[GAIT_MAX_NAME + 1];

static inline const void *skip(Reader *reader, size_t size) {
    reader->failed |= size > (size_t)(reader->end - reader->at);
    if (reader->failed) return NULL;
    reader->at += size;
    return reader->at - size;
}

static inline void take(Reader *reader, void *data, size_t size) {
    const uint8_t *source = reader->at;
    skip(reader, size);
    if (reader->failed) memset(data, 0, size);
    else memcpy(data, source, size);
}

static inline void expect(Reader *reader, bool condition) { reader->failed |= !condition; }

static uint32_t take_u32(Reader *reader) {
    uint32_t value;
    take(reader, &value, sizeof value);
    return value;
}

/* A count of things that take at least `size` bytes each, so that no more is allocated than the snapshot bears out. */
static size_t bounded(Reader *reader, uint64_t count, size_t size) {
    expect(reader, count <= (size_t)(reader->end - reader->at) / size);
    return reader->failed ? 0 : (size_t)count;
}

/* NULL for none. */
static const char *take_name(Reader *reader, Name name) {
    uint8_t size;
    take(reader, &size, 1);
    take(reader, name, size);
    name[size] = '\0';
    expect(reader, strlen(name) == size);
    return size ? name : NULL;
}

static void take_settings(Reader *reader, Settings *settings, bool are_factors) {
    *settings = (Settings){0};
    take(reader, &settings->own, sizeof settings->own);
    expect(reader, settings->own >> GAIT_PARAMETER_COUNT == 0);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        if (!settings_have(settings, i)) continue;
        take(reader, &settings->values[i], sizeof(double));
        gait_status status = are_factors ? factor_check((gait_factor){i, settings->values[i]}, NULL)
                                         : gait_setting_check((gait_setting){i, settings->values[i], false}, NULL);
        expect(reader, status == GAIT_OK);
    }
}

#define DAMAGED(draft) FAIL(&(draft)->world->error, GAIT_BAD_DATA, "the snapshot is damaged")
#define NO_MEMORY(draft) FAIL_NO_MEMORY(&(draft)->world->error)

static gait_status take_epochs(Draft *draft, Reader *reader, Roster *roster, uint32_t last_id) {
    size_t count = bounded(reader, take_u32(reader), sizeof(Epoch));
    if (!ARRAY_RESERVE(&roster->epochs, count)) return NO_MEMORY(draft);
    for (Epoch before = {0}; roster->epochs.count < count; before = roster->epochs.items[roster->epochs.count++]) {
        Epoch *epoch = &roster->epochs.items[roster->epochs.count];
        take(reader, epoch, sizeof *epoch);
        expect(reader,
               epoch->first_id > before.first_id && epoch->first_id <= last_id && epoch->generation < REMOVED / 2);
    }
    return reader->failed || last_id == UINT32_MAX ? DAMAGED(draft) : GAIT_OK;
}

static gait_status take_layers_and_profiles(Draft *draft, Reader *reader) {
    const SnapshotWorld *head = &draft->head;
    Name name;
    for (uint32_t i = 0; i < head->layer_count && !reader->failed; i++) {
        uint8_t index;
        expect(reader, layers_take(&draft->layers, take_name(reader, name), &index, NULL) == GAIT_OK && index == i);
    }
    for (uint32_t i = 0; i < head->profile_count && !reader->failed; i++) {
        gait_status status = profiles_add(&draft->profiles, take_name(reader, name), NULL);
        if (status == GAIT_NO_MEMORY) return NO_MEMORY(draft);
        if (draft->profiles.count != i + 1) return DAMAGED(draft);
        Profile *profile = &draft->profiles.items[i];
        profile->parent = take_u32(reader);
        expect(reader,
               i == 0 ? profile->parent == 0 && strcmp(name, "default") == 0 : profile->parent < head->profile_count);
        take_settings(reader, &profile->settings, false);
    }
    return reader->failed || head->profile_count == 0 || profiles_resolve(&draft->profiles, NULL) != GAIT_OK
               ? DAMAGED(draft)
               : GAIT_OK;
}

/* There is room for its slot. */
static gait_status enrol(Draft *draft, Roster *roster, uint32_t id, const char *name) {
    if (id > roster->last_id || id <= (roster->living ? roster->slots.items[roster->living - 1].id : 0))
        return DAMAGED(draft);
    if (name) {
        TableKey key = key_of_name(name);
        if (table_get(&roster->names, key).number) return DAMAGED(draft);
        if (!table_reserve(&roster->names, roster->names.count + 1)) return NO_MEMORY(draft);
        table_put(&roster->names, (TableEntry){key, {id}});
    }
    roster->slots.items[roster->living++] = (Enrolment){id, roster_generation(roster, id)};
    roster->slots.count = roster->living;
    return GAIT_OK;
}

static int compare_with_shape(const void *hash, const void *shape) {
    uint64_t a = *(const uint64_t *)hash, b = (*(gait_shape *const *)shape)->info.hash;
    return (a > b) - (a < b);
}

static gait_status list_present_shapes(Draft *draft) {
    const gait_world *world = draft->world;
    if (!table_reserve(&draft->present_shapes, world->collider_roster.living + 1)) return NO_MEMORY(draft);
    for (size_t slot = 0; slot < world->collider_roster.slots.count; slot++) {
        const Collider *collider = world->colliders.items[slot];
        TableKey key = {collider ? collider->traits.shape_hash : 0, NULL};
        if (collider && !table_get(&draft->present_shapes, key).pointer)
            table_put(&draft->present_shapes, (TableEntry){key, {.pointer = collider->body.shape}});
    }
    return GAIT_OK;
}

static gait_status find_shape(Draft *draft, uint32_t id, uint64_t hash, gait_shape **shape) {
    gait_shape *const *given =
        draft->shape_count ? bsearch(&hash, draft->shapes, draft->shape_count, sizeof(gait_shape *), compare_with_shape)
                           : NULL;
    *shape = given ? *given : table_get(&draft->world->kept_shapes, (TableKey){hash, NULL}).pointer;
    if (!*shape && !draft->present_shapes.room) TRY(list_present_shapes(draft));
    if (!*shape) *shape = table_get(&draft->present_shapes, (TableKey){hash, NULL}).pointer;
    if (*shape) return GAIT_OK;
    return FAIL(&draft->world->error, GAIT_BAD_DATA,
                "the shape of the snapshot's collider %u is missing from this world", id);
}

static bool is_unchanged(const Collider *collider, const Traits *traits, const char *name, const gait_factor *surface) {
    if (!collider || memcmp((const char *)&collider->traits, (const char *)traits, sizeof *traits) != 0) return false;
    for (uint32_t i = 0; i < traits->surface_count; i++)
        if (collider->surface[i].parameter != surface[i].parameter || collider->surface[i].factor != surface[i].factor)
            return false;
    return name && collider->name ? strcmp(name, collider->name) == 0 : name == collider->name;
}

static bool traits_are_sound(const Draft *draft, const Traits *traits) {
    return traits->layer < draft->layers.count && traits->can_step <= 1 && traits->trigger <= 1 &&
           traits->volume <= GAIT_LADDER && (traits->trigger || !traits->volume) &&
           traits->surface_count <= GAIT_PARAMETER_COUNT && within_limit(traits->belt, GAIT_MAX_VELOCITY);
}

static bool motion_is_sound(const void *bytes) {
    Motion motion;
    memcpy(&motion, bytes, sizeof motion);
    return check_pose(NULL, &motion.pose) == GAIT_OK &&
           (!motion.ticks_left || check_pose(NULL, &motion.goal) == GAIT_OK) &&
           within_limit(motion.velocity, GAIT_MAX_VELOCITY) && within_limit(motion.spin, GAIT_MAX_VELOCITY);
}

static gait_status take_collider(Draft *draft, Reader *reader) {
    uint32_t id = take_u32(reader);
    Traits traits;
    Name name_room;
    gait_factor surface[GAIT_PARAMETER_COUNT];
    take(reader, &traits, sizeof traits);
    const char *name = take_name(reader, name_room);
    if (!traits_are_sound(draft, &traits)) return DAMAGED(draft);
    for (uint32_t i = 0; i < traits.surface_count; i++) {
        surface[i].parameter = take_u32(reader);
        take(reader, &surface[i].factor, sizeof(double));
        expect(reader, factor_check(surface[i], NULL) == GAIT_OK);
    }
    DraftCollider drafted = {world_collider(draft->world, id), false, skip(reader, sizeof(Motion))};
    if (reader->failed || !motion_is_sound(drafted.motion)) return DAMAGED(draft);
    if (!is_unchanged(drafted.collider, &traits, name, surface)) {
        gait_shape *shape;
        TRY(find_shape(draft, id, traits.shape_hash, &shape));
        drafted.collider = collider_create(shape, &traits, name, surface);
        if (!drafted.collider) return NO_MEMORY(draft);
        drafted.collider->body.id = id;
        drafted.is_new = true;
    }
    draft->colliders.items[draft->colliders.count++] = drafted;
    draft->trigger_count += traits.trigger;
    return enrol(draft, &draft->collider_roster, id, drafted.collider->name);
}

static gait_status take_own_tuning(Draft *draft, Reader *reader, Pawn *pawn) {
    OwnTuning *own = pawn->own = calloc(1, sizeof *own);
    if (!own) return NO_MEMORY(draft);
    take_settings(reader, &own->overrides, false);
    uint32_t count = take_u32(reader);
    if (count > GAIT_MAX_MODIFIERS) return DAMAGED(draft);
    if (!ARRAY_RESERVE(&own->modifiers, count)) return NO_MEMORY(draft);
    for (uint32_t i = 0; i < count; i++) {
        Modifier *modifier = &own->modifiers.items[i];
        Name name;
        expect(reader, take_name(reader, name) && (i == 0 || strcmp(modifier[-1].name, name) < 0));
        take(reader, &modifier->end_tick, sizeof modifier->end_tick);
        take_settings(reader, &modifier->factors, true);
        modifier->name = strdup(name);
        if (!modifier->name) return NO_MEMORY(draft);
        own->modifiers.count++;
    }
    return GAIT_OK;
}

static gait_status take_parts(Draft *draft, Reader *reader, int parts, Pawn *pawn) {
    Name name;
    if (parts & PART_NAME) {
        if (!take_name(reader, name)) return DAMAGED(draft);
        pawn->name = strdup(name);
        if (!pawn->name) return NO_MEMORY(draft);
    }
    if (parts & PART_TUNING) TRY(take_own_tuning(draft, reader, pawn));
    if (!(parts & PART_TRIGGERS)) return GAIT_OK;
    size_t count = bounded(reader, take_u32(reader), sizeof(uint32_t));
    if (!occupancy_reserve(&pawn->occupancy, count)) return NO_MEMORY(draft);
    take(reader, occupancy_ids(&pawn->occupancy), count * sizeof(uint32_t));
    pawn->occupancy.count = (uint32_t)count;
    return GAIT_OK;
}

static gait_status take_pawn(Draft *draft, Reader *reader) {
    Pawn *pawn = &draft->world->spare_pawns.items[draft->pawn_roster.living];
    SnapshotPawn head;
    take(reader, &head, sizeof head);
    take(reader, &pawn->state, COMMON_STATE_SIZE);
    if (head.parts & PART_RARE) take(reader, &pawn->state.rare, sizeof(RareState));
    else pawn->state.rare = (RareState){0};
    if (pawn->state.flags & PAWN_THWARTED) take(reader, &pawn->state.rut, sizeof(Rut));
    if (head.parts > ALL_PARTS || head.layer >= draft->layers.count || head.profile >= draft->profiles.count ||
        !state_is_sound(&pawn->state, head.parts & PART_RARE))
        return DAMAGED(draft);
    pawn->own = NULL;
    pawn->name = NULL;
    pawn->occupancy = (Occupancy){0};
    gait_status status = head.parts > PART_RARE ? take_parts(draft, reader, head.parts, pawn) : GAIT_OK;
    if (status == GAIT_OK)
        status = reader->failed ? DAMAGED(draft) : enrol(draft, &draft->pawn_roster, head.id, pawn->name);
    if (status != GAIT_OK) {
        pawn_free(pawn);
        return status;
    }
    pawn->id = head.id;
    pawn->generation = draft->pawn_roster.slots.items[draft->pawn_roster.living - 1].generation;
    pawn->ignores = head.ignores;
    pawn->profile = head.profile;
    pawn->layer = head.layer;
    pawn->leaf = 0;
    pawn->jump_is_let_go = false;
    pawn_resolve_tuning(pawn, &draft->profiles);
    return GAIT_OK;
}

static gait_status take_members(Draft *draft, Reader *reader) {
    size_t colliders = bounded(reader, draft->head.collider_count, sizeof(Motion));
    size_t pawns = bounded(reader, draft->head.pawn_count, COMMON_STATE_SIZE);
    if (!ARRAY_RESERVE(&draft->colliders, colliders) || !ARRAY_RESERVE(&draft->collider_roster.slots, colliders) ||
        !ARRAY_RESERVE(&draft->world->spare_pawns, pawns) || !ARRAY_RESERVE(&draft->pawn_roster.slots, pawns))
        return NO_MEMORY(draft);
    for (size_t i = 0; i < colliders; i++) TRY(take_collider(draft, reader));
    for (size_t i = 0; i < pawns; i++) {
        if (i + PAWNS_AHEAD < pawns) prefetch(&draft->world->spare_pawns.items[i + PAWNS_AHEAD], sizeof(Pawn));
        TRY(take_pawn(draft, reader));
    }
    draft->partings = skip(reader, bounded(reader, draft->head.parting_count, sizeof(Parting)) * sizeof(Parting));
    return reader->failed || reader->at != reader->end ? DAMAGED(draft) : GAIT_OK;
}

/* Splits the bytes into the state and the epochs. */
static gait_status open_snapshot(Draft *draft, Reader *state, Reader *epochs) {
    gait_error *error = &draft->world->error;
    SnapshotHeader header;
    size_t size = (size_t)(state->end - state->at);
    if (size < sizeof header.magic || memcmp(state->at, SNAPSHOT_MAGIC, sizeof header.magic) != 0)
        return FAIL(error, GAIT_BAD_DATA, "this is not a snapshot, or its start is damaged");
    take(state, &header, sizeof header);
    if (header.version > SNAPSHOT_VERSION)
        return FAIL(error, GAIT_BAD_DATA, "the snapshot is of version %u, newer than this gait's %d", header.version,
                    SNAPSHOT_VERSION);
    if (state->failed || header.state_size > size - sizeof header)
        return FAIL(error, GAIT_BAD_DATA, "the snapshot is damaged: it is cut short");
    *epochs = (Reader){state->at + header.state_size, state->end, false};
    state->end = epochs->at;
    bool is_whole =
        checksum_of(state->at, header.state_size, 0) == header.state_hash &&
        checksum_of(epochs->at, (size_t)(epochs->end - epochs->at), epochs_seed(&header)) == header.epochs_hash;
    return is_whole ? GAIT_OK : FAIL(error, GAIT_BAD_DATA, "the snapshot is damaged: its checksum is wrong");
}

gait_status draft_read(Draft *draft, const uint8_t *bytes, size_t size) {
    gait_world *world = draft->world;
    SnapshotWorld *head = &draft->head;
    Reader state = {bytes, size ? bytes + size : bytes, false}, epochs;
    TRY(open_snapshot(draft, &state, &epochs));
    take(&state, head, sizeof *head);
    if (state.failed || check_gravity(NULL, head->gravity) != GAIT_OK || check_kill_z(NULL, head->kill_z) != GAIT_OK)
        return DAMAGED(draft);
    if (head->tick_rate != world->def.tick_rate)
        return FAIL(&world->error, GAIT_BAD_DATA, "the snapshot's tick rate is %g, and this world's is %g",
                    head->tick_rate, world->def.tick_rate);
    draft->pawn_roster.last_id = head->last_pawn_id;
    draft->collider_roster.last_id = head->last_collider_id;
    TRY(take_epochs(draft, &epochs, &draft->pawn_roster, head->last_pawn_id));
    TRY(take_epochs(draft, &epochs, &draft->collider_roster, head->last_collider_id));
    TRY(take_layers_and_profiles(draft, &state));
    return take_members(draft, &state);
}
