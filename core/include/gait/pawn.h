/* Pawns: capsules that the tick moves. A pawn's position is its feet. Input is held until it is changed. */
#ifndef GAIT_PAWN_H
#define GAIT_PAWN_H

#include <gait/query.h>

typedef enum gait_mode {
    GAIT_WALKING,
    GAIT_FALLING,
    GAIT_FLYING,
    GAIT_SWIMMING,
    GAIT_CLIMBING,
    GAIT_CUSTOM, /* the tick leaves it to gait_pawn_move_by */
    GAIT_MODE_COUNT
} gait_mode;

/* "walking" and so on; NULL past the last mode. */
GAIT_API const char *gait_mode_name(gait_mode mode);

typedef struct gait_pawn_def {
    gait_vec position;
    double yaw;
    const char *name;           /* NULL for none; a name in use is an error */
    const char *profile;        /* "default" */
    const char *layer;          /* "pawn" */
    const char *const *ignores; /* the layers that it passes through */
    size_t ignore_count;
    uint32_t id; /* 0 takes the next; any other that is not in use may be chosen, in any order */
} gait_pawn_def;

GAIT_API gait_pawn_def gait_pawn_defaults(void);

/* It starts out falling. If it is inside something, the next tick moves it to a free place nearby. */
GAIT_API gait_status gait_world_spawn(gait_world *world, const gait_pawn_def *def, gait_pawn *pawn);

/* The next tick reports its exit from the triggers that it was in. */
GAIT_API gait_status gait_pawn_remove(gait_world *world, gait_pawn pawn);

GAIT_API bool gait_pawn_exists(const gait_world *world, gait_pawn pawn);
GAIT_API gait_pawn gait_world_pawn_by_id(const gait_world *world, uint32_t id);
GAIT_API gait_pawn gait_world_pawn_by_name(const gait_world *world, const char *name);
GAIT_API size_t gait_world_pawn_count(const gait_world *world);

/* In order of id: the first after `pawn`, which may be none or a removed one. */
GAIT_API gait_pawn gait_world_next_pawn(const gait_world *world, gait_pawn pawn);

/* Its strings are valid until the next change to the world. */
typedef struct gait_pawn_info {
    const char *name, *profile, *layer;
    uint32_t ignores; /* bit n for the layer of index n */
    gait_vec position, velocity;
    gait_vec forward, right, up;
    gait_vec input; /* forward, right, up */
    double yaw;
    double radius, height; /* of the capsule as it is now */
    gait_mode mode;
    bool crouched;
} gait_pawn_info;

GAIT_API gait_status gait_pawn_get(gait_world *world, gait_pawn pawn, gait_pawn_info *info);

/* Cheaper than gait_pawn_get, for loops over a crowd. */
GAIT_API gait_status gait_pawn_get_position(gait_world *world, gait_pawn pawn, gait_vec *position);
GAIT_API gait_status gait_pawn_get_yaw(gait_world *world, gait_pawn pawn, double *yaw);

/* Changes nothing. A loop that steers thousands of pawns waits less for their memory if it calls this a few ahead. */
GAIT_API void gait_pawn_prefetch(const gait_world *world, gait_pawn pawn);

/* What it stands on, and the wall or pawn that it pressed on in the last tick. Either may be no hit. */
GAIT_API gait_status gait_pawn_get_floor(gait_world *world, gait_pawn pawn, gait_hit *floor);
GAIT_API gait_status gait_pawn_get_wall(gait_world *world, gait_pawn pawn, gait_hit *wall);

/* Each amount is clamped to -1..1. It ends any gait_pawn_walk_to. */
GAIT_API gait_status gait_pawn_move(gait_world *world, gait_pawn pawn, double forward, double right, double up);
GAIT_API gait_status gait_pawn_jump(gait_world *world, gait_pawn pawn);
GAIT_API gait_status gait_pawn_stop_jump(gait_world *world, gait_pawn pawn);
GAIT_API gait_status gait_pawn_crouch(gait_world *world, gait_pawn pawn, bool on);
GAIT_API gait_status gait_pawn_set_yaw(gait_world *world, gait_pawn pawn, double yaw);

/* The jumps that it can still make, apart from wall jumps. A count that is set, from 0 to 1000, holds until the pawn
 * next comes to a floor, a ladder or water, and may be more than max_jumps. */
GAIT_API gait_status gait_pawn_get_jumps_left(gait_world *world, gait_pawn pawn, int *count);
GAIT_API gait_status gait_pawn_set_jumps_left(gait_world *world, gait_pawn pawn, int count);

