/* The ways of the rays and sweeps that both gait and its peer cast, in gait's frame. */
#ifndef GAIT_BENCH_CASTS_H
#define GAIT_BENCH_CASTS_H

#include <math.h>
#include <stdint.h>

#define RAY_LENGTH 5000.0  /* cm, from the middle of a pawn in any direction */
#define SWEEP_LENGTH 100.0 /* cm, of a default capsule from a spawn point in any direction */

/* They are cast from each spawn point in turn, and in each direction in turn. */
enum { DIRECTIONS = 4099, RAYS = 1000000, SWEEPS = 300000 };

/* Evenly spread over the sphere, in a scattered order. */
static inline void cast_direction(uint32_t index, double direction[3]) {
    const double golden_angle = 2.399963229728653;
    uint32_t place = index * 1543U % DIRECTIONS;
    double z = 1 - (2.0 * place + 1) / DIRECTIONS, level = sqrt(1 - z * z);
    direction[0] = level * cos(golden_angle * place);
    direction[1] = level * sin(golden_angle * place);
    direction[2] = z;
}

#endif
