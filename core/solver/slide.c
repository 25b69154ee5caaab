#include "solver/slide.h"

#include "solver/half_planes.h"

/* Of the wanted move: a slide along curved things is good enough once a round adds less than this to it. */
#define SMALL_GAIN 0.2

/* Planes are gathered this many times as far as the wanted move, because a slope makes the real move longer. */
#define REACH_MARGIN 1.1

/* How far, in cm, a capsule that is let down may end from the curved thing that holds it up. */
#define REST_ERROR (SLACK / 100)

enum { MAX_FOUND = 256, MAX_ROUNDS = 10, MAX_SWEEP_ROUNDS = 32 };

typedef struct Planes {
    int count;
    Plane items[MAX_PLANES + 1];
    double reach; /* The planes are valid for any move up to this length, in cm. */
} Planes;

static Plane plane_of(const Solver *solver, PrimitiveRef primitive, const Nearest *nearest, double least) {
    return (Plane){{nearest->normal, nearest->point, primitive.tag},
                   least,
                   is_walkable(solver, nearest->normal) && tag_can_step(primitive.tag),
                   is_face_contact(primitive, nearest->normal)};
}

/* A primitive within reach. */
typedef struct Candidate {
    PrimitiveRef primitive;
    Nearest nearest;
    double rank; /* the lowest is taken first */
} Candidate;

/* Drops those that lie behind the plane, and returns how many are left. */
static size_t drop_hidden(Candidate *found, size_t count, Plane *plane, double distance) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lies_behind(found[i].primitive, &plane->contact)) found[kept++] = found[i];
        else if (found[i].nearest.distance < distance + EPSILON) /* as a wall is to the edge of its top */
            plane->is_face |= is_face_contact(found[i].primitive, plane->contact.normal);
    }
    return kept;
}

static size_t nearest_of(const Candidate *found, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) best = found[i].rank < found[best].rank ? i : best;
    return best;
}

/* Takes the nearest primitive, drops all that lie behind its plane, and goes on until none is left. Where there are too
 * many to hold, the planes are valid only for a shorter move. `floor` is a plane that is known already, or NULL. */
static void gather_planes(const Solver *solver, Vec3 at, double reach, const Plane *floor, Planes *planes) {
    CapsuleQuery *query = solver->query;
    Candidate found[MAX_FOUND];
    size_t count = 0;
    Candidates candidates = query_candidates(query, at, solver->height, solver->radius + reach, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        Candidate *next = &found[count];
        next->primitive = query_primitive(query, candidates.items[i]);
        if (floor && lies_behind(next->primitive, &floor->contact)) continue;
        next->nearest = query_nearest(query, next->primitive, at, solver->height);
        /* Right beside a seam, rounding could put the edge of the next triangle before the face. */
        next->rank = next->nearest.distance - EPSILON * is_face_contact(next->primitive, next->nearest.normal);
        count += next->nearest.distance < solver->radius + reach;
        if (count < MAX_FOUND) continue;
        size_t furthest = 0;
        for (size_t k = 1; k < count; k++)
            if (found[k].nearest.distance > found[furthest].nearest.distance) furthest = k;
        reach = greater(found[furthest].nearest.distance - solver->radius, 0);
        found[furthest] = found[--count];
    }
    planes->count = 0;
    if (floor) planes->items[planes->count++] = *floor;
    while (count > 0) {
        size_t place = nearest_of(found, count);
        Candidate first = found[place];
        found[place] = found[--count];
        double gap = greater(first.nearest.distance - solver->radius, 0);
        if (planes->count == MAX_PLANES) {
            reach = lesser(reach, gap);
            break;
        }
        Plane *plane = &planes->items[planes->count++];
        *plane = plane_of(solver, first.primitive, &first.nearest, -gap);
        count = drop_hidden(found, count, plane, first.nearest.distance);
    }
    planes->reach = reach;
}

/* The search for the best move that keeps to the planes. It lies on at most three of them, so each plane is tried, and
 * then each crease between two, as far as the others leave it free. */
typedef struct Projection {
    const Plane *planes;
    int count;
    Vec3 want;
    SlideRule rule;
    const Tuning *tuning; /* not read by SLIDE_FREE */

    Vec3 move;
    const Plane *active[3]; /* those that it lies on; the rest are NULL */
    Vec2 crease;            /* if it follows a gentle one, that one's way across */
    double shortfall;       /* cm along up that it is off `want` with no floor or ceiling to explain it */
    double cost;
} Projection;

