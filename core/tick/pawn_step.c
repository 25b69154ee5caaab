#include "tick/pawn_step.h"

#include "movement/movement.h"
#include "movement/pursuit.h"
#include "movement/ride.h"

#include <stdlib.h>

void worker_begin(Worker *worker, gait_world *world) {
    CapsuleQuery query = {.scene = &world->scene,
                          .pool = &world->pool,
                          .scratch = &worker->scratch,
                          .time = 1,
                          .home = &worker->mover.at};
    *worker = (Worker){.world = world, .mover = {.query = query, .dt = world->dt}};
}

void worker_free(Worker *worker) {
    query_scratch_free(&worker->scratch);
    free(worker->events.items);
    free(worker->triggers.items);
    free(worker->obstacles.items);
    free((void *)worker->ladders.items);
    free(worker->neighbours.items);
    free(worker->conflicts.items);
    free(worker->inherited_moves.items);
    free(worker->nearest.items);
    free(worker->pushed.items);
    free(worker->displaced.items);
}

/* A pawn in the air goes on with the speed and the grip of the surface that it left, so that a jump neither gains nor
 * loses it any speed. */
OUT_OF_LINE static const Tuning *tuning_in_air(Worker *worker, const Pawn *pawn) {
    const gait_world *world = worker->world;
    const Collider *left = world_collider(world, pawn->state.rare.left_surface);
    Tuning room;
    const Tuning *on_floor = pawn_tuning_on(pawn, &world->profiles, left, &room);
    Tuning *tuning = &worker->surface_tuning;
    *tuning = *pawn->tuning;
    tuning->max_speed = on_floor->max_speed;
    tuning->crouch_speed = on_floor->crouch_speed;
    tuning->max_input = on_floor->max_input;
    tuning->acceleration = on_floor->acceleration;
    tuning->deceleration = on_floor->deceleration;
    tuning->initial_speed = on_floor->initial_speed;
    return tuning;
}

Mover *worker_load(Worker *worker, Pawn *pawn, const Ground *ground, Report *report) {
    Mover *mover = &worker->mover;
    const Collider *floor = collider_of(ground->body);
    mover->state = &pawn->state;
    mover->tuning =
        floor ? pawn_tuning_on(pawn, &worker->world->profiles, floor, &worker->surface_tuning) : pawn->tuning;
    if (worker->world->surface_count && !floor && pawn->state.rare.left_surface)
        mover->tuning = tuning_in_air(worker, pawn);
    mover->gravity = worker->world->def.gravity;
    mover->report = report;
    mover->swept = NULL;
    mover->query.cache = &pawn->cache;
    mover->query.layers = ~pawn->ignores;
    mover->query.obstacle_count = mover->ladder_count = 0;
    mover_load(mover);
    return mover;
}

/* Where no collider moves or has a surface, all floors are alike, and nobody need look up which it stands on. */
static bool floors_differ(const gait_world *world, const Pawn *pawn) {
    return world->moving.count || world->surface_count || pawn->state.flags & PAWN_RIDING;
}

/* `time` is 0 before the pawn has caught up with the moving colliders, and 1 after. */
static Ground ground_under(const gait_world *world, const Pawn *pawn, double time) {
    if (!floors_differ(world, pawn)) return (Ground){NULL};
    const Collider *floor = pawn->state.mode == GAIT_CLIMBING ? world_collider(world, pawn->state.ground.tag.owner)
                                                              : world_floor_at(world, pawn, time);
    return floor ? (Ground){&floor->body, floor->properties.surface_velocity} : (Ground){NULL};
}

/* Riders are carried before anybody moves. One that has jumped must drift along with them for as long as it is low
 * enough to meet them, or it would run into them from behind. */
static Bounds reach_of_movers(const gait_world *world, const Pawn *pawn) {
    const PawnState *state = &pawn->state;
    Capsule capsule = pawn_capsule(pawn);
    if (state->mode == GAIT_FALLING && state->flags & PAWN_RIDING && pawn_is_in_crowd(world, pawn))
        capsule.axis.from = state_to_world(state, raised(state->feet, -2 * state->height));
    return surroundings_of(capsule);
}

