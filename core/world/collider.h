/* This file shows what a world keeps of a collider: its body, its properties and its motion. Each member of Properties
 * and Motion needs a row in store/fields.c, or it is not saved. */
#ifndef GAIT_WORLD_COLLIDER_H
#define GAIT_WORLD_COLLIDER_H

#include "collision/body.h"

#include <gait/collider.h>
#include <gait/predict.h>

/* These are what a script says of a collider. No tick changes them. */
typedef struct Properties {
    uint64_t shape_hash;
    Vec3 surface_velocity, launch;
    uint8_t layer, can_step, trigger, volume;
    uint32_t surface_count;
    double mass; /* of a prop, or 0 */
    uint8_t disabled, one_way;
    uint8_t padding[6]; /* always zero, so that two of these can be compared as bytes */
} Properties;

/* Whether it does something to a pawn that stands on it. */
static inline bool properties_have_surface(const Properties *properties) {
    return properties->surface_count > 0 || !is_zero(properties->surface_velocity) || !is_zero(properties->launch);
}

typedef gait_motion Motion;

/* How often a script has lately changed a collider's course. It serves only a client's guess, and is not saved. */
typedef struct Steering {
    uint64_t tick;  /* of the last change */
    uint32_t gap;   /* ticks from the one before */
    uint32_t count; /* in quick succession */
} Steering;

typedef struct Collider {
    Body body; /* first, so that the scene's trees lead to the collider too */
    uint32_t generation;
    uint32_t moving_place;   /* in the world's list of moving colliders, counted from 1; 0 if it is not in it */
    uint64_t moved_in_frame; /* the last frame of the world's past in which it moved, or 0 */
    uint32_t move_place;     /* among that frame's moves */
    uint64_t revision;       /* the world's collider_revision when it last changed other than by its own motion */
    uint64_t moved_tick;     /* the last at whose end the body's `shift` and `turn` were those of a move */
    Steering steering;
    char *name;
    Properties properties;
    Motion motion;
    gait_factor *surface; /* NULL if it has no factors */
} Collider;

static inline const Collider *collider_of(const Body *body) { return (const Collider *)body; }
static inline gait_collider collider_handle(const Collider *collider) {
    return (gait_collider){collider->body.id, collider->generation};
}

static inline bool collider_is_prop(const Collider *collider) { return collider->properties.mass > 0; }

static inline bool motion_goes_on(const Motion *motion) {
    return motion->ticks_left > 0 || !is_zero(motion->velocity) || !is_zero(motion->spin);
}

/* The def that gives these properties. It has no pose, name or id. */
gait_collider_def collider_def_of(const gait_world *world, const Properties *properties, const gait_factor *surface);

gait_status check_pose(gait_error *error, const gait_pose *pose);
gait_status check_mass(gait_error *error, const Properties *properties, const gait_shape *shape);
gait_status check_motion(gait_error *error, const Motion *motion);

/* Makes a collider that is in no world yet. It copies the name and the surface, and gives NULL when memory runs out. */
Collider *collider_create(gait_shape *shape, const Properties *properties, const char *name,
                          const gait_factor *surface);
void collider_destroy(Collider *collider);

/* Checks `def`, takes its layer, and makes room in the world for one more collider of any kind. */
gait_status collider_properties_of(gait_world *world, const gait_shape *shape, const gait_collider_def *def,
                                   Properties *properties);

/* Gives NULL if there are no factors, or if memory runs out. */
gait_factor *surface_copy(const gait_factor *surface, size_t count);

/* For a collider that is in no scene. It owns `surface` from then on. */
void collider_take_properties(Collider *collider, const Properties *properties, gait_factor *surface);

/* Makes room in the scene for this many solids and triggers in all. */
bool colliders_reserve(gait_world *world, size_t solids, size_t triggers);

/* These put it into the scene, take it out, and set its pose and motion. There must be room; no pawn is told. */
void collider_enter(gait_world *world, Collider *collider, const Motion *motion);
void collider_leave(gait_world *world, Collider *collider);
void collider_set_motion(gait_world *world, Collider *collider, const Motion *motion);

/* Whether a script keeps changing its course, so that its motion does not say where it will be. If so, `guess` is the
 * motion that is likeliest to, and otherwise its own. */
bool collider_is_steered(const gait_world *world, const Collider *collider, Motion *guess);

/* The motion that a tick would leave a collider with. */
Motion motion_after_tick(const Motion *motion, double dt);

/* Moves the colliders to the end of the tick. They remember the way that they came until the tick is over. */
bool colliders_advance(gait_world *world);
void colliders_end_tick(gait_world *world);

/* Props are left out of colliders_advance. Each that took part in the tick is then handed in here, with the motion that
 * it began with. There must be room in the scene's tree of moving colliders. */
void collider_end_prop_move(gait_world *world, Collider *collider, const Motion *before);

#endif