/* Keeps the move if it is the best so far. */
static bool try_move(Projection *best, Vec3 move, double shortfall, const Plane *a, const Plane *b, const Plane *c) {
    Vec3 push = sub(move, best->want);
    double cost = best->rule == SLIDE_FREE ? length2(push) : flat_length2(flat(push));
    if (shortfall > best->shortfall + EPSILON || (shortfall > best->shortfall - EPSILON && cost >= best->cost))
        return false;
    for (const Plane *plane = best->planes; plane < best->planes + best->count; plane++)
        if (dot(plane->contact.normal, move) < plane->min_dot - EPSILON) return false;
    best->move = move;
    best->active[0] = a;
    best->active[1] = b;
    best->active[2] = c;
    best->crease = (Vec2){0, 0};
    best->shortfall = shortfall;
    best->cost = cost;
    return true;
}

static void try_plane(Projection *best, const Plane *plane) {
    Vec3 normal = plane->contact.normal, push;
    double depth = plane->min_dot - dot(normal, best->want);
    if (best->rule == SLIDE_GROUND ? !plane->is_floor : depth <= 0) return;
    if (best->rule == SLIDE_FREE) push = normal;
    else if (fabs(normal.z) >= best->tuning->cos_slope) push = (Vec3){0, 0, 1};
    else push = with_z(flat(normal), 0);
    try_move(best, along(best->want, push, depth / dot(normal, push)), 0, plane, NULL, NULL);
}

static bool can_carry(const Plane *plane) {
    return tag_can_step(plane->contact.tag) && plane->contact.normal.z > LEAST_SUPPORT;
}

/* The line where two planes meet, and the stretch of it that the other planes leave free. */
typedef struct Crease {
    const Plane *a, *b;
    Vec3 point, way;
    double low, high;
    const Plane *low_end, *high_end;
} Crease;

/* It is false if the planes are parallel, or if the others plainly leave none of their crease free. */
static bool find_crease(const Projection *best, const Plane *a, const Plane *b, Crease *crease) {
    Vec3 way = cross(a->contact.normal, b->contact.normal);
    double sine = length(way);
    if (sine < PARALLEL) return false;
    way = scale(way, 1 / sine);
    Vec3 point = along(scale(cross(b->contact.normal, way), a->min_dot), cross(way, a->contact.normal), b->min_dot);
    *crease = (Crease){a, b, scale(point, 1 / sine), way, -INFINITY, INFINITY, NULL, NULL};
    double low_rate = 1;
    for (const Plane *other = best->planes; other < best->planes + best->count; other++) {
        double rate = dot(other->contact.normal, way);
        if (other == a || other == b || fabs(rate) < PARALLEL) continue;
        double place = (other->min_dot - dot(other->contact.normal, crease->point)) / rate;
        if (rate > 0 && place > crease->low) {
            crease->low = place;
            crease->low_end = other;
            low_rate = rate;
        } else if (rate < 0 && place < crease->high) {
            crease->high = place;
            crease->high_end = other;
        }
        if ((crease->low - crease->high) * low_rate > 2 * EPSILON) return false;
    }
    return true;
}

/* The free point of the crease that is nearest to `place` along it. `end` is the plane that stops it there, or NULL. */
static Vec3 point_on(const Crease *crease, double place, const Plane **end) {
    *end = place < crease->low ? crease->low_end : place > crease->high ? crease->high_end : NULL;
    return along(crease->point, crease->way, clamp(place, crease->low, crease->high));
}

