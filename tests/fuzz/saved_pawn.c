/* No bytes can harm a world as the delta of a saved pawn. Either they are refused and change nothing, or they give a
 * pawn that can be stepped, sent again and stored. */
#include "fuzz.h"

#include <gait/gait.h>
#include <stdlib.h>

static void must(gait_status status) {
    if (status != GAIT_OK) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gait_world *world = gait_world_create(NULL, NULL);
    gait_shape *box = gait_shape_box((gait_vec){900, 900, 20}, NULL);
    gait_collider lift;
    gait_pawn pawn;
    must(gait_world_add_collider(world, box, NULL, &lift));
    must(gait_world_add_collider(world, box, &(gait_collider_def){{{0, 0, 50}}, .trigger = true}, NULL));
    gait_shape_release(box);
    must(gait_collider_set_velocity(world, lift, (gait_vec){10, 0, 10}));
    must(gait_world_spawn(world, &(gait_pawn_def){{80, 0, 10}}, NULL));
    must(gait_world_spawn(world, &(gait_pawn_def){{0, 0, 10}}, &pawn));
    must(gait_pawn_move(world, pawn, 1, 0, 0));
    for (int tick = 0; tick < 3; tick++) must(gait_world_step(world));

    gait_saved_pawn *base = gait_saved_pawn_create(), *saved = gait_saved_pawn_create();
    must(gait_pawn_save(world, pawn, base));
    must(gait_pawn_save(world, pawn, saved));
    if (gait_saved_pawn_decode(saved, base, data, size, NULL) != GAIT_OK) {
        if (!gait_saved_pawn_equal(saved, base)) abort();
    } else if (gait_pawn_load(world, pawn, saved) == GAIT_OK) {
        const void *bytes;
        must(gait_saved_pawn_encode(saved, base, &bytes, &size, NULL));
        must(gait_saved_pawn_decode(base, base, bytes, size, NULL));
        if (!gait_saved_pawn_equal(saved, base)) abort();
        must(gait_world_snapshot(world, &bytes, &size));
        must(gait_world_step_pawn(world, pawn));
        must(gait_world_step(world));
    }
    gait_saved_pawn_destroy(base);
    gait_saved_pawn_destroy(saved);
    gait_world_destroy(world);
    return 0;
}
