/* This file remembers where pawns and colliders were in the last few ticks, so that a query can see what a player saw
 * (lag compensation). It is off until gait_world_keep_past is called, and no tick, hash or snapshot reads it.
 *
 * Each tick has a frame in a ring. A frame holds every pawn's capsule, but only those colliders that moved. */
#ifndef GAIT_WORLD_PAST_H
#define GAIT_WORLD_PAST_H

#include "world/pawn.h"

#include <gait/query.h>

typedef struct PastPawn {
    gait_pawn handle;
    Capsule capsule;
    Carrier carrier;
    bool is_fast; /* it is in its frame's `fast_pawns` */
} PastPawn;

typedef struct ColliderMove {
    gait_collider handle;
    uint64_t previous_frame; /* in which the same collider moved, or 0 */
    gait_pose before, after;
} ColliderMove;

/* The world's index knows only where pawns are now. A query into the past searches it more widely, by the sum of the
 * frames' `longest_move`. A few fast or teleported pawns would make that sum huge, so they are listed apart. So are
 * those that have a carrier. */
typedef struct Frame {
    ARRAY(PastPawn) pawns; /* in order of id */
    double longest_move;
    ARRAY(uint32_t) fast_pawns;
    ARRAY(uint32_t) carried_pawns; /* which have a carrier in this frame or in the one before */
    ARRAY(ColliderMove) moves;
} Frame;

/* Frames are numbered from 1, and a number is never used again, even when the world's tick goes back. */
typedef struct Past {
    Frame *frames; /* NULL while it is off */
    size_t room;
    uint64_t newest; /* the frame of the present tick */
    size_t count;    /* of frames that are valid, up to the newest */
} Past;

static inline Frame *past_frame(const Past *past, uint64_t number) { return &past->frames[number % past->room]; }

/* A time between two frames. */
typedef struct Moment {
    uint64_t from, to;
    double share;
} Moment;

void past_free(Past *past);

/* For when the present no longer follows from the frames, as after a restore. */
static inline void past_forget(Past *past) { past->count = 0; }

/* A tick calls these while the past is kept. If memory runs out, the past is forgotten and the tick goes on. */
void past_begin_tick(gait_world *world);
void past_end_tick(gait_world *world);

/* These note a move. One that is made between ticks counts as part of the tick before. */
void past_note_pawn(gait_world *world, const Pawn *pawn);
void past_note_collider(gait_world *world, Collider *collider, const gait_pose *before, const gait_pose *after);

/* The times of a view, limited to what is remembered. */
Moment past_moment_of_pawns(const gait_world *world, const gait_view *view);
Moment past_moment_of_colliders(const gait_world *world, const gait_view *view);

/* The collider that a pawn stands on or climbs, or NULL. */
const Collider *pawn_support(const gait_world *world, const Pawn *pawn);

/* The pawn at `moment`, moved on with its carrier to `collider_time`. It is false if the pawn did not exist then. */
bool past_capsule(const gait_world *world, const Pawn *pawn, Moment moment, Moment collider_time, Capsule *capsule);

/* Where a collider was, given its first move after `moment.from`, which is in the frame `number`. */
Transform past_transform(const ColliderMove *move, uint64_t number, Moment moment);

#endif
