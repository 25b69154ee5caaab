#include "world/journal.h"

#include "movement/command.h"
#include "support/checksum.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_IDLE_BYTES = 1 << 20 }; /* of memory that an emptied journal keeps */

gait_journal *gait_journal_create(void) { return calloc(1, sizeof(gait_journal)); }

void gait_journal_destroy(gait_journal *journal) {
    if (!journal) return;
    gait_journal_clear(journal);
    gait_journal_trim(journal);
    free(journal);
}

gait_journal_info gait_journal_describe(const gait_journal *journal) {
    return (gait_journal_info){
        .bytes = journal->bytes.items,
        .size = journal->bytes.count,
        .shapes = journal->shapes.items,
        .shape_count = journal->shapes.count,
        .steps = journal->steps,
        .memory = sizeof *journal + journal->bytes.room + journal->shapes.room * sizeof *journal->shapes.items,
        .lost = journal->lost,
    };
}

void gait_journal_append(gait_journal *journal, const void *bytes, size_t size, gait_shape *const *shapes,
                         size_t shape_count) {
    journal->lost = journal->lost || size > GAIT_MAX_JOURNAL_BYTES - journal->bytes.count ||
                    !ARRAY_RESERVE(&journal->bytes, journal->bytes.count + size) ||
                    !ARRAY_RESERVE(&journal->shapes, journal->shapes.count + shape_count);
    if (journal->lost) return;
    if (size > 0) memcpy(journal->bytes.items + journal->bytes.count, bytes, size);
    journal->bytes.count += size;
    for (size_t i = 0; i < shape_count; i++)
        journal->shapes.items[journal->shapes.count++] = gait_shape_retain(shapes[i]);
}

void gait_journal_clear(gait_journal *journal) {
    for (size_t i = 0; i < journal->shapes.count; i++) gait_shape_release(journal->shapes.items[i]);
    journal->bytes.count = journal->shapes.count = 0;
    journal->steps = 0;
    journal->lost = false;
    if (gait_journal_describe(journal).memory > MAX_IDLE_BYTES) gait_journal_trim(journal);
}

static void *trimmed(void *items, size_t count, size_t *room, size_t item_size) {
    void *smaller = count > 0 ? realloc(items, count * item_size) : (free(items), NULL);
    if (count > 0 && !smaller) return items;
    *room = count;
    return smaller;
}

void gait_journal_trim(gait_journal *journal) {
    journal->bytes.items = trimmed(journal->bytes.items, journal->bytes.count, &journal->bytes.room, 1);
    journal->shapes.items =
        trimmed(journal->shapes.items, journal->shapes.count, &journal->shapes.room, sizeof *journal->shapes.items);
}

enum { MAX_COUNT_BYTES = 10 };

static void put_bytes(gait_journal *journal, const void *bytes, size_t size) {
    gait_journal_append(journal, bytes, size, NULL, 0);
}

static void put_count(gait_journal *journal, uint64_t count) {
    size_t most = journal->bytes.count + MAX_COUNT_BYTES;
    journal->lost = journal->lost || most > GAIT_MAX_JOURNAL_BYTES || !ARRAY_RESERVE(&journal->bytes, most);
    if (journal->lost) return;
    uint8_t *out = journal->bytes.items + journal->bytes.count;
    for (; count >= 0x80; count >>= 7) *out++ = (uint8_t)(count | 0x80);
    *out++ = (uint8_t)count;
    journal->bytes.count = (size_t)(out - journal->bytes.items);
}

static void put_number(gait_journal *journal, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    put_count(journal, __builtin_bswap64(bits));
}

static void put_vec(gait_journal *journal, gait_vec vec) {
    put_number(journal, vec.x);
    put_number(journal, vec.y);
    put_number(journal, vec.z);
}

static void put_name(gait_journal *journal, const char *name) {
    put_bytes(journal, name ? name : "", name ? strlen(name) + 1 : 1);
}