static void try_crease(Projection *best, const Crease *crease) {
    const Plane *a = crease->a, *b = crease->b, *end;
    Vec3 way = crease->way, to_want = sub(best->want, crease->point);
    if (best->rule == SLIDE_FREE) {
        Vec3 move = point_on(crease, dot(to_want, way), &end);
        try_move(best, move, 0, a, b, end);
        return;
    }
    /* In the air the crease is followed to the wanted height, or to the bottom of a pit. */
    if (best->rule != SLIDE_GROUND && fabs(way.z) > PARALLEL) {
        Vec3 move = point_on(crease, to_want.z / way.z, &end);
        try_move(best, move, end ? fabs(move.z - best->want.z) : 0, a, b, end);
    }
    if (fabs(way.z) > best->tuning->sin_slope) return;

    /* A gentle crease is like a floor if its planes lean against each other, and like a ceiling if they lean over. */
    Vec3 a_normal = a->contact.normal, b_normal = b->contact.normal;
    double cosine = dot(a_normal, b_normal), cos_slope = best->tuning->cos_slope;
    double a_share = a_normal.z - cosine * b_normal.z, b_share = b_normal.z - cosine * a_normal.z;
    Vec3 move = point_on(crease, flat_dot(flat(to_want), flat(way)) / flat_length2(flat(way)), &end);
    bool is_valid;
    if (best->rule == SLIDE_GROUND)
        is_valid = a->is_floor || b->is_floor || (lesser(a_share, b_share) > 0 && (can_carry(a) || can_carry(b)));
    else if (move.z >= best->want.z)
        is_valid = greater(a_normal.z, b_normal.z) >= cos_slope || lesser(a_share, b_share) > 0;
    else is_valid = lesser(a_normal.z, b_normal.z) <= -cos_slope || greater(a_share, b_share) < 0;
    if (is_valid && try_move(best, move, 0, a, b, end))
        best->crease = flat_scale(flat(way), 1 / flat_length(flat(way)));
}

/* This rules out most creases before the work of finding them. The best move lies on a plane that the move would have
 * crossed otherwise, and on the ground it lies on one that can carry the walker. */
static bool may_follow_crease(const Projection *best, const Plane *a, const Plane *b) {
    Vec3 want = best->want, a_normal = a->contact.normal, b_normal = b->contact.normal;
    double a_depth = a->min_dot - dot(a_normal, want), b_depth = b->min_dot - dot(b_normal, want);
    if (best->rule != SLIDE_GROUND) return greater(a_depth, b_depth) > 0;
    if (a->is_floor && b->is_floor) return true;
    if (a->is_floor) return b_depth * a_normal.z > a_depth * b_normal.z;
    if (b->is_floor) return a_depth * b_normal.z > b_depth * a_normal.z;
    return (can_carry(a) || can_carry(b)) &&
           square(flat_cross(flat(a_normal), flat(b_normal))) <=
               square(best->tuning->sin_slope) * (1 - square(dot(a_normal, b_normal))) + EPSILON;
}

static bool project(Projection *best) {
    const Plane *first = best->planes, *end = first + best->count;
    best->shortfall = best->cost = INFINITY;
    if (best->rule != SLIDE_GROUND && try_move(best, best->want, 0, NULL, NULL, NULL)) return true;
    for (const Plane *plane = first; plane < end; plane++) try_plane(best, plane);
    if (best->cost < INFINITY) return true;
    for (const Plane *b = first + 1; b < end; b++)
        for (const Plane *a = first; a < b; a++) {
            Crease crease;
            if (may_follow_crease(best, a, b) && find_crease(best, a, b, &crease)) try_crease(best, &crease);
        }
    return best->cost < INFINITY;
}

bool project_in_air(const Solver *solver, const Plane *planes, int count, Vec3 want, Vec3 *move) {
    Projection best = {planes, count, want, SLIDE_AIR, solver->tuning};
    bool found = project(&best);
    *move = best.move;
    return found;
}

Vec2 walls_clip(const Walls *walls, Vec2 velocity) {
    if (walls->dead_stop) return (Vec2){0, 0};
    HalfPlane planes[COUNT_OF(walls->normals)];
    for (int i = 0; i < walls->normal_count; i++) planes[i] = (HalfPlane){walls->normals[i], 0};
    Vec2 left;
    /* Rounding must not decide whether any is left. */
    bool is_left = project_flat(planes, walls->normal_count, velocity, &left) && flat_length2(left) > square(EPSILON);
    return is_left ? left : (Vec2){0, 0};
}

void walls_add(Walls *walls, const Plane *plane, Vec3 want) {
    int place = walls->count;
    for (; place > 0 && dot(sub(plane->contact.normal, walls->planes[place - 1].contact.normal), want) < 0; place--)
        if (place < MAX_WALLS) walls->planes[place] = walls->planes[place - 1];
    if (place < MAX_WALLS) walls->planes[place] = *plane;
    walls->count += walls->count < MAX_WALLS;
}

/* Lists the walls that a move ends on. Where more planes meet than it takes to stop the move, it is chance which of
 * them are the active ones, so all count. */
