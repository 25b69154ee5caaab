/* These checks bound how far and how high a pawn goes in a tick, by what its tuning and its past allow. */
#include "soak/update.h"

/* The normal of an edge depends on where the pawn is, so a path is sampled closely enough for a normal to turn by no
 * more than this between samples. */
#define DOUBT (3 * DEGREE)

/* The surfaces that a pawn may have touched on its way through the air. */
typedef struct Surfaces {
    bool leaning;          /* one is neither level nor upright */
    double steepest_floor; /* radians; negative if none is a floor */
} Surfaces;

static Surfaces surfaces_on_path(const PawnUpdate *update, double reach) {
    enum { MOST_SAMPLES = 64 };
    Surfaces surfaces = {false, -1};
    double least_upward = cos(update->tuning[GAIT_MAX_SLOPE] * DEGREE + DOUBT);
    int samples = (int)min_of(1 + v_size(update->move) / (DOUBT * update->is->info.radius), MOST_SAMPLES);
    for (int i = 0; i <= samples; i++) {
        Capsule capsule = capsule_moved(update->was->capsule, v_times(update->move, (double)i / samples));
        Contacts contacts;
        model_contacts(&update->judge->model, capsule, reach, &contacts);
        for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++) {
            double upward = v_dot(contact->normal, update->up);
            if (fabs(upward) < 1e-6 || is_hidden(&contacts, contact)) continue;
            surfaces.leaning |= fabs(upward) < 1 - 1e-12;
            if (upward >= least_upward)
                surfaces.steepest_floor = max_of(surfaces.steepest_floor, acos(min_of(upward, 1)));
        }
    }
    return surfaces;
}

/* A leaning surface turns a fall or a rise aside, which an upright wall cannot do. */
static double most_deflection(const PawnUpdate *update) {
    double dt = update->judge->dt, gravity = most_gravity(update);
    double upward = fabs(v_dot(update->was->info.velocity, update->up)) + gravity * dt + update->boost;
    if (update->was->info.mode == GAIT_FLYING) upward += update->history->drive;
    double height = max_of(upward * dt, fabs(update->rise));
    bool deflected = is_stacked(update, 1) || is_stacked(update, -1) || surfaces_on_path(update, update->reach).leaning;
    return deflected ? height * max_of(1 / update->tan_slope, 1) : 0;
}

static void judge_air_speed(const PawnUpdate *update) {
    gait_mode was = update->was->info.mode, is = update->is->info.mode;
    if (was == GAIT_CUSTOM || is == GAIT_CUSTOM) return;
    if (update->displaced || update->pushed || update->makes_way) {
        EXCUSE(update, AIR_PUSHED);
    } else if (update->in_volume || was > GAIT_FLYING || is > GAIT_FLYING) {
        EXCUSE(update, AIR_VOLUME);
    } else {
        double most = update->most_driven;
        if (update->across > most + MOST_OVERLAP) most += most_deflection(update);
        CHECK(update, AIR_SPEED, update->across <= most + MOST_OVERLAP, "%.3f cm in a tick, not %.3f", update->across,
              most);
    }
}

void judge_speed(const PawnUpdate *update) {
    if (!update->walked) {
        judge_air_speed(update);
        return;
    }
    if (update->displaced || (update->pushed && !update->platform)) {
        EXCUSE(update, SPEED_PUSHED);
    } else {
        double most = update->platform
                          ? (update->history->drive + update->history->momentum) * update->judge->dt + update->carried
                          : update->most_across;
        CHECK(update, SPEED, update->across <= most + MOST_OVERLAP, "%.3f cm in a tick, not %.3f", update->across,
              most);
    }
    if (update->carried > 0) return; /* The velocity of a floor that it has just left shrinks from the next tick on. */
    double braking = update->tuning[GAIT_DECELERATION] * update->judge->dt;
    update->history->momentum = max_of(update->history->momentum - braking * update->judge->grip, 0);
}

static double tangent_of(Vec normal, Vec up) { return v_size(v_across(normal, up)) / v_dot(normal, up); }

/* From floor to floor. The round foot takes a low edge as a floor whatever step_up is, and a long move may hold a step
 * in every third of a radius. */
static void judge_step(const PawnUpdate *update) {
    const gait_hit *from = &update->was->floor, *to = &update->is->floor;
    Vec up = update->up, way = v_sub(to->point, from->point);
    if (!from->collider.id || !to->collider.id || v_dot(way, up) <= 0) return;
    if (v_dot(from->normal, up) < update->cos_slope) {
        EXCUSE(update, STEP_NO_FLOOR);
        return;
    }
    double radius = update->is->capsule.radius, steps = ceil(3 * update->most_across / radius);
    /* On the edge of a step or in a wedge, the point that holds the pawn may be anywhere on its round foot. */
    double foot = radius * (1 - min_of(v_dot(to->normal, up), update->cos_slope));
    double most = steps * max_of(update->tuning[GAIT_STEP_UP], foot) + update->most_across * update->tan_slope +
                  v_size(v_across(way, up)) * tangent_of(from->normal, up);
    CHECK(update, STEP_HEIGHT, v_dot(way, up) <= most + MOST_STANDOFF, "up %.2f cm from floor to floor, not %.2f",
          v_dot(way, up), most);
}

