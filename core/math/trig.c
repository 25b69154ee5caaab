#include "math/trig.h"

/* Taylor series, each long enough that its next term is below a double's last bit. */

static Vec2 direction_within_45(double degrees) {
    double x = degrees * RADIANS_PER_DEGREE, x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    double sine =
        (-1.0 / 6 + x2 * (1.0 / 120)) + x4 * (-1.0 / 5040 + x2 * (1.0 / 362880)) +
        x8 * ((-1.0 / 39916800 + x2 * (1.0 / 6227020800)) + x4 * (-1.0 / 1307674368000 + x2 * (1.0 / 355687428096000)));
    double cosine =
        (-1.0 / 2 + x2 * (1.0 / 24)) + x4 * (-1.0 / 720 + x2 * (1.0 / 40320)) +
        x8 * ((-1.0 / 3628800 + x2 * (1.0 / 479001600)) + x4 * (-1.0 / 87178291200 + x2 * (1.0 / 20922789888000)));
    return (Vec2){1 + x2 * cosine, x + x * x2 * sine};
}

static double arctangent_within_1(double tangent) {
    enum { HALVINGS = 2, TERMS = 12 };
    for (int i = 0; i < HALVINGS; i++) tangent /= 1 + sqrt(1 + tangent * tangent);
    double sum = 0;
    for (int term = TERMS - 1; term >= 0; term--) sum = 1.0 / (2 * term + 1) - tangent * tangent * sum;
    return tangent * sum * (1 << HALVINGS) / RADIANS_PER_DEGREE;
}

Vec2 direction_of(double degrees) {
    static const Vec2 QUARTER_TURNS[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    enum { MANY_QUARTERS = 4096 };
    if (fabs(degrees) > 90 * (MANY_QUARTERS - 1)) degrees = fmod(degrees, 360); /* fmod is exact */
    int quarters = (int)(degrees * (1.0 / 90) + (MANY_QUARTERS + 0.5)) - MANY_QUARTERS;
    return flat_turn(direction_within_45(degrees - 90.0 * quarters), QUARTER_TURNS[(unsigned)quarters % 4]);
}

double angle_of(Vec2 direction) {
    double x = fabs(direction.x), y = fabs(direction.y);
    if (x == 0 && y == 0) return 0;
    double angle = y <= x ? arctangent_within_1(y / x) : 90 - arctangent_within_1(x / y);
    if (direction.x < 0) angle = 180 - angle;
    return direction.y < 0 ? -angle : angle;
}

double angle_wrapped(double degrees) {
    degrees = fmod(degrees, 360);
    if (degrees > 180) return degrees - 360;
    return degrees <= -180 ? degrees + 360 : degrees;
}
