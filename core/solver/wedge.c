#include "solver/wedge.h"

#include "solver/ground.h"
#include "solver/rut.h"
#include "solver/stance.h"

#define SHALLOW 0.15 /* of the radius: a fall back that is no deeper would only be climbed again */

enum { MAX_SLIPS = 3 };

/* A step's edge goes on carrying a pawn that has no floor beneath it, for as long as that is on its way. */
static bool keeps_perch(Mover *mover) {
    const PawnState *state = mover->state;
    if (!(state->flags & PAWN_ON_STEP_EDGE) || (flat_is_zero(flat(state->input)) && flat_is_zero(state->drive)))
        return false;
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
    /* A floor right below it is the floor from now on, and the next look at it must find the pawn on it. */
    if (is_walkable(mover, flight.support.normal) && flat_is_zero(flat(sub(flight.end, mover->at))))
        mover->at = flight.end;
    return WALKED;
}

bool keep_to_pace(Mover *mover, double asked, Flight *flight) {
    Vec3 move = sub(flight->end, mover->at);
    if (flat_length2(flat(move)) <= square(asked) + EPSILON) return true;
    flight->end = along(mover->at, move, asked / flat_length(flat(move)));
    return mover_fits(mover, flight->end);
}

bool leads_on(Vec2 move, Vec2 want) {
    return gains(move, want) && flat_length2(move) >= lesser(square(CREEP), square(WIDE_TURN) * flat_length2(want));
}

typedef enum Slip { FALLS_ON, IS_HELD, COMES_TO_STAND } Slip;

/* Lets the pawn fall a short way. */
static Slip slip(Mover *mover) {
    Walls sides;
    Flight flight;
    for (int i = 0; i < MAX_SLIPS; i++) {
        flight = air_step(mover, (Vec3){0, 0, -mover->query.radius * SUBSTEP_UP}, &sides);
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
         nearby = flat_length2(net) < square(mover->query.radius * NEARBY);
    bool lower = mover->at.z < start.z - flat_length(move) * mover->tuning->tan_slope - feeler_of(mover);
    if (end == IS_HELD) return !lower && nearby && !on_face ? HALTED : FELL;
    bool follows_wedge = !lower && !on_face;
    if (follows_wedge && gains(net, want) && flat_length2(net) <= flat_length2(want)) return WALKED;
    bool is_deep = lower && start.z - mover->at.z >= mover->query.radius * SHALLOW;
    if (is_deep || (lower && on_face && was_perched)) return FELL;
    if (follows_wedge && nearby) return flat_length2(net) > flat_length2(want) && is_forward(net, want) ? FELL : HALTED;
    if (!on_face && flat_dot(net, want) < EPSILON) return HALTED;
    bool undone = flat_dot(net, want) < EPSILON || 2 * flat_dot(net, move) < flat_length2(move);
    return undone && nearby ? HALTED : FELL;
}

/* Lets a pawn that a wedge carries sink to the bottom of it, and tells whether its move still leads on. One that went
 * on above the bottom would be left hovering where no short move gets it anywhere, and one that is there already
 * may sink whichever way that is. */
static bool settles_further_on(Mover *mover, Vec3 start, Vec2 want) {
    Walls sides;
    Flight flight;
    if (mover->state->flags & (PAWN_ON_FACE | PAWN_ON_STEP_EDGE)) return true;
    if (!air_try(mover, (Vec3){0, 0, -feeler_of(mover)}, &sides, &flight) || !flight.stands) return true;
    if (length2(sub(flight.end, mover->at)) < square(SLACK)) return true;
    Place above = place_of(mover);
    mover->at = start;
    bool was_hovering = flight.end.z < start.z - SLACK && length2(sub(flight.end, above.at)) > flat_length2(want);
    if (!keep_to_pace(mover, flat_length(want), &flight)) return false;
    if (!was_hovering && !leads_on(flat(sub(flight.end, start)), want)) return false;
    mover->at = flight.end;
    if (!ground_holds(mover)) return_to(mover, &above);
    return true;
}

Outcome venture(Mover *mover, Vec3 end, const Contact *support, Vec2 want) {
    Place start = place_of(mover);
    Vec2 move = flat(sub(end, start.at));
    if (!leads_on(move, want)) return HALTED;
    if (support) stand_wedged(mover, support);
    mover->at = end;
    Outcome outcome;
    if (ground_holds(mover)) outcome = settles_further_on(mover, start.at, want) ? WALKED : HALTED;
    else outcome = judge_slip(mover, start.at, start.flags & PAWN_ON_STEP_EDGE, move, want);
    if (outcome == WALKED) return WALKED;
    return_to(mover, &start);
    if (outcome == FELL) mover->at = end;
    return outcome;
}

Outcome keep_out_of_rut(Mover *mover, const Place *start, Outcome outcome) {
    if (outcome == HALTED || !rut_forbids(mover, start->at, outcome == FELL)) return outcome;
    return_to(mover, start);
    return HALTED;
}

/* It flies down as steeply as a floor could go, and goes on if that is pushed up. */
Outcome walk_in_wedge(Mover *mover, Vec2 want, const Vec3 *free_spot, Walls *walls) {
    double asked = flat_length(want);
    double sink = lesser(asked * mover->tuning->tan_slope + feeler_of(mover), mover->query.radius * SUBSTEP_UP);
    Walls sides;
    Flight flight;
    Outcome outcome = HALTED;
    if (air_try(mover, with_z(want, -sink), &sides, &flight) && (flight.stands || !free_spot) &&
        keep_to_pace(mover, asked, &flight))
        outcome = venture(mover, flight.end, flight.stands ? &flight.support : NULL, want);
    if (outcome != HALTED) *walls = sides;
    return outcome == HALTED && free_spot ? venture(mover, *free_spot, NULL, want) : outcome;
}
