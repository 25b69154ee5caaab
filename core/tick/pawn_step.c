#include "tick/pawn_step.h"

#include "movement/movement.h"
#include "movement/pursuit.h"
#include "movement/ride.h"
#include "tick/events.h"
#include "tick/nearby.h"
#include "tick/safe_region.h"
#include "tick/triggers.h"
#include "tick/volumes.h"

OUT_OF_LINE static const Tuning *tuning_in_air(Worker *worker, const Pawn *pawn) {
    const Collider *left = world_collider(worker->world, pawn->state.rare.left_surface);
    Tuning room;
    worker->surface_tuning = *pawn->tuning;
    tuning_keep_surface(&worker->surface_tuning, pawn_tuning_on(pawn, &worker->world->profiles, left, &room));
    return &worker->surface_tuning;
}

Mover *worker_load(Worker *worker, Pawn *pawn, const Ground *ground, Report *report) {
    Mover *mover = &worker->mover;
    const Collider *floor = collider_of(ground->body);
    mover->state = &pawn->state;
    mover->tuning =
        floor ? pawn_tuning_on(pawn, &worker->world->profiles, floor, &worker->surface_tuning) : pawn->tuning;
    if (worker->world->surface_count && !floor && pawn->state.rare.left_surface)
        mover->tuning = tuning_in_air(worker, pawn);
    if (pawn->state.flags & PAWN_ACTING) {
        mover->actions = &worker->world->actions;
        mover->tuning = actions_modify(&pawn->state, mover->actions, mover->tuning, &worker->surface_tuning);
    }
    mover->gravity = worker->world->def.gravity;
    mover->report = report;
    mover->swept = NULL;
    if (pawn->state.flags & PAWN_HAS_GOAL) mover->route = pawn->route;
    mover->query.cache = &pawn->cache;
    mover->query.layers = ~pawn->ignores;
    mover->query.obstacle_count = mover->ladder_count = 0;
    worker->scratch.solid_one_ways.count = 0; /* the last pawn's floors are not this one's */
    mover_load(mover);
    return mover;
}

/* If no collider moves or has a surface, all floors are alike, so the step need not look up which one the pawn is
 * on. */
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

/* Moving colliders carry their riders before any pawn makes its own move. A rider that has jumped must go along with
 * the others for as long as it is low enough to meet them, or it would run into them from behind. It does
 * so even if there are none, since a client that predicts the pawn may not know of the others. */
static Bounds reach_of_moving_colliders(const Pawn *pawn) {
    const PawnState *state = &pawn->state;
    Capsule capsule = pawn_capsule(pawn);
    if (state->mode == GAIT_FALLING && state->flags & PAWN_RIDING && pawn->collides)
        capsule.axis.from = state_to_world(state, raised(state->feet, -2 * state->height));
    return surroundings_of(capsule);
}

static bool moving_colliders_are_near(const gait_world *world, Pawn *pawn) {
    if (box_tree_is_empty(&world->scene.moving)) return false;
    pawn_invalidate_cache_near(pawn, &world->scene.moving);
    BoxSearch search;
    box_search_begin(&search, &world->scene.moving, reach_of_moving_colliders(pawn));
    for (const Body *body; (body = box_search_next(&search));)
        if (body->layer_bit & ~pawn->ignores) return true;
    return false;
}

OUT_OF_LINE static void plan_in_full(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    const gait_world *world = worker->world;
    PawnState *state = &pawn->state;
    update->ground = ground_under(world, pawn, 0);
    bool was_placed = state->flags & PAWN_PLACED;
    bool near_moving_collider =
        moving_colliders_are_near(world, pawn) || (update->ground.body && update->ground.body->moving);
    if (state->flags & PAWN_SHIFTED) update->start = state->rare.shifted_from;
    update->was_idle = !near_moving_collider && movement_is_idle(state);
    if (state->flags & PAWN_ACTING) actions_advance(state, &world->actions, world->dt, &update->report);

    /* First the pawn catches up with all that has moved or changed around it. */
    Mover *mover = worker_load(worker, pawn, &update->ground, &update->report);
    Vec3 position = pawn_position(pawn);
    double radius = state->radius, height = state->height;
    bool was_disturbed = state->flags & PAWN_DISTURBED; /* as by a new `up`, or new layers to ignore */
    movement_catch_up(mover, &update->ground, near_moving_collider, &update->plan);
    if (was_disturbed || state->radius != radius || state->height != height) pawn->safe_region.stamp = 0;
    if (was_placed) update->start = position = pawn_position(pawn);
    update->carried = sub(pawn_position(pawn), position);
    if (update->ground.body)
        update->plan.surface_velocity = flat(state_from_world(state, update->ground.surface_velocity));
    update->caught_up_mode = state->mode;

    /* Then its mode and its input decide its move. */
    Volumes volumes = {0};
    if (world->volume_count) {
        volumes.immersion = immersion_of(mover);
        list_ladders(worker, LADDER_STRETCH * state->radius);
    }
    movement_plan(mover, &volumes, &update->plan);
}

