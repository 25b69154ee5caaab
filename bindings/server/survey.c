/* The measures of a level file by which `gait check` judges it. */
#include "lua/args.h"
#include "math/vec.h"
#include "native.h"

#include <gait/level.h>
#include <stdlib.h>

enum { EDGE_SAMPLES = 4096 };

typedef struct survey {
    gait_shape_info shape; /* without what it points to */
    size_t node_count;
    Vec3 flat_area; /* by axis: of the triangles that would be floors if it were up, whichever side is on top */
    Vec3 net_area;  /* the sum of the triangles' areas as vectors, in which closed surfaces cancel out */
    double detail;  /* a tenth of the triangles have an edge that is shorter */
} survey;

static int by_size(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double measure_detail(const Vec3 *corners, size_t triangle_count) {
    double edges[EDGE_SAMPLES];
    size_t count = triangle_count < EDGE_SAMPLES ? triangle_count : EDGE_SAMPLES;
    for (size_t i = 0; i < count; i++) {
        const Vec3 *t = corners + 3 * (i * triangle_count / count);
        edges[i] = lesser(length(sub(t[0], t[1])), lesser(length(sub(t[1], t[2])), length(sub(t[2], t[0]))));
    }
    qsort(edges, count, sizeof *edges, by_size);
    return edges[count / 10];
}

static bool measure(const gait_shape *shape, double least_cosine, survey *found) {
    found->shape = *gait_shape_describe(shape);
    size_t count = found->shape.triangle_count;
    Vec3 *corners = calloc(3 * count, sizeof *corners);
    if (!corners) return false;
    gait_shape_triangles(shape, corners);
    for (const Vec3 *t = corners; t < corners + 3 * count; t += 3) {
        Vec3 facing = scale(cross(sub(t[1], t[0]), sub(t[2], t[0])), 0.5);
        double area = length(facing), least = least_cosine * area;
        if (fabs(facing.x) >= least) found->flat_area.x += area;
        if (fabs(facing.y) >= least) found->flat_area.y += area;
        if (fabs(facing.z) >= least) found->flat_area.z += area;
        found->net_area = add(found->net_area, facing);
    }
    found->detail = measure_detail(corners, count);
    free(corners);
    return true;
}

static int survey_level(lua_State *L) {
    static const char *const axes[] = {[GAIT_Y_UP] = "y", [GAIT_Z_UP] = "z", NULL};
    const char *path = luaL_checkstring(L, 1);
    gait_level_def def = gait_level_defaults();
    def.scale = luaL_checknumber(L, 2);
    def.up = (gait_level_up)luaL_checkoption(L, 3, NULL, axes);
    def.progress = gait_level_show_progress;
    double least_cosine = luaL_checknumber(L, 4);

    gait_error error;
    gait_level *level = gait_level_load(path, &def, &error);
    if (!level) return push_failure(L, error.message);
    survey found = {.node_count = level->node_count};
    bool measured = measure(level->parts[0].shape, least_cosine, &found);
    gait_level_destroy(level);
    if (!measured) return push_failure(L, lua_pushfstring(L, "%s: out of memory", path));

    lua_newtable(L);
    put_integer(L, "triangles", (lua_Integer)found.shape.triangle_count);
    put_integer(L, "nodes", (lua_Integer)found.node_count);
    put_vec(L, "min", found.shape.bounds.min);
    put_vec(L, "max", found.shape.bounds.max);
    put_vec(L, "flat", scale(found.flat_area, 1 / found.shape.area));
    put_vec(L, "net", scale(found.net_area, 1 / found.shape.area));
    put_number(L, "detail", found.detail);
    return 1;
}

void open_survey(lua_State *L) {
    lua_pushcfunction(L, survey_level);
    lua_setfield(L, -2, "survey_level");
}
