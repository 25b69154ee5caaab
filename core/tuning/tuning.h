/* This file holds the values that are in force for one pawn, in the form that a tick reads. tuning.c has the table of
 * parameters, from which the defaults and the ranges come. */
#ifndef GAIT_TUNING_TUNING_H
#define GAIT_TUNING_TUNING_H

#include <gait/tuning.h>

typedef struct Tuning {
    double cos_slope, sin_slope, tan_slope; /* a hair past max_slope, so that the limit itself is a floor */
    double grip;                            /* the tangent of the steepest floor that it does not slide down */
    bool has_varying_gravity;               /* these two spare a tick the look at parameters that are off */
    bool has_wall_moves;
    union {
        double values[GAIT_PARAMETER_COUNT];
        struct { /* in the order of gait_parameter */
            double max_speed, acceleration, deceleration, initial_speed, steering, air_control, jump_speed,
                gravity_scale, max_fall_speed, step_down, step_up, max_slope, radius, height, integration,
                collide_pawns, max_jumps, coyote_time, jump_buffer, jump_cut, crouch_height, crouch_speed, fly_speed,
                swim_speed, float_speed, climb_speed, max_input, fall_gravity, apex_gravity, apex_speed, air_drag,
                wall_slide_speed, wall_jump_speed, wall_jump_push, mantle_height, friction, stop_speed, face_movement,
                turn_rate, mass, push_pawns, standable;
        };
    };
} Tuning;

void tuning_set_defaults(double values[GAIT_PARAMETER_COUNT]);

/* Brings every value into its range, fits the heights to the radius, and derives the rest. */
void tuning_finish(Tuning *tuning);

gait_status parameter_check(gait_parameter parameter, gait_error *error);
gait_status factor_check(gait_factor factor, gait_error *error);

#endif
