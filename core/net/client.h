/* This file shows what a gait_client holds, and declares what the client's files share.
 *
 * A client keeps a world of its own, with the server's tuning, the colliders near it, its pawn, and as obstacles the
 * other pawns within reach. That world stands at the predicted frame. A snapshot that tells it something new sets it
 * back to the snapshot's frame, and the frames since are run again. */
#ifndef GAIT_NET_CLIENT_H
#define GAIT_NET_CLIENT_H

#include "net/appearance.h"
#include "net/client_clock.h"
#include "net/connection.h"
#include "net/input.h"

#include <gait/client.h>

typedef struct PawnDetails {
    uint32_t id; /* 0 for no pawn */
    char *name;
    Bytes shared;
} PawnDetails;

typedef struct PawnSample {
    uint32_t snapshot;
    uint64_t frame;
    uint64_t start_frame; /* until which the pawn was as in the sample before */
    Appearance appearance;
    bool has_carrier;
    Vec3 on_carrier;    /* its position in the frame of its carrier */
    double carrier_yaw; /* at the time */
} PawnSample;

typedef struct OtherPawn {
    PawnDetails details;
    uint64_t first_frame, gone_frame; /* It is drawn from the one, and once it has departed until the other. */
    uint64_t sample_count;
    PawnSample samples[BASELINES_KEPT]; /* a ring */
} OtherPawn;

/* How far from its true place something is drawn after a correction. It fades with time. */
typedef struct Smoothing {
    Vec3 offset;
    double time;
} Smoothing;

typedef struct ClientCollider {
    uint32_t id;
    char *name;
    Properties properties;
    gait_factor *surface;
    bool is_in_world;                     /* It is not while its shape is missing. */
    bool is_new;                          /* to the world, since the last replay */
    bool is_steered;                      /* by a script, so that its motion is only a guess */
    Vec3 acceleration, last_acceleration; /* of a steered one: the guess, and between its last two records */
    Motion motion;                        /* as the server had it at `frame` */
    uint64_t frame;
    gait_pose previous; /* in the client's world, one frame before `previous_frame` */
    uint64_t previous_frame;
    gait_pose before_replay;
    Vec3 drawn_before_replay;
    Smoothing smoothing;
} ClientCollider;

typedef struct PredictedFrame {
    uint64_t frame;
    Input input;
    bool has_input;
    bool is_sent; /* The input is the player's own, and not what the server does for want of it. */
    bool has_state;
    uint16_t hash;
    gait_saved_pawn *state; /* at the end of the frame */
} PredictedFrame;

/* An event that the caller has had. */
typedef struct FiredEvent {
    uint64_t frame;
    uint32_t type, subject;
    bool is_undone; /* A correction took its frame back, so the same event may come again. */
} FiredEvent;

/* A snapshot waits here for the records that come before it. */
typedef struct WaitingSnapshot {
    uint32_t number;
    unsigned flags;
    uint64_t frame, position;
    size_t size;
    uint8_t rest[GAIT_MAX_PACKET];
} WaitingSnapshot;

typedef struct SentMessage {
    double time;
    Bytes bytes; /* its name and value */
} SentMessage;

/* All that belongs to one server. */
typedef struct ClientSession {
    Connection connection;
    ClientClock clock;
    ARRAY(SentMessage) sent_messages; /* the latest, in case the server moves the player before it has used them */
    size_t sent_message_bytes;
    uint64_t messages_forgotten, messages_used; /* before those; and by the server, as it said at the move */
    bool has_answer, is_playing;
    ARRAY(WaitingSnapshot) snapshots;
    uint32_t received_snapshot, applied_snapshot;
    uint64_t snapshot_frame; /* of the applied one */
    uint64_t complete_frame; /* of the last in which no pawn was left out for want of room */
    double timescale, snapshot_rate;
    int64_t tick_offset; /* from a frame to the world's tick */

    gait_world *world;
    ARRAY(ClientCollider) colliders; /* in order of id */
    size_t missing_colliders;
    Table wanted_shapes;
    ARRAY(uint64_t) shapes_to_ask; /* hashes */
    Bytes shape_bytes;             /* of the one that is arriving */

    ARRAY(OtherPawn) pawns;    /* by place */
    ARRAY(OtherPawn) departed; /* Their places are counted from GAIT_MAX_IN_VIEW. */
    ARRAY(uint64_t) by_id;     /* the id and place of each that is there at the drawn time */
    uint64_t listed_until;     /* the drawn frame at which one of them comes or goes */
    bool has_new_pawns;        /* so that list is out of date */
    ARRAY(uint32_t) near;      /* the places of those that the own pawn may run into */

    PawnDetails own;
    uint8_t turn;
    bool is_own_placed; /* its state has arrived */
    bool needs_replay;  /* a record has changed the world */
    bool was_turned;
    uint64_t frame;           /* that the world stands at */
    uint64_t sent_frames[2];  /* of the newest commands in the last two packets */
    uint64_t last_used_frame; /* of the commands, once the server has moved the pawn to another; else 0 */
    PredictedFrame *frames;   /* a ring */
    size_t frames_kept;
    HeldInput held;
    gait_saved_pawn *server_state;
    bool has_server_state;
    Vec3 previous_position; /* one frame ago */
    double previous_yaw;
    Smoothing smoothing;
    ARRAY(FiredEvent) fired;
} ClientSession;

typedef struct QueuedEvent {
    gait_client_event event;
    void *owned; /* its bytes, or NULL */
} QueuedEvent;

