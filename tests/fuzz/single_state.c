/* No bytes can harm a world as the state of one pawn or collider: they are refused and change nothing, or they give a
 * world that steps and can be saved. The input is read as edits to good states, whose checksum is then mended. */
#include "fuzz.h"
#include "support/checksum.h"

#include <gait/gait.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 4096, CHECKSUM_AT = 8, CHECKED_FROM = 16 };

static void must(gait_status status) {
    if (status != GAIT_OK) abort();
}

/* Each edit is two bytes of place, one of kind and one of value. Returns the new size. */
static size_t edit(uint8_t *state, size_t size, const uint8_t *edits, size_t edits_size) {
    static const double EXTREMES[] = {0, -1, 1, 1e-300, 0.001, 500, 1e7, -1e9, 1e9, 1e300, INFINITY, NAN};
    for (const uint8_t *at = edits; edits_size >= 4 && size > CHECKED_FROM; at += 4, edits_size -= 4) {
        size_t place = CHECKED_FROM + (size_t)(at[0] | at[1] << 8) % (size - CHECKED_FROM);
        if (at[2] % 8 == 0) memmove(state + place, state + place + 1, --size - place);
        else if (at[2] % 8 < 3)
            memcpy(state + place, &EXTREMES[at[3] % (sizeof EXTREMES / sizeof *EXTREMES)], sizeof(double));
        else state[place] = at[3];
    }
    uint64_t checksum = checksum_of(state + CHECKED_FROM, size - CHECKED_FROM, 0);
    memcpy(state + CHECKSUM_AT, &checksum, sizeof checksum);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gait_world *world = gait_world_create(NULL, NULL);
    gait_shape *box = gait_shape_box((gait_vec){900, 900, 20}, NULL);
    gait_collider lift;
    gait_pawn pawn, leader;
    must(gait_world_add_collider(world, box, NULL, &lift));
    gait_shape_release(box);
    must(gait_collider_move_to(world, lift, (gait_pose){{0, 0, 400}, 90}, 5));
    must(gait_world_spawn(world, &(gait_pawn_def){{300, 0, 10}}, &leader));
    must(gait_world_spawn(world, &(gait_pawn_def){{0, 0, 10}, .ignores = (const char *[]){"red"}, 1}, &pawn));
    must(gait_pawn_tune(world, pawn, &(gait_setting){GAIT_RADIUS, 30}, 1));
    must(gait_pawn_modify(world, pawn, "mud", &(gait_factor){GAIT_MAX_SPEED, 0.5}, 1, 9));
    must(gait_pawn_walk_to(world, pawn, &(gait_goal){.pawn = leader}));
    for (int tick = 0; tick < 3; tick++) must(gait_world_step(world));

    for (int is_pawn = 1; is_pawn >= 0; is_pawn--) {
        uint8_t state[ROOM];
        const void *bytes;
        size_t length;
        must(is_pawn ? gait_pawn_get_state(world, pawn, &bytes, &length, NULL)
                     : gait_collider_get_state(world, lift, &bytes, &length));
        length = edit(memcpy(state, bytes, length), length, data, size);
        uint8_t *exact = malloc(length); /* so that a read past the end is seen */
        if (!exact) abort();
        memcpy(exact, state, length);
        uint64_t before = gait_world_hash(world);
        gait_status status = is_pawn ? gait_pawn_set_state(world, pawn, exact, length, leader)
                                     : gait_collider_set_state(world, lift, exact, length);
        free(exact);
        if (status != GAIT_OK && gait_world_hash(world) != before) abort();
    }
    for (int tick = 0; tick < 3; tick++) must(gait_world_step(world));
    gait_checkpoint *again;
    must(gait_world_checkpoint(world, &again));
    must(gait_world_roll_back(world, again));
    gait_checkpoint_destroy(again);
    gait_world_destroy(world);
    return 0;
}
