/* Which column of a table plays which role. */
#pragma once

#include "data/segment/plan.h"

typedef enum {
    WM_ROLE_CASCADE,
    WM_ROLE_USER,
    WM_ROLE_VENUE,
    WM_ROLE_TIME,
    WM_ROLE_DATE, /* beside a time column that holds only clock times */
    WM_ROLE_OFFSET,
    WM_ROLE_LAT,
    WM_ROLE_LON,
    WM_ROLE_CATEGORY,
    WM_ROLE_TRIP,
    WM_ROLE_PARENT,
    WM_ROLE_SPLIT,
    WM_ROLES
} wm_role_number;

extern const wm_role WM_ROLE_LIST[WM_ROLES + 1];

typedef struct {
    int at[WM_ROLES]; /* from 0, or -1 */
    int blank_user;   /* a user column that is taken to be empty throughout, or -1 */
} wm_columns;

/* A log is of cascades exactly if it is given a cascade column. */
wm_table *wm_open_log_table(const char *path, const wm_plan *plan, wm_columns *columns,
                            GError **error);

wm_table *wm_open_venue_table(const wm_plan *plan, wm_columns *columns, GError **error);

void wm_note_columns(const wm_table *table, const wm_columns *columns);
