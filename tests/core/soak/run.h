/* A run plays a trial on the library and shows every tick to the judge. */
#ifndef GAIT_SOAK_RUN_H
#define GAIT_SOAK_RUN_H

#include "soak/driver.h"
#include "soak/judge.h"

typedef struct RunOptions {
    const Geometry *first_geometry; /* NULL, or that of the first solid, made once for many trials */
    FILE *trace;                    /* NULL, or where each tick of one pawn is written */
    int pawn;
    Vec *path; /* NULL, or room for where that pawn is before each tick */
    /* A test plants a fault by putting these in the place of gait_world_step and driver_do. Either may be NULL, and a
     * twin has neither. */
    gait_status (*step)(const Driver *driver, int tick);
    gait_status (*act)(Driver *driver, const Action *action);
} RunOptions;

Verdict trial_run(const Trial *trial, const RunOptions *options);

/* Cuts the trial down for as long as the property still fails. Returns that fault as it then is. */
Fault trial_shrink(Trial *trial, Property property);

#endif
