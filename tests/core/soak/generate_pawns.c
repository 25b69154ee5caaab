/* This file gives a trial its pawns: their sizes and tunings, and the input and other actions that come to each. */
#include "soak/generate.h"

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

static void tune(Generator *generator, int tick, int pawn, gait_parameter parameter, double value) {
    const gait_parameter_info *info = gait_parameter_describe(parameter);
    act(generator, tick, TUNE, pawn, (Vec){parameter, min_of(max_of(value, info->min), info->max)}, 0);
}

/* In three digits, so that a case is easy to read. */
static double draw(Generator *generator, double least, double most) {
    double value = of_any_size(&generator->random, least, most), scale = pow(10, 2 - floor(log10(value)));
    return round(value * scale) / scale;
}

static void choose_size(Generator *generator, int tick, int pawn) {
    double spread = one_in(&generator->random, 4) ? 3 : 1.2,
           radius = draw(generator, generator->unit / spread, generator->unit * spread);
    if (generator->level && one_in(&generator->random, 8)) radius = draw(generator, 1, 200);
    tune(generator, tick, pawn, GAIT_RADIUS, radius);
    tune(generator, tick, pawn, GAIT_HEIGHT, draw(generator, 1.5 * radius, 7 * radius));
}

static void choose_tuning(Generator *generator, int pawn) {
    Random *random = &generator->random;
    double scale = generator->unit / 34;
    tune(generator, 0, pawn, GAIT_COLLIDE_PAWNS, generator->has[CROWDS] && !one_in(random, 12));
    if (generator->has[SIZES]) choose_size(generator, 0, pawn);
    for (const Range *range = RANGES; range < RANGES + LENGTH_OF(RANGES); range++) {
        double factor = range->scales ? scale : 1, usual = gait_parameter_describe(range->parameter)->default_value;
        if (generator->has[TUNINGS] && one_in(random, 3))
            tune(generator, 0, pawn, range->parameter, draw(generator, range->least * factor, range->most * factor));
        else if (factor != 1 && !(generator->has[SPEEDS] && one_in(random, 4)))
            tune(generator, 0, pawn, range->parameter, usual * factor);
    }
    if (generator->has[TUNINGS]) {
        tune(generator, 0, pawn, GAIT_STEERING, one_in(random, 2));
        tune(generator, 0, pawn, GAIT_INTEGRATION, one_in(random, 4));
        if (one_in(random, 6)) tune(generator, 0, pawn, GAIT_MAX_INPUT, 2);
        if (one_in(random, 6)) tune(generator, 0, pawn, GAIT_MAX_JUMPS, 3);
        if (one_in(random, 12)) tune(generator, 0, pawn, one_in(random, 2) ? GAIT_STEP_UP : GAIT_STEP_DOWN, 0);
    }
    if (!generator->has[SPEEDS] || !one_in(random, 6)) return;
    double speed = draw(generator, 2000, 1e5);
    tune(generator, 0, pawn, GAIT_MAX_SPEED, speed);
    tune(generator, 0, pawn, GAIT_FLY_SPEED, speed);
    tune(generator, 0, pawn, GAIT_ACCELERATION, 10 * speed);
    tune(generator, 0, pawn, GAIT_DECELERATION, 10 * speed);
}

/* Over a face that is level enough, chosen by area or by count. */
static Vec spot_in_level(Generator *generator) {
    Random *random = &generator->random;
    const Face *best = generator->level->faces;
    double most = -1;
    for (int tries = one_in(random, 2) ? 4 : 40; tries > 0; tries--) {
        const Face *face = &generator->level->faces[below(random, generator->level->face_count)];
        double weight = fabs(face->normal.z) > 0.7 ? v_size(triangle_normal(face->corner)) : 0;
        if (weight > most) best = face;
        most = max_of(most, weight);
    }
    Vec on_edge = v_mix(best->corner[0], best->corner[1], between(random, 0, 1));
    return v_add(v_mix(best->corner[2], on_edge, sqrt(between(random, 0, 1))), (Vec){0, 0, 20});
}

