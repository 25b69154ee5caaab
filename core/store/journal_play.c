/* Reading changes from a journal and making them. Each goes through the public API, which checks its values. */
#include "world/journal.h"

#include "movement/command.h"
#include "store/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* A list's items, which live until the change is made. */
typedef struct List {
    struct List *older;
    max_align_t items[];
} List;

/* Once it has failed it gives zeros, so a change is read whole and checked once. */
typedef struct JournalReader {
    const gait_journal *journal;
    gait_journal_place at;
    gait_status status;
    List *lists;
} JournalReader;

/* A change as it was read. */
typedef struct Call {
    Change change;
    uint32_t id, generation;
    double numbers[23];
    uint64_t check;
    const char *name;
    const void *items;
    size_t count;
    union {
        gait_pawn_def pawn;
        gait_collider_def collider;
        gait_checkpoint_info state;
        gait_command command;
    };
} Call;

/* The numbers that come first in each change. */
static const uint8_t NUMBER_COUNTS[CHANGE_COUNT] = {
    [CHANGE_GRAVITY] = 1,
    [CHANGE_KILL_Z] = 1,
    [CHANGE_ADD_COLLIDER] = 6,
    [CHANGE_VELOCITY] = 3,
    [CHANGE_SPIN] = 3,
    [CHANGE_MOVE_TO] = 7,
    [CHANGE_TELEPORT_COLLIDER] = 6,
    [CHANGE_SPAWN] = 4,
    [CHANGE_MOVE] = 3,
    [CHANGE_CROUCH] = 1,
    [CHANGE_TELEPORT_PAWN] = 3,
    [CHANGE_YAW] = 1,
    [CHANGE_UP] = 3,
    [CHANGE_MODE] = 1,
    [CHANGE_LAUNCH] = 3,
    [CHANGE_PAWN_VELOCITY] = 3,
    [CHANGE_TELEPORT_MOVING] = 3,
    [CHANGE_WALK_TO] = 5,
    [CHANGE_GO_TO] = 5,
    [CHANGE_REFUSE_ROUTE] = 1,
    [CHANGE_MOVE_BY] = 4,
    [CHANGE_PAWN_STATE] = 1,
    [CHANGE_TICK] = 1,
    [CHANGE_MOTION] = 23,
    [CHANGE_STEER] = 3,
    [CHANGE_JUMPS_LEFT] = 1,
    [CHANGE_ACT] = 1,
    [CHANGE_DENY] = 1,
    [CHANGE_ACTION] = 10,
};

static size_t bytes_left(const JournalReader *reader) { return reader->journal->bytes.count - reader->at.byte; }

static bool require(JournalReader *reader, bool condition) {
    if (!condition && reader->status == GAIT_OK) reader->status = GAIT_BAD_DATA;
    return reader->status == GAIT_OK;
}

static const uint8_t *take_bytes(JournalReader *reader, size_t size) {
    if (!require(reader, size <= bytes_left(reader))) return NULL;
    reader->at.byte += size;
    return reader->journal->bytes.items + reader->at.byte - size;
}

static gait_shape *const *take_shapes(JournalReader *reader, size_t count) {
    if (!require(reader, count <= reader->journal->shapes.count - reader->at.shape) || count == 0) return NULL;
    reader->at.shape += count;
    return reader->journal->shapes.items + reader->at.shape - count;
}

static uint64_t take_count(JournalReader *reader, uint64_t most) {
    uint64_t count = 0;
    for (int shift = 0; require(reader, shift < 64); shift += 7) {
        const uint8_t *byte = take_bytes(reader, 1);
        if (!byte) break;
        count |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80) return require(reader, count <= most) ? count : 0;
    }
    return 0;
}