static void put_names(gait_journal *journal, const char *const *names, size_t count) {
    put_count(journal, count);
    for (size_t i = 0; i < count; i++) put_name(journal, names[i]);
}

static void put_settings(gait_journal *journal, const gait_setting *settings, size_t count) {
    put_count(journal, count);
    for (size_t i = 0; i < count; i++) {
        put_count(journal, 2 * (uint64_t)settings[i].parameter + settings[i].inherit);
        if (!settings[i].inherit) put_number(journal, settings[i].value);
    }
}

static void put_factors(gait_journal *journal, const gait_factor *factors, size_t count) {
    put_count(journal, count);
    for (size_t i = 0; i < count; i++) {
        put_count(journal, factors[i].parameter);
        put_number(journal, factors[i].factor);
    }
}

void journal_bare(gait_journal *journal, Change change, uint32_t id) {
    put_count(journal, change);
    if (change >= CHANGE_ADD_COLLIDER) put_count(journal, id);
}

void journal_numbers(gait_journal *journal, Change change, uint32_t id, const double *numbers, size_t count) {
    journal_bare(journal, change, id);
    for (size_t i = 0; i < count; i++) put_number(journal, numbers[i]);
}

void journal_name(gait_journal *journal, Change change, uint32_t id, const char *name) {
    journal_bare(journal, change, id);
    put_name(journal, name);
}

void journal_switch(gait_journal *journal, Change change, uint32_t id, const char *name, bool on) {
    journal_numbers(journal, change, id, &(double){on}, 1);
    put_name(journal, name);
}

void journal_action(gait_journal *journal, const gait_action_def *def) {
    const double numbers[] = {XYZ(def->velocity), XYZ(def->launch),  def->seconds,
                              def->cooldown,      def->has_velocity, def->has_launch};
    journal_numbers(journal, CHANGE_ACTION, 0, numbers, COUNT_OF(numbers));
    put_name(journal, def->name);
    put_factors(journal, def->factors, def->factor_count);
}

void journal_bytes(gait_journal *journal, const void *bytes, size_t size) {
    put_count(journal, size);
    put_bytes(journal, bytes, size);
}

void journal_command(gait_journal *journal, uint32_t id, const gait_command *command) {
    double numbers[COMMAND_NUMBERS];
    command_to_numbers(command, numbers);
    journal_bare(journal, CHANGE_COMMAND, id);
    put_count(journal, COMMAND_NUMBERS);
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) put_number(journal, numbers[i]);
}

void journal_route(gait_journal *journal, uint32_t id, const gait_waypoint *waypoints, size_t count) {
    journal_bare(journal, CHANGE_ROUTE, id);
    put_count(journal, count);
    for (const gait_waypoint *waypoint = waypoints; waypoint < waypoints + count; waypoint++) {
        const double numbers[] = {XYZ(waypoint->position), waypoint->run_up, waypoint->action, waypoint->link};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) put_number(journal, numbers[i]);
    }
}

typedef uint64_t Words __attribute__((vector_size(16)));

enum { MOTION_WORDS = 3 };

_Static_assert(offsetof(PawnState, velocity) == offsetof(PawnState, feet) + sizeof(Vec3), "they are read as one");

/* Sums, and sums of those so that order counts, as in Fletcher's checksum: a pawn costs a few additions. Recordings
 * hold it, so a change to it is a new version of the rules. */
uint16_t journal_fingerprint(const gait_world *world) {
    Words sums[MOTION_WORDS] = {{0}}, weighted = {0};
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->sleep_states.items[slot] == GONE) continue;
        const char *motion = (const char *)&world->pawns.items[slot].state + offsetof(PawnState, feet);
        for (int i = 0; i < MOTION_WORDS; i++) {
            Words words;
            memcpy(&words, motion + i * sizeof words, sizeof words);
            weighted += sums[i] += words;
        }
    }
    const Words all[] = {sums[0], sums[1], sums[2], weighted};
    return (uint16_t)checksum_of(all, sizeof all, 0);
}

