/* The format of a snapshot. Numbers are little-endian, and structs lie in it as they do in memory.
 *
 *   SnapshotHeader
 *   the state, which is what a world's hash is taken of:
 *     SnapshotWorld
 *     layers      a name each
 *     profiles    name, u32 parent, settings
 *     colliders   u32 id, Traits, name, a u32 parameter and a double for each factor of the surface, Motion
 *     pawns       SnapshotPawn, PawnState up to `rare`, and then the PARTS that it has, in their order. A
 *                 pawn with the flag PAWN_THWARTED has its Rut before its name
 *     partings    Parting
 *   the epochs of pawns, then of colliders: a u32 count, and an Epoch each
 *
 * A name is a byte of length and that many bytes. Settings are a u64 of bits and a double for each bit that is set. */
#ifndef GAIT_WORLD_SNAPSHOT_H
#define GAIT_WORLD_SNAPSHOT_H

#include "support/checksum.h"
#include "world/world.h"

#define SNAPSHOT_MAGIC "GAITSNAP"
enum { SNAPSHOT_VERSION = 1 };

typedef struct SnapshotHeader {
    char magic[8];
    uint32_t version, rules_version;
    uint64_t state_size;
    uint64_t state_hash, epochs_hash; /* XXH3; the second is seeded with the versions */
} SnapshotHeader;

typedef struct SnapshotWorld {
    double tick_rate, gravity, kill_z;
    uint64_t tick;
    uint32_t last_pawn_id, last_collider_id;
    uint32_t layer_count, profile_count, collider_count, pawn_count;
    uint64_t parting_count;
} SnapshotWorld;

enum {
    PART_RARE = 1, /* RareState */
    PART_NAME = 2, /* a name */
    PART_TUNING =
        4, /* the overrides as settings, a u32 count, and for each modifier its name, u64 end tick and settings */
    PART_TRIGGERS = 8, /* a u32 count, and a u32 id each */
    ALL_PARTS = 15
};

typedef struct SnapshotPawn {
    uint32_t id, ignores;
    uint16_t profile;
    uint8_t layer, parts;
} SnapshotPawn;

enum { PAWNS_AHEAD = 8 }; /* of the one in hand, whose memory is asked for */

#define COMMON_STATE_SIZE offsetof(PawnState, rare)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "snapshots are little-endian");
_Static_assert(sizeof(SnapshotHeader) == 40 && sizeof(SnapshotWorld) == 64 && sizeof(SnapshotPawn) == 12 &&
                   sizeof(Traits) == 40 && sizeof(Motion) == 152 && offsetof(PawnState, rut) == 704 &&
                   sizeof(Rut) == 72,
               "a change to any of these is a new version of the format");

static inline uint64_t epochs_seed(const SnapshotHeader *header) {
    return (uint64_t)header->version << 32 | header->rules_version;
}

/* Into `world->snapshot`. */
gait_status snapshot_write(gait_world *world);

/* From a snapshot of the world as it is. */
gait_status checkpoint_of(gait_world *world, const void *snapshot, size_t size, gait_checkpoint **checkpoint);

gait_status world_keep_present_shapes(gait_world *world);

/* gait_world_restore, with more shapes to choose from, in order of hash. It keeps none of them for good. */
gait_status snapshot_restore(gait_world *world, const void *bytes, size_t size, gait_shape *const *shapes,
                             size_t shape_count);

#endif
