/* A date and a clock time as separate numbers, and the texts that spell them. */
#pragma once

#include "data/times.h"

typedef struct {
    int year, month, day, hour, minute, second;
    double fraction;
    int16_t offset; /* or WM_NO_OFFSET */
    bool has_clock;
    bool order_unknown; /* `day` and `month` are just the first and second numbers */
} wm_date;

/* These check the spelling only. */
bool wm_date_scan(wm_cell cell, wm_date *date);
bool wm_date_scan_pattern(wm_cell cell, const char *pattern, wm_date *date);

/* Z, UTC, +05, -0400, GMT+5:30 and the like. */
bool wm_date_scan_zone(wm_cell cell, int16_t *minutes);

/* Seconds since 1970 on the date's own clock. False if there is no such date or time. */
bool wm_date_seconds(const wm_date *date, double *seconds);
