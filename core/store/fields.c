/* The table of fields.
 *
 * To add a field, add its row with an id that has never been used. Its default is the value under which a file that
 * lacks the field behaves as it did. An id keeps its type, size, meaning and default for good. A hint's row may simply
 * be deleted; if it had the last id of its kind, leave a comment so that the id is not used again. */
#include "store/fields.h"

#include <stdlib.h>
#include <string.h>

#define ROW(group, Struct, id, member, type, role, default_value)                                                      \
    { id, group, type, role, offsetof(Struct, member), sizeof(((Struct *)0)->member), 0, default_value }
#define WORLD(...) ROW(GROUP_WORLD, WorldState, __VA_ARGS__)
#define COLLIDER(...) ROW(GROUP_COLLIDER, Properties, __VA_ARGS__)
#define MOTION(...) ROW(GROUP_MOTION, Motion, __VA_ARGS__)
#define PAWN(...) ROW(GROUP_PAWN, PawnState, __VA_ARGS__)
#define RARE(...) ROW(GROUP_PAWN_RARE, PawnState, __VA_ARGS__)
#define FLAG(id, mask, role, default_value)                                                                            \
    { id, GROUP_PAWN, TYPE_FLAG, role, offsetof(PawnState, flags), sizeof(uint32_t), mask, default_value }

