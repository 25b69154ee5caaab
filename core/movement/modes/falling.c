#include "movement/drive.h"
#include "movement/impact.h"
#include "movement/modes/modes.h"
#include "solver/air.h"
#include "solver/ground.h"
#include "solver/wedge.h"

void start_falling(PawnState *state) {
    state->mode = GAIT_FALLING;
    state->air_ticks = 0;
}

void take_hold(PawnState *state, gait_mode mode) {
    if (mode != GAIT_CLIMBING) state->rare.toward_ladder = (Vec2){0, 0};
    state->mode = (uint8_t)mode;
    state->jumps = 0;
    state->air_ticks = 0;
    state->rare.left_surface = 0;
    state->flags &= ~(PAWN_JUMPING | PAWN_LET_GO);
}

Vec3 falling_plan(Mover *mover) {
    PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    double fastest = tuning->max_fall_speed, before = greater(state->rise, -fastest);
    state->rise = greater(state->rise - mover->gravity * tuning->gravity_scale * mover->dt, -fastest);
    if (state->rise <= 0) state->flags &= ~(PAWN_JUMPING | PAWN_LET_GO);
    return with_z(drive(mover, tuning->air_control, 0), travel(mover, before, state->rise));
}

/* To be pushed up is a landing if the ground agrees. Nothing else may lift or hold a pawn, or input could carry it up a
 * steep slope, so then the sub-step is taken again with none. If even that is held, it is by planes that stand off from
 * curved things, and the pawn creeps down between them, unless its input took it lower after all. */
static bool lands(Mover *mover, Vec3 from, double rise, Flight flight, Walls *walls) {
    if (ground_agrees(mover, &flight)) return true;
    if (mover->at.z <= from.z + greater(rise, -SKIN)) return false;
    Vec3 steered = mover->at;
    mover->at = from;
    walls->dead_stop = true;
    Walls others;
    flight = air_step(mover, (Vec3){0, 0, rise}, &others);
    if (ground_agrees(mover, &flight)) return true;
    if (!flight.held || rise >= 0) return false;
    air_step(mover, (Vec3){0, 0, -feeler_of(mover)}, &others);
    if (steered.z < mover->at.z - EPSILON) mover->at = steered;
    mover->state->rise = 0;
    return false;
}

/* A walker that has lost its floor in this tick has no fall yet, which a crease could turn into speed. */
static void keep_walking_pace(Mover *mover, Vec3 from, double asked) {
    Vec3 end = mover->at;
    Flight flight = {.end = end};
    mover->at = from;
    bool fits = keep_to_pace(mover, asked, &flight);
    mover->at = fits ? flight.end : end;
}

static void report_landing(const Mover *mover) {
    const GroundState *ground = &mover->state->ground;
    Report *report = mover->report;
    report->events |= DID_LAND;
    report->landing = (Contact){unit(sub(mover->at, ground->support)), ground->support, ground->tag};
    double rise = mover->state->rise;
    /* A ceiling or a ledge may have changed the fall since it was planned. */
    if (rise == mover->trajectory.end_velocity.z)
        rise = velocity_at_contact(mover, &mover->trajectory, &report->landing).z;
    report->landing_speed = greater(report->landing_speed, -rise);
    report->landing_feet = raised(mover->at, -mover->state->radius);
}

void falling_step(Mover *mover, Vec3 *step, Walls *walls) {
    PawnState *state = mover->state;
    Vec3 from = mover->at;
    Flight flight = air_step(mover, *step, walls);
    if (step->z == 0) keep_walking_pace(mover, from, flat_length(flat(*step)));
    bool is_lifted = mover->at.z > from.z + greater(step->z, 0) + EPSILON && !flight.on_slope;
    if (flight.pressed) {
        state->rise = lesser(state->rise, 0);
        step->z = lesser(step->z, 0);
    }
    if (!flight.stands && !is_lifted) {
        if (flight.held) state->rise = greater(state->rise, 0);
    } else if (lands(mover, from, step->z, flight, walls)) {
        report_landing(mover);
        state->rise = step->z = 0;
        take_hold(state, GAIT_WALKING);
    }
}
