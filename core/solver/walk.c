#include "solver/walk.h"

#include "solver/half_planes.h"

/* A step's probe moves ahead until the edge under it leans no more than this share of the steepest walkable slope. */
#define WELL_WALKABLE 0.95

/* A wall stands in the way of that probe if the cosine between them is above this. Otherwise it is a side wall. */
#define FACING 0.8

/* A bend downward is no step if the cosine by which the foot turns is above this. */
#define GENTLE_BEND 0.9

/* A walker with no input keeps its place on an edge if it would slide less than this share of its radius. */
#define SHORT_SLIDE (1.0 / 16)

/* A move that was refused is tried again at this share of its length. */
#define RETRY_SHARE 0.25

enum { MAX_STEP_PROBES = 8, MAX_TRIES = 4 };

/* A place where the foot rests on one walkable contact. */
typedef struct Floor {
    GroundHit hit;
    Primitive primitive;
} Floor;

/* cm below a capsule at which a floor or a wedge still carries it. */
static double probe_depth(const Solver *solver) { return lesser(5 * SKIN, solver->radius / 8); }

/* A deflected move has to end nearer to its goal than it began. Then the walker can never go round in a circle. */
static bool makes_progress(Vec2 move, Vec2 want) {
    return flat_length2(move) >= square(LEAST_MOVE) && 2 * flat_dot(move, want) > flat_length2(move);
}

/* Whether a foot that rests on a triangle's edge is inside another triangle of the same plane. */
static bool is_on_seam(const Solver *solver, Candidates candidates, const Triangle *triangle, Vec3 foot) {
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef other = query_primitive(solver->query, candidates.items[i]);
        if (tag_is_triangle(other.tag) && dot(other.geometry->triangle.normal, triangle->normal) > 1 - EPSILON &&
            query_nearest(solver->query, other, foot, 0).distance < solver->radius - EPSILON)
            return true;
    }
    return false;
}

/* The highest floor at `at` that the foot's centre rests on between two heights. Walls are not looked at. `last` is the
 * face that the walker stood on, or NULL. Its plane comes before all else, so that it makes no difference into how many
 * triangles a floor is cut. */
static bool find_floor(const Solver *solver, Vec2 at, double low, double high, const Triangle *last, Floor *floor) {
    CapsuleQuery *query = solver->query;
    Candidates candidates =
        query_candidates(query, with_z(at, low), high - low, solver->radius, solver->tuning->cos_slope);
    PrimitiveRef best = {NULL};
    floor->hit.z = low;
    size_t missed = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        const Triangle *face = &primitive.geometry->triangle;
        bool is_round = tag_is_round(primitive.tag);
        GroundHit hit;
        if (!tag_can_step(primitive.tag) || (!is_round && !is_walkable(solver, face->normal))) continue;
        if (is_round || !triangle_drop_on_face(face, at, solver->radius, &hit)) {
            int32_t candidate = candidates.items[i];
            candidates.items[i] = candidates.items[missed];
            candidates.items[missed++] = candidate;
            continue;
        }
        if (hit.z <= low || hit.z > high) continue;
        if (last && dot(last->normal, face->normal) > 1 - EPSILON &&
            fabs(triangle_plane_rest(last, at, solver->radius) - hit.z) < EPSILON) {
            *floor = (Floor){hit, primitive_copy(primitive)};
            return true;
        }
        if (hit.z <= floor->hit.z) continue;
        floor->hit = hit;
        best = primitive;
    }
    /* Edges cost more than faces, and only those of a triangle whose plane is higher can matter. */
    for (size_t i = 0; i < missed; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        GroundHit hit;
        if (!tag_is_round(primitive.tag) &&
            triangle_plane_rest(&primitive.geometry->triangle, at, solver->radius) <= floor->hit.z + EPSILON)
            continue;
        if (!query_drop(query, primitive, at, &hit) || hit.z > high) continue;
        /* Of two faces that share an edge, the one that the foot is rolling toward counts. */
        bool is_ahead = best.geometry && tag_is_triangle(best.tag) && tag_is_triangle(primitive.tag) &&
                        flat_dot(flat(sub(primitive.geometry->triangle.normal, best.geometry->triangle.normal)),
                                 flat(hit.normal)) > EPSILON;
        if (hit.z <= floor->hit.z + (is_ahead && !floor->hit.on_face ? -EPSILON : EPSILON)) continue;
        if (!is_walkable(solver, hit.normal)) continue;
        if (tag_is_triangle(primitive.tag) &&
            is_on_seam(solver, candidates, &primitive.geometry->triangle, with_z(at, hit.z)))
            continue;
        floor->hit = hit;
        best = primitive;
    }
    if (best.geometry) floor->primitive = primitive_copy(best);
    return best.geometry != NULL;
}

