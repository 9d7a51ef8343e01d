#include "data/times/calendar.h"

#include <math.h>
#include <time.h>

#define GIVE_FORMAT "give --time-format"

static const double LATEST_SECONDS = 1e11; /* the year 5138 */
static const double SPREADSHEET_1970 = 25569, SPREADSHEET_1990 = 32874, SPREADSHEET_2050 = 54789;

bool wm_time_format_parse(const char *text, wm_time_format *format, GError **error) {
    static const struct {
        const char *word;
        wm_time_style style;
    } WORDS[] = {{"dmy", WM_DMY},
                 {"mdy", WM_MDY},
                 {"seconds", WM_SECONDS},
                 {"%s", WM_SECONDS},
                 {"milliseconds", WM_MILLISECONDS},
                 {"spreadsheet", WM_SPREADSHEET}};
    *format = (wm_time_format){text ? WM_PATTERN : WM_ANY_TIME, text};
    for (size_t i = 0; text && i < G_N_ELEMENTS(WORDS); i++)
        if (wm_cell_is(wm_cell_of(text), WORDS[i].word))
            format->style = WORDS[i].style;
    /* strptime's %s goes through the machine's zone, and its %Z reads a zone and ignores it. */
    return !text || format->style != WM_PATTERN ||
           (strchr(text, '%') &&
            !g_regex_match_simple("%[-_^#0-9EO]*[sZ]", text, G_REGEX_RAW, 0)) ||
           wm_fail_usage(error,
                         "--time-format takes dmy, mdy, seconds, milliseconds, spreadsheet or a "
                         "pattern such as '%%d/%%m/%%Y %%H:%%M' (without %%s or %%Z), not '%s'",
                         text);
}

/* Since 1973, a count of seconds, milliseconds, microseconds or nanoseconds shows which it is. */
static double epoch_seconds(double number) {
    double size = fabs(number);
    return size < 1e11 ? number : number / (size < 1e14 ? 1e3 : size < 1e17 ? 1e6 : 1e9);
}

static bool compact_seconds(double number, double *seconds) {
    int64_t digits = (int64_t)number * (number < 1e8 ? 1000000 : number < 1e12 ? 100 : 1);
    int day = (int)(digits / 1000000), clock = (int)(digits % 1000000);
    wm_date date = {day / 10000,   day / 100 % 100,   day % 100,
                    clock / 10000, clock / 100 % 100, clock % 100};
    return wm_date_seconds(&date, seconds);
}

static bool starts_with_year(double number, double scale) {
    return number >= 1970 * scale && number < 2100 * scale && number == floor(number);
}

static const char *scan_number(double number, wm_time_style style, wm_written_time *time) {
    *time = (wm_written_time){epoch_seconds(number), WM_NO_OFFSET, WM_TIME_EPOCH, true};
    double seconds;
    if (style == WM_SECONDS || style == WM_MILLISECONDS) {
        time->value = style == WM_SECONDS ? number : number / 1000;
    } else if (style == WM_SPREADSHEET) {
        time->value = round((number - SPREADSHEET_1970) * 86400);
        time->form = WM_TIME_DATE;
    } else if (starts_with_year(number, 1e10)) {
        time->form = WM_TIME_DATE;
        if (!compact_seconds(number, &time->value))
            return "is an impossible date";
    } else if (starts_with_year(number, 1e4) || starts_with_year(number, 1e8)) {
        time->value = number;
        time->form = compact_seconds(number, &seconds) ? WM_TIME_COMPACT : WM_TIME_NEAR_COMPACT;
        return NULL;
    } else if (fabs(number) < 1e8) {
        bool serial = number >= SPREADSHEET_1990 && number < SPREADSHEET_2050;
        time->form = serial ? WM_TIME_SERIAL : WM_TIME_SMALL;
    }
    return fabs(time->value) < LATEST_SECONDS ? NULL : "is too large for a time";
}

/* Leaves the day first where either order is possible. */
static wm_time_form order_day_and_month(wm_date *date, wm_time_style style) {
    if (style == WM_MDY || (style != WM_DMY && date->month > 12)) {
        int first = date->day;
        date->day = date->month;
        date->month = first;
        return style == WM_MDY ? WM_TIME_DATE : WM_TIME_MONTH_FIRST;
    }
    if (style == WM_DMY || date->day == date->month)
        return WM_TIME_DATE;
    return date->day > 12 ? WM_TIME_DAY_FIRST : WM_TIME_EITHER;
}

