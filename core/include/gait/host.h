/* The server's side of a networked game: it takes players' commands and messages, and sends each player what is near.
 * See gait/net.h for what the caller provides. A tick goes like this:
 *
 *   gait_player_receive       for each packet, as it arrives
 *   gait_host_apply_commands  exactly once before each gait_world_step
 *   gait_world_step
 *   gait_host_next_event      until there is none
 *   gait_host_send
 *
 * While no ticks are taken, go on with the last two at least 20 times a second. The world may be changed or restored
 * between any two calls, and the host finds that out by itself. It changes the world only by gait_pawn_set_command, so
 * a journal records the players. */
#ifndef GAIT_HOST_H
#define GAIT_HOST_H

#include <gait/net.h>
#include <gait/world.h>

typedef struct gait_host gait_host;
typedef struct gait_player gait_player;

typedef struct gait_host_def {
    /* Takes a packet for the player that has this `user`. It must not call the host. */
    void (*send)(void *user, const void *packet, size_t size);
    double snapshot_rate;      /* 20 a second */
    double snapshot_bandwidth; /* 10,500 bytes a second of snapshots, for each player */
    double download_bandwidth; /* 2,000,000 bytes a second of shapes, colliders and messages, for each player */
    double view_distance;      /* 5,000 cm, for a new player */
    double message_rate;       /* 200 a second from each player. Two seconds' worth may come at once; more must wait */
    double message_bandwidth;  /* 131,072 bytes a second from each player, likewise */
} gait_host_def;

GAIT_API gait_host_def gait_host_defaults(void);

/* The world must outlive it. Returns NULL with `error` filled in. Later calls that fail use gait_world_error. */
GAIT_API gait_host *gait_host_create(gait_world *world, const gait_host_def *def, gait_error *error);
GAIT_API void gait_host_destroy(gait_host *host); /* and its players; NULL is allowed */

/* Gives each player's pawn its command for the coming tick. If that has not arrived, the last one is held for up to a
 * tenth of a second, and then the pawn gets no input. */
GAIT_API void gait_host_apply_commands(gait_host *host);

/* Sends what is due. The players' snapshots are spread over the ticks. */
GAIT_API void gait_host_send(gait_host *host, double now);

/* Tells the clients how fast ticks are taken: 1 is the world's tick rate, and 0 is a pause. */
GAIT_API void gait_host_set_timescale(gait_host *host, double timescale);

typedef enum gait_host_event_type {
    GAIT_HOST_READY,   /* the client has said hello and has the same rules; again after a gait_player_restart */
    GAIT_HOST_MESSAGE, /* `name`, `value` and the two ticks */
    GAIT_HOST_CLOSED   /* `reason` and `text`. The player does nothing more until it is restarted or destroyed */
} gait_host_event_type;

typedef struct gait_host_event {
    gait_host_event_type type;
    gait_player *player;
    void *user;
    const char *name;
    const void *value;
    size_t value_size;
    /* The world's ticks, with a fraction, at which the client drew other pawns and colliders when it sent the message.
     * Tick n is the world as it is when gait_world_info.tick is n. They are never in the future, but they are only
     * the client's word, so limit how far back they reach. */
    double pawns_tick, colliders_tick;
    gait_close_reason reason;
    const char *text;
} gait_host_event;

/* False when there is none. Its pointers are valid until the next call of this. Any call may be made in between.
 * A message is held until the tick in which it was sent has been taken, so it finds the pawn where the client had it.
 */
GAIT_API bool gait_host_next_event(gait_host *host, gait_host_event *event);

/* A hidden pawn is sent only to the player that has it. */
GAIT_API gait_status gait_host_set_hidden(gait_host *host, gait_pawn pawn, bool hidden);
GAIT_API bool gait_host_is_hidden(const gait_host *host, gait_pawn pawn);

/* Sets a value that all who see the pawn are sent. Nil, or a size of 0, removes the key. */
GAIT_API gait_status gait_host_share(gait_host *host, gait_pawn pawn, const char *key, const void *value, size_t size);

/* The pawn's shared values as one map, valid until the host is next changed. It is NULL if there are none. */
GAIT_API const void *gait_host_shared(const gait_host *host, gait_pawn pawn, size_t *size);