double floor_height(const Solver *solver, Vec2 at, double low, double high) {
    Floor floor;
    return find_floor(solver, at, low, high, NULL, &floor) ? floor.hit.z : low;
}

/* Ledges are measured from contact to contact. A smooth bend always passes: there the walker starts above the tangent
 * plane of a floor that rises, or below that of one that falls. */
static bool is_within_a_step(const Solver *solver, const Walker *walker, Vec2 at, const GroundHit *hit) {
    Vec3 point = hit->point;
    double above_plane = dot(hit->normal, sub(walker->at, with_z(at, hit->z)));
    if (point.z > step_limit(solver, walker, point)) return above_plane >= -2 * SLACK;
    /* The slope of either floor may explain some of the way down. */
    Vec3 way = sub(point, walker->ground->floor);
    double by_new_slope = hit->on_face ? -flat_dot(flat(hit->normal), flat(way)) / hit->normal.z : 0;
    double lowest = walker->ground->floor.z + lesser(lesser(0, by_new_slope), slope_rise_to(walker, point)) -
                    solver->tuning->step_down;
    if (point.z >= lowest - SLACK || above_plane <= 2 * SLACK) return true;
    /* Rough ground bends several times in one sub-step, though the foot hardly turns. */
    Vec3 before = scale(sub(walker->at, walker->ground->support), 1 / solver->radius);
    double flatness = lesser(before.z, hit->normal.z), run = flat_length(flat_sub(at, flat(walker->at)));
    return dot(before, hit->normal) > GENTLE_BEND &&
           (walker->at.z - hit->z) * flatness <= run * sqrt(greater(0, 1 - square(flatness)));
}

static bool find_floor_in_reach(const Solver *solver, const Walker *walker, Vec2 at, double low, double high,
                                const Triangle *last, Floor *floor) {
    return find_floor(solver, at, low, high, last, floor) && is_within_a_step(solver, walker, at, &floor->hit);
}

static void note_floor(Walker *walker, const Floor *floor) {
    GroundState *ground = walker->ground;
    Vec3 normal = tag_is_round(floor->primitive.tag) ? floor->hit.normal : floor->primitive.geometry.triangle.normal;
    ground->floor = floor->hit.point;
    ground->gradient = flat_scale(flat(normal), -1 / normal.z);
    if (floor->hit.on_face) ground->face = floor->primitive.geometry.triangle;
    walker->on_face = floor->hit.on_face;
}

static void stand_on_floor(Walker *walker, Vec2 at, const Floor *floor) {
    note_floor(walker, floor);
    walker->ground->support = floor->hit.point;
    walker->ground->tag = floor->primitive.tag;
    walker->on_step_edge = false;
    walker->at = with_z(at, floor->hit.z);
}

void stand_on_contact(Walker *walker, const Contact *contact) {
    GroundState *ground = walker->ground;
    ground->floor = ground->support = contact->point;
    ground->gradient = (Vec2){0, 0};
    ground->tag = contact->tag;
    walker->on_face = walker->on_step_edge = false;
}

/* What a walker would find at a place on the floor. */
typedef struct Place {
    Vec3 at;
    Floor floor; /* without its primitive, if that is the face that the walker stands on already */
    bool is_on_same_face;
    Penetration obstacle; /* if it is blocked */
} Place;

typedef enum Finding { NO_FLOOR, BLOCKED, FREE } Finding;

/* Looks for a floor at `at`, and for what is more than `slack` inside the skin there. `rise` is the most that a slope
 * could have raised or lowered the walker from `z`. The face that it stands on is tried first, and then the highest
 * floor. */
