/* The player's side of a networked game. It predicts the player's own pawn with the server's own code, corrects it
 * smoothly when the server knew better, and interpolates the other pawns. See gait/net.h for what the caller provides.
 * A frame goes like this:
 *
 *   gait_client_receive      for each packet that has arrived
 *   gait_client_move, ...    the input, which is held until it is changed
 *   gait_client_update       takes the ticks that are due
 *   gait_client_next_event   until there is none
 *   gait_client_next_packet  until there is none, and send each
 *   gait_client_own_pawn, gait_client_pawn, gait_client_collider   to draw
 *
 * For the sake of foreign function interfaces there are no callbacks, no struct is passed by value, and the structs
 * here hold only doubles, 32-bit and 64-bit integers, and last of all pointers. Truth is an int32_t. Pointers that the
 * client hands out are valid until the next gait_client_receive or gait_client_update. */
#ifndef GAIT_CLIENT_H
#define GAIT_CLIENT_H

#include <gait/collider.h>
#include <gait/net.h>
#include <gait/world.h>

typedef struct gait_client gait_client;

/* In each member, 0 stands for the default. */
typedef struct gait_client_def {
    double timeout;        /* 10 seconds of silence from the server */
    double send_rate;      /* 30 packets a second, from 10 to 240; a press or a message goes at once */
    double smoothing;      /* 0.1 seconds, in which a correction shrinks to about a third */
    int32_t no_prediction; /* for a cheap bot: it fetches no shapes, and its pawn is where the server last said */
    int32_t reserved;
} gait_client_def;

/* `def` may be NULL. It is NULL when memory runs out, or if a member is negative or not finite. */
GAIT_API gait_client *gait_client_create(const gait_client_def *def);
GAIT_API void gait_client_destroy(gait_client *client); /* NULL is allowed */

typedef enum gait_client_state {
    GAIT_CLIENT_CONNECTING, /* the server has not answered yet */
    GAIT_CLIENT_LOADING,    /* it waits for the first snapshot, and for the shapes near it */
    GAIT_CLIENT_PLAYING,    /* with or without a pawn */
    GAIT_CLIENT_CLOSED
} gait_client_state;

GAIT_API int32_t gait_client_get_state(const gait_client *client);

/* Ends the connection, and leaves a few last packets to be sent. The reason is a gait_close_reason: GAIT_CLOSE_QUIT,
 * or whatever the transport has learnt. `text` may be NULL. */
GAIT_API void gait_client_close(gait_client *client, int32_t reason, const char *text);
GAIT_API int32_t gait_client_close_reason(const gait_client *client);
GAIT_API const char *gait_client_close_text(const gait_client *client); /* never NULL */

/* Starts over with a hello, to a new or restarted gait_player on any server. It keeps its shapes and its input. Until
 * the new server's state arrives it goes on predicting in the old world, and the difference is then smoothed away.
 * A connection that merely dropped and came back to the same gait_player needs no call at all. */
GAIT_API void gait_client_restart(gait_client *client);

/* Any bytes are safe. */
GAIT_API void gait_client_receive(gait_client *client, const void *packet, size_t size, double now);

/* Returns how many ticks it took. */
GAIT_API int32_t gait_client_update(gait_client *client, double now);

/* Fills `packet`, which has room for GAIT_MAX_PACKET bytes, and returns the size. It is 0 when nothing is due. */
GAIT_API size_t gait_client_next_packet(gait_client *client, void *packet, double now);

/* Input. Numbers are rounded to thousandths, and one that is not finite counts as 0. A press waits for the next tick,
 * and so does a button that is pressed and released between two ticks. */
GAIT_API void gait_client_move(gait_client *client, double forward, double right, double up);
GAIT_API void gait_client_set_yaw(gait_client *client, double yaw);
GAIT_API void gait_client_set_pitch(gait_client *client, double pitch);
GAIT_API void gait_client_set_buttons(gait_client *client, uint32_t buttons);
GAIT_API void gait_client_jump(gait_client *client);
GAIT_API void gait_client_stop_jump(gait_client *client);
GAIT_API void gait_client_crouch(gait_client *client, int32_t on);
GAIT_API void gait_client_drop(gait_client *client);

/* As gait_pawn_steer. It and gait_client_move take each other's place. */
GAIT_API void gait_client_steer(gait_client *client, double x, double y, double z);

/* As gait_pawn_act. It returns a gait_status, and fails on a name that the server has not declared, which is any name
 * while the client is still connecting. */
GAIT_API int32_t gait_client_act(gait_client *client, const char *name, int32_t on);

/* A floor that turns, or a script that turns the pawn, changes the yaw too. So add the mouse's motion to this. */
GAIT_API double gait_client_get_yaw(const gait_client *client);

/* The whole command for the next tick, for callers in C. */
GAIT_API void gait_client_get_command(const gait_client *client, gait_command *command);
GAIT_API void gait_client_set_command(gait_client *client, const gait_command *command);

/* Sends a value of gait/value.h reliably and in order, with the times at which the last update drew the world. A size
 * of 0 is nil. It returns a gait_status, and fails on a bad name or value, when closed, or with 1 MB waiting. */
