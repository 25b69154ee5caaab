/* Guessing which name was meant. */
#include <gait/base.h>

#include <string.h>

static int folded(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
static size_t fewer(size_t a, size_t b) { return a < b ? a : b; }

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. Both lengths are within GAIT_MAX_NAME. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][GAIT_MAX_NAME + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = fewer(fewer(above[j], row[j - 1]) + 1, above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) && folded(a[i - 2]) == folded(b[j - 1]))
                row[j] = fewer(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *gait_nearest_name(const char *name, const char *const *candidates, size_t count) {
    enum { LETTERS_PER_EDIT = 3, SHORTEST_PART = 4 };
    size_t length = strlen(name);
    if (length > GAIT_MAX_NAME) return NULL;
    size_t allowed = (length + 1) / LETTERS_PER_EDIT, fewest = SIZE_MAX;
    const char *nearest = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t candidate_length = strlen(candidates[i]);
        if (candidate_length > GAIT_MAX_NAME) continue;
        size_t edits = edits_between(name, length, candidates[i], candidate_length);
        bool is_near = edits <= allowed || (length >= SHORTEST_PART && strstr(candidates[i], name));
        if (is_near && edits < fewest) {
            fewest = edits;
            nearest = candidates[i];
        }
    }
    return nearest;
}
