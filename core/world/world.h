/* This file shows what a gait_world holds, and declares what the files of this folder share. The world only stores
 * things and checks the calls that change them. tick/ moves them, by the rules in movement/. */
#ifndef GAIT_WORLD_WORLD_H
#define GAIT_WORLD_WORLD_H

#include "crowd/avoidance.h"
#include "movement/actions.h"
#include "props/prop.h"
#include "support/error.h"
#include "support/thread_pool.h"
#include "world/handles.h"
#include "world/journal.h"
#include "world/layers.h"
#include "world/past.h"
#include "world/pawn.h"
#include "world/trigger_list.h"
#include "world/worker.h"

#include <gait/gait.h>

/* A pawn sleeps while a tick would leave it as it is. Sleep changes no result, and is no part of a snapshot. */
typedef enum SleepState {
    AWAKE,
    DROWSY, /* its last tick changed nothing, so it falls asleep in the next */
    ASLEEP,
    GONE,   /* its slot is a gap */
    WAITING /* within a tick: it has a plan, and moves when all have theirs */
} SleepState;

/* A pawn that was removed while it was in a trigger. */
typedef struct PendingExit {
    uint32_t pawn_id, collider_id;
} PendingExit;

typedef ARRAY(Pawn) Pawns;
typedef ARRAY(Collider *) Colliders;
typedef ARRAY(uint8_t) Bytes;

struct gait_world {
    gait_world_def def;
    double dt;
    uint64_t tick;
    uint32_t generation; /* of new handles; it rises with each restore */
    Layers layers;
    Profiles profiles;

    /* Both arrays go by their handle table's slots, and do not keep a count of their own. */
    HandleTable pawn_handles, collider_handles;
    Pawns pawns;
    Colliders colliders;
    ARRAY(PendingExit) pending_exits; /* since the last tick */

    /* All that follows can be worked out from the above, or is working memory. */
    Bytes sleep_states;     /* by slot */
    size_t colliding_pawns; /* that have collide_pawns */
    size_t busy_pawns;      /* in the last tick */
    bool has_goals;         /* a pawn may have a goal */
    BoxTree pawn_index;     /* for queries; see world_index_pawns */
    bool pawn_index_is_fresh;
    Past past;

    Scene scene;
    Colliders moving;
    BoxTree moving_triggers; /* as scene.moving is for solids */
    BoxTree changes;         /* where colliders have come or gone, of which the pawns have not been told */
    size_t trigger_count, volume_count, surface_count; /* colliders that are so; a conveyor is a surface */
    TriggerList trigger_list;
    size_t prop_count;
    Props props;
    bool props_are_listed; /* `props` has all of them, and no others */
    uint64_t collider_edits, identity_edits, motion_edits;
    uint64_t trigger_edits;      /* rises with each change to a trigger, other than its moves within a tick */
    uint64_t trigger_edits_seen; /* as the last tick began */
    uint64_t collider_revision;  /* rises with each change to a collider that a client cannot foresee */
    Table kept_shapes;           /* by hash */

    struct gait_journal *journal; /* or NULL */
    ThreadPool *thread_pool;
    Worker *workers;
    Pool pool;
    Crowd crowd;
    Avoidance avoidance;
    ARRAY(PawnUpdate) updates;    /* by slot, of the pawns in the crowd */
    ARRAY(EarlyMove) early_moves; /* by slot, in a tick that has any */
    ARRAY(BeforePush) before_pushes;
    ARRAY(gait_event) events;
    ARRAY(uint64_t) keys; /* for sorting */
    ARRAY(gait_pawn) found_pawns;
    ARRAY(gait_collider) found_colliders;
    Bytes snapshot;
    struct Layout *layout; /* of stored state, or NULL until it is needed */
    Pawns spare_pawns;     /* that a restore fills before it commits */
    gait_error error;
    Actions actions; /* This is state too, but it is large and few ticks read it. */
};

static inline size_t world_slot_count(const gait_world *world) { return world->pawn_handles.slots.count; }
static inline size_t world_slot_of(const gait_world *world, const Pawn *pawn) {
    return (size_t)(pawn - world->pawns.items);
}

static inline bool pawn_is_in_crowd(const gait_world *world, const Pawn *pawn) {
    return pawn->collides && world->colliding_pawns > 1;
}

static inline CrowdFilter pawn_filter(const Pawn *pawn) {
    return (CrowdFilter){pawn->id, 1U << pawn->layer, pawn->ignores, pawn->collides};
}

/* Tells the other pawns that this one plans to go by `move`. */
static inline void pawn_set_proxy(gait_world *world, const Pawn *pawn, const Tuning *tuning, Vec3 move) {
    crowd_set_proxy(&world->crowd, world_slot_of(world, pawn), pawn_filter(pawn), &pawn->state, tuning, move,
                    world->dt);
}

/* Sorts the published proxies into the crowd's grid. It is false when memory runs out. */
static inline bool world_build_grid(gait_world *world) {
    return grid_build(&world->crowd.grid, world->crowd.cylinders.items, world_slot_count(world));
}

/* These give NULL for an id that is not in use. */

