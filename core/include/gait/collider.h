/* Colliders: shapes placed in a world. Any of them can move, and then carries and pushes pawns. */
#ifndef GAIT_COLLIDER_H
#define GAIT_COLLIDER_H

#include <gait/shape.h>
#include <gait/tuning.h>

typedef enum gait_volume { GAIT_NO_VOLUME, GAIT_WATER, GAIT_LADDER } gait_volume;

typedef struct gait_collider_def {
    gait_pose pose;
    const char *name;           /* NULL for none; a name in use is an error */
    const char *layer;          /* "static" */
    bool can_step_up;           /* true; without it, it blocks but is never a floor */
    bool trigger;               /* blocks nothing, and reports GAIT_EVENT_ENTER and GAIT_EVENT_EXIT */
    gait_volume volume;         /* makes it a trigger too */
    const gait_factor *surface; /* factors on a pawn that stands on it */
    size_t surface_count;
    gait_vec surface_velocity; /* a conveyor's, in the world's frame */
    uint32_t id;               /* 0 takes the next; any other that is not in use may be chosen, in any order */
    double mass;               /* kg. Above 0 it makes a prop, which must be a solid box and at least 1 cm thick */
    bool disabled;             /* no pawn and no query meets it */
    bool one_way;              /* it is only a floor, for a pawn that is above it; not for a sphere or a capsule */
    gait_vec launch;           /* unless it is zero, a pawn that enters it or stands on it is launched at this */
} gait_collider_def;

GAIT_API gait_collider_def gait_collider_defaults(void);

/* `def` and `collider` may be NULL. */
GAIT_API gait_status gait_world_add_collider(gait_world *world, gait_shape *shape, const gait_collider_def *def,
                                             gait_collider *collider);
GAIT_API gait_status gait_collider_remove(gait_world *world, gait_collider collider);

GAIT_API bool gait_collider_exists(const gait_world *world, gait_collider collider);
GAIT_API gait_collider gait_world_collider_by_id(const gait_world *world, uint32_t id);
GAIT_API gait_collider gait_world_collider_by_name(const gait_world *world, const char *name);
GAIT_API size_t gait_world_collider_count(const gait_world *world);

/* In order of id: the first after `collider`, which may be none or a removed one. */
GAIT_API gait_collider gait_world_next_collider(const gait_world *world, gait_collider collider);

/* Its pointers are valid until the collider is changed or removed, or the world restored. */
typedef struct gait_collider_info {
    gait_collider_def def; /* with the present pose, and the id 0, so that it can be used to add another */
    gait_shape *shape;
    gait_bounds bounds; /* exact, unless it is a turned mesh: then those of its turned box */
    gait_vec velocity, spin;
    bool moving; /* in the next tick */
} gait_collider_info;

GAIT_API gait_status gait_collider_get(gait_world *world, gait_collider collider, gait_collider_info *info);

/* Gives the collider all of `def` but its pose, name and id. Start from the `def` of gait_collider_get. A pawn that it
 * now overlaps is moved out in the next tick. */
GAIT_API gait_status gait_collider_set_properties(gait_world *world, gait_collider collider,
                                                  const gait_collider_def *def);

/* Each ends any gait_collider_move_to. Spin is in degrees/s about the world's axes: about X it turns Y toward Z, about
 * Y it turns Z toward X, and about Z it turns X toward Y. */
GAIT_API gait_status gait_collider_set_velocity(gait_world *world, gait_collider collider, gait_vec velocity);
GAIT_API gait_status gait_collider_set_spin(gait_world *world, gait_collider collider, gait_vec spin);

/* Gets there in `seconds`, rounded up to whole ticks and at least one, each angle the short way round. It ends any
 * velocity and spin. */
GAIT_API gait_status gait_collider_move_to(gait_world *world, gait_collider collider, gait_pose pose, double seconds);

/* Gets there at once and carries nobody. It ends any gait_collider_move_to, and keeps velocity and spin. */
GAIT_API gait_status gait_collider_teleport(gait_world *world, gait_collider collider, gait_pose pose);

#endif
