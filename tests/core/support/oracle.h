/* Distances by search alone: slow, and too simple to be wrong. */
#ifndef GAIT_TESTS_ORACLE_H
#define GAIT_TESTS_ORACLE_H

#include "support/space.h"

/* All that is within `radius` of a triangle. With corners that coincide, it is a capsule or a sphere. */
typedef struct Piece {
    Vec corner[3];
    double radius;
} Piece;

/* A capsule, and its move. */
typedef struct Mover {
    Vec from, to;
    double radius;
    Vec way;
} Mover;

double oracle_point_gap(Vec point, const Piece *piece);

/* When `time`, 0 to 1, of the move has passed. Negative in an overlap. */
double oracle_gap_at(const Mover *mover, double time, const Piece *piece);

/* The least gap up to that time. */
double oracle_least_gap(const Mover *mover, double time, const Piece *piece);

#endif
