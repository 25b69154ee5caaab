/* This file creates and destroys a world, and has the calls that concern it as a whole. */
#include "world/world.h"

#include <stdlib.h>

#define MAX_GRAVITY 1e6 /* cm/s² */

const char *gait_version(void) { return GAIT_VERSION; }
uint32_t gait_rules_version(void) { return 3; }

gait_world_def gait_world_defaults(void) {
    return (gait_world_def){.tick_rate = 60, .threads = 1, .gravity = 980, .kill_z = -INFINITY};
}

gait_status check_gravity(gait_error *error, double gravity) {
    return check_number(error, "gravity", gravity, 0, MAX_GRAVITY);
}

gait_status check_kill_z(gait_error *error, double kill_z) {
    return kill_z == -INFINITY ? GAIT_OK
                               : check_number(error, "kill_z", kill_z, -GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE);
}

static gait_status check_def(gait_error *error, const gait_world_def *def) {
    TRY(check_number(error, "tick_rate", def->tick_rate, GAIT_MIN_TICK_RATE, GAIT_MAX_TICK_RATE));
    TRY(check_number(error, "threads", def->threads, 1, GAIT_MAX_THREADS));
    TRY(check_gravity(error, def->gravity));
    return check_kill_z(error, def->kill_z);
}

static void worker_begin(Worker *worker, gait_world *world) {
    CapsuleQuery query = {.scene = &world->scene,
                          .pool = &worker->pool,
                          .scratch = &worker->scratch,
                          .time = 1,
                          .home = &worker->mover.at};
    *worker = (Worker){
        .world = world, .mover = {.query = query, .dt = world->dt}, .crowd = {&world->crowd, world->scene.kernels}};
    worker->pool.shared = &world->pool;
    worker->sleeper_bounds = NO_BOUNDS;
}

static void worker_free(Worker *worker) {
    query_scratch_free(&worker->scratch);
    crowd_query_free(&worker->crowd);
    free(worker->events.items);
    free(worker->triggers.items);
    free((void *)worker->ladders.items);
    free(worker->conflicts.items);
    free(worker->inherited_moves.items);
    free(worker->pushed.items);
    free(worker->pushers.items);
    free(worker->riders.items);
}

static gait_status set_up(gait_world *world, gait_error *error) {
    world->dt = 1 / world->def.tick_rate;
    world->scene.kernels = world->def.portable ? &PORTABLE_KERNELS : best_kernels();
    layers_begin(&world->layers);
    world->workers = aligned_alloc(_Alignof(Worker), (size_t)world->def.threads * sizeof(Worker));
    if (!world->workers) return FAIL_NO_MEMORY(error);
    for (int i = 0; i < world->def.threads; i++) worker_begin(&world->workers[i], world);
    world->thread_pool = thread_pool_create(world->def.threads);
    if (!world->thread_pool) return FAIL(error, GAIT_NO_MEMORY, "cannot start %d threads", world->def.threads);
    world->crowd.grid.threads = world->avoidance.grid.threads = world->thread_pool;
    world->crowd.grid.thread_count = world->avoidance.grid.thread_count = world->def.threads;
    tuning_set_defaults(world->profiles.defaults);
    TRY(profiles_add(&world->profiles, "default", error));
    return profiles_resolve(&world->profiles, error);
}

gait_world *gait_world_create(const gait_world_def *def, gait_error *error) {
    gait_world_def chosen = def ? *def : gait_world_defaults();
    if (check_def(error, &chosen) != GAIT_OK) return NULL;
    gait_world *world = calloc(1, sizeof *world);
    if (!world) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    world->def = chosen;
    if (set_up(world, error) == GAIT_OK) return world;
    gait_world_destroy(world);
    return NULL;
}

