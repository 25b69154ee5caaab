/* The one table of parameters. */
#include "tuning/tuning.h"

#include "math/trig.h"
#include "support/error.h"

#include <string.h>

#define TOP_SPEED 1e6        /* cm/s: ten times the speed up to which the promises are tested */
#define TOP_ACCELERATION 1e9 /* cm/s²: the top speed within the shortest tick */
#define SLOPE_ROUNDING 1e-9  /* of a cosine */

static const char *const STEERINGS[] = {"axial", "planar", "quake", NULL};
static const char *const INTEGRATIONS[] = {"midpoint", "euler", NULL};

/* name, type, unit, default, min, max, the end of a slider, choices, help */
static const gait_parameter_info PARAMETERS[GAIT_PARAMETER_COUNT] = {
    [GAIT_MAX_SPEED] = {"max_speed", GAIT_NUMBER, "cm/s", 584, 0, TOP_SPEED, 2000, NULL,
                        "Speed at an input of length 1."},
    [GAIT_ACCELERATION] = {"acceleration", GAIT_NUMBER, "cm/s²", 2360, 0, TOP_ACCELERATION, 10000, NULL,
                           "Gain in speed at full input. Low feels heavy, high feels twitchy."},
    [GAIT_DECELERATION] = {"deceleration", GAIT_NUMBER, "cm/s²", 2360, 0, TOP_ACCELERATION, 10000, NULL,
                           "Loss of speed with no input, and of momentum on a floor. At 0 a pawn never stops."},
    [GAIT_INITIAL_SPEED] = {"initial_speed", GAIT_NUMBER, "cm/s", 0, 0, TOP_SPEED, 1000, NULL,
                            "Speed given at once when input starts from rest, times the input."},
    [GAIT_STEERING] =
        {"steering", GAIT_CHOICE, "", GAIT_AXIAL, 0, 2, 2, STEERINGS,
         "Axial keeps one speed per axis, which turns with the pawn. Planar steers one velocity toward the input. "
         "Quake has friction on a floor, and gains speed by strafing in the air."},
    [GAIT_AIR_CONTROL] =
        {"air_control", GAIT_NUMBER, "", 1, 0, 100, 1, NULL,
         "Factor on acceleration and deceleration while falling. At 0 a jump keeps the speed that it began with."},
    [GAIT_JUMP_SPEED] = {"jump_speed", GAIT_NUMBER, "cm/s", 930, 0, TOP_SPEED, 2500, NULL,
                         "Upward speed at the start of a jump. Height grows with its square."},
    [GAIT_GRAVITY_SCALE] = {"gravity_scale", GAIT_NUMBER, "", 2, 0, 1000, 8, NULL,
                            "Factor on the world's gravity. Low is floaty, high is snappy."},
    [GAIT_MAX_FALL_SPEED] = {"max_fall_speed", GAIT_NUMBER, "cm/s", 5000, 0, TOP_SPEED, 10000, NULL,
                             "The fastest fall. It does not limit rising."},
    [GAIT_STEP_DOWN] =
        {"step_down", GAIT_NUMBER, "cm", 45, 0, 2000, 100, NULL,
         "A floor this near below is walked down to, and a lower one is a fall. Keep it above the height of a stair."},
    [GAIT_STEP_UP] = {"step_up", GAIT_NUMBER, "cm", 45, 0, 2000, 100, NULL,
                      "The highest ledge that is walked up, from floor to floor. At 0 the least kerb is a wall."},
    [GAIT_MAX_SLOPE] = {"max_slope", GAIT_NUMBER, "degrees", 45, 0, 89, 89, NULL,
                        "The steepest floor. A steeper face is a wall, and a pawn slides off it."},
    [GAIT_RADIUS] = {"radius", GAIT_NUMBER, "cm", 34, 1, 500, 100, NULL, "The capsule's radius."},
    [GAIT_HEIGHT] = {"height", GAIT_NUMBER, "cm", 176, 2, 10000, 400, NULL,
                     "The whole capsule's height. The height in force is at least twice the radius."},
    [GAIT_INTEGRATION] = {"integration", GAIT_CHOICE, "", GAIT_MIDPOINT, 0, 1, 1, INTEGRATIONS,
                          "Midpoint moves by the mean of the old and new velocity, so a jump is as high at every tick "
                          "rate. Euler moves by the new one."},
    [GAIT_COLLIDE_PAWNS] = {"collide_pawns", GAIT_BOOLEAN, "", 1, 0, 1, 1, NULL,
                            "Two pawns block each other when both have it."},
    [GAIT_MAX_JUMPS] = {"max_jumps", GAIT_INTEGER, "", 1, 0, 1000, 5, NULL,
                        "Jumps from one floor to the next. A pawn that falls without jumping has spent the first."},
    [GAIT_COYOTE_TIME] = {"coyote_time", GAIT_NUMBER, "s", 0, 0, 60, 0.5, NULL,
                          "How long after walking off an edge the first jump still works."},
    [GAIT_JUMP_BUFFER] = {"jump_buffer", GAIT_NUMBER, "s", 0, 0, 60, 0.5, NULL,
                          "How long a jump that cannot be made yet waits for a floor."},
    [GAIT_JUMP_CUT] = {"jump_cut", GAIT_NUMBER, "", 1, 0, 1, 1, NULL,
                       "Factor on a jump's rise at stop_jump. Under 1, a short press makes a low jump."},
    [GAIT_CROUCH_HEIGHT] =
        {"crouch_height", GAIT_NUMBER, "cm", 100, 2, 10000, 400, NULL,
         "The capsule's height while crouched. In force it lies between twice the radius and the height."},
    [GAIT_CROUCH_SPEED] = {"crouch_speed", GAIT_NUMBER, "cm/s", 300, 0, TOP_SPEED, 1000, NULL,
                           "Takes the place of max_speed while walking crouched."},
    [GAIT_FLY_SPEED] = {"fly_speed", GAIT_NUMBER, "cm/s", 584, 0, TOP_SPEED, 3000, NULL,
                        "Takes the place of max_speed while flying, up and down too."},
    [GAIT_SWIM_SPEED] = {"swim_speed", GAIT_NUMBER, "cm/s", 300, 0, TOP_SPEED, 1000, NULL,
                         "Takes the place of max_speed while swimming, up and down too."},
    [GAIT_FLOAT_SPEED] =
        {"float_speed", GAIT_NUMBER, "cm/s", 150, 0, TOP_SPEED, 500, NULL,
         "How fast a swimmer drifts to the surface with no input up or down. At 0 it stays at its depth."},
    [GAIT_CLIMB_SPEED] = {"climb_speed", GAIT_NUMBER, "cm/s", 250, 0, TOP_SPEED, 1000, NULL,
                          "Speed on a ladder at full input."},
    [GAIT_MAX_INPUT] =
        {"max_input", GAIT_NUMBER, "", 1, 0, 2, 2, NULL,
         "The longest that the input counts as. At 1 all directions are equally fast, and at 2 each axis "
         "has the full speed."},
    [GAIT_FALL_GRAVITY] = {"fall_gravity", GAIT_NUMBER, "", 1, 0, 1000, 4, NULL,
                           "Factor on gravity on the way down. Over 1, a jump comes down faster than it went up."},
    [GAIT_APEX_GRAVITY] =
        {"apex_gravity", GAIT_NUMBER, "", 1, 0, 1000, 2, NULL,
         "Factor on gravity while the vertical speed is under apex_speed. Under 1, a jump hangs at its top."},
    [GAIT_APEX_SPEED] = {"apex_speed", GAIT_NUMBER, "cm/s", 0, 0, TOP_SPEED, 500, NULL,
                         "The vertical speed, up or down, under which apex_gravity applies."},
    [GAIT_AIR_DRAG] = {"air_drag", GAIT_NUMBER, "cm/s²", 0, 0, TOP_ACCELERATION, 5000, NULL,
                       "Loss of momentum while falling, such as that of a launch or a wall jump."},
    [GAIT_WALL_SLIDE_SPEED] = {"wall_slide_speed", GAIT_NUMBER, "cm/s", 0, 0, TOP_SPEED, 1000, NULL,
                               "The fastest fall while the input presses on a wall. At 0 walls do not slow a fall."},
    [GAIT_WALL_JUMP_SPEED] =
        {"wall_jump_speed", GAIT_NUMBER, "cm/s", 0, 0, TOP_SPEED, 2500, NULL,
         "Upward speed of a jump off a wall, which spends none of max_jumps. At 0 there are no wall jumps."},
    [GAIT_WALL_JUMP_PUSH] = {"wall_jump_push", GAIT_NUMBER, "cm/s", 0, 0, TOP_SPEED, 2000, NULL,
                             "Speed away from the wall that a wall jump gives."},
    [GAIT_MANTLE_HEIGHT] =
        {"mantle_height", GAIT_NUMBER, "cm", 0, 0, 2000, 250, NULL,
         "A pawn in the air that presses on a wall pulls up onto a ledge this far above its feet. At 0 it does not."},
    [GAIT_FRICTION] = {"friction", GAIT_NUMBER, "1/s", 6, 0, 1000, 15, NULL,
                       "Under quake steering, the share of its speed that a pawn on a floor loses in a second."},
    [GAIT_STOP_SPEED] =
        {"stop_speed", GAIT_NUMBER, "cm/s", 254, 0, TOP_SPEED, 1000, NULL,
         "Under quake steering, a slower pawn has the friction of this speed, so that it comes to a stop."},
    [GAIT_FACE_MOVEMENT] = {"face_movement", GAIT_BOOLEAN, "", 0, 0, 1, 1, NULL,
                            "The pawn turns to face the way that it is steered."},
    [GAIT_TURN_RATE] = {"turn_rate", GAIT_NUMBER, "degrees/s", 0, 0, 1e6, 1440, NULL,
                        "How fast a pawn turns for face_movement, or toward a goal. At 0 it turns at once."},
    [GAIT_MASS] = {"mass", GAIT_NUMBER, "kg", 80, 0.001, 1e9, 500, NULL,
                   "A pawn pushes props and other pawns at its speed times its share of the whole mass."},
    [GAIT_PUSH_PAWNS] = {"push_pawns", GAIT_BOOLEAN, "", 0, 0, 1, 1, NULL,
                         "The pawn pushes the pawns that are in its way, and is not simply stopped by them."},
    [GAIT_STANDABLE] = {"standable", GAIT_BOOLEAN, "", 0, 0, 1, 1, NULL,
                        "Other pawns can stand on this one, and it carries them."},
};

