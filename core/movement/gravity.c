#include "movement/gravity.h"

/* The tick is cut at each speed at which gravity changes, and every piece is integrated exactly. So a jump has the same
 * shape at every tick rate. */
OUT_OF_LINE Fall fall_under_varying_gravity(const Mover *mover, double rise, double fastest) {
    const Tuning *tuning = mover->tuning;
    double gravity = mover->gravity * tuning->gravity_scale, speed = greater(rise, -fastest);
    const struct {
        double end_speed, factor;
    } bands[] = {{tuning->apex_speed, 1},
                 {0, tuning->apex_gravity},
                 {-tuning->apex_speed, tuning->apex_gravity * tuning->fall_gravity},
                 {-fastest, tuning->fall_gravity}};

    double seconds_left = mover->dt, height = 0;
    for (size_t i = 0; i < COUNT_OF(bands) && seconds_left > 0; i++) {
        double end_speed = greater(bands[i].end_speed, -fastest), pull = gravity * bands[i].factor;
        if (speed <= end_speed) continue;
        bool leaves_band = speed - pull * seconds_left < end_speed;
        double seconds = leaves_band ? (speed - end_speed) / pull : seconds_left;
        double after = leaves_band ? end_speed : speed - pull * seconds;
        height += (speed + after) / 2 * seconds;
        speed = after;
        seconds_left -= seconds;
    }
    height += speed * seconds_left; /* at the fastest fall */
    return (Fall){speed + 0, tuning->integration == GAIT_EULER ? speed * mover->dt : height};
}

double rise_to_reach(const Mover *mover, double height) {
    const Tuning *tuning = mover->tuning;
    double squared = 2 * mover->gravity * tuning->gravity_scale * height;
    /* A heavy apex takes more speed. A light one only carries the pawn a little higher. */
    double heavy = tuning->apex_gravity;
    if (heavy > 1) squared = lesser(squared * heavy, squared + square(tuning->apex_speed) * (1 - 1 / heavy));
    return sqrt(squared);
}
