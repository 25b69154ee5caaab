/* This file moves a pawn between ticks, for gait_pawn_move_by. The colliders and the other pawns stand still. */
#include "movement/movement.h"
#include "tick/pawn_step.h"

/* Makes obstacles, in order of id, of the pawns that it could reach. */
static gait_status add_pawn_obstacles(gait_world *world, const Pawn *pawn, double reach) {
    Worker *worker = world->workers;
    TRY(world_index_pawns(world));
    Capsule own = pawn_capsule(pawn);
    BoxSearch search;
    box_search_begin(&search, &world->pawn_index, capsule_bounds(own.axis, own.radius + reach));
    world->keys.count = worker->crowd.obstacles.count = 0;
    for (const Pawn *other; (other = pawn_search_next(world, &search));)
        if (other != pawn && pawns_block(pawn, other) && !ARRAY_PUSH(&world->keys, other->id))
            return FAIL_NO_MEMORY(&world->error);
    if (!ARRAY_RESERVE(&worker->crowd.obstacles, world->keys.count)) return FAIL_NO_MEMORY(&world->error);
    sort_keys(world->keys.items, world->keys.count);
    for (size_t i = 0; i < world->keys.count; i++) {
        const Pawn *other = world_pawn(world, (uint32_t)world->keys.items[i]);
        Capsule capsule = pawn_capsule(other);
        Neighbour neighbour = neighbour_between(&own, &capsule, false);
        if (neighbour.gap >= reach || is_zero(neighbour.away)) continue;
        obstacle_of_pawn(&worker->mover, &capsule, other->id, neighbour.gap,
                         &worker->crowd.obstacles.items[worker->crowd.obstacles.count++]);
    }
    worker->mover.query.obstacles = worker->crowd.obstacles.items;
    worker->mover.query.obstacle_count = worker->crowd.obstacles.count;
    return GAIT_OK;
}

static gait_status sweep(gait_world *world, Pawn *pawn, Vec3 delta, bool slides, gait_hit *hit) {
    Worker *worker = world->workers;
    Report report = {0};
    pawn_invalidate_cache_near(pawn, &world->changes);
    Mover *mover = worker_load(worker, pawn, &(Ground){NULL}, &report);
    if (pawn_is_in_crowd(world, pawn)) TRY(add_pawn_obstacles(world, pawn, length(delta) + 1));
    Vec3 feet = pawn->state.feet;
    if (movement_move_by(mover, delta, slides)) *hit = world_reported_hit(world, pawn, &report);
    if (!worker->scratch.ran_out) return GAIT_OK;
    worker->scratch.ran_out = false;
    pawn->state.feet = feet;
    return FAIL_NO_MEMORY(&world->error);
}

gait_status gait_pawn_move_by(gait_world *world, gait_pawn handle, gait_vec delta, gait_move_kind kind, gait_hit *hit) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_vector(&world->error, "delta", delta, GAIT_MAX_COORDINATE));
    TRY(check_vector(&world->error, "the end of the move", add(pawn_position(pawn), delta), GAIT_MAX_COORDINATE));
    if ((unsigned)kind > GAIT_MOVE_THROUGH) return FAIL(&world->error, GAIT_INVALID, "no kind of move number %d", kind);
    PawnState *state = &pawn->state;
    Vec3 from = pawn_position(pawn), feet = state->feet;
    gait_hit first = {0};
    if (kind == GAIT_MOVE_THROUGH) state->feet = add(feet, state_from_world(state, delta));
    else TRY(sweep(world, pawn, state_from_world(state, delta), kind == GAIT_MOVE_SLIDE, &first));
    ground_state_shift(&state->ground, sub(state->feet, feet));
    if (!(state->flags & PAWN_SHIFTED)) state->rare.shifted_from = from;
    state->flags |= PAWN_SHIFTED | (kind == GAIT_MOVE_THROUGH ? PAWN_PLACED : 0);
    state_disturb(state);
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    if (hit) *hit = first;
    NOTE_NUMBERS(world, CHANGE_MOVE_BY, handle.id, XYZ(delta), kind);
    return GAIT_OK;
}
