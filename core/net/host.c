/* This file makes a host, and decides what each player is sent when. Read gait_host_send first. */
#include "net/host.h"

#include <stdlib.h>

#define QUIET_AFTER 1.0     /* seconds of silence, after which a player is sent only small packets that say nothing */
#define DOWNLOAD_BURST 0.05 /* seconds of download_bandwidth that may go at once */
#define KEEP_SHAPES 300     /* seconds for which a compressed shape is kept for the next player */

enum { MAX_WORLD_BACKLOG = 65536 }; /* bytes. With more on their way, changes pile up on the server and go as one. */

gait_host_def gait_host_defaults(void) {
    return (gait_host_def){.snapshot_rate = 20,
                           .snapshot_bandwidth = 10500,
                           .download_bandwidth = 2e6,
                           .view_distance = 5000,
                           .message_rate = 200,
                           .message_bandwidth = 131072};
}

static gait_status check_def(const gait_host_def *def, gait_error *error) {
    if (!def || !def->send) return FAIL(error, GAIT_INVALID, "a host needs a function to send with");
    TRY(check_number(error, "snapshot_rate", def->snapshot_rate, 1, MAX_SNAPSHOT_RATE));
    TRY(check_number(error, "snapshot_bandwidth", def->snapshot_bandwidth, 1000, 1e9));
    TRY(check_number(error, "download_bandwidth", def->download_bandwidth, 1000, 1e9));
    TRY(check_number(error, "view_distance", def->view_distance, 0, GAIT_MAX_COORDINATE));
    TRY(check_number(error, "message_rate", def->message_rate, 1, 1e6));
    return check_number(error, "message_bandwidth", def->message_bandwidth, 1000, 1e9);
}

gait_host *gait_host_create(gait_world *world, const gait_host_def *def, gait_error *error) {
    if (check_def(def, error) != GAIT_OK) return NULL;
    gait_host *host = malloc(sizeof *host);
    if (host) {
        *host = (gait_host){world, *def, .frames_kept = frames_kept(world->def.tick_rate), .timescale = 1,
                            .saved = gait_saved_pawn_create()};
        if (host->saved) return host;
    }
    free(host);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
}

void gait_host_destroy(gait_host *host) {
    if (!host) return;
    while (host->players.count) gait_player_destroy(host->players.items[host->players.count - 1]);
    host_forget_old_shapes(host, -INFINITY);
    for (size_t i = 0; i < host->extras.count; i++) {
        free(host->extras.items[i]->shared.items);
        free(host->extras.items[i]);
    }
    for (size_t i = 0; i < host->spare_lists.count; i++) free(host->spare_lists.items[i].items);
    void *owned[] = {
        host->players.items,     host->waiting.items,      host->extras.items,          host->extras_by_pawn.entries,
        host->shapes.items,      host->views.items,        host->definitions.items,     host->packet.items,
        host->body.items,        host->record.items,       host->message.items,         host->bits.items,
        host->keys.items,        host->candidates.items,   host->visible.items,         host->spare_colliders.items,
        host->spare_lists.items, host->remote_pawns.items, host->remote_positions.items};
    for (size_t i = 0; i < COUNT_OF(host->remote_lists); i++) free(host->remote_lists[i].items);
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    interest_free(&host->grid);
    gait_saved_pawn_destroy(host->saved);
    free(host);
}

void gait_host_set_timescale(gait_host *host, double timescale) {
    host->timescale = timescale > 0 ? lesser(timescale, MAX_TIMESCALE) : 0;
}

/* Each player's snapshots keep to its own phase, so that every tick has about as many to write. */
static bool snapshot_is_due(gait_player *player) {
    const gait_host *host = player->host;
    PlayerSession *session = &player->session;
    if (host->now < session->next_snapshot_time && session->told_timescale == host->timescale) return false;
    double count = floor(host->now * host->def.snapshot_rate - player->phase) + 1;
    session->next_snapshot_time = (count + player->phase) / host->def.snapshot_rate;
    session->told_timescale = host->timescale;
    return true;
}

static gait_close_reason send_to(gait_player *player) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    Connection *connection = &session->connection;
    bool is_due = snapshot_is_due(player);
    if (host->now - session->heard_time > QUIET_AFTER)
        return !is_due || player_send_packet(player, NULL, false) ? GAIT_CLOSE_NONE : GAIT_CLOSE_NO_MEMORY;

    gait_close_reason reason = player_serve_shapes(player);
    if (reason != GAIT_CLOSE_NONE) return reason;
    double rate = host->def.download_bandwidth;
    bucket_fill(&session->download, host->now, rate, greater(rate * DOWNLOAD_BURST, GAIT_MAX_PACKET));
    if (is_due) {
        bool has_snapshot = stream_backlog(&connection->out[STREAM_WORLD]) < MAX_WORLD_BACKLOG;
        if (has_snapshot && !player_write_snapshot(player)) return GAIT_CLOSE_NO_MEMORY;
        if (!player_send_packet(player, has_snapshot ? &host->body : NULL, session->download.tokens >= 0))
            return GAIT_CLOSE_NO_MEMORY;
    }
    while (session->download.tokens > 0 && connection_is_due(connection, host->now))
        if (!player_send_packet(player, NULL, true)) return GAIT_CLOSE_NO_MEMORY;
    return GAIT_CLOSE_NONE;
}

void gait_host_send(gait_host *host, double now) {
    host->now = now;
    host->has_looked = false;
    for (size_t i = 0; i < host->players.count; i++) {
        gait_player *player = host->players.items[i];
        if (!player->session.is_ready || player->session.is_closed || player->session.is_on_hold) continue;
        gait_close_reason reason = send_to(player);
        if (reason == GAIT_CLOSE_NO_MEMORY) player_fail(player, reason, "the server is out of memory");
        else if (reason != GAIT_CLOSE_NONE) player_fail(player, reason, "a request for a shape is damaged");
    }
    host_forget_old_shapes(host, KEEP_SHAPES);
}
