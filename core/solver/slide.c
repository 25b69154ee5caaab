#include "solver/slide.h"

#define SAME_SURFACE 0.7 /* the cosine of more than a contact's normal turns by in a sub-step */

enum { MAX_ADVANCES = 8, MAX_HANDOVERS = 4 };

/* Where a move first brings the capsule to the skin of a primitive. */
typedef struct FirstTouch {
    PrimitiveRef primitive;
    double share; /* of the move */
    Nearest nearest;
} FirstTouch;

/* Distance is convex along a line, so going by gap over closing speed never overshoots. */
static FirstTouch advance(const Mover *mover, PrimitiveRef primitive, Vec3 move) {
    FirstTouch first = {primitive, 0};
    for (int i = 1;; i++) {
        first.nearest =
            query_nearest(&mover->query, primitive, along(mover->at, move, first.share), mover->query.height);
        double closing = -dot(first.nearest.normal, move), gap = first.nearest.distance - mover->query.radius;
        if (i == MAX_ADVANCES || gap < EPSILON || closing <= gap) return first;
        first.share += gap / closing;
    }
}

/* Another piece of the surface that was touched at the target, which the move has reached earlier. It has no form if
 * there is none. */
static PrimitiveRef earlier_piece(Mover *mover, const FirstTouch *first, const Nearest *at_target, Vec3 move) {
    CapsuleQuery *query = &mover->query;
    Vec3 at = along(mover->at, move, first->share);
    double least = lesser(first->nearest.distance, query->radius + SLACK) - EPSILON;
    PrimitiveRef piece = {NULL};
    Candidates candidates = query_candidates(query, at, query->height, least, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        if (primitive.tag.owner != first->primitive.tag.owner || tag_is_obstacle(primitive.tag) ||
            tags_match(primitive.tag, first->primitive.tag))
            continue;
        Nearest nearest = query_nearest(query, primitive, at, query->height);
        bool is_behind = dot(at_target->normal, sub(nearest.point, at_target->point)) < EPSILON;
        bool bars_move = nearest.distance + (1 - first->share) * dot(nearest.normal, move) < query->radius - SLACK;
        if (nearest.distance >= least || !is_behind || !bars_move ||
            dot(nearest.normal, at_target->normal) < SAME_SURFACE)
            continue;
        least = nearest.distance;
        piece = primitive;
    }
    return piece;
}

OUT_OF_LINE static Barrier barrier_at_first_touch(Mover *mover, const Penetration *touch, Vec3 move) {
    FirstTouch first = advance(mover, primitive_ref(&touch->primitive), move);
    bool has_pieces = tag_is_triangle(touch->primitive.tag);
    for (int i = 0; has_pieces && i < MAX_HANDOVERS; i++) {
        PrimitiveRef piece = earlier_piece(mover, &first, &touch->nearest, move);
        if (!piece.geometry) break;
        first = advance(mover, piece, move);
    }
    const Nearest *nearest = &first.nearest;
    double least = mover->query.radius - nearest->distance + dot(nearest->normal, move) * first.share;
    return (Barrier){{nearest->normal, nearest->point, first.primitive.tag}, lesser(least, 0)};
}

/* The tangent plane at the target serves if the start is on its free side. If not, the primitive is an edge that the
 * move cuts past, and the plane is taken where the capsule first touches it. Planes of first touch alone would catch on
 * the seams of a wall, and planes at the target alone would hang a pawn on edges. */
Barrier barrier_of(Mover *mover, const Penetration *touch, Vec3 to) {
    const Nearest *nearest = &touch->nearest;
    Vec3 move = sub(to, mover->at);
    double least = mover->query.radius - nearest->distance + dot(nearest->normal, move);
    if (least > SLACK || nearest->distance <= EPSILON) return barrier_at_first_touch(mover, touch, move);
    return (Barrier){{nearest->normal, nearest->point, touch->primitive.tag}, lesser(least, 0)};
}

