#include "eval/breakdown.h"

static const char *const VISITS[] = {"first visit", "revisit"};
static const char *const TIMES[] = {"night", "morning", "afternoon", "evening"};
static const char *const SIZES[] = {"0",     "1-2",     "3-9",     "10-29",
                                    "30-99", "100-299", "300-999", "1000+"};
static const int32_t SIZE_STARTS[] = {1, 3, 10, 30, 100, 300, 1000};

#define GROUPS(names) \
    { G_N_ELEMENTS(names), names }

const wm_breakdown_info WM_BREAKDOWN_INFO[] = {
    [WM_BY_VISIT] = {"visit", "By first visit or revisit", GROUPS(VISITS)},
    [WM_BY_HISTORY] = {"history", "By events in the history", GROUPS(SIZES)},
    [WM_BY_TRUTH] = {"popularity", "By the truth's count in training", GROUPS(SIZES)},
    [WM_BY_TIME] = {"time", "By local time of day", GROUPS(TIMES)},
    [WM_BY_ACTOR] = {"user", "By user or cascade"},
};

static int32_t size_group(int32_t size) {
    int32_t group = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SIZE_STARTS); i++)
        group += size >= SIZE_STARTS[i];
    return group;
}

int32_t wm_group_of(wm_breakdown by, const wm_setup *setup, const wm_ranking_page *page,
                    int32_t query) {
    switch (by) {
    case WM_BY_VISIT:
        if (setup->task != WM_NEXT || setup->domain != WM_CHECKINS)
            return -1;
        return (page->flags[query] & WM_REVISIT) != 0;
    case WM_BY_HISTORY:
        return size_group(page->history[query]);
    case WM_BY_TRUTH:
        return size_group(page->popularity[query]);
    case WM_BY_TIME:
        return page->hour[query] < WM_NO_HOUR ? page->hour[query] / 6 : -1;
    default:
        return page->actor[query];
    }
}
