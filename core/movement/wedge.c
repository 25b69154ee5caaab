#include "movement/wedge.h"

#include "movement/ground.h"
#include "movement/stance.h"

#define NEARBY 0.125   /* of the radius: a fall that ends this near to where the pawn set out has led nowhere */
#define SHALLOW 0.15   /* of the radius: a fall back that is no deeper would only be climbed again */
#define WIDE_TURN 0.45 /* the cosine of the widest turn from its input at which a pawn creeps, or follows a crease */

enum { MAX_SLIPS = 3, MAX_SHORTENINGS = 3 };

/* A step's edge goes on carrying a pawn that has no floor beneath it. */
static bool keeps_perch(Mover *mover) {
    if (!(mover->state->flags & PAWN_PERCHED)) return false;
    double z = mover->at.z;
    Stance stance;
    mover->at.z -= feeler_of(mover);
    bool stands = stance_find(mover, flat(mover->at), false, &stance) == STANDS;
    mover->at.z = z;
    return stands;
}

Outcome stand_in_wedge(Mover *mover) {
    Walls sides;
    Flight flight;
    if (!air_try(mover, (Vec3){0, 0, -feeler_of(mover)}, &sides, &flight)) return HALTED;
    if (!flight.stands) return keeps_perch(mover) ? WALKED : FELL;
    stand_wedged(mover, &flight.support);
    return WALKED;
}

/* Shortens a flight that went further across than was asked. False if the pawn would not fit there. */
static bool keep_to_pace(Mover *mover, double asked, Flight *flight) {
    Vec3 move = sub(flight->end, mover->at);
    if (flat_length2(flat(move)) <= square(asked) + TIE) return true;
    flight->end = along(mover->at, move, asked / flat_length(flat(move)));
    return mover_fits(mover, flight->end);
}

/* Without a floor and walls to keep to, a pawn that crept sideways would only creep back. */
static bool leads_on(Vec2 move, Vec2 want) {
    return gains(move, want) && flat_length2(move) >= lesser(square(CREEP), square(WIDE_TURN) * flat_length2(want));
}

typedef enum Slip { FALLS_ON, IS_HELD, COMES_TO_STAND } Slip;

/* Lets the pawn fall a short way. */
static Slip slip(Mover *mover) {
    Walls sides;
    Flight flight;
    for (int i = 0; i < MAX_SLIPS; i++) {
        flight = air_step(mover, (Vec3){0, 0, -mover->space.radius * PLUNGE}, &sides);
        if (ground_agrees(mover, &flight)) return COMES_TO_STAND;
        if (flight.held) flight = air_step(mover, (Vec3){0, 0, -feeler_of(mover)}, &sides); /* as a fall creeps */
        else if (sides.count == 0) break;
    }
    return flight.held ? IS_HELD : FALLS_ON;
}

/* What to make of a move that is followed by a short fall. It is a walk if the pawn has only followed a
 * wedge, and it is not worth making if the fall has undone it, or the pawn would fall and land on one spot for ever. */
static Outcome judge_slip(Mover *mover, Vec3 start, bool was_perched, Vec2 move, Vec2 want) {
    Slip end = slip(mover);
    if (end == FALLS_ON) return FELL;
    Vec2 net = flat(sub(mover->at, start));
    bool on_face = mover->state->flags & PAWN_ON_FACE,
         nearby = flat_length2(net) < square(mover->space.radius * NEARBY);
    bool lower = mover->at.z < start.z - flat_length(move) * mover->tuning->tan_slope - feeler_of(mover);
    if (end == IS_HELD) return !lower && nearby && !on_face ? HALTED : FELL;
    if (!lower && !on_face) {
        if (gains(net, want) && flat_length2(net) <= flat_length2(want)) return WALKED;
        if (nearby) return HALTED;
    }
    if (lower && on_face && was_perched) return FELL;
    if (!on_face && flat_dot(net, want) <= 0 && start.z - mover->at.z < mover->space.radius * SHALLOW) return HALTED;
    bool undone = flat_dot(net, want) <= 0 || 2 * flat_dot(net, move) < flat_length2(move);
    return undone && nearby ? HALTED : FELL;
}

/* Goes to a free place that no floor is known to carry. Whether the pawn stands there is left to a step of no length,
 * as in a landing, so that walking and falling never disagree about one spot. `support` may be NULL. */
static Outcome venture(Mover *mover, Vec3 end, const Contact *support, Vec2 want) {
    PawnState *state = mover->state;
    Vec3 start = mover->at;
    Vec2 move = flat(sub(end, start));
    if (!leads_on(move, want)) return HALTED;
    Footing footing = state->footing;
    uint32_t flags = state->flags;
    if (support) stand_wedged(mover, support);
    mover->at = end;
    if (ground_holds(mover)) return WALKED;
    Outcome outcome = judge_slip(mover, start, flags & PAWN_PERCHED, move, want);
    if (outcome == WALKED) return WALKED;
    state->footing = footing;
    state->flags = flags;
    mover->at = outcome == HALTED ? start : end;
    return outcome;
}

/* It flies down as steeply as a floor could go, and goes on if that is pushed up. */
Outcome walk_in_wedge(Mover *mover, Vec2 want, const Vec3 *free_spot, Walls *walls) {
    double asked = flat_length(want);
    double sink = lesser(asked * mover->tuning->tan_slope + feeler_of(mover), mover->space.radius * PLUNGE);
    Walls sides;
    Flight flight;
    Outcome outcome = HALTED;
    if (air_try(mover, with_z(want, -sink), &sides, &flight) && (flight.stands || !free_spot) &&
        keep_to_pace(mover, asked, &flight))
        outcome = venture(mover, flight.end, flight.stands ? &flight.support : NULL, want);
    if (outcome != HALTED) *walls = sides;
    return outcome == HALTED && free_spot ? venture(mover, *free_spot, NULL, want) : outcome;
}

