/* This file applies a command to a pawn's state, and reads it back. It also has the table of a command's members, from
 * which the journal and the network read and write commands.
 *
 * To add a member to gait_command, add its row at the end of the table in command.c, and a line to each of
 * command_apply and command_of. */
#ifndef GAIT_MOVEMENT_COMMAND_H
#define GAIT_MOVEMENT_COMMAND_H

#include "movement/state.h"

enum { COMMAND_NUMBERS = 13 };

/* Each of these returns whether it has changed the state. */
bool command_move(PawnState *state, Vec3 input); /* which ends any walk to a goal */
bool command_face(PawnState *state, double yaw);
bool command_jump(PawnState *state);
bool command_stop_jump(PawnState *state);
bool command_crouch(PawnState *state, bool on);
bool command_steer(PawnState *state, Vec3 direction); /* which also ends any walk to a goal */
bool command_drop(PawnState *state);
bool command_actions(PawnState *state, uint16_t held, uint16_t pressed);
bool command_apply(PawnState *state, const gait_command *command);

gait_command command_of(const PawnState *state);

/* These spell a command as numbers, in the order of the table. Recordings hold that order. */
void command_to_numbers(const gait_command *command, double numbers[COMMAND_NUMBERS]);
gait_command command_from_numbers(const double numbers[COMMAND_NUMBERS]);
bool command_number_is_press(size_t index);

#endif
