#include "world/turn.h"

#include "movement/ride.h"
#include "movement/tick.h"

#include <stdlib.h>

void worker_begin(Worker *worker, gait_world *world) {
    Space space = {.scene = &world->scene,
                   .pool = &world->pool,
                   .scratch = &worker->scratch,
                   .time = 1,
                   .home = &worker->mover.at};
    *worker = (Worker){.world = world, .mover = {.space = space, .dt = world->dt}};
}

void worker_free(Worker *worker) {
    space_scratch_free(&worker->scratch);
    free(worker->events.items);
    free(worker->triggers.items);
    free(worker->guests.items);
    free((void *)worker->ladders.items);
    free(worker->neighbours.items);
    free(worker->encounters.items);
    free(worker->drifters.items);
    free(worker->throng.items);
    free(worker->pushed.items);
    free(worker->jostled.items);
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

Mover *worker_take_up(Worker *worker, Pawn *pawn, const Ground *ground, Report *report) {
    Mover *mover = &worker->mover;
    const Collider *floor = collider_of(ground->body);
    mover->state = &pawn->state;
    mover->tuning =
        floor ? pawn_tuning_on(pawn, &worker->world->profiles, floor, &worker->surface_tuning) : pawn->tuning;
    if (worker->world->surface_count && !floor && pawn->state.rare.left_surface)
        mover->tuning = tuning_in_air(worker, pawn);
    mover->gravity = worker->world->def.gravity;
    mover->report = report;
    mover->trail = NULL;
    mover->space.vicinity = &pawn->vicinity;
    mover->space.layers = ~pawn->ignores;
    mover->space.guest_count = mover->ladder_count = 0;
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
    const Collider *floor = pawn->state.mode == GAIT_CLIMBING ? world_collider(world, pawn->state.footing.tag.owner)
                                                              : world_floor_at(world, pawn, time);
    return floor ? (Ground){&floor->body, floor->traits.belt} : (Ground){NULL};
}

/* Riders are carried before anybody moves. One that has jumped must drift along with them for as long as it is low
 * enough to meet them, or it would run into them from behind. */
static Bounds reach_of_movers(const gait_world *world, const Pawn *pawn) {
    const PawnState *state = &pawn->state;
    Rod rod = pawn_rod(pawn);
    if (state->mode == GAIT_FALLING && state->flags & PAWN_RIDING && pawn_is_in_crowd(world, pawn))
        rod.axis.from = state_to_world(state, raised(state->feet, -2 * state->height));
    return surroundings_of(rod);
}

static bool movers_are_near(const gait_world *world, Pawn *pawn) {
    if (box_tree_is_empty(&world->scene.moving)) return false;
    pawn_forget_near(pawn, &world->scene.moving);
    BoxSearch search;
    box_search_begin(&search, &world->scene.moving, reach_of_movers(world, pawn));
    for (const Body *body; (body = box_search_next(&search));)
        if (body->layer_bit & ~pawn->ignores) return true;
    return false;
}

OUT_OF_LINE static void plan_in_full(Worker *worker, Pawn *pawn, Turn *turn) {
    const gait_world *world = worker->world;
    PawnState *state = &pawn->state;
    turn->ground = ground_under(world, pawn, 0);
    bool was_placed = state->flags & PAWN_PLACED;
    bool movers_near = movers_are_near(world, pawn) || (turn->ground.body && turn->ground.body->moving);
    if (state->flags & PAWN_SHIFTED) turn->start = state->rare.shifted_from;
    turn->was_idle = !movers_near && movement_is_idle(state);
    Mover *mover = worker_take_up(worker, pawn, &turn->ground, &turn->report);
    Vec3 position = pawn_position(pawn);
    movement_catch_up(mover, &turn->ground, movers_near, &turn->plan);
    if (was_placed) turn->start = position = pawn_position(pawn);
    turn->carried = sub(pawn_position(pawn), position);
    if (turn->ground.body) turn->plan.belt = flat(state_from_world(state, turn->ground.belt));
    turn->caught_up_mode = state->mode;
    Volumes volumes = {0};
    if (world->volume_count) {
        volumes.immersion = immersion_of(mover);
        list_ladders(worker, LADDER_STRETCH * state->radius);
    }
    movement_plan(mover, &volumes, &turn->plan);
}

static void open_turn(Turn *turn, const PawnState *state, Vec3 start, bool is_routine) {
    turn->plan.move = turn->plan.floor = turn->plan.drift = (Vec3){0, 0, 0};
    turn->plan.belt = (Vec2){0, 0};
    turn->plan.cannot_glide = false;
    turn->ground = (Ground){NULL};
    turn->start = start;
    turn->first_mode = turn->caught_up_mode = state->mode;
    turn->was_idle = false;
    turn->is_routine = is_routine;
    turn->report.deeds = 0;
    turn->report.landing_speed = 0;
}

static bool has_timed_modifier(const Pawn *pawn) { return pawn->own && pawn->own->next_end_tick != FOR_GOOD; }

/* Whether a routine turn that has come to no event has nothing left to do. */
static bool needs_no_finish(const gait_world *world, const Pawn *pawn) {
    return !world->trigger_count && !pawn->occupancy.count && pawn_position(pawn).z >= world->def.kill_z &&
           !has_timed_modifier(pawn);
}

OUT_OF_LINE static void move_and_finish(Worker *worker, Pawn *pawn, const Turn *turn) {
    pawn->state.flags &= ~PAWN_CROWDED;
    turn_move(worker, turn, &worker->trail);
    turn_finish(worker, pawn, turn, &worker->trail);
}

static bool is_routine(const Worker *worker, const Pawn *pawn) {
    return worker->world_is_plain && movement_is_routine(&pawn->state, pawn->tuning);
}

static Vec3 plan_routine(Worker *worker, Pawn *pawn, Turn *turn) {
    return movement_plan_routine(worker_take_up(worker, pawn, &(Ground){NULL}, &turn->report));
}

/* A cruise ends within the vicinity. */
static void keep_cruise_above_kill_z(const gait_world *world, Pawn *pawn) {
    const Vicinity *vicinity = &pawn->vicinity;
    double lowest = pawn->state.flags & PAWN_TILTED ? pawn_position(pawn).z - 2 * length(vicinity->half)
                                                    : vicinity->centre.z - vicinity->half.z - pawn->state.radius;
    if (lowest <= world->def.kill_z) pawn->cruise.ticks = 0;
}

/* A move that meets nothing is over before the Turn is so much as filled in. */
static bool glide_alone(Worker *worker, Pawn *pawn, Vec3 move) {
    const gait_world *world = worker->world;
    if (world->trigger_count || !movement_glide(&worker->mover, move, &pawn->cruise)) return false;
    keep_cruise_above_kill_z(world, pawn);
    if (needs_no_finish(world, pawn)) return true;
    pawn->cruise.ticks = 0;
    worker->trail.count = 0;
    open_turn(&worker->turn, &pawn->state, pawn_position(pawn), true);
    turn_finish(worker, pawn, &worker->turn, &worker->trail);
    return true;
}

ALL_INLINE static void take_alone(Worker *worker, Pawn *pawn) {
    Turn *turn = &worker->turn;
    pawn->cruise.ticks = 0;
    if (is_routine(worker, pawn)) {
        Vec3 move = plan_routine(worker, pawn, turn);
        if (glide_alone(worker, pawn, move)) return;
        open_turn(turn, &pawn->state, pawn_position(pawn), true);
        turn->plan.move = move;
        turn->plan.cannot_glide = !worker->world->trigger_count;
    } else {
        open_turn(turn, &pawn->state, pawn_position(pawn), false);
        plan_in_full(worker, pawn, turn);
    }
    move_and_finish(worker, pawn, turn);
}

void turns_take_alone(Worker *worker, const Batch *batch) {
    Batch cruising, walking, others;
    cruising.count = walking.count = others.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        Pawn *pawn = batch->pawns[i];
        bool cruises = (pawn->cruise.ticks != 0) & worker->allows_cruising;
        bool walks_freely = (pawn->state.mode == GAIT_WALKING) & !(pawn->state.flags & PAWN_TOUCHING);
        batch_add_if(&cruising, pawn, cruises);
        batch_add_if(&walking, pawn, !cruises & walks_freely);
        batch_add_if(&others, pawn, !cruises & !walks_freely);
    }
    for (size_t i = 0; i < cruising.count; i++) {
        Pawn *pawn = cruising.pawns[i];
        if (!cruise_on(&pawn->state, &pawn->cruise)) walking.pawns[walking.count++] = pawn;
    }
    for (size_t i = 0; i < others.count; i++) walking.pawns[walking.count++] = others.pawns[i];
    for (size_t i = 0; i < walking.count; i++) take_alone(worker, batch_take(&walking, i));
}

