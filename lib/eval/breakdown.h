/* The ways to divide queries into groups. */
#pragma once

#include "eval/ranking.h"

typedef enum { WM_BY_VISIT, WM_BY_HISTORY, WM_BY_TRUTH, WM_BY_TIME, WM_BY_ACTOR } wm_breakdown;
enum { WM_BREAKDOWNS = WM_BY_ACTOR + 1 };
#define WM_BREAKDOWN_NAMES "visit|history|popularity|time|user"

typedef struct {
    const char *name, *caption;
    wm_names groups; /* for WM_BY_ACTOR none: the groups are the actors */
} wm_breakdown_info;
extern const wm_breakdown_info WM_BREAKDOWN_INFO[WM_BREAKDOWNS];

/* The query's group, or -1 if it has none. */
int32_t wm_group_of(wm_breakdown by, const wm_setup *setup, const wm_ranking_page *page,
                    int32_t query);
