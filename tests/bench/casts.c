/* Rays and capsule sweeps through a level, and the building of that level from its triangles. */
#include "casts.h"
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>

static const gait_capsule CAPSULE = {34, 176};

static void time_casts(const Bench *bench, const char *name, bool rays) {
    static gait_vec ways[DIRECTIONS];
    double length = rays ? RAY_LENGTH : SWEEP_LENGTH, fractions = 0;
    for (uint32_t i = 0; i < DIRECTIONS; i++) {
        double way[3];
        cast_direction(i, way);
        ways[i] = (gait_vec){way[0] * length, way[1] * length, way[2] * length};
    }
    uint32_t count = rays ? RAYS : SWEEPS;
    double started = processor_seconds();
    for (uint32_t i = 0; i < count; i++) {
        gait_vec from = bench->spawns[i % (uint32_t)bench->pawns], way = ways[i % DIRECTIONS];
        if (rays) from.z += CAPSULE.height / 2;
        gait_vec to = {from.x + way.x, from.y + way.y, from.z + way.z};
        gait_hit hit;
        must(bench, rays ? gait_world_raycast(bench->world, from, to, NULL, &hit)
                         : gait_world_sweep(bench->world, CAPSULE, from, to, NULL, &hit));
        fractions += gait_hit_found(&hit) ? hit.fraction : 1;
    }
    printf("%ss_per_second=%.0f mean_%s_fraction=%.4f ", name, count / (processor_seconds() - started), name,
           fractions / count);
}

static void time_building(const Bench *bench) {
    size_t count = gait_shape_describe(bench->level)->triangle_count;
    gait_vec *corners = allocated(3 * count, sizeof *corners);
    gait_shape_triangles(bench->level, corners);
    gait_error error;
    double started = processor_seconds();
    gait_shape *shape = gait_shape_mesh(corners, 3 * count, NULL, count, &error);
    if (!shape) give_up(error.message, "");
    printf("build_ms=%.1f triangles=%zu bytes_per_triangle=%.1f\n", (processor_seconds() - started) * 1e3, count,
           (double)gait_shape_describe(shape)->bytes / (double)count);
    gait_shape_release(shape);
    free(corners);
}

int main(int argc, char **argv) {
    Bench bench = bench_open(argc, argv);
    time_casts(&bench, "ray", true);
    time_casts(&bench, "sweep", false);
    time_building(&bench);
    bench_close(&bench);
    return 0;
}
