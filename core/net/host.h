/* This file shows what a gait_host and its players hold, and declares what the host's files share.
 *
 * The protocol counts frames, which are the ticks that the host has seen. Unlike the world's tick that count never goes
 * back, so a rewind is just a change of state, and the players' commands go on without a gap. */
#ifndef GAIT_NET_HOST_H
#define GAIT_NET_HOST_H

#include "net/appearance.h"
#include "net/connection.h"
#include "net/input.h"
#include "net/interest.h"

#include <gait/host.h>

/* What the host keeps beside a pawn. Few pawns have any. */
typedef struct PawnExtras {
    gait_pawn pawn;
    gait_player *player; /* that steers it, or NULL */
    double pitch;
    bool hidden;
    Bytes shared;            /* a map, or empty */
    uint32_t shared_version; /* 0 until a value is shared */
    uint64_t last_seen;      /* the frame at which the pawn was last known to exist */
} PawnExtras;

/* A pawn as the snapshots of one gait_host_send see it, by its slot in the world. It is filled when first needed. */
typedef struct PawnView {
    Appearance appearance;
    uint64_t hash;     /* of that */
    uint32_t round;    /* the host's, if the rest is filled in */
    uint32_t known_to; /* the host's `viewer`, if that player has it in view */
    uint32_t shared_version;
    bool hidden;
} PawnView;

/* A pawn of another server's. Its handle has the generation REMOTE_GENERATION. */
typedef struct RemotePawn {
    uint32_t id, shared_version;
    uint64_t frame;         /* at which its list came */
    const uint8_t *details; /* in that list: its name and shared values */
    size_t details_size;
    Appearance appearance;
} RemotePawn;

#define REMOTE_GENERATION UINT32_MAX

/* A pawn that a player has in view. Its place in the player's list is how snapshots name it. */
typedef struct KnownPawn {
    gait_pawn pawn; /* none in a free place */
    uint32_t shared_version;
    uint32_t first_snapshot, last_snapshot; /* since it came into view, and the last that had it; 0 for none */
    uint32_t sent_count;
    uint32_t baseline_snapshot, baseline_count; /* the last that was acknowledged, and sent_count as of that */
    uint64_t baseline_frame;
    uint64_t sent_hash;        /* of the appearance that was last sent */
    uint32_t changed_snapshot; /* the first of those that had this appearance */
    Appearance baseline;
} KnownPawn;

typedef struct KnownCollider {
    gait_collider collider;
    uint64_t revision, details_hash, shape_hash;
    uint64_t rest_hash; /* of its motion, if that was sent at rest; otherwise 0 */
    bool is_steered;    /* so the client has only a guess at its motion */
} KnownCollider;

typedef ARRAY(KnownCollider) KnownColliders;

typedef struct SentPawn {
    uint32_t place, sent_count;
    Appearance appearance;
} SentPawn;

typedef ARRAY(SentPawn) SentPawns;

/* A snapshot that may yet be acknowledged. */
typedef struct SentSnapshot {
    uint32_t number;
    uint64_t frame;
    SentPawns pawns;
} SentSnapshot;

enum { SNAPSHOTS_KEPT = 32 };

typedef struct ReceivedInput {
    uint64_t frame;
    Input input;
    int32_t state_hash; /* of the client's prediction after it, or -1 */
    float view_delay;   /* frames by which it drew other pawns behind its own */
} ReceivedInput;

/* A shape as it is sent, shared by all the players that are fetching it. */
typedef struct PackedShape {
    uint64_t hash;
    Bytes bytes;
    size_t users;
    double last_used;
} PackedShape;

/* All that ends when a player is restarted. */
typedef struct PlayerSession {
    bool is_ready, is_closed;
    bool owes_ready, owes_closed; /* the events */
    gait_close_reason reason;
    char text[GAIT_MAX_CLOSE_TEXT + 1];
    bool has_spoken; /* the client has sent a packet, so it speaks the protocol */
    Connection connection;
    TokenBucket packets, dropped_packets, messages, message_bytes, download;
    double heard_time;

    ReceivedInput *inputs;   /* a ring, by frame */
    uint64_t held_frame;     /* of the input that is held */
    uint64_t messages_taken; /* as events */
    bool is_on_hold;
    uint64_t pawn_frame;  /* the last in which the player had a pawn */
    uint64_t heard_frame; /* at which a packet last came */
    HeldInput held;
    Input late_presses;
    bool has_unused_input; /* the one that is held, which came late or was put */
    double pitch, view_delay;
    uint32_t buttons;

    double next_snapshot_time;
    uint32_t snapshot_number, acknowledged_snapshot;
    SentSnapshot sent[SNAPSHOTS_KEPT];
    ARRAY(KnownPawn) pawns;
    size_t pawn_count;
    KnownColliders colliders; /* in order of id */

    /* What the client has been told. */
    uint32_t definitions_version, own_shared_version;
    gait_pawn told_pawn;
    uint8_t told_turn;
    double told_timescale;
    uint64_t collider_revision;
    Vec3 collider_centre;
    double collider_reach;
    bool has_steered_colliders;

    PackedShape *shape; /* that it is fetching, or NULL */
    size_t shape_offset;
} PlayerSession;

