/* Tells whether the other end of a TCP connection has been closed.
 *
 * A client that closes and one that only stops sending look the same on the wire, until something is sent to them.
 * For a client on this machine, the kernel can say which it is (see sock_diag(7)). One elsewhere is found out by
 * keepalive, once its own system has forgotten the connection.
 */
#include "native.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <string.h>
#include <unistd.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

static void describe_end(const address *end, __be32 number[4], __be16 *port) {
    bool is_v4 = end->any.sa_family == AF_INET;
    if (is_v4) memcpy(number, &end->v4.sin_addr, sizeof end->v4.sin_addr);
    else memcpy(number, &end->v6.sin6_addr, sizeof end->v6.sin6_addr);
    *port = is_v4 ? end->v4.sin_port : end->v6.sin6_port;
}

bool peer_has_closed(const uv_tcp_t *connection) {
    address own, peer;
    int own_size = sizeof own, peer_size = sizeof peer;
    if (uv_tcp_getpeername(connection, &peer.any, &peer_size) != 0) return true;
    if (uv_tcp_getsockname(connection, &own.any, &own_size) != 0) return true;

    struct {
        struct nlmsghdr head;
        struct inet_diag_req_v2 body;
    } question = {
        .head = {.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        .body = {.sdiag_family = (__u8)peer.any.sa_family,
                 .sdiag_protocol = IPPROTO_TCP,
                 .idiag_states = ~0u,
                 .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    describe_end(&peer, question.body.id.idiag_src, &question.body.id.idiag_sport);
    describe_end(&own, question.body.id.idiag_dst, &question.body.id.idiag_dport);

    struct {
        struct nlmsghdr head;
        struct inet_diag_msg body;
    } answer;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    if (kernel < 0) return false;
    bool found = send(kernel, &question, sizeof question, 0) == sizeof question &&
                 recv(kernel, &answer, sizeof answer, 0) == sizeof answer &&
                 answer.head.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    /* A socket that no process holds any more has no inode. */
    return found && answer.body.idiag_inode == 0;
}