/* In the world's frame. */
static Vec any_start(Generator *generator) {
    double half = generator->half * (generator->has[CROWDS] ? 0.5 : 0.9);
    Vec spot = generator->level ? spot_in_level(generator)
                                : in_box(&generator->random, (Vec){-half, -half, 0}, (Vec){half, half, generator->top});
    return point_out_of(&generator->frame, spot);
}

static void steer(Generator *generator, int tick, int pawn, bool strafes, bool has_mouse) {
    Random *random = &generator->random;
    double yaw = one_in(random, 4) ? 45.0 * below(random, 8) : round(between(random, 0, 3600)) / 10;
    Vec input = {1};
    if (strafes) input = v_times(on_grid(random, 2), 0.5);
    if (one_in(random, 5)) input = v_all(0);
    act(generator, tick, FACE, pawn, (Vec){yaw}, 0);
    act(generator, tick, MOVE, pawn, input, 0);
    if (!has_mouse) return;
    double turn = draw(generator, 1, 200), tremor = one_in(random, 2) ? draw(generator, 0.05, 5) : 0;
    act(generator, tick, MOUSE, pawn, (Vec){one_in(random, 2) ? turn : -turn, tremor}, 0);
}

/* Chance alone almost never sends two pawns straight at each other. Pawns with a goal swerve in time, so every other
 * pair is steered by input. */
static void arrange_meeting(Generator *generator, int tick, int pawn, int other) {
    Vec middle = any_start(generator), way = v_times(generator->frame.axis[0], 3 * generator->unit);
    if (!generator->level) /* They meet on the floor, and not in the air on their way down. */
        middle = v_step(middle, generator->frame.axis[2], -point_into(&generator->frame, middle).z);
    for (int side = -1; side <= 1; side += 2) {
        int walker = side < 0 ? pawn : other;
        act(generator, tick, TELEPORT, walker, v_step(middle, way, side), 0);
        if (tick % 2) {
            act(generator, tick, WALK_TO, walker, v_step(middle, way, -20 * side), generator->unit);
            continue;
        }
        act(generator, tick, FACE, walker, (Vec){atan2(-side * way.y, -side * way.x) / DEGREE}, 0);
        act(generator, tick, MOVE, walker, (Vec){1}, 0);
    }
}

static void change_mode(Generator *generator, int tick, int pawn) {
    Random *random = &generator->random;
    gait_mode mode = one_in(random, 2) ? GAIT_FALLING : below(random, GAIT_MODE_COUNT);
    act(generator, tick, SET_MODE, pawn, (Vec){mode}, 0);
    if (mode != GAIT_CUSTOM) return;
    Vec heading = any_direction(random);
    double length = generator->unit * of_any_size(random, 0.02, generator->has[SPEEDS] ? 50 : 1);
    act(generator, tick, MOVE_BY, pawn, v_times(heading, length),
        one_in(random, 4) ? GAIT_MOVE_SWEEP : GAIT_MOVE_SLIDE);
}

static void random_action(Generator *generator, int tick, int pawn) {
    Random *random = &generator->random;
    const bool *has = generator->has;
    Vec direction = any_direction(random);
    switch (below(random, 12)) {
    case 0:
    case 1:
    case 2: act(generator, tick, JUMP, pawn, v_all(0), 0); break;
    case 3: act(generator, tick, has[TUNINGS] ? STOP_JUMP : JUMP, pawn, v_all(0), 0); break;
    case 4: act(generator, tick, GO_BACK, pawn, v_all(0), 0); break;
    case 5:
        if (has[SPEEDS] || one_in(random, 4)) {
            double speed = of_any_size(random, 100, has[SPEEDS] ? 1e5 : 1500);
            act(generator, tick, one_in(random, 3) ? SET_VELOCITY : LAUNCH, pawn, v_times(direction, speed), 0);
        }
        break;
    case 6:
        if (has[EDITS] && one_in(random, 2)) {
            Verb verb = one_in(random, 2) ? TELEPORT : TELEPORT_MOVING;
            act(generator, tick, verb, pawn, any_start(generator), 0);
        } else if (has[EDITS]) {
            choose_size(generator, tick, pawn);
        }
        break;
    case 7:
        if (has[UPS] && generator->trial->ground_slope < 0 && one_in(random, 3))
            act(generator, tick, SET_UP, pawn, direction, 0);
        break;
    case 8:
        if (has[MODES]) act(generator, tick, CROUCH, pawn, (Vec){one_in(random, 2)}, 0);
        break;
    case 9:
        if (has[MODES] || one_in(random, 2)) act(generator, tick, WALK_TO, pawn, any_start(generator), generator->unit);
        break;
    default:
        if (has[MODES]) change_mode(generator, tick, pawn);
    }
}