struct gait_player {
    gait_host *host;
    void *user;
    size_t index;    /* in the host's list */
    bool is_waiting; /* it is in the host's list of those that may have events */
    double phase;    /* of its snapshots, as a share of the time between two */
    gait_pawn pawn;
    uint8_t turn;       /* see input.h */
    uint8_t pawn_turns; /* the pawn's own count, as last seen */
    Vec3 centre;        /* of its view */
    double view_distance;
    gait_player_info totals; /* only the counts */
    PlayerSession session;
};

/* A pawn that a snapshot may carry. */
typedef struct Candidate {
    uint32_t place, slot;
    uint32_t first_bit, bits; /* where it was written */
    float distance2;
} Candidate;

typedef struct Roster {
    uint64_t count, last_id, generation;
} Roster;

struct gait_host {
    gait_world *world;
    gait_host_def def;
    uint64_t frame;
    size_t frames_kept;
    double timescale, now;
    ARRAY(gait_player *) players;
    ARRAY(gait_player *) waiting;
    size_t next_waiting;
    uint32_t players_made;

    ARRAY(PawnExtras *) extras;
    Table extras_by_pawn;
    size_t next_extras; /* to be checked for a pawn that is long gone */
    uint32_t shared_version;
    ARRAY(PackedShape *) shapes;
    ARRAY(RemotePawn) remote_pawns; /* in order of id */
    Bytes remote_lists[GAIT_MAX_REMOTE_SOURCES];

    /* These are brought up to date by host_look, once in a round. A round ends when the world may have changed. */
    uint32_t round, viewer;
    bool has_looked;
    size_t views_wanted; /* in this round, by all players together */
    Roster roster;
    InterestGrid grid;
    ARRAY(PawnView) views;
    ARRAY(Vec3) remote_positions;
    Bytes definitions;
    uint32_t definitions_version;

    /* Working memory. */
    gait_saved_pawn *saved;
    Bytes packet, body, record, message, bits;
    Name event_text; /* a message's name, or the text of a close */
    ARRAY(Candidate) candidates;
    ARRAY(uint64_t) keys;
    ARRAY(gait_pawn) visible;
    KnownColliders spare_colliders;
    ARRAY(SentPawns) spare_lists;
};

/* The player's pawn, or NULL. */
static inline Pawn *player_pawn(const gait_player *player) {
    gait_world *world = player->host->world;
    size_t slot = handles_find_handle(&world->pawn_handles, player->pawn.id, player->pawn.generation);
    return player->pawn.id && slot != NO_SLOT ? &world->pawns.items[slot] : NULL;
}

static inline bool same_pawn(gait_pawn a, gait_pawn b) { return a.id == b.id && a.generation == b.generation; }

/* Adds the host's `record` to one of the player's streams. It is false when memory runs out. */
static inline bool player_add_record(gait_player *player, StreamId stream, const Writer *record) {
    return !record->ran_out &&
           stream_add_record(&player->session.connection.out[stream], record->bytes->items, record->bytes->count);
}

/* host_extras.c */

PawnExtras *host_find_extras(const gait_host *host, gait_pawn pawn); /* or NULL */
gait_status host_need_extras(gait_host *host, gait_pawn pawn, PawnExtras **extras);
void host_forget_old_extras(gait_host *host);

/* host_remote.c. The calls that return a bool are false when memory runs out. */

size_t host_remote_slot(const gait_host *host, uint32_t id); /* or NO_SLOT */
bool host_view_remote_pawns(gait_host *host);                /* fills their views and positions */
bool player_tell_remote_pawn(gait_player *player, size_t place, const RemotePawn *pawn);

/* host_commands.c */

void player_read_commands(gait_player *player, Reader *body);
void player_notice_turns(gait_player *player);

/* host_view.c tells a player of what comes into view, changes or leaves. These are false when memory runs out. */

bool host_look(gait_host *host);

/* Writes a RECORD_PAWN with its place, or a RECORD_OWN_PAWN with its turn. In the second, `pawn` may be NULL. */
bool player_tell_pawn(gait_player *player, RecordKind kind, size_t number, const Pawn *pawn);

/* Also lists in the host's `candidates` the pawns that are in view. */
bool player_update_pawns(gait_player *player);

/* host_colliders.c */

bool player_update_colliders(gait_player *player);
gait_close_reason player_serve_shapes(gait_player *player); /* none if all went well */
void host_forget_old_shapes(gait_host *host, double age);

/* host_snapshot.c */

/* Into the host's `body`. It is false when memory runs out. */
bool player_write_snapshot(gait_player *player);
void player_acknowledge_snapshot(gait_player *player, uint16_t low_bits); /* of its number */

/* host_player.c */

/* Closes it, and raises the event. */
void player_fail(gait_player *player, gait_close_reason reason, const char *text);

/* `body` may be NULL. It is false when memory runs out. */
bool player_send_packet(gait_player *player, const Bytes *body, bool with_fragments);

#endif