static double take_number(JournalReader *reader) {
    uint64_t bits = __builtin_bswap64(take_count(reader, UINT64_MAX));
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint64_t take_check(JournalReader *reader, size_t size) {
    uint64_t check = 0;
    const uint8_t *bytes = take_bytes(reader, size);
    if (bytes) memcpy(&check, bytes, size);
    return check;
}

static const char *take_name_or_null(JournalReader *reader) {
    const uint8_t *start = reader->journal->bytes.items + reader->at.byte, *end = memchr(start, 0, bytes_left(reader));
    if (!require(reader, end != NULL)) return NULL;
    take_bytes(reader, (size_t)(end - start) + 1);
    return end > start ? (const char *)start : NULL;
}

static const char *take_name(JournalReader *reader) {
    const char *name = take_name_or_null(reader);
    require(reader, name != NULL);
    return name;
}

/* Each item takes at least a byte, which bounds the memory that a damaged length can ask for. */
static void *take_list(JournalReader *reader, size_t *count, size_t item_size) {
    *count = take_count(reader, bytes_left(reader));
    List *list = *count > 0 ? calloc(1, sizeof *list + *count * item_size) : NULL;
    if (!list) {
        if (*count > 0) reader->status = GAIT_NO_MEMORY;
        *count = 0;
        return NULL;
    }
    list->older = reader->lists;
    reader->lists = list;
    return list->items;
}

static const char **take_names(JournalReader *reader, size_t *count) {
    const char **names = take_list(reader, count, sizeof *names);
    for (size_t i = 0; i < *count; i++) names[i] = take_name(reader);
    return names;
}

static gait_setting *take_settings(JournalReader *reader, size_t *count) {
    gait_setting *settings = take_list(reader, count, sizeof *settings);
    for (size_t i = 0; i < *count; i++) {
        uint64_t key = take_count(reader, 2 * GAIT_PARAMETER_COUNT - 1);
        settings[i] = (gait_setting){(gait_parameter)(key / 2), key % 2 ? 0 : take_number(reader), key % 2};
    }
    return settings;
}

static gait_factor *take_factors(JournalReader *reader, size_t *count) {
    gait_factor *factors = take_list(reader, count, sizeof *factors);
    for (size_t i = 0; i < *count; i++) {
        factors[i].parameter = (gait_parameter)take_count(reader, GAIT_PARAMETER_COUNT - 1);
        factors[i].factor = take_number(reader);
    }
    return factors;
}

static gait_profile_change *take_profiles(JournalReader *reader, size_t *count) {
    gait_profile_change *changes = take_list(reader, count, sizeof *changes);
    for (size_t i = 0; i < *count; i++) {
        changes[i].profile = take_name(reader);
        changes[i].extends = take_name_or_null(reader);
        changes[i].settings = take_settings(reader, &changes[i].setting_count);
    }
    return changes;
}

static gait_vec vec_of(const double *numbers) { return (gait_vec){numbers[0], numbers[1], numbers[2]}; }
static gait_pose pose_of(const double *numbers) {
    return (gait_pose){vec_of(numbers), numbers[3], numbers[4], numbers[5]};
}

static gait_vec take_vec(JournalReader *reader) {
    double x = take_number(reader), y = take_number(reader);
    return (gait_vec){x, y, take_number(reader)};
}

static void take_properties(JournalReader *reader, gait_collider_def *def) {
    def->layer = take_name_or_null(reader);
    uint64_t flags = take_count(reader, COLLIDER_ALL_FLAGS);
    def->can_step_up = flags & COLLIDER_CAN_STEP_UP;
    def->trigger = flags & COLLIDER_IS_TRIGGER;
    def->disabled = flags & COLLIDER_IS_DISABLED;
    def->one_way = flags & COLLIDER_IS_ONE_WAY;
    def->volume = (gait_volume)take_count(reader, GAIT_LADDER);
    def->surface = take_factors(reader, &def->surface_count);
    def->surface_velocity = take_vec(reader);
    def->launch = flags & COLLIDER_LAUNCHES ? take_vec(reader) : (gait_vec){0, 0, 0};
    def->mass = flags & COLLIDER_HAS_MASS ? take_number(reader) : 0;
}

static void take_collider(JournalReader *reader, Call *call) {
    gait_collider_def *def = &call->collider;
    def->id = call->id;
    def->pose = pose_of(call->numbers);
    call->generation = (uint32_t)take_count(reader, INT32_MAX);
    def->name = take_name_or_null(reader);
    take_properties(reader, def);
    call->items = take_shapes(reader, 1);
}

static void take_pawn(JournalReader *reader, Call *call) {
    gait_pawn_def *def = &call->pawn;
    def->id = call->id;
    def->position = vec_of(call->numbers);
    def->yaw = call->numbers[3];
    call->generation = (uint32_t)take_count(reader, INT32_MAX);
    def->name = take_name_or_null(reader);
    def->profile = take_name_or_null(reader);
    def->layer = take_name_or_null(reader);
    def->ignores = take_names(reader, &def->ignore_count);
}

static void take_state(JournalReader *reader, gait_checkpoint_info *state) {
    state->shape_count = take_count(reader, SIZE_MAX);
    state->size = take_count(reader, SIZE_MAX);
    state->shapes = take_shapes(reader, state->shape_count);
    state->bytes = take_bytes(reader, state->size);
}

static gait_command take_command(JournalReader *reader) {
    double numbers[COMMAND_NUMBERS] = {0};
    size_t count = take_count(reader, COMMAND_NUMBERS);
    for (size_t i = 0; i < count; i++) numbers[i] = take_number(reader);
    return command_from_numbers(numbers);
}

static bool is_tick(double number) { return number >= 0 && number <= (double)GAIT_MAX_TICK; }
static bool is_index(double number) { return number >= 0 && number <= UINT32_MAX; }

static const gait_waypoint *take_waypoints(JournalReader *reader, size_t *count) {
    gait_waypoint *waypoints = take_list(reader, count, sizeof *waypoints);
    for (size_t i = 0; i < *count; i++) {
        double numbers[6];
        for (size_t k = 0; k < COUNT_OF(numbers); k++) numbers[k] = take_number(reader);
        if (!require(reader, is_index(numbers[4]) && is_index(numbers[5]))) break;
        waypoints[i] =
            (gait_waypoint){vec_of(numbers), numbers[3], (gait_route_action)numbers[4], (uint32_t)numbers[5]};
    }
    return waypoints;
}

static void take_call(JournalReader *reader, Call *call) {
    call->change = (Change)take_count(reader, CHANGE_COUNT - 1);
    if (call->change >= CHANGE_ADD_COLLIDER) call->id = (uint32_t)take_count(reader, UINT32_MAX);
    for (int i = 0; i < NUMBER_COUNTS[call->change]; i++) call->numbers[i] = take_number(reader);
    switch (call->change) {
    case CHANGE_STEP: call->check = take_check(reader, sizeof(uint16_t)); break;
    case CHANGE_HASH: call->check = take_check(reader, sizeof(uint64_t)); break;
    case CHANGE_STATE: take_state(reader, &call->state); break;
    case CHANGE_TICK: require(reader, is_tick(call->numbers[0])); break;
    case CHANGE_MOTION: require(reader, is_tick(call->numbers[18]) && is_index(call->numbers[22])); break;
    case CHANGE_COMMAND: call->command = take_command(reader); break;
    case CHANGE_KEYFRAME:
    case CHANGE_LOAD_PAWN:
    case CHANGE_COLLIDER_STATE:
    case CHANGE_PAWN_STATE:
        require(reader, is_index(call->numbers[0]));
        call->count = take_count(reader, SIZE_MAX);
        call->items = take_bytes(reader, call->count);
        break;
    case CHANGE_PROFILES: call->items = take_profiles(reader, &call->count); break;
    case CHANGE_ADD_COLLIDER: take_collider(reader, call); break;
    case CHANGE_PROPERTIES: take_properties(reader, &call->collider); break;
    case CHANGE_SPAWN: take_pawn(reader, call); break;
    case CHANGE_ROUTE: call->items = take_waypoints(reader, &call->count); break;
    case CHANGE_REFUSE_ROUTE:
    case CHANGE_MODE: require(reader, is_index(call->numbers[0])); break;
    case CHANGE_WALK_TO:
    case CHANGE_GO_TO:
    case CHANGE_MOVE_BY: require(reader, is_index(call->numbers[3])); break;
    case CHANGE_LAYER:
    case CHANGE_PROFILE:
    case CHANGE_ACT:
    case CHANGE_DENY:
    case CHANGE_UNMODIFY: call->name = take_name(reader); break;
    case CHANGE_JUMPS_LEFT: require(reader, call->numbers[0] >= 0 && call->numbers[0] <= INT16_MAX); break;
    case CHANGE_ACTION:
        call->name = take_name(reader);
        call->items = take_factors(reader, &call->count);
        break;
    case CHANGE_IGNORES: call->items = take_names(reader, &call->count); break;
    case CHANGE_OVERRIDES: call->items = take_settings(reader, &call->count); break;
    case CHANGE_MODIFY:
        call->name = take_name(reader);
        call->items = take_factors(reader, &call->count);
        call->numbers[0] = take_number(reader);
        break;
    default: break;
    }
}

static gait_status fail_damaged(gait_world *world) {
    return FAIL(&world->error, GAIT_BAD_DATA, "a change is damaged, or newer than this version of gait");
}

/* Spawns a pawn or adds a collider, with the handle that it had. */
static gait_status create(gait_world *world, const Call *call) {
    uint32_t own_generation = world->generation;
    const HandleTable *handles = call->change == CHANGE_SPAWN ? &world->pawn_handles : &world->collider_handles;
    /* An id that is not new starts the next generation. */
    bool starts_generation = !handles_id_is_new(handles, call->id) && call->generation > 0;
    world->generation = call->generation - starts_generation;
    gait_pawn pawn;
    gait_status status = call->change == CHANGE_SPAWN
                             ? gait_world_spawn(world, &call->pawn, &pawn)
                             : gait_world_add_collider(world, *(gait_shape *const *)call->items, &call->collider, NULL);
    world->generation = own_generation > call->generation ? own_generation : call->generation;
    world->identity_edits++; /* The world may have given that handle to something else before it was taken back. */
    return status;
}

static gait_status set_goal(gait_world *world, gait_pawn pawn, const Call *call) {
    const double *numbers = call->numbers;
    gait_goal goal = {vec_of(numbers), gait_world_pawn_by_id(world, (uint32_t)numbers[3]), numbers[4]};
    return call->change == CHANGE_GO_TO ? gait_pawn_go_to(world, pawn, &goal) : gait_pawn_walk_to(world, pawn, &goal);
}

static gait_status load_pawn(gait_world *world, gait_pawn pawn, const Call *call) {
    gait_saved_pawn *saved = gait_saved_pawn_create();
    if (!saved) return FAIL_NO_MEMORY(&world->error);
    gait_status status = gait_saved_pawn_decode(saved, NULL, call->items, call->count, &world->error);
    if (status == GAIT_OK) status = gait_pawn_load(world, pawn, saved);
    gait_saved_pawn_destroy(saved);
    return status;
}

static gait_status set_motion(gait_world *world, gait_collider collider, const double *numbers) {
    gait_motion motion = {pose_of(numbers),      vec_of(numbers + 6),  vec_of(numbers + 9),  pose_of(numbers + 12),
                          (uint64_t)numbers[18], vec_of(numbers + 19), (uint64_t)numbers[22]};
    return gait_collider_set_motion(world, collider, &motion);
}

static gait_status change_pawn(gait_world *world, const Call *call) {
    gait_pawn pawn = gait_world_pawn_by_id(world, call->id);
    const double *numbers = call->numbers;
    switch (call->change) {
    case CHANGE_SPAWN: return create(world, call);
    case CHANGE_REMOVE_PAWN: return gait_pawn_remove(world, pawn);
    case CHANGE_COMMAND: return gait_pawn_set_command(world, pawn, &call->command);
    case CHANGE_LOAD_PAWN: return load_pawn(world, pawn, call);
    case CHANGE_STEP_PAWN: return gait_world_step_pawn(world, pawn);
    case CHANGE_MOVE: return gait_pawn_move(world, pawn, numbers[0], numbers[1], numbers[2]);
    case CHANGE_STEER: return gait_pawn_steer(world, pawn, vec_of(numbers));
    case CHANGE_DROP: return gait_pawn_drop(world, pawn);
    case CHANGE_JUMPS_LEFT: return gait_pawn_set_jumps_left(world, pawn, (int)numbers[0]);
    case CHANGE_ACT: return gait_pawn_act(world, pawn, call->name, numbers[0] != 0);
    case CHANGE_DENY: return gait_pawn_deny(world, pawn, call->name, numbers[0] != 0);
    case CHANGE_JUMP: return gait_pawn_jump(world, pawn);
    case CHANGE_STOP_JUMP: return gait_pawn_stop_jump(world, pawn);
    case CHANGE_CROUCH: return gait_pawn_crouch(world, pawn, numbers[0] != 0);
    case CHANGE_YAW: return gait_pawn_set_yaw(world, pawn, numbers[0]);
    case CHANGE_UP: return gait_pawn_set_up(world, pawn, vec_of(numbers));
    case CHANGE_MODE: return gait_pawn_set_mode(world, pawn, (gait_mode)numbers[0]);
    case CHANGE_LAYER: return gait_pawn_set_layer(world, pawn, call->name);
    case CHANGE_IGNORES: return gait_pawn_set_ignores(world, pawn, call->items, call->count);
    case CHANGE_TELEPORT_PAWN: return gait_pawn_teleport(world, pawn, vec_of(numbers));
    case CHANGE_LAUNCH: return gait_pawn_launch(world, pawn, vec_of(numbers));
    case CHANGE_PAWN_VELOCITY: return gait_pawn_set_velocity(world, pawn, vec_of(numbers));
    case CHANGE_TELEPORT_MOVING: return gait_pawn_teleport_moving(world, pawn, vec_of(numbers));
    case CHANGE_WALK_TO:
    case CHANGE_GO_TO: return set_goal(world, pawn, call);
    case CHANGE_ROUTE: return gait_pawn_set_route(world, pawn, call->items, call->count);
    case CHANGE_REFUSE_ROUTE: return gait_pawn_refuse_route(world, pawn, (gait_arrive_reason)numbers[0]);
    case CHANGE_REPLAN: return gait_pawn_replan(world, pawn);
    case CHANGE_FINISH_LINK: return gait_pawn_finish_link(world, pawn);
    case CHANGE_MOVE_BY: return gait_pawn_move_by(world, pawn, vec_of(numbers), (gait_move_kind)numbers[3], NULL);
    case CHANGE_PROFILE: return gait_pawn_set_profile(world, pawn, call->name);
    case CHANGE_OVERRIDES: return gait_pawn_tune(world, pawn, call->items, call->count);
    case CHANGE_MODIFY: return gait_pawn_modify(world, pawn, call->name, call->items, call->count, numbers[0]);
    case CHANGE_UNMODIFY: return gait_pawn_unmodify(world, pawn, call->name);
    case CHANGE_PAWN_STATE:
        return gait_pawn_set_state(world, pawn, call->items, call->count,
                                   gait_world_pawn_by_id(world, (uint32_t)numbers[0]));
    default: return fail_damaged(world);
    }
}

static gait_status change_collider(gait_world *world, const Call *call) {
    gait_collider collider = gait_world_collider_by_id(world, call->id);
    const double *numbers = call->numbers;
    switch (call->change) {
    case CHANGE_ADD_COLLIDER: return create(world, call);
    case CHANGE_REMOVE_COLLIDER: return gait_collider_remove(world, collider);
    case CHANGE_VELOCITY: return gait_collider_set_velocity(world, collider, vec_of(numbers));
    case CHANGE_MOTION: return set_motion(world, collider, numbers);
    case CHANGE_PROPERTIES: return gait_collider_set_properties(world, collider, &call->collider);
    case CHANGE_SPIN: return gait_collider_set_spin(world, collider, vec_of(numbers));
    case CHANGE_MOVE_TO: return gait_collider_move_to(world, collider, pose_of(numbers), numbers[6]);
    case CHANGE_TELEPORT_COLLIDER: return gait_collider_teleport(world, collider, pose_of(numbers));
    case CHANGE_COLLIDER_STATE: return gait_collider_set_state(world, collider, call->items, call->count);
    default: return fail_damaged(world);
    }
}

/* A keyframe is no jump in time, so the last tick's events still stand. */
static gait_status restore_keyframe(gait_world *world, const Call *call) {
    size_t event_count = world->events.count;
    TRY(gait_world_restore(world, call->items, call->count));
    world->events.count = event_count;
    return GAIT_OK;
}

static gait_status set_action(gait_world *world, const Call *call) {
    const double *numbers = call->numbers;
    return gait_world_set_action(world, &(gait_action_def){.name = call->name,
                                                           .factors = call->items,
                                                           .factor_count = call->count,
                                                           .velocity = vec_of(numbers),
                                                           .launch = vec_of(numbers + 3),
                                                           .seconds = numbers[6],
                                                           .cooldown = numbers[7],
                                                           .has_velocity = numbers[8] != 0,
                                                           .has_launch = numbers[9] != 0});
}

static gait_status make(gait_world *world, const Call *call) {
    if (call->change >= CHANGE_SPAWN) return change_pawn(world, call);
    switch (call->change) {
    case CHANGE_STEP:
    case CHANGE_UNCHECKED_STEP: return gait_world_step(world);
    case CHANGE_MARK:
    case CHANGE_HASH: return GAIT_OK;
    case CHANGE_STATE:
        return snapshot_restore(world, call->state.bytes, call->state.size, call->state.shapes,
                                call->state.shape_count);
    case CHANGE_KEYFRAME: return restore_keyframe(world, call);
    case CHANGE_TICK: return gait_world_set_tick(world, (uint64_t)call->numbers[0]);
    case CHANGE_GRAVITY: return gait_world_set_gravity(world, call->numbers[0]);
    case CHANGE_KILL_Z: return gait_world_set_kill_z(world, call->numbers[0]);
    case CHANGE_ACTION: return set_action(world, call);
    case CHANGE_PROFILES: return gait_world_tune(world, call->items, call->count);
    default: return change_collider(world, call);
    }
}

static bool came_out_otherwise(gait_world *world, const Call *call) {
    if (call->change == CHANGE_STEP) return journal_fingerprint(world) != call->check;
    return call->change == CHANGE_HASH && gait_world_hash(world) != call->check;
}

gait_change_kind gait_journal_peek(const gait_journal *journal, gait_journal_place place) {
    if (place.byte >= journal->bytes.count) return GAIT_CHANGE_NONE;
    switch (journal->bytes.items[place.byte]) {
    case CHANGE_STEP:
    case CHANGE_UNCHECKED_STEP: return GAIT_CHANGE_STEP;
    case CHANGE_MARK: return GAIT_CHANGE_MARK;
    case CHANGE_HASH: return GAIT_CHANGE_HASH;
    case CHANGE_STATE: return GAIT_CHANGE_STATE;
    case CHANGE_PROFILES: return GAIT_CHANGE_PROFILES;
    case CHANGE_KEYFRAME: return GAIT_CHANGE_KEYFRAME;
    default: return GAIT_CHANGE_OTHER;
    }
}

bool gait_journal_skip_keyframe(const gait_journal *journal, gait_journal_place *place) {
    if (gait_journal_peek(journal, *place) != GAIT_CHANGE_KEYFRAME) return false;
    JournalReader reader = {journal, *place};
    take_call(&reader, &(Call){0});
    if (reader.status == GAIT_OK) *place = reader.at;
    return reader.status == GAIT_OK;
}

gait_status gait_world_play(gait_world *world, const gait_journal *journal, gait_journal_place *place, bool *differs) {
    if (journal == world->journal) return FAIL(&world->error, GAIT_INVALID, "a world cannot play its own journal");
    if (journal->lost) return FAIL(&world->error, GAIT_NO_MEMORY, "the journal has lost changes for want of memory");
    if (place->byte >= journal->bytes.count || place->shape > journal->shapes.count)
        return FAIL(&world->error, GAIT_INVALID, "the journal has no change at that place");

    JournalReader reader = {journal, *place};
    Call call = {0};
    take_call(&reader, &call);
    gait_status status = reader.status == GAIT_OK          ? make(world, &call)
                         : reader.status == GAIT_NO_MEMORY ? FAIL_NO_MEMORY(&world->error)
                                                           : fail_damaged(world);
    for (List *older; reader.lists; reader.lists = older) {
        older = reader.lists->older;
        free(reader.lists);
    }
    if (status == GAIT_NO_MEMORY) return status;
    if (status != GAIT_OK) return world->error.status = GAIT_BAD_DATA;
    *place = reader.at;
    if (differs) *differs = came_out_otherwise(world, &call);
    return GAIT_OK;
}
