#include "movement/ground.h"

#include "movement/air.h"
#include "movement/stance.h"

#define WEDGE_FEELER (10 * SKIN) /* cm below a pawn with no floor at which a wedge still carries it */

typedef enum Outcome { WALKED, FELL, HALTED, NO_FLOOR, NO_ANSWER } Outcome;

/* A deflected move must end nearer its goal than it began, or the pawn would shake. */
static bool gains(Vec2 move, Vec2 want) {
    return flat_length2(move) >= square(LEAST_MOVE) && 2 * flat_dot(move, want) > flat_length2(move);
}

/* Adds the obstacle as it is seen by a pawn that keeps to its support, which makes a wall of a lowering ceiling too.
 * False if that would change nothing. */
static bool add_wall(const Mover *mover, const Stance *stance, Vec2 move, Walls *walls) {
    if (walls->count == MAX_PLANES) return false;
    Barrier barrier = barrier_of(mover, &stance->obstacle, stance->at);
    Vec3 normal = barrier.contact.normal;
    Vec2 away = flat(normal);
    if (stance->carried) away = flat_along(away, flat(stance->support.normal), -normal.z / stance->support.normal.z);
    double steepness = flat_length(away);
    if (steepness < TIE) return false;
    away = flat_scale(away, 1 / steepness);
    double have = flat_dot(away, move),
           least = have + (barrier.least - dot(normal, sub(stance->at, mover->at))) / steepness;
    /* First try going no nearer, and only then back away, as a floor that falls toward a leaning wall needs. */
    if (least > 0 && have < -SLACK) least = 0;
    if (have >= least - TIE) return false;
    walls->items[walls->count++] = (Wall){away, least, barrier.contact};
    return true;
}

static Outcome walk_along_walls(Mover *mover, Vec2 want, bool may_perch, Walls *walls, Stance *stance, bool *sank) {
    walls_clear(walls);
    for (Vec2 move = want;;) {
        Verdict verdict = stance_find(mover, flat_add(flat(mover->at), move), may_perch, stance);
        *sank |= stance->sank;
        if (verdict == SLIPS) return FELL;
        if (verdict == UNSUPPORTED) return NO_FLOOR;
        if (verdict == STANDS) return walls->count == 0 || gains(move, want) ? WALKED : HALTED;
        if (!add_wall(mover, stance, move, walls)) return NO_ANSWER;
        move = slide_on_newest_wall(walls, want);
        if (flat_length2(move) > flat_length2(want) + TIE) move = flat_limit(move, flat_length(want));
    }
}

static Outcome end_flight(Mover *mover, Vec3 end, const Flight *flight) {
    mover->at = end;
    if (flight->stands) stand_wedged(mover, &flight->support);
    return flight->stands ? WALKED : FELL;
}

/* With no floor, or no answer, a wedge may carry the pawn. It flies down as steeply as a floor could go, and stands if
 * that is pushed up. `free_spot` is where it fits at its own height, or NULL. */
static Outcome walk_in_wedge(Mover *mover, Vec2 want, const Vec3 *free_spot, Walls *walls) {
    double asked = flat_length(want);
    double sink = lesser(asked * mover->tuning->tan_slope + WEDGE_FEELER, mover->space.radius * PLUNGE);
    Walls sides;
    Flight flight;
    if (!air_try(mover, with_z(want, -sink), &sides, &flight)) return HALTED;
    if (free_spot && !flight.stands) return end_flight(mover, *free_spot, &flight);
    if (asked == 0) return end_flight(mover, flight.end, &flight);
    Vec3 move = sub(flight.end, mover->at);
    if (!gains(flat(move), want)) return HALTED;
    bool overshoots = flat_length2(flat(move)) > square(asked) + TIE;
    Vec3 end = overshoots ? along(mover->at, move, asked / flat_length(flat(move))) : flight.end;
    if (!overshoots || mover_fits(mover, end)) {
        *walls = sides;
        return end_flight(mover, end, &flight);
    }
    if (!free_spot) return HALTED;
    mover->at = *free_spot;
    return FELL;
}

bool ground_step(Mover *mover, Vec2 want, Walls *walls) {
    Stance stance;
    bool may_perch = mover->state->flags & PAWN_PERCHED, sank = false;
    Outcome outcome = walk_along_walls(mover, want, may_perch, walls, &stance, &sank);
    if ((outcome == HALTED || outcome == NO_ANSWER) && sank && !may_perch && !flat_is_zero(want))
        outcome = walk_along_walls(mover, want, true, walls, &stance, &sank);
    if (outcome == WALKED) stance_take(mover, &stance);
    else if (outcome == NO_FLOOR) outcome = walk_in_wedge(mover, want, &stance.at, walls);
    else if (outcome == NO_ANSWER) outcome = walk_in_wedge(mover, want, NULL, walls);
    walls->dead_stop = outcome == HALTED;
    return outcome != FELL;
}