static inline Pawn *world_pawn(const gait_world *world, uint32_t id) {
    size_t slot = handles_find(&world->pawn_handles, id);
    return slot == NO_SLOT ? NULL : &world->pawns.items[slot];
}

static inline Collider *world_collider(const gait_world *world, uint32_t id) {
    size_t slot = handles_find(&world->collider_handles, id);
    return slot == NO_SLOT ? NULL : world->colliders.items[slot];
}

/* The collider that a walker stands on, or NULL. The second sees the moving colliders where they are when `time`, from
 * 0 to 1, of the tick has passed. */
const Collider *world_floor_of(const gait_world *world, const Pawn *pawn);
const Collider *world_floor_at(const gait_world *world, const Pawn *pawn, double time);

static inline BoxTree *world_tree_of(gait_world *world, const Collider *collider) {
    return collider->properties.trigger ? &world->scene.triggers : &world->scene.solids;
}

/* These fail on a handle that is no longer good. */

static inline gait_status pawn_find(gait_world *world, gait_pawn handle, Pawn **pawn) {
    size_t slot = handles_find_handle(&world->pawn_handles, handle.id, handle.generation);
    if (slot == NO_SLOT) return FAIL(&world->error, GAIT_NOT_FOUND, "pawn %u has been removed", handle.id);
    *pawn = &world->pawns.items[slot];
    return GAIT_OK;
}

static inline gait_status collider_find(gait_world *world, gait_collider handle, Collider **collider) {
    size_t slot = handles_find_handle(&world->collider_handles, handle.id, handle.generation);
    if (slot == NO_SLOT) return FAIL(&world->error, GAIT_NOT_FOUND, "collider %u has been removed", handle.id);
    *collider = world->colliders.items[slot];
    return GAIT_OK;
}

/* Every change to a pawn between ticks calls this. */
static inline void pawn_wake(gait_world *world, Pawn *pawn) {
    pawn->steady_walk.ticks = 0;
    world->sleep_states.items[world_slot_of(world, pawn)] = AWAKE;
}

/* This also brings the arrays that go by slot up to date, after pawns have changed slots. */
void world_wake_all(gait_world *world);

gait_status check_gravity(gait_error *error, double gravity);
gait_status check_kill_z(gait_error *error, double kill_z);

static inline gait_status check_angle(gait_error *error, const char *what, double degrees) {
    return fabs(degrees) <= GAIT_MAX_ANGLE ? GAIT_OK
                                           : check_number(error, what, degrees, -GAIT_MAX_ANGLE, GAIT_MAX_ANGLE);
}

/* Converts seconds to ticks. It rounds up, unless the time is within rounding error of a whole number of ticks. */
static inline uint64_t world_ticks_in(const gait_world *world, double seconds) {
    const double rounding = 1e-6; /* of a tick */
    return (uint64_t)greater(0, ceil(seconds * world->def.tick_rate - rounding));
}

/* These convert a pawn's contact to a public hit. The result is no hit if what it touched has been removed. */
gait_hit world_hit_of(const gait_world *world, const Pawn *pawn, const Contact *contact, Vec3 feet);
gait_hit world_floor_hit(const gait_world *world, const Pawn *pawn);
gait_hit world_reported_hit(const gait_world *world, const Pawn *pawn, const Report *report);

/* `error` may be NULL. */
gait_status check_waypoints(gait_error *error, const gait_waypoint *waypoints, size_t count);

/* In these two, `error` may be NULL. */
gait_status check_action(gait_error *error, const Action *action);
gait_status actions_find(const Actions *actions, const char *name, int *index, gait_error *error);

/* The pawn's values as they are between two ticks, with its floor's surface and its actions. They may be in `room`. */
const Tuning *world_tuning_of(const gait_world *world, const Pawn *pawn, Tuning *room);

/* changes.c tells pawns that colliders have come, gone or moved. */

gait_status world_expect_changes(gait_world *world, size_t count); /* makes room to note them */
void world_note_change(gait_world *world, const Body *body);
void world_tell_changes(gait_world *world);

/* The box around all that can affect a pawn that stays where it is. */
static inline Bounds surroundings_of(Capsule capsule) {
    return capsule_bounds(capsule.axis, (1 + SUBSTEP_ACROSS) * capsule.radius + 1);
}

/* Keeps caches and sleep true to a collider that has moved within `bounds` without the pawns. No state changes. */
void world_refresh_pawns_near(gait_world *world, const Collider *collider, Bounds bounds);

/* Empties the pawn's cache if any box of the tree meets it. */
void pawn_invalidate_cache_near(Pawn *pawn, const BoxTree *tree);

/* pawn_index.c keeps `pawn_index`. A query calls this first, to bring it up to date. */

gait_status world_index_pawns(gait_world *world);

/* The next pawn of a BoxSearch in `pawn_index`, or NULL. Its box may be larger than the pawn. */
static inline const Pawn *pawn_search_next(const gait_world *world, BoxSearch *search) {
    void *item = box_search_next(search);
    return item ? world_pawn(world, (uint32_t)(uintptr_t)item) : NULL;
}

/* A call that adds a pawn, or moves one between ticks, calls this. */
void pawn_reindex(gait_world *world, Pawn *pawn);

#endif
