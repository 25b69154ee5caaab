/* This file lists the properties that the judge checks and the cases that it excuses. Each comes with a limit that
 * `soak --coverage` enforces, because a check that seldom runs, or an exemption that swallows it, passes unnoticed. */
#ifndef GAIT_SOAK_PROPERTIES_H
#define GAIT_SOAK_PROPERTIES_H

/* X(property, name, the fewest checks in a million pawn-ticks, promise) */
#define PROPERTIES(X)                                                                                                  \
    X(REFUSED, "refused", 1000000, "every call of a trial succeeds, and every number is finite")                       \
    X(OVERLAP, "overlap", 500000, "no tick ends more than 0.1 cm inside a collider, unless with a crush")              \
    X(CRUSH, "crush", 300, "only a pawn that is squeezed is crushed")                                                  \
    X(TUNNEL, "tunnel", 500000, "no pawn passes through a collider")                                                   \
    X(ONE_WAY_FLOOR, "one_way", 2000, "no pawn goes down through a one-way floor unless it drops")                     \
    X(GRAZE, "graze", 200, "a straight flight cuts no corner by more than a fiftieth of the radius")                   \
    X(SPEED, "speed", 500000, "no faster over the ground than the tuning allows")                                      \
    X(AIR_SPEED, "air_speed", 130000, "no faster through the air than the tuning or a launch allows")                  \
    X(SET_SPEED, "velocity", 500, "a launch, an assignment and a teleport leave the velocity that they should")        \
    X(JUMP_HEIGHT, "jump_height", 130000, "no higher in the air than a jump or a launch can take it")                  \
    X(WALL_MOVE, "wall_move", 30, "a wall jump or a mantle has a wall to make it on")                                  \
    X(STEP_HEIGHT, "step_height", 40000, "no higher on foot than a step and a slope can take it")                      \
    X(REST, "rest", 90000, "a pawn at rest does not move at all")                                                      \
    X(SUPPORT, "support", 2500, "a pawn at rest is within 0.5 cm of a floor, a step or a wedge")                       \
    X(SHAKE, "shake", 350000, "it does not go to and fro unless its input does")                                       \
    X(FLICKER, "flicker", 400, "it does not fall and land again and again on one spot")                                \
    X(FOOTING, "footing", 5000, "it never loses walkable ground")                                                      \
    X(HANG, "hang", 120000, "a fall gets lower or ends")                                                               \
    X(STUCK, "stuck", 1200, "it does not stand still while a heading within 60 degrees is free")                       \
    X(HEAD_ON, "head_on", 3, "two pawns that walk straight at each other pass where there is room")                    \
    X(WAY_BACK, "way_back", 200, "on level ground it can go back the way it came")                                     \
    X(SLIP, "slip", 100, "a rider keeps its place on a moving floor")                                                  \
    X(PAWN_OVERLAP, "pawn_overlap", 15000, "no pawn's own move takes it deeper into another, or through it")           \
    X(PROP_OVERLAP, "prop_overlap", 20000, "no prop moves into a solid or another prop")                               \
    X(PROP_TUNNEL, "prop_tunnel", 15000, "no prop passes through a solid")                                             \
    X(PROP_REST, "prop_rest", 15000, "a prop that is left alone does not creep, start to move or rest on nothing")     \
    X(TRIGGERS, "triggers", 20000, "enter and exit come in pairs, and agree with where the pawn is")                   \
    X(RESTORE, "restore", 4000, "a restored world gives the same bits, on any threads and kernels")                    \
    X(SEAMS, "seams", 80000, "the path is the same however finely the surfaces are cut")

/* X(exemption, name, the property that goes unchecked, the most it may take of that property's cases in percent) */
#define EXEMPTIONS(X)                                                                                                  \
    X(SPEED_PUSHED, "pushed", SPEED, 10)                                                                               \
    X(AIR_PUSHED, "pushed", AIR_SPEED, 18)                                                                             \
    X(AIR_VOLUME, "water_or_ladder", AIR_SPEED, 25)                                                                    \
    X(JUMP_PUSHED, "pushed", JUMP_HEIGHT, 10)                                                                          \
    X(JUMP_ON_PAWN, "on_a_pawn", JUMP_HEIGHT, 0.2)                                                                     \
    X(JUMP_MODE, "change_of_mode", JUMP_HEIGHT, 7)                                                                     \
    X(STEP_PUSHED, "pushed", STEP_HEIGHT, 20)                                                                          \
    X(STEP_NO_FLOOR, "edge_or_wedge", STEP_HEIGHT, 9)                                                                  \
    X(REST_PUSHED, "pushed", REST, 13)                                                                                 \
    X(REST_CROWD, "making_way", REST, 8)                                                                               \
    X(REST_SETTLING, "braking", REST, 10)                                                                              \
    X(SHAKE_PUSHED, "pushed", SHAKE, 14)                                                                               \
    X(SHAKE_CROWD, "making_way", SHAKE, 8)                                                                             \
    X(SHAKE_INPUT, "input_turned_about", SHAKE, 3)                                                                     \
    X(FLICKER_PUSHED, "pushed", FLICKER, 50)                                                                           \
    X(HANG_PUSHED, "pushed", HANG, 25)                                                                                 \
    X(HANG_UNSTEPPABLE, "never_a_floor", HANG, 2)                                                                      \
    X(HANG_BOXED_IN, "boxed_in_on_a_pawn", HANG, 0.01)                                                                 \
    X(STUCK_SLIDES_BACK, "would_slide_back", STUCK, 0.2)                                                               \
    X(STUCK_AT_LIMIT, "slope_at_the_limit", STUCK, 0.5)                                                                \
    X(STUCK_NEIGHBOUR, "moving_neighbour", STUCK, 25)                                                                  \
    X(STUCK_AT_GOAL, "over_or_under_its_goal", STUCK, 0.2)                                                             \
    X(STUCK_OVERFLOW, "too_many_contacts", STUCK, 0.2)                                                                 \
    X(WAY_BACK_SWEPT, "swept_away", WAY_BACK, 1)                                                                       \
    X(PAIR_PUSHED, "pushed", PAWN_OVERLAP, 35)                                                                         \
    X(REST_SHOVED, "shoved_or_carried", REST, 3)                                                                       \
    X(SHAKE_SHOVED, "shoved_or_carried", SHAKE, 3)                                                                     \
    X(PROP_SQUEEZED, "squeezed", PROP_OVERLAP, 2)                                                                      \
    X(SEAMS_PARTED, "already_parted", SEAMS, 3)

#define FIRST_ARGUMENT(first, ...) first,
typedef enum Property { PROPERTIES(FIRST_ARGUMENT) PROPERTY_COUNT } Property;
typedef enum Exemption { EXEMPTIONS(FIRST_ARGUMENT) EXEMPTION_COUNT } Exemption;

#endif
