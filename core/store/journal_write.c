/* Writing changes into a journal. journal_play.c reads them in the same order. */
#include "world/journal.h"

#include <string.h>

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

void journal_bytes(gait_journal *journal, const void *bytes, size_t size) {
    put_count(journal, size);
    put_bytes(journal, bytes, size);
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

void journal_collider(gait_journal *journal, gait_collider collider, gait_shape *shape, const gait_collider_def *def) {
    journal_numbers(journal, CHANGE_ADD_COLLIDER, collider.id, (const double[]){POSE(def->pose)}, 6);
    put_count(journal, collider.generation);
    put_name(journal, def->name);
    put_name(journal, def->layer);
    put_count(journal, (def->can_step_up ? COLLIDER_CAN_STEP_UP : 0) | (def->trigger ? COLLIDER_IS_TRIGGER : 0));
    put_count(journal, def->volume);
    put_factors(journal, def->surface, def->surface_count);
    put_vec(journal, def->surface_velocity);
    gait_journal_append(journal, NULL, 0, &shape, 1);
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

void gait_journal_add_hash(gait_journal *journal, gait_world *world) {
    uint64_t hash = gait_world_hash(world);
    journal_bare(journal, CHANGE_HASH, 0);
    put_bytes(journal, &hash, sizeof hash);
}

void gait_journal_add_mark(gait_journal *journal) { journal_bare(journal, CHANGE_MARK, 0); }
