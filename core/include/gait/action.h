/* Actions: moves such as a sprint, a dash or a leap, which a world declares as data and a pawn's command presses. The
 * tick runs them, so they are recorded, rewound and predicted like walking.
 *
 * A press starts an action in the next tick, unless it is denied to the pawn or is cooling down. Holding never starts
 * it again. */
#ifndef GAIT_ACTION_H
#define GAIT_ACTION_H

#include <gait/pawn.h>
#include <gait/tuning.h>

#define GAIT_MAX_ACTION_SECONDS 1e6

/* Start from zeros. The vectors are forward, right and up, and are relative to a moving floor. */
typedef struct gait_action_def {
    const char *name;
    const gait_factor *factors; /* on the pawn's values while it runs */
    size_t factor_count;
    gait_vec velocity;             /* which the pawn has while it runs, whatever its input and gravity */
    gait_vec launch;               /* which the pawn is given as it starts */
    bool has_velocity, has_launch; /* it may not have both */
    double seconds;                /* that it lasts; with 0 it lasts while it is held, and at least one tick */
    double cooldown;               /* the least seconds from one start to the next */
} gait_action_def;

/* Declares an action, or replaces the one of that name, also for the pawns that are running it. Actions are numbered
 * from 0 in the order of their first declaration, and a world has at most GAIT_MAX_ACTIONS. */
GAIT_API gait_status gait_world_set_action(gait_world *world, const gait_action_def *def);

GAIT_API int gait_world_find_action(const gait_world *world, const char *name);  /* its index, or -1 */
GAIT_API const char *gait_world_action_name(const gait_world *world, int index); /* or NULL */

/* `def` gets its factors in `room`. Its name is valid until the world is restored. */
GAIT_API gait_status gait_world_get_action(gait_world *world, const char *name, gait_action_def *def,
                                           gait_factor room[GAIT_PARAMETER_COUNT]);

/* With `on`, presses the action and holds it. Without, lets it go. */
GAIT_API gait_status gait_pawn_act(gait_world *world, gait_pawn pawn, const char *name, bool on);

/* A denied action does not start, and one that is running ends in the next tick. */
GAIT_API gait_status gait_pawn_deny(gait_world *world, gait_pawn pawn, const char *name, bool denied);

typedef struct gait_action_status {
    bool held, running, denied;
    double seconds_left;  /* of one that is running and has `seconds`; otherwise 0 */
    double cooldown_left; /* seconds */
} gait_action_status;

GAIT_API gait_status gait_pawn_get_action(gait_world *world, gait_pawn pawn, const char *name,
                                          gait_action_status *status);

#endif