/* `offsets` is 1 for a move, and 0 for a velocity, to which every wall passes through the origin. */
static Vec2 slide_on_wall(const Wall *walls, int index, double offsets, Vec2 want) {
    Vec2 away = walls[index].away, tangent = {-away.y, away.x}, foot = flat_scale(away, walls[index].least * offsets);
    double low = -INFINITY, high = INFINITY;
    for (int i = 0; i < index; i++) {
        double rate = flat_dot(walls[i].away, tangent), need = walls[i].least * offsets - flat_dot(walls[i].away, foot);
        if (rate > PARALLEL) low = greater(low, need / rate);
        else if (rate < -PARALLEL) high = lesser(high, need / rate);
    }
    return flat_along(foot, tangent, clamp(flat_dot(want, tangent), low, high));
}

Vec2 slide_on_newest_wall(const Walls *walls, Vec2 want) {
    return slide_on_wall(walls->items, walls->count - 1, 1, want);
}

Vec2 walls_clip(const Walls *walls, Vec2 velocity) {
    if (walls->dead_stop) return (Vec2){0, 0};
    Vec2 left = velocity;
    for (int i = 0; i < walls->count; i++)
        if (flat_dot(walls->items[i].away, left) < 0) left = slide_on_wall(walls->items, i, 0, velocity);
    return left;
}

/* The cheapest of the moves that have been offered. */
typedef struct Choice {
    const Barrier *barriers;
    int count;
    Vec3 want;
    double lift_cost;
    Vec3 move;
    double cost;
} Choice;

static void offer(Choice *choice, Vec3 move) {
    for (int i = 0; i < choice->count; i++)
        if (dot(choice->barriers[i].contact.normal, move) < choice->barriers[i].least - EPSILON) return;
    Vec3 push = sub(move, choice->want);
    double cost = flat_length(flat(push)) + choice->lift_cost * fabs(push.z);
    if (cost >= choice->cost) return;
    choice->cost = cost;
    choice->move = move;
}

/* Offers the best point on the crease of the newest barrier and another, and its corners with those before that. */
static void offer_crease(Choice *choice, const Tuning *tuning, int other) {
    const Barrier *a = &choice->barriers[choice->count - 1], *b = &choice->barriers[other];
    Vec3 line = cross(a->contact.normal, b->contact.normal);
    double line2 = length2(line);
    if (line2 < square(EPSILON)) return;
    Vec3 on = scale(along(scale(cross(b->contact.normal, line), a->least), cross(line, a->contact.normal), b->least),
                    1 / line2);
    Vec3 to_want = sub(choice->want, on);
    bool steep = square(line.z) > line2 * square(tuning->sin_slope);
    offer(choice,
          along(on, line, steep ? to_want.z / line.z : flat_dot(flat(to_want), flat(line)) / flat_length2(flat(line))));
    for (int i = 0; i < other; i++) {
        const Barrier *c = &choice->barriers[i];
        double rate = dot(c->contact.normal, line);
        if (fabs(rate) > PARALLEL) offer(choice, along(on, line, (c->least - dot(c->contact.normal, on)) / rate));
    }
}

bool slide_on_newest_barrier(const Tuning *tuning, const Barrier *barriers, int count, Vec3 want, Vec3 *move) {
    Choice choice = {barriers, count, want, 1 / tuning->tan_slope, {0, 0, 0}, INFINITY};
    Vec3 normal = barriers[count - 1].contact.normal;
    double need = barriers[count - 1].least - dot(normal, want);
    if (fabs(normal.z) >= tuning->cos_slope) offer(&choice, raised(want, need / normal.z));
    else offer(&choice, along(want, with_z(flat(normal), 0), need / flat_length2(flat(normal))));
    if (choice.cost == INFINITY)
        for (int other = 0; other < count - 1; other++) offer_crease(&choice, tuning, other);
    *move = choice.move;
    return choice.cost < INFINITY;
}
