#include "movement/command.h"

#include "movement/facing.h"
#include "support/array.h"

typedef enum MemberType { MEMBER_DOUBLE, MEMBER_BOOL, MEMBER_BITS } MemberType;

static const struct {
    size_t offset;
    MemberType type;
    bool is_press; /* it acts once, and is not held */
} MEMBERS[] = {
    {offsetof(gait_command, move.x)},
    {offsetof(gait_command, move.y)},
    {offsetof(gait_command, move.z)},
    {offsetof(gait_command, yaw)},
    {offsetof(gait_command, jump), MEMBER_BOOL, .is_press = true},
    {offsetof(gait_command, stop_jump), MEMBER_BOOL, .is_press = true},
    {offsetof(gait_command, crouch), MEMBER_BOOL},
    {offsetof(gait_command, drop), MEMBER_BOOL, .is_press = true},
    {offsetof(gait_command, steer.x)},
    {offsetof(gait_command, steer.y)},
    {offsetof(gait_command, steer.z)},
    {offsetof(gait_command, held_actions), MEMBER_BITS},
    {offsetof(gait_command, pressed_actions), MEMBER_BITS, .is_press = true},
};

_Static_assert(COUNT_OF(MEMBERS) == COMMAND_NUMBERS, "each row is one number");

bool command_move(PawnState *state, Vec3 input) {
    /* Adding zero turns -0 into 0, or equal inputs could give different hashes. */
    input = (Vec3){clamp(input.x, -1, 1) + 0, clamp(input.y, -1, 1) + 0, clamp(input.z, -1, 1) + 0};
    if (same(input, state->input) && !(state->flags & (PAWN_HAS_GOAL | PAWN_STEERED))) return false;
    state->input = input;
    state_stop_steering(state);
    state_drop_goal(state);
    return true;
}

bool command_steer(PawnState *state, Vec3 direction) {
    if (is_zero(direction)) return command_move(state, direction);
    if (same(direction, state->rare.steer)) return false;
    state_drop_goal(state);
    state->rare.steer = add(direction, (Vec3){0, 0, 0});
    state->flags |= PAWN_STEERED;
    state->input = steered_input(state);
    return true;
}

bool command_face(PawnState *state, double yaw) {
    if (yaw == state->yaw) return false;
    state_face(state, yaw);
    return true;
}

bool command_jump(PawnState *state) {
    state->flags = (state->flags | PAWN_WANTS_JUMP) & ~PAWN_WANTS_CUT;
    state->jump_ticks = 0;
    return true;
}

bool command_stop_jump(PawnState *state) {
    if (!(state->flags & (PAWN_WANTS_JUMP | PAWN_JUMPING)) || state->flags & PAWN_WANTS_CUT) return false;
    state->flags |= PAWN_WANTS_CUT;
    return true;
}

bool command_crouch(PawnState *state, bool on) {
    if (on == (bool)(state->flags & PAWN_WANTS_CROUCH)) return false;
    set_flag(state, PAWN_WANTS_CROUCH, on);
    return true;
}

bool command_drop(PawnState *state) {
    if (state->flags & PAWN_WANTS_DROP) return false;
    state->flags |= PAWN_WANTS_DROP;
    return true;
}

bool command_actions(PawnState *state, uint16_t held, uint16_t pressed) {
    ActionState *actions = &state->rare.actions;
    if (held == actions->held && !(pressed & ~actions->pressed)) return false;
    actions->held = held;
    actions->pressed |= pressed;
    if (pressed) state->flags |= PAWN_ACTING;
    return true;
}

bool command_apply(PawnState *state, const gait_command *command) {
    bool changed = is_zero(command->steer) ? command_move(state, command->move) : command_steer(state, command->steer);
    changed |= command_face(state, command->yaw);
    if (command->jump) changed |= command_jump(state);
    if (command->stop_jump) changed |= command_stop_jump(state);
    changed |= command_crouch(state, command->crouch);
    if (command->drop) changed |= command_drop(state);
    changed |= command_actions(state, (uint16_t)command->held_actions, (uint16_t)command->pressed_actions);
    return changed;
}

gait_command command_of(const PawnState *state) {
    /* A jump that has been waiting in the buffer was pressed in an earlier tick. */
    return (gait_command){.move = state->flags & PAWN_STEERED ? (Vec3){0, 0, 0} : state->input,
                          .yaw = state->yaw,
                          .jump = state->flags & PAWN_WANTS_JUMP && state->jump_ticks == 0,
                          .stop_jump = state->flags & PAWN_WANTS_CUT,
                          .crouch = state->flags & PAWN_WANTS_CROUCH,
                          .drop = state->flags & PAWN_WANTS_DROP,
                          .steer = state->rare.steer,
                          .held_actions = state->rare.actions.held,
                          .pressed_actions = state->rare.actions.pressed};
}

void command_to_numbers(const gait_command *command, double numbers[COMMAND_NUMBERS]) {
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) {
        const void *member = (const char *)command + MEMBERS[i].offset;
        if (MEMBERS[i].type == MEMBER_BOOL) numbers[i] = *(const bool *)member;
        else if (MEMBERS[i].type == MEMBER_BITS) numbers[i] = *(const uint32_t *)member;
        else numbers[i] = *(const double *)member;
    }
}

gait_command command_from_numbers(const double numbers[COMMAND_NUMBERS]) {
    gait_command command = {0};
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) {
        void *member = (char *)&command + MEMBERS[i].offset;
        bool fits_bits = numbers[i] >= 0 && numbers[i] <= UINT32_MAX;
        if (MEMBERS[i].type == MEMBER_BOOL) *(bool *)member = numbers[i] != 0;
        else if (MEMBERS[i].type == MEMBER_BITS) *(uint32_t *)member = fits_bits ? (uint32_t)numbers[i] : 0;
        else *(double *)member = numbers[i];
    }
    return command;
}

bool command_number_is_press(size_t index) { return MEMBERS[index].is_press; }
