/* Each way of making a trial smaller is tried on a copy, which is kept if the property still fails. */
#include "soak/run.h"

#include <stdlib.h>
#include <string.h>

typedef struct Shrinker {
    Trial *trial;
    Property property;
    Fault fault;
    int tries_left;
} Shrinker;

/* Takes over the candidate. */
static bool keep_if_failing(Shrinker *shrinker, Trial *candidate) {
    Fault fault = {0};
    if (shrinker->tries_left-- > 0) fault = trial_run(candidate, &(RunOptions){0}).faults[shrinker->property];
    trial_free(fault.count ? shrinker->trial : candidate);
    if (!fault.count) return false;
    Trial *trial = shrinker->trial;
    *trial = *candidate;
    shrinker->fault = fault;
    if (shrinker->property != RESTORE) trial->ticks = fault.tick + 1;
    while (trial->action_count && trial->actions[trial->action_count - 1].tick >= trial->ticks) trial->action_count--;
    return true;
}

/* Drops the actions on the solids, or the pawns, from `first` to before `end`. */
static bool drop_targets(Trial *trial, bool solids, int first, int end) {
    size_t kept = 0, count = trial->action_count;
    for (const Action *action = trial->actions; action < trial->actions + count; action++)
        if ((action->verb >= ADD) != solids || action->target < first || action->target >= end)
            trial->actions[kept++] = *action;
    trial->action_count = kept;
    return kept < count;
}

static void try_without_targets(Shrinker *shrinker, bool solids, int count) {
    for (int size = (count + 1) / 2; size > 0; size /= 2)
        for (int first = 0; first < count; first += size) {
            Trial candidate;
            trial_copy(&candidate, shrinker->trial);
            if (drop_targets(&candidate, solids, first, first + size)) keep_if_failing(shrinker, &candidate);
            else trial_free(&candidate);
        }
}

static void forget_unused_solids(Trial *trial) {
    for (int index = trial->solid_count - 1; index >= 0; index--) {
        bool used = false;
        for (size_t i = 0; i < trial->action_count; i++)
            used |= trial->actions[i].verb == ADD && trial->actions[i].target == index;
        if (used) continue;
        drop_targets(trial, true, index, index + 1);
        for (size_t i = 0; i < trial->action_count; i++)
            trial->actions[i].target -= trial->actions[i].verb >= ADD && trial->actions[i].target > index;
        free(trial->solids[index].points);
        memmove(&trial->solids[index], &trial->solids[index + 1],
                (size_t)(--trial->solid_count - index) * sizeof(Solid));
    }
}

/* Returns how many are left. */
static size_t cut_out(void *items, size_t item_size, size_t count, size_t first, size_t size) {
    size_t end = first + size < count ? first + size : count;
    memmove((char *)items + first * item_size, (char *)items + end * item_size, (count - end) * item_size);
    return count - (end - first);
}

static void try_without_triangles(Shrinker *shrinker, int index) {
    const Solid *solid = &shrinker->trial->solids[index];
    for (size_t size = (solid->count / 3 + 1) / 2; size > 0 && solid->kind == GAIT_MESH; size /= 2)
        for (size_t first = 0; first < solid->count / 3;) {
            Trial candidate;
            trial_copy(&candidate, shrinker->trial);
            Solid *cut = &candidate.solids[index];
            cut->count = 3 * cut_out(cut->points, 3 * sizeof(Vec), cut->count / 3, first, size);
            cut->sealed = false;
            if (!keep_if_failing(shrinker, &candidate)) first += size;
        }
}

static void try_without_actions(Shrinker *shrinker) {
    for (size_t size = (shrinker->trial->action_count + 1) / 2; size > 0; size /= 2)
        for (size_t first = 0; first < shrinker->trial->action_count;) {
            Trial candidate;
            trial_copy(&candidate, shrinker->trial);
            candidate.action_count = cut_out(candidate.actions, sizeof(Action), candidate.action_count, first, size);
            if (!keep_if_failing(shrinker, &candidate)) first += size;
        }
}

/* Spawns the pawn where it had got to at a later tick, with the settings that it had by then. */
static bool try_starting_at(Shrinker *shrinker, int start, Vec position) {
    const Trial *trial = shrinker->trial;
    Trial candidate;
    trial_copy(&candidate, trial);
    candidate.action_count = 0;
    for (size_t i = 0; i < trial->action_count; i++) {
        Action action = trial->actions[i];
        if (action.tick < start && action.verb >= JUMP && action.verb < ADD) continue;
        action.tick = action.tick < start ? 0 : action.tick - start;
        trial_act(&candidate, action);
        if (trial->actions[i].tick < start && action.target == shrinker->fault.pawn && action.verb < ADD)
            trial_act(&candidate, (Action){0, TELEPORT, action.target, {position.x, position.y, position.z}});
    }
    return keep_if_failing(shrinker, &candidate);
}

static void try_starting_later(Shrinker *shrinker) {
    int end = shrinker->fault.tick;
    Vec *path = resized(NULL, (size_t)shrinker->trial->ticks, sizeof *path);
    trial_run(shrinker->trial, &(RunOptions){.pawn = shrinker->fault.pawn, .path = path});
    for (int before = 0; before < end; before += 1 + before / 3)
        if (try_starting_at(shrinker, end - before, path[end - before])) break;
    free(path);
}

Fault trial_shrink(Trial *trial, Property property) {
    Shrinker shrinker = {trial, property, .tries_left = 5000};
    Trial same;
    trial_copy(&same, trial);
    if (property != RESTORE && property != SEAMS) same.twin = NO_TWIN;
    if (!keep_if_failing(&shrinker, &same)) return shrinker.fault;
    bool needs_ground = property == FOOTING || property == SEAMS; /* which any hole would break */
    for (int round = 0; round < 2; round++) {
        try_without_targets(&shrinker, false, MAX_PAWNS);
        try_starting_later(&shrinker);
        if (!needs_ground) try_without_targets(&shrinker, true, trial->solid_count);
        forget_unused_solids(trial);
        for (int i = 0; i < trial->solid_count && !needs_ground; i++) try_without_triangles(&shrinker, i);
        try_without_actions(&shrinker);
    }
    forget_unused_solids(trial);
    if (!needs_ground) trial->ground_slope = -1;
    return trial_run(trial, &(RunOptions){0}).faults[property];
}
