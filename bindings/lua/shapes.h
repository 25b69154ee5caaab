/* Declaring colliders: what the add_ methods and load_level share. */
#ifndef GAIT_LUA_SHAPES_H
#define GAIT_LUA_SHAPES_H

#include "world.h"

#define UNNAMED_COLLIDER_OPTIONS                                                                                       \
    "layer", "can_step_up", "trigger", "surface", "surface_velocity", "volume", "enabled", "one_way", "launch"
#define COLLIDER_OPTIONS "name", "data", "mass", UNNAMED_COLLIDER_OPTIONS

/* From GAIT_WATER on; ends with NULL. */
extern const char *const bind_volume_names[];

/* A gait_collider_def that holds its own strings and factors. The pointers in `def` are set only as it is used. */
typedef struct collider_options {
    gait_collider_def def;
    char name[GAIT_MAX_NAME + 1], layer[GAIT_MAX_NAME + 1];
    gait_factor surface[GAIT_PARAMETER_COUNT];
} collider_options;

void bind_release_shape(void *shape);

/* Leaves the pose at the origin. */
void collider_options_read(lua_State *L, int table, collider_options *options);
/* Copies the options that the collider at `index` has now, so that nothing points into the world. Returns its shape's
 * hash. */
uint64_t collider_options_copy(lua_State *L, int index, collider_options *options);
gait_collider_def collider_options_def(const collider_options *options); /* it points into `options` */

/* Adds a collider to the world at index 1, by way of the host if it asked for that, and pushes its handle. `data` is
 * the index of its table, or of nil. */
void collider_declare(lua_State *L, gait_shape *shape, const collider_options *options, int data);

#endif