/* A floor may lift a pawn that flies along it, by its slope. A wall may not. */
static double most_lift(const PawnUpdate *update) {
    double slope = surfaces_on_path(update, MOST_STANDOFF + update->most_across / 2).steepest_floor;
    if (slope < 0) return 0;
    return tan(min_of(slope + DOUBT, update->tuning[GAIT_MAX_SLOPE] * DEGREE)) * update->most_across;
}

/* Takes the account of the upward speed through one tick, and returns the height that it gains while it rises. */
static double rise_for_a_tick(const PawnUpdate *update) {
    const double *tuning = update->tuning;
    double *rise = &update->history->rise, seconds = update->judge->dt, height = 0;
    double gravity = GRAVITY * tuning[GAIT_GRAVITY_SCALE];
    /* A dash has no gravity, so it keeps the rise of a moving floor that it has left. */
    if (update->pawn->is_dashing) return max_of(*rise, 0) * seconds;
    for (int in_apex = 0; in_apex <= 1; in_apex++) {
        double pull = gravity * (in_apex ? tuning[GAIT_APEX_GRAVITY] : 1), end = in_apex ? 0 : tuning[GAIT_APEX_SPEED];
        double span = min_of(max_of(*rise - end, 0) / pull, seconds);
        height += (*rise - pull * span / 2) * span;
        *rise -= pull * span;
        seconds -= span;
    }
    return height;
}

/* The judge keeps its own account of the upward speed, so a mover that reports a boost honestly is still caught. */
static void judge_flight(const PawnUpdate *update, bool pushed) {
    const TrackedPawn *pawn = update->pawn;
    const gait_pawn_info *was = &update->was->info, *is = &update->is->info;
    History *history = update->history;
    if (pawn->events.launched || pawn->events.velocity_set) history->rise = v_dot(was->velocity, update->up);
    history->rise = max_of(history->rise, update->boost);
    double gain = update->rise - rise_for_a_tick(update), excess = history->excess_rise + gain;
    history->excess_rise = 0;

    bool on_foot = was->mode == GAIT_WALKING && update->boost == 0; /* It may have gone up a step before it fell. */
    bool changed_mode =
        update->in_volume || was->mode > GAIT_FALLING || pawn->events.mode_set || was->height != is->height;
    if (pushed || history->carried > 0 || changed_mode) {
        EXCUSE(update, changed_mode ? JUMP_MODE : JUMP_PUSHED);
        history->rise = max_of(history->rise, v_dot(is->velocity, update->up));
        return;
    }
    if (on_foot || happened(pawn, GAIT_EVENT_LAND)) {
        EXCUSE(update, JUMP_MODE);
        return;
    }
    if (gain > 1e-6 && is_stacked(update, 1)) {
        EXCUSE(update, JUMP_ON_PAWN);
        return;
    }
    if (gain > 1e-6) excess -= most_lift(update);
    CHECK(update, JUMP_HEIGHT, excess <= MOST_STANDOFF, "%.2f cm too high", excess);
    if (excess <= MOST_STANDOFF) history->excess_rise = max_of(excess, 0);
}

void judge_height(const PawnUpdate *update) {
    bool pushed = update->displaced || update->carried + update->ridden > 0 || update->overlaps_pawn ||
                  update->pawn->events.move_by > 0;
    if (update->is->info.mode == GAIT_FALLING) {
        judge_flight(update, pushed);
        return;
    }
    update->history->rise = update->history->excess_rise = 0;
    if (!update->walked) return;
    if (!pushed && !update->in_volume && !update->pawn->events.mode_set) judge_step(update);
    else if (update->rise > 0) EXCUSE(update, STEP_PUSHED);
}

/* The wall is looked for where the pawn was as the tick began, with the room that moving solids may have closed. */
void judge_wall_move(const PawnUpdate *update) {
    bool jumped = happened(update->pawn, GAIT_EVENT_WALL_JUMP);
    if (!jumped && !happened(update->pawn, GAIT_EVENT_MANTLE)) return;
    bool was_moved = update->displaced || update->carried > 0 || update->history->carried > 0 ||
                     update->was->info.height != update->is->info.height;
    Contacts contacts;
    double reach = WALL_REACH * update->is->info.radius + MOST_STANDOFF;
    if (was_moved)
        model_contacts(&update->judge->model, update->is->capsule,
                       update->reach + update->carried + update->was->info.height, &contacts);
    else model_contacts(&update->judge->model, update->was->capsule, reach, &contacts);
    bool has_wall = contacts.overflowed;
    for (const Contact *contact = contacts.items; contact < contacts.items + contacts.count; contact++)
        has_wall |= was_moved || !jumped || fabs(v_dot(contact->normal, update->up)) <= sin(20 * DEGREE + DOUBT);
    CHECK(update, WALL_MOVE, has_wall, "a %s with no wall", jumped ? "wall jump" : "mantle");
}