static Finding look_at_place(const Solver *solver, const Walker *walker, Vec2 at, double z, double rise, double slack,
                             Place *place) {
    Floor *floor = &place->floor;
    for (const Triangle *last = walker->on_face ? &walker->ground->face : NULL;; last = NULL) {
        place->is_on_same_face = last && triangle_drop_on_face(last, at, solver->radius, &floor->hit) &&
                                 fabs(floor->hit.z - z) < rise + SLACK;
        if (!place->is_on_same_face &&
            !find_floor_in_reach(solver, walker, at, z - rise - SLACK, z + rise + SLACK, last, floor))
            return NO_FLOOR;
        place->at = with_z(at, floor->hit.z);
        if (!query_deepest(solver->query, place->at, solver->height, solver->radius - slack, &place->obstacle))
            return FREE;
        if (!last || !is_walkable(solver, place->obstacle.nearest.normal)) return BLOCKED;
    }
}

static void stand_at_place(Walker *walker, const Place *place) {
    if (!place->is_on_same_face) stand_on_floor(walker, flat(place->at), &place->floor);
    walker->ground->floor = walker->ground->support = place->floor.hit.point;
    walker->at = place->at;
}

/* Stands on a floor that is right under the walker's foot, if there is one. */
static bool stand_here(const Solver *solver, Walker *walker, Vec3 at) {
    Place place;
    if (look_at_place(solver, walker, flat(at), at.z, SLACK, SLACK, &place) != FREE) return false;
    stand_at_place(walker, &place);
    return true;
}

/* Stands where a slide downward has ended. */
static void stand_after(const Solver *solver, Walker *walker, const Slide *descent) {
    walker->at = descent->end;
    stand_on_contact(walker, &descent->support);
    if (is_walkable(solver, descent->support.normal)) stand_here(solver, walker, walker->at);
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

/* Whether the capsule can go straight up or down by `rise`, which one test of a taller capsule tells. */
static bool column_is_free(const Solver *solver, Vec3 at, double rise) {
    Solver taller = *solver;
    taller.height += fabs(rise);
    return solver_fits(&taller, raised(at, lesser(rise, 0)));
}

static Vec3 sweep_up(const Solver *solver, Vec3 at, double rise) {
    Contact ceiling;
    if (rise <= 0) return at;
    return raised(at, column_is_free(solver, at, rise) ? rise
                                                       : rise * solver_sweep(solver, at, (Vec3){0, 0, rise}, &ceiling));
}

/* Lets the foot straight down from `at`, to `low` at most, and tells the first thing that it comes to rest on. Of two
 * at once the flatter counts. What it only brushes, as it does a wall beside it, does not stop it. */
static bool sweep_foot_down(const Solver *solver, Vec3 at, double low, double *z, Contact *contact) {
    CapsuleQuery *query = solver->query;
    Candidates candidates = query_candidates(query, with_z(flat(at), low), greater(at.z - low, 0), solver->radius, 0);
    *contact = (Contact){0};
    *z = low;
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        GroundHit hit;
        if (!query_drop(query, primitive, flat(at), &hit)) continue;
        double height = lesser(hit.z, at.z);
        if (height < *z + (hit.normal.z > contact->normal.z ? -EPSILON : EPSILON) || height <= low) continue;
        if (hit.z > at.z || !is_walkable(solver, hit.normal)) {
            double now = query_nearest(query, primitive, at, 0).distance;
            double least = query_nearest(query, primitive, with_z(flat(at), low), at.z - low).distance;
            if (least > lesser(solver->radius - 2 * SLACK, now - EPSILON)) continue;
        }
        *z = height;
        *contact = (Contact){hit.normal, hit.point, primitive.tag};
    }
    return contact->tag.owner != 0;
}

static bool opposes(Vec3 normal, Vec2 ahead) {
    return -flat_dot(flat(normal), ahead) > FACING * flat_length(flat(normal));
}

/* A steep contact is a step if there is a place to stand on top of it. To find one, the foot alone is lifted to the
 * highest step, moved ahead and let down, until it comes to a floor. This one rule covers kerbs, bevels, logs and
 * stacked blocks. `top` is the height of the foot's centre on that floor. */
