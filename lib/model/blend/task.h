/* What each of blend's four questions supplies: candidates, and the features of each. */
#pragma once

#include "log/question.h"
#include "log/view.h"
#include "model/blend/features.h"
#include "model/model.h"

enum { WM_MOST_TALLIES = 6 };

/* Every task's struct for one caller's scratch opens with this. */
typedef struct {
    const wm_log *log;
    const void *index;           /* what the task's `index` returned */
    const wm_view *view;         /* of the query under way */
    const wm_question *question; /* likewise */
    wm_tally tallies[WM_MOST_TALLIES];
    wm_shortlist spare;
    wm_keeper kept;
} wm_context;

struct wm_facts;

/* What to say when a group of features counts for a candidate. The model need not have the group.
 */
typedef struct {
    const char *group;
    /* A fact, from g_malloc; NULL if there is none to tell. See model/blend/facts.h. */
    char *(*say)(struct wm_facts *facts, int32_t candidate);
} wm_reason;

typedef struct {
    const wm_feature *features; /* [width] */
    int32_t width;
    const wm_reason *reasons; /* ended by {0}; the first also serves answers by popularity */
    int32_t list_length;
    bool needs_totals; /* in its views */

    /* Adds to the model the constants that features take from the training events. May be NULL. */
    void (*calibrate)(const wm_log *log, wm_section *model);
    /* Replaces the model's fields that are too slow for `index` to make, with those of the training
     * events of `data`. Check the back end afterwards. May be NULL. */
    void (*put_slow_index)(const wm_training *training, const wm_dataset *data, wm_section *model);
    /* What all callers share, in the keeper's memory. For `next`, none of it may tell of an event
     * that a view has not observed. `release` may be NULL. */
    void *(*index)(const wm_log *log, wm_section *model, wm_keeper *kept);
    void (*release)(void *index);

    size_t context_size;
    /* Makes the tallies of a context that is otherwise zeroed. */
    void (*start)(void *context);
    /* Adds candidates to the empty list, each with its prior: a rough, positive score. It adds none
     * if the question holds nothing known. It fills in the query's own zeroed features. */
    void (*propose)(void *context, wm_shortlist *list, void *features);
    /* What `describe` will read, so that the waits for memory overlap. */
    void (*prefetch)(const void *context, int32_t candidate);
    /* Fills in the other features, which are zeroed, for one of the candidates last proposed. */
    void (*describe)(void *context, int32_t candidate, void *features);
} wm_blend_task;

extern const wm_blend_task WM_BLEND_LINK, WM_BLEND_VENUE, WM_BLEND_CASCADE, WM_BLEND_SET;

static inline const wm_blend_task *wm_blend_task_for(wm_task task, wm_domain domain) {
    if (task == WM_NEXT)
        return domain == WM_CASCADES ? &WM_BLEND_CASCADE : &WM_BLEND_VENUE;
    return task == WM_LINK ? &WM_BLEND_LINK : &WM_BLEND_SET;
}
