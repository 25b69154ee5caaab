/* A link and a server talk over loopback, while the input slips records and datagrams of its own between them.
 *
 * The input is a list of steps, each a byte for what to do, a byte for a size, and that many bytes. The records are
 * sealed with the connection's real keys, so they reach the code that reads them.
 */
#include "fuzz.h"
#include "link.h"
#include "udp_server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TURN, WELCOME, RECORD_UP, RECORD_DOWN, PACKET_UP, PACKET_DOWN, DATAGRAM_UP, UNSEALED_UP, STEP_COUNT };

static udp_client *client;
static volatile uint8_t sink;

static void on_packet(void *owner, const uint8_t *bytes, size_t size) {
    (void)owner;
    for (size_t i = 0; i < size; i++) sink = bytes[i];
}

static void *on_login(udp_client *asking, const char *text, size_t size, bool is_ticket) {
    on_packet(NULL, (const uint8_t *)text, size);
    if (is_ticket && udp_check_proof(asking, (const uint8_t[NOISE_KEY]){0})) abort(); /* nobody has that secret */
    return client = asking;
}

static void on_end(void *owner, bool has_quit) {
    (void)has_quit;
    if (owner == client) client = NULL;
}

static void take_turn(udp_server *server, gait_link *link) {
    gait_link_event event;
    while ((event = gait_link_poll(link, 0)).type && event.type != GAIT_LINK_CLOSED)
        on_packet(NULL, event.bytes, event.size);
    if (event.type == GAIT_LINK_CLOSED && strlen(event.reason) > MAX_REASON) abort();
    udp_service(server);
}

/* `end` is a link or a client of the server, both of which start with their channel. */
static void inject(void *end, const uint8_t *bytes, size_t size, bool reliable) {
    channel *through = end;
    if (!through || !through->peer || size == 0) return;
    channel_send(through, (record){bytes[0], bytes + 1, size - 1, reliable});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    udp_server *server = udp_listen("127.0.0.1", 0, 1, (udp_callbacks){on_login, on_packet, on_end});
    if (!server) abort();
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", udp_port(server));
    gait_link *link = gait_link_open(address, "ann", NULL, NULL);
    if (!link) abort();
    client = NULL;

    for (size_t at = 0; at + 2 <= size && at + 2 + data[at + 1] <= size; at += 2 + (size_t)data[at + 1]) {
        const uint8_t *bytes = data + at + 2;
        size_t count = data[at + 1];
        int step = data[at] % STEP_COUNT;
        if (step == TURN) take_turn(server, link);
        if (step == WELCOME && client) udp_welcome(client, 1, 10, "resume.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA");
        if (step == RECORD_UP || step == PACKET_UP) inject(link, bytes, count, step == RECORD_UP);
        if (step == RECORD_DOWN || step == PACKET_DOWN) inject(client, bytes, count, step == RECORD_DOWN);
        if (step == DATAGRAM_UP) send(gait_link_socket(link), bytes, count, 0);
        if (step == UNSEALED_UP && ((channel *)link)->peer) channel_send_plain((channel *)link, bytes, count);
    }

    /* An open link would wait for the server to hear its goodbye, so the server hangs up first. */
    if (client) udp_close(client, NULL, NULL);
    if (((channel *)link)->peer) enet_peer_reset(((channel *)link)->peer);
    gait_link_close(link);
    udp_destroy(server);
    return 0;
}