void turn_plan_in_crowd(Worker *worker, Pawn *pawn, Turn *turn) {
    pawn->cruise.ticks = 0;
    open_turn(turn, &pawn->state, pawn_position(pawn), is_routine(worker, pawn));
    if (turn->is_routine) turn->plan.move = plan_routine(worker, pawn, turn);
    else plan_in_full(worker, pawn, turn);
    turn->drives_steadily = worker->mover.drives_steadily;
}

ALL_INLINE void turn_begin_in_crowd(Worker *worker, Pawn *pawn) {
    gait_world *world = worker->world;
    size_t slot = world_slot_of(world, pawn);
    Turn *turn = &world->crowd.turns.items[slot];
    bool cruises = pawn->cruise.ticks && worker->allows_cruising, was_crushed = pawn->state.flags & PAWN_CRUSHED;
    if (!cruises) turn_plan_in_crowd(worker, pawn, turn);
    Vec3 move = cruises ? with_z(flat_scale(pawn->state.drive, world->dt), 0) : turn->plan.move;
    crowd_enlist(&world->crowd, slot, pawn, cruises ? pawn->tuning : worker->mover.tuning, move, world->dt);
    world->alertness.items[slot] = WAITING;
    worker->waiting_pawns++;
    if (cruises || turn->is_routine) return;
    if (!is_zero(turn->plan.drift))
        worker->ran_out |= !ARRAY_PUSH(&worker->drifters, ((Drifter){(uint32_t)slot, false}));
    /* A crushed pawn that has found room is pushed there, as far as the others are concerned. */
    if ((was_crushed || turn->report.deeds & WAS_PUSHED) && !(pawn->state.flags & PAWN_CRUSHED))
        worker->ran_out |= !ARRAY_PUSH(&worker->pushed, (uint32_t)slot);
}

