/* The events of one block of a table, converted on some thread and then appended to the rest. */
#pragma once

#include "data/segment/columns.h"
#include "data/segment/time_column.h"

/* What the batches of all tables share. */
typedef struct {
    const wm_plan *plan;
    wm_events *events;
    wm_time_column times;
    wm_columns columns; /* of the table being read */
    int split;          /* of the table being read, or -1 */
    int64_t cascades;   /* lines so far, in the cascade-lines layout */
} wm_loading;

/* Appends the rest of the table's events. */
bool wm_load_batches(wm_loading *loading, wm_table *table, GError **error);
