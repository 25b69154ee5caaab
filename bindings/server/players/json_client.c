/* The plain JSON that a client without a binding speaks, and the first and last message of every WebSocket. */
#include "json_value.h"
#include "players.h"

#include <gait/gait.h>
#include <math.h>
#include <string.h>

/* What a client may send in a second. It may send twice as much at once. */
#define MESSAGE_RATE 500.0
#define BYTE_RATE 131072.0

static bool send_text(websocket *to, json_text *text) {
    bool is_sent = !text->incomplete && websocket_send(to, buffer_bytes(&text->content), text->content.size, true);
    seat_count_output(text->content.size);
    buffer_free(&text->content);
    return is_sent;
}

static void put_text_member(json_text *to, const char *start, const char *value) {
    json_put(to, start);
    json_put_string(to, value, strlen(value));
}

void json_send_welcome(websocket *to, lua_Integer player, double grace, const char *resume_ticket) {
    json_text text = {0};
    put_text_member(&text, "{\"type\":\"welcome\",\"resume\":", resume_ticket);
    json_put(&text, ",\"player\":");
    json_put_integer(&text, player);
    json_put(&text, ",\"grace\":");
    json_put_number(&text, grace);
    json_put(&text, "}");
    send_text(to, &text);
}

void json_send_close(websocket *to, const char *reason, const char *detail) {
    json_text text = {0};
    put_text_member(&text, "{\"type\":\"close\",\"reason\":", reason);
    put_text_member(&text, ",\"detail\":", detail);
    json_put(&text, "}");
    send_text(to, &text);
}

void json_client_send_message(seat *to, const char *name, const void *value, size_t size) {
    if (!to->connection || to->fault) return;
    json_text text = {0};
    put_text_member(&text, "{\"type\":\"message\",\"name\":", name);
    json_put(&text, ",\"value\":");
    json_put_value(&text, value, size);
    json_put(&text, "}");
    if (!send_text(to->connection->web, &text) || websocket_unsent(to->connection->web) > MAX_MESSAGE_BACKLOG)
        seat_fail(to, "slow", "the client does not read what it is sent");
}

/* Returns false, and writes nothing, if the pawn is gone. */
static bool put_pawn(json_text *text, const gait_host *host, gait_pawn pawn, bool is_first) {
    gait_pawn_info info;
    if (!pawn.id || gait_pawn_get(players_world(), pawn, &info) != GAIT_OK) return false;
    json_put(text, is_first ? "{\"id\":" : ",{\"id\":");
    json_put_integer(text, pawn.id);
    if (info.name) put_text_member(text, ",\"name\":", info.name);
    json_put(text, ",\"position\":");
    json_put_vec(text, info.position);
    json_put(text, ",\"velocity\":");
    json_put_vec(text, info.velocity);
    json_put(text, ",\"yaw\":");
    json_put_number(text, info.yaw);
    put_text_member(text, ",\"mode\":", gait_mode_name(info.mode));
    json_put(text, info.crouched ? ",\"crouched\":true,\"shared\":" : ",\"crouched\":false,\"shared\":");
    size_t size = 0;
    const void *shared = gait_host_shared(host, pawn, &size);
    if (shared) json_put_value(text, shared, size);
    else json_put(text, "{}");
    json_put(text, "}");
    return true;
}

/* Such a client may have nothing to say, so it counts as heard from for as long as it reads. */
void json_client_send_snapshot(seat *to, const gait_host *host) {
    if (websocket_unsent(to->connection->web) > MAX_PACKET_BACKLOG) return;
    to->last_heard = players_now();
    gait_pawn own = gait_player_describe(to->core).pawn;
    json_text text = {0};
    json_put(&text, "{\"type\":\"snapshot\",\"tick\":");
    json_put_integer(&text, (int64_t)gait_world_describe(players_world()).tick);
    json_put(&text, ",\"pawn\":");
    if (own.id) json_put_integer(&text, own.id);
    else json_put(&text, "null");
    json_put(&text, ",\"pawns\":[");
    size_t count, written = put_pawn(&text, host, own, true);
    const gait_pawn *others = gait_player_visible_pawns(to->core, &count);
    for (size_t i = 0; i < count; i++) written += put_pawn(&text, host, others[i], written == 0);
    json_put(&text, "]}");
    send_text(to->connection->web, &text);
}

