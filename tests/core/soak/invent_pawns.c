#include "soak/invent.h"

/* Of a parameter: the range that is drawn from, and whether it goes with the size of the world. */
typedef struct Range {
    gait_parameter parameter;
    double least, most;
    bool scales;
} Range;

static const Range RANGES[] = {
    {GAIT_MAX_SPEED, 50, 2000, true},
    {GAIT_ACCELERATION, 1000, 20000, true},
    {GAIT_INITIAL_SPEED, 1, 50, true},
    {GAIT_DECELERATION, 1000, 20000, true},
    {GAIT_JUMP_SPEED, 100, 1200},
    {GAIT_GRAVITY_SCALE, 0.5, 5},
    {GAIT_MAX_FALL_SPEED, 500, 20000},
    {GAIT_AIR_CONTROL, 0.05, 1},
    {GAIT_STEP_DOWN, 1, 80, true},
    {GAIT_STEP_UP, 1, 100, true},
    {GAIT_MAX_SLOPE, 15, 80},
    {GAIT_CROUCH_HEIGHT, 60, 150, true},
    {GAIT_CROUCH_SPEED, 25, 400, true},
    {GAIT_FLY_SPEED, 100, 2000, true},
    {GAIT_COYOTE_TIME, 0.02, 0.3},
    {GAIT_JUMP_BUFFER, 0.02, 0.3},
    {GAIT_JUMP_CUT, 0.1, 1},
};

static void tune(Draft *draft, int tick, int pawn, gait_parameter parameter, double value) {
    const gait_parameter_info *info = gait_parameter_describe(parameter);
    act(draft, tick, TUNE, pawn, (Vec){parameter, min_of(max_of(value, info->min), info->max)}, 0);
}

/* In three digits, so that a case is easy to read. */
static double draw(Draft *draft, double least, double most) {
    double value = of_any_size(&draft->random, least, most), scale = pow(10, 2 - floor(log10(value)));
    return round(value * scale) / scale;
}

static void choose_size(Draft *draft, int tick, int pawn) {
    double spread = one_in(&draft->random, 4) ? 3 : 1.2,
           radius = draw(draft, draft->unit / spread, draft->unit * spread);
    if (draft->level && one_in(&draft->random, 8)) radius = draw(draft, 1, 200);
    tune(draft, tick, pawn, GAIT_RADIUS, radius);
    tune(draft, tick, pawn, GAIT_HEIGHT, draw(draft, 1.5 * radius, 7 * radius));
}

static void choose_tuning(Draft *draft, int pawn) {
    Random *random = &draft->random;
    double scale = draft->unit / 34;
    tune(draft, 0, pawn, GAIT_COLLIDE_PAWNS, draft->has[CROWDS] && !one_in(random, 12));
    if (draft->has[SIZES]) choose_size(draft, 0, pawn);
    for (const Range *range = RANGES; range < RANGES + LENGTH_OF(RANGES); range++) {
        double factor = range->scales ? scale : 1, usual = gait_parameter_describe(range->parameter)->default_value;
        if (draft->has[TUNINGS] && one_in(random, 3))
            tune(draft, 0, pawn, range->parameter, draw(draft, range->least * factor, range->most * factor));
        else if (factor != 1 && !(draft->has[SPEEDS] && one_in(random, 4)))
            tune(draft, 0, pawn, range->parameter, usual * factor);
    }
    if (draft->has[TUNINGS]) {
        tune(draft, 0, pawn, GAIT_STEERING, one_in(random, 2));
        tune(draft, 0, pawn, GAIT_INTEGRATION, one_in(random, 4));
        if (one_in(random, 6)) tune(draft, 0, pawn, GAIT_MAX_JUMPS, 3);
        if (one_in(random, 12)) tune(draft, 0, pawn, one_in(random, 2) ? GAIT_STEP_UP : GAIT_STEP_DOWN, 0);
    }
    if (!draft->has[SPEEDS] || !one_in(random, 6)) return;
    double speed = draw(draft, 2000, 1e5);
    tune(draft, 0, pawn, GAIT_MAX_SPEED, speed);
    tune(draft, 0, pawn, GAIT_FLY_SPEED, speed);
    tune(draft, 0, pawn, GAIT_ACCELERATION, 10 * speed);
    tune(draft, 0, pawn, GAIT_DECELERATION, 10 * speed);
}

