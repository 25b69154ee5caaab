/* No list of another server's pawns can harm a host, or make it send what its client refuses. The fuzzer's bytes are
 * laid over a real list, so that the seeds do not go out of date. */
#include "fuzz.h"

#include <gait/client.h>
#include <gait/gait.h>
#include <gait/host.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS = 12, MAX_LIST = 2048 };

static double now;

static void deliver(void *client, const void *packet, size_t size) { gait_client_receive(client, packet, size, now); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gait_world_def world_def = gait_world_defaults();
    gait_world *world = gait_world_create(&world_def, NULL);
    gait_host_def host_def = gait_host_defaults();
    host_def.send = deliver;
    gait_host *host = gait_host_create(world, &host_def, NULL);
    gait_client *client = gait_client_create(NULL);
    gait_player *player = gait_player_create(host, client, now = 0);
    gait_pawn pawn;
    uint8_t list[MAX_LIST] = {0}, packet[GAIT_MAX_PACKET];
    size_t list_size = 0;
    gait_value_write(list, sizeof list, &list_size,
                     &(gait_value_item){.type = GAIT_VALUE_STRING, .count = 3, .string = "red"});
    if (gait_world_spawn(world, &(gait_pawn_def){.name = "guard"}, &pawn) != GAIT_OK ||
        gait_host_share(host, pawn, "team", list, list_size) != GAIT_OK)
        abort();
    const void *real = gait_host_list_pawns(host, (gait_vec){-1e3, -1e3, -1e3}, (gait_vec){1e3, 1e3, 1e3}, &list_size);
    memcpy(list, real, list_size);
    for (size_t i = 0; i < size && i < sizeof list; i++) list[i] ^= data[i];
    if (size > list_size) list_size = size < sizeof list ? size : sizeof list;

    for (int tick = 0; tick < TICKS; tick++) {
        now += 1.0 / 60;
        if (tick % 4 == 0) gait_host_set_remote_pawns(host, (uint32_t)tick % 8, list, list_size);
        gait_client_update(client, now);
        for (size_t length; (length = gait_client_next_packet(client, packet, now));)
            gait_player_receive(player, packet, length, now);
        gait_host_apply_commands(host);
        gait_host_send(host, now);
    }
    if (gait_client_get_state(client) == GAIT_CLIENT_CLOSED) abort();
    gait_host_destroy(host);
    gait_client_destroy(client);
    gait_world_destroy(world);
    return 0;
}