void gait_world_destroy(gait_world *world) {
    if (!world) return;
    thread_pool_destroy(world->thread_pool);
    for (int i = 0; world->workers && i < world->def.threads; i++) worker_free(&world->workers[i]);
    for (size_t slot = 0; slot < world_slot_count(world); slot++) pawn_free(&world->pawns.items[slot]);
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++)
        collider_destroy(world->colliders.items[slot]);
    for (size_t i = 0; i < world->kept_shapes.room; i++) gait_shape_release(world->kept_shapes.entries[i].pointer);
    BoxTree *trees[] = {&world->pawn_index,      &world->scene.solids, &world->scene.triggers, &world->scene.moving,
                        &world->moving_triggers, &world->changes,      &world->props.tree};
    for (size_t i = 0; i < COUNT_OF(trees); i++) box_tree_free(trees[i]); /* NOLINT(bugprone-sizeof-expression) */
    handles_free(&world->pawn_handles);
    handles_free(&world->collider_handles);
    crowd_free(&world->crowd);
    past_free(&world->past);
    avoidance_free(&world->avoidance);
    pool_free(&world->pool);
    void *blocks[] = {world->profiles.items,
                      world->pawns.items,
                      world->colliders.items,
                      world->pending_exits.items,
                      world->sleep_states.items,
                      world->moving.items,
                      world->trigger_list.all.items,
                      world->props.all.items,
                      world->props.active.items,
                      world->kept_shapes.entries,
                      world->workers,
                      world->updates.items,
                      world->early_moves.items,
                      world->before_pushes.items,
                      world->events.items,
                      world->keys.items,
                      world->found_pawns.items,
                      world->found_colliders.items,
                      world->snapshot.items,
                      world->spare_pawns.items,
                      world->layout,
                      world};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

const gait_error *gait_world_error(const gait_world *world) { return &world->error; }

static size_t pawn_bytes(const gait_world *world) {
    const Crowd *crowd = &world->crowd;
    size_t bytes = world->pool.used + (world->pawns.room + world->spare_pawns.room) * sizeof(Pawn) +
                   world->sleep_states.room + world->pawn_handles.slots.room * sizeof(HandleEntry) +
                   world->pawn_index.nodes.room * sizeof(BoxNode) + crowd->proxies.room * sizeof(Proxy) +
                   crowd->cylinders.room * sizeof(Cylinder) + crowd->found.room * sizeof(Found) +
                   world->updates.room * sizeof(PawnUpdate) + grid_bytes(&crowd->grid);
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++)
        bytes += worker->conflicts.count * sizeof(Conflict) + worker->crowd.neighbours.count * sizeof(Neighbour);
    return bytes;
}

gait_world_info gait_world_describe(const gait_world *world) {
    return (gait_world_info){world->def,
                             world->tick,
                             world->dt,
                             (double)world->tick / world->def.tick_rate,
                             world->scene.kernels->name,
                             pawn_bytes(world),
                             world->collider_edits,
                             world->identity_edits,
                             world->motion_edits};
}

void world_wake_all(gait_world *world) {
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        pawn_wake(world, &world->pawns.items[slot]);
        if (world->pawn_handles.slots.items[slot].generation != REMOVED) continue;
        world->sleep_states.items[slot] = GONE;
        world->crowd.cylinders.items[slot] = NO_CYLINDER;
    }
}

gait_status gait_world_set_gravity(gait_world *world, double gravity) {
    TRY(check_gravity(&world->error, gravity));
    if (gravity == world->def.gravity) return GAIT_OK;
    world->def.gravity = gravity;
    NOTE_NUMBERS(world, CHANGE_GRAVITY, 0, gravity);
    return GAIT_OK;
}

gait_status gait_world_set_kill_z(gait_world *world, double kill_z) {
    TRY(check_kill_z(&world->error, kill_z));
    if (kill_z == world->def.kill_z) return GAIT_OK;
    world->def.kill_z = kill_z;
    world_wake_all(world);
    NOTE_NUMBERS(world, CHANGE_KILL_Z, 0, kill_z);
    return GAIT_OK;
}

gait_status gait_world_set_tick(gait_world *world, uint64_t tick) {
    if (tick > GAIT_MAX_TICK) return FAIL(&world->error, GAIT_INVALID, "the tick is more than 2^53");
    if (tick == world->tick) return GAIT_OK;
    world->tick = tick;
    past_forget(&world->past);
    NOTE_NUMBERS(world, CHANGE_TICK, 0, (double)tick);
    return GAIT_OK;
}

int gait_world_find_layer(const gait_world *world, const char *name) { return layers_find(&world->layers, name); }

const char *gait_world_layer_name(const gait_world *world, int index) {
    return index >= 0 && index < world->layers.count ? world->layers.names[index] : NULL;
}
