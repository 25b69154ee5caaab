/* This file holds what a player sends for one tick, and says what it does to a pawn. The server and the predicting
 * client both go through it, so they agree even on the ticks for which no command arrived.
 *
 * An input is the numbers of movement/command.h and a few more, so a new member of gait_command travels with no change
 * here. Each is a whole number of thousandths, so that the values that people type, such as 0.3, arrive exactly. */
#ifndef GAIT_NET_INPUT_H
#define GAIT_NET_INPUT_H

#include "movement/command.h"
#include "net/bits.h"

enum { INPUT_PITCH = COMMAND_NUMBERS, INPUT_BUTTONS, INPUT_TURN, INPUT_NUMBERS };
enum { INPUT_STEPS = 1000, MAX_INPUT_BYTES = INPUT_NUMBERS * MAX_CODE_BYTES + 1 };

/* When a script turns a pawn, the commands that are on their way must not turn it back. So the server counts such
 * turns, from FIRST_TURN to 255 and round again, and a command's yaw holds only if it names the latest or ANY_TURN. */
enum { ANY_TURN, NO_TURN_SEEN, FIRST_TURN };

static inline uint8_t next_turn(uint8_t turn) { return turn >= FIRST_TURN && turn < UINT8_MAX ? turn + 1 : FIRST_TURN; }

#define HOLD_SECONDS 0.1 /* for which the last input stands in for one that is missing */

typedef struct Input {
    int64_t numbers[INPUT_NUMBERS];
} Input;

Input input_of(const gait_command *command, double pitch, uint32_t buttons, unsigned turn);
static inline double input_pitch(const Input *input) { return (double)input->numbers[INPUT_PITCH] / INPUT_STEPS; }
static inline uint32_t input_buttons(const Input *input) { return (uint32_t)input->numbers[INPUT_BUTTONS]; }

/* A press is a member that acts once, such as a jump. */
bool input_has_press(const Input *input);
void input_add_presses(Input *input, const Input *from);
void command_clear_presses(gait_command *command);

void put_input(BitWriter *writer, const Input *input, const Input *previous);
void take_input(BitReader *reader, Input *input); /* which holds the previous one */

/* Stands in for missing inputs. All zeros gives none. */
typedef struct HeldInput {
    Input input;
    uint64_t ticks_left; /* in the last of which the input is let go */
    uint32_t
        moving_actions; /* which are let go with it. A sprint stays held, since only a press would start it again */
} HeldInput;

void hold_input(HeldInput *held, const Input *input, const gait_world *world, double seconds);

/* Gives the input for a tick that has none of its own. It is false once the pawn has been stopped. */
bool next_held_input(HeldInput *held, Input *input);

/* `turn` is the latest. */
void input_apply(const Input *input, gait_world *world, const Pawn *pawn, unsigned turn);

/* Encodes the state into bytes that `saved` owns, and hashes them. It is false when memory runs out. */
typedef struct EncodedState {
    const void *bytes;
    size_t size;
    uint16_t hash;
} EncodedState;

bool encode_state(gait_saved_pawn *saved, EncodedState *encoded);

#endif
