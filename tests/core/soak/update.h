/* A PawnUpdate describes one pawn in one tick: how it moved, how far it could have, and what else may have moved it.
 * judge.c works this out once, so that the checks in the other files agree on it. */
#ifndef GAIT_SOAK_UPDATE_H
#define GAIT_SOAK_UPDATE_H

#include "soak/judge.h"

enum { MAX_NEIGHBOURS = 48 };

#define WALL_REACH 0.25 /* of the radius: how far off a wall may be for a move on it */

typedef struct PawnUpdate {
    Judge *judge;
    TrackedPawn *pawn;
    History *history;
    const PawnSample *was, *is;
    const double *tuning;
    Vec up, move;
    double across, rise;             /* the parts of the move */
    double most_across, most_upward; /* the longest that its path can be, level and along up */
    double most_driven;              /* the level way that input, momentum and pushes account for */
    double boost;                    /* cm/s: the most upward speed that a jump, a leap or a mantle gave it, or 0 */
    double tan_slope, cos_slope;
    double reach;         /* nothing that ends the tick further from it than this can have touched it */
    Vec wish;             /* the level direction that its input or its goal asks for, or zero */
    Vec own_move;         /* the move, less what `platform` carried it by */
    double carried;       /* the most that solids and conveyors in reach moved */
    const Body *platform; /* NULL, or a moving solid that does not tilt and is the only solid in reach */
    double shoved;        /* the most that a pawn with push_pawns can have moved it by */
    double ridden;        /* and the most that a pawn under its feet can have */
    bool is_knocked;      /* a pusher with momentum may have shared that with it */
    bool pushed;          /* a solid in reach moved, or pushed a neighbour */
    bool displaced;       /* it may have been moved to a free place */
    int overlaps;         /* with other pawns, at the tick's start */
    bool overlaps_pawn;   /* then or at the end */
    bool makes_way;       /* it is in a crowd that may be parting for one of its pawns */
    bool queues;          /* it has a goal but gives no input, close to another pawn with a goal */
    bool in_volume;       /* water or a ladder is in reach */
    bool by_unsteppable;  /* such a solid is near */
    bool walked;          /* from the tick's start to its end */
    bool input_reversed;  /* its wish changed sides, along the line that it last moved on */
    const struct PawnUpdate *neighbours[MAX_NEIGHBOURS]; /* the pawns in reach that can block it */
    int neighbour_count;
} PawnUpdate;

#define CHECK(update, property, ...) judge_check((update)->judge, (update)->pawn, property, __VA_ARGS__)

#define EXCUSE(update, exemption) judge_excuse((update)->judge, exemption)

static inline bool happened(const TrackedPawn *pawn, gait_event_type type) { return pawn->events.types >> type & 1; }
static inline bool has_quake_steering(const PawnUpdate *update) { return update->tuning[GAIT_STEERING] == GAIT_QUAKE; }

/* The gravity that it has at any vertical speed is between these. */

static inline double least_gravity_going_up(const PawnUpdate *update) {
    return GRAVITY * update->tuning[GAIT_GRAVITY_SCALE] * min_of(update->tuning[GAIT_APEX_GRAVITY], 1);
}

static inline double most_gravity(const PawnUpdate *update) {
    const double *tuning = update->tuning;
    return GRAVITY * tuning[GAIT_GRAVITY_SCALE] * max_of(tuning[GAIT_APEX_GRAVITY], 1) *
           max_of(tuning[GAIT_FALL_GRAVITY], 1);
}

static inline double height_of(const PawnUpdate *update, const PawnSample *sample) {
    return v_dot(sample->info.position, update->up);
}

/* Where a point that is fixed to the body before the tick is after it. */
static inline Vec carried_by(const Body *body, Vec point) {
    return point_out_of(&body->frame, point_into(&body->old_frame, point));
}

/* Lists the solids and neighbours that are within `reach` of the pawn at the tick's end. */
void contacts_with_pawns_too(const PawnUpdate *update, double reach, Contacts *contacts);

/* Whether the pawn was over a neighbour's head (1) or under its foot (-1), at either end of the tick. */
bool is_stacked(const PawnUpdate *update, double side);

/* These are in judge_solids.c. */
void judge_overlap(const PawnUpdate *update);
void judge_passage(const PawnUpdate *update);
void judge_triggers(const PawnUpdate *update);
void judge_pair(const PawnUpdate *update, const PawnUpdate *other);

/* These are in judge_motion.c. */
void judge_speed(const PawnUpdate *update);
void judge_height(const PawnUpdate *update);
void judge_wall_move(const PawnUpdate *update);

/* This is in judge_stability.c. */
void judge_stability(const PawnUpdate *update);

/* This is in judge_props.c. */
void judge_props(Judge *judge, const PawnUpdate *updates, const PawnUpdate *end);

/* This is in judge_stuck.c. */
void judge_standstill(const PawnUpdate *update);

#endif
