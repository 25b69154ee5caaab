/* The layout of a recording. It is a header and then blocks, each a block header followed by one zstd frame. The
 * headers are frames of the kind that zstd skips, so the whole is a file that `zstd -t` accepts. All is little-endian.
 */
#ifndef GAIT_SERVER_RECORDING_FORMAT_H
#define GAIT_SERVER_RECORDING_FORMAT_H

#include "buffer.h"

#include <gait/gait.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are written as they lie in memory");

#define RECORDING_FORMAT 2 /* format 1 has no keyframes, and is otherwise read alike */
#define RECORDING_TITLE "gait recording\n"
#define SKIPPABLE_FRAME 0x184D2A57U
#define MAX_BLOCK_BYTES ((size_t)1 << 31) /* packed or not; the largest journal and the largest mesh both fit */

/* It is the same in every format, so that any version of gait can say who made a file. */
typedef struct recording_header {
    uint32_t frame_kind, frame_size;
    char title[16];
    uint32_t format, rules;
    double tick_rate;
    char made_by[16];
    uint64_t checksum; /* of the rest */
} recording_header;

/* It has a checksum of its own, so that a damaged size is not taken for a file that was cut short. */
typedef struct block_header {
    uint32_t frame_kind, frame_size;
    uint32_t packed_size, packed_checksum;
    uint32_t checksum; /* of the rest, and of all blocks before */
} block_header;

enum { FRAME_PREFIX_BYTES = 2 * sizeof(uint32_t) };

/* A block's first byte. */
typedef enum block_kind {
    BLOCK_CHANGES, /* a count of shapes, those shapes, and a journal's bytes */
    BLOCK_SHAPE,   /* a large shape, which any later block may name by its number */
    BLOCK_END
} block_kind;

/* In place of a gait_shape_kind, and followed by the number of a BLOCK_SHAPE. */
enum { SHAPE_WRITTEN_BEFORE = 255 };

static inline uint64_t header_checksum(const recording_header *header) {
    return XXH3_64bits(header, offsetof(recording_header, checksum));
}

static inline uint32_t block_checksum(const block_header *head, uint32_t previous) {
    return (uint32_t)XXH3_64bits_withSeed(head, offsetof(block_header, checksum), previous);
}

/* What is left to read of a block. */
typedef struct unread {
    const char *bytes;
    size_t size;
} unread;

/* False if there are too few. */
bool unread_take(unread *from, void *to, size_t size);

/* False for want of memory. */
bool shape_write(buffer *to, const gait_shape *shape);

/* NULL if it is damaged, or memory runs out. */
gait_shape *shape_read(unread *from);

/* Fills in `error`, and is false. */
__attribute__((format(printf, 2, 3))) bool recording_fail(gait_error *error, const char *format, ...);

#endif