static void list_walls(const Projection *best, Walls *walls) {
    for (const Plane *plane = best->planes; plane < best->planes + best->count; plane++) {
        Vec3 normal = plane->contact.normal;
        bool ends_on_it =
            best->active[1] ? dot(normal, best->move) < plane->min_dot + EPSILON : plane == best->active[0];
        if (!ends_on_it || plane->is_floor || !plane->contact.tag.owner) continue;
        walls_add(walls, plane, best->want);
    }
}

static int count_touched(const Projection *best) {
    int count = 0;
    for (const Plane *plane = best->planes; plane < best->planes + best->count; plane++)
        count += dot(plane->contact.normal, best->move) < plane->min_dot + EPSILON;
    return count;
}

/* Tells what a projection pressed on, and what held it up or down. */
static void fill_result(const Projection *best, Slide *result) {
    Vec3 push = sub(best->move, best->want);
    Walls *walls = &result->walls;
    bool is_deflected = flat_length2(flat(push)) > square(EPSILON);
    walls_clear(walls);
    walls->dead_stop = best->shortfall > EPSILON;
    result->is_held_up = best->rule == SLIDE_GROUND || push.z > EPSILON;
    result->is_held_down = best->rule != SLIDE_GROUND && push.z < -EPSILON;
    result->stands = false;
    for (const Plane *plane = best->planes; result->is_held_up && plane < best->planes + best->count; plane++) {
        Vec3 normal = plane->contact.normal;
        if (!can_carry(plane) || dot(normal, best->move) > plane->min_dot + SLACK) continue;
        if (!result->stands || normal.z > result->support.normal.z) result->support = plane->contact;
        result->stands = true;
    }
    if (best->rule == SLIDE_GROUND && !is_deflected) return;
    list_walls(best, walls);
    if (!is_deflected) return;
    /* In a corner it is chance which crease was followed, so the whole push and the walls are told instead. */
    bool is_corner = best->active[1] && count_touched(best) > 2;
    if (is_corner) walls->normals[walls->normal_count++] = flat_scale(flat(push), 1 / flat_length(flat(push)));
    for (int i = 0; i < walls->count && walls->normal_count < MAX_WALLS && (is_corner || flat_is_zero(best->crease));
         i++) {
        Vec2 normal = flat(walls->planes[i].contact.normal);
        double lean = flat_length(normal);
        if (lean > PARALLEL) walls->normals[walls->normal_count++] = flat_scale(normal, 1 / lean);
    }
    if (is_corner) return;
    /* A crease that follows a sloping floor is not square to its wall's normal, so it is taken for the wall. */
    Vec2 ways[] = {best->crease, {-best->crease.y, best->crease.x}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        double pushed = flat_dot(flat(push), ways[i]);
        if (fabs(pushed) > EPSILON) walls->normals[walls->normal_count++] = flat_scale(ways[i], copysign(1, pushed));
    }
}

/* The share of `move`, which starts `moved` from the centre, that stays within a circle. */
static double share_within(Vec2 moved, Vec2 move, double radius) {
    if (flat_length2(flat_add(moved, move)) <= square(radius + EPSILON)) return 1;
    double outward = flat_dot(moved, move), room = greater(square(radius) - flat_length2(moved), 0);
    return lesser(1, (sqrt(square(outward) + flat_length2(move) * room) - outward) / (flat_length2(move) + VANISHING));
}

/* The plane of the face that the walker stands on, if it is right under its foot. */
static bool plane_under(const Solver *solver, const Walker *walker, Plane *plane) {
    const GroundState *ground = walker->ground;
    GroundHit hit;
    if (!walker->on_face || !triangle_drop_on_face(&ground->face, flat(walker->at), solver->radius, &hit)) return false;
    *plane = (Plane){{hit.normal, hit.point, ground->tag}, 0, true, true};
    return fabs(hit.z - walker->at.z) < EPSILON;
}

/* At an edge or a curve the plane is only a tangent and stops the move early, so the slide is repeated from where it
 * ended. Every round ends at a free place, so the rounds can stop at any time. */
