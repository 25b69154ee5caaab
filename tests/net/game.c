#include "game.h"

#include <string.h>

#define TIME_STEP 0.001      /* seconds */
#define REORDER_DELAY 0.04   /* seconds that a reordered packet is held back */
#define PAUSED_INTERVAL 0.02 /* seconds between two sends while no ticks are taken */

static void carry(Seat *seat, Packet **queue, const void *bytes, size_t size) {
    Random *random = &seat->game->random;
    const LinkQuality *link = &seat->link;
    assert_in_range(size, 1, GAIT_MAX_PACKET);
    for (int copies = 1 + (between(random, 0, 1) < link->duplication); copies > 0; copies--) {
        if (between(random, 0, 1) < link->loss) continue;
        Packet *packet = malloc(sizeof *packet + size), **place = queue;
        packet->time = seat->game->now + link->delay + between(random, -link->jitter, link->jitter);
        if (between(random, 0, 1) < link->reordering) packet->time += REORDER_DELAY;
        packet->size = size;
        memcpy(packet->bytes, bytes, size);
        while (*place && (*place)->time <= packet->time) place = &(*place)->next;
        packet->next = *place;
        *place = packet;
    }
}

static void send_down(void *user, const void *bytes, size_t size) {
    Seat *seat = user;
    seat->bytes_down += (double)(size + TRANSPORT_OVERHEAD);
    carry(seat, &seat->down, bytes, size);
}

/* The caller frees it. */
static Packet *take_arrived(Packet **queue, double now) {
    Packet *packet = *queue;
    if (!packet || packet->time > now) return NULL;
    *queue = packet->next;
    return packet;
}

void seat_clear_link(Seat *seat) {
    for (Packet *packet; (packet = take_arrived(&seat->up, INFINITY));) free(packet);
    for (Packet *packet; (packet = take_arrived(&seat->down, INFINITY));) free(packet);
}

Game *game_create(double tick_rate, uint64_t seed) {
    Game *game = calloc(1, sizeof *game);
    gait_host_def def = gait_host_defaults();
    def.send = send_down;
    game->world = new_world(tick_rate);
    game->host = gait_host_create(game->world, &def, NULL);
    game->random = (Random){seed};
    game->now = game->next_tick = 1000;
    game->timescale = 1;
    assert_non_null(game->host);
    return game;
}

void game_destroy(Game *game) {
    for (size_t i = 0; i < game->seat_count; i++) {
        gait_client_destroy(game->seats[i].client);
        seat_clear_link(&game->seats[i]);
    }
    gait_host_destroy(game->host);
    gait_world_destroy(game->world);
    free(game);
}

Seat *game_join(Game *game, LinkQuality link, Vec position) {
    assert_true(game->seat_count < MAX_SEATS);
    Seat *seat = &game->seats[game->seat_count++];
    *seat = (Seat){game,
                   gait_client_create(NULL),
                   gait_player_create(game->host, seat, game->now),
                   spawn_at(game->world, position),
                   link,
                   .frame_rate = 61,
                   .next_frame = game->now};
    assert_ok(gait_player_set_pawn(seat->player, seat->pawn));
    return seat;
}

void game_set_timescale(Game *game, double timescale) {
    game->timescale = timescale;
    gait_host_set_timescale(game->host, timescale);
}

static void run_server(Game *game) {
    if (game->timescale > 0) {
        if (game->before_tick) game->before_tick(game);
        gait_host_apply_commands(game->host);
        step(game->world, 1);
        if (game->after_tick) game->after_tick(game);
    }
    for (gait_host_event event; gait_host_next_event(game->host, &event);) {
        Seat *seat = event.user;
        if (event.type == GAIT_HOST_CLOSED) seat->reason = event.reason;
        if (event.type == GAIT_HOST_MESSAGE && game->on_message) game->on_message(seat, &event);
    }
    gait_host_send(game->host, game->now);
    game->next_tick += game->timescale > 0 ? gait_world_describe(game->world).dt / game->timescale : PAUSED_INTERVAL;
}

static void run_client(Seat *seat) {
    double now = seat->game->now;
    for (Packet *packet; (packet = take_arrived(&seat->down, now)); free(packet))
        gait_client_receive(seat->client, packet->bytes, packet->size, now);
    if (seat->steer) seat->steer(seat);
    gait_client_update(seat->client, now);
    for (gait_client_event event; gait_client_next_event(seat->client, &event);) {
        if (event.type == GAIT_CLIENT_PAWN_EVENT) seat->pawn_events[event.pawn_event]++;
        if (seat->on_event) seat->on_event(seat, &event);
    }
    if (seat->draw) seat->draw(seat);
    uint8_t bytes[GAIT_MAX_PACKET];
    for (size_t size; (size = gait_client_next_packet(seat->client, bytes, now));) {
        seat->bytes_up += (double)(size + TRANSPORT_OVERHEAD);
        carry(seat, &seat->up, bytes, size);
    }
}

void game_run(Game *game, double seconds) {
    for (long steps = lround(seconds / TIME_STEP); steps > 0; steps--) {
        game->now += TIME_STEP;
        for (Seat *seat = game->seats; seat < game->seats + game->seat_count; seat++) {
            for (Packet *packet; (packet = take_arrived(&seat->up, game->now)); free(packet))
                gait_player_receive(seat->player, packet->bytes, packet->size, game->now);
            if (game->now < seat->next_frame) continue;
            seat->next_frame += 1 / seat->frame_rate;
            if (!seat->is_stalled) run_client(seat);
        }
        while (game->now >= game->next_tick) run_server(game);
    }
}

gait_client_stats stats_of(const Seat *seat) {
    gait_client_stats stats;
    gait_client_get_stats(seat->client, &stats);
    return stats;
}

Vec predicted_position(const Seat *seat) {
    gait_client_pawn_info info;
    assert_string_equal(gait_client_close_text(seat->client), "");
    assert_true(gait_client_predicted_pawn(seat->client, &info));
    return info.position;
}

bool seat_sees(const Seat *seat, gait_pawn pawn, gait_client_pawn_info *info) {
    gait_client_pawn_info room;
    if (!info) info = &room;
    for (uint32_t i = 0; gait_client_pawn(seat->client, i, info); i++)
        if (info->id == pawn.id) return true;
    return false;
}
