/* net_cost [PLAYERS [PAWNS]] measures what the host costs in a tick, beside the tick itself, when each player sees
 * about 64 running pawns. The clients predict nothing, so every snapshot carries its player's state, which is the worst
 * case.
 */
#include "support/random.h"

#include <gait/client.h>
#include <gait/gait.h>
#include <gait/host.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_TICKS = 90, TICKS = 180, IN_VIEW = 64, MAIL = 8 };

typedef struct Mailbox {
    size_t count, sizes[MAIL];
    uint8_t packets[MAIL][GAIT_MAX_PACKET];
} Mailbox;

typedef struct Bot {
    gait_client *client;
    gait_player *player;
    Mailbox down, up;
} Bot;

static void post(void *mailbox, const void *packet, size_t size) {
    Mailbox *box = mailbox;
    if (box->count == MAIL) return;
    memcpy(box->packets[box->count], packet, size);
    box->sizes[box->count++] = size;
}

/* Adds the processor's time since the last call to `total`, in ms. */
static void lap(double *total) {
    static double last;
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    double now = (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
    *total += now - last;
    last = now;
}

static void run_bot(Bot *bot, double now) {
    for (size_t i = 0; i < bot->down.count; i++)
        gait_client_receive(bot->client, bot->down.packets[i], bot->down.sizes[i], now);
    bot->down.count = bot->up.count = 0;
    gait_client_move(bot->client, 1, 0, 0);
    gait_client_set_yaw(bot->client, gait_client_get_yaw(bot->client) + 1);
    gait_client_update(bot->client, now);
    uint8_t packet[GAIT_MAX_PACKET];
    for (size_t size; (size = gait_client_next_packet(bot->client, packet, now));) post(&bot->up, packet, size);
}

int main(int argc, char **argv) {
    size_t players = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000,
           pawns = argc > 2 ? strtoul(argv[2], NULL, 10) : 10000;
    if (players == 0 || pawns < players) return fprintf(stderr, "usage: net_cost [PLAYERS [PAWNS]]\n"), 2;
    gait_host_def def = gait_host_defaults();
    def.send = post;
    gait_world *world = gait_world_create(NULL, NULL);
    gait_host *host = gait_host_create(world, &def, NULL);
    double half = def.view_distance * sqrt(M_PI * (double)pawns / IN_VIEW) / 2;
    gait_shape *floor = gait_shape_box((Vec){4 * half, 4 * half, 2}, NULL);
    gait_world_add_collider(world, floor, NULL, NULL);
    gait_shape_release(floor);
    Bot *bots = calloc(players, sizeof *bots);
    Random random = {1};
    for (size_t i = 0; i < pawns; i++) {
        gait_pawn pawn;
        gait_world_spawn(world, &(gait_pawn_def){in_box(&random, (Vec){-half, -half, 1}, (Vec){half, half, 1})}, &pawn);
        if (i >= players) continue;
        bots[i].client = gait_client_create(&(gait_client_def){.no_prediction = true});
        bots[i].player = gait_player_create(host, &bots[i].down, 0);
        gait_player_set_pawn(bots[i].player, pawn);
    }

    double other = 0, receiving = 0, commanding = 0, stepping = 0, sending = 0, in_view = 0;
    for (int tick = 0; tick < WARM_TICKS + TICKS; tick++) {
        double now = tick / 60.0;
        if (tick == WARM_TICKS) receiving = commanding = stepping = sending = 0;
        for (size_t i = 0; i < players; i++) run_bot(&bots[i], now);
        for (gait_pawn pawn = {(uint32_t)players}; (pawn = gait_world_next_pawn(world, pawn)).id;)
            gait_pawn_set_command(world, pawn, &(gait_command){{1, 0, 0}, pawn.id + tick});
        lap(&other);
        for (Bot *bot = bots; bot < bots + players; bot++)
            for (size_t i = 0; i < bot->up.count; i++)
                gait_player_receive(bot->player, bot->up.packets[i], bot->up.sizes[i], now);
        lap(&receiving);
        gait_host_apply_commands(host);
        lap(&commanding);
        gait_world_step(world);
        lap(&stepping);
        for (gait_host_event event; gait_host_next_event(host, &event);) continue;
        gait_host_send(host, now);
        lap(&sending);
    }
    for (size_t i = 0; i < players; i++) {
        in_view += gait_client_pawn_count(bots[i].client);
        gait_client_destroy(bots[i].client);
    }
    printf("%zu players who see %.1f of %zu pawns, in ms a tick: step %.2f, receive %.2f, commands %.2f, send %.2f\n",
           players, in_view / (double)players, pawns, stepping / TICKS, receiving / TICKS, commanding / TICKS,
           sending / TICKS);
    printf("the host costs %.2f times the step\n", (receiving + commanding + sending) / stepping);
    free(bots);
    gait_host_destroy(host);
    gait_world_destroy(world);
    return 0;
}