void turn_end_standing(Worker *worker, Pawn *pawn) {
    Turn *turn = &worker->world->crowd.turns.items[world_slot_of(worker->world, pawn)];
    if (pawn->cruise.ticks) turn_plan_in_crowd(worker, pawn, turn);
    worker_take_up(worker, pawn, &turn->ground, &turn->report);
    move_and_finish(worker, pawn, turn);
}

ALL_INLINE bool turn_glide_in_crowd(Worker *worker, Pawn *pawn, Turn *turn) {
    if (!turn->is_routine || pawn->state.flags & PAWN_TOUCHING) return false;
    worker_take_up(worker, pawn, &(Ground){NULL}, &turn->report)->drives_steadily = turn->drives_steadily;
    turn->plan.cannot_glide = worker->allows_cruising;
    return glide_alone(worker, pawn, turn->plan.move);
}

void turn_move(Worker *worker, const Turn *turn, Trail *trail) {
    Mover *mover = &worker->mover;
    PawnState *state = mover->state;
    Outset outset = {state->feet, state->drive, state->momentum};
    if (state->flags & PAWN_RIDING && turn->caught_up_mode == GAIT_FALLING)
        outset.drift = flat(state->rare.floor_velocity);
    trail->count = 1;
    trail->feet[0] = outset.feet;
    if (worker->world->trigger_count) mover->trail = trail;
    if (worker->world->volume_count) list_ladders(worker, length(turn->plan.move) + state->radius);
    movement_carry_out(mover, &turn->plan);
    if (state->flags & PAWN_TOUCHING && (tag_is_pawn(state->rare.wall.tag) || worker->world->moving.count))
        keep_pace_with_wall(worker->world, state, &turn->plan, &outset);
    if (!worker->scratch.ran_out) return;
    /* It may have been blind to something. */
    state->feet = outset.feet;
    state_disturb(state);
    worker->scratch.ran_out = false;
    worker->ran_out = true;
}

OUT_OF_LINE static void finish_in_full(Worker *worker, Pawn *pawn, const Turn *turn, const Trail *trail) {
    gait_world *world = worker->world;
    PawnState *state = &pawn->state;
    if (floors_differ(world, pawn)) {
        Ground ground = ground_under(world, pawn, 1);
        change_floors(&worker->mover, &turn->plan, &turn->ground, &ground);
        const Collider *left = collider_of(turn->ground.body);
        if (left && left->traits.surface_count && turn->first_mode == GAIT_WALKING && state->mode == GAIT_FALLING)
            state->rare.left_surface = left->body.id;
    }
    raise_movement_events(worker, pawn, turn);
    if (world->trigger_count || pawn->occupancy.count) pass_triggers(worker, pawn, turn->start, trail);
    raise_closing_events(worker, pawn, turn);
    if (state->flags & PAWN_SHIFTED) state->rare.shifted_from = (Vec3){0, 0, 0};
    state->flags &= ~(PAWN_SHIFTED | PAWN_LAUNCHED);
    bool modifier_runs = has_timed_modifier(pawn);
    if (modifier_runs && pawn->own->next_end_tick <= world->tick + 1)
        pawn_expire_modifiers(pawn, &world->profiles, world->tick + 1);
    bool rests = turn->was_idle && !modifier_runs && movement_is_idle(state) && turn->start.z == pawn_position(pawn).z;
    world->alertness.items[world_slot_of(world, pawn)] = rests ? DROWSY : AWAKE;
}

void turn_finish(Worker *worker, Pawn *pawn, const Turn *turn, const Trail *trail) {
    const gait_world *world = worker->world;
    bool uneventful = turn->is_routine && !turn->report.deeds && turn->first_mode == pawn->state.mode;
    if (!uneventful || !needs_no_finish(world, pawn)) finish_in_full(worker, pawn, turn, trail);
}