/* Resets the record that carries a pawn's plan and report from one stage of its step to the next. */
static void begin_update(PawnUpdate *update, const PawnState *state, Vec3 start, bool is_eligible) {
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

static bool is_fast_path_eligible(const Worker *worker, Pawn *pawn) {
    return movement_is_fast_path_eligible(&pawn->state, pawn->tuning) && !(nearby_pawn(worker, pawn) & ~NEAR_TRIGGER);
}

static Vec3 plan_fast_path(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    return movement_plan_fast_path(worker_load(worker, pawn, &(Ground){NULL}, &update->report));
}

void pawn_plan(Worker *worker, Pawn *pawn, PawnUpdate *update) {
    pawn->steady_walk.ticks = 0;
    begin_update(update, &pawn->state, pawn_position(pawn), is_fast_path_eligible(worker, pawn));
    if (update->is_eligible) update->plan.move = plan_fast_path(worker, pawn, update);
    else plan_in_full(worker, pawn, update);
    update->drives_steadily = worker->mover.drives_steadily;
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
    return scale(body_point_velocity(&collider->body, state_to_world(state, wall->point)), 1 / world->dt);
}

/* Makes the planned move of the pawn that the worker has loaded. If there are triggers, it notes the way in `swept`. */
static void move(Worker *worker, const PawnUpdate *update, SweptPath *swept) {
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
    if (state->flags & PAWN_TOUCHING && (tag_is_obstacle(state->rare.wall.tag) || worker->world->moving.count)) {
        Vec3 wall = wall_velocity(worker->world, state);
        if (!is_zero(wall)) keep_pace_with_wall(state, &update->plan, &start, wall);
    }
    if (!worker->scratch.ran_out) return;
    /* A query ran out of memory and may have missed a wall, so the pawn stays where it was. */
    state->feet = start.feet;
    state_disturb(state);
    worker->scratch.ran_out = false;
    worker->ran_out = true;
}

static bool has_timed_modifier(const Pawn *pawn) { return pawn->own && pawn->own->next_end_tick != FOR_GOOD; }

/* Whether the pawn's whole way lay in its safe region. */
static bool kept_to_safe_region(const Worker *worker, const Pawn *pawn, Vec3 start, const SweptPath *swept) {
    if (!worker->trigger_stamp) return !pawn->occupancy.count;
    Bounds way = bounds_between(start, pawn_position(pawn));
    for (int i = 0; i < swept->count; i++) way = bounds_with(way, state_to_world(&pawn->state, swept->feet[i]));
    return safe_region_holds(worker, pawn, way);
}

/* Returns whether a pawn that is eligible for the fast path, has raised no event and has kept to its safe region can
 * skip the finish stage. */
static bool needs_no_finish(const Worker *worker, const Pawn *pawn) {
    return !nearby_as_known(worker, pawn) && pawn_position(pawn).z >= worker->world->def.kill_z &&
           !has_timed_modifier(pawn);
}

/* On another pawn, momentum is relative to that pawn, and no collider carries the rider any more. */
static void settle_on_pawn(const gait_world *world, PawnState *state, const Report *report) {
    size_t slot = handles_find(&world->pawn_handles, state->ground.tag.owner);
    state->rise = 0;
    state_stop_riding(state);
    if (!(report->events & DID_LAND) || slot == NO_SLOT) return;
    const float *velocity = world->crowd.proxies.items[slot].velocity;
    state->momentum =
        flat_sub(state->momentum, flat(state_from_world(state, (Vec3){velocity[0], velocity[1], velocity[2]})));
}

OUT_OF_LINE void pawn_finish(Worker *worker, Pawn *pawn, const PawnUpdate *update, const SweptPath *swept) {
    gait_world *world = worker->world;
    PawnState *state = &pawn->state;
    /* An eligible pawn began in its cache's box, and has kept to it if that has not been refilled since. */
    unsigned near = update->is_eligible ? nearby_as_known(worker, pawn) : NEAR_ALL;
    const Collider *pad = NULL;
    if (near & NEAR_SPECIAL_SOLID && floors_differ(world, pawn)) {
        Ground ground = ground_under(world, pawn, 1);
        if (ground.body && state->mode == GAIT_WALKING) pad = collider_of(ground.body);
        change_floors(&worker->mover, &update->plan, &update->ground, &ground);
        const Collider *left = collider_of(update->ground.body);
        if (left && left->properties.surface_count && update->first_mode == GAIT_WALKING && state->mode == GAIT_FALLING)
            state->rare.left_surface = left->body.id;
    }
    if (flat_is_zero(state->momentum)) state->flags &= ~PAWN_KNOCKED;
    if (state_stands_on_pawn(state)) settle_on_pawn(world, state, &update->report);
    raise_movement_events(worker, pawn, update);
    if (near & worker->kinds_in_world & NEAR_TRIGGER || !kept_to_safe_region(worker, pawn, update->start, swept)) {
        const Collider *entered = pass_triggers(worker, pawn, update->start, swept);
        if (entered) pad = entered;
        safe_region_find(worker, pawn);
    }
    raise_closing_events(worker, pawn, update);
    if (state->flags & PAWN_SHIFTED) state->rare.shifted_from = (Vec3){0, 0, 0};
    state->flags &= ~(PAWN_SHIFTED | PAWN_LAUNCHED | PAWN_WANTS_DROP);
    if (pad && !is_zero(pad->properties.launch) && state->mode != GAIT_FLYING && state->mode != GAIT_CUSTOM)
        state_launch(state, pad->properties.launch);
    bool modifier_runs = has_timed_modifier(pawn);
    if (modifier_runs && pawn->own->next_end_tick <= world->tick + 1)
        pawn_expire_modifiers(pawn, &world->profiles, world->tick + 1);
    bool rests =
        update->was_idle && !modifier_runs && movement_is_idle(state) && update->start.z == pawn_position(pawn).z;
    world->sleep_states.items[world_slot_of(world, pawn)] = rests ? DROWSY : AWAKE;
}

/* Raises the pawn's events, ends its modifiers that are due, and lets it sleep if nothing has changed. */
static void finish(Worker *worker, Pawn *pawn, const PawnUpdate *update, const SweptPath *swept) {
    bool uneventful = update->is_eligible && !update->report.events && update->first_mode == pawn->state.mode;
    if (!uneventful || !needs_no_finish(worker, pawn) || !kept_to_safe_region(worker, pawn, update->start, swept))
        pawn_finish(worker, pawn, update, swept);
}

OUT_OF_LINE static void move_and_finish(Worker *worker, Pawn *pawn, const PawnUpdate *update) {
    pawn->state.flags &= ~PAWN_CROWDED;
    move(worker, update, &worker->swept);
    finish(worker, pawn, update, &worker->swept);
}

/* Nothing checks kill_z during a steady walk. The walk stays within the pawn's cache, so that box has to be above it.
 */
static void keep_steady_walk_above_kill_z(const gait_world *world, Pawn *pawn) {
    const TriangleCache *cache = &pawn->cache;
    double lowest = pawn->state.flags & PAWN_TILTED ? pawn_position(pawn).z - 2 * length(cache->half)
                                                    : cache->centre.z - cache->half.z - pawn->state.radius;
    if (lowest <= world->def.kill_z) pawn->steady_walk.ticks = 0;
}

/* A steady walk looks for no triggers, so it has to end in the safe region. */
static void keep_steady_walk_in_safe_region(const Worker *worker, Pawn *pawn) {
    const PawnState *state = &pawn->state;
    SteadyWalk *walk = &pawn->steady_walk;
    Vec3 pace = scale(with_z(walk->step, flat_dot(state->ground.gradient, walk->step)), walk->steps);
    while (walk->ticks &&
           !safe_region_holds_point(worker, pawn, state_to_world(state, along(state->feet, pace, walk->ticks))))
        walk->ticks /= 2;
}

/* Whether the pawn has a steady walk that no change to the scene has ended. */
static bool walks_steadily(const Worker *worker, Pawn *pawn) {
    return pawn->steady_walk.ticks && !nearby_cache(worker, pawn) && safe_region_is_fresh(worker, pawn);
}

/* Whether a move that meets no solid would meet nothing else either. This leaves the whole move in the cache's box. */
static bool way_is_plain(Worker *worker, Pawn *pawn, Vec3 planned) {
    if (!worker->kinds_in_world && !worker->trigger_stamp) return !pawn->occupancy.count;
    Mover *mover = &worker->mover;
    if (pawn->state.mode == GAIT_WALKING) planned.z = flat_dot(pawn->state.ground.gradient, flat(planned));
    if (!safe_region_holds_point(worker, pawn, state_to_world(&pawn->state, add(pawn->state.feet, planned))))
        return false;
    if (!worker->kinds_in_world) return true;
    Vec3 end = add(mover->at, planned);
    if (!cache_covers(&pawn->cache, end, mover->query.height, SKIN)) {
        mover->query.tick_move = planned;
        query_refill(&mover->query, end, mover->query.height, SKIN);
    }
    return !nearby_cache(worker, pawn);
}

/* Makes and finishes the move if it surely meets nothing. Otherwise it does nothing, and is false. */
static bool try_fast_path(Worker *worker, Pawn *pawn, Vec3 planned) {
    const gait_world *world = worker->world;
    if (!movement_try_fast_path(&worker->mover, planned, &pawn->steady_walk)) return false;
    keep_steady_walk_above_kill_z(world, pawn);
    if (worker->trigger_stamp) keep_steady_walk_in_safe_region(worker, pawn);
    if (needs_no_finish(worker, pawn)) return true;
    pawn->steady_walk.ticks = 0;
    worker->swept.count = 0;
    begin_update(&worker->update, &pawn->state, pawn_position(pawn), true);
    finish(worker, pawn, &worker->update, &worker->swept);
    return true;
}

void pawn_step(Worker *worker, Pawn *pawn) {
    PawnUpdate *update = &worker->update;
    pawn->steady_walk.ticks = 0;
    /* Outside the crowd no pawn is a floor. Without the tag, the check of the ground finds that out. */
    if (state_stands_on_pawn(&pawn->state)) {
        pawn->state.ground.tag = (PrimitiveTag){0};
        state_disturb(&pawn->state);
    }
    if (is_fast_path_eligible(worker, pawn)) {
        /* Most pawns just walk or fall on. They have nothing to catch up with, and most of their moves meet nothing. */
        Vec3 planned = plan_fast_path(worker, pawn, update);
        bool is_plain = way_is_plain(worker, pawn, planned);
        if (is_plain && try_fast_path(worker, pawn, planned)) return;
        cache_prefetch_triangles(&pawn->cache);
        begin_update(update, &pawn->state, pawn_position(pawn), true);
        update->plan.move = planned;
        update->plan.fast_path_failed = is_plain;
    } else {
        /* Any other is carried, pushed and depenetrated first. Then it settles its mode, jumps and accelerates. */
        begin_update(update, &pawn->state, pawn_position(pawn), false);
        plan_in_full(worker, pawn, update);
    }
    /* The solver makes the move as far as it can, and what happened becomes events. */
    move_and_finish(worker, pawn, update);
}

/* The pawns are sorted by their likely path through the code, which keeps its branches predictable. */
ALL_INLINE static void pawns_step(Worker *worker, const Batch *batch) {
    Batch steady, walking, others;
    steady.count = walking.count = others.count = 0;
    bool world_is_plain = !worker->kinds_in_world && !worker->trigger_stamp;
    for (size_t i = 0; i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        bool is_steady = world_is_plain ? pawn->steady_walk.ticks != 0 : walks_steadily(worker, pawn);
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
    for (size_t i = 0; i < walking.count; i++) pawn_step(worker, batch_take(&walking, i));
}

ALL_INLINE void pawn_plan_in_crowd(Worker *worker, Pawn *pawn) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    PawnUpdate *update = &world->updates.items[slot];
    bool is_steady = walks_steadily(worker, pawn) && pawn->tuning->push_pawns + pawn->tuning->standable == 0;
    bool was_crushed = pawn->state.flags & PAWN_CRUSHED;
    if (!is_steady && state_stands_on_pawn(&pawn->state))
        worker->ran_out |= !ARRAY_PUSH(&worker->riders, ((Rider){(uint32_t)slot, pawn->state.ground.tag.owner}));
    if (!is_steady) pawn_plan(worker, pawn, update);
    Vec3 planned = is_steady ? with_z(flat_scale(pawn->state.drive, world->dt), 0) : update->plan.move;
    const Tuning *tuning = is_steady ? pawn->tuning : worker->mover.tuning;
    crowd_set_proxy(&world->crowd, slot, pawn_filter(pawn), &pawn->state, tuning, planned, world->dt);
    world->sleep_states.items[slot] = WAITING;
    worker->waiting_pawns++;
    if ((tuning->push_pawns != 0 || pawn->state.flags & PAWN_KNOCKED) && !flat_is_zero(flat(planned)))
        worker->ran_out |= !ARRAY_PUSH(&worker->pushers, (uint32_t)slot);
    worker->moving_standables += tuning->standable != 0 && !is_zero(planned);
    if (is_steady || update->is_eligible) return;
    if (!is_zero(update->plan.inherited))
        worker->ran_out |= !ARRAY_PUSH(&worker->inherited_moves, ((InheritedMove){(uint32_t)slot, false}));
    /* A crushed pawn that has found room is pushed there, as far as the others are concerned. */
    if ((was_crushed || update->report.events & WAS_PUSHED) && !(pawn->state.flags & PAWN_CRUSHED))
        worker->ran_out |= !ARRAY_PUSH(&worker->pushed, (uint32_t)slot);
}

/* Asks for the memory of the pawns that a loop at `place` comes to next. To ask for a whole batch at once would stall
 * it. */
static inline void prefetch_ahead(const gait_world *world, const Batch *batch, size_t place,
                                  void (*prefetch_more)(const gait_world *world, size_t slot)) {
    enum { AHEAD = 3 };
    for (size_t i = place ? place + AHEAD : 0; i <= place + AHEAD && i < batch->count; i++) {
        prefetch(batch->pawns[i], offsetof(Pawn, state.rare.floor_velocity));
        if (world->colliding_pawns > 1) prefetch_more(world, world_slot_of(world, batch->pawns[i]));
    }
}

static inline void prefetch_for_plan(const gait_world *world, size_t slot) {
    prefetch(&world->crowd.proxies.items[slot], sizeof(Proxy));
    prefetch(&world->updates.items[slot], offsetof(PawnUpdate, report.hit));
}

/* Most pawns find themselves and one other at most. */
static inline void prefetch_for_move(const gait_world *world, size_t slot) {
    const Found *found = &world->crowd.found.items[slot];
    prefetch(&world->crowd.proxies.items[found->slots[0]], sizeof(Proxy));
    prefetch(&world->crowd.proxies.items[found->slots[found->count > 1]], sizeof(Proxy));
}

void pawns_step_or_plan(Worker *worker, const Batch *batch) {
    gait_world *world = worker->world;
    Batch alone;
    alone.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        prefetch_ahead(world, batch, i, prefetch_for_plan);
        if (pawn_is_in_crowd(world, pawn)) {
            pawn_plan_in_crowd(worker, pawn);
            continue;
        }
        if (world->colliding_pawns > 1) world->crowd.cylinders.items[world_slot_of(world, pawn)] = NO_CYLINDER;
        batch_add(&alone, pawn);
    }
    if (alone.count) pawns_step(worker, &alone);
}

