/* A host and a predicting client play on a made-up clock, over a link that delays and loses packets. It prints a hash
 * of every packet and every predicted position, which ../same_bits compares between builds. */
#include <gait/client.h>
#include <gait/gait.h>
#include <gait/host.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { TICKS = 900, DELAY = 3, LOSE_ONE_IN = 19, QUEUE = 256 };

typedef struct Way {
    struct Packet {
        int due;
        size_t size;
        uint8_t bytes[GAIT_MAX_PACKET];
    } packets[QUEUE];
    unsigned sent, first, end;
} Way;

static Way up, down;
static int tick;
static uint64_t hash = 0xcbf29ce484222325;

/* FNV-1a */
static void mix(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
}

static void post(void *user, const void *bytes, size_t size) {
    Way *way = user;
    mix(bytes, size);
    if (++way->sent % LOSE_ONE_IN == 0 || way->end - way->first == QUEUE) return;
    struct Packet *packet = &way->packets[way->end++ % QUEUE];
    packet->due = tick + DELAY;
    packet->size = size;
    memcpy(packet->bytes, bytes, size);
}

static const struct Packet *arrival(Way *way) {
    if (way->first == way->end || way->packets[way->first % QUEUE].due > tick) return NULL;
    return &way->packets[way->first++ % QUEUE];
}

static gait_collider add_box(gait_world *world, gait_vec size, gait_pose pose) {
    gait_shape *shape = gait_shape_box(size, NULL);
    gait_collider_def def = gait_collider_defaults();
    gait_collider collider = {0};
    def.pose = pose;
    gait_world_add_collider(world, shape, &def, &collider);
    gait_shape_release(shape);
    return collider;
}

int main(void) {
    gait_world *world = gait_world_create(NULL, NULL);
    add_box(world, (gait_vec){20000, 20000, 100}, (gait_pose){{0, 0, -50}});
    add_box(world, (gait_vec){900, 900, 40}, (gait_pose){{500, 600, 0}, .yaw = 20, .pitch = 11});
    gait_collider carousel = add_box(world, (gait_vec){700, 700, 40}, (gait_pose){{-400, 300, 0}});
    gait_collider_set_spin(world, carousel, (gait_vec){0, 0, 25});
    gait_pawn pawn;
    gait_pawn_def pawn_def = gait_pawn_defaults();
    pawn_def.position.y = -400;
    gait_world_spawn(world, &pawn_def, &pawn);

    gait_host_def def = gait_host_defaults();
    def.send = post;
    gait_host *host = gait_host_create(world, &def, NULL);
    gait_player *player = gait_player_create(host, &down, 0);
    gait_player_set_pawn(player, pawn);
    gait_client *client = gait_client_create(NULL);

    double travelled = 0;
    for (tick = 0; tick < TICKS; tick++) {
        double now = tick / 60.0;
        for (const struct Packet *packet; (packet = arrival(&down));)
            gait_client_receive(client, packet->bytes, packet->size, now);
        gait_client_move(client, tick > 90, 0, 0);
        gait_client_set_yaw(client, 1.1 * tick);
        if (tick % 100 == 99) gait_client_jump(client);
        gait_client_update(client, now);
        for (gait_client_event event; gait_client_next_event(client, &event);) continue;
        uint8_t bytes[GAIT_MAX_PACKET];
        for (size_t size; (size = gait_client_next_packet(client, bytes, now));) post(&up, bytes, size);
        gait_client_pawn_info own;
        if (gait_client_predicted_pawn(client, &own)) {
            mix(&own.position, sizeof own.position);
            travelled += (own.velocity.x > 0 ? own.velocity.x : -own.velocity.x) / 60;
        }

        for (const struct Packet *packet; (packet = arrival(&up));)
            gait_player_receive(player, packet->bytes, packet->size, now);
        gait_host_apply_commands(host);
        gait_world_step(world);
        for (gait_host_event event; gait_host_next_event(host, &event);) continue;
        gait_host_send(host, now);
    }

    gait_client_stats stats;
    gait_client_get_stats(client, &stats);
    printf("%016" PRIx64 ", %" PRIu64 " corrections in %.0f cm\n", hash, stats.corrections, travelled);
    gait_client_destroy(client);
    gait_host_destroy(host);
    gait_world_destroy(world);
    return stats.corrections > 0 || travelled < 1000;
}
