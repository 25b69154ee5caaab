/* This file takes the players' commands. Each names the frame that it is for, so one is used in each tick however fast
 * they are sent. */
#include "net/host.h"

#include <float.h>

#define LATE_SECONDS 0.25 /* for which a command that has missed its tick still counts for something */
#define STOP_SECONDS 0.22 /* of silence, after which no input is held */
#define PUT_SECONDS 0.2   /* for which gait_player_put_command is held */

static ReceivedInput *input_at(const gait_player *player, uint64_t frame) {
    return &player->session.inputs[frame & (player->host->frames_kept - 1)];
}

/* One that is late cannot be used, but it is the best guess for the ticks to come, and its jump should not be lost. */
static void take_late_input(gait_player *player, const ReceivedInput *late) {
    PlayerSession *session = &player->session;
    const gait_world *world = player->host->world;
    if (late->frame <= session->held_frame) return;
    if (player->host->frame - late->frame > world_ticks_in(world, LATE_SECONDS)) return;
    session->held_frame = late->frame;
    hold_input(&session->held, &late->input, world, HOLD_SECONDS);
    input_add_presses(&session->late_presses, &late->input);
    session->has_unused_input = true;
}

void player_read_commands(gait_player *player, Reader *body) {
    const gait_host *host = player->host;
    size_t count = read_u8(body);
    if (count == 0) return;
    uint64_t newest = read_varint(body, GAIT_MAX_TICK);
    float view_delay = (float)read_varint(body, UINT32_MAX) / TIME_STEPS;
    uint16_t hashes[MAX_HASHES];
    size_t hash_count = (size_t)read_varint(body, MAX_HASHES);
    read_bytes(body, hashes, hash_count * sizeof *hashes);
    reader_require(body, count <= newest);

    BitReader bits = bits_of(body);
    ReceivedInput received = {.view_delay = view_delay};
    for (size_t age = count; age-- > 0 && !body->failed;) {
        take_input(&bits, &received.input);
        reader_require(body, !bits.failed);
        received.frame = newest - age;
        received.state_hash = age < hash_count ? hashes[age] : -1;
        /* The ring's last place still holds the present frame, whose hash a snapshot needs. */
        if (body->failed || received.frame >= host->frame + host->frames_kept) continue;
        ReceivedInput *kept = input_at(player, received.frame);
        if (received.frame <= host->frame) take_late_input(player, &received);
        else if (kept->frame != received.frame) *kept = received;
        else if (age < hash_count) kept->state_hash = received.state_hash;
    }
}

gait_status gait_player_put_command(gait_player *player, const gait_command *command, double pitch, uint32_t buttons,
                                    double now) {
    PlayerSession *session = &player->session;
    gait_world *world = player->host->world;
    double numbers[COMMAND_NUMBERS + 1] = {[COMMAND_NUMBERS] = pitch};
    command_to_numbers(command, numbers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!isfinite(numbers[i]))
            return FAIL(&world->error, GAIT_INVALID, "the command has a number that is not finite");
    Input input = input_of(command, pitch, buttons, ANY_TURN);
    hold_input(&session->held, &input, world, PUT_SECONDS);
    input_add_presses(&session->late_presses, &input);
    session->has_unused_input = true;
    session->heard_time = now;
    session->heard_frame = player->host->frame;
    return GAIT_OK;
}

void player_notice_turns(gait_player *player) {
    const Pawn *pawn = player_pawn(player);
    if (!pawn || pawn->turns == player->pawn_turns) return;
    player->pawn_turns = pawn->turns;
    player->turn = next_turn(player->turn);
}

static void apply_command(gait_player *player) {
    const gait_host *host = player->host;
    PlayerSession *session = &player->session;
    const ReceivedInput *received = session->inputs ? input_at(player, host->frame) : NULL;
    Input input;
    if (player_pawn(player)) session->pawn_frame = host->frame;
    if (received && received->frame == host->frame && !session->is_closed) {
        input = received->input;
        hold_input(&session->held, &input, host->world, HOLD_SECONDS);
        session->held_frame = host->frame;
        session->view_delay = received->view_delay;
        player->totals.commands_used++;
    } else {
        player->totals.commands_missed += session->held_frame != 0;
        /* The commands that came early have used up some of the time in which a silent player has to stop. */
        double silence = (double)(host->frame - session->heard_frame) * host->world->dt;
        if (session->held.ticks_left > 1 && silence > STOP_SECONDS * greater(host->timescale, 1))
            session->held.ticks_left = 1;
        if (!next_held_input(&session->held, &input)) return;
        if (session->has_unused_input) input = session->held.input;
    }
    if (session->has_unused_input) {
        input_add_presses(&input, &session->late_presses);
        session->late_presses = (Input){0};
        session->has_unused_input = false;
    }

    PawnExtras *extras = input_pitch(&input) != session->pitch ? host_find_extras(host, player->pawn) : NULL;
    session->pitch = input_pitch(&input);
    session->buttons = input_buttons(&input);
    if (extras) extras->pitch = session->pitch;
    player_notice_turns(player);
    const Pawn *pawn = player_pawn(player);
    if (pawn) input_apply(&input, host->world, pawn, player->turn);
}

void gait_host_apply_commands(gait_host *host) {
    /* Pawns have carriers only while the world keeps a past. Without memory for that, they are drawn without. */
    if (!host->world->past.frames) gait_world_keep_past(host->world, DBL_MIN);
    host->frame++;
    host->has_looked = false;
    for (size_t i = 0; i < host->players.count; i++) apply_command(host->players.items[i]);
    host_forget_old_extras(host);
}
