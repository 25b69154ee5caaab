/* The UDP server's limits on rates, over loopback. ENet's clock is set by hand, so the machine's speed does not count.
 */
#include "link.h"
#include "support/scene.h"
#include "udp_server.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { PATIENCE_MS = 30000, LATER_MS = 1000 };

static udp_server *server;
static enet_uint32 now_ms;
static int packets[2], logins;

static void *on_login(udp_client *client, const char *text, size_t size, bool is_ticket) {
    (void)text, (void)size, (void)is_ticket;
    assert_true(udp_welcome(client, 1, 10, "resume.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"));
    return &packets[logins++];
}

static void on_packet(void *count, const uint8_t *bytes, size_t size) {
    (void)bytes, (void)size;
    ++*(int *)count;
}

static void on_end(void *owner, bool has_quit) { (void)owner, (void)has_quit; }

static void serve(void) {
    enet_time_set(now_ms);
    udp_service(server);
}

/* Begins a new period of the limits. */
static void let_time_pass(void) {
    now_ms += LATER_MS;
    serve();
}

static void start_server(void) {
    server = udp_listen("127.0.0.1", 0, 4, (udp_callbacks){on_login, on_packet, on_end});
    assert_non_null(server);
    now_ms = 0;
    let_time_pass();
}

static void send_and_serve(int socket, const void *bytes, size_t size) {
    assert_int_equal(send(socket, bytes, size, 0), size);
    assert_int_equal(poll(&(struct pollfd){udp_socket(server), POLLIN}, 1, PATIENCE_MS), 1);
    serve();
}

/* Asks to connect `times` over from a new port, and returns whether ENet has answered. */
static bool knock(int times) {
    int stranger = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in address = {AF_INET, htons(udp_port(server)), {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(connect(stranger, (struct sockaddr *)&address, sizeof address), 0);
    uint8_t cookie[COOKIE_DATAGRAM] = COOKIE_MARK, reply[ENET_PROTOCOL_MAXIMUM_MTU];
    send_and_serve(stranger, cookie, sizeof cookie);
    assert_int_equal(recv(stranger, reply, sizeof reply, 0), sizeof cookie);
    const struct {
        ENetProtocolHeader header;
        ENetProtocolConnect connect;
    } request = {{htons(ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)},
                 {{ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, UINT8_MAX, htons(1)},
                  .channelCount = htonl(CHANNEL_COUNT),
                  .data = htonl(get_u32(reply + COOKIE_AT))}};
    for (int i = 0; i < times; i++) send_and_serve(stranger, &request, sizeof request);

    /* The server answers in order, so if the next reply is another cookie, the request has had none. */
    send_and_serve(stranger, cookie, sizeof cookie);
    bool is_answered = recv(stranger, reply, sizeof reply, 0) != sizeof cookie;
    close(stranger);
    return is_answered;
}

/* Now and then two ports are counted as one source, so a newcomer has several tries. */
static bool lets_somebody_in(void) {
    for (int i = 0; i < 3; i++)
        if (knock(1)) return true;
    return false;
}

TEST(new_connections_are_limited_and_one_source_cannot_use_them_up) {
    start_server();
    assert_true(knock(300));
    assert_true(lets_somebody_in());
    for (int i = 0; i < 12; i++) knock(32);
    assert_false(lets_somebody_in());
    let_time_pass();
    assert_true(lets_somebody_in());
    udp_destroy(server);
}

static gait_link *join(void) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", udp_port(server));
    gait_link *link = gait_link_open(address, "ann", NULL, NULL);
    for (gait_link_event_type type; (type = gait_link_poll(link, 0).type) != GAIT_LINK_OPENED; serve())
        assert_int_not_equal(type, GAIT_LINK_CLOSED);
    return link;
}

static void send_datagrams(gait_link *link, int count) {
    for (int i = 0; i < count; i++) {
        assert_true(gait_link_send(link, "packet", 6, false));
        gait_link_flush(link);
        assert_int_equal(poll(&(struct pollfd){udp_socket(server), POLLIN}, 1, PATIENCE_MS), 1);
        serve();
    }
}

TEST(a_client_that_sends_too_many_datagrams_loses_only_its_own) {
    start_server();
    gait_link *loud = join(), *quiet = join();
    let_time_pass();
    send_datagrams(loud, 1500);
    send_datagrams(quiet, 10);
    assert_int_equal(packets[0], 1024);
    assert_int_equal(packets[1], 10);
    let_time_pass();
    send_datagrams(loud, 10);
    assert_int_equal(packets[0], 1034);
    udp_destroy(server);
    gait_link_close(loud);
    gait_link_close(quiet);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_connections_are_limited_and_one_source_cannot_use_them_up),
        cmocka_unit_test(a_client_that_sends_too_many_datagrams_loses_only_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
