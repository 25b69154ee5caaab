/* The judge sees each pawn before and after each tick, and says which promises were broken. It knows the world only
 * from its own model, and is meant to be as strict as the promises and to pass all that they allow. */
#ifndef GAIT_SOAK_JUDGE_H
#define GAIT_SOAK_JUDGE_H

#include "soak/model.h"
#include "soak/properties.h"

#define MOST_OVERLAP 0.1  /* cm */
#define MOST_STANDOFF 0.5 /* cm */
#define LEAST_MOVE 1e-4   /* cm */
#define GRAVITY 980       /* cm/s² */
#define CONVEYOR_VELOCITY ((Vec){120, -50, 0})

typedef struct Fault {
    long count;
    int tick, pawn; /* of the first */
    char message[160];
} Fault;

typedef struct Verdict {
    Fault faults[PROPERTY_COUNT];
    long judged[PROPERTY_COUNT]; /* how often each property had something to say, so that none is idle unnoticed */
    long excused[EXEMPTION_COUNT];
    long pawn_ticks;
} Verdict;

/* A pawn between two ticks. */
typedef struct PawnSample {
    gait_pawn_info info;
    Capsule capsule;
    gait_hit floor;
} PawnSample;

/* What was done to a pawn before a tick, and what the tick reported. */
typedef struct TickEvents {
    bool disturbed; /* spawned, teleported, turned over or resized: it may begin inside something */
    bool new_input; /* anything but a turn was done to it */
    bool mode_set, dropped;
    bool launched, velocity_set;
    bool leapt;     /* by that action */
    double move_by; /* cm */
    unsigned types; /* a bit for each type of event */
} TickEvents;

enum { WINDOW = 12 }; /* ticks over which shaking is measured */

/* The judge's memory of a pawn. */
typedef struct History {
    double drive, momentum; /* cm/s: the most that input, and all else, can have given it */
    double last_top_speed;
    bool launched;          /* all its momentum is a launch's, which input does not add to */
    double rise;            /* cm/s: the most that it can be rising at */
    double excess_rise;     /* cm that it has risen beyond that */
    double settling;        /* seconds until its velocity is what its input asks for */
    double coasting;        /* seconds until its momentum is spent */
    double lowest, stalled; /* in this flight: its least height, and the seconds since it got lower */
    double lying;           /* seconds that it has hardly fallen, among other pawns */
    double rising;          /* seconds that it may still rise for */
    double head_on;         /* seconds that it has stood face to face with another walker */
    int makes_way_until;    /* a tick */
    int still, reversals, falls;
    Vec last_wish, still_wish, fall_wish, window_wish; /* its wish a tick ago, and when each count began */
    Vec last_heading;                                  /* its last level move that was more than rounding */
    Vec last_move, fall_spot;
    Vec window_move;
    double window_path;
    int window_ticks, aimless; /* of this window, and windows in a row that led nowhere */
    double carried;            /* as of the last tick */
    bool still_in_traffic;     /* a neighbour has moved since it came to a stop */
    bool was_crushed;
    bool was_knocked; /* some of its momentum may be a pusher's, which it passes on */
} History;

typedef struct TrackedPawn {
    bool present;
    bool has_goal; /* of walk_to */
    Vec goal;
    bool is_steered, is_dashing;
    bool met_others;   /* it has been within reach of another pawn or a moving solid */
    bool had_a_choice; /* between equally good ways out of a solid or a pawn, or off a head, in this tick */
    double tuning[GAIT_PARAMETER_COUNT]; /* with the factor of a sprint */
    PawnSample was, is;
    TickEvents events;
    History history;
    bool in_trigger[MAX_SOLIDS];
    bool doubted[MAX_SOLIDS]; /* said to be in it a tick ago, though it was not */
} TrackedPawn;

typedef struct Judge {
    Model model;
    TrackedPawn pawns[MAX_PAWNS];
    int pawn_count; /* none from this index on is present */
    double dt, ground_slope;
    double grip; /* the least factor on deceleration that any surface has */
    int tick;
    Verdict verdict;
} Judge;

/* Counts that the property was judged, and a fault unless it `holds`. */
__attribute__((format(printf, 5, 6))) void judge_check(Judge *judge, const TrackedPawn *pawn, Property property,
                                                       bool holds, const char *format, ...);

/* Counts a case in which a property could not be judged. It is not a pass. */
static inline void judge_excuse(Judge *judge, Exemption exemption) { judge->verdict.excused[exemption]++; }

void judge_event(Judge *judge, TrackedPawn *pawn, const gait_event *event);

/* When every pawn has been seen after the tick. */
void judge_tick(Judge *judge);

#endif