_Static_assert(offsetof(Tuning, standable) == offsetof(Tuning, values[GAIT_PARAMETER_COUNT - 1]),
               "a field for each parameter");

const gait_parameter_info *gait_parameter_describe(gait_parameter parameter) {
    return (unsigned)parameter < GAIT_PARAMETER_COUNT ? &PARAMETERS[parameter] : NULL;
}

gait_status gait_parameter_find(const char *name, gait_parameter *parameter, gait_error *error) {
    const char *names[GAIT_PARAMETER_COUNT];
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        names[i] = PARAMETERS[i].name;
        if (strcmp(name, names[i]) != 0) continue;
        *parameter = (gait_parameter)i;
        return GAIT_OK;
    }
    return fail_unknown(error, "parameter", name, names, GAIT_PARAMETER_COUNT);
}

gait_status parameter_check(gait_parameter parameter, gait_error *error) {
    return gait_parameter_describe(parameter) ? GAIT_OK
                                              : FAIL(error, GAIT_INVALID, "no parameter number %d", parameter);
}

gait_status gait_setting_check(gait_setting setting, gait_error *error) {
    TRY(parameter_check(setting.parameter, error));
    if (setting.inherit) return GAIT_OK;
    const gait_parameter_info *info = &PARAMETERS[setting.parameter];
    TRY(check_number(error, info->name, setting.value, info->min, info->max));
    if (info->type != GAIT_NUMBER && setting.value != floor(setting.value))
        return FAIL(error, GAIT_INVALID, "%s is %.10g, not a whole number", info->name, setting.value);
    return GAIT_OK;
}