const char *wm_time_scan(wm_cell cell, const wm_time_format *format, wm_written_time *time) {
    wm_date date;
    double number;
    bool dashed = cell.length > 7 && cell.at[4] == '-' && cell.at[7] == '-';
    if (!cell.length)
        return "is empty, where a time is needed";
    if (format->style == WM_PATTERN) {
        if (!wm_date_scan_pattern(cell, format->pattern, &date))
            return "does not match --time-format";
    } else if (!dashed && wm_cell_number(cell, &number)) {
        return scan_number(number, format->style, time);
    } else if (!wm_date_scan(cell, &date)) {
        return "is not a date and time in a known form; " GIVE_FORMAT;
    }
    time->form = date.order_unknown ? order_day_and_month(&date, format->style) : WM_TIME_DATE;
    time->offset = date.offset;
    time->has_clock = date.has_clock;
    return wm_date_seconds(&date, &time->value) ? NULL : "is an impossible date or time";
}

bool wm_time_choose_reading(char *const example[WM_TIME_FORMS], wm_time_reading *reading,
                            GError **error) {
    const char *day_first = example[WM_TIME_DAY_FIRST], *month_first = example[WM_TIME_MONTH_FIRST];
    const char *date = example[WM_TIME_DATE] ?: day_first ?: month_first ?: example[WM_TIME_EITHER];
    const char *small = example[WM_TIME_SMALL] ?: example[WM_TIME_SERIAL];
    bool counts = example[WM_TIME_EPOCH] || example[WM_TIME_SMALL];
    *reading = (wm_time_reading){month_first != NULL, !counts && !small};
    if (day_first && month_first)
        return wm_fail(error,
                       "%s has the day first, but %s has the month first; mend one, or " GIVE_FORMAT
                       " dmy or mdy with --skip-bad",
                       day_first, month_first);
    if (example[WM_TIME_EITHER] && !day_first && !month_first)
        return wm_fail(error,
                       "%s may have the day or the month first, and no other row settles "
                       "which; " GIVE_FORMAT " dmy or mdy",
                       example[WM_TIME_EITHER]);
    if (date && small)
        return wm_fail(error,
                       "%s is a small number, but %s is a date; mend it, or " GIVE_FORMAT
                       " with a pattern and --skip-bad",
                       small, date);
    if (small && !counts)
        return wm_fail(error,
                       "%s may be a spreadsheet's count of days; " GIVE_FORMAT
                       " spreadsheet or seconds",
                       small);
    if (reading->compact_dates && example[WM_TIME_NEAR_COMPACT])
        return wm_fail(error, "%s is an impossible date; if it is a count, " GIVE_FORMAT " seconds",
                       example[WM_TIME_NEAR_COMPACT]);
    return true;
}

static double with_day_and_month_swapped(double seconds) {
    time_t day = (time_t)(86400 * floor(seconds / 86400));
    struct tm parts;
    gmtime_r(&day, &parts);
    double swapped = 0;
    wm_date_seconds(&(wm_date){parts.tm_year + 1900, parts.tm_mday, parts.tm_mon + 1}, &swapped);
    return swapped + (seconds - (double)day);
}

double wm_time_resolve(double value, wm_time_form form, wm_time_reading reading, bool *is_date) {
    *is_date = form < WM_TIME_EPOCH || (form >= WM_TIME_COMPACT && reading.compact_dates);
    if (form == WM_TIME_EITHER && reading.month_first)
        value = with_day_and_month_swapped(value);
    else if (form >= WM_TIME_COMPACT && reading.compact_dates)
        compact_seconds(value, &value);
    else if (form >= WM_TIME_COMPACT)
        value = epoch_seconds(value);
    return value;
}

bool wm_time_parse(const char *text, GTimeZone *zone, double *time, int16_t *offset, bool *zoned,
                   GError **error) {
    wm_written_time written;
    g_autofree char *shown = wm_cell_show(wm_cell_of(text));
    if (wm_time_scan(wm_cell_of(text), &(wm_time_format){WM_ANY_TIME}, &written) ||
        written.form == WM_TIME_EITHER || written.form == WM_TIME_NEAR_COMPACT)
        return wm_fail_usage(error, "%s is not a clear time; write one like 2012-04-03T18:00",
                             shown);
    bool is_date, has_offset = written.offset != WM_NO_OFFSET;
    wm_time_reading reading = {.compact_dates = true};
    double seconds = wm_time_resolve(written.value, written.form, reading, &is_date);
    *offset = (int16_t)(has_offset ? written.offset
                        : zone     ? wm_zone_offset(zone, seconds, is_date)
                                   : 0);
    *time = seconds - (is_date ? 60.0 * *offset : 0);
    if (zoned)
        *zoned = has_offset || !is_date;
    return true;
}

char *wm_time_print(double time, char text[WM_TIME_TEXT]) {
    time_t seconds = (time_t)floor(time);
    struct tm parts;
    strftime(text, WM_TIME_TEXT, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &parts));
    return text;
}
