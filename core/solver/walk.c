#include "solver/walk.h"

#include "solver/guess.h"
#include "solver/step.h"

/* A move that was refused is tried again at this share of its length. */
#define RETRY_SHARE 0.25

enum { MAX_TRIES = 4 };

/* A deflected move has to end nearer to its goal than it began. Then the walker can never go round in a circle. */
static bool makes_progress(Vec2 move, Vec2 want) {
    return flat_length2(move) >= square(LEAST_MOVE) && 2 * flat_dot(move, want) > flat_length2(move);
}

/* Whether a short probe downward is stopped. If the capsule can stand there, the walker is put on that ground. */
static Support find_support(const Solver *solver, Walker *walker) {
    Slide probe;
    solver_slide(solver, walker->at, (Vec3){0, 0, -probe_depth(solver)}, SLIDE_AIR, NULL, &probe);
    if (!probe.stands) return probe.is_held_up ? SUPPORT_HOLDS : SUPPORT_NONE;
    stand_after(solver, walker, &probe);
    return SUPPORT_STANDS;
}

Support solver_fall(const Solver *solver, Walker *walker, Vec3 want, Slide *flight) {
    Vec3 start = walker->at;
    slide_in_air(solver, start, want, flight);
    walker->at = flight->end;
    if (flight->stands && is_walkable(solver, flight->support.normal)) {
        GroundState ground = *walker->ground;
        Walker landed = {flight->end, &ground};
        stand_on_contact(&landed, &flight->support);
        if (stand_here(solver, &landed, flight->end)) {
            *walker->ground = ground;
            *walker = (Walker){landed.at, walker->ground, landed.on_face};
            return SUPPORT_STANDS;
        }
    }
    Support support = flight->is_held_up ? find_support(solver, walker) : SUPPORT_NONE;
    if (support == SUPPORT_STANDS || flight->end.z <= start.z + greater(want.z, 0) + EPSILON) return support;
    /* Only ground may lift a capsule, or input could carry it up a cleft or over another's head. */
    solver_slide(solver, start, want, SLIDE_UNLIFTED, NULL, flight);
    walker->at = flight->end;
    return flight->is_held_up ? find_support(solver, walker) : SUPPORT_NONE;
}

/* Takes a sub-step that ends on a floor and meets few walls, as most do. Otherwise it leaves the walker as it is. */
static bool walk_by_guess(const Solver *solver, Walker *walker, Vec2 want, double rise, Walls *walls) {
    const Vec3 from = walker->at;
    Guess guess;
    bool is_blocked = guess_begin(&guess, solver, from, want);
    for (int round = 0; round < MAX_GUESSES; round++, is_blocked = true) {
        if (is_blocked && (walker->on_step_edge || flat_is_zero(want) || !guess_slide(&guess))) return false;
        if (is_blocked && !makes_progress(guess.move, want)) {
            if (flat_length2(guess.move) >= square(LEAST_MOVE)) return false;
            guess_list_walls(&guess, walls);
            walls->dead_stop = true;
            step_up(solver, walker, want, from, walls);
            return true;
        }
        Place place;
        Finding finding =
            look_at_place(solver, walker, flat_add(flat(from), guess.move), from.z, rise, guess.slack, &place);
        if (finding == NO_FLOOR) return false;
        if (finding == FREE) {
            if (is_blocked) guess_list_walls(&guess, walls);
            if (!walls->count || !step_up(solver, walker, want, place.at, walls)) stand_at_place(walker, &place);
            return true;
        }
        Plane *wall = guess_add_wall(&guess, solver, &place.obstacle, sub(place.at, from), place.floor.hit.normal);
        if (!wall) return false;
        wall->is_high = is_high_wall(solver, walker, &place.obstacle);
    }
    return false;
}

/* A guess is tried first, since it is cheap, and then the full slide. A step up is tried beside each. */
bool solver_walk(const Solver *solver, Walker *walker, Vec2 want, Walls *walls) {
    Vec3 normal;
    walls_clear(walls);
    double rise = flat_length(want) * solver->tuning->tan_slope;
    if (walk_by_guess(solver, walker, want, rise, walls)) return true;
    if (flat_is_zero(want)) return snap_to_ground(solver, walker, walker->at, want, false, &normal) != FALLS;

    Slide move;
    const Vec3 start = walker->at;
    if (walker->on_step_edge) { /* it may have come into a wedge, whose crease it can follow */
        solver_slide(solver, start, (Vec3){0, 0, -probe_depth(solver)}, SLIDE_AIR, NULL, &move);
        if (move.stands && length2(sub(move.end, start)) < square(SKIN)) stand_on_contact(walker, &move.support);
    }
    Vec2 tried = want;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        /* On a step's edge there is no floor to follow, so the walker goes level. */
        SlideRule rule = walker->on_step_edge ? SLIDE_UNLIFTED : SLIDE_GROUND;
        solver_slide(solver, start, with_z(tried, 0), rule, walker, &move);
        *walls = move.walls;
        if (tries == 0 && step_up(solver, walker, want, move.end, walls)) return true;
        if (!makes_progress(flat(sub(move.end, start)), want)) break;
        if (stand_here(solver, walker, move.end)) return true;
        Outcome outcome = snap_to_ground(solver, walker, move.end, want, false, &normal);
        if (outcome == STANDS) return true;
        if (outcome == FALLS) {
            /* It follows the slope of an edge only while that edge is still under its foot. Otherwise it leaves level.
             */
            Vec3 level = with_z(flat(move.end), start.z);
            bool is_clear = start.z > move.end.z && column_is_free(solver, level, -rise - probe_depth(solver));
            walker->at = is_clear ? level : move.end;
            return false;
        }
        /* What was refused lies beyond a line, so the walker tries going along that line, and then going less far. */
        Vec2 line = flat(cross(sub(start, walker->ground->support), normal));
        bool goes_along = tries % 2 == 0 && !flat_is_zero(line);
        if (!goes_along) want = flat_scale(want, RETRY_SHARE);
        tried = goes_along ? flat_scale(line, flat_dot(line, want) / flat_length2(line)) : want;
    }
    walls->dead_stop = true;
    return true;
}
