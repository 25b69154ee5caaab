/* world:load_level in its three steps, for a host that reads levels on another thread or keeps them for later. */
#ifndef GAIT_LUA_LEVEL_H
#define GAIT_LUA_LEVEL_H

#include "shapes.h"

#include <gait/level.h>

/* What a script asked for. It does not change, so another thread may read it while Lua keeps it alive.
 * rules[n] goes with options[n], whose `name` holds its pattern. */
typedef struct level_plan {
    const bind_class *class;
    const char *path;
    gait_level_def def;
    collider_options body;
    gait_node_rule *rules;
    collider_options *options;
    size_t room; /* of both */
} level_plan;

extern const bind_class level_plan_class;

/* Checks the arguments of load_level, which are the world, the path and the options, and pushes their plan. */
const level_plan *level_plan_push(lua_State *L);

/* Adds a level to the world at index 1, all of it or nothing. It must have been loaded with the same `def` as the plan
 * at `plan_index` has. Pushes the results of load_level, and returns their number. */
int level_add_to_world(lua_State *L, int plan_index, const gait_level *level);

#endif