void journal_step(gait_journal *journal, const gait_world *world) {
    journal->steps++;
    journal_bare(journal, journal->trusts_steps ? CHANGE_UNCHECKED_STEP : CHANGE_STEP, 0);
    if (!journal->trusts_steps) put_bytes(journal, &(uint16_t){journal_fingerprint(world)}, sizeof(uint16_t));
}

void journal_state(gait_journal *journal, const gait_checkpoint_info *state) {
    journal_bare(journal, CHANGE_STATE, 0);
    put_count(journal, state->shape_count);
    put_count(journal, state->size);
    gait_journal_append(journal, state->bytes, state->size, state->shapes, state->shape_count);
}

void journal_profiles(gait_journal *journal, const gait_profile_change *changes, size_t count) {
    journal_bare(journal, CHANGE_PROFILES, 0);
    put_count(journal, count);
    for (size_t i = 0; i < count; i++) {
        put_name(journal, changes[i].profile);
        put_name(journal, changes[i].extends);
        put_settings(journal, changes[i].settings, changes[i].setting_count);
    }
}

static void put_properties(gait_journal *journal, const gait_collider_def *def) {
    bool launches = !is_zero(def->launch);
    put_name(journal, def->layer);
    put_count(journal, def->can_step_up * COLLIDER_CAN_STEP_UP | def->trigger * COLLIDER_IS_TRIGGER |
                           def->disabled * COLLIDER_IS_DISABLED | def->one_way * COLLIDER_IS_ONE_WAY |
                           launches * COLLIDER_LAUNCHES | (def->mass > 0) * COLLIDER_HAS_MASS);
    put_count(journal, def->volume);
    put_factors(journal, def->surface, def->surface_count);
    put_vec(journal, def->surface_velocity);
    if (launches) put_vec(journal, def->launch);
    if (def->mass > 0) put_number(journal, def->mass);
}

void journal_collider(gait_journal *journal, gait_collider collider, gait_shape *shape, const gait_collider_def *def) {
    journal_numbers(journal, CHANGE_ADD_COLLIDER, collider.id, (const double[]){POSE(def->pose)}, 6);
    put_count(journal, collider.generation);
    put_name(journal, def->name);
    put_properties(journal, def);
    gait_journal_append(journal, NULL, 0, &shape, 1);
}

void journal_collider_properties(gait_journal *journal, uint32_t id, const gait_collider_def *def) {
    journal_bare(journal, CHANGE_PROPERTIES, id);
    put_properties(journal, def);
}

void journal_spawn(gait_journal *journal, gait_pawn pawn, const gait_pawn_def *def) {
    journal_numbers(journal, CHANGE_SPAWN, pawn.id, (const double[]){XYZ(def->position), def->yaw}, 4);
    put_count(journal, pawn.generation);
    put_name(journal, def->name);
    put_name(journal, def->profile);
    put_name(journal, def->layer);
    put_names(journal, def->ignores, def->ignore_count);
}

void journal_ignores(gait_journal *journal, uint32_t id, const char *const *layers, size_t count) {
    journal_bare(journal, CHANGE_IGNORES, id);
    put_names(journal, layers, count);
}

void journal_overrides(gait_journal *journal, uint32_t id, const gait_setting *settings, size_t count) {
    journal_bare(journal, CHANGE_OVERRIDES, id);
    put_settings(journal, settings, count);
}

void journal_modifier(gait_journal *journal, uint32_t id, const char *name, const gait_factor *factors, size_t count,
                      double seconds) {
    journal_name(journal, CHANGE_MODIFY, id, name);
    put_factors(journal, factors, count);
    put_number(journal, seconds);
}

void gait_journal_check_steps(gait_journal *journal, bool on) { journal->trusts_steps = !on; }

void gait_journal_add_mark(gait_journal *journal) { journal_bare(journal, CHANGE_MARK, 0); }
