/* Times as people write them. Nothing here depends on the machine's zone or locale. */
#pragma once

#include "base/error.h"
#include "data/cell.h"

#include <stdint.h>

/* One time from an option: seconds since 1970, and minutes from UTC to local time. A time with no
 * zone is local to `zone`, which may be NULL for UTC. `*zoned`, unless NULL, says whether the text
 * fixes the instant by itself. The caller names the option. */
bool wm_time_parse(const char *text, GTimeZone *zone, double *time, int16_t *offset, bool *zoned,
                   GError **error);

/* As "2012-04-03T18:00:09Z". */
enum { WM_TIME_TEXT = 32 };
char *wm_time_print(double time, char text[WM_TIME_TEXT]);

/* From a name such as Europe/Paris, or an offset such as +05:30. */
GTimeZone *wm_zone_open(const char *name, GError **error);

/* Minutes from UTC at an instant or, if `time_is_local`, at a reading of the zone's clocks. */
int16_t wm_zone_offset(GTimeZone *zone, double time, bool time_is_local);

/* A cell of an offset column: minutes, hours or seconds, told apart by size, or +05:30 or -0400. */
bool wm_offset_scan(wm_cell cell, int16_t *minutes);

/* A column of times is read in two steps, since some cells mean nothing without the others. */

typedef enum {
    WM_ANY_TIME,
    WM_DMY,
    WM_MDY,
    WM_SECONDS,
    WM_MILLISECONDS,
    WM_SPREADSHEET,
    WM_PATTERN
} wm_time_style;

typedef struct {
    wm_time_style style;
    const char *pattern; /* for strptime; borrowed */
} wm_time_format;

/* From the value of --time-format, which may be NULL. */
bool wm_time_format_parse(const char *text, wm_time_format *format, GError **error);

typedef enum {
    WM_TIME_DATE,        /* needs no other cell */
    WM_TIME_DAY_FIRST,   /* 13/04/2012 */
    WM_TIME_MONTH_FIRST, /* 04/13/2012 */
    WM_TIME_EITHER,      /* 03/04/2012 */
    WM_TIME_EPOCH,       /* a number, as are all below */
    WM_TIME_SMALL,       /* before 1973 if it counts from 1970 */
    WM_TIME_SERIAL,      /* small, and perhaps a spreadsheet's count of days */
    WM_TIME_COMPACT,     /* 20120403 or 201204031800 */
    WM_TIME_NEAR_COMPACT /* 20120230 */
} wm_time_form;
enum { WM_TIME_FORMS = WM_TIME_NEAR_COMPACT + 1, WM_NO_OFFSET = INT16_MIN };

typedef struct {
    double value;   /* for wm_time_resolve */
    int16_t offset; /* the cell's own, or WM_NO_OFFSET */
    uint8_t form;
    bool has_clock;
} wm_written_time;

/* Returns NULL, or what is wrong with the cell. */
const char *wm_time_scan(wm_cell cell, const wm_time_format *format, wm_written_time *time);

typedef struct {
    bool month_first, compact_dates;
} wm_time_reading;

/* `example[form]` says where that form was first seen, or is NULL. */
bool wm_time_choose_reading(char *const example[WM_TIME_FORMS], wm_time_reading *reading,
                            GError **error);

/* Seconds since 1970: on the writer's clock if `*is_date`, and otherwise in UTC. */
double wm_time_resolve(double value, wm_time_form form, wm_time_reading reading, bool *is_date);