static bool movers_are_near(const gait_world *world, Pawn *pawn) {
    if (box_tree_is_empty(&world->scene.moving)) return false;
    pawn_invalidate_cache_near(pawn, &world->scene.moving);
    BoxSearch search;
    box_search_begin(&search, &world->scene.moving, reach_of_movers(world, pawn));
    for (const Body *body; (body = box_search_next(&search));)
        if (body->layer_bit & ~pawn->ignores) return true;
    return false;
}

OUT_OF_LINE static void plan_in_full(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    const gait_world *world = worker->world;
    PawnState *state = &pawn->state;
    update->ground = ground_under(world, pawn, 0);
    bool was_placed = state->flags & PAWN_PLACED;
    bool movers_near = movers_are_near(world, pawn) || (update->ground.body && update->ground.body->moving);
    if (state->flags & PAWN_SHIFTED) update->start = state->rare.shifted_from;
    update->was_idle = !movers_near && movement_is_idle(state);
    Mover *mover = worker_load(worker, pawn, &update->ground, &update->report);
    Vec3 position = pawn_position(pawn);
    movement_catch_up(mover, &update->ground, movers_near, &update->plan);
    if (was_placed) update->start = position = pawn_position(pawn);
    update->carried = sub(pawn_position(pawn), position);
    if (update->ground.body)
        update->plan.surface_velocity = flat(state_from_world(state, update->ground.surface_velocity));
    update->caught_up_mode = state->mode;
    Volumes volumes = {0};
    if (world->volume_count) {
        volumes.immersion = immersion_of(mover);
        list_ladders(worker, LADDER_STRETCH * state->radius);
    }
    movement_plan(mover, &volumes, &update->plan);
}

static void open_update(PawnUpdate *update, const PawnState *state, Vec3 start, bool is_eligible) {
    update->plan.move = update->plan.floor = update->plan.inherited = (Vec3){0, 0, 0};
    update->plan.surface_velocity = (Vec2){0, 0};
    update->plan.fast_path_failed = false;
    update->ground = (Ground){NULL};
    update->start = start;
    update->first_mode = update->caught_up_mode = state->mode;
    update->was_idle = false;
    update->is_eligible = is_eligible;
    update->report.events = 0;
    update->report.landing_speed = 0;
}

static bool has_timed_modifier(const Pawn *pawn) { return pawn->own && pawn->own->next_end_tick != FOR_GOOD; }

/* Whether a routine turn that has come to no event has nothing left to do. */
static bool needs_no_finish(const gait_world *world, const Pawn *pawn) {
    return !world->trigger_count && !pawn->occupancy.count && pawn_position(pawn).z >= world->def.kill_z &&
           !has_timed_modifier(pawn);
}

OUT_OF_LINE static void move_and_finish(Worker *worker, Pawn *pawn, const PawnUpdate *update) {
    pawn->state.flags &= ~PAWN_CROWDED;
    update_move(worker, update, &worker->swept);
    update_finish(worker, pawn, update, &worker->swept);
}

static bool is_eligible(const Worker *worker, const Pawn *pawn) {
    return worker->world_is_plain && movement_is_fast_path_eligible(&pawn->state, pawn->tuning);
}

static Vec3 plan_fast_path(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    return movement_plan_fast_path(worker_load(worker, pawn, &(Ground){NULL}, &update->report));
}

/* A steady walk ends within the cache. */
static void keep_steady_walk_above_kill_z(const gait_world *world, Pawn *pawn) {
    const TriangleCache *cache = &pawn->cache;
    double lowest = pawn->state.flags & PAWN_TILTED ? pawn_position(pawn).z - 2 * length(cache->half)
                                                    : cache->centre.z - cache->half.z - pawn->state.radius;
    if (lowest <= world->def.kill_z) pawn->steady_walk.ticks = 0;
}

/* A move that meets nothing is over before the PawnUpdate is so much as filled in. */
static bool try_fast_path(Worker *worker, Pawn *pawn, Vec3 move) {
    const gait_world *world = worker->world;
    if (world->trigger_count || !movement_try_fast_path(&worker->mover, move, &pawn->steady_walk)) return false;
    keep_steady_walk_above_kill_z(world, pawn);
    if (needs_no_finish(world, pawn)) return true;
    pawn->steady_walk.ticks = 0;
    worker->swept.count = 0;
    open_update(&worker->update, &pawn->state, pawn_position(pawn), true);
    update_finish(worker, pawn, &worker->update, &worker->swept);
    return true;
}