/* id, member, type of its elements, role, default */
const Field FIELDS[] = {
    WORLD(1, tick_rate, TYPE_F64, ESSENTIAL, 0),
    WORLD(2, gravity, TYPE_F64, ESSENTIAL, 0),
    WORLD(3, kill_z, TYPE_F64, ESSENTIAL, 0),
    WORLD(4, tick, TYPE_U64, ESSENTIAL, 0),
    WORLD(5, last_pawn_id, TYPE_U32, ESSENTIAL, 0),
    WORLD(6, last_collider_id, TYPE_U32, ESSENTIAL, 0),
    WORLD(7, layer_count, TYPE_U32, ESSENTIAL, 0),
    WORLD(8, profile_count, TYPE_U32, ESSENTIAL, 0),
    WORLD(9, collider_count, TYPE_U32, ESSENTIAL, 0),
    WORLD(10, pawn_count, TYPE_U32, ESSENTIAL, 0),
    WORLD(11, pending_exit_count, TYPE_U64, ESSENTIAL, 0),
    WORLD(12, action_count, TYPE_U64, ESSENTIAL, 0),

    COLLIDER(100, shape_hash, TYPE_U64, ESSENTIAL, 0),
    COLLIDER(101, surface_velocity, TYPE_F64, ESSENTIAL, 0),
    COLLIDER(102, layer, TYPE_U8, ESSENTIAL, 0),
    COLLIDER(103, can_step, TYPE_U8, ESSENTIAL, 0),
    COLLIDER(104, trigger, TYPE_U8, ESSENTIAL, 0),
    COLLIDER(105, volume, TYPE_U8, ESSENTIAL, 0),
    COLLIDER(106, surface_count, TYPE_U32, ESSENTIAL, 0),
    COLLIDER(107, disabled, TYPE_U8, ESSENTIAL, 0),
    COLLIDER(108, one_way, TYPE_U8, ESSENTIAL, 0),
    COLLIDER(109, launch, TYPE_F64, ESSENTIAL, 0),
    COLLIDER(120, mass, TYPE_F64, ESSENTIAL, 0),

    MOTION(200, pose, TYPE_F64, ESSENTIAL, 0),
    MOTION(201, velocity, TYPE_F64, ESSENTIAL, 0),
    MOTION(202, spin, TYPE_F64, ESSENTIAL, 0),
    MOTION(203, goal, TYPE_F64, ESSENTIAL, 0),
    MOTION(204, ticks_left, TYPE_U64, DURATION, 0),
    MOTION(205, carried, TYPE_F64, ESSENTIAL, 0),
    MOTION(206, is_asleep, TYPE_U64, HINT, 0),

    PAWN(300, feet, TYPE_F64, ESSENTIAL, 0),
    PAWN(301, velocity, TYPE_F64, ESSENTIAL, 0),
    PAWN(302, input, TYPE_F64, ESSENTIAL, 0),
    PAWN(303, heading, TYPE_F64, ESSENTIAL, 0),
    PAWN(304, axis_speeds, TYPE_F64, ESSENTIAL, 0),
    PAWN(305, kept_speeds, TYPE_F64, ESSENTIAL, 0),
    PAWN(306, drive, TYPE_F64, ESSENTIAL, 0),
    PAWN(307, momentum, TYPE_F64, ESSENTIAL, 0),
    PAWN(308, rise, TYPE_F64, ESSENTIAL, 0),
    PAWN(309, radius, TYPE_F64, ESSENTIAL, 0),
    PAWN(310, height, TYPE_F64, ESSENTIAL, 0),
    PAWN(311, mode, TYPE_U8, ESSENTIAL, 0),
    PAWN(312, reported_mode, TYPE_U8, ESSENTIAL, 0),
    PAWN(313, jumps, TYPE_U16, ESSENTIAL, 0),
    PAWN(314, ground.face, TYPE_F64, HINT, 0),
    PAWN(315, ground.floor, TYPE_F64, ESSENTIAL, 0),
    PAWN(316, ground.gradient, TYPE_F64, ESSENTIAL, 0),
    PAWN(317, ground.support, TYPE_F64, ESSENTIAL, 0),
    PAWN(318, ground.tag, TYPE_U32, REFERENCE, 0),
    PAWN(319, yaw, TYPE_F64, ESSENTIAL, 0),
    PAWN(320, air_ticks, TYPE_U32, DURATION, 0),
    PAWN(321, jump_ticks, TYPE_U32, DURATION, 0),

    RARE(400, rare.wall.normal, TYPE_F64, HINT, 0),
    RARE(401, rare.wall.point, TYPE_F64, HINT, 0),
    RARE(402, rare.wall.tag, TYPE_U32, HINT, 0),
    RARE(403, rare.other_wall_normal, TYPE_F64, HINT, 0),
    RARE(404, rare.stalled_move, TYPE_F64, HINT, 0),
    RARE(405, rare.floor_velocity, TYPE_F64, ESSENTIAL, 0),
    RARE(406, rare.toward_ladder, TYPE_F64, ESSENTIAL, 0),
    RARE(407, rare.shifted_from, TYPE_F64, ESSENTIAL, 0),
    RARE(408, rare.lying_time, TYPE_F64, HINT, 0),
    RARE(409, rare.pressure, TYPE_F64, HINT, 0),
    RARE(410, rare.goal.position, TYPE_F64, ESSENTIAL, 0),
    RARE(411, rare.goal.velocity, TYPE_F64, ESSENTIAL, 0),
    RARE(412, rare.goal.mark, TYPE_F64, ESSENTIAL, 0),
    RARE(413, rare.goal.within, TYPE_F64, ESSENTIAL, 0),
    RARE(414, rare.goal.pawn_id, TYPE_U32, REFERENCE, 0),
    RARE(415, rare.goal.idle_ticks, TYPE_U32, DURATION, 0),
    RARE(416, rare.frame, TYPE_F64, ESSENTIAL, 0),
    RARE(417, rare.left_surface, TYPE_U32, REFERENCE, 0),
    RARE(418, rare.goal.detour, TYPE_F64, HINT, 0),
    RARE(419, rare.goal.push, TYPE_F64, HINT, 0),
    RARE(420, rare.goal.priority, TYPE_F64, HINT, 0),
    RARE(421, rare.goal.queued_ticks, TYPE_U32, DURATION, 0),
    RARE(422, rare.goal.waited_ticks, TYPE_U32, DURATION, 0),
    RARE(423, rare.goal.next, TYPE_U16, ESSENTIAL, 0),
    RARE(424, rare.goal.stage, TYPE_U8, ESSENTIAL, 0),
    RARE(425, rare.goal.need, TYPE_U8, ESSENTIAL, 0),
    RARE(426, rare.goal.refusal, TYPE_U8, ESSENTIAL, 0),
    RARE(427, rare.goal.failures, TYPE_U8, ESSENTIAL, 0),
    RARE(428, rare.goal.avoids, TYPE_U8, HINT, 0),
    RARE(429, rare.goal.hindrance, TYPE_U8, HINT, 0),
    RARE(430, rare.goal.least_left, TYPE_F64, ESSENTIAL, 0),
    RARE(431, rare.goal.hops, TYPE_U8, HINT, 0),
    RARE(432, rare.goal.mark_left, TYPE_F64, HINT, 0),
    RARE(433, rare.settling_time, TYPE_F64, HINT, 0),
    RARE(440, rare.spread, TYPE_F64, HINT, 0),
    RARE(441, rare.spread_time, TYPE_F64, HINT, 0),
    RARE(450, rare.steer, TYPE_F64, ESSENTIAL, 0),
    RARE(451, rare.extra_jumps, TYPE_U16, ESSENTIAL, 0),
    RARE(452, rare.is_mantling, TYPE_U8, ESSENTIAL, 0),
    RARE(453, rare.dash, TYPE_U8, ESSENTIAL, 0),
    RARE(454, rare.actions.ticks, TYPE_U32, REFERENCE, 0),
    RARE(455, rare.actions.held, TYPE_U16, REFERENCE, 0),
    RARE(456, rare.actions.pressed, TYPE_U16, REFERENCE, 0),
    RARE(457, rare.actions.running, TYPE_U16, REFERENCE, 0),
    RARE(458, rare.actions.denied, TYPE_U16, REFERENCE, 0),

    /* The ids 500 to 505 and 620 are taken: files of format 1 have them. */
    FLAG(600, PAWN_DISTURBED, HINT, 0),
    FLAG(601, PAWN_PLACED, ESSENTIAL, 0),
    FLAG(602, PAWN_CRUSHED, ESSENTIAL, 0),
    FLAG(603, PAWN_ON_FACE, HINT, 0),
    FLAG(604, PAWN_ON_STEP_EDGE, ESSENTIAL, 0),
    FLAG(605, PAWN_TOUCHING, HINT, 0),
    FLAG(606, PAWN_STALLED, HINT, 0),
    FLAG(607, PAWN_WANTS_JUMP, ESSENTIAL, 0),
    FLAG(608, PAWN_WANTS_CUT, ESSENTIAL, 0),
    FLAG(609, PAWN_JUMPING, ESSENTIAL, 0),
    FLAG(610, PAWN_LAUNCHED, ESSENTIAL, 0),
    FLAG(611, PAWN_WANTS_CROUCH, ESSENTIAL, 0),
    FLAG(612, PAWN_CROUCHED, ESSENTIAL, 0),
    FLAG(613, PAWN_TILTED, ESSENTIAL, 0),
    FLAG(614, PAWN_RIDING, ESSENTIAL, 0),
    FLAG(615, PAWN_HAS_GOAL, ESSENTIAL, 0),
    FLAG(616, PAWN_SHIFTED, ESSENTIAL, 0),
    FLAG(617, PAWN_CROWDED, HINT, 0),
    FLAG(618, PAWN_LET_GO, ESSENTIAL, 0),
    FLAG(619, PAWN_OUT_OF_WORLD, ESSENTIAL, 0),
    FLAG(621, PAWN_PROPPED, HINT, 0),
    FLAG(622, PAWN_THROWN, ESSENTIAL, 0),
    FLAG(623, PAWN_CREEPING, ESSENTIAL, 0),
    FLAG(624, PAWN_WANTS_DROP, ESSENTIAL, 0),
    FLAG(625, PAWN_STEERED, ESSENTIAL, 0),
    FLAG(626, PAWN_ACTING, ESSENTIAL, 0),
    FLAG(627, PAWN_KNOCKED, ESSENTIAL, 0),
};

