/* A server and its clients in one process, joined by simulated links and driven by a simulated clock. So a test of a
 * minute's play takes a moment, and gives the same result on any machine. */
#ifndef GAIT_TESTS_GAME_H
#define GAIT_TESTS_GAME_H

#include "support/scene.h"

#include <gait/client.h>
#include <gait/host.h>

/* Each holds for both directions. */
typedef struct LinkQuality {
    double delay, jitter;                 /* seconds; a packet's delay is off by up to the jitter, either way */
    double loss, duplication, reordering; /* shares of the packets */
} LinkQuality;

#define CLEAN_LINK ((LinkQuality){.delay = 0.01})
#define BAD_LINK ((LinkQuality){.delay = 0.05, .jitter = 0.02, .loss = 0.05, .duplication = 0.02, .reordering = 0.02})

enum { TRANSPORT_OVERHEAD = 32 }; /* bytes that ENet and encryption add to each packet */

typedef struct Packet {
    struct Packet *next;
    double time; /* of its arrival */
    size_t size;
    uint8_t bytes[];
} Packet;

typedef struct Game Game;

typedef struct Seat {
    Game *game;
    gait_client *client;
    gait_player *player;
    gait_pawn pawn;
    LinkQuality link;
    Packet *up, *down;           /* on their way, in order of arrival */
    double bytes_up, bytes_down; /* with the transport's overhead */
    double frame_rate, next_frame;
    bool is_stalled;
    gait_close_reason reason; /* that the host gave */
    int pawn_events[GAIT_EVENT_TYPE_COUNT];

    /* Any may be NULL. The first is called before each of the client's frames, and the second after. */
    void (*steer)(struct Seat *seat);
    void (*draw)(struct Seat *seat);
    void (*on_event)(struct Seat *seat, const gait_client_event *event);
} Seat;

enum { MAX_SEATS = 16 };

struct Game {
    gait_world *world;
    gait_host *host;
    Random random;
    double now, next_tick, timescale;
    Seat seats[MAX_SEATS];
    size_t seat_count;
    void (*before_tick)(Game *game);
    void (*after_tick)(Game *game);
    void (*on_message)(Seat *seat, const gait_host_event *event);
};

/* Its world is empty. */
Game *game_create(double tick_rate, uint64_t seed);
void game_destroy(Game *game);

/* Joins a client that is given a new pawn at once. */
Seat *game_join(Game *game, LinkQuality link, Vec position);
void game_run(Game *game, double seconds);
void game_set_timescale(Game *game, double timescale);

/* Drops what is on its way, as a new connection does. */
void seat_clear_link(Seat *seat);
gait_client_stats stats_of(const Seat *seat);
Vec predicted_position(const Seat *seat);

/* Whether the client draws this pawn. `info` may be NULL. */
bool seat_sees(const Seat *seat, gait_pawn pawn, gait_client_pawn_info *info);

#endif