ALL_INLINE static void take_alone(Worker *worker, Pawn *pawn) {
    PawnUpdate *update = &worker->update;
    pawn->steady_walk.ticks = 0;
    if (is_eligible(worker, pawn)) {
        Vec3 move = plan_fast_path(worker, pawn, update);
        if (try_fast_path(worker, pawn, move)) return;
        open_update(update, &pawn->state, pawn_position(pawn), true);
        update->plan.move = move;
        update->plan.fast_path_failed = !worker->world->trigger_count;
    } else {
        open_update(update, &pawn->state, pawn_position(pawn), false);
        plan_in_full(worker, pawn, update);
    }
    move_and_finish(worker, pawn, update);
}

void update_alone(Worker *worker, const Batch *batch) {
    Batch steady, walking, others;
    steady.count = walking.count = others.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        bool is_steady = (pawn->steady_walk.ticks != 0) & worker->allows_steady_walk;
        bool walks_freely = (pawn->state.mode == GAIT_WALKING) & !(pawn->state.flags & PAWN_TOUCHING);
        batch_add_if(&steady, pawn, is_steady);
        batch_add_if(&walking, pawn, !is_steady & walks_freely);
        batch_add_if(&others, pawn, !is_steady & !walks_freely);
    }
    for (size_t i = 0; i < steady.count; i++) {
        Pawn *pawn = steady.pawns[i];
        if (!steady_walk_on(&pawn->state, &pawn->steady_walk)) walking.pawns[walking.count++] = pawn;
    }
    for (size_t i = 0; i < others.count; i++) walking.pawns[walking.count++] = others.pawns[i];
    for (size_t i = 0; i < walking.count; i++) take_alone(worker, batch_take(&walking, i));
}

void update_plan_in_crowd(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    pawn->steady_walk.ticks = 0;
    open_update(update, &pawn->state, pawn_position(pawn), is_eligible(worker, pawn));
    if (update->is_eligible) update->plan.move = plan_fast_path(worker, pawn, update);
    else plan_in_full(worker, pawn, update);
    update->drives_steadily = worker->mover.drives_steadily;
}

ALL_INLINE void update_begin_in_crowd(Worker *worker, Pawn *pawn) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    PawnUpdate *update = &world->crowd.updates.items[slot];
    bool is_steady = pawn->steady_walk.ticks && worker->allows_steady_walk,
         was_crushed = pawn->state.flags & PAWN_CRUSHED;
    if (!is_steady) update_plan_in_crowd(worker, pawn, update);
    Vec3 move = is_steady ? with_z(flat_scale(pawn->state.drive, world->dt), 0) : update->plan.move;
    crowd_set_proxy(&world->crowd, slot, pawn, is_steady ? pawn->tuning : worker->mover.tuning, move, world->dt);
    world->sleep_states.items[slot] = WAITING;
    worker->waiting_pawns++;
    if (is_steady || update->is_eligible) return;
    if (!is_zero(update->plan.inherited))
        worker->ran_out |= !ARRAY_PUSH(&worker->inherited_moves, ((InheritedMove){(uint32_t)slot, false}));
    /* A crushed pawn that has found room is pushed there, as far as the others are concerned. */
    if ((was_crushed || update->report.events & WAS_PUSHED) && !(pawn->state.flags & PAWN_CRUSHED))
        worker->ran_out |= !ARRAY_PUSH(&worker->pushed, (uint32_t)slot);
}

void update_end_standing(Worker *worker, Pawn *pawn) {
    PawnUpdate *update = &worker->world->crowd.updates.items[world_slot_of(worker->world, pawn)];
    if (pawn->steady_walk.ticks) update_plan_in_crowd(worker, pawn, update);
    worker_load(worker, pawn, &update->ground, &update->report);
    move_and_finish(worker, pawn, update);
}

