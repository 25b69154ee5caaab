/* The state of a single pawn or collider, as bytes that mean the same in any world.
 *
 *   StateHeader
 *   a collider: its Motion as tagged fields
 *   a pawn: its PawnState as tagged fields; a u32 that is 1 if it follows a pawn; the names of its profile and its
 *           layer; a u32 count and the names of the layers that it ignores; its own tuning, with ticks counted
 *           from now; its route, if it is on one; its actions, if it has to do with any
 */
#include "collision/cast.h"
#include "store/snapshot.h"

#define PAWN_MAGIC "GAITPAWN"
#define COLLIDER_MAGIC "GAITCOLL"
enum { STATE_VERSION = 1 };

typedef struct StateHeader {
    char magic[8];
    uint64_t checksum; /* XXH3 of all that follows it */
    uint32_t version, rules_version;
    double tick_rate;
} StateHeader;

static uint64_t checksum_of_state(const uint8_t *bytes, size_t size) {
    return checksum_of(bytes + offsetof(StateHeader, version), size - offsetof(StateHeader, version), 0);
}

/* Starts `world->snapshot` with the header and the fields. */
static Writer begin_state(gait_world *world, const char *magic, Group owner, const void *state) {
    const Layout *layout = world_layout(world);
    Writer writer = {&world->snapshot, layout == NULL};
    StateHeader header = {
        .version = STATE_VERSION, .rules_version = gait_rules_version(), .tick_rate = world->def.tick_rate};
    memcpy(header.magic, magic, sizeof header.magic);
    world->snapshot.count = 0;
    write_bytes(&writer, &header, sizeof header);
    if (layout) write_tagged(&writer, layout, owner, state, true);
    return writer;
}

static gait_status end_state(gait_world *world, const Writer *writer, const void **bytes, size_t *size) {
    if (writer->ran_out) return FAIL_NO_MEMORY(&world->error);
    uint64_t checksum = checksum_of_state(world->snapshot.items, world->snapshot.count);
    memcpy(world->snapshot.items + offsetof(StateHeader, checksum), &checksum, sizeof checksum);
    *bytes = world->snapshot.items;
    *size = world->snapshot.count;
    return GAIT_OK;
}

typedef struct Input {
    Reader reader;
    double tick_rate; /* of the world that wrote it */
    AnyState state;
    NamedActionState actions; /* of a pawn */
} Input;

static gait_status fail_damaged(gait_world *world) {
    return FAIL(&world->error, GAIT_BAD_DATA, "the state is damaged");
}

/* The same time in this world's ticks, rounded up. */
static uint64_t converted_ticks(const gait_world *world, const Input *input, uint64_t ticks) {
    if (input->tick_rate == world->def.tick_rate && ticks <= UINT32_MAX) return ticks;
    return world_ticks_in(world, lesser((double)ticks / input->tick_rate, GAIT_MAX_SECONDS));
}

/* Checks the header, and reads the fields. */
static gait_status open_state(gait_world *world, const char *magic, Group owner, const uint8_t *bytes, size_t size,
                              Input *input) {
    StateHeader header;
    input->reader = (Reader){bytes, size ? bytes + size : bytes, false};
    read_bytes(&input->reader, &header, sizeof header);
    if (memcmp(header.magic, magic, sizeof header.magic) != 0)
        return FAIL(&world->error, GAIT_BAD_DATA, "this is not the state of a %s, or its start is damaged",
                    owner == GROUP_PAWN ? "pawn" : "collider");
    bool has_tick_rate = header.tick_rate >= GAIT_MIN_TICK_RATE && header.tick_rate <= GAIT_MAX_TICK_RATE;
    if (header.checksum != checksum_of_state(bytes, size) || !has_tick_rate) return fail_damaged(world);
    if (header.version > STATE_VERSION)
        return FAIL(&world->error, GAIT_BAD_DATA, "the state is of version %u, newer than this gait's %d",
                    header.version, STATE_VERSION);
    input->tick_rate = header.tick_rate;
    TRY(read_tagged(&input->reader, owner, &input->state, &world->error));

    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
        if (struct_of(field->group) != owner || field->role != DURATION) continue;
        uint64_t ticks = 0, most = UINT64_MAX >> 8 * (sizeof ticks - field->size);
        memcpy(&ticks, (const uint8_t *)&input->state + field->offset, field->size);
        ticks = converted_ticks(world, input, ticks);
        field_set(field, &input->state, ticks < most ? &ticks : &most, 0);
    }
    return GAIT_OK;
}

