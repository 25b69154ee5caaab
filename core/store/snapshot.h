/* This file gives the format of a snapshot, and declares what this folder shares to write and restore one. bytes.h says
 * how names and settings are spelt, and schema.h how groups of fields are packed.
 *
 *   SnapshotHeader
 *   the state:
 *     the Schema
 *     the defaults  a u32 count, and a double for each parameter
 *     GROUP_WORLD
 *     layers        a name each
 *     profiles      name, u32 parent, settings
 *     actions       see stored_actions.h
 *     colliders     u32 id, GROUP_COLLIDER, name, a u32 parameter and a double for each factor of the surface,
 *                   GROUP_MOTION
 *     pawns         PawnHeader, GROUP_PAWN, and the parts that it has, in the order below
 *     pending exits      PendingExit
 *   the epochs of pawns, then of colliders: a u32 count, and an Epoch each
 *
 * Format 1 lacks the schema and the defaults: see format1.c. */
#ifndef GAIT_STORE_SNAPSHOT_H
#define GAIT_STORE_SNAPSHOT_H

#include "store/schema.h"
#include "store/stored_actions.h"
#include "store/stored_route.h"
#include "support/checksum.h"

#define SNAPSHOT_MAGIC "GAITSNAP"
enum { SNAPSHOT_VERSION = 2 };

typedef struct SnapshotHeader {
    char magic[8];
    uint32_t version, rules_version;
    uint64_t state_size;
    uint64_t state_checksum, epochs_checksum; /* XXH3; the second is seeded with the versions */
} SnapshotHeader;

enum {
    PART_RARE = 1,     /* GROUP_PAWN_RARE */
    PART_NAME = 2,     /* a name */
    PART_TUNING = 4,   /* see write_own_tuning */
    PART_ROUTE = 16,   /* see stored_route.h */
    PART_TRIGGERS = 8, /* a u32 count, and a u32 id each */
    ALL_PARTS = 31
};

typedef struct PawnHeader {
    uint32_t id, ignores;
    uint16_t profile;
    uint8_t layer, parts;
} PawnHeader;

enum { PAWNS_AHEAD = 8 }; /* how far ahead of a loop over pawns their memory is prefetched */

_Static_assert(sizeof(SnapshotHeader) == 40 && sizeof(PawnHeader) == 12 && sizeof(PendingExit) == 8 &&
                   sizeof(Epoch) == 8,
               "a change to any of these is a new version of the format");

static inline uint64_t epochs_seed(const SnapshotHeader *header) {
    return (uint64_t)header->version << 32 | header->rules_version;
}

/* Into `world->snapshot`. */
gait_status snapshot_write(gait_world *world);

/* From a snapshot of the world as it is. */
gait_status checkpoint_of(gait_world *world, const void *snapshot, size_t size, gait_checkpoint **checkpoint);

/* gait_world_restore, with more shapes to choose from, in order of hash. */
gait_status snapshot_restore(gait_world *world, const void *bytes, size_t size, gait_shape *const *shapes,
                             size_t shape_count);

/* The world has just been given, or has just given, this snapshot. */
void journal_restore(gait_journal *journal, gait_world *world, const void *bytes, size_t size);

void format1_schema(Schema *schema);

/* In format 1 a block of hints may follow a pawn's fields. This gives its size, by the fields at which `pawn` stands.
 */
size_t format1_trailing_hints(const Reader *pawn);

#endif