const size_t FIELD_COUNT = COUNT_OF(FIELDS);

/* These never change, whatever becomes of the defaults. The first 26 are the defaults of format 1. */
const double ORIGINAL_VALUES[] = {
    [GAIT_MAX_SPEED] = 584,    [GAIT_ACCELERATION] = 2360,   [GAIT_DECELERATION] = 2360,
    [GAIT_INITIAL_SPEED] = 0,  [GAIT_STEERING] = GAIT_AXIAL, [GAIT_AIR_CONTROL] = 1,
    [GAIT_JUMP_SPEED] = 930,   [GAIT_GRAVITY_SCALE] = 2,     [GAIT_MAX_FALL_SPEED] = 5000,
    [GAIT_STEP_DOWN] = 20,     [GAIT_STEP_UP] = 45,          [GAIT_MAX_SLOPE] = 45,
    [GAIT_RADIUS] = 34,        [GAIT_HEIGHT] = 176,          [GAIT_INTEGRATION] = GAIT_MIDPOINT,
    [GAIT_COLLIDE_PAWNS] = 1,  [GAIT_MAX_JUMPS] = 1,         [GAIT_COYOTE_TIME] = 0,
    [GAIT_JUMP_BUFFER] = 0,    [GAIT_JUMP_CUT] = 1,          [GAIT_CROUCH_HEIGHT] = 100,
    [GAIT_CROUCH_SPEED] = 300, [GAIT_FLY_SPEED] = 584,       [GAIT_SWIM_SPEED] = 300,
    [GAIT_FLOAT_SPEED] = 150,  [GAIT_CLIMB_SPEED] = 250,     [GAIT_MAX_INPUT] = 2,
    [GAIT_FALL_GRAVITY] = 1,   [GAIT_APEX_GRAVITY] = 1,      [GAIT_APEX_SPEED] = 0,
    [GAIT_AIR_DRAG] = 0,       [GAIT_WALL_SLIDE_SPEED] = 0,  [GAIT_WALL_JUMP_SPEED] = 0,
    [GAIT_WALL_JUMP_PUSH] = 0, [GAIT_MANTLE_HEIGHT] = 0,     [GAIT_FRICTION] = 6,
    [GAIT_STOP_SPEED] = 254,   [GAIT_FACE_MOVEMENT] = 0,     [GAIT_TURN_RATE] = 0,
    [GAIT_MASS] = 80,          [GAIT_PUSH_PAWNS] = 0,        [GAIT_STANDABLE] = 0,
};