void solver_slide(const Solver *solver, Vec3 from, Vec3 want, SlideRule rule, const Walker *walker, Slide *result) {
    slide_clear(result, from);
    Vec3 moved = {0, 0, 0};
    double reach = REACH_MARGIN * length(want) + SKIN,
           most_across = rule == SLIDE_FREE ? length(want) : flat_length(flat(want));
    double deflection = rule == SLIDE_FREE ? 0 : fabs(want.z) * most_deflection(solver->tuning);
    double most_rise = 0; /* of the normals of the steep things that it has met */
    for (int round = 0; round < MAX_ROUNDS; round++) {
        Planes planes;
        Plane floor;
        bool has_floor = round == 0 && rule == SLIDE_GROUND && plane_under(solver, walker, &floor);
        gather_planes(solver, add(from, moved), lesser(reach, solver->radius), has_floor ? &floor : NULL, &planes);
        for (Plane *plane = planes.items; rule == SLIDE_GROUND && plane < planes.items + planes.count; plane++)
            if (plane->is_floor && !plane->is_face)
                plane->is_floor = plane->contact.point.z <= step_limit(solver, walker, plane->contact.point);
        /* An extra plane, which belongs to no collider, keeps the move from rising. */
        if (rule == SLIDE_UNLIFTED)
            planes.items[planes.count++] =
                (Plane){{.normal = {0, 0, -1}}, lesser(moved.z - greater(want.z, 0), 0), .is_face = true};

        Projection best = {planes.items, planes.count, sub(want, moved), rule, solver->tuning};
        bool is_found = project(&best);
        /* If there is no ground to follow, or only some that leads back, the rest of the move is level. */
        if (rule == SLIDE_GROUND && !(best.cost <= square(flat_length(flat(best.want)) + SMALL_GAIN * most_across))) {
            best.rule = rule = SLIDE_AIR;
            want.z = moved.z;
            best.want.z = 0;
            is_found = project(&best);
        }
        if (!is_found) break;
        fill_result(&best, result);
        double distance = length(best.move), reach_share = distance > planes.reach ? planes.reach / distance : 1;
        bool is_exact = true;
        for (int i = 0; i < 3 && best.active[i]; i++) {
            is_exact &= best.active[i]->is_face;
            if (!best.active[i]->is_floor) most_rise = greater(most_rise, fabs(best.active[i]->contact.normal.z));
        }
        /* Even a wall that is very nearly upright has to turn a fall aside a little, or it would stop it. */
        double furthest = most_across + deflection * lesser(1, most_rise / LEAST_SUPPORT);
        double speed_share = share_within(flat(moved), flat(best.move), furthest);
        moved = along(moved, best.move, lesser(reach_share, speed_share));
        if (lesser(reach_share, speed_share) < 1) {
            result->is_held_up = result->is_held_down = result->stands = false;
            if (speed_share <= reach_share) break;
            reach *= 2;
            continue;
        }

        if (rule == SLIDE_GROUND && best.cost < square(EPSILON)) break;
        /* A capsule that is let down has to end on what holds it up. A curved thing falls away from its plane by the
         * square of the move, so that must be short. */
        if (result->is_held_up && flat_is_zero(flat(want)) ? square(distance) < solver->radius * REST_ERROR
                                                           : is_exact || distance < SMALL_GAIN * length(want))
            break;
        reach = lesser(reach, REACH_MARGIN * length(sub(want, moved)) + SKIN);
    }
    result->end = add(from, moved);
}

/* Goes as far as the nearest plane again and again, which never overshoots. */
double solver_sweep(const Solver *solver, Vec3 from, Vec3 way, Contact *contact) {
    double distance = length(way), share = 0, longest = greater(solver->radius, distance / 8), reach = longest;
    *contact = (Contact){0};
    for (int round = 0; round < MAX_SWEEP_ROUNDS; round++) {
        Planes planes;
        gather_planes(solver, along(from, way, share), lesser(reach, distance * (1 - share)) + SLACK, NULL, &planes);
        double advance = lesser(1 - share, planes.reach / (distance + VANISHING));
        const Plane *first = NULL;
        for (const Plane *plane = planes.items; plane < planes.items + planes.count; plane++) {
            double closing = -dot(plane->contact.normal, way);
            if (closing * advance <= EPSILON - plane->min_dot) continue;
            advance = -plane->min_dot / closing;
            first = plane;
        }
        if (!first && advance == 1 - share) return 1;
        share += advance;
        reach = first ? 2 * advance * distance : longest;
        if (first) *contact = first->contact;
        if (first && square(advance * distance) < solver->radius * EPSILON) break;
    }
    return share;
}
