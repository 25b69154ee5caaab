#include "solver/walk.h"

#include "solver/half_planes.h"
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

/* The walls that a guess knows of, each also as the half-plane that it leaves of the floor. */
typedef struct Guess {
    int count;
    Plane walls[MAX_PLANES];
    HalfPlane half_planes[MAX_PLANES];
} Guess;

/* Lists the upright half-spaces among the obstacles, and returns whether one of them is in the way. */
static bool guess_from_half_spaces(const Solver *solver, Vec3 from, Vec2 want, Guess *guess) {
    const CapsuleQuery *query = solver->query;
    bool is_blocked = false;
    guess->count = 0;
    for (size_t i = 0; i < query->obstacle_count && guess->count < MAX_PLANES - MAX_GUESSES; i++) {
        const Primitive *obstacle = &query->obstacles[i];
        if (tag_is_round(obstacle->tag) || obstacle->geometry.half_space.normal.z != 0) continue;
        const Plane *wall = &guess->walls[guess->count];
        guess->walls[guess->count] = plane_of_half_space(solver, obstacle, from);
        guess->half_planes[guess->count++] = (HalfPlane){flat(wall->contact.normal), wall->min_dot};
        is_blocked |= flat_dot(flat(wall->contact.normal), want) < wall->min_dot - SLACK;
    }
    return is_blocked;
}

/* Adds what blocks the place. Its half-plane ends where it meets the plane of the floor there. */
static bool guess_add_obstacle(const Solver *solver, const Walker *walker, const Place *place, Guess *guess) {
    Plane *wall = &guess->walls[guess->count];
    Vec3 way = sub(place->at, walker->at), floor = place->floor.hit.normal;
    if (!plane_of_obstacle(solver, &place->obstacle, way, wall)) return false;
    wall->is_floor = false;
    wall->is_high = is_high_wall(solver, walker, &place->obstacle);
    double tilt = wall->contact.normal.z / floor.z;
    Vec2 normal = flat_along(flat(wall->contact.normal), flat(floor), -tilt);
    double size = flat_length(normal);
    if (size < PARALLEL) return false;
    guess->half_planes[guess->count++] =
        (HalfPlane){flat_scale(normal, 1 / size), (wall->min_dot - tilt * dot(floor, way)) / size};
    return true;
}

/* Lists the walls that the move ends on, and returns whether all of them are faces. */
static bool guess_list_walls(const Guess *guess, Vec2 move, Vec2 want, Walls *walls) {
    Vec2 push = flat_sub(move, want);
    bool are_faces = true;
    walls_clear(walls);
    if (flat_length2(push) <= square(EPSILON)) return true;
    walls->normals[walls->normal_count++] = flat_scale(push, 1 / flat_length(push));
    for (int i = 0; i < guess->count; i++) {
        if (flat_dot(guess->half_planes[i].normal, move) >= guess->half_planes[i].min_dot + EPSILON) continue;
        walls_add(walls, &guess->walls[i], with_z(want, 0));
        are_faces &= guess->walls[i].is_face;
    }
    return are_faces;
}

/* Most sub-steps end on a floor, and meet nothing or only one or two walls. So this tries the place where the move
 * would end. If that is blocked, it slides along all that it has met so far, and tries again. */
static bool walk_by_guess(const Solver *solver, Walker *walker, Vec2 want, double rise, Walls *walls) {
    Vec3 from = walker->at;
    Guess guess;
    bool is_blocked = guess_from_half_spaces(solver, from, want, &guess);
    for (int round = 0; round < MAX_GUESSES; round++, is_blocked = true) {
        Vec2 move = want;
        double slack = SLACK;
        if (is_blocked) {
            if (walker->on_step_edge || flat_is_zero(want) ||
                !project_flat(guess.half_planes, guess.count, want, &move))
                return false;
            if (flat_length2(move) < square(LEAST_MOVE)) {
                /* The plane of an edge or a curve is only a tangent, so there may be a way round. */
                if (!guess_list_walls(&guess, move, want, walls)) return false;
                walls->dead_stop = true;
                step_up(solver, walker, want, from, walls);
                return true;
            }
            if (!makes_progress(move, want) || flat_length2(move) > flat_length2(want)) return false;
            if (is_short_slide(flat_length2(move), flat_length2(want))) slack = EPSILON;
        }
        Place place;
        Finding finding = look_at_place(solver, walker, flat_add(flat(from), move), from.z, rise, slack, &place);
        if (finding == FREE) {
            if (is_blocked) guess_list_walls(&guess, move, want, walls);
            if (!walls->count || !step_up(solver, walker, want, place.at, walls)) stand_at_place(walker, &place);
            return true;
        }
        if (finding == NO_FLOOR || !guess_add_obstacle(solver, walker, &place, &guess)) return false;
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