/* The move of a pawn that no neighbour hinders can take the fast path. */
ALL_INLINE static bool try_fast_path_in_crowd(Worker *worker, Pawn *pawn) {
    PawnUpdate *update = &worker->world->updates.items[world_slot_of(worker->world, pawn)];
    worker_load(worker, pawn, &(Ground){NULL}, &update->report)->drives_steadily = update->drives_steadily;
    update->plan.fast_path_failed = way_is_plain(worker, pawn, update->plan.move);
    return update->plan.fast_path_failed && try_fast_path(worker, pawn, update->plan.move);
}

void pawn_move_among_neighbours(Worker *worker, size_t slot, NeighbourList neighbours, SweptPath *swept) {
    Vec3 start = worker->mover.state->feet;
    crowd_set_obstacles(&worker->crowd, &worker->mover, slot, neighbours);
    move(worker, &worker->world->updates.items[slot], swept);
    if (!neighbours.count) return;
    crowd_check_footing(&worker->crowd, &worker->mover, neighbours, start);
    crowd_note_lying(&worker->mover);
}

static void move_in_crowd(Worker *worker, Pawn *pawn, NeighbourList neighbours) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    PawnUpdate *update = &world->updates.items[slot];
    Mover *mover = worker_load(worker, pawn, &update->ground, &update->report);
    if (neighbours.hinders) crowd_depenetrate(&worker->crowd, mover, slot, neighbours, &update->plan.move);
    if (!neighbours.may_conflict) {
        pawn_move_among_neighbours(worker, slot, neighbours, &worker->swept);
        finish(worker, pawn, update, &worker->swept);
        return;
    }

    /* This move is only a first try, so the state from before it is kept. */
    Conflict *conflict = &worker->conflicts.items[worker->conflicts.count++];
    conflict->slot = (uint32_t)slot;
    conflict->neighbours = neighbours;
    conflict->events = update->report.events;
    conflict->before = pawn->state;
    pawn_move_among_neighbours(worker, slot, neighbours, &conflict->swept);
    Proxy *proxy = &world->crowd.proxies.items[slot];
    proxy->moved = sub(state_axis(&pawn->state).from, proxy->capsule.axis.from);
}

