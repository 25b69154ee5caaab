/* The add_ methods: from a script's description to a shape and its pose. */
#include "shapes.h"

#define TURN_OPTIONS "yaw", "pitch", "roll"

enum { OPTIONS = 2 };

static const size_t MAX_VERTICES = 3 * (size_t)GAIT_MAX_TRIANGLES;

/* Reads its own options and makes the shape, as the last thing that it does. It may move the pose. */
typedef gait_shape *shape_reader(lua_State *L, gait_pose *pose, gait_error *error);

static int add_shape(lua_State *L, const char *const *known, shape_reader *read) {
    world_self(L);
    arg_options(L, OPTIONS, known);
    collider_options options;
    collider_options_read(L, OPTIONS, &options);
    options.def.pose = field_pose_or(L, OPTIONS, options.def.pose);
    int data = handle_push_data_option(L, OPTIONS);

    gait_error error;
    bind_guard *shape = guard_new(L, bind_release_shape);
    shape->resource = read(L, &options.def.pose, &error);
    if (!shape->resource) bind_raise(L, "%s", error.message);
    bind_add_pressure(L, gait_shape_describe(shape->resource)->bytes);
    collider_declare(L, shape->resource, &options, data);
    guard_release(shape);
    return 1;
}

static gait_vec midpoint(gait_vec a, gait_vec b) {
    return (gait_vec){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
}

static bool has_option(lua_State *L, const char *name) {
    bool present = lua_getfield(L, OPTIONS, name) != LUA_TNIL;
    lua_pop(L, 1);
    return present;
}

static gait_shape *read_box(lua_State *L, gait_pose *pose, gait_error *error) {
    bool by_corners = has_option(L, "min") || has_option(L, "max");
    if (by_corners == (has_option(L, "center") || has_option(L, "size")))
        bind_raise(L, "a box takes either min and max, or center and size");
    if (!by_corners) {
        pose->position = field_vec(L, OPTIONS, "center");
        return gait_shape_box(field_vec(L, OPTIONS, "size"), error);
    }
    gait_vec min = field_vec(L, OPTIONS, "min"), max = field_vec(L, OPTIONS, "max");
    gait_vec size = {max.x - min.x, max.y - min.y, max.z - min.z};
    const char *axis = size.x < 0 ? "x" : size.y < 0 ? "y" : size.z < 0 ? "z" : NULL;
    if (axis) bind_raise(L, "min.%s must not be more than max.%s", axis, axis);
    pose->position = midpoint(min, max);
    return gait_shape_box(size, error);
}

static gait_shape *read_sphere(lua_State *L, gait_pose *pose, gait_error *error) {
    pose->position = field_vec(L, OPTIONS, "center");
    return gait_shape_sphere(field_number(L, OPTIONS, "radius"), error);
}

static gait_shape *read_capsule(lua_State *L, gait_pose *pose, gait_error *error) {
    gait_vec from = field_vec(L, OPTIONS, "from"), to = field_vec(L, OPTIONS, "to");
    pose->position = midpoint(from, to);
    gait_vec half_axis = midpoint(to, (gait_vec){-from.x, -from.y, -from.z});
    return gait_shape_capsule(half_axis, field_number(L, OPTIONS, "radius"), error);
}

/* Pushes the list that an option holds, and returns its index. */
static int push_list(lua_State *L, const char *name, size_t max, size_t *count) {
    lua_getfield(L, OPTIONS, name);
    *count = arg_list(L, -1, name, max);
    return lua_gettop(L);
}

static const gait_vec *read_points(lua_State *L, const char *name, size_t max, size_t *count) {
    int list = push_list(L, name, max, count);
    gait_vec *points = bind_scratch(L, *count, sizeof *points);
    for (size_t i = 0; i < *count; i++) points[i] = arg_vec_at(L, list, i + 1, name);
    return points;
}

static gait_shape *read_hull(lua_State *L, gait_pose *pose, gait_error *error) {
    (void)pose;
    size_t count;
    const gait_vec *points = read_points(L, "points", GAIT_MAX_HULL_POINTS, &count);
    return gait_shape_hull(points, count, error);
}

static void read_triangle(lua_State *L, int list, size_t n, size_t vertex_count, uint32_t indices[3]) {
    if (lua_geti(L, list, (lua_Integer)n) != LUA_TTABLE || luaL_len(L, -1) != 3)
        bind_raise(L, "triangles[%zu] must be a list of three indices, { i, j, k }", n);
    for (int corner = 1; corner <= 3; corner++) {
        lua_Integer index = lua_geti(L, -1, corner) == LUA_TNUMBER ? lua_tointeger(L, -1) : 0;
        if (index < 1 || (size_t)index > vertex_count)
            bind_raise(L, "triangles[%zu][%d] must be the index of a vertex, from 1 to %zu, not %s", n, corner,
                       vertex_count, lua_type(L, -1) == LUA_TNUMBER ? lua_tostring(L, -1) : bind_describe(L, -1));
        indices[corner - 1] = (uint32_t)(index - 1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static gait_shape *read_mesh(lua_State *L, gait_pose *pose, gait_error *error) {
    (void)pose;
    size_t vertex_count, count;
    const gait_vec *vertices = read_points(L, "vertices", MAX_VERTICES, &vertex_count);
    int list = push_list(L, "triangles", GAIT_MAX_TRIANGLES, &count);
    uint32_t *indices = bind_scratch(L, 3 * count, sizeof *indices);
    for (size_t i = 0; i < count; i++) read_triangle(L, list, i + 1, vertex_count, &indices[3 * i]);
    return gait_shape_mesh(vertices, vertex_count, indices, count, error);
}

/* One number, or one for X and one for Y. */
static void read_spacing(lua_State *L, gait_heightfield *field) {
    if (lua_getfield(L, OPTIONS, "spacing") != LUA_TTABLE) {
        field->spacing_x = field->spacing_y = arg_number(L, -1, "spacing");
        return;
    }
    int spacing = lua_gettop(L);
    if (!field_push(L, spacing, "x")) lua_geti(L, spacing, 1);
    field->spacing_x = arg_number(L, -1, "spacing.x");
    if (!field_push(L, spacing, "y")) lua_geti(L, spacing, 2);
    field->spacing_y = arg_number(L, -1, "spacing.y");
}

/* Pushes heights[n], and returns its length. */
static size_t push_row(lua_State *L, int rows, size_t n) {
    if (lua_geti(L, rows, (lua_Integer)n) != LUA_TTABLE)
        bind_raise(L, "heights[%zu] must be a row of numbers, not %s", n, bind_describe(L, -1));
    return arg_list(L, -1, "a row of heights", GAIT_MAX_TRIANGLES);
}

static void read_row(lua_State *L, int rows, size_t n, size_t columns, double *heights) {
    size_t length = push_row(L, rows, n);
    if (length != columns) bind_raise(L, "heights[%zu] has %zu numbers, but heights[1] has %zu", n, length, columns);
    for (size_t i = 0; i < columns; i++) {
        if (lua_geti(L, -1, (lua_Integer)i + 1) != LUA_TNUMBER)
            bind_raise(L, "heights[%zu][%zu] must be a number, not %s", n, i + 1, bind_describe(L, -1));
        heights[i] = lua_tonumber(L, -1);
        if (heights[i] != heights[i]) bind_raise(L, "heights[%zu][%zu] must be a number, not NaN", n, i + 1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static gait_shape *read_heightfield(lua_State *L, gait_pose *pose, gait_error *error) {
    (void)pose;
    gait_heightfield field = {.origin = field_vec_or(L, OPTIONS, "origin", (gait_vec){0})};
    read_spacing(L, &field);
    int rows = push_list(L, "heights", GAIT_MAX_TRIANGLES, &field.rows);
    field.columns = field.rows ? push_row(L, rows, 1) : 0;
    if (field.rows < 2 || field.columns < 2) bind_raise(L, "heights must have at least two rows of two numbers");
    if (2 * (uint64_t)(field.rows - 1) * (field.columns - 1) > GAIT_MAX_TRIANGLES)
        bind_raise(L, "heights of %zu by %zu make more than %d triangles", field.rows, field.columns,
                   GAIT_MAX_TRIANGLES);

    double *heights = bind_scratch(L, field.rows * field.columns, sizeof *heights);
    for (size_t row = 0; row < field.rows; row++)
        read_row(L, rows, row + 1, field.columns, &heights[row * field.columns]);
    field.heights = heights;
    return gait_shape_heightfield(&field, error);
}

static int add_box(lua_State *L) {
    static const char *const known[] = {"min", "max", "center", "size", TURN_OPTIONS, COLLIDER_OPTIONS, NULL};
    return add_shape(L, known, read_box);
}

static int add_sphere(lua_State *L) {
    static const char *const known[] = {"center", "radius", COLLIDER_OPTIONS, NULL};
    return add_shape(L, known, read_sphere);
}

static int add_capsule(lua_State *L) {
    static const char *const known[] = {"from", "to", "radius", COLLIDER_OPTIONS, NULL};
    return add_shape(L, known, read_capsule);
}

static int add_hull(lua_State *L) {
    static const char *const known[] = {"points", "position", TURN_OPTIONS, COLLIDER_OPTIONS, NULL};
    return add_shape(L, known, read_hull);
}

static int add_mesh(lua_State *L) {
    static const char *const known[] = {"vertices", "triangles", "position", TURN_OPTIONS, COLLIDER_OPTIONS, NULL};
    return add_shape(L, known, read_mesh);
}

static int add_heightfield(lua_State *L) {
    static const char *const known[] = {"origin", "spacing", "heights", COLLIDER_OPTIONS, NULL};
    return add_shape(L, known, read_heightfield);
}

const luaL_Reg bind_shape_methods[] = {
    {"add_box", add_box},   {"add_sphere", add_sphere}, {"add_capsule", add_capsule},
    {"add_hull", add_hull}, {"add_mesh", add_mesh},     {"add_heightfield", add_heightfield},
    {NULL, NULL},
};