GAIT_API int32_t gait_client_send(gait_client *client, const char *name, const void *value, size_t size);
GAIT_API uint32_t
gait_client_unacknowledged(const gait_client *client);             /* bytes of messages that may not have arrived */
GAIT_API const char *gait_client_error(const gait_client *client); /* why the last call that failed did */

typedef struct gait_client_pawn_info {
    gait_vec position; /* of its feet */
    gait_vec velocity, up;
    double yaw, pitch;
    double radius, height;
    uint32_t id;
    int32_t mode; /* gait_mode */
    int32_t crouched;
    uint32_t shared_size;
    const char *name;   /* or NULL */
    const void *shared; /* a map of its shared values, or NULL */
} gait_client_pawn_info;

/* The player's pawn, or false while it has none. The first gives it exactly as predicted for the client's tick. The
 * second gives it as it should be drawn: between two ticks, with corrections smoothed, and never inside a wall. */
GAIT_API int32_t gait_client_predicted_pawn(const gait_client *client, gait_client_pawn_info *info);
GAIT_API int32_t gait_client_own_pawn(gait_client *client, gait_client_pawn_info *info);

/* The other pawns, in order of id, as they should be drawn: a little in the past, between two snapshots. It is false
 * past the last. */
GAIT_API uint32_t gait_client_pawn_count(gait_client *client);
GAIT_API int32_t gait_client_pawn(gait_client *client, uint32_t index, gait_client_pawn_info *info);

typedef struct gait_client_collider_info {
    gait_pose pose;
    gait_vec velocity;
    uint64_t shape_hash;
    uint32_t id;
    int32_t trigger;
    int32_t volume; /* gait_volume */
    int32_t moving;
    const char *name; /* or NULL */
    const char *layer;
    gait_shape *shape; /* for gait_shape_describe and gait_shape_triangles */
} gait_client_collider_info;

/* The colliders, in order of id, as they should be drawn: at the same time as the player's pawn, which rides them. */
GAIT_API uint32_t gait_client_collider_count(gait_client *client);
GAIT_API int32_t gait_client_collider(gait_client *client, uint32_t index, gait_client_collider_info *info);

/* The world in which it predicts, for queries such as a camera's, or NULL before the server has answered. Ids are the
 * server's. Of the other pawns it holds only those within reach. Do not change it. */
GAIT_API gait_world *gait_client_world(gait_client *client);

typedef enum gait_client_event_type {
    GAIT_CLIENT_MESSAGE,    /* `name`, and the value in `bytes` */
    GAIT_CLIENT_PAWN_EVENT, /* of its own pawn, once however often the tick is run again: `name` and those below */
    GAIT_CLIENT_NEED_SHAPE, /* `shape_hash`. Unless gait_client_add_shape gives it at once, the server is asked */
    GAIT_CLIENT_GOT_SHAPE   /* `shape_hash`, and `bytes` that a cache may keep */
} gait_client_event_type;

typedef struct gait_client_event {
    uint64_t tick;
    uint64_t shape_hash;
    double speed;
    gait_vec point, normal; /* of a hit or a landing */
    int32_t type;           /* gait_client_event_type */
    int32_t pawn_event;     /* gait_event_type */
    uint32_t collider_id;   /* that was entered, left, hit or landed on, or 0 */
    uint32_t pawn_id;       /* that was hit, or 0 */
    int32_t from, to;       /* gait_mode */
    uint32_t size;
    uint32_t reserved;
    const char *name;
    const void *bytes; /* of GAIT_EVENT_ACTION and GAIT_EVENT_ACTION_END: the action's name, with a zero after it */
} gait_client_event;

/* False when there is none. Its pointers are valid until the next call of this. */
GAIT_API int32_t gait_client_next_event(gait_client *client, gait_client_event *event);

/* Takes the bytes of a GAIT_CLIENT_GOT_SHAPE, from any earlier run. It returns a gait_status. A shape is known by the
 * hash of what the bytes hold, so a damaged or outdated cache does no harm. */
GAIT_API int32_t gait_client_add_shape(gait_client *client, const void *bytes, size_t size);

typedef struct gait_client_stats {
    uint64_t tick;        /* the world's tick that the pawn is predicted for */
    uint64_t server_tick; /* of the newest snapshot */
    double tick_rate, timescale;
    double pawns_tick, colliders_tick; /* at which they are drawn */
    double rtt;                        /* seconds */
    double loss;                       /* the share of recent packets to the server that were lost */
    double silence;                    /* seconds since the server's last packet */
    /* The times that the server's word changed the predicted position or velocity. On a floor that a script keeps
     * steering, only the pawn's place on that floor counts. */
    uint64_t corrections;
    double largest_correction, last_correction, total_correction; /* cm */
    uint64_t replayed_ticks, snapshots;
    uint64_t packets_in, packets_out, bytes_in, bytes_out;
    uint64_t missing_shapes;
} gait_client_stats;

GAIT_API void gait_client_get_stats(const gait_client *client, gait_client_stats *stats);

#endif
