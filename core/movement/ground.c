#include "movement/ground.h"

#include "movement/air.h"
#include "movement/stance.h"

#define HEAD_ON 0.02 /* the share of a move that is too little to slide by, if it is less than SLACK too */

typedef enum Outcome { WALKED, FELL, HALTED, NO_FLOOR, NO_ANSWER } Outcome;

/* A deflected move must end nearer its goal than it began, or the pawn would shake. */
static bool gains(Vec2 move, Vec2 want) {
    double least2 = clamp(square(HEAD_ON) * flat_length2(want), square(LEAST_MOVE), square(SLACK));
    return flat_length2(move) >= least2 && 2 * flat_dot(move, want) > flat_length2(move);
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

/* Whether a pawn with no floor is held up where it is. One that is jammed is. */
static Outcome stand_in_wedge(Mover *mover) {
    Walls sides;
    Flight flight;
    if (!air_try(mover, (Vec3){0, 0, -feeler_of(mover)}, &sides, &flight)) return HALTED;
    if (!flight.stands) return FELL;
    mover->at = flight.end;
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

/* With no floor, or no answer, a wedge may carry the pawn. It flies down as steeply as a floor could go, and goes on if
 * that is pushed up. `free_spot` is where it fits at its own height, or NULL. Whether it then stands is left to a step
 * of no length, as in a landing, so that walking and falling never disagree about one spot. */
static Outcome walk_in_wedge(Mover *mover, Vec2 want, const Vec3 *free_spot, Walls *walls) {
    double asked = flat_length(want);
    double sink = lesser(asked * mover->tuning->tan_slope + feeler_of(mover), mover->space.radius * PLUNGE);
    Walls sides;
    Flight flight;
    bool flies = air_try(mover, with_z(want, -sink), &sides, &flight) && (flight.stands || !free_spot) &&
                 gains(flat(sub(flight.end, mover->at)), want) && keep_to_pace(mover, asked, &flight);
    bool moves = flies || (free_spot && gains(flat(sub(*free_spot, mover->at)), want));
    if (flies) *walls = sides;
    if (flies && flight.stands) stand_wedged(mover, &flight.support);
    if (!moves) return HALTED;
    mover->at = flies ? flight.end : *free_spot;
    return ground_holds(mover) ? WALKED : FELL;
}

bool ground_step(Mover *mover, Vec2 want, Walls *walls) {
    Stance stance;
    bool may_perch = mover->state->flags & PAWN_PERCHED, sank = false;
    Outcome outcome = walk_along_walls(mover, want, may_perch, walls, &stance, &sank);
    if ((outcome == HALTED || outcome == NO_ANSWER) && sank && !may_perch && !flat_is_zero(want))
        outcome = walk_along_walls(mover, want, true, walls, &stance, &sank);
    if (outcome == WALKED) stance_take(mover, &stance);
    else if (flat_is_zero(want)) outcome = outcome == HALTED || outcome == FELL ? outcome : stand_in_wedge(mover);
    else if (outcome == NO_FLOOR) outcome = walk_in_wedge(mover, want, &stance.at, walls);
    else if (outcome == NO_ANSWER) outcome = walk_in_wedge(mover, want, NULL, walls);
    walls->dead_stop = outcome == HALTED;
    return outcome != FELL;
}