/* Adds what the capsule would rest against at `at`, but no normal twice. Returns how many contacts there then are. */
static int add_contacts(Space *space, Vec3 at, Contact contacts[MAX_PLANES], int count) {
    Suspects suspects = space_suspects(space, at, space->height, space->radius, 0);
    for (size_t i = 0; i < suspects.count && count < MAX_PLANES; i++) {
        FacetRef facet = space_facet(space, suspects.items[i]);
        Nearest nearest = space_nearest(space, facet, at, space->height);
        bool is_new = nearest.distance < space->radius + TIE;
        for (int k = 0; k < count; k++) is_new &= dot(contacts[k].normal, nearest.normal) < 1 - SLACK / space->radius;
        if (is_new) contacts[count++] = (Contact){nearest.normal, nearest.point, facet.tag};
    }
    return count;
}

/* What the pawn rests against, or is about to. */
static int list_contacts(Mover *mover, Vec2 want, Contact contacts[MAX_PLANES]) {
    Walls sides;
    Flight flight;
    bool settles = air_try(mover, (Vec3){0, 0, -feeler_of(mover)}, &sides, &flight) && flight.stands;
    Vec3 at = settles ? flight.end : mover->at, ahead = add(at, with_z(flat_limit(want, 2 * CREEP), 0));
    int count = add_contacts(&mover->space, at, contacts, 0);
    count = add_contacts(&mover->space, raised(at, -SKIN), contacts, count);
    return add_contacts(&mover->space, ahead, contacts, count);
}

/* Whether one of two contacts is a floor, or they lean against each other across their crease. */
static bool carry_together(const Mover *mover, Vec3 a, Vec3 b, Vec2 crease) {
    double a_side = flat_cross(crease, flat(a)), b_side = flat_cross(crease, flat(b));
    return is_walkable(mover, a) || is_walkable(mover, b) ||
           (a_side * b_side < 0 && a.z * fabs(b_side) + b.z * fabs(a_side) > 0);
}

/* The part of `want` that runs along the crease of two contacts, or none if that is steep or leads into a third. */
static Vec3 along_crease(const Mover *mover, const Contact *contacts, int count, int a, int b, Vec2 want) {
    const Vec3 none = {0, 0, 0};
    Vec3 line = cross(contacts[a].normal, contacts[b].normal);
    double run2 = flat_length2(flat(line));
    if (run2 < square(CREEP_SINE) || !carry_together(mover, contacts[a].normal, contacts[b].normal, flat(line)))
        return none;
    Vec3 move = scale(line, flat_dot(want, flat(line)) / run2);
    if (move.z > flat_length(flat(move)) * mover->tuning->tan_slope) return none;
    for (int i = 0; i < count; i++)
        if (dot(contacts[i].normal, move) < -CREEP_SINE * length(move)) return none;
    return move;
}

/* Goes along whichever crease leads on best. */
static Outcome follow_crease(Mover *mover, Vec2 want) {
    Contact contacts[MAX_PLANES];
    int count = list_contacts(mover, want, contacts);
    Vec3 best = {0, 0, 0};
    for (int a = 1; a < count; a++)
        for (int b = 0; b < a; b++) {
            Vec3 move = along_crease(mover, contacts, count, a, b, want);
            if (flat_length2(flat(move)) > flat_length2(flat(best))) best = move;
        }
    if (flat_length2(flat(best)) < square(WIDE_TURN) * flat_length2(want)) return HALTED;
    double longest = mover->space.radius * PLUNGE;
    if (length2(best) > square(longest)) best = scale(best, longest / length(best));
    Outcome outcome = HALTED;
    for (int i = 0; i < MAX_SHORTENINGS && outcome == HALTED && gains(flat(best), want);
         i++, best = scale(best, 0.25)) {
        Walls sides;
        Flight flight;
        if (air_try(mover, best, &sides, &flight) && keep_to_pace(mover, flat_length(want), &flight))
            outcome = venture(mover, flight.end, NULL, want);
    }
    return outcome;
}

/* Walls are taken where the pawn would stand, which can mislead when that is far below or above. This tries ever wider
 * turns instead, each as long as a slide that way would be. */
static Outcome try_turns(Mover *mover, Vec2 want) {
    static const Vec2 TURNS[] = {{0.96, 0.28}, {0.8, 0.6}, {0.6, 0.8}, {0.28, 0.96}};
    for (size_t i = 0; i < 2 * COUNT_OF(TURNS); i++) {
        Vec2 turn = TURNS[i / 2], move = flat_scale(i % 2 ? flat_unturn(want, turn) : flat_turn(want, turn), turn.x);
        if (!leads_on(move, want)) break;
        Vec3 level = add(mover->at, with_z(move, 0));
        Stance stance;
        double stretch = CREEP / flat_length(move); /* a shorter move would fit in the slack of what bars its way */
        if (stretch > 1 && stance_find(mover, flat_along(flat(mover->at), move, stretch), true, &stance) == BLOCKED)
            continue;
        if (stance_find(mover, flat(level), true, &stance) == STANDS) {
            stance_take(mover, &stance);
            return WALKED;
        }
        Outcome outcome = mover_fits(mover, level) ? venture(mover, level, NULL, want) : HALTED;
        if (outcome != HALTED) return outcome;
    }
    return HALTED;
}

Outcome feel_for_way(Mover *mover, Vec2 want) {
    Outcome outcome = follow_crease(mover, want);
    return outcome == HALTED ? try_turns(mover, want) : outcome;
}
