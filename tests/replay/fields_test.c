/* The table of fields, and snapshots whose schema or rules are not this build's. */
#include "fair.h"
#include "store/snapshot.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **unused)

TEST(the_rows_are_in_order_and_do_not_overlap) {
    static uint8_t bits[GROUP_PAWN + 1][sizeof(AnyState)];
    assert_in_range(FIELD_COUNT, 1, MAX_FIELDS);
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
        assert_true(field->id > (field == FIELDS ? 0 : field[-1].id));
        assert_int_equal(field->size % TYPE_SIZE(field->type), 0);
        assert_int_equal(__builtin_popcount(field->mask), field->type == TYPE_FLAG);
        if (field->role == DURATION) assert_true(field->type != TYPE_F64 && field->size == TYPE_SIZE(field->type));
        for (size_t i = 0; i < field->size; i++) {
            uint8_t *taken = &bits[struct_of(field->group)][field->offset + i];
            uint8_t own = field->type == TYPE_FLAG ? (uint8_t)(field->mask >> 8 * i) : UINT8_MAX;
            assert_int_equal(*taken & own, 0);
            *taken |= own;
        }
    }
}

/* A member without a row would not be saved. A gap of less than eight bytes is taken for padding. */
TEST(every_member_and_flag_has_a_row) {
    const size_t sizes[] = {sizeof(WorldState), sizeof(Properties), sizeof(Motion), sizeof(PawnState)};
    for (Group owner = 0; owner <= GROUP_PAWN; owner++) {
        bool covered[sizeof(AnyState)] = {false};
        for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++)
            if (struct_of(field->group) == owner) memset(covered + field->offset, true, field->size);
        for (size_t at = 0; at < sizes[owner]; at += 8)
            if (!covered[at]) fail_msg("no row has byte %zu of the struct of group %d", at, owner);
    }
    uint32_t flags = 0;
    for (size_t i = 0; i < FIELD_COUNT; i++) flags |= FIELDS[i].mask;
    assert_int_equal(flags, PAWN_ALL_FLAGS);
}

typedef struct Saved {
    Fair fair;
    uint8_t *bytes;
    size_t size;
    uint64_t hash;
} Saved;

static Saved save_busy_world(void) {
    Saved saved = {{gait_world_create(NULL, NULL), 1}};
    fair_build(&saved.fair, 100);
    for (int tick = 0; tick < 60; tick++) {
        for (int i = 0; i < 10; i++) fair_call(&saved.fair);
        gait_world_step(saved.fair.world);
    }
    saved.hash = gait_world_hash(saved.fair.world);
    const void *bytes;
    assert_int_equal(gait_world_snapshot(saved.fair.world, &bytes, &saved.size), GAIT_OK);
    saved.bytes = memcpy(malloc(saved.size), bytes, saved.size);
    return saved;
}

static StoredField *stored_field(const Saved *saved, uint16_t id) {
    StoredField *fields = (StoredField *)(saved->bytes + sizeof(SnapshotHeader) + offsetof(Schema, fields));
    return &fields[field_find(id) - FIELDS];
}

/* As if another gait had written the bytes as they are now. */
static gait_status restore_under(Saved *saved, uint32_t rules_version) {
    SnapshotHeader *header = (SnapshotHeader *)saved->bytes;
    const uint8_t *state = saved->bytes + sizeof *header, *epochs = state + header->state_size;
    header->rules_version = rules_version;
    header->state_checksum = checksum_of(state, header->state_size, 0);
    header->epochs_checksum = checksum_of(epochs, (size_t)(saved->bytes + saved->size - epochs), epochs_seed(header));
    return gait_world_restore(saved->fair.world, saved->bytes, saved->size);
}

static size_t count_with(const gait_world *world, uint32_t flag) {
    size_t count = 0;
    for (size_t slot = 0; slot < world_slot_count(world); slot++)
        count += (world->pawns.items[slot].state.flags & flag) != 0;
    return count;
}

static void finish(Saved *saved) {
    free(saved->bytes);
    gait_world_destroy(saved->fair.world);
}

enum { ID_FEET = 300, ID_VELOCITY = 301, ID_TOUCHING = 605, ID_UNKNOWN = 9999 };

TEST(reading_field_by_field_gives_what_copying_does) {
    Saved saved = save_busy_world();
    StoredField feet = *stored_field(&saved, ID_FEET);
    *stored_field(&saved, ID_FEET) = *stored_field(&saved, ID_VELOCITY);
    *stored_field(&saved, ID_VELOCITY) = feet;
    gait_world_step(saved.fair.world);
    assert_int_equal(restore_under(&saved, gait_rules_version()), GAIT_OK);
    assert_int_equal(gait_world_hash(saved.fair.world), saved.hash);
    finish(&saved);
}

TEST(an_unknown_hint_is_skipped_and_an_unknown_essential_field_is_refused) {
    Saved saved = save_busy_world();
    gait_world *world = saved.fair.world;
    assert_true(count_with(world, PAWN_TOUCHING) > 0);
    stored_field(&saved, ID_TOUCHING)->id = ID_UNKNOWN;
    assert_int_equal(restore_under(&saved, gait_rules_version()), GAIT_OK);
    assert_int_equal(count_with(world, PAWN_TOUCHING), 0);
    stored_field(&saved, ID_FEET)->id = ID_UNKNOWN;
    assert_int_equal(restore_under(&saved, gait_rules_version()), GAIT_BAD_DATA);
    assert_non_null(strstr(gait_world_error(world)->message, "a newer gait"));
    finish(&saved);
}

TEST(other_rules_drop_the_hints_and_nothing_else) {
    Saved saved = save_busy_world();
    gait_world *world = saved.fair.world;
    assert_int_equal(restore_under(&saved, gait_rules_version()), GAIT_OK);
    assert_true(count_with(world, PAWN_TOUCHING) > 0 && count_with(world, PAWN_ON_FACE) > 0);
    assert_int_equal(restore_under(&saved, gait_rules_version() - 1), GAIT_OK);
    assert_int_equal(count_with(world, PAWN_TOUCHING | PAWN_ON_FACE), 0);
    assert_int_equal(count_with(world, PAWN_DISTURBED), world_slot_count(world));
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        const char *now = (const char *)&world->pawns.items[slot].state;
        const PawnState *before = &world->spare_pawns.items[slot].state; /* which the last restore replaced */
        for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
            if (struct_of(field->group) != GROUP_PAWN || field->role == HINT) continue;
            if (field->mask)
                assert_int_equal(world->pawns.items[slot].state.flags & field->mask, before->flags & field->mask);
            else assert_memory_equal(now + field->offset, (const char *)before + field->offset, field->size);
        }
    }
    finish(&saved);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rows_are_in_order_and_do_not_overlap),
        cmocka_unit_test(every_member_and_flag_has_a_row),
        cmocka_unit_test(reading_field_by_field_gives_what_copying_does),
        cmocka_unit_test(an_unknown_hint_is_skipped_and_an_unknown_essential_field_is_refused),
        cmocka_unit_test(other_rules_drop_the_hints_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
