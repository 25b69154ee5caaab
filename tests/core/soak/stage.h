/* A world of the library in which a trial's actions are done. */
#ifndef GAIT_SOAK_STAGE_H
#define GAIT_SOAK_STAGE_H

#include "soak/model.h"

#define ICE_GRIP 0.25

typedef struct Stage {
    gait_world *world;
    const Trial *trial;
    const Figure *figures;
    gait_pawn pawns[MAX_PAWNS];
    gait_collider colliders[MAX_SOLIDS];
} Stage;

void stage_open(Stage *stage, const Trial *trial, const Figure *figures, int threads, bool portable);

/* Makes a fresh stage what `original` is, by way of a snapshot. */
gait_status stage_restore(Stage *stage, const Stage *original);

/* Whether its pawn or solid is there, or for a spawn or an add is not. */
bool stage_can_do(const Stage *stage, const Action *action);
gait_status stage_do(Stage *stage, const Action *action);

/* The same surface in many triangles, with T-junctions and with some that are doubled, flipped or have no area. */
Solid solid_with_seams(const Solid *solid);

#endif
