/* From UTC to local time. */
#include "data/times/calendar.h"

#include <math.h>

enum { LARGEST_HOURS = 14, QUARTER_HOUR = 15 };

GTimeZone *wm_zone_open(const char *name, GError **error) {
    int16_t minutes;
    /* GLib would read UTC+2 as POSIX does, two hours west. */
    if (wm_date_scan_zone(wm_cell_of(name), &minutes))
        return g_time_zone_new_offset(60 * minutes);
    /* Zones start with a capital; "localtime" and paths would reach the machine's own. */
    GTimeZone *zone =
        g_ascii_isupper(*name) && !strchr(name, '.') ? g_time_zone_new_identifier(name) : NULL;
    if (!zone)
        wm_fail_usage(error,
                      "--timezone '%s' is not known here; give a name from tzdata, such as "
                      "Europe/Paris, or an offset such as +05:30",
                      name);
    return zone;
}

int16_t wm_zone_offset(GTimeZone *zone, double time, bool time_is_local) {
    gint64 seconds = (gint64)floor(time);
    /* An hour that comes twice in autumn is taken as the first. One skipped in spring is moved on
     * to the end of the gap, and then takes the offset from before it. */
    int interval = time_is_local ? g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &seconds)
                                 : g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds);
    interval -= interval > 0 && seconds > (gint64)floor(time);
    return (int16_t)CLAMP(g_time_zone_get_offset(zone, interval) / 60, -24 * 60, 24 * 60);
}

bool wm_offset_scan(wm_cell cell, int16_t *minutes) {
    double number;
    if (!wm_cell_number(cell, &number))
        return wm_date_scan_zone(cell, minutes);
    bool signed_four_digits = cell.length == 5 && (*cell.at == '+' || *cell.at == '-');
    if (signed_four_digits && fabs(number) < 1800 && wm_date_scan_zone(cell, minutes))
        return true;
    double size = fabs(number);
    number = size <= LARGEST_HOURS ? number * 60 : size < 1800 ? number : number / 60;
    if (fabs(number) > 60 * LARGEST_HOURS)
        return false;
    *minutes = (int16_t)number;
    return *minutes == number && *minutes % QUARTER_HOUR == 0;
}
