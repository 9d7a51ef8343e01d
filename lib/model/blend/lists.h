/* Each query's candidates with their evidence, gathered by all threads. */
#pragma once

#include "model/blend/task.h"

/* A list's first row stands for all the classes that are not on it. */
enum { WM_REST = -1 };

typedef struct {
    int32_t id;
    float log_guess; /* of its share of the list's rough guesses */
    float boost;     /* in a sample: -log of its chance of being in it */
    float truths;    /* how many of the query's truths it is */
} wm_row_head;

/* Evidence is kept as the upper halves of floats, which is precise enough to learn from. */
typedef uint16_t wm_half;

static inline float wm_float_of(wm_half half) {
    return wm_of_bits((uint32_t)half << 16);
}

/* Before a task's own evidence come these, on the list as a whole. */
typedef struct {
    float is_rest, length, guess_total, best_guess;
} wm_list_evidence;

/* Owns its arrays. Set `width` and `room`, and leave the rest zero. */
typedef struct {
    int32_t width; /* of a row of evidence; see wm_evidence_width */
    int32_t room;  /* rows a list */
    int32_t count;
    WM_VECTOR(int32_t) lengths;   /* [count] rows in use; 0 where nothing is known */
    WM_VECTOR(wm_row_head) heads; /* [count x room] */
    WM_VECTOR(wm_half) evidence;  /* [count x room x width] */
} wm_lists;

void wm_lists_clear(wm_lists *lists);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_lists, wm_lists_clear)

static inline int32_t wm_evidence_width(const wm_blend_task *task) {
    return WM_FLOATS(wm_list_evidence) + task->width;
}

static inline wm_row_head *wm_heads_of(const wm_lists *lists, int32_t list) {
    return lists->heads.at + (size_t)list * lists->room;
}

static inline wm_half *wm_evidence_of(const wm_lists *lists, int32_t list) {
    return lists->evidence.at + (size_t)list * lists->room * lists->width;
}

typedef struct wm_gatherer wm_gatherer;

/* Borrows the past. Lists have at most `length` candidates. */
wm_gatherer *wm_gatherer_new(const wm_blend_task *task, const wm_past *past, int32_t length);
void wm_gatherer_free(wm_gatherer *gatherer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_gatherer, wm_gatherer_free)

/* Appends a list of eligible candidates for each query. If the lists lack room for all, each is a
 * random sample that holds the truths, and favours the better guesses. */
void wm_gather_lists(wm_gatherer *gatherer, const wm_request *request, uint64_t seed,
                     wm_lists *lists);

/* After gathering a request of one query: the task's exact evidence for one of its candidates. */
const void *wm_gatherer_describe(wm_gatherer *gatherer, int32_t candidate);