gait_status gait_collider_get_state(gait_world *world, gait_collider handle, const void **bytes, size_t *size) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    Writer writer = begin_state(world, COLLIDER_MAGIC, GROUP_MOTION, &collider->motion);
    return end_state(world, &writer, bytes, size);
}

gait_status gait_collider_set_state(gait_world *world, gait_collider handle, const void *bytes, size_t size) {
    Collider *collider;
    Input input;
    TRY(collider_find(world, handle, &collider));
    TRY(open_state(world, COLLIDER_MAGIC, GROUP_MOTION, bytes, size, &input));
    if (input.reader.failed || reader_left(&input.reader) > 0 || check_motion(NULL, &input.state.motion) != GAIT_OK)
        return fail_damaged(world);
    TRY(world_expect_changes(world, 2));
    world_note_change(world, &collider->body);
    collider_set_motion(world, collider, &input.state.motion);
    world_note_change(world, &collider->body);
    NOTE(world, bare, CHANGE_COLLIDER_STATE, handle.id);
    NOTE(world, bytes, bytes, size);
    return GAIT_OK;
}

gait_status gait_pawn_get_state(gait_world *world, gait_pawn handle, const void **bytes, size_t *size,
                                gait_pawn *followed) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    uint32_t followed_id = pawn->state.flags & PAWN_HAS_GOAL ? pawn->state.rare.goal.pawn_id : 0;
    if (followed) *followed = gait_world_pawn_by_id(world, followed_id);
    Writer writer = begin_state(world, PAWN_MAGIC, GROUP_PAWN, &pawn->state);
    write_u32(&writer, followed_id != 0);
    write_name(&writer, world->profiles.items[pawn->profile].name);
    write_name(&writer, world->layers.names[pawn->layer]);
    uint32_t ignores = pawn->ignores & UINT32_MAX >> (GAIT_MAX_LAYERS - world->layers.count);
    write_u32(&writer, (size_t)__builtin_popcount(ignores));
    for (int i = 0; i < world->layers.count; i++)
        if (ignores >> i & 1) write_name(&writer, world->layers.names[i]);
    write_own_tuning(&writer, pawn->own, world->tick);
    if (pawn_route(pawn)) write_route(&writer, pawn->route);
    write_action_state(&writer, &world->actions, &pawn->state.rare.actions);
    return end_state(world, &writer, bytes, size);
}

static gait_status read_layer(gait_world *world, Reader *reader, uint8_t *index) {
    Name name;
    if (!read_name(reader, name) || reader->failed) return fail_damaged(world);
    return layers_take(&world->layers, name, index, &world->error);
}

/* Reads what follows the fields into `staged`, which the caller frees. It may add layers to the world. */
static gait_status read_layers_and_tuning(gait_world *world, Input *input, Pawn *staged, Name profile) {
    Reader *reader = &input->reader;
    reader_require(reader, read_name(reader, profile) != NULL);
    TRY(read_layer(world, reader, &staged->layer));
    for (uint32_t count = read_u32(reader); count > 0; count--) {
        uint8_t layer;
        TRY(read_layer(world, reader, &layer));
        staged->ignores |= 1U << layer;
    }
    if (!read_own_tuning(reader, &staged->own)) return FAIL_NO_MEMORY(&world->error);
    for (size_t i = 0; i < staged->own->modifiers.count; i++) {
        uint64_t *end_tick = &staged->own->modifiers.items[i].end_tick;
        if (*end_tick != FOR_GOOD) *end_tick = world->tick + converted_ticks(world, input, *end_tick);
    }
    const PawnState *state = &input->state.pawn;
    if (goal_has_route(&state->rare.goal) && !read_route(reader, &staged->route)) return FAIL_NO_MEMORY(&world->error);
    reader_require(reader, route_fits_state(staged->route, state));
    input->actions = (NamedActionState){0};
    if (reader_left(reader) > 0) read_action_state(reader, &input->actions);
    for (int i = 0; i < input->actions.count; i++) {
        uint32_t *ticks = &input->actions.state.ticks[i];
        *ticks = (uint32_t)lesser((double)converted_ticks(world, input, *ticks), INT32_MAX);
    }
    return reader->failed || reader_left(reader) > 0 ? fail_damaged(world) : GAIT_OK;
}

