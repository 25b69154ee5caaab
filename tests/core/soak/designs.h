/* What level designers build, sized for a default pawn. Each stands about the origin on a floor at 0. */
#ifndef GAIT_SOAK_DESIGNS_H
#define GAIT_SOAK_DESIGNS_H

#include "soak/trial.h"

#define DESIGN_HALF_WIDTH 700.0 /* cm */

typedef enum Design {
    SPIRAL_STAIRS,
    OPEN_RISERS,
    RAMP_INTO_WALL,
    RAMP_INTO_CEILING,
    RIDGE,
    VALLEY,
    PILLARS,
    ROUND_ROOM,
    OVERHANG,
    BEAM,
    GRATE,
    DOOR_FRAMES,
    RUBBLE,
    LEDGE,
    DESIGN_COUNT
} Design;

void append_design(Solid *mesh, Design design);

#endif
