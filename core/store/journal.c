/* A journal's memory. */
#include "world/journal.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_IDLE_BYTES = 1 << 20 }; /* of memory that an emptied journal keeps */

gait_journal *gait_journal_create(void) { return calloc(1, sizeof(gait_journal)); }

void gait_journal_destroy(gait_journal *journal) {
    if (!journal) return;
    gait_journal_clear(journal);
    gait_journal_trim(journal);
    free(journal);
}

gait_journal_info gait_journal_describe(const gait_journal *journal) {
    return (gait_journal_info){
        .bytes = journal->bytes.items,
        .size = journal->bytes.count,
        .shapes = journal->shapes.items,
        .shape_count = journal->shapes.count,
        .steps = journal->steps,
        .memory = sizeof *journal + journal->bytes.room + journal->shapes.room * sizeof *journal->shapes.items,
        .lost = journal->lost,
    };
}

void gait_journal_append(gait_journal *journal, const void *bytes, size_t size, gait_shape *const *shapes,
                         size_t shape_count) {
    journal->lost = journal->lost || size > GAIT_MAX_JOURNAL_BYTES - journal->bytes.count ||
                    !ARRAY_RESERVE(&journal->bytes, journal->bytes.count + size) ||
                    !ARRAY_RESERVE(&journal->shapes, journal->shapes.count + shape_count);
    if (journal->lost) return;
    if (size > 0) memcpy(journal->bytes.items + journal->bytes.count, bytes, size);
    journal->bytes.count += size;
    for (size_t i = 0; i < shape_count; i++)
        journal->shapes.items[journal->shapes.count++] = gait_shape_retain(shapes[i]);
}

void gait_journal_clear(gait_journal *journal) {
    for (size_t i = 0; i < journal->shapes.count; i++) gait_shape_release(journal->shapes.items[i]);
    journal->bytes.count = journal->shapes.count = 0;
    journal->steps = 0;
    journal->lost = false;
    if (gait_journal_describe(journal).memory > MAX_IDLE_BYTES) gait_journal_trim(journal);
}

static void *trimmed(void *items, size_t count, size_t *room, size_t item_size) {
    void *smaller = count > 0 ? realloc(items, count * item_size) : (free(items), NULL);
    if (count > 0 && !smaller) return items;
    *room = count;
    return smaller;
}

void gait_journal_trim(gait_journal *journal) {
    journal->bytes.items = trimmed(journal->bytes.items, journal->bytes.count, &journal->bytes.room, 1);
    journal->shapes.items =
        trimmed(journal->shapes.items, journal->shapes.count, &journal->shapes.room, sizeof *journal->shapes.items);
}
