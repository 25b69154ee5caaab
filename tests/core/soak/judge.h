/* The judge sees each pawn before and after each tick, and says which promises were broken. It knows the world only
 * from its own model, and is meant to be as strict as the promises and to pass all that they allow. */
#ifndef GAIT_SOAK_JUDGE_H
#define GAIT_SOAK_JUDGE_H

#include "soak/model.h"

#define PROPERTIES(X)                                                                                                  \
    X(REFUSED, "refused", "every call of a trial succeeds, and every number is finite")                                \
    X(OVERLAP, "overlap", "no tick ends more than 0.1 cm inside a collider, unless with a crush")                      \
    X(CRUSH, "crush", "only a pawn that is squeezed is crushed")                                                       \
    X(TUNNEL, "tunnel", "no pawn passes through a collider")                                                           \
    X(GRAZE, "graze", "a straight flight cuts no corner by more than a fiftieth of the radius")                        \
    X(SPEED, "speed", "no faster over the ground than the tuning allows")                                              \
    X(JUMP_HEIGHT, "jump_height", "no higher in the air than a jump or a launch can take it")                          \
    X(STEP_HEIGHT, "step_height", "no higher on foot than a step and a slope can take it")                             \
    X(REST, "rest", "a pawn at rest does not move at all")                                                             \
    X(SUPPORT, "support", "a pawn at rest is within 0.5 cm of a floor, a step or a wedge")                             \
    X(SHAKE, "shake", "under steady input it does not go to and fro, in a corner or anywhere")                         \
    X(FLICKER, "flicker", "it does not fall and land again and again on one spot")                                     \
    X(FOOTING, "footing", "it never loses walkable ground")                                                            \
    X(HANG, "hang", "a fall gets lower or ends")                                                                       \
    X(STUCK, "stuck", "it does not stand still while a heading within 60 degrees is free")                             \
    X(WAY_BACK, "way_back", "on level ground it can go back the way it came")                                          \
    X(SLIP, "slip", "a rider keeps its place on a moving floor")                                                       \
    X(PAWN_OVERLAP, "pawn_overlap", "no pawn's own move takes it deeper into another, or through it")                  \
    X(TRIGGERS, "triggers", "enter and exit come in pairs, and agree with where the pawn is")                          \
    X(RESTORE, "restore", "a restored world gives the same bits, on any threads and kernels")                          \
    X(SEAMS, "seams", "the path is the same however finely the surfaces are cut")

#define PROPERTY_ITSELF(property, name, promise) property,
typedef enum Property { PROPERTIES(PROPERTY_ITSELF) PROPERTY_COUNT } Property;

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
    long pawn_ticks;
} Verdict;

/* A pawn between two ticks. */
typedef struct Sight {
    gait_pawn_info info;
    Capsule capsule;
    gait_hit floor;
} Sight;

/* What was done to a pawn before a tick, and what the tick reported. */
typedef struct News {
    bool disturbed; /* spawned, teleported, turned over or resized: it may begin inside something */
    bool steered;   /* anything at all was done to it */
    bool mode_set;
    double launch; /* cm/s */
    double drift;  /* cm of move_by */
    unsigned events;
} News;

enum { WINDOW = 12 }; /* ticks over which shaking is measured */

/* The judge's memory of a pawn. */
typedef struct Record {
    double pace, momentum;  /* cm/s: the most that its drive, and all else, can have given it */
    double ceiling;         /* the height that it cannot pass in this flight */
    double walking;         /* seconds since it was last steered, moved by anything else or off its feet */
    double lowest, stalled; /* in this flight: its least height, and the seconds since it got lower */
    double lying;           /* seconds that it has hardly fallen, among other pawns */
    double rising;          /* seconds that it may still rise for */
    int still, reversals, ridden, falls;
    Vec last_move, fall_spot;
    Vec window_start;
    double window_path;
    int window_ticks, aimless; /* of this window, and windows in a row that led nowhere */
    bool was_crushed;
} Record;

typedef struct Subject {
    bool present;
    bool guided; /* by walk_to */
    double tuning[GAIT_PARAMETER_COUNT];
    Sight was, is;
    News news;
    Record record;
    bool in_trigger[MAX_SOLIDS];
    bool doubted[MAX_SOLIDS]; /* said to be in it a tick ago, though it was not */
} Subject;

typedef struct Court {
    Model model;
    Subject subjects[MAX_PAWNS];
    double dt, ground_slope;
    double grip; /* the least factor on deceleration that any surface has */
    int tick;
    int crowd_settles; /* the tick by which it has */
    Verdict verdict;
} Court;

/* Counts that the property was judged, and a fault unless it `holds`. */
__attribute__((format(printf, 5, 6))) void rule(Court *court, const Subject *subject, Property property, bool holds,
                                                const char *format, ...);

void judge_event(Court *court, Subject *subject, const gait_event *event);

/* When every subject has been seen after the tick. */
void judge_tick(Court *court);

#endif
