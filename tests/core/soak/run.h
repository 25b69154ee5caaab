/* Plays a trial on the library, through its public API, before the judge. */
#ifndef GAIT_SOAK_RUN_H
#define GAIT_SOAK_RUN_H

#include "soak/judge.h"

typedef struct RunOptions {
    const Figure *first_figure; /* NULL, or that of the first solid, made once for many trials */
    FILE *trace;                /* NULL, or where each tick of one pawn is written */
    int pawn;
    Vec *path; /* NULL, or room for where that pawn is before each tick */
} RunOptions;

Verdict trial_run(const Trial *trial, const RunOptions *options);

/* Cuts the trial down for as long as the property still fails. Returns that fault as it then is. */
Fault trial_shrink(Trial *trial, Property property);

#endif
