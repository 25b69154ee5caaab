#include "net/input.h"

#include "math/trig.h"
#include "support/checksum.h"

#define MAX_INPUT_NUMBER 1e10 /* which leaves room for 32 bits of flags */

enum { CHANGE_ORDER = 8 };

static int64_t in_steps(double number) {
    if (!isfinite(number)) return 0;
    return (int64_t)floor(clamp(number, -MAX_INPUT_NUMBER, MAX_INPUT_NUMBER) * INPUT_STEPS + 0.5);
}

Input input_of(const gait_command *command, double pitch, uint32_t buttons, unsigned turn) {
    double numbers[COMMAND_NUMBERS];
    Input input = {{[INPUT_PITCH] = in_steps(pitch), [INPUT_BUTTONS] = buttons, [INPUT_TURN] = turn}};
    command_to_numbers(command, numbers);
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) input.numbers[i] = in_steps(numbers[i]);
    return input;
}

static gait_command command_of_input(const Input *input) {
    double numbers[COMMAND_NUMBERS];
    for (size_t i = 0; i < COMMAND_NUMBERS; i++) numbers[i] = (double)input->numbers[i] / INPUT_STEPS;
    return command_from_numbers(numbers);
}

bool input_has_press(const Input *input) {
    for (size_t i = 0; i < COMMAND_NUMBERS; i++)
        if (input->numbers[i] && command_number_is_press(i)) return true;
    return false;
}

/* A press may be a set of bits, such as one for each action. */
void input_add_presses(Input *input, const Input *from) {
    for (size_t i = 0; i < COMMAND_NUMBERS; i++)
        if (from->numbers[i] && command_number_is_press(i))
            input->numbers[i] = (input->numbers[i] / INPUT_STEPS | from->numbers[i] / INPUT_STEPS) * INPUT_STEPS;
}

void command_clear_presses(gait_command *command) {
    double numbers[COMMAND_NUMBERS];
    command_to_numbers(command, numbers);
    for (size_t i = 0; i < COMMAND_NUMBERS; i++)
        if (command_number_is_press(i)) numbers[i] = 0;
    *command = command_from_numbers(numbers);
}

void put_input(BitWriter *writer, const Input *input, const Input *previous) {
    bool differs = memcmp(input, previous, sizeof *input) != 0;
    put_bits(writer, differs, 1);
    for (size_t i = 0; i < INPUT_NUMBERS && differs; i++) {
        int64_t change = input->numbers[i] - previous->numbers[i];
        put_bits(writer, change != 0, 1);
        if (change) put_code(writer, zigzag(change), CHANGE_ORDER);
    }
}

void take_input(BitReader *reader, Input *input) {
    const int64_t most = (int64_t)MAX_INPUT_NUMBER * INPUT_STEPS;
    if (!take_bits(reader, 1)) return;
    for (size_t i = 0; i < INPUT_NUMBERS; i++) {
        if (!take_bits(reader, 1)) continue;
        input->numbers[i] += unzigzag(take_code(reader, CHANGE_ORDER));
        reader->failed |= input->numbers[i] < -most || input->numbers[i] > most;
    }
}

void hold_input(HeldInput *held, const Input *input, const gait_world *world, double seconds) {
    *held = (HeldInput){*input, world_ticks_in(world, seconds) + 1};
    for (int i = 0; i < world->actions.count; i++)
        if (world->actions.items[i].has_velocity) held->moving_actions |= 1U << i;
    for (size_t i = 0; i < COMMAND_NUMBERS; i++)
        if (command_number_is_press(i)) held->input.numbers[i] = 0;
}

bool next_held_input(HeldInput *held, Input *input) {
    if (held->ticks_left == 0) return false;
    if (--held->ticks_left == 0) {
        gait_command last = command_of_input(&held->input);
        gait_command idle = {.crouch = last.crouch, .held_actions = last.held_actions & ~held->moving_actions};
        held->input = input_of(&idle, input_pitch(&held->input), 0, NO_TURN_SEEN);
    }
    *input = held->input;
    input->numbers[INPUT_TURN] = NO_TURN_SEEN; /* The floor may have turned the pawn since. */
    return true;
}

void input_apply(const Input *input, gait_world *world, const Pawn *pawn, unsigned turn) {
    gait_command command = command_of_input(input);
    if (input->numbers[INPUT_TURN] != ANY_TURN && input->numbers[INPUT_TURN] != turn) command.yaw = pawn->state.yaw;
    if (fabs(command.yaw) > GAIT_MAX_ANGLE) command.yaw = angle_wrapped(command.yaw);
    /* A command that the world refuses changes nothing, on both sides alike. */
    (void)gait_pawn_set_command(world, pawn_handle(pawn), &command);
}

bool encode_state(gait_saved_pawn *saved, EncodedState *encoded) {
    if (gait_saved_pawn_encode(saved, NULL, &encoded->bytes, &encoded->size, NULL) != GAIT_OK) return false;
    encoded->hash = (uint16_t)checksum_of(encoded->bytes, encoded->size, 0);
    return true;
}
