#include "solver/stance.h"

#include "solver/seam.h"

#define CEILING 0.25 /* the sine by which a face leans over, from which it is no wall to slide along */

enum { MAX_LIFTS = 6 };

static void carry_on(Stance *stance, const GroundHit *rest, PrimitiveTag tag) {
    stance->support = (Contact){rest->normal, rest->point, tag};
    stance->at.z = rest->z;
    stance->carried = true;
}

static inline void go_to_floor(Mover *mover, Vec2 at, Stance *stance) {
    const PawnState *state = mover->state;
    stance->at = with_z(at, mover->at.z);
    stance->carried = stance->perched = stance->sank = false;
    bool on_old_face = (state->flags & PAWN_ON_FACE) &&
                       triangle_drop_on_face(&state->ground.face, at, mover->query.radius, &stance->floor.rest);
    stance->has_new_floor = !on_old_face && floor_search(mover, at, &stance->floor);
    stance->has_floor = on_old_face || stance->has_new_floor;
    if (stance->has_floor)
        carry_on(stance, &stance->floor.rest, on_old_face ? state->ground.tag : stance->floor.primitive.tag);
}

static Verdict perch_on(const Mover *mover, Stance *stance, const Foothold *steep) {
    const GroundState *ground = &mover->state->ground;
    double longest_step =
        greater(mover->tuning->step_up, mover->tuning->step_down) + mover->query.radius * SUBSTEP_ACROSS;
    if (ground->support.z > stance->floor.rest.point.z + longest_step) return SLIPS;
    carry_on(stance, &steep->rest, steep->primitive.tag);
    stance->perched = true;
    if (steep->rest.z < mover->at.z - EPSILON) return STANDS;
    stance->at.z = mover->at.z;
    stance->support.normal = (Vec3){0, 0, 1};
    return STANDS;
}

/* Over the pawn where it is, and not only where it might sink to. The top of such a face is a seam, not a step. */
static bool leans_over(const Mover *mover, const Stance *stance) {
    const CapsuleQuery *query = &mover->query;
    const Nearest *nearest = &stance->obstacle.nearest;
    if (nearest->normal.z >= -EPSILON) return false;
    bool starts_under_plane =
        nearest->distance + dot(nearest->normal, sub(mover->at, stance->at)) > query->radius - 2 * SLACK;
    return starts_under_plane ||
           query_nearest(query, primitive_ref(&stance->obstacle.primitive), mover->at, query->height).normal.z <
               -EPSILON;
}

/* Lifts the pawn onto what it touches if that is a floor or a step. */
static Verdict lift(Mover *mover, Stance *stance, bool may_perch) {
    Vec2 at = flat(stance->at);
    PrimitiveRef primitive = primitive_ref(&stance->obstacle.primitive);
    Foothold hold;
    if (leans_over(mover, stance)) return BLOCKED;
    if (!tag_can_step(primitive.tag) || !query_drop(&mover->query, primitive, at, &hold.rest) ||
        hold.rest.z <= stance->at.z)
        return BLOCKED;
    hold.primitive = stance->obstacle.primitive;
    bool is_near = rise_past_seams(mover, at, &hold), walkable = is_walkable(mover, hold.rest.normal);
    /* What it meets on the way down to a floor in reach is not too low. */
    bool is_passed = stance->has_floor && hold.rest.point.z < mover->state->ground.floor.z;
    if (is_near && (walkable ? is_passed || floor_is_in_reach(mover, &hold.rest, at) : is_step(mover, &hold, at))) {
        carry_on(stance, &hold.rest, hold.primitive.tag);
        stance->perched = !walkable;
        if (walkable) {
            stance->floor = hold;
            stance->has_floor = stance->has_new_floor = true;
        }
        return STANDS;
    }
    if (!stance->has_floor || stance->at.z >= mover->at.z - SKIN) return BLOCKED;
    stance->sank = true;
    return may_perch ? perch_on(mover, stance, &hold) : BLOCKED;
}

