/* From times as written to instants and local offsets, once every table has been read. */
#pragma once

#include "data/segment/log.h"
#include "data/segment/plan.h"

/* In a log's offset column until then: no zone is one minute from UTC. */
enum { WM_EMPTY_OFFSET = -1 };

/* Empty when zeroed. */
typedef struct {
    uint8_t *form;       /* [events] */
    int16_t *own_offset; /* [events] WM_NO_OFFSET for a number, or a date in local time */
    char *example[WM_TIME_FORMS];
    int64_t zoneless;     /* how many dates had no zone */
    bool zoneless_is_utc; /* in the latest table */
} wm_clock;

/* `heading` is that of a table's time column, or NULL. */
void wm_clock_start_table(wm_clock *clock, const wm_plan *plan, const char *heading,
                          bool has_offsets);

bool wm_clock_settle(const wm_clock *clock, const wm_plan *plan, wm_log *log, GError **error);

void wm_clock_clear(wm_clock *clock);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_clock, wm_clock_clear)
