/* This file provides trigonometry in degrees. It is our own because libm's last bit differs from one platform to the
 * next. */
#ifndef GAIT_MATH_TRIG_H
#define GAIT_MATH_TRIG_H

#include "math/vec.h"

#define RADIANS_PER_DEGREE (3.14159265358979323846 / 180)

/* The cosine and the sine. Exact at multiples of 90 degrees. */
Vec2 direction_of(double degrees);

/* The inverse, in -180..180; 0 for the zero vector. */
double angle_of(Vec2 direction);

/* The same angle in -180..180. */
double angle_wrapped(double degrees);

#endif