/* A game may define its profiles only after it has loaded its pawns. */
static gait_status find_or_add_profile(gait_world *world, const char *name, uint16_t *index) {
    uint32_t found = (uint32_t)world->profiles.count, known;
    if (profiles_find(&world->profiles, name, &known, NULL) == GAIT_OK) found = known;
    else TRY(gait_world_tune(world, &(gait_profile_change){name}, 1));
    *index = (uint16_t)found;
    return GAIT_OK;
}

/* A rider has to know its floor before the next tick moves that floor. Of several, one that moves is taken first. */
static void find_floor(const gait_world *world, Pawn *pawn) {
    PawnState *state = &pawn->state;
    Vec3 foot = state_to_world(state, state->ground.support);
    const Collider *floor = NULL;
    BoxSearch search;
    box_search_begin(&search, &world->scene.solids, bounds_grown((Bounds){foot, foot}, SKIN));
    for (const Body *body; (body = box_search_next(&search));) {
        Segment link;
        if (!body->can_step || !(body->layer_bit & ~pawn->ignores) ||
            !link_to_shape(world->scene.kernels, (Segment){foot, foot}, SKIN, body->shape, &body->transform, &link))
            continue;
        bool moves = motion_goes_on(&collider_of(body)->motion);
        if (!floor || (moves == motion_goes_on(&floor->motion) ? body->id < floor->body.id : moves))
            floor = collider_of(body);
    }
    if (floor) state->ground.tag = (PrimitiveTag){floor->body.id, PRIMITIVE_ROUND | PRIMITIVE_CAN_STEP};
}

gait_status gait_pawn_set_state(gait_world *world, gait_pawn handle, const void *bytes, size_t size,
                                gait_pawn followed) {
    Pawn *pawn, *leader = NULL;
    Input input;
    TRY(pawn_find(world, handle, &pawn));
    if (followed.id) TRY(pawn_find(world, followed, &leader));
    if (leader == pawn) return FAIL(&world->error, GAIT_INVALID, "a pawn cannot walk to itself");
    TRY(open_state(world, PAWN_MAGIC, GROUP_PAWN, bytes, size, &input));
    PawnState *state = &input.state.pawn;
    if (!state_is_sound(state, true)) return fail_damaged(world);
    bool follows = read_u32(&input.reader) != 0 && state->flags & PAWN_HAS_GOAL;

    Pawn staged = {0};
    Name profile;
    int layer_count = world->layers.count;
    gait_status status = read_layers_and_tuning(world, &input, &staged, profile);
    if (status == GAIT_OK) status = find_or_add_profile(world, profile, &staged.profile);
    if (status != GAIT_OK) {
        world->layers.count = layer_count;
        pawn_free(&staged);
        return status;
    }

    if (follows && leader) {
        state->rare.goal.pawn_id = leader->id;
    } else if (follows) {
        state_drop_goal(state);
        state->input = (Vec3){0, 0, 0};
    }
    state->rare.actions = adopt_action_state(world, &input.actions);
    /* The level may have changed around it, so it counts as newly placed. */
    state_disturb(state);
    state->flags |= PAWN_PLACED;
    pawn->state = *state;
    pawn->profile = staged.profile;
    pawn->layer = staged.layer;
    pawn->ignores = staged.ignores;
    pawn->jump_is_let_go = false;
    if (staged.own->overrides.own || staged.own->modifiers.count || pawn->own) {
        OwnTuning *old = pawn->own;
        pawn->own = staged.own;
        staged.own = old;
    }
    Route *old_route = pawn->route;
    pawn->route = staged.route;
    staged.route = old_route;
    world->has_goals |= (state->flags & PAWN_HAS_GOAL) != 0;
    pawn_free(&staged);
    world->colliding_pawns -= pawn->collides;
    pawn_resolve_tuning(pawn, &world->profiles);
    world->colliding_pawns += pawn->collides;
    if (state->mode == GAIT_WALKING) find_floor(world, pawn);
    pawn->safe_region.stamp = 0;
    pawn_invalidate_cache(pawn);
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    NOTE_NUMBERS(world, CHANGE_PAWN_STATE, handle.id, followed.id);
    NOTE(world, bytes, bytes, size);
    return GAIT_OK;
}