/* The pawns are sorted by their path through the code, in three passes, which keeps its branches predictable. */
void pawns_move_in_crowd(Worker *worker, const Batch *batch) {
    gait_world *world = worker->world;
    if (!crowd_query_reserve(&worker->crowd, batch->count) ||
        !ARRAY_RESERVE(&worker->conflicts, worker->conflicts.count + batch->count)) {
        worker->ran_out = true;
        return;
    }

    /* The first lists the neighbours, and is all that standing pawns and unhindered steady walks need. */
    NeighbourList lists[LONGEST_SPAN]; /* by slot, counted from the first pawn's */
    const Pawn *first = batch->pawns[0];
    Batch unhindered, others;
    unhindered.count = others.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        prefetch_ahead(world, batch, i, prefetch_for_move);
        Pawn *pawn = batch->pawns[i];
        size_t slot = world_slot_of(world, pawn);
        PawnUpdate *update = &world->updates.items[slot];
        if (world->crowd.proxies.items[slot].reach == 0) {
            if (pawn->steady_walk.ticks) pawn_plan(worker, pawn, update);
            worker_load(worker, pawn, &update->ground, &update->report);
            move_and_finish(worker, pawn, update);
            continue;
        }
        NeighbourList *neighbours = &lists[pawn - first];
        *neighbours = crowd_list_neighbours(&worker->crowd, slot);
        neighbours->hinders |= (pawn->state.flags & (PAWN_CROWDED | PAWN_PROPPED)) != 0;
        if (pawn->steady_walk.ticks) {
            if (!neighbours->hinders && steady_walk_on(&pawn->state, &pawn->steady_walk)) continue;
            pawn_plan(worker, pawn, update);
        }
        prefetch(update, offsetof(PawnUpdate, report.hit));
        if (neighbours->may_conflict) prefetch(&pawn->state.rare, sizeof(RareState));
        bool is_unhindered = !neighbours->hinders & !(pawn->state.flags & PAWN_TOUCHING) & update->is_eligible;
        batch_add_if(&unhindered, pawn, is_unhindered);
        batch_add_if(&others, pawn, !is_unhindered);
    }

    /* The second tries the fast path. A pawn for which that fails has a triangle near, and will read it. */
    for (size_t i = 0; i < unhindered.count; i++) {
        Pawn *pawn = batch_take(&unhindered, i);
        if (try_fast_path_in_crowd(worker, pawn)) continue;
        cache_prefetch_triangles(&pawn->cache);
        batch_add(&others, pawn);
    }
    for (size_t i = 0; i < others.count; i++)
        move_in_crowd(worker, batch_take(&others, i), lists[others.pawns[i] - first]);
}

void pawns_find_conflicts(Worker *worker) {
    for (size_t i = 0; i < worker->conflicts.count; i++) {
        const Conflict *conflict = &worker->conflicts.items[i];
        worker->world->crowd.proxies.items[conflict->slot].in_conflict =
            crowd_has_conflict(&worker->crowd, conflict->slot, conflict->neighbours);
    }
}

void pawns_resolve_conflicts(Worker *worker) {
    gait_world *world = worker->world;
    for (size_t i = 0; i < worker->conflicts.count; i++) {
        Conflict *conflict = &worker->conflicts.items[i];
        Pawn *pawn = &world->pawns.items[conflict->slot];
        PawnUpdate *update = &world->updates.items[conflict->slot];
        bool tries_again = world->crowd.proxies.items[conflict->slot].in_conflict;
        if (tries_again) {
            pawn->state = conflict->before;
            update->report.events = conflict->events;
        }
        worker_load(worker, pawn, &update->ground, &update->report);
        if (tries_again) pawn_move_among_neighbours(worker, conflict->slot, conflict->neighbours, &conflict->swept);
        finish(worker, pawn, update, &conflict->swept);
    }
}
