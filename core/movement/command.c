#include "movement/command.h"

#include "support/array.h"

static const struct {
    size_t offset;
    bool is_bool;  /* or else a double */
    bool is_press; /* it acts once, and is not held */
} MEMBERS[] = {
    {offsetof(gait_command, move.x)},
    {offsetof(gait_command, move.y)},
    {offsetof(gait_command, move.z)},
    {offsetof(gait_command, yaw)},
    {offsetof(gait_command, jump), .is_bool = true, .is_press = true},
    {offsetof(gait_command, stop_jump), .is_bool = true, .is_press = true},
    {offsetof(gait_command, crouch), .is_bool = true},
};

_Static_assert(COUNT_OF(MEMBERS) == COMMAND_NUMBERS, "each row is one number");

bool command_move(PawnState *state, Vec3 input) {
    /* Adding zero turns -0 into 0, or equal inputs could give different hashes. */
    input = (Vec3){clamp(input.x, -1, 1) + 0, clamp(input.y, -1, 1) + 0, clamp(input.z, -1, 1) + 0};
    if (same(input, state->input) && !(state->flags & PAWN_HAS_GOAL)) return false;
    state->input = input;
    state_drop_goal(state);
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

bool command_apply(PawnState *state, const gait_command *command) {
    bool changed = command_move(state, command->move);
    changed |= command_face(state, command->yaw);
    if (command->jump) changed |= command_jump(state);
    if (command->stop_jump) changed |= command_stop_jump(state);
    changed |= command_crouch(state, command->crouch);
    return changed;
}

gait_command command_of(const PawnState *state) {
    /* A jump that has been waiting in the buffer was pressed in an earlier tick. */
    return (gait_command){.move = state->input,
                          .yaw = state->yaw,
                          .jump = state->flags & PAWN_WANTS_JUMP && state->jump_ticks == 0,
                          .stop_jump = state->flags & PAWN_WANTS_CUT,
                          .crouch = state->flags & PAWN_WANTS_CROUCH};
}

void command_to_numbers(const gait_command *command, double numbers[COMMAND_NUMBERS]) {
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) {
        const void *member = (const char *)command + MEMBERS[i].offset;
        numbers[i] = MEMBERS[i].is_bool ? *(const bool *)member : *(const double *)member;
    }
}

gait_command command_from_numbers(const double numbers[COMMAND_NUMBERS]) {
    gait_command command = {0};
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) {
        void *member = (char *)&command + MEMBERS[i].offset;
        if (MEMBERS[i].is_bool) *(bool *)member = numbers[i] != 0;
        else *(double *)member = numbers[i];
    }
    return command;
}

bool command_number_is_press(size_t index) { return MEMBERS[index].is_press; }