_Static_assert(COUNT_OF(ORIGINAL_VALUES) == GAIT_PARAMETER_COUNT, "a new parameter needs its value in older files");

static int compare_with_field(const void *id, const void *field) {
    return *(const uint16_t *)id - ((const Field *)field)->id;
}

const Field *field_find(uint16_t id) { return bsearch(&id, FIELDS, FIELD_COUNT, sizeof(Field), compare_with_field); }

void field_set(const Field *field, void *state, const void *value, uint32_t mask) {
    uint8_t *member = (uint8_t *)state + field->offset;
    if (field->type != TYPE_FLAG) {
        memcpy(member, value, field->size);
        return;
    }
    uint32_t flags, stored;
    memcpy(&flags, member, sizeof flags);
    memcpy(&stored, value, sizeof stored);
    flags = stored & mask ? flags | field->mask : flags & ~field->mask;
    memcpy(member, &flags, sizeof flags);
}

void fields_set_defaults(Group owner, AnyState *state) {
    memset(state, 0, sizeof *state);
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
        if (struct_of(field->group) != owner || field->default_value == 0) continue;
        if (field->type == TYPE_FLAG) {
            field_set(field, state, &field->mask, field->mask);
            continue;
        }
        /* On a little-endian processor, the first bytes of a uint64_t are the same number in any smaller type. */
        uint64_t whole = field->type == TYPE_F64 ? 0 : (uint64_t)field->default_value;
        const void *element = field->type == TYPE_F64 ? (const void *)&field->default_value : &whole;
        for (size_t at = 0; at < field->size; at += TYPE_SIZE(field->type))
            memcpy((uint8_t *)state + field->offset + at, element, TYPE_SIZE(field->type));
    }
}
