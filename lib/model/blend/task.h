/* What each of blend's four questions supplies: candidates, and evidence about each.
 *
 * Evidence is a struct of floats, none negative, in any units: the scorer learns their scales, and
 * ignores those that never vary, as for a column that the table lacks. It opens with the
 * situation, which is the same for all of a query's candidates. */
#pragma once

#include "answer/shortlist.h"
#include "model/blend/past.h"

enum { WM_MOST_TALLIES = 6 };

/* Every task's struct for one thread opens with this. */
typedef struct {
    const wm_past *past;
    const void *shared; /* what the task's `index` returned */
    wm_tally tallies[WM_MOST_TALLIES];
    wm_shortlist spare;
} wm_worker;

/* Evidence that goes together, and how to say it. */
typedef struct {
    int32_t first, count;
    /* From g_malloc; NULL if there is nothing to say for this candidate. */
    char *(*say)(const void *evidence);
} wm_reason;

#define WM_REASON(type, member, say) \
    { offsetof(type, member) / sizeof(float), WM_FLOATS(((type *)0)->member), say }

typedef struct {
    int32_t list_length;
    int32_t width, situation_width; /* floats of evidence; `width` is at least 12 */
    const wm_reason *reasons;       /* ended by {0} */

    /* What all threads share, in memory that the past keeps. `release` may be NULL. */
    void *(*index)(const wm_past *past);
    void (*release)(void *shared);

    size_t worker_size;
    /* Makes the tallies of a worker that is otherwise zeroed. */
    void (*start)(void *worker);
    /* Adds candidates to the empty list, each with a rough, positive guess at how likely it is, or
     * none if the query holds nothing known. A worker may carry work over from query to query,
     * but never so that it shows. */
    void (*propose)(void *worker, const wm_query *query, wm_shortlist *list);
    /* Asks memory for what describing a candidate will read, so that the waits overlap. */
    void (*expect)(const void *worker, int32_t candidate);
    /* Fills zeroed evidence for one of the candidates last proposed. */
    void (*describe)(void *worker, int32_t candidate, void *evidence);
} wm_blend_task;

extern const wm_blend_task WM_BLEND_LINK, WM_BLEND_VENUE, WM_BLEND_CASCADE, WM_BLEND_SET;
