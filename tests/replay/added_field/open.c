/* open IN OUT: restores a snapshot of ../formats/course.lua, prints its hash and those of the next ticks, and writes
 * the last of them as a snapshot. */
#include <gait/gait.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void must(gait_world *world, gait_status status) {
    if (status == GAIT_OK) return;
    fprintf(stderr, "%s\n", gait_world_error(world)->message);
    gait_world_destroy(world);
    exit(EXIT_FAILURE);
}

static void keep_box(gait_world *world, gait_vec size) {
    gait_shape *box = gait_shape_box(size, NULL);
    must(world, gait_world_keep_shape(world, box));
    gait_shape_release(box);
}

int main(int argc, char **argv) {
    static const gait_vec BOXES[] = {{5000, 18000, 100}, {600, 1600, 20},  {100, 1600, 400},
                                     {600, 20, 400},     {1200, 1600, 30}, {700, 1000, 300}};
    static char stored[1 << 16];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) return EXIT_FAILURE;
    size_t size = fread(stored, 1, sizeof stored, file);
    fclose(file);

    gait_world *world = gait_world_create(NULL, NULL);
    for (size_t i = 0; i < sizeof BOXES / sizeof *BOXES; i++) keep_box(world, BOXES[i]);
    for (int stair = 1; stair <= 8; stair++) keep_box(world, (gait_vec){3700 - 50 * stair, 1600, 18 * stair});
    must(world, gait_world_restore(world, stored, size));
    for (int tick = 0; tick < 60; tick++) {
        printf("%016" PRIx64 "\n", gait_world_hash(world));
        must(world, gait_world_step(world));
    }

    const void *bytes;
    must(world, gait_world_snapshot(world, &bytes, &size));
    file = fopen(argv[2], "wb");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    written = file && fclose(file) == 0 && written;
    gait_world_destroy(world);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