static bool find_step(const Solver *solver, const Walker *walker, Vec3 at, const Plane *step, double *top) {
    Contact contact = step->contact;
    /* An upright wall touches the whole height of the capsule, and it is the foot that has to get over it. */
    if (contact.normal.z < LEAST_SUPPORT) contact.point.z = lesser(contact.point.z, at.z);
    double limit = step_limit(solver, walker, contact.point), radius = solver->radius;
    double sine = flat_length(flat(contact.normal));
    if (!tag_can_step(contact.tag) || contact.point.z > limit || contact.normal.z < -LEAST_SUPPORT || sine < EPSILON)
        return false;
    Vec2 ahead = flat_scale(flat(contact.normal), -1 / sine);
    Solver foot = *solver;
    foot.height = 0;
    Vec3 above = with_z(flat(at), lesser(limit + radius, at.z + solver->height));
    above = sweep_up(&foot, above, limit + radius - above.z);
    double lowest = at.z - SLACK, gap = greater(0, dot(contact.normal, sub(at, contact.point)) - radius);

    for (int probe = 0; probe < MAX_STEP_PROBES; probe++) {
        double roll = radius * (flat_length(flat(contact.normal)) - WELL_WALKABLE * solver->tuning->sin_slope);
        /* An edge only has to be rolled under the foot. A slope is followed in longer strides. */
        bool is_slope = probe > 0 || (step->is_face && contact.normal.z > LEAST_SUPPORT);
        Vec3 stride = with_z(flat_scale(ahead, is_slope ? greater(roll, radius / 2) : greater(roll, 0) + gap), 0);
        Penetration wall;
        if (!solver_penetration(&foot, add(above, stride), &wall)) {
            above = add(above, stride);
        } else {
            if (opposes(wall.nearest.normal, ahead) && wall.nearest.normal.z > -solver->tuning->cos_slope) return false;
            Slide across;
            slide_in_air(&foot, above, stride, &across);
            above = across.end;
        }

        if (!sweep_foot_down(&foot, above, lowest, top, &contact)) return false;
        if (!tag_can_step(contact.tag) || contact.point.z > limit) return false;
        bool is_past_top = flat_dot(flat(contact.normal), ahead) > 0;
        if (is_walkable(solver, contact.normal) || is_past_top) {
            bool is_cramped =
                solver_penetration(solver, with_z(flat(above), *top), &wall) &&
                (opposes(wall.nearest.normal, ahead) || wall.nearest.normal.z < -solver->tuning->cos_slope);
            if (is_past_top && !is_walkable(solver, contact.normal)) *top = above.z;
            return !is_cramped;
        }
        lowest = greater(lowest, *top - SLACK);
    }
    return false;
}

typedef enum Outcome { STANDS, FALLS, IS_REFUSED } Outcome;

static Outcome stand_on_step_edge(Walker *walker, Vec3 at, const Contact *contact) {
    walker->at = at;
    walker->ground->support = contact->point;
    walker->ground->tag = contact->tag;
    walker->on_face = false;
    walker->on_step_edge = true;
    return STANDS;
}

/* Lets the walker down from `end`, where its move across has brought it. It is changed only if it stands. If the
 * move is refused, `normal` is that of what it came down on. */
