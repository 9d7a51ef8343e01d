/* Features. Each task lists its own in one table, a macro whose rows are
 *
 *     X(name, group, needs, "what it means")
 *
 * From it come a struct with a float for each, and their descriptions. Values are not negative, and
 * in any units: the scorer learns their scales. The group `query` is the same for all of a query's
 * candidates; the other groups are what `rank --explain` weighs. */
#pragma once

#include "log/log.h"

/* What a feature needs of the data. Without it, the feature is left out. */
enum { WM_TIMES = 1, WM_PLACES = 2, WM_CATEGORIES = 4, WM_LINKS = 8, WM_PARENTS = 16 };
#define WM_COLUMN_NAMES "times", "coordinates", "categories", "links", "parents"

static inline unsigned wm_columns_of(const wm_log *log) {
    return (log->timed ? WM_TIMES : 0) | (log->items.lat ? WM_PLACES : 0) |
           (log->items.category ? WM_CATEGORIES : 0) | (log->has_links ? WM_LINKS : 0) |
           (log->has_parents ? WM_PARENTS : 0);
}

typedef struct {
    const char *name, *group;
    unsigned needs;
    const char *meaning;
} wm_feature;

static inline bool wm_is_query_feature(const wm_feature *feature) {
    return g_str_equal(feature->group, "query");
}

/* Every task's struct opens with these. */
// clang-format off
#define WM_LIST_FEATURES(X)                                                                        \
    X(list_length, query, 0, "candidates on the list")                                             \
    X(prior_total, query, 0, "the sum of their priors, the rough scores that chose them")          \
    X(best_prior_share, query, 0, "the best one's share of that sum")                              \
    X(prior_share, list, 0, "this candidate's share of it")                                        \
    X(is_rest, list, 0, "1 in the extra row that stands for everything off the list")
// clang-format on

#define WM_FEATURE_MEMBER(name, group, needs, meaning) float name;
#define WM_FEATURE_ROW(name, group, needs, meaning) {#name, #group, needs, meaning},

#define WM_FEATURE_STRUCT(TABLE)                                     \
    struct {                                                         \
        WM_LIST_FEATURES(WM_FEATURE_MEMBER) TABLE(WM_FEATURE_MEMBER) \
    }

/* For a wm_blend_task. */
#define WM_FEATURES(TABLE)                                     \
    (const wm_feature[]) {                                     \
        WM_LIST_FEATURES(WM_FEATURE_ROW) TABLE(WM_FEATURE_ROW) \
    }

typedef struct {
    WM_LIST_FEATURES(WM_FEATURE_MEMBER)
} wm_list_features;
