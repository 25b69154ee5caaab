#include "net/client_clock.h"

#include "math/vec.h"

#define FAR_OFF 0.25       /* seconds of error, past which a gentle change of pace would take too long */
#define SLOWEST_FRAME 0.25 /* seconds between updates that the margin allows for */

/* The highest but two, or of a few samples the highest. With a `sign` of -1, the lowest. */
static double extreme(const double *samples, size_t count, double sign) {
    double best[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        double value = samples[i] * sign;
        for (size_t place = 0; place < 3; place++) {
            double lower = lesser(value, best[place]);
            best[place] = greater(value, best[place]);
            value = lower;
        }
    }
    return sign * best[count * 3 / (CLOCK_SAMPLES + 1)];
}

void clock_sample(ClientClock *clock, double frame, double speed, double rtt, double now) {
    if (clock->sample_count == 0 && !clock->has_started) clock->time = now;
    if (speed != clock->speed) clock->sample_count = 0;
    clock->speed = speed;
    double steady = clock->steady + (now - clock->time) * speed;
    size_t place = clock->sample_count++ % CLOCK_SAMPLES;
    size_t count = clock->sample_count < CLOCK_SAMPLES ? clock->sample_count : CLOCK_SAMPLES;
    clock->ahead[place] = frame + rtt * speed - steady;
    clock->behind[place] = frame - steady;
    clock->high = extreme(clock->ahead, count, 1);
    clock->low = extreme(clock->behind, count, -1);
}

/* How far a time goes in an advance that would take it `step` at the steady speed. It never goes back. */
static double paced(double step, double error, double seconds, double speed) {
    if (error > 0) return step + lesser(error * lesser(3 * seconds, 1), step / 4);
    if (error < -FAR_OFF * speed) return error < -4 * FAR_OFF * speed ? 0 : step / 2;
    return step + greater(error * lesser(seconds, 1), -step / 10);
}

void clock_advance(ClientClock *clock, const ClockSettings *settings, double now) {
    if (clock->sample_count == 0) return;
    double seconds = greater(now - clock->time, 0), speed = clock->speed, step = seconds * speed;
    clock->time = now;
    clock->steady += step;
    clock->interval += (lesser(seconds, SLOWEST_FRAME) - clock->interval) / 8;

    /* A command waits for the next packet, and must still be in time in the one after. A link that loses packets, or
     * that is not known yet, gets one more try. */
    double tries = settings->is_lossy || clock->sample_count < CLOCK_SAMPLES ? 3 : 2;
    clock->margin = greater(tries * greater(settings->send_interval, clock->interval) * speed, 2);
    clock->margin = lesser(clock->margin, greater(FAR_OFF * 2 * speed, 2));
    clock->arrival = clock->steady + clock->high;
    double predicted = clock->arrival + clock->margin;
    double drawn = clock->steady + clock->low - greater(2 * settings->snapshot_interval * speed, 1);

    if (!clock->has_started) {
        clock->predicted = predicted;
        clock->drawn = drawn;
        clock->has_started = true;
    } else if (speed == 0) {
        clock->drawn += seconds * settings->tick_rate;
    } else {
        double error = predicted - (clock->predicted + step);
        clock->predicted += error > clock->margin ? step + error : paced(step, error, seconds, speed);
        error = drawn - (clock->drawn + step);
        clock->drawn += error > FAR_OFF * speed ? step + error : paced(step, error, seconds, speed);
    }
    clock->is_halted = clock->predicted > settings->newest_frame + settings->most_ahead;
    clock->predicted = clamp(clock->predicted, settings->newest_frame, settings->newest_frame + settings->most_ahead);
    clock->drawn = clamp(clock->drawn, 0, settings->newest_frame);
}
