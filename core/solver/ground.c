#include "solver/ground.h"

#include "solver/detour.h"
#include "solver/rut.h"
#include "solver/stance.h"

/* Adds the obstacle as it is seen by a pawn that keeps to its support, which makes a wall of a lowering ceiling too.
 * False if that would change nothing. */
static bool add_wall(Mover *mover, const Stance *stance, Vec2 move, Walls *walls) {
    if (walls->count == MAX_PLANES) return false;
    Barrier barrier = barrier_of(mover, &stance->obstacle, stance->at);
    Vec3 normal = barrier.contact.normal;
    Vec2 away = flat(normal);
    if (stance->carried) away = flat_along(away, flat(stance->support.normal), -normal.z / stance->support.normal.z);
    double steepness = flat_length(away);
    if (steepness < EPSILON) return false;
    away = flat_scale(away, 1 / steepness);
    double have = flat_dot(away, move),
           least = have + (barrier.least - dot(normal, sub(stance->at, mover->at))) / steepness;
    /* First try going no nearer, and only then back away, as a floor that falls toward a leaning wall needs. */
    if (least > 0 && have < -SLACK) least = 0;
    if (have >= least - EPSILON) return false;
    walls->items[walls->count++] = (Wall){away, least, barrier.contact};
    return true;
}

/* A slide so short that it stays within the slack of a second wall would not feel that one, and the pawn would rock
 * between the two. This makes an obstacle of whatever such a move closes in on. */
static bool creeps_into_corner(Mover *mover, Stance *stance) {
    CapsuleQuery *query = &mover->query;
    Vec3 move = sub(stance->at, mover->at);
    double seam_sine = sqrt(2.5 * SLACK / query->radius); /* more than the edge of a flush neighbour leans by */
    double steepest = -greater(CREEP_SINE, seam_sine) * length(move);
    bool found = false;
    Candidates candidates = query_candidates(query, stance->at, query->height, query->radius, 0);
    for (size_t i = 0; i < candidates.count; i++) {
        PrimitiveRef primitive = query_primitive(query, candidates.items[i]);
        Nearest nearest = query_nearest(&mover->query, primitive, stance->at, query->height);
        if (nearest.distance >= query->radius - EPSILON || dot(nearest.normal, move) >= steepest) continue;
        if (is_walkable(mover, nearest.normal)) continue;
        steepest = dot(nearest.normal, move);
        stance->obstacle = (Penetration){nearest, primitive_copy(primitive)};
        found = true;
    }
    return found;
}

static inline bool is_on_face(const Stance *stance) {
    return stance->has_floor && stance->floor.rest.on_face && !stance->perched;
}

/* On an edge the walls turn a little with every move, so a slide that is this slight would go to and fro. */
static bool is_head_on(Vec2 move, Vec2 want) {
    return flat_length2(move) < lesser(square(HEAD_ON) * flat_length2(want), square(CREEP));
}

/* What a walk along walls met on its way to an answer. */
typedef struct Findings {
    bool sank;  /* as Stance has it */
    bool leapt; /* it took a wall with no face for a floor, or at a height that no slope leads to */
    bool leans; /* it took one that leans, and so is not the same at every height */
} Findings;

static Outcome walk_along_walls(Mover *mover, Vec2 want, bool may_perch, Walls *walls, Stance *stance,
                                Findings *findings) {
    walls_clear(walls);
    for (Vec2 move = want;;) {
        Verdict verdict = stance_find(mover, flat_add(flat(mover->at), move), may_perch, stance);
        findings->sank |= stance->sank;
        if (verdict == SLIPS) {
            stance->at.z = mover->at.z;
            return mover_fits(mover, stance->at) ? NO_FLOOR : NO_ANSWER;
        }
        if (verdict == UNSUPPORTED) return NO_FLOOR;
        if (verdict == STANDS) {
            if (walls->count == 0) return WALKED;
            if (!gains(move, want) || (!is_on_face(stance) && is_head_on(move, want))) return HALTED;
            if (flat_length2(move) > square(CREEP) || !creeps_into_corner(mover, stance)) return WALKED;
        }
        double slope_rise2 = flat_length2(move) * square(mover->tuning->tan_slope) + square(SKIN);
        findings->leapt |= stance->bumped || !is_on_face(stance) || square(stance->at.z - mover->at.z) > slope_rise2;
        findings->leans |= fabs(stance->obstacle.nearest.normal.z) > EPSILON;
        if (!add_wall(mover, stance, move, walls)) return verdict == STANDS ? WALKED : NO_ANSWER;
        move = slide_on_newest_wall(walls, want);
        if (flat_length2(move) > flat_length2(want) + EPSILON) move = flat_limit(move, flat_length(want));
    }
}

