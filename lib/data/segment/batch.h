/* The events of one block of a table, converted on some thread and then added to the log. */
#pragma once

#include "data/segment/clock.h"
#include "data/segment/columns.h"

/* What the batches of all tables share. */
typedef struct {
    const wm_plan *plan;
    wm_events *log;
    wm_clock clock;
    wm_columns columns; /* of the table being read */
    int split;          /* of the table being read, or -1 */
    int64_t cascades;   /* lines so far, in the cascade-lines layout */
} wm_loading;

/* Adds the rest of the table's events to the log. */
bool wm_load_batches(wm_loading *loading, wm_table *table, GError **error);
