/* No bytes can harm a world: they are refused and change nothing, or they give one that steps and can be saved again.
 *
 * Random bytes would never get past the checksums. So the input is also read as edits to a rich snapshot, whose
 * checksums are then mended. */
#include "store/snapshot.h"
#include "fuzz.h"

#include <gait/gait.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM = 1 << 16, MAX_EDITS = 64, TICKS = 3 };

typedef struct edit {
    uint16_t place;
    uint8_t kind, value;
} edit;

typedef struct snapshot {
    uint8_t bytes[ROOM];
    size_t size, state_end;
} snapshot;

static gait_world *world;
static snapshot original;

static void must(gait_status status) {
    if (status == GAIT_OK) return;
    fprintf(stderr, "%s\n", gait_world_error(world)->message);
    abort();
}

static gait_collider add_box(gait_collider_def def, gait_vec position, gait_vec size) {
    gait_collider collider;
    gait_shape *box = gait_shape_box(size, NULL);
    def.pose.position = position;
    must(gait_world_add_collider(world, box, &def, &collider));
    must(gait_world_keep_shape(world, box));
    gait_shape_release(box);
    return collider;
}

static gait_pawn spawn(const char *name, gait_vec position) {
    gait_pawn pawn;
    gait_pawn_def def = gait_pawn_defaults();
    def.name = name;
    def.position = position;
    must(gait_world_spawn(world, &def, &pawn));
    return pawn;
}

static void build_world(void) {
    const gait_setting fast = {GAIT_MAX_SPEED, 800};
    const gait_factor slow = {GAIT_MAX_SPEED, 0.5};
    world = gait_world_create(NULL, NULL);
    must(gait_world_tune(world, &(gait_profile_change){"scout", NULL, &fast, 1}, 1));
    gait_collider_def mud = {.name = "mud", .layer = "soft", .can_step_up = true, .surface = &slow, .surface_count = 1};
    gait_collider_def pool = {.layer = "static", .volume = GAIT_WATER};
    add_box(mud, (gait_vec){0, 0, -50}, (gait_vec){4000, 4000, 100});
    add_box(pool, (gait_vec){900, 0, 150}, (gait_vec){400, 400, 300});
    gait_collider lift = add_box(gait_collider_defaults(), (gait_vec){-900, 0, 10}, (gait_vec){400, 400, 20});
    must(gait_collider_move_to(world, lift, (gait_pose){{-900, 0, 400}, 90}, 5));

    gait_pawn hero = spawn("hero", (gait_vec){0, 0, 0}), leaver = spawn(NULL, (gait_vec){900, 100, 0});
    must(gait_pawn_set_profile(world, hero, "scout"));
    must(gait_pawn_tune(world, hero, &fast, 1));
    must(gait_pawn_modify(world, hero, "spell", &slow, 1, 9));
    must(gait_pawn_walk_to(world, hero, &(gait_goal){.pawn = spawn("rider", (gait_vec){-900, 0, 20})}));
    must(gait_pawn_move(world, spawn(NULL, (gait_vec){900, -100, 0}), 1, 0, 0));
    for (int tick = 0; tick < 10; tick++) must(gait_world_step(world));
    must(gait_pawn_remove(world, leaver));

    const void *bytes;
    must(gait_world_snapshot(world, &bytes, &original.size));
    memcpy(original.bytes, bytes, original.size);
    SnapshotHeader header;
    memcpy(&header, bytes, sizeof header);
    original.state_end = sizeof header + header.state_size;
}

static void apply(snapshot *to, edit change) {
    static const double extremes[] = {0, -1, 1, 1e-300, 0.001, 500, 1e7, -1e9, 1e9, 1e300, INFINITY, NAN};
    size_t at = sizeof(SnapshotHeader) + change.place % (to->size - sizeof(SnapshotHeader));
    uint8_t *place = to->bytes + at;
    bool in_state = at < to->state_end;
    switch (change.kind % 8) {
    case 0:
        memmove(place + 1, place, to->size++ - at);
        to->state_end += in_state;
        *place = change.value;
        break;
    case 1:
        memmove(place, place + 1, --to->size - at);
        to->state_end -= in_state;
        break;
    case 2:
    case 3: memcpy(place, &extremes[change.value % (sizeof extremes / sizeof *extremes)], sizeof(double)); break;
    default: *place = change.value;
    }
}

static void mend_header(snapshot *of, bool other_rules) {
    SnapshotHeader header;
    memcpy(&header, of->bytes, sizeof header);
    header.rules_version += other_rules;
    header.state_size = of->state_end - sizeof header;
    header.state_checksum = checksum_of(of->bytes + sizeof header, header.state_size, 0);
    header.epochs_checksum = checksum_of(of->bytes + of->state_end, of->size - of->state_end, epochs_seed(&header));
    memcpy(of->bytes, &header, sizeof header);
}

static void try_to_restore(const uint8_t *bytes, size_t size) {
    must(gait_world_restore(world, original.bytes, original.size));
    uint64_t before = gait_world_hash(world);
    if (gait_world_restore(world, bytes, size) != GAIT_OK) {
        if (gait_world_hash(world) != before) abort();
        return;
    }
    for (int tick = 0; tick < TICKS; tick++) must(gait_world_step(world));
    gait_checkpoint *again;
    must(gait_world_checkpoint(world, &again));
    must(gait_world_roll_back(world, again));
    gait_checkpoint_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static snapshot edited;
    if (!world) build_world();
    try_to_restore(data, size);

    edited = original;
    for (size_t i = 0; i < size / sizeof(edit) && i < MAX_EDITS; i++) {
        edit change;
        memcpy(&change, data + i * sizeof change, sizeof change);
        apply(&edited, change);
    }
    mend_header(&edited, size % 2);
    uint8_t *exact = malloc(edited.size); /* so that a read past the end is seen */
    if (!exact) abort();
    try_to_restore(memcpy(exact, edited.bytes, edited.size), edited.size);
    free(exact);
    return 0;
}
