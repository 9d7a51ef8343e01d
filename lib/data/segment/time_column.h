/* From times as written to instants and local offsets, once every table has been read. */
#pragma once

#include "data/segment/events.h"
#include "data/segment/plan.h"

/* Until then, the events' offset column may also hold these: an empty cell, since no zone is one
 * minute from UTC, and numbers for zones given by name. */
enum { WM_EMPTY_OFFSET = -1, WM_FIRST_ZONE = 10000 };

/* Empty when zeroed, and released by wm_time_column_clear. */
typedef struct {
    uint8_t *form;       /* [events] */
    int16_t *own_offset; /* [events] WM_NO_OFFSET for a number, or a date in local time */
    char *example[WM_TIME_FORMS];
    int64_t zoneless;     /* how many dates had no zone */
    bool zoneless_is_utc; /* in the latest table */
    GMutex naming;        /* guards the next two */
    GHashTable *zone_numbers;
    GPtrArray *zones;
} wm_time_column;

/* Reads a cell of the offset column, on any thread. False if it is neither an offset nor a zone. */
bool wm_time_column_read_offset(wm_time_column *times, wm_cell cell, int16_t *offset);

/* `heading` is that of a table's time column, or NULL. */
void wm_time_column_start_table(wm_time_column *times, const wm_plan *plan, const char *heading,
                                bool has_offsets);

bool wm_time_column_resolve(const wm_time_column *times, const wm_plan *plan, wm_events *events,
                            GError **error);

void wm_time_column_clear(wm_time_column *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_time_column, wm_time_column_clear)
