/* This file keeps a client's two times, in frames of the server's. The predicted time runs far enough ahead that each
 * command reaches the server just before it is needed, even if a packet or two are lost. The drawn time of other pawns
 * runs far enough behind that there is a snapshot on either side of it.
 *
 * Each snapshot shows afresh where both should be, whatever they are now, so there is no feedback that could swing.
 * They get there by running a little fast or slow. All zeros is a clock that has not started. */
#ifndef GAIT_NET_CLIENT_CLOCK_H
#define GAIT_NET_CLIENT_CLOCK_H

#include <stdbool.h>
#include <stddef.h>

enum { CLOCK_SAMPLES = 40 };

typedef struct ClientClock {
    double time;     /* of the last advance, in the caller's seconds */
    double interval; /* between advances, smoothed */
    double speed;    /* frames a second */
    double steady;   /* a count of frames that runs at exactly that speed, from which the samples are measured */
    double ahead[CLOCK_SAMPLES];  /* the frame at which a packet would reach the server */
    double behind[CLOCK_SAMPLES]; /* the frame of a snapshot as it arrives */
    size_t sample_count;
    double high, low; /* of those, leaving out a few outliers */

    bool has_started;
    bool is_halted; /* It is as far ahead of the newest snapshot as it may go. */
    double predicted, drawn;
    double arrival; /* the frame that the server will be at when a packet that is sent now gets there */
    double margin;  /* frames that `predicted` should be ahead of that */
} ClientClock;

typedef struct ClockSettings {
    double tick_rate;
    double send_interval, snapshot_interval; /* seconds */
    bool is_lossy;
    double newest_frame; /* of a snapshot */
    double most_ahead;   /* frames past that */
} ClockSettings;

/* A snapshot of `frame` has arrived in a packet that showed this round trip. */
void clock_sample(ClientClock *clock, double frame, double speed, double rtt, double now);
void clock_advance(ClientClock *clock, const ClockSettings *settings, double now);

#endif