ALL_INLINE bool update_fast_in_crowd(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    if (!update->is_eligible || pawn->state.flags & PAWN_TOUCHING) return false;
    worker_load(worker, pawn, &(Ground){NULL}, &update->report)->drives_steadily = update->drives_steadily;
    update->plan.fast_path_failed = worker->allows_steady_walk;
    return try_fast_path(worker, pawn, update->plan.move);
}

/* The velocity, in the world's frame, of the wall that the pawn touches. */
static Vec3 wall_velocity(const gait_world *world, const PawnState *state) {
    const Contact *wall = &state->rare.wall;
    if (tag_is_obstacle(wall->tag)) {
        size_t slot = handles_find(&world->pawn_handles, wall->tag.owner);
        if (slot == NO_SLOT || world->colliding_pawns < 2) return (Vec3){0, 0, 0};
        const float *velocity = world->crowd.proxies.items[slot].velocity;
        return (Vec3){velocity[0], velocity[1], velocity[2]};
    }
    const Collider *collider = world_collider(world, wall->tag.owner);
    if (!collider || !collider->body.moving) return (Vec3){0, 0, 0};
    return scale(body_pace_at(&collider->body, state_to_world(state, wall->point)), 1 / world->dt);
}

void update_move(Worker *worker, const PawnUpdate *update, SweptPath *swept) {
    Mover *mover = &worker->mover;
    PawnState *state = mover->state;
    StartState start = {state->feet, state->drive, state->momentum};
    if (state->flags & PAWN_RIDING && update->caught_up_mode == GAIT_FALLING)
        start.inherited = flat(state->rare.floor_velocity);
    swept->count = 1;
    swept->feet[0] = start.feet;
    if (worker->world->trigger_count) mover->swept = swept;
    if (worker->world->volume_count) list_ladders(worker, length(update->plan.move) + state->radius);
    movement_move(mover, &update->plan);
    if (state->flags & PAWN_TOUCHING && (tag_is_obstacle(state->rare.wall.tag) || worker->world->moving.count))
        keep_pace_with_wall(state, &update->plan, &start, wall_velocity(worker->world, state));
    if (!worker->scratch.ran_out) return;
    /* It may have been blind to something. */
    state->feet = start.feet;
    state_disturb(state);
    worker->scratch.ran_out = false;
    worker->ran_out = true;
}

OUT_OF_LINE static void finish_in_full(Worker *worker, Pawn *pawn, const PawnUpdate *update, const SweptPath *swept) {
    gait_world *world = worker->world;
    PawnState *state = &pawn->state;
    if (floors_differ(world, pawn)) {
        Ground ground = ground_under(world, pawn, 1);
        change_floors(&worker->mover, &update->plan, &update->ground, &ground);
        const Collider *left = collider_of(update->ground.body);
        if (left && left->properties.surface_count && update->first_mode == GAIT_WALKING && state->mode == GAIT_FALLING)
            state->rare.left_surface = left->body.id;
    }
    raise_movement_events(worker, pawn, update);
    if (world->trigger_count || pawn->occupancy.count) pass_triggers(worker, pawn, update->start, swept);
    raise_closing_events(worker, pawn, update);
    if (state->flags & PAWN_SHIFTED) state->rare.shifted_from = (Vec3){0, 0, 0};
    state->flags &= ~(PAWN_SHIFTED | PAWN_LAUNCHED);
    bool modifier_runs = has_timed_modifier(pawn);
    if (modifier_runs && pawn->own->next_end_tick <= world->tick + 1)
        pawn_expire_modifiers(pawn, &world->profiles, world->tick + 1);
    bool rests =
        update->was_idle && !modifier_runs && movement_is_idle(state) && update->start.z == pawn_position(pawn).z;
    world->sleep_states.items[world_slot_of(world, pawn)] = rests ? DROWSY : AWAKE;
}

void update_finish(Worker *worker, Pawn *pawn, const PawnUpdate *update, const SweptPath *swept) {
    const gait_world *world = worker->world;
    bool uneventful = update->is_eligible && !update->report.events && update->first_mode == pawn->state.mode;
    if (!uneventful || !needs_no_finish(world, pawn)) finish_in_full(worker, pawn, update, swept);
}