gait_status factor_check(gait_factor factor, gait_error *error) {
    TRY(parameter_check(factor.parameter, error));
    const gait_parameter_info *info = &PARAMETERS[factor.parameter];
    if (info->type != GAIT_NUMBER && info->type != GAIT_INTEGER)
        return FAIL(error, GAIT_INVALID, "%s is not a number, so it takes no factor", info->name);
    if (factor.factor >= 0 && factor.factor <= GAIT_MAX_FACTOR) return GAIT_OK;
    if (isnan(factor.factor)) return FAIL(error, GAIT_INVALID, "the factor on %s is NaN", info->name);
    return FAIL(error, GAIT_INVALID, "the factor on %s is %.10g, out of the range 0 to %.10g", info->name,
                factor.factor, GAIT_MAX_FACTOR);
}

void tuning_set_defaults(double values[GAIT_PARAMETER_COUNT]) {
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) values[i] = PARAMETERS[i].default_value;
}

void tuning_finish(Tuning *tuning) {
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        tuning->values[i] = clamp(tuning->values[i], PARAMETERS[i].min, PARAMETERS[i].max);
    tuning->max_jumps = floor(tuning->max_jumps);
    tuning->height = greater(tuning->height, 2 * tuning->radius);
    tuning->crouch_height = clamp(tuning->crouch_height, 2 * tuning->radius, tuning->height);
    tuning->cos_slope = direction_of(tuning->max_slope).x - SLOPE_ROUNDING;
    tuning->sin_slope = sqrt(1 - square(tuning->cos_slope));
    tuning->grip = tuning->tan_slope = tuning->sin_slope / tuning->cos_slope;
    tuning->has_varying_gravity = tuning->fall_gravity != 1 || (tuning->apex_gravity != 1 && tuning->apex_speed > 0);
    tuning->has_wall_moves = tuning->wall_slide_speed > 0 || tuning->wall_jump_speed > 0 || tuning->mantle_height > 0;
}
