/* This file writes a world's changes into a journal, so that they can be played again. Every call that changes a world
 * notes itself here.
 *
 * A change is its code in one byte, the id of any pawn or collider that it concerns, and then its arguments:
 *   a count   seven bits to a byte, lowest first, with the top bit set while more follow
 *   a number  a double's bytes in reverse, as a count, so that round numbers are short
 *   a name    its bytes and a zero; an empty one stands for NULL
 *   a list    its length, then its items
 * A shape is the next in the journal's list. Recordings hold these bytes, so codes and arguments are fixed for good.
 *
 * store/journal_play.c reads the changes back, and makes them.
 */
#ifndef GAIT_WORLD_JOURNAL_H
#define GAIT_WORLD_JOURNAL_H

#include "support/array.h"

#include <gait/gait.h>

typedef enum Change {
    CHANGE_STEP, /* the fingerprint, in two bytes */
    CHANGE_MARK,
    CHANGE_HASH,  /* eight bytes */
    CHANGE_STATE, /* the number of shapes, the snapshot's size, the snapshot */
    CHANGE_GRAVITY,
    CHANGE_KILL_Z,
    CHANGE_PROFILES,
    CHANGE_UNCHECKED_STEP,
    CHANGE_KEYFRAME, /* the snapshot's size, the snapshot */
    CHANGE_TICK,
    CHANGE_ACTION, /* velocity, launch, seconds, cooldown, which vectors are in use, the name, and the factors */

    CHANGE_ADD_COLLIDER = 16,
    CHANGE_REMOVE_COLLIDER,
    CHANGE_VELOCITY,
    CHANGE_SPIN,
    CHANGE_MOVE_TO,
    CHANGE_TELEPORT_COLLIDER,
    CHANGE_COLLIDER_STATE, /* a size, and that many bytes */
    CHANGE_MOTION,
    CHANGE_PROPERTIES,

    CHANGE_SPAWN = 32,
    CHANGE_REMOVE_PAWN,
    CHANGE_MOVE,
    CHANGE_JUMP,
    CHANGE_STOP_JUMP,
    CHANGE_CROUCH,
    CHANGE_YAW,
    CHANGE_UP,
    CHANGE_MODE,
    CHANGE_LAYER,
    CHANGE_IGNORES,
    CHANGE_TELEPORT_PAWN,
    CHANGE_LAUNCH,
    CHANGE_WALK_TO,
    CHANGE_MOVE_BY,
    CHANGE_PROFILE,
    CHANGE_OVERRIDES,
    CHANGE_MODIFY,
    CHANGE_UNMODIFY,
    CHANGE_PAWN_STATE, /* the id of the pawn that it follows as a number, a size, and that many bytes */
    CHANGE_PAWN_VELOCITY,
    CHANGE_TELEPORT_MOVING,
    CHANGE_COMMAND,   /* a list of numbers, as in movement/command.h; those that it lacks are 0 */
    CHANGE_LOAD_PAWN, /* a size, and that many bytes of gait_saved_pawn_encode */
    CHANGE_STEP_PAWN,
    CHANGE_GO_TO,
    CHANGE_ROUTE, /* a list of waypoints, each as six numbers: position, run-up, action and link */
    CHANGE_REFUSE_ROUTE,
    CHANGE_FINISH_LINK,
    CHANGE_REPLAN,
    CHANGE_STEER,
    CHANGE_DROP,
    CHANGE_JUMPS_LEFT,
    CHANGE_ACT,  /* whether it is on, and the action's name */
    CHANGE_DENY, /* likewise */
    CHANGE_COUNT
} Change;

enum {
    COLLIDER_CAN_STEP_UP = 1,
    COLLIDER_IS_TRIGGER = 2,
    COLLIDER_IS_DISABLED = 4,
    COLLIDER_IS_ONE_WAY = 8,
    COLLIDER_LAUNCHES = 16, /* the launch follows the other properties */
    COLLIDER_HAS_MASS = 32, /* and the mass follows that */
    COLLIDER_ALL_FLAGS = 63
};

struct gait_journal {
    ARRAY(uint8_t) bytes;
    ARRAY(gait_shape *) shapes;
    uint64_t steps;
    bool lost;
    bool trusts_steps;
};

/* NOTE(world, numbers, ...) calls journal_numbers(world->journal, ...) if there is a journal. */
#define NOTE(world, what, ...)                                                                                         \
    (__builtin_expect((world)->journal != NULL, 0) ? journal_##what((world)->journal, __VA_ARGS__) : (void)0)

/* For a change whose arguments are all numbers. */
#define NOTE_NUMBERS(world, change, id, ...)                                                                           \
    NOTE(world, numbers, change, id, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))
#define XYZ(vec) (vec).x, (vec).y, (vec).z
#define POSE(pose) XYZ((pose).position), (pose).yaw, (pose).pitch, (pose).roll

void journal_bare(gait_journal *journal, Change change, uint32_t id);
void journal_numbers(gait_journal *journal, Change change, uint32_t id, const double *numbers, size_t count);
void journal_name(gait_journal *journal, Change change, uint32_t id, const char *name);
void journal_switch(gait_journal *journal, Change change, uint32_t id, const char *name, bool on);
void journal_action(gait_journal *journal, const gait_action_def *def);
/* Ends a change with a size and that many bytes. */
void journal_bytes(gait_journal *journal, const void *bytes, size_t size);
void journal_command(gait_journal *journal, uint32_t id, const gait_command *command);
void journal_route(gait_journal *journal, uint32_t id, const gait_waypoint *waypoints, size_t count);
void journal_step(gait_journal *journal, const gait_world *world);
void journal_state(gait_journal *journal, const gait_checkpoint_info *state);
void journal_profiles(gait_journal *journal, const gait_profile_change *changes, size_t count);
void journal_collider(gait_journal *journal, gait_collider collider, gait_shape *shape, const gait_collider_def *def);
void journal_collider_properties(gait_journal *journal, uint32_t id, const gait_collider_def *def);
void journal_spawn(gait_journal *journal, gait_pawn pawn, const gait_pawn_def *def);
void journal_ignores(gait_journal *journal, uint32_t id, const char *const *layers, size_t count);
void journal_overrides(gait_journal *journal, uint32_t id, const gait_setting *settings, size_t count);
void journal_modifier(gait_journal *journal, uint32_t id, const char *name, const gait_factor *factors, size_t count,
                      double seconds);

/* Sums up where the pawns are and how they move, for a small part of the cost of a hash. */
uint16_t journal_fingerprint(const gait_world *world);

#endif
