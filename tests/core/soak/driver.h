/* The driver does the actions of a trial to a world of the library. It uses only the public API. */
#ifndef GAIT_SOAK_DRIVER_H
#define GAIT_SOAK_DRIVER_H

#include "soak/model.h"

#define ICE_GRIP 0.25

typedef struct Driver {
    gait_world *world;
    const Trial *trial;
    const Geometry *geometries;
    gait_pawn pawns[MAX_PAWNS];
    gait_collider colliders[MAX_SOLIDS];
} Driver;

void driver_open(Driver *driver, const Trial *trial, const Geometry *geometries, int threads, bool portable);

/* Restores a snapshot of the world of `original` into that of a fresh driver. */
gait_status driver_restore(Driver *driver, const Driver *original);

/* Whether its pawn or solid is there, or for a spawn or an add is not. */
bool driver_can_do(const Driver *driver, const Action *action);
gait_status driver_do(Driver *driver, const Action *action);

/* The same surface in many triangles, with T-junctions and with some that are doubled, flipped or have no area. */
Solid solid_with_seams(const Solid *solid, double triangles);

#endif