/* A step that is taller than the capsule's axis could skip over a shelf. It goes up and then across, or across and then
 * down, and may only graze on its way up. On its way down it cuts the edge that it leaves, by up to half the radius. */
static bool skips_something(Mover *mover, Stance *stance) {
    double rise = stance->at.z - mover->at.z;
    if (!is_leap(mover, rise)) return false;
    double reach = mover->query.radius * (rise > 0 ? 0.98 : 0.5);
    return query_deepest(&mover->query, rise > 0 ? mover->at : stance->at, fabs(rise), reach, &stance->obstacle);
}

static Verdict settle(Mover *mover, Stance *stance, bool may_perch) {
    for (int lifts = 0; mover_penetration(mover, stance->at, &stance->obstacle); lifts++) {
        Verdict verdict = lifts < MAX_LIFTS ? lift(mover, stance, may_perch) : BLOCKED;
        if (verdict != STANDS) return verdict;
    }
    return stance->carried ? STANDS : UNSUPPORTED;
}

/* Whether a lift has put the pawn deeper into a ceiling than its way across could have. */
static bool bumps_head(const Mover *mover, const Stance *stance) {
    const Nearest *nearest = &stance->obstacle.nearest;
    if (nearest->normal.z > -CEILING) return false;
    Vec3 move = sub(stance->at, mover->at);
    double across = flat_length(flat(move));
    double by_way_across = greater(0, -flat_dot(flat(nearest->normal), flat(move)));
    return move.z > across * mover->tuning->tan_slope &&
           mover->query.radius - nearest->distance > by_way_across + across / 4 + SKIN;
}

Verdict stance_find(Mover *mover, Vec2 at, bool may_perch, Stance *stance) {
    stance->bumped = false;
    go_to_floor(mover, at, stance);
    Verdict verdict = settle(mover, stance, may_perch);
    if (verdict == BLOCKED && bumps_head(mover, stance)) {
        go_to_floor(mover, at, stance);
        stance->bumped = mover_penetration(mover, stance->at, &stance->obstacle);
        return BLOCKED;
    }
    if (verdict != STANDS || !skips_something(mover, stance)) return verdict;
    stance->at.z = mover->at.z;
    stance->carried = false;
    stance->bumped = true;
    return mover_penetration(mover, stance->at, &stance->obstacle) ? BLOCKED : UNSUPPORTED;
}

static void adopt_floor(Mover *mover, const Foothold *floor) {
    GroundState *ground = &mover->state->ground;
    bool round = tag_is_round(floor->primitive.tag),
         on_face = !round && is_walkable(mover, floor->primitive.geometry.triangle.normal);
    Vec3 normal = on_face ? floor->primitive.geometry.triangle.normal : round ? floor->rest.normal : (Vec3){0, 0, 1};
    ground->gradient = flat_scale(flat(normal), -1 / normal.z);
    if (on_face) ground->face = floor->primitive.geometry.triangle;
    set_flag(mover->state, PAWN_ON_FACE, on_face);
}

void stance_take(Mover *mover, const Stance *stance) {
    GroundState *ground = &mover->state->ground;
    if (stance->has_new_floor) adopt_floor(mover, &stance->floor);
    if (stance->has_floor) ground->floor = stance->floor.rest.point;
    /* The one tag cannot name both a step and the face beneath it. */
    if (stance->perched) mover->state->flags &= ~PAWN_ON_FACE;
    ground->support = stance->support.point;
    ground->tag = stance->support.tag;
    set_flag(mover->state, PAWN_ON_STEP_EDGE, stance->perched);
    mover->at = stance->at;
}

void stand_wedged(Mover *mover, const Contact *support) {
    GroundState *ground = &mover->state->ground;
    ground->floor = ground->support = support->point;
    ground->gradient = (Vec2){0, 0};
    ground->tag = support->tag;
    mover->state->flags &= ~(PAWN_ON_FACE | PAWN_ON_STEP_EDGE);
}
