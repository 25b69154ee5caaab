#include "solver/guess.h"

/* A slide is very short if it advances less than this, in cm, along the wanted move. That advance is the square of its
 * length over the length of the wanted move. */
#define SHORT_ADVANCE (4 * SLACK)

bool guess_begin(Guess *guess, const Solver *solver, Vec3 from, Vec2 want) {
    const CapsuleQuery *query = solver->query;
    bool is_blocked = false;
    int count = 0;
    for (size_t i = 0; i < query->obstacle_count && count < MAX_PLANES - MAX_GUESSES; i++) {
        const Primitive *obstacle = &query->obstacles[i];
        if (tag_is_round(obstacle->tag) || obstacle->geometry.half_space.normal.z != 0) continue;
        Vec2 normal = flat(obstacle->geometry.half_space.normal);
        double depth = solver->radius - flat_dot(normal, flat(sub(from, obstacle->geometry.half_space.point)));
        guess->obstacles[count] = obstacle;
        guess->half_planes[count++] = (HalfPlane){normal, lesser(depth, 0)};
        is_blocked |= flat_dot(normal, want) < depth - SLACK;
    }
    guess->want = guess->move = want;
    guess->slack = SLACK;
    guess->from = from;
    guess->count = guess->given = count;
    return is_blocked;
}

Plane *guess_add_wall(Guess *guess, const Solver *solver, const Penetration *obstacle, Vec3 way, Vec3 up) {
    const Nearest *nearest = &obstacle->nearest;
    double min_dot = solver->radius - nearest->distance + dot(nearest->normal, way), tilt = nearest->normal.z / up.z;
    if (min_dot > SLACK || nearest->distance <= EPSILON) return NULL; /* standing still would not keep to it */
    min_dot = lesser(min_dot, 0);
    /* Taking `tilt * up` from the normal removes z from the condition, since the end stays on the plane of `up`. */
    Vec2 normal = flat_along(flat(nearest->normal), flat(up), -tilt);
    double size = flat_length(normal);
    if (size < PARALLEL) return NULL;
    HalfPlane half_plane = {flat_scale(normal, 1 / size), (min_dot - tilt * dot(up, way)) / size};
    if (flat_dot(half_plane.normal, flat(way)) >= half_plane.min_dot - EPSILON)
        return NULL; /* it would change nothing */
    Plane *wall = &guess->walls[guess->count - guess->given];
    guess->half_planes[guess->count++] = half_plane;
    *wall = (Plane){{nearest->normal, nearest->point, obstacle->primitive.tag},
                    min_dot,
                    .is_face = is_face_contact(primitive_ref(&obstacle->primitive), nearest->normal)};
    return wall;
}

bool guess_slide(Guess *guess) {
    if (!project_flat(guess->half_planes, guess->count, guess->want, &guess->move)) return false;
    double slide2 = flat_length2(guess->move), wanted2 = flat_length2(guess->want);
    guess->slack = SLACK;
    if (slide2 == wanted2 || square(slide2) > square(SHORT_ADVANCE) * wanted2) return slide2 <= wanted2;
    /* A very short slide could rock between two walls within their slack. It could also rock round an edge or a curve,
     * whose plane is only a tangent. */
    guess->slack = EPSILON;
    for (int i = 0; i < guess->count - guess->given; i++)
        if (!guess->walls[i].is_face) return false;
    return slide2 <= wanted2;
}

static Plane wall_of(const Guess *guess, int index) {
    if (index >= guess->given) return guess->walls[index - guess->given];
    const Primitive *obstacle = guess->obstacles[index];
    Nearest nearest = half_space_nearest(&obstacle->geometry.half_space, guess->from, 0);
    return (Plane){{nearest.normal, nearest.point, obstacle->tag}, guess->half_planes[index].min_dot, .is_face = true};
}

void guess_list_walls(const Guess *guess, Walls *walls) {
    walls_clear(walls);
    if (flat_length2(flat_sub(guess->move, guess->want)) <= square(EPSILON)) return;
    for (int i = 0; i < guess->count; i++) {
        const HalfPlane *half_plane = &guess->half_planes[i];
        if (flat_dot(half_plane->normal, guess->move) >= half_plane->min_dot + EPSILON) continue;
        Plane wall = wall_of(guess, i);
        walls_add(walls, &wall, with_z(guess->want, 0));
        if (walls->normal_count < MAX_WALLS) walls->normals[walls->normal_count++] = half_plane->normal;
    }
}

/* A guess cannot tell whether the capsule is held up or down, since its planes need not touch the capsule where it
 * ends. So it leaves floors, ceilings and what could be a wedge to the full slide. */
static bool fly_by_guess(const Solver *solver, Vec3 from, Vec3 want, Slide *result) {
    Guess guess;
    bool is_blocked = guess_begin(&guess, solver, from, flat(want)), leans = false;
    for (int round = 0; round < MAX_GUESSES; round++, is_blocked = true) {
        if (is_blocked && !guess_slide(&guess)) return false;
        Vec3 way = with_z(guess.move, want.z);
        Penetration obstacle;
        if (!query_deepest(solver->query, add(from, way), solver->height, solver->radius - guess.slack, &obstacle)) {
            slide_clear(result, add(from, way));
            if (is_blocked) guess_list_walls(&guess, &result->walls);
            return !leans || result->walls.count < 2;
        }
        double rise = fabs(obstacle.nearest.normal.z);
        if (rise >= solver->tuning->cos_slope || !guess_add_wall(&guess, solver, &obstacle, way, (Vec3){0, 0, 1}))
            return false;
        leans |= rise > LEAST_SUPPORT;
    }
    return false;
}

void slide_in_air(const Solver *solver, Vec3 from, Vec3 want, Slide *result) {
    if (!fly_by_guess(solver, from, want, result)) solver_slide(solver, from, want, SLIDE_AIR, NULL, result);
}