void generate_pawns(Generator *generator) {
    Random *random = &generator->random;
    int ticks = generator->trial->ticks;
    for (int pawn = 0; pawn < generator->pawn_count; pawn++) {
        Vec start = any_start(generator);
        act(generator, 0, SPAWN, pawn, start, 0);
        choose_tuning(generator, pawn);
        if (generator->has[UPS]) {
            act(generator, 0, SET_UP, pawn, generator->frame.axis[2], 0);
            act(generator, 0, TELEPORT, pawn, start, 0);
        }
        bool strafes = one_in(random, 3), has_mouse = one_in(random, 3);
        if (generator->has[CROWDS] && pawn % 2 == 1)
            arrange_meeting(generator, tick_after(generator, 0, 1, 6), pawn, pawn - 1);
        for (int tick = 0; tick < ticks; tick = tick_after(generator, tick, 0.2, 5))
            steer(generator, tick, pawn, strafes, has_mouse);
        for (int tick = tick_after(generator, 0, 0.2, 5); tick < ticks; tick = tick_after(generator, tick, 0.05, 5))
            random_action(generator, tick, pawn);
    }
}

static const Range MOVE_RANGES[] = {
    {GAIT_FALL_GRAVITY, 0.5, 4},      {GAIT_APEX_GRAVITY, 0.3, 3},         {GAIT_APEX_SPEED, 20, 400},
    {GAIT_AIR_DRAG, 100, 10000},      {GAIT_WALL_SLIDE_SPEED, 20, 500},    {GAIT_WALL_JUMP_SPEED, 100, 1200},
    {GAIT_WALL_JUMP_PUSH, 50, 1500},  {GAIT_MANTLE_HEIGHT, 20, 250, true}, {GAIT_FRICTION, 3, 10},
    {GAIT_STOP_SPEED, 50, 300, true}, {GAIT_TURN_RATE, 30, 2000},
};

void generate_moves(Generator *generator) {
    Random *random = &generator->random;
    int ticks = generator->trial->ticks;
    for (int pawn = 0; pawn < generator->pawn_count; pawn++) {
        for (const Range *range = MOVE_RANGES; range < MOVE_RANGES + LENGTH_OF(MOVE_RANGES); range++) {
            double factor = range->scales ? generator->unit / 34 : 1;
            if (!one_in(random, 3) || range->parameter == GAIT_STOP_SPEED)
                tune(generator, 0, pawn, range->parameter,
                     draw(generator, range->least * factor, range->most * factor));
        }
        if (one_in(random, 3)) tune(generator, 0, pawn, GAIT_STEERING, GAIT_QUAKE);
        tune(generator, 0, pawn, GAIT_FACE_MOVEMENT, one_in(random, 2));
        for (int tick = tick_after(generator, 0, 0.2, 5); tick < ticks; tick = tick_after(generator, tick, 0.1, 5)) {
            switch (below(random, 4)) {
            case 0: act(generator, tick, STEER, pawn, any_direction(random), 0); break;
            case 1: /* The second jump comes in the air, where a wall may give it. */
                act(generator, tick, JUMP, pawn, v_all(0), 0);
                act(generator, tick_after(generator, tick, 0.1, 0.8), JUMP, pawn, v_all(0), 0);
                break;
            default: {
                double move = below(random, MOVE_COUNT);
                act(generator, tick, ACT, pawn, (Vec){move, !one_in(random, 4)}, 0);
            }
            }
        }
    }
}
