#include "crowd/slide_off.h"

#include "movement/recovery.h"

#define PATIENCE 0.3       /* seconds for which each way off is tried */
#define CLIMBING_TIME 0.25 /* the share of its time that counts as hung, while a pawn has a way off */

/* The other pawns that it could come to lie on, each as the sphere, in its own frame, that its lower centre keeps out
 * of.
 */
typedef struct Heads {
    size_t count;
    struct Head {
        Vec3 centre;
        double radius;
    } items[MAX_NEIGHBOURS];
    double top;    /* the height at which the pawn clears them all */
    double widest; /* of their radii */
} Heads;

Vec2 at_least_along(Vec2 move, Vec2 way, double least) {
    if (flat_length2(way) < EPSILON) return move;
    way = flat_scale(way, 1 / flat_length(way));
    return flat_along(move, way, greater(0, least - flat_dot(move, way)));
}

/* Where a wall bars the straight way off another pawn, the way down runs along the wall. */
static Vec2 along_wall(Vec2 downhill, Vec3 normal) {
    Vec2 away = flat(normal), side = {-away.y, away.x};
    if (flat_dot(downhill, away) >= 0 || flat_length2(away) < EPSILON) return downhill;
    return flat_scale(side, flat_dot(downhill, side) < 0 ? -1 : 1);
}

/* After a while each side is tried in turn. If that does not help either, there is no way off, and the pawn comes to
 * rest. */
static Vec2 way_off(Vec2 downhill, const RareState *rare) {
    const double tries = 4;
    const Vec2 aside = {0.28, 0.96};
    double lying_time = rare->lying_time;
    Vec2 way = along_wall(along_wall(downhill, rare->wall.normal), rare->other_wall_normal);
    if (flat_dot(way, downhill) > -EPSILON && flat_dot(way, flat(rare->wall.normal)) > -EPSILON &&
        !flat_is_zero(flat_sub(way, downhill)))
        return way;
    if (lying_time < PATIENCE || lying_time >= (1 + tries) * PATIENCE) return downhill;
    return fmod(lying_time, 2 * PATIENCE) < PATIENCE ? flat_unturn(downhill, aside) : flat_turn(downhill, aside);
}

static void list_heads(const Mover *mover, const Proxy *proxies, const Blockers *near, Heads *heads) {
    heads->count = 0;
    heads->top = mover->at.z;
    heads->widest = 0;
    for (size_t i = 0; i < near->count; i++) {
        const Capsule *capsule = &proxies[near->slots[i]].capsule;
        Vec3 from = query_from_world(&mover->query, capsule->axis.from),
             to = query_from_world(&mover->query, capsule->axis.to);
        struct Head head = {from.z > to.z ? from : to, capsule->radius + mover->query.radius};
        if (head.centre.z + head.radius < mover->at.z - mover->query.radius) continue; /* it is far below */
        heads->items[heads->count++] = head;
        if (length(sub(mover->at, head.centre)) > head.radius + mover->query.radius / 2) continue;
        heads->top = greater(heads->top, head.centre.z + head.radius);
        heads->widest = greater(heads->widest, head.radius);
    }
}

/* How many sub-steps along `way`, over the heads and along walls, bring the pawn to where it is above none of them. It
 * gives up at `most`, or as soon as it is too far over a head to be off it by then. */
static int steps_to_drop(Mover *mover, const Heads *heads, Vec2 way, int most) {
    Vec3 start = mover->at;
    double stride = mover->query.radius * SUBSTEP_ACROSS;
    mover->at.z = heads->top;
    int steps = 0;
    for (bool is_above = true; is_above && steps < most; steps++) {
        Vec3 from = mover->at;
        mover->at = along(from, with_z(way, 0), stride);
        bool is_barred = !push_out(mover, &(Pushers){0}) || length2(sub(mover->at, from)) < square(SKIN);
        double left = greater(most - steps - 2, 0) * stride; /* cm that it can still go */
        is_above = false;
        for (const struct Head *head = heads->items; head < heads->items + heads->count; head++) {
            double apart2 = flat_length2(flat(sub(mover->at, head->centre)));
            is_above |= apart2 < square(head->radius);
            is_barred |= apart2 < square(greater(head->radius - left, 0));
            is_barred |= length2(sub(mover->at, head->centre)) < square(head->radius - SKIN);
        }
        if (is_barred) steps = most;
    }
    mover->at = start;
    return steps < most ? steps : most;
}

/* The shortest way that leads over at most one head to a drop. False if there is none. */
static bool find_way_over(Mover *mover, const Heads *heads, Vec2 *way) {
    static const Vec2 WAYS[] = {{1, 0}, {0.8, 0.6}, {0.6, 0.8}};
    const Vec2 quarter_turn = {0, 1};
    if (heads->top - mover->at.z > mover->query.radius || !mover_fits(mover, with_z(flat(mover->at), heads->top)))
        return false;
    int most = 2 + (int)(2 * heads->widest / (mover->query.radius * SUBSTEP_ACROSS)), fewest = most;
    for (size_t i = 0; i < COUNT_OF(WAYS); i++) {
        Vec2 tried = WAYS[i];
        for (int quarter = 0; quarter < 4; quarter++, tried = flat_turn(tried, quarter_turn)) {
            int steps = steps_to_drop(mover, heads, tried, fewest);
            if (steps < fewest) *way = tried;
            fewest = steps;
        }
    }
    return fewest < most;
}

/* The steepest rise along `way` of the heads that the pawn lies on. A move at that slope keeps clear of them. */
static double slope_over(const Mover *mover, const Heads *heads, Vec2 way) {
    double slope = -INFINITY;
    for (const struct Head *head = heads->items; head < heads->items + heads->count; head++) {
        Vec3 normal = sub(mover->at, head->centre);
        if (normal.z > EPSILON && length(normal) < head->radius + mover->query.radius / 4)
            slope = greater(slope, -flat_dot(way, flat(normal)) / normal.z);
    }
    return slope;
}

double slide_off(Mover *mover, const Proxy *proxies, const Blockers *near, Vec2 downhill, Vec3 *move) {
    PawnState *state = mover->state;
    double step = lesser(SIDESTEP_RATE * state->radius, mover->tuning->max_speed) * mover->dt;
    if (state->rare.lying_time >= PATIENCE && !state_is_hung(state)) {
        Heads heads;
        Vec2 way = {0, 0};
        list_heads(mover, proxies, near, &heads);
        if (find_way_over(mover, &heads, &way)) {
            double slope = slope_over(mover, &heads, way);
            *move = with_z(flat_scale(way, step), move->z);
            if (slope > -0.1) { /* nearer level than this, a fall would not carry it on */
                *move = raised(scale(unit(with_z(way, greater(slope, 0))), step), SKIN);
                state->rise = 0;
            }
            return CLIMBING_TIME;
        }
    }
    Vec2 across = at_least_along(flat(*move), downhill, 0); /* its input cannot take it up another */
    *move = with_z(at_least_along(across, way_off(downhill, &state->rare), step), move->z);
    return 1;
}