/* Each of these three returns what is wrong with the message, or NULL. */

static const char *take_actions(const json_t *names, uint32_t *held) {
    if (!json_is_array(names)) return "an input's actions are a list of names";
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        int index = name ? gait_world_find_action(players_world(), name) : -1;
        if (index < 0) return "an input names an action that the server has not declared";
        *held |= 1U << index;
    }
    return NULL;
}

static const char *take_input(seat *from, json_t *message) {
    json_client *client = &from->json;
    gait_command command = {0};
    gait_pawn pawn = gait_player_describe(from->core).pawn;
    if (pawn.id) gait_pawn_get_yaw(players_world(), pawn, &command.yaw);
    json_t *move = NULL, *steer = NULL, *actions = NULL;
    double pitch = 0, buttons = 0;
    int jump = false, crouch = false, drop = false;
    if (json_unpack(message, "{s?o s?F s?F s?F s?b s?b s?b s?o s?o}", "move", &move, "yaw", &command.yaw, "pitch",
                    &pitch, "buttons", &buttons, "jump", &jump, "crouch", &crouch, "drop", &drop, "steer", &steer,
                    "actions", &actions) != 0)
        return "an input's yaw, pitch and buttons are numbers, and its jump, crouch and drop are true or false";
    if (move && json_unpack(move, json_array_size(move) == 3 ? "[FFF]" : "[FF!]", &command.move.x, &command.move.y,
                            &command.move.z) != 0)
        return "an input's move is [forward, right] or [forward, right, up]";
    if (steer && json_unpack(steer, "[FFF!]", &command.steer.x, &command.steer.y, &command.steer.z) != 0)
        return "an input's steer is [x, y, z]";
    const char *mistake = actions ? take_actions(actions, &command.held_actions) : NULL;
    if (mistake) return mistake;
    if (buttons < 0 || buttons > UINT32_MAX || buttons != floor(buttons)) return "an input's buttons are 32 bits";
    command.jump = jump && !client->holds_jump;
    command.stop_jump = !jump && client->holds_jump;
    command.crouch = crouch;
    client->holds_jump = jump;
    command.drop = drop;
    command.pressed_actions = command.held_actions & ~client->held_actions;
    client->held_actions = command.held_actions;
    if (gait_player_put_command(from->core, &command, pitch, (uint32_t)buttons, from->last_heard) != GAIT_OK)
        return "a number of an input is out of range";
    return NULL;
}

static const char *take_message(seat *from, json_t *message) {
    static char value[GAIT_MAX_MESSAGE];
    json_t *name = json_object_get(message, "name"), *content = json_object_get(message, "value");
    size_t size = 0, length = json_string_length(name);
    if (length == 0 || length > GAIT_MAX_NAME || strlen(json_string_value(name)) != length)
        return "a message's name is text of 1 to 255 bytes";
    if (content && !json_to_value(content, value, sizeof value, &size))
        return "a message's value is too large or too deep";
    seat_post_message(from, json_string_value(name), value, size);
    return NULL;
}

void json_client_receive(seat *from, const char *text, size_t size) {
    json_client *client = &from->json;
    double seconds = from->last_heard - client->counted_at;
    client->counted_at = from->last_heard;
    client->messages = fmax(0, client->messages - seconds * MESSAGE_RATE) + 1;
    client->bytes = fmax(0, client->bytes - seconds * BYTE_RATE) + (double)size;
    if (client->messages > 2 * MESSAGE_RATE || client->bytes > 2 * BYTE_RATE) {
        seat_fail(from, "flood", "the client sends more than 500 messages or 128 kB a second");
        return;
    }

    json_t *message = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
    const char *type = json_string_value(json_object_get(message, "type"));
    const char *fault = "a message is a JSON object whose type is \"input\" or \"message\"";
    if (type && strcmp(type, "input") == 0) fault = take_input(from, message);
    if (type && strcmp(type, "message") == 0) fault = take_message(from, message);
    json_decref(message);
    if (fault) seat_fail(from, "protocol", fault);
}
