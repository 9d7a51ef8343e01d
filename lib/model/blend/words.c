#include "model/blend/words.h"

#include "model/blend/places.h"

enum { NEAR_KM = 50 };

char *wm_say_count(float count, const char *thing) {
    return g_strdup_printf("%.0f %s%s", count, thing, roundf(count) == 1 ? "" : "s");
}

char *wm_say_duration(double seconds) {
    if (seconds < 2 * 3600)
        return wm_say_count((float)(seconds / 60), "minute");
    return seconds < 2 * 86400 ? wm_say_count((float)(seconds / 3600), "hour")
                               : wm_say_count((float)(seconds / 86400), "day");
}

char *wm_say_if(bool holds, const char *text) {
    return holds ? g_strdup(text) : NULL;
}

char *wm_say_some(const char *before, float count, const char *thing, const char *after) {
    g_autofree char *some = wm_say_count(count, thing);
    return count >= 0.5F ? g_strconcat(before, some, after, NULL) : NULL;
}

char *wm_say_within(float log_distance, const char *place) {
    float km = wm_km_of(log_distance);
    if (km > NEAR_KM)
        return NULL;
    return km < 0.99F ? g_strdup_printf("within %.0f m of %s", floorf(km * 100) * 10 + 10, place)
                      : g_strdup_printf("within %.0f km of %s", ceilf(km), place);
}
