/* No packets can harm a host or a client. A real host and client play a short game, and the fuzzer's bytes say how to
 * damage or replace each packet on its way to one of them: the host if FUZZ_HOST is 1, and otherwise the client. So it
 * reaches deep into the readers, with seeds that do not go out of date when the protocol changes. */
#include "fuzz.h"

#include <gait/client.h>
#include <gait/gait.h>
#include <gait/host.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TICKS = 120, EDITS = 7, CUT = 8, REPLACE = 16, DROP = 32 };

typedef struct Game {
    const uint8_t *script, *end;
    gait_world *world;
    gait_host *host;
    gait_player *player;
    gait_client *client;
    gait_pawn pawn, other;
    gait_collider lift;
    double now;
} Game;

static void must(gait_status status) {
    if (status != GAIT_OK) abort();
}

static size_t next_byte(Game *game) { return game->script < game->end ? *game->script++ : 0; }

static size_t next_number(Game *game) {
    size_t low = next_byte(game);
    return low | next_byte(game) << 8;
}

static void deliver(Game *game, bool to_host, const void *packet, size_t size) {
    if (size > GAIT_MAX_PACKET) abort();
    size_t how = to_host == FUZZ_HOST ? next_byte(game) : 0;
    if (how & DROP) return;
    if (how & (CUT | REPLACE)) size = next_number(game) % ((how & REPLACE ? GAIT_MAX_PACKET + 1 : size) + 1);
    uint8_t *copy = malloc(size ? size : 1); /* of just that size, so that a read past it is seen */
    for (size_t i = 0; i < size; i++) copy[i] = how & REPLACE ? (uint8_t)next_byte(game) : ((const uint8_t *)packet)[i];
    for (size_t edits = how & EDITS; edits > 0 && size > 0; edits--) {
        size_t place = next_number(game) % size;
        copy[place] ^= (uint8_t)next_byte(game);
    }
    if (to_host) gait_player_receive(game->player, copy, size, game->now);
    else gait_client_receive(game->client, copy, size, game->now);
    free(copy);
}

static void send_down(void *game, const void *packet, size_t size) { deliver(game, false, packet, size); }

static gait_collider add(Game *game, gait_shape *shape, gait_collider_def def) {
    gait_collider collider;
    must(gait_world_add_collider(game->world, shape, &def, &collider));
    gait_shape_release(shape);
    return collider;
}

static void build(Game *game) {
    const gait_vec points[] = {{-900, -900, 0}, {900, -900, 0.1}, {0, 900, 0}, {0, 0, -1 / 3.0}};
    const gait_factor ice = {GAIT_DECELERATION, 0.1};
    add(game, gait_shape_mesh(points, 3, NULL, 1, NULL), (gait_collider_def){.can_step_up = true, .surface = &ice, 1});
    add(game, gait_shape_hull(points, 4, NULL), (gait_collider_def){{{0, 0, -50}}, "hull"});
    add(game, gait_shape_sphere(99, NULL), (gait_collider_def){.volume = GAIT_WATER});
    game->lift = add(game, gait_shape_box((gait_vec){50, 50, 50}, NULL), (gait_collider_def){{{200, 0, 0}}});
    must(gait_world_spawn(game->world, &(gait_pawn_def){{0, 0, 1}}, &game->pawn));
    must(gait_world_spawn(game->world, &(gait_pawn_def){{90, 0, 1}, .name = "other"}, &game->other));
    must(gait_pawn_move(game->world, game->other, 0.1, 0.1, 0));
    must(gait_player_set_pawn(game->player, game->pawn));
}

static void run_host(Game *game, int tick) {
    gait_host_apply_commands(game->host);
    must(gait_world_step(game->world));
    if (tick % 10 == 5) {
        const gait_factor haste = {GAIT_MAX_SPEED, 1.5};
        must(gait_collider_set_spin(game->world, game->lift, (gait_vec){tick, 0, 9}));
        must(gait_pawn_modify(game->world, game->pawn, "haste", &haste, 1, 0.1));
        must(gait_host_share(game->host, game->other, "tick", &(uint8_t){(uint8_t)tick}, 1));
        must(gait_host_set_hidden(game->host, game->other, tick % 40 == 25));
        must(gait_world_set_gravity(game->world, 900 + tick));
    }
    for (gait_host_event event; gait_host_next_event(game->host, &event);) {
        if (event.type != GAIT_HOST_MESSAGE) continue;
        if (!(event.pawns_tick >= 0 && event.pawns_tick <= tick + 1)) abort();
        must(gait_player_send(game->player, event.name, event.value, event.value_size));
    }
    gait_host_send(game->host, game->now);
}

static void run_client(Game *game, int tick) {
    gait_client *client = game->client;
    gait_client_move(client, 1, 0, 0);
    gait_client_set_yaw(client, tick);
    if (tick % 9 == 0) gait_client_jump(client);
    if (tick % 7 == 0) gait_client_send(client, "name", "\x82\xa1x\x92\x01\xcb\0\0\0\0\0\0\0\0\x02\xc0", 16);
    gait_client_update(client, game->now);
    for (gait_client_event event; gait_client_next_event(client, &event);)
        if (event.type == GAIT_CLIENT_MESSAGE) must(gait_value_check(event.bytes, event.size, NULL));
    gait_client_pawn_info pawn;
    gait_client_collider_info collider;
    gait_client_stats stats;
    gait_client_get_stats(client, &stats);
    gait_client_own_pawn(client, &pawn);
    for (uint32_t i = 0; gait_client_pawn(client, i, &pawn); i++)
        if (pawn.shared) must(gait_value_check(pawn.shared, pawn.shared_size, NULL));
    for (uint32_t i = 0; gait_client_collider(client, i, &collider); i++)
        if (gait_shape_describe(collider.shape)->hash != collider.shape_hash) abort();
    uint8_t packet[GAIT_MAX_PACKET];
    for (size_t size; (size = gait_client_next_packet(client, packet, game->now));) deliver(game, true, packet, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Game game = {data, size ? data + size : data, gait_world_create(NULL, NULL), .client = gait_client_create(NULL)};
    gait_host_def def = gait_host_defaults();
    def.send = send_down;
    game.host = gait_host_create(game.world, &def, NULL);
    game.player = gait_player_create(game.host, &game, 0);
    build(&game);
    /* The same bytes also serve as a value, and as a shape from a cache. */
    gait_value_check(data, size, NULL);
    if (!FUZZ_HOST) gait_client_add_shape(game.client, data, size);

    for (int tick = 0, ticks_left = 10; tick < MAX_TICKS && ticks_left > 0; tick++) {
        game.now = tick / 60.0;
        run_client(&game, tick);
        run_host(&game, tick);
        ticks_left -= game.script == game.end || gait_client_close_reason(game.client);
    }
    gait_client_destroy(game.client);
    gait_host_destroy(game.host);
    gait_world_destroy(game.world);
    return 0;
}
