/* A prop is a box collider with a mass. It falls, slides and is pushed, and never tumbles. This file holds what the
 * files of this folder share. All of a prop's state is its gait_motion, and what is here lasts for one tick only.
 *
 * Props move one after another on one thread, in order of id, before any pawn moves. To the pawns they are then moving
 * colliders like any other. */
#ifndef GAIT_PROPS_PROP_H
#define GAIT_PROPS_PROP_H

#include "props/box_sweep.h"

#include <gait/predict.h>

#define PROP_TOUCH 0.1     /* cm within which a prop rests on a floor, or leans on another prop */
#define PROP_FRICTION 2000 /* cm/s² by which a prop that slides on a floor slows down */
#define PROP_TREE_SLACK 20 /* cm that a prop goes before its trees are changed */

enum { MAX_CHAIN = 64 }; /* props that move each other in one row or stack */

/* What a tick works out for a prop that is awake. */
typedef struct PropStep {
    bool is_active;
    bool has_moved;     /* and so has woken the props that it touched */
    bool is_moving_now; /* it is pushing others out of its way, so they cannot push it in turn */
    bool stays_awake;   /* what holds it up may be gone by the next tick */
    bool is_squeezed;   /* it has found no way out of a moving collider */
    bool is_pushed;     /* by pawns that walk */
    bool is_knocked;    /* by a pawn that was thrown */
    uint64_t visit;     /* the last of Props.visits that came to it */
    const Body *floor;  /* or NULL, also on a pawn */
    bool is_grounded;
    gait_motion start;
    Transform start_transform;
    Vec3 mark;           /* where it was when the present pass began */
    Vec3 freed;          /* how far it went to leave an overlap, which gives it no velocity */
    Vec3 velocity;       /* its own, without what carries it */
    Vec3 own_way;        /* how far that velocity has taken it */
    Vec3 floor_velocity; /* of a floor that it has landed on */
    Vec2 push;           /* the sum of mass times wanted velocity over the pawns that push it */
    double pushing_mass, pushing_pace;
} PropStep;

typedef struct Prop {
    Body *body;
    gait_motion *motion;
    double mass;
    uint32_t leaf; /* in Props.tree */
    PropStep step;
} Prop;

/* What a floor does to a prop. */
typedef struct PropSurface {
    Vec3 velocity;
    double grip; /* a factor on the friction */
} PropSurface;

typedef struct Props Props;

struct Props {
    ARRAY(Prop) all;        /* in order of id */
    ARRAY(uint64_t) active; /* the places in `all` of those that are awake in this tick */
    BoxTree tree;           /* of the Props */
    uint64_t visits;        /* counts the walks over rows and stacks */

    /* The world sets these for each tick. */
    Scene *scene;
    QueryScratch *scratch;
    double dt, gravity, kill_z;
    double time; /* from 0 to 1: when in the tick the other moving colliders are seen */
    void *world;
    PropSurface (*surface_of)(const Body *floor);
    /* Sweeps the box of `body` against the pawns that it blocks, other than those that stand on it. */
    void (*sweep_pawns)(const Props *props, const Body *body, const BoxSweep *sweep, BoxHit *hit);
};

/* NULL if the body is NULL, or is no prop. */
static inline Prop *props_find(const Props *props, const Body *body) {
    size_t low = 0, high = body ? props->all.count : 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (props->all.items[middle].body == body) return &props->all.items[middle];
        if (props->all.items[middle].body->id < body->id) low = middle + 1;
        else high = middle;
    }
    return NULL;
}

static inline Prop *props_active(const Props *props, size_t place) {
    return &props->all.items[props->active.items[place]];
}

static inline Vec3 prop_position(const Prop *prop) { return prop->body->transform.origin; }

#endif
