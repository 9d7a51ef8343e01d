/* The options, checked against each other and parsed. */
#pragma once

#include "data/segment.h"
#include "data/table.h"
#include "data/times.h"

typedef struct {
    const wm_segment_options *options;
    wm_time_format time_format;
    GTimeZone *zone; /* or NULL */
    bool unsplit;
    double shares[3];               /* by wm_split; they add up to 1 */
    double dates[2];                /* of --split-at */
    bool reads_trips, reads_splits; /* no option overrides the column */
} wm_plan;

bool wm_plan_make(const wm_segment_options *options, bool has_paths, wm_plan *plan, GError **error);

/* How to read a table with these roles. */
wm_table_format wm_plan_table_format(const wm_plan *plan, const wm_role *roles,
                                     wm_table_shape shape);

void wm_plan_clear(wm_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_plan, wm_plan_clear)
