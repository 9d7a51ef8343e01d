/* Each part of the evidence in plain words. */
#include "model/blend/link/evidence.h"

#include "model/blend/words.h"

typedef wm_link_evidence evidence;

static char *say_venues(const void *e) {
    const evidence *x = e;
    float known = x->venues.mean.known;
    return known == 0 ? NULL
                      : g_strdup_printf("has been to %.0f%% of the trip's stops, and made %.0f%% "
                                        "of all visits to them",
                                        100 * known, ceilf(100 * x->venues.mean.of_venue));
}

static char *say_hours_there(const void *e) {
    return wm_say_if(((const evidence *)e)->hours_there.same_hour > 0.3F,
                     "goes there at these hours");
}

static char *say_lately_there(const void *e) {
    return wm_say_if(((const evidence *)e)->lately_there.near_in_events > 0.3F, "was there lately");
}

static char *say_route(const void *e) {
    const evidence *x = e;
    return x->route.same_moves > 0
               ? g_strdup("has taken the same route")
               : wm_say_if(x->route.same_opening > 0, "has begun trips at the same venue");
}

static char *say_places(const void *e) {
    return wm_say_within(((const evidence *)e)->places.worst_nearest,
                         "the user's venues at every stop");
}

static char *say_lately_near(const void *e) {
    return wm_say_within(((const evidence *)e)->lately_near.last_step,
                         "where the user was last seen");
}

static char *say_dates(const void *e) {
    const evidence *x = e;
    float hours = wm_harden(MIN(x->dates.since_last, x->dates.until_next));
    g_autofree char *time = wm_say_duration(hours * 3600);
    return x->size.span > 0 ? g_strdup_printf("checked in within %s of the trip", time) : NULL;
}

static char *say_style(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->style.hour * x->style.category > 1.2F,
                     "favours these hours or kinds of venue");
}

static char *say_size(const void *e) {
    return wm_say_some("has made ", ((const evidence *)e)->size.trips, "trip", "");
}

const wm_reason WM_LINK_REASONS[] = {WM_REASON(evidence, venues, say_venues),
                                     WM_REASON(evidence, hours_there, say_hours_there),
                                     WM_REASON(evidence, lately_there, say_lately_there),
                                     WM_REASON(evidence, route, say_route),
                                     WM_REASON(evidence, places, say_places),
                                     WM_REASON(evidence, lately_near, say_lately_near),
                                     WM_REASON(evidence, dates, say_dates),
                                     WM_REASON(evidence, style, say_style),
                                     WM_REASON(evidence, size, say_size),
                                     {0}};
