/* The move from which a script builds movement of its own: a plain sweep and slide that knows nothing of floors. */
#include "movement/movement.h"
#include "solver/recovery.h"

enum { MAX_RETREATS = 16, MAX_ADVANCES = 16, MAX_SLIDES = 5 };

/* The share of `step` at which the capsule first comes to the skin of a primitive that it touches at `limit`. Distance
 * is convex along a line, so going by gap over closing speed never overshoots. */
static double first_touch(const Mover *mover, const Penetration *touch, Vec3 step, double limit, Nearest *nearest) {
    double share = 0;
    for (int i = 0; i < MAX_ADVANCES; i++) {
        *nearest = query_nearest(&mover->query, primitive_ref(&touch->primitive), along(mover->at, step, share),
                                 mover->query.height);
        double gap = nearest->distance - mover->query.radius, closing = -dot(nearest->normal, step);
        if (gap < EPSILON || closing <= 0) break;
        share = lesser(share + gap / closing, limit);
    }
    return share;
}

/* A sweep can stop on a triangle's edge with the capsule less than SLACK into a flush neighbour, which is then what
 * stops it. */
static bool finds_flush_neighbour(Mover *mover, Vec3 at, Penetration *touch) {
    CapsuleQuery *query = &mover->query;
    Vec3 normal = touch->nearest.normal;
    double least = lesser(query->radius, touch->nearest.distance) - EPSILON;
    bool found = false;
    Candidates candidates = query_candidates(query, at, query->height, query->radius, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        Nearest nearest = query_nearest(query, primitive, at, query->height);
        if (nearest.distance >= least || dot(nearest.normal, normal) < 1 - 2 * SLACK / query->radius) continue;
        least = nearest.distance;
        *touch = (Penetration){nearest, primitive_copy(primitive)};
        found = true;
    }
    return found;
}

/* The share of a sub-step that is free. */
static double free_share(Mover *mover, Vec3 step, Contact *contact) {
    double share = 1;
    Penetration touch;
    bool is_barred = mover_penetration(mover, add(mover->at, step), &touch);
    for (int retreats = 0; is_barred; retreats++) {
        share = first_touch(mover, &touch, step, share, &touch.nearest);
        *contact = (Contact){touch.nearest.normal, touch.nearest.point, touch.primitive.tag};
        if (retreats == MAX_RETREATS) return 0;
        Vec3 at = along(mover->at, step, share);
        is_barred = finds_flush_neighbour(mover, at, &touch) || (share > 0 && mover_penetration(mover, at, &touch));
    }
    return share;
}

/* Moves along `way` until something stops the pawn, and returns the share of it that was covered. */
static double sweep(Mover *mover, Vec3 way, Contact *contact) {
    int count = 1 + (int)(length(way) / (mover->query.radius * SUBSTEP_ACROSS));
    Vec3 start = mover->at, step = scale(way, 1.0 / count);
    for (int i = 0; i < count; i++) {
        double share = free_share(mover, step, contact);
        if (share < 1) {
            mover->at = along(mover->at, step, share);
            return (i + share) / count;
        }
        mover->at = along(start, way, (double)(i + 1) / count);
    }
    return 1;
}

/* What is left of `want` along the newest plane, or along its crease with another, so that it goes into none. */
static Vec3 along_planes(const Vec3 *normals, int count, Vec3 want) {
    Vec3 newest = normals[count - 1];
    for (int other = count - 1; other >= 0; other--) {
        Vec3 crease = cross(newest, normals[other]), way = along(want, newest, -dot(want, newest));
        if (length2(crease) > square(EPSILON)) way = scale(crease, dot(want, crease) / length2(crease));
        bool is_free = true;
        for (int i = 0; i < count; i++) is_free &= dot(way, normals[i]) >= -EPSILON;
        if (is_free) return way;
    }
    return (Vec3){0, 0, 0};
}

static void note_hit(Mover *mover, const Contact *contact, double share, double distance) {
    PawnState *state = mover->state;
    *mover->report = (Report){.events = DID_HIT,
                              .hit = *contact,
                              .hit_feet = raised(mover->at, -state->radius),
                              .hit_fraction = share,
                              .hit_distance = share * distance};
    if (is_walkable(mover, contact->normal) && tag_can_step(contact->tag)) return;
    state->flags |= PAWN_TOUCHING;
    state->rare.wall = *contact;
    state->rare.other_wall_normal = contact->normal;
}

bool movement_move_by(Mover *mover, Vec3 delta, bool slides) {
    double distance = length(delta), longest = LONGEST_MOVE * mover->state->radius;
    double allowed = distance > longest ? longest / distance : 1;
    Vec3 want = scale(delta, allowed), way = want, normals[MAX_SLIDES];
    mover->query.pace = want;
    state_forget_walls(mover->state);
    /* A pawn that was set down on a floor is within its skin of it. */
    push_out(mover, &(Pushers){0});
    int hits = 0;
    while (hits < MAX_SLIDES && length2(way) >= square(LEAST_MOVE)) {
        Contact contact = {0};
        double share = sweep(mover, way, &contact);
        if (share == 1) break;
        if (hits == 0) note_hit(mover, &contact, share * allowed, distance);
        normals[hits++] = contact.normal;
        if (!slides) break;
        want = scale(want, 1 - share);
        way = along_planes(normals, hits, want);
    }
    mover_store(mover, 0);
    return hits > 0;
}
