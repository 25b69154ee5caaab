/* This file holds what a player is told of another pawn, which is enough to draw it and to bump into it. It is a few
 * rounded numbers, and is sent as the difference from a baseline that the player is known to have.
 *
 * To send more, add a number at the end, and set it in appearance_of. */
#ifndef GAIT_NET_APPEARANCE_H
#define GAIT_NET_APPEARANCE_H

#include "net/bits.h"
#include "support/checksum.h"

enum {
    APPEARANCE_VELOCITY,                           /* three, in cm/s */
    APPEARANCE_POSITION = APPEARANCE_VELOCITY + 3, /* three, in LENGTH_STEPS */
    APPEARANCE_YAW = APPEARANCE_POSITION + 3,      /* in ANGLE_STEPS, like the next */
    APPEARANCE_PITCH,
    APPEARANCE_CARRIER, /* the two members of its Carrier */
    APPEARANCE_CARRIER_SHARE,
    APPEARANCE_MODE, /* This and all that follow seldom change. */
    APPEARANCE_FLAGS,
    APPEARANCE_RADIUS,
    APPEARANCE_HEIGHT,
    APPEARANCE_LAYER,
    APPEARANCE_IGNORES,
    APPEARANCE_TILT, /* three: its up less +Z, in TILT_STEPS */
    APPEARANCE_NUMBERS = APPEARANCE_TILT + 3
};

enum { APPEARS_CROUCHED = 1, APPEARS_SOLID = 2 };
enum { LENGTH_STEPS = 16, ANGLE_STEPS = 10, TILT_STEPS = 4096 }; /* to a cm, a degree and a unit */

enum {
    MAX_APPEARANCE_BYTES = APPEARANCE_NUMBERS * 9 + 1,
    BASELINES_KEPT = 16 /* A client keeps this many of the appearances that it was last sent of each pawn. */
};

typedef struct Appearance {
    int32_t numbers[APPEARANCE_NUMBERS];
} Appearance;

static inline bool appearances_equal(const Appearance *a, const Appearance *b) { return memcmp(a, b, sizeof *a) == 0; }

static inline Vec3 appearance_vector(const Appearance *appearance, int first, double steps) {
    const int32_t *numbers = &appearance->numbers[first];
    return (Vec3){numbers[0] / steps, numbers[1] / steps, numbers[2] / steps};
}

static inline uint64_t appearance_hash(const Appearance *appearance) {
    return checksum_of(appearance, sizeof *appearance, 0);
}

/* A snapshot names each pawn's baseline by a code. The usual one, 0, is the snapshot that was last acknowledged. */
enum { CODE_ACKNOWLEDGED, CODE_NO_BASELINE };

static inline uint64_t baseline_code(bool has_baseline, uint32_t snapshots_before_acknowledged) {
    if (!has_baseline) return CODE_NO_BASELINE;
    return snapshots_before_acknowledged ? (uint64_t)snapshots_before_acknowledged + 1 : CODE_ACKNOWLEDGED;
}

void appearance_of(Appearance *appearance, const Pawn *pawn, double pitch);

/* `seconds` have passed since the baseline. */
void put_appearance(BitWriter *writer, const Appearance *appearance, const Appearance *baseline, double seconds);
void take_appearance(BitReader *reader, Appearance *appearance, const Appearance *baseline, double seconds);

#endif