/* Takes the place of gait_pawn_move, with a direction in the world's frame that stays as the pawn turns. Its length, up
 * to 1, is the amount. It holds until the next call of either, or a goal. */
GAIT_API gait_status gait_pawn_steer(gait_world *world, gait_pawn pawn, gait_vec direction);

/* Asks to drop through the one-way floor that it stands on. Like a jump, it is a press for the next tick. */
GAIT_API gait_status gait_pawn_drop(gait_world *world, gait_pawn pawn);

#define GAIT_MAX_ACTIONS 16 /* in a world: see gait/action.h */

/* All that steers a pawn for one tick. Start from zeros or from gait_pawn_get_command: a later release may add members,
 * and zero will always mean "not used". */
typedef struct gait_command {
    gait_vec move; /* forward, right and up, each clamped to -1..1 */
    double yaw;
    bool jump;      /* pressed in this tick */
    bool stop_jump; /* released in this tick; it comes after `jump` if both are set */
    bool crouch;    /* held */
    bool drop;      /* pressed in this tick */
    gait_vec steer; /* unless it is zero, it takes the place of `move` */
    /* These have bit n for the action of index n. Only a press starts an action, and holding keeps it going. */
    uint32_t held_actions, pressed_actions;
} gait_command;

/* Does what the calls above and gait_pawn_act do, as one change. So it ends any gait_pawn_walk_to. */
GAIT_API gait_status gait_pawn_set_command(gait_world *world, gait_pawn pawn, const gait_command *command);

/* The command that the next tick will act on, whichever calls made it. Its yaw includes any turn that a floor has
 * given the pawn. */
GAIT_API gait_status gait_pawn_get_command(gait_world *world, gait_pawn pawn, gait_command *command);

/* Turns the pawn by the shortest arc about its centre. `up` has any length but 0. */
GAIT_API gait_status gait_pawn_set_up(gait_world *world, gait_pawn pawn, gait_vec up);

/* Flying and custom hold until they are changed. The others last only while a floor, water or a ladder bears them out.
 */
GAIT_API gait_status gait_pawn_set_mode(gait_world *world, gait_pawn pawn, gait_mode mode);

/* Two pawns pass through each other if either ignores the other's layer. */
GAIT_API gait_status gait_pawn_set_layer(gait_world *world, gait_pawn pawn, const char *layer);
GAIT_API gait_status gait_pawn_set_ignores(gait_world *world, gait_pawn pawn, const char *const *layers, size_t count);

/* Stops the pawn, keeps its input and yaw, and ends any gait_pawn_walk_to. */
GAIT_API gait_status gait_pawn_teleport(gait_world *world, gait_pawn pawn, gait_vec position);

/* The same, but the pawn keeps its velocity. */
GAIT_API gait_status gait_pawn_teleport_moving(gait_world *world, gait_pawn pawn, gait_vec position);

/* Replaces the whole velocity, and starts a fall unless it is a level shove to a pawn on its feet. Input then never
 * raises the level speed past the greater of the launch's and max_speed. */
GAIT_API gait_status gait_pawn_launch(gait_world *world, gait_pawn pawn, gait_vec velocity);

/* Changes only what differs from the present velocity, so the pawn's own changes nothing. Unlike a launch, it leaves
 * the pawn the speed that input has built up, and leaves it flying, swimming or in the custom mode. */
GAIT_API gait_status gait_pawn_set_velocity(gait_world *world, gait_pawn pawn, gait_vec velocity);

typedef struct gait_goal {
    gait_vec position;
    gait_pawn pawn; /* if set, it is followed and `position` is not read */
    double within;  /* cm between the feet; a pawn is reached at the latest when it is touched */
} gait_goal;

/* Faces the goal and walks straight to it. GAIT_EVENT_ARRIVE tells that it is there, or has been blocked for a second.
 */
GAIT_API gait_status gait_pawn_walk_to(gait_world *world, gait_pawn pawn, const gait_goal *goal);

typedef enum gait_move_kind {
    GAIT_MOVE_SLIDE,  /* spends the rest of the move along what it hits */
    GAIT_MOVE_SWEEP,  /* stops at the first hit */
    GAIT_MOVE_THROUGH /* minds nothing */
} gait_move_kind;

/* Moves now, and gives the first hit. `hit` may be NULL. */
GAIT_API gait_status gait_pawn_move_by(gait_world *world, gait_pawn pawn, gait_vec delta, gait_move_kind kind,
                                       gait_hit *hit);

#endif
