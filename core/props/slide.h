/* This file moves one prop through the scene. Every change of a prop's position is a sweep, so it crosses nothing, and
 * never goes deeper into what it already overlaps. A prop that is in the way can be shoved on by the same means. */
#ifndef GAIT_PROPS_SLIDE_H
#define GAIT_PROPS_SLIDE_H

#include "props/prop.h"

/* How a move is made. */
enum {
    MEETS_PAWNS = 1,
    MEETS_MOVERS = 2, /* the colliders, other than props, that move in this tick */
    SHOVES = 4,       /* props in the way, whatever their mass */
    ON_GROUND = 8,    /* it keeps its way across on a ramp, goes over a low edge, and no wall lifts it */
    LEAVES_OVERLAPS = 16,
    PASSES_PROPS = 32,
    SHOVES_DOWN = 64 /* also the prop below, for a stack whose floor sinks */
};

/* What a slide pressed on. */
typedef struct PropContacts {
    int count;
    BoxHit hits[4];
} PropContacts;

/* Makes the prop take part in this tick, and finds its floor. */
void prop_activate(Props *props, Prop *prop);

BoxSweep prop_sweep_of(const Props *props, const Prop *prop, Vec3 way);

/* The first thing in the way. It moves nothing. */
BoxHit prop_sweep(Props *props, Prop *prop, Vec3 way, unsigned how);

/* `contacts` may be NULL. */
void prop_slide(Props *props, Prop *prop, Vec3 way, unsigned how, PropContacts *contacts);

/* Lets the prop down by up to `depth`, if that puts it on a floor. */
bool prop_snap_down(Props *props, Prop *prop, double depth);

/* Turns it about Z, if there is room. */
void prop_turn(Props *props, Prop *prop, double degrees);

/* Takes it out of the colliders that it overlaps, if it can get out without crossing another. */
void prop_depenetrate(Props *props, Prop *prop);

/* The vector nearest to `wanted` that goes into none of the contacts. */
Vec3 prop_clip(const PropContacts *contacts, Vec3 wanted, unsigned how);

#endif