static Outcome snap_to_ground(const Solver *solver, Walker *walker, Vec3 end, Vec2 want, bool has_stepped,
                              Vec3 *normal) {
    const Tuning *tuning = solver->tuning;
    Vec2 at = flat(end);
    double slope_drop = flat_length(want) * tuning->tan_slope + probe_depth(solver);
    double low = lesser(lesser(walker->ground->floor.z + solver->radius * tuning->cos_slope, walker->at.z), end.z) -
                 tuning->step_down - slope_drop;

    Floor floor;
    bool has_floor = find_floor_in_reach(solver, walker, at, low, end.z + 2 * SLACK / tuning->cos_slope, NULL, &floor);
    if (has_floor && column_is_free(solver, end, floor.hit.z - end.z)) {
        stand_on_floor(walker, at, &floor);
        return STANDS;
    }

    /* Something other than a plain floor is under it, or nothing is. */
    Contact contact;
    Vec3 rest = end;
    if (!sweep_foot_down(solver, end, low, &rest.z, &contact)) return FALLS;
    *normal = contact.normal;
    bool can_step = tag_can_step(contact.tag),
         is_too_high = contact.point.z > step_limit(solver, walker, contact.point);
    if (can_step && is_walkable(solver, contact.normal)) {
        if (!is_within_a_step(solver, walker, at, &(GroundHit){rest.z, contact.normal, contact.point}))
            return is_too_high ? IS_REFUSED : FALLS;
        stand_after(solver, walker, &(Slide){.end = rest, .support = contact});
        return STANDS;
    }
    if (has_stepped) {
        if (!can_step || is_too_high) return IS_REFUSED;
        if (has_floor) note_floor(walker, &floor);
        return stand_on_step_edge(walker, rest, &contact);
    }
    bool is_leaving = flat_dot(flat(contact.normal), want) > 0;
    if (can_step && has_floor && (is_leaving || walker->on_step_edge))
        return stand_on_step_edge(walker, rest, &contact);

    /* It would slide from here, so this looks a short way ahead. A slide that ends in a wedge is part of the walk. One
     * that undoes the move is not begun, or the walker would fall and land on one spot for ever. */
    Slide descent;
    solver_slide(solver, rest, (Vec3){0, 0, -solver->radius * SUBSTEP_UP}, SLIDE_AIR, NULL, &descent);
    if (!descent.is_held_up) return FALLS;
    Vec2 net = flat(sub(descent.end, walker->at));
    if (!flat_is_zero(want) && flat_dot(net, want) <= 0)
        return can_step && descent.stands && walker->on_step_edge ? stand_on_step_edge(walker, rest, &contact)
                                                                  : IS_REFUSED;
    if (!descent.stands) return FALLS;
    GroundHit landing = {descent.end.z, descent.support.normal, descent.support.point};
    bool is_in_reach = is_walkable(solver, landing.normal)
                           ? is_within_a_step(solver, walker, flat(descent.end), &landing)
                           : landing.z >= walker->at.z - tuning->step_down - slope_drop;
    if (!is_in_reach) return FALLS;
    if (flat_length(net) <= flat_length(want) + SKIN) {
        stand_after(solver, walker, &descent);
        return STANDS;
    }
    return can_step && (walker->on_step_edge || !flat_is_zero(want) || flat_length(net) < solver->radius * SHORT_SLIDE)
               ? stand_on_step_edge(walker, rest, &contact)
               : FALLS;
}

/* The one alternative to a slide along a wall is to go up, across and down. It wins if it ends nearer to the goal
 * than that slide, which ended at `blocked` and pressed on `walls`. */
static bool step_up(const Solver *solver, Walker *walker, Vec2 want, Vec3 blocked, Walls *walls) {
    Vec2 goal = flat_add(flat(walker->at), want);
    for (int i = 0; i < walls->count; i++) {
        const Plane *wall = &walls->planes[i];
        double top;
        if (wall->is_high || !tag_can_step(wall->contact.tag) || flat_dot(flat(wall->contact.normal), want) >= 0)
            continue;
        if (!find_step(solver, walker, blocked, wall, &top)) {
            /* The edge that carries it has been found to be a step already, and must not cease to be one halfway up. */
            Vec3 point = wall->contact.point;
            if (!walker->on_step_edge || wall->is_face ||
                length(sub(point, walker->ground->support)) > 2 * flat_length(want))
                continue;
            top = point.z + solver->radius;
        }
        Slide across;
        slide_in_air(solver, sweep_up(solver, walker->at, top - walker->at.z), with_z(want, 0), &across);
        double left = flat_length(flat_sub(goal, flat(across.end)));
        if (left >= flat_length(flat_sub(goal, flat(blocked))) - LEAST_MOVE) continue;
        if (snap_to_ground(solver, walker, across.end, want, true, &(Vec3){0, 0, 0}) != STANDS) continue;
        *walls = across.walls;
        return true;
    }
    return false;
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

/* Whether the obstacle itself is where a foot would be over the highest step. That spares the probes for one. */
static bool is_high_wall(const Solver *solver, const Walker *walker, const Penetration *obstacle) {
    Vec3 point = obstacle->nearest.point;
    if (!tag_is_triangle(obstacle->primitive.tag)) return false;
    point.z = step_limit(solver, walker, point) + solver->radius;
    return query_nearest(solver->query, primitive_ref(&obstacle->primitive), point, 0).distance < solver->radius / 4;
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
            if (walker->on_step_edge || flat_is_zero(want) || !project_flat(guess.half_planes, guess.count, want, &move))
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