/* Makes a player for a connection that the caller has let in. It is NULL when memory runs out.
 *
 * If the connection drops and the same gait_client comes back, just go on passing its packets to the same player, and
 * no message is lost. The host never times a player out: the caller does, by gait_player_info.silence. */
GAIT_API gait_player *gait_player_create(gait_host *host, void *user, double now);
GAIT_API void gait_player_destroy(gait_player *player); /* sends nothing; NULL is allowed */

/* Makes the player wait for the hello of a new gait_client, as after a second login. It keeps its pawn and its view
 * distance, and drops the messages that were on their way. */
GAIT_API void gait_player_restart(gait_player *player, double now);

/* Sends any last messages and the reason, without waiting to hear that they arrived. It raises no GAIT_HOST_CLOSED.
 * `text` may be NULL. */
GAIT_API void gait_player_close(gait_player *player, gait_close_reason reason, const char *text);

/* For when the transport learns that the client has quit. Its waiting messages are raised, and then its close. */
GAIT_API void gait_player_quit(gait_player *player);

/* While it is on hold, its messages wait and it is sent nothing but a close. Put it on hold when its pawn leaves for
 * another server, and close it with GAIT_CLOSE_MOVED: its client then sends those messages to that server. */
GAIT_API void gait_player_hold(gait_player *player, bool on);

/* Any bytes are safe. Packets past 500 a second are dropped unread, and a lasting flood closes the player. */
GAIT_API void gait_player_receive(gait_player *player, const void *packet, size_t size, double now);

/* Reliable and in order, and allowed before the hello. A size of 0 is nil. It fails on a bad name or value. A player
 * with more than 4 MB waiting is closed as too slow. */
GAIT_API gait_status gait_player_send(gait_player *player, const char *name, const void *value, size_t size);

/* The pawn that it steers and sees from; the id 0 is none. Without one it sees from where it last was, at first the
 * origin. It fails if another player has that pawn. The pawn that it gives up gets no more input. */
GAIT_API gait_status gait_player_set_pawn(gait_player *player, gait_pawn pawn);
GAIT_API gait_status gait_player_set_view_distance(gait_player *player, double distance);

typedef struct gait_player_info {
    gait_pawn pawn; /* none while it does not exist */
    double view_distance;
    double pitch;                      /* of the last command that was used */
    uint32_t buttons;                  /* likewise */
    double pawns_tick, colliders_tick; /* as for a message, when that command was made; the present if unknown */
    bool is_ready, is_closed;
    double rtt;     /* seconds */
    double loss;    /* the share of recent packets to it that were lost */
    double silence; /* seconds from its last packet to the last gait_host_send */
    size_t pawns_in_view, colliders_in_view;
    uint64_t packets_in, packets_out, bytes_in, bytes_out;
    uint64_t commands_used, commands_missed; /* ticks for which its command was there, and was not */
    uint64_t states_sent; /* snapshots that had to carry its pawn's state, since its prediction was not known to hold */
} gait_player_info;

GAIT_API gait_player_info gait_player_describe(const gait_player *player);

/* These two serve a client that does not speak the protocol, such as one that speaks JSON. Its player is given no
 * packets, so it is sent none.
 *
 * The command is used in the next tick, together with any press that is still waiting. It is then held for a fifth of
 * a second, so it has to be given again that often. It fails on a number that is not finite. */
GAIT_API gait_status gait_player_put_command(gait_player *player, const gait_command *command, double pitch,
                                             uint32_t buttons, double now);

/* The other pawns that it may see, nearest first, as of the last gait_host_send. The list is valid until the next call
 * on the host. */
GAIT_API const gait_pawn *gait_player_visible_pawns(gait_player *player, size_t *count);

/* These two show players the pawns of other servers. Such pawns are in no world here, and stop nobody.
 *
 * The first lists the pawns in a box that are not hidden, up to about 512 kB, for a host of the same version. The bytes
 * are valid until the next call on the host. */
GAIT_API const void *gait_host_list_pawns(gait_host *host, gait_vec min, gait_vec max, size_t *size);

#define GAIT_MAX_REMOTE_SOURCES 64

/* Replaces the pawns of one source, which is any number below that limit. Any bytes are safe, and a failure leaves the
 * source with no pawns. Players know these pawns by ids from the top quarter of the range. */
GAIT_API gait_status gait_host_set_remote_pawns(gait_host *host, uint32_t source, const void *list, size_t size);

#endif
