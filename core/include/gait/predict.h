/* These calls let one pawn be stepped alone, again and again from a saved state, as a client that predicts does.
 *
 * To go back to a tick, set the world's tick, set the motion of each collider that has moved since, and load the pawn.
 * Given the same commands, gait_world_step_pawn then gives the bits and the events that gait_world_step gave, as long
 * as the pawn stays away from other pawns that move. Once they have run a few times, none of these calls allocates.
 */
#ifndef GAIT_PREDICT_H
#define GAIT_PREDICT_H

#include <gait/base.h>

#define GAIT_MAX_TICK (UINT64_C(1) << 53)

/* Takes one tick in which only the colliders and this pawn move. The other pawns are obstacles that stand still, and
 * nothing changes them: colliders neither carry nor push them. gait_world_events then gives this pawn's events, and the
 * exits of any pawns that were removed. It can fail as gait_world_step does. */
GAIT_API gait_status gait_world_step_pawn(gait_world *world, gait_pawn pawn);

/* Changes only the count of ticks, which is the clock by which modifiers end. */
GAIT_API gait_status gait_world_set_tick(gait_world *world, uint64_t tick);

/* All of a collider that a tick changes. */
typedef struct gait_motion {
    gait_pose pose;
    gait_vec velocity, spin;
    gait_pose goal;      /* of a gait_collider_move_to */
    uint64_t ticks_left; /* until it is there; 0 without one */
    gait_vec carried;    /* of a prop: the part of `velocity` that its floor, or what shoves it, has given it */
    uint64_t is_asleep;  /* 1 for a prop that is at rest, and stays so until something near it changes */
} gait_motion;

GAIT_API gait_status gait_collider_get_motion(gait_world *world, gait_collider collider, gait_motion *motion);

/* Unlike a teleport, this takes the collider to have been there all along, so no pawn looks for a new place. */
GAIT_API gait_status gait_collider_set_motion(gait_world *world, gait_collider collider, const gait_motion *motion);

/* The exact state of one pawn: its movement and command, the solver's hints, the triggers that it is in, its overrides
 * and modifiers, and its profile and layers. Its id and name are no part of it.
 *
 * It refers to colliders and pawns by id, to profiles and layers by index, and to ticks by number. So it is for the
 * world that it came from, or for one that mirrors that world. For a saved game, see gait_pawn_get_state. */
typedef struct gait_saved_pawn gait_saved_pawn;

/* Gives an empty one, or NULL when memory runs out. It belongs to no world, and can be filled any number of times. */
GAIT_API gait_saved_pawn *gait_saved_pawn_create(void);
GAIT_API void gait_saved_pawn_destroy(gait_saved_pawn *saved); /* NULL is allowed */

GAIT_API gait_status gait_pawn_save(gait_world *world, gait_pawn pawn, gait_saved_pawn *saved);

/* Raises no event. It fails if `saved` is empty, or has a profile or a layer that the world lacks. */
GAIT_API gait_status gait_pawn_load(gait_world *world, gait_pawn pawn, const gait_saved_pawn *saved);

/* Whether the two have the same bits, so that a prediction needs no correction. */
GAIT_API bool gait_saved_pawn_equal(const gait_saved_pawn *a, const gait_saved_pawn *b);

/* Writes the fields in which `saved` differs from `base`, or all that do not have their defaults if `base` is NULL.
 * Equal states give no bytes at all. The bytes belong to `saved`, and are valid until it is next encoded or destroyed.
 */
GAIT_API gait_status gait_saved_pawn_encode(gait_saved_pawn *saved, const gait_saved_pawn *base, const void **bytes,
                                            size_t *size, gait_error *error);

/* Fills `saved` from such bytes and the same base, which may be `saved` itself. The bytes have no checksum, and are for
 * a gait of the same rules. They are checked so that none can crash a tick: the call fails with GAIT_BAD_DATA. */
GAIT_API gait_status gait_saved_pawn_decode(gait_saved_pawn *saved, const gait_saved_pawn *base, const void *bytes,
                                            size_t size, gait_error *error);

#endif
