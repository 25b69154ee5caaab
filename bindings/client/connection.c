#include "link.h"

#include <gait/connection.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LONGEST_WAIT 0.002 /* seconds, and so the most by which a tick is taken late */
#define LAST_WORDS 0.5     /* seconds that a close waits for its messages to be acknowledged */
#define NO_TIMEOUT 1e6     /* seconds. The link knows the server's grace period, so it decides when to give up. */

enum { MAX_PACKETS_AT_ONCE = 4096 }; /* so that a server that floods cannot keep an update from returning */

struct gait_connection {
    gait_link *link;
    gait_client *client;
    uint32_t player;
    bool is_open;
    char reason[32]; /* the link's, if it was the link that ended */
};

double gait_connection_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

gait_connection *gait_connection_open(const char *address, const char *name, const char *ticket,
                                      const gait_client_def *def, gait_error *error) {
    gait_client_def chosen = def ? *def : (gait_client_def){0};
    if (chosen.timeout == 0) chosen.timeout = NO_TIMEOUT;
    gait_connection *connection = calloc(1, sizeof *connection);
    if (connection) connection->client = gait_client_create(&chosen);
    if (connection && connection->client) connection->link = gait_link_open(address, name, ticket, error);
    else if (error) *error = (gait_error){GAIT_INVALID, "a client's setting is negative, or memory has run out"};
    if (connection && connection->link) return connection;
    gait_connection_close(connection);
    return NULL;
}

static bool has_ended(const gait_connection *connection) {
    return gait_client_get_state(connection->client) == GAIT_CLIENT_CLOSED;
}

void gait_connection_close(gait_connection *connection) {
    if (!connection) return;
    double until = gait_connection_now() + LAST_WORDS;
    while (connection->is_open && !has_ended(connection) && gait_client_unacknowledged(connection->client) > 0 &&
           gait_connection_now() < until)
        gait_connection_update(connection, LONGEST_WAIT);
    gait_link_close(connection->link);
    gait_client_destroy(connection->client);
    free(connection);
}

gait_client *gait_connection_client(gait_connection *connection) { return connection->client; }
uint32_t gait_connection_player(const gait_connection *connection) { return connection->player; }

const char *gait_connection_reason(const gait_connection *connection) {
    if (*connection->reason) return connection->reason;
    return gait_close_reason_name((gait_close_reason)gait_client_close_reason(connection->client));
}

/* The link has more reasons than the client, most of them for not being let in. */
static gait_close_reason reason_named(const char *name) {
    for (gait_close_reason reason = GAIT_CLOSE_QUIT; reason < GAIT_CLOSE_REASON_COUNT; reason++)
        if (strcmp(name, gait_close_reason_name(reason)) == 0) return reason;
    return strcmp(name, "unreachable") == 0 ? GAIT_CLOSE_TIMEOUT : GAIT_CLOSE_REFUSED;
}

/* A zone that has handed the player on closes with the next one's address and a ticket for it. */
static bool follow_move(gait_connection *connection, const char *directions) {
    const char *space = strchr(directions, ' ');
    if (!space) return false;
    char address[GAIT_MAX_CLOSE_TEXT + 1];
    snprintf(address, sizeof address, "%.*s", (int)(space - directions), directions);
    gait_link *next = gait_link_open(address, NULL, space + 1, NULL);
    if (!next) return false;
    gait_link_close(connection->link);
    connection->link = next;
    gait_client_restart(connection->client);
    return true;
}

void gait_connection_receive(gait_connection *connection, double seconds) {
    double wait = seconds > 0 ? fmin(seconds, LONGEST_WAIT) : 0;
    for (int i = 0; i < MAX_PACKETS_AT_ONCE && !has_ended(connection); i++, wait = 0) {
        gait_link_event event = gait_link_poll(connection->link, wait);
        if (event.type == GAIT_LINK_NOTHING) break;
        if (event.type == GAIT_LINK_PACKET) {
            gait_client_receive(connection->client, event.bytes, event.size, gait_connection_now());
            continue;
        }
        connection->is_open = event.type == GAIT_LINK_OPENED;
        if (event.type == GAIT_LINK_OPENED) connection->player = event.player;
        if (event.type == GAIT_LINK_CLOSED) {
            if (strcmp(event.reason, "moved") == 0 && follow_move(connection, event.detail)) continue;
            snprintf(connection->reason, sizeof connection->reason, "%s", event.reason);
            gait_client_close(connection->client, reason_named(event.reason), event.detail);
        }
    }
    gait_client_update(connection->client, gait_connection_now());
}

void gait_connection_send(gait_connection *connection) {
    if (!connection->is_open) return;
    uint8_t packet[GAIT_MAX_PACKET];
    bool has_sent = false;
    for (size_t size; (size = gait_client_next_packet(connection->client, packet, gait_connection_now()));)
        has_sent |= gait_link_send(connection->link, packet, size, false);
    if (has_sent) gait_link_flush(connection->link);
}

int32_t gait_connection_update(gait_connection *connection, double seconds) {
    double until = gait_connection_now() + seconds;
    do {
        gait_connection_receive(connection, until - gait_connection_now());
        gait_connection_send(connection);
    } while (!has_ended(connection) && gait_connection_now() < until);
    return gait_client_get_state(connection->client);
}