/* It stands on a plain face, and walls that were taken at its own height leave it just the place where it is. */
static bool is_cornered(const Mover *mover, Outcome outcome, const Stance *stance, Findings findings) {
    return outcome == HALTED && is_on_face(stance) && !findings.leapt &&
           flat_length2(flat(sub(stance->at, mover->at))) < square(SLACK);
}

/* Turns the walls so that what they leave of a velocity runs the way that the pawn really went. */
static void align_walls(Walls *walls, Vec2 move, Vec2 want) {
    Vec2 side = flat_scale((Vec2){-move.y, move.x}, 1 / flat_length(move));
    for (int i = 0; i < walls->count; i++) walls->items[i].away = flat_scale(side, flat_dot(side, want) > 0 ? -1 : 1);
}

/* What is left to try when walking along walls has not moved the pawn. One that is kept from its floor by a steep face
 * may go on over the face, but not if it just presses into it. */
static Outcome walk_otherwise(Mover *mover, Vec2 want, Outcome outcome, Stance *stance, Findings findings,
                              Walls *walls) {
    if (flat_is_zero(want)) return outcome == HALTED ? HALTED : stand_in_wedge(mover);
    bool cornered = is_cornered(mover, outcome, stance, findings);
    bool presses = cornered && flat_dot(flat(stance->obstacle.nearest.normal), want) < EPSILON;
    if (outcome != NO_FLOOR && findings.sank && !presses && !(mover->state->flags & PAWN_ON_STEP_EDGE)) {
        outcome = walk_along_walls(mover, want, true, walls, stance, &findings);
        if (outcome == WALKED) stance_take(mover, stance);
    }
    if (outcome == WALKED) return WALKED;
    Vec3 start = mover->at;
    if (outcome == NO_FLOOR || outcome == NO_ANSWER)
        outcome = walk_in_wedge(mover, want, outcome == NO_FLOOR ? &stance->at : NULL, walls);
    if (outcome == HALTED && (!cornered || findings.leans)) outcome = try_creases(mover, want, cornered);
    if (outcome == HALTED && !cornered) outcome = try_turns(mover, want);
    if (outcome == WALKED) align_walls(walls, flat(sub(mover->at, start)), want);
    return outcome;
}

static Outcome walk(Mover *mover, Vec2 want, Walls *walls) {
    Stance stance;
    Findings findings = {false};
    Outcome outcome = walk_along_walls(mover, want, mover->state->flags & PAWN_ON_STEP_EDGE, walls, &stance, &findings);
    if (outcome == WALKED) stance_take(mover, &stance);
    else outcome = walk_otherwise(mover, want, outcome, &stance, findings, walls);
    return outcome;
}

OUT_OF_LINE static Outcome walk_in_rut(Mover *mover, Vec2 want, Walls *walls) {
    Place start = place_of(mover);
    Outcome outcome = walk(mover, want, walls);
    if (outcome == HALTED || keep_out_of_rut(mover, &start, outcome) != HALTED) return outcome;
    outcome = try_creases(mover, want, false);
    if (outcome == HALTED) outcome = try_turns(mover, want);
    if (outcome == WALKED) align_walls(walls, flat(sub(mover->at, start.at)), want);
    return outcome;
}

bool ground_step(Mover *mover, Vec2 want, Walls *walls) {
    bool in_rut = is_in_rut(mover->state) && !flat_is_zero(want);
    Outcome outcome = in_rut ? walk_in_rut(mover, want, walls) : walk(mover, want, walls);
    walls->dead_stop = outcome == HALTED;
    return outcome != FELL;
}

bool ground_agrees(Mover *mover, const Flight *flight) {
    if (!flight->stands) return false;
    stand_wedged(mover, &flight->support);
    return ground_holds(mover);
}
