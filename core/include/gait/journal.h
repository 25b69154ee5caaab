/* A journal: the changes made to a world, in order. Played into another world of the same tick rate, in any process,
 * they give the same bits.
 *
 * Every call of this API that changes a world is noted, but for those that fail or change nothing. A journal is bytes,
 * and a list of the shapes that they use. Two journals joined, bytes to bytes and list to list, are a journal.
 */
#ifndef GAIT_JOURNAL_H
#define GAIT_JOURNAL_H

#include <gait/shape.h>

#define GAIT_MAX_JOURNAL_BYTES ((size_t)1 << 30)

typedef struct gait_journal gait_journal;

/* An empty journal, or NULL for want of memory. */
GAIT_API gait_journal *gait_journal_create(void);

/* NULL is allowed. No world may still be using it. */
GAIT_API void gait_journal_destroy(gait_journal *journal);

/* Notes the world's changes in `journal` from now on, or with NULL nowhere. The caller still owns the journal. */
GAIT_API void gait_world_set_journal(gait_world *world, gait_journal *journal);

/* Notes the world's whole state. A journal that starts with it can be played into any world. Like a checkpoint, it
 * ends the life of the bytes that gait_world_snapshot gave. */
GAIT_API void gait_journal_add_state(gait_journal *journal, gait_world *world);

/* Notes the world's state as a keyframe, which needs no shapes but those that the journal has added. Playing it puts a
 * world back on that state, so that a journal does not drift under other rules than it was made under. It too ends the
 * life of a snapshot's bytes. */
GAIT_API void gait_journal_add_keyframe(gait_journal *journal, gait_world *world);

/* Whether a step is noted with a check on how the pawns moved, which takes a look at each of them. At first it is. */
GAIT_API void gait_journal_check_steps(gait_journal *journal, bool on);

/* Notes gait_world_hash, for playing to compare. */
GAIT_API void gait_journal_add_hash(gait_journal *journal, gait_world *world);

/* Notes a place that means something to the caller, such as the end of a frame. Playing it does nothing. */
GAIT_API void gait_journal_add_mark(gait_journal *journal);

/* A place between two changes. All zeros is the start. */
typedef struct gait_journal_place {
    size_t byte, shape;
} gait_journal_place;

/* Its pointers are valid until the journal changes. */
typedef struct gait_journal_info {
    const void *bytes;
    size_t size;
    gait_shape *const *shapes; /* one for each use, so a shape may be here many times */
    size_t shape_count;
    uint64_t steps; /* that its world noted since it was last cleared; appending adds none */
    size_t memory;  /* without the shapes' own */
    bool lost;      /* memory or GAIT_MAX_JOURNAL_BYTES ran out, so it is of no use until it is cleared */
} gait_journal_info;

GAIT_API gait_journal_info gait_journal_describe(const gait_journal *journal);

/* Adds the bytes and shapes of another journal. They need not be trusted, since playing checks them. */
GAIT_API void gait_journal_append(gait_journal *journal, const void *bytes, size_t size, gait_shape *const *shapes,
                                  size_t shape_count);

/* Empties it, and keeps its memory for what comes next unless that is large. */
GAIT_API void gait_journal_clear(gait_journal *journal);

/* Gives back the memory that it holds for changes to come. */
GAIT_API void gait_journal_trim(gait_journal *journal);

typedef enum gait_change_kind {
    GAIT_CHANGE_NONE, /* the journal's end */
    GAIT_CHANGE_STEP,
    GAIT_CHANGE_STATE, /* a restore, a roll back or gait_journal_add_state */
    GAIT_CHANGE_HASH,
    GAIT_CHANGE_MARK,
    GAIT_CHANGE_PROFILES, /* gait_world_tune */
    GAIT_CHANGE_OTHER,
    GAIT_CHANGE_KEYFRAME
} gait_change_kind;

/* What comes next at `place`. */
GAIT_API gait_change_kind gait_journal_peek(const gait_journal *journal, gait_journal_place place);

/* Moves `place` past a keyframe, for a replay that is to go its own way. False if no whole keyframe is there. */
GAIT_API bool gait_journal_skip_keyframe(const gait_journal *journal, gait_journal_place *place);

/* Makes the change at `place`, and moves `place` past it. Pawns and colliders get the handles that they had.
 *
 * `differs` may be NULL. It tells whether a step or a hash came out otherwise than when it was noted; a step is
 * compared by 16 bits, so one that differs in 65,536 passes. Fails with GAIT_BAD_DATA if the change is damaged or does
 * not fit the world. `journal` must not be the world's own. */
GAIT_API gait_status gait_world_play(gait_world *world, const gait_journal *journal, gait_journal_place *place,
                                     bool *differs);

#endif
