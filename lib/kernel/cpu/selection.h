/* Finding a row's best classes, and its truths' ranks, as its scores pass by in tiles. */
#pragma once

#include "base/sort.h"
#include "base/sparse.h"
#include "kernel/cpu/cpu.h"

/* Some consecutive classes' scores for one row. */
typedef struct {
    range classes;
    float *scores;
} tile;

/* What the tiles have not yet reached of a row's sorted list of classes. */
typedef struct {
    const int32_t *next, *end;
} list_cursor;

static inline list_cursor cursor_in(wm_sparse lists, int32_t row) {
    return (list_cursor){wm_sparse_row(lists, row), wm_sparse_row(lists, row + 1)};
}

static inline bool is_listed(list_cursor list, int32_t class) {
    return wm_list_has(list.next, (int32_t)(list.end - list.next), class);
}

/* Takes the list's next class, if that is in the tile. Returns its place there, or the tile's end.
 */
static inline int32_t next_listed(tile t, list_cursor *list) {
    bool within = list->next < list->end && *list->next < t.classes.first + t.classes.count;
    return within ? *list->next++ - t.classes.first : t.classes.count;
}

static inline void mask_out(tile t, list_cursor *list) {
    for (int32_t c = next_listed(t, list); c < t.classes.count; c = next_listed(t, list))
        t.scores[c] = -INFINITY;
}

/* One row's selection under way. */
typedef struct {
    const wm_selection *job;
    int32_t row;
    range known_truths; /* the entries of the truths that are classes */
    list_cursor flipped, truths;
    float threshold; /* the worst score in the heap; infinite if it has no places */
    int64_t *heap;   /* [top + 1] */
} selector;

/* In this order. The selectors, one for each row, are in the calling thread's memory. Each known
 * truth needs its score. Tiles come in order and are destroyed; no score in one is above `largest`.
 */
selector *cpu_selection_start(const wm_selection *s, range rows);
void cpu_selection_set_truth(const selector *c, int32_t entry, float score);
void cpu_selection_take(selector *c, tile t, float largest);
void cpu_selection_finish(const selector *c);
