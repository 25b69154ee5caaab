/* A position is not compared with the baseline's own, but with where the two velocities would have taken it. Then the
 * differences are sent in groups that tend to change together, each after a bit that says whether any did. */
#include "net/appearance.h"

#include "math/trig.h"

enum { FULL_TURN = 360 * ANGLE_STEPS };

/* The orders of the codes suit a running pawn, and a baseline that is a fifth of a second old. */
static const struct {
    uint8_t first, count, order;
} GROUPS[] = {
    {APPEARANCE_VELOCITY, 2, 6},     {APPEARANCE_POSITION, 2, 5},
    {APPEARANCE_VELOCITY + 2, 1, 8}, {APPEARANCE_POSITION + 2, 1, 5},
    {APPEARANCE_YAW, 1, 7},          {APPEARANCE_PITCH, 1, 6},
    {APPEARANCE_CARRIER, 2, 4},      {APPEARANCE_MODE, APPEARANCE_NUMBERS - APPEARANCE_MODE, 0},
};

static inline int32_t rounded(double number) {
    number = clamp(number, -INT32_MAX, INT32_MAX);
    return (int32_t)(number + copysign(0.5, number));
}

static void set_vector(int32_t *numbers, Vec3 vector, double steps) {
    numbers[0] = rounded(vector.x * steps);
    numbers[1] = rounded(vector.y * steps);
    numbers[2] = rounded(vector.z * steps);
}

void appearance_of(Appearance *appearance, const Pawn *pawn, double pitch) {
    const PawnState *state = &pawn->state;
    int32_t *numbers = appearance->numbers;
    set_vector(&numbers[APPEARANCE_VELOCITY], state_to_world(state, state->velocity), 1);
    set_vector(&numbers[APPEARANCE_POSITION], pawn_position(pawn), LENGTH_STEPS);
    if (state_frame(state)) set_vector(&numbers[APPEARANCE_TILT], raised(state_frame(state)->z, -1), TILT_STEPS);
    else memset(&numbers[APPEARANCE_TILT], 0, 3 * sizeof *numbers);
    int32_t yaw = rounded((fabs(state->yaw) < 1e6 ? state->yaw : angle_wrapped(state->yaw)) * ANGLE_STEPS) % FULL_TURN;
    numbers[APPEARANCE_YAW] = yaw < 0 ? yaw + FULL_TURN : yaw;
    numbers[APPEARANCE_PITCH] = rounded(pitch * ANGLE_STEPS);
    numbers[APPEARANCE_CARRIER] = (int32_t)pawn->carrier.id;
    numbers[APPEARANCE_CARRIER_SHARE] = (int32_t)pawn->carrier.share;
    numbers[APPEARANCE_MODE] = state->mode;
    numbers[APPEARANCE_FLAGS] =
        (state->flags & PAWN_CROUCHED ? APPEARS_CROUCHED : 0) | (pawn->collides ? APPEARS_SOLID : 0);
    numbers[APPEARANCE_RADIUS] = rounded(state->radius * LENGTH_STEPS);
    numbers[APPEARANCE_HEIGHT] = rounded(state->height * LENGTH_STEPS);
    numbers[APPEARANCE_LAYER] = pawn->layer;
    numbers[APPEARANCE_IGNORES] = (int32_t)pawn->ignores;
}

/* Differences are taken of unsigned numbers, so that they wrap round and never overflow. */
static inline uint32_t expected_travel(const Appearance *now, const Appearance *then, int axis, double seconds) {
    const double longest = 1; /* seconds; a baseline that is older is of a pawn that was at rest */
    double twice_speed = (double)now->numbers[APPEARANCE_VELOCITY + axis] + then->numbers[APPEARANCE_VELOCITY + axis];
    return seconds > longest ? 0 : (uint32_t)(int64_t)(twice_speed * (seconds * LENGTH_STEPS / 2));
}

void put_appearance(BitWriter *writer, const Appearance *appearance, const Appearance *baseline, double seconds) {
    uint32_t changes[APPEARANCE_NUMBERS];
    for (int i = 0; i < APPEARANCE_NUMBERS; i++)
        changes[i] = (uint32_t)appearance->numbers[i] - (uint32_t)baseline->numbers[i];
    for (int axis = 0; axis < 3; axis++)
        changes[APPEARANCE_POSITION + axis] -= expected_travel(appearance, baseline, axis, seconds);
    int32_t turn = (int32_t)changes[APPEARANCE_YAW];
    if (turn > FULL_TURN / 2) changes[APPEARANCE_YAW] -= FULL_TURN;
    if (turn < -FULL_TURN / 2) changes[APPEARANCE_YAW] += FULL_TURN;

    BitWriter bits = *writer; /* A copy can stay in registers, since no store to the bytes can change it. */
#pragma GCC unroll 8
    for (size_t group = 0; group < COUNT_OF(GROUPS); group++) {
        const uint32_t *members = &changes[GROUPS[group].first];
        uint32_t any = 0;
        for (int i = 0; i < GROUPS[group].count; i++) any |= members[i];
        put_bits(&bits, any != 0, 1);
        if (!any) continue;
        for (int i = 0; i < GROUPS[group].count; i++) put_code(&bits, zigzag((int32_t)members[i]), GROUPS[group].order);
    }
    *writer = bits;
}

void take_appearance(BitReader *reader, Appearance *appearance, const Appearance *baseline, double seconds) {
    int32_t *numbers = appearance->numbers;
    *appearance = *baseline;
    for (size_t group = 0; group < COUNT_OF(GROUPS); group++) {
        if (!take_bits(reader, 1)) continue;
        for (int i = GROUPS[group].first; i < GROUPS[group].first + GROUPS[group].count; i++)
            numbers[i] = (int32_t)((uint32_t)numbers[i] + (uint32_t)unzigzag(take_code(reader, GROUPS[group].order)));
    }
    for (int axis = 0; axis < 3; axis++) {
        int32_t *position = &numbers[APPEARANCE_POSITION + axis];
        *position = (int32_t)((uint32_t)*position + expected_travel(appearance, baseline, axis, seconds));
    }
    numbers[APPEARANCE_YAW] = (numbers[APPEARANCE_YAW] % FULL_TURN + FULL_TURN) % FULL_TURN;
    reader->failed |= (uint32_t)numbers[APPEARANCE_MODE] >= GAIT_MODE_COUNT ||
                      (uint32_t)numbers[APPEARANCE_LAYER] >= GAIT_MAX_LAYERS || numbers[APPEARANCE_RADIUS] <= 0 ||
                      numbers[APPEARANCE_HEIGHT] <= 0 || (uint32_t)numbers[APPEARANCE_CARRIER_SHARE] > WHOLE_SHARE;
}
