#include "json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Writes `digits` with a point before the last `decimals` of them. */
static char *format_fixed(char *out, uint64_t digits, int decimals) {
    char reversed[JSON_NUMBER_SIZE];
    int count = 0;
    do {
        reversed[count++] = (char)('0' + digits % 10);
        digits /= 10;
    } while (digits > 0 || count <= decimals);
    while (count > 0) {
        if (count == decimals) *out++ = '.';
        *out++ = reversed[--count];
    }
    return out;
}

char *json_format_integer(char *out, int64_t number) {
    if (number < 0) *out++ = '-';
    return format_fixed(out, number < 0 ? -(uint64_t)number : (uint64_t)number, 0);
}

static char *format_slowly(char *out, double number) {
    int size = snprintf(out, JSON_NUMBER_SIZE, "%.16e", number);
    char *comma = memchr(out, ',', (size_t)size); /* if a script has set a locale */
    if (comma) *comma = '.';
    return out + size;
}

/* `size` times 10^decimals, rounded exactly: a 53-bit mantissa times 10^22 still fits in 128 bits. */
static uint64_t scale_exactly(double size, int decimals) {
    int exponent;
    __uint128_t mantissa = (uint64_t)ldexp(frexp(size, &exponent), 53);
    int shift = 53 - exponent;
    return (uint64_t)((mantissa * (__uint128_t)powers_of_ten[decimals] + ((__uint128_t)1 << (shift - 1))) >> shift);
}

char *json_format_number(char *out, double number) {
    if (!isfinite(number)) return stpcpy(out, "null");
    double size = fabs(number);
    if (size == 0) return stpcpy(out, signbit(number) ? "-0.0" : "0.0");
    if (size < 1e-5 || size >= 1e14) return format_slowly(out, number);
    if (number < 0) *out++ = '-';

    /* Seventeen digits always read back the same. Fifteen are tidier, and one exact division tells if they do. */
    int decimals = 1;
    while (size * powers_of_ten[decimals] < 1e14) decimals++;
    uint64_t digits = scale_exactly(size, decimals);
    if ((double)digits / powers_of_ten[decimals] != size) {
        decimals += 2;
        digits = scale_exactly(size, decimals);
    }
    for (; decimals > 1 && digits % 10 == 0; decimals--) digits /= 10;
    return format_fixed(out, digits, decimals);
}

char *json_format_vec(char *out, gait_vec vec) {
    out = json_format_number(stpcpy(out, "["), vec.x);
    out = json_format_number(stpcpy(out, ","), vec.y);
    out = json_format_number(stpcpy(out, ","), vec.z);
    *out = ']';
    return out + 1;
}