struct gait_client {
    gait_client_def def;
    ClientSession *session;
    ClientSession *old_session; /* after a restart, until the new one can take over */
    double handover_time;       /* when the new one began to play */
    gait_close_reason reason;
    char close_text[GAIT_MAX_CLOSE_TEXT + 1];
    int last_packets, closes_to_send; /* that are left once it has closed */
    gait_error error;

    gait_command command;
    double pitch;
    uint32_t buttons, pressed_buttons;
    Input carried_presses; /* that came too late for the old server, and go to the new one */
    bool keeps_yaw; /* The yaw was set while there was no pawn, so it outranks the one that the pawn comes with. */

    bool has_time;
    double now, heard_time, next_send_time;
    bool is_urgent; /* a press or a message is waiting */
    TokenBucket packets;

    Table shapes; /* by hash */
    size_t shape_bytes;
    ARRAY(QueuedEvent) events;
    size_t next_event;
    void *event_bytes;       /* of the event that the caller has now */
    gait_client_stats stats; /* only the counts */

    /* Working memory. */
    Bytes packet, body, record;
};

/* The session that is drawn. */
static inline ClientSession *shown_session(const gait_client *client) {
    return client->old_session ? client->old_session : client->session;
}

static inline Pawn *own_pawn(const ClientSession *session) {
    return session->is_own_placed ? world_pawn(session->world, session->own.id) : NULL;
}

static inline const PawnSample *newest_sample(const OtherPawn *pawn) {
    return &pawn->samples[(pawn->sample_count - 1) % BASELINES_KEPT];
}

static inline const OtherPawn *drawn_pawn(const ClientSession *session, size_t index) {
    uint32_t place = (uint32_t)session->by_id.items[index];
    return place < GAIT_MAX_IN_VIEW ? &session->pawns.items[place] : &session->departed.items[place - GAIT_MAX_IN_VIEW];
}

/* The collider that carries the pawn of a sample, if the client's world has it, or NULL. */
static inline const Collider *carrier_of(const ClientSession *session, const PawnSample *sample) {
    uint32_t id = (uint32_t)sample->appearance.numbers[APPEARANCE_CARRIER];
    return sample->has_carrier ? world_collider(session->world, id) : NULL;
}

static inline PredictedFrame *predicted_frame(const ClientSession *session, uint64_t frame) {
    return &session->frames[frame & (session->frames_kept - 1)];
}

/* A call that returns a status fails with GAIT_NO_MEMORY, or with any other if the server's bytes made no sense. */

/* client_colliders.c */

ClientCollider *session_collider(const ClientSession *session, uint32_t id); /* or NULL */
gait_status read_collider_record(gait_client *client, RecordKind kind, Reader *record);

/* Brings each collider's `motion` to the snapshot's frame, and adds to the world those whose shapes have come. */
gait_status settle_colliders(gait_client *client);
gait_status read_shape_pieces(gait_client *client);
gait_status ask_for_shapes(gait_client *client);
void free_colliders(ClientSession *session);

/* client_pawns.c */

gait_status read_details(Reader *record, PawnDetails *details);
gait_status read_pawn_record(ClientSession *session, RecordKind kind, Reader *record);
gait_status read_pawn_samples(ClientSession *session, Reader *snapshot);

/* Brings `by_id` to the drawn time. A pawn comes and goes in step with its motion, as `as_seen_by` has it. */
gait_status list_drawn_pawns(ClientSession *session);

/* Draws every pawn that it has from now on, and none that has departed. */
void draw_present_pawns(ClientSession *session);

/* Notes where the pawns of the snapshot are on their carriers. The colliders must have been brought to its frame. */
void place_on_carriers(ClientSession *session);
gait_status find_near_pawns(ClientSession *session);

/* Puts the near pawns into the world, where they are likely to be at `frame`. */
gait_status place_obstacles(ClientSession *session, uint64_t frame);

/* Removes from the world all but this one and those that are near. */
void remove_pawns(ClientSession *session, uint32_t kept_id);
void free_details(PawnDetails *details);

/* client_predict.c */

/* Takes the frames that the clock has reached. */
gait_status predict_due_frames(gait_client *client, ClientSession *session, int32_t *count);

/* The own pawn as it was predicted before a snapshot was read. */
typedef struct PawnBefore {
    bool exists;
    PawnState state;
    Vec3 drawn;
} PawnBefore;

/* Makes the world agree with the snapshot that has just been read. */
gait_status reconcile(gait_client *client, const PawnBefore *before);

/* client_snapshot.c */

gait_status receive_snapshot(gait_client *client, Reader *body, double now);
gait_status apply_snapshots(gait_client *client);

/* client_packets.c */

void client_set_time(gait_client *client,
                     double now); /* starts the timers, if this is the first call that has a time */
void client_check(gait_client *client, gait_status status); /* closes the client if that is a failure */

/* Queues for the client's session the messages that the server of `old` did not use before it moved the player. */
gait_status resend_messages(gait_client *client, ClientSession *old);

/* client_draw.c */

double colliders_frame(const ClientSession *session); /* at which they and the own pawn are drawn */
Vec3 smoothing_offset(const gait_client *client, const Smoothing *smoothing);

/* Something has just been moved back by `error`, and should be drawn as if it had not. */
void smoothing_add(const gait_client *client, Smoothing *smoothing, Vec3 error);

/* Where the own pawn is between two frames, without its smoothing. */
Vec3 position_between_frames(const ClientSession *session, const Pawn *pawn);
gait_pose pose_between_frames(const ClientSession *session, const ClientCollider *collider); /* of one in the world */

#endif