/* Over a face that is level enough, chosen by area or by count. */
static Vec spot_in_level(Draft *draft) {
    Random *random = &draft->random;
    const Face *best = draft->level->faces;
    double most = -1;
    for (int tries = one_in(random, 2) ? 4 : 40; tries > 0; tries--) {
        const Face *face = &draft->level->faces[below(random, draft->level->face_count)];
        double weight = fabs(face->normal.z) > 0.7 ? v_size(triangle_normal(face->corner)) : 0;
        if (weight > most) best = face;
        most = max_of(most, weight);
    }
    Vec on_edge = v_mix(best->corner[0], best->corner[1], between(random, 0, 1));
    return v_add(v_mix(best->corner[2], on_edge, sqrt(between(random, 0, 1))), (Vec){0, 0, 20});
}

/* In the world's frame. */
static Vec any_start(Draft *draft) {
    double half = draft->half * (draft->has[CROWDS] ? 0.5 : 0.9);
    Vec spot = draft->level ? spot_in_level(draft)
                            : in_box(&draft->random, (Vec){-half, -half, 0}, (Vec){half, half, draft->top});
    return point_out_of(&draft->frame, spot);
}

static void steer(Draft *draft, int tick, int pawn, bool strafes) {
    Random *random = &draft->random;
    double yaw = one_in(random, 4) ? 45.0 * below(random, 8) : round(between(random, 0, 3600)) / 10;
    Vec input = {1};
    if (strafes) input = v_times(on_grid(random, 2), 0.5);
    if (one_in(random, 5)) input = v_all(0);
    act(draft, tick, FACE, pawn, (Vec){yaw}, 0);
    act(draft, tick, MOVE, pawn, input, 0);
}

static void change_mode(Draft *draft, int tick, int pawn) {
    Random *random = &draft->random;
    gait_mode mode = one_in(random, 2) ? GAIT_FALLING : below(random, GAIT_MODE_COUNT);
    act(draft, tick, SET_MODE, pawn, (Vec){mode}, 0);
    if (mode != GAIT_CUSTOM) return;
    Vec heading = any_direction(random);
    double length = draft->unit * of_any_size(random, 0.02, draft->has[SPEEDS] ? 50 : 1);
    act(draft, tick, DRIFT, pawn, v_times(heading, length), one_in(random, 4) ? GAIT_MOVE_SWEEP : GAIT_MOVE_SLIDE);
}

static void surprise(Draft *draft, int tick, int pawn) {
    Random *random = &draft->random;
    const bool *has = draft->has;
    Vec direction = any_direction(random);
    switch (below(random, 12)) {
    case 0:
    case 1:
    case 2: act(draft, tick, JUMP, pawn, v_all(0), 0); break;
    case 3: act(draft, tick, has[TUNINGS] ? STOP_JUMP : JUMP, pawn, v_all(0), 0); break;
    case 4: act(draft, tick, GO_BACK, pawn, v_all(0), 0); break;
    case 5:
        if (has[SPEEDS]) act(draft, tick, LAUNCH, pawn, v_times(direction, of_any_size(random, 100, 1e5)), 0);
        break;
    case 6:
        if (has[EDITS] && one_in(random, 2)) act(draft, tick, TELEPORT, pawn, any_start(draft), 0);
        else if (has[EDITS]) choose_size(draft, tick, pawn);
        break;
    case 7:
        if (has[UPS] && draft->trial->ground_slope < 0 && one_in(random, 3))
            act(draft, tick, SET_UP, pawn, direction, 0);
        break;
    case 8:
        if (has[MODES]) act(draft, tick, CROUCH, pawn, (Vec){one_in(random, 2)}, 0);
        break;
    case 9:
        if (has[MODES]) act(draft, tick, WALK_TO, pawn, any_start(draft), draft->unit);
        break;
    default:
        if (has[MODES]) change_mode(draft, tick, pawn);
    }
}

void invent_pawns(Draft *draft) {
    Random *random = &draft->random;
    int ticks = draft->trial->ticks;
    for (int pawn = 0; pawn < MAX_PAWNS; pawn++) {
        Vec start = any_start(draft);
        act(draft, 0, SPAWN, pawn, start, 0);
        choose_tuning(draft, pawn);
        if (draft->has[UPS]) {
            act(draft, 0, SET_UP, pawn, draft->frame.axis[2], 0);
            act(draft, 0, TELEPORT, pawn, start, 0);
        }
        bool strafes = one_in(random, 3);
        for (int tick = 0; tick < ticks; tick = tick_after(draft, tick, 0.2, 5)) steer(draft, tick, pawn, strafes);
        for (int tick = tick_after(draft, 0, 0.2, 5); tick < ticks; tick = tick_after(draft, tick, 0.05, 5))
            surprise(draft, tick, pawn);
    }
}
