/* Each group of features in plain words. */
#include "model/blend/link/features.h"

#include "model/blend/fastmath.h"
#include "model/blend/words.h"

typedef wm_link_features features;

static char *say_venues(const void *e) {
    const features *x = e;
    float known = x->known_share;
    return known == 0 ? NULL
                      : g_strdup_printf("has been to %.0f%% of the trip's stops, and made %.0f%% "
                                        "of all visits to them",
                                        100 * known, ceilf(100 * x->share_of_venue));
}

static char *say_hours_there(const void *e) {
    return wm_say_if(((const features *)e)->same_hour > 0.3F, "goes there at these hours");
}

static char *say_lately_there(const void *e) {
    return wm_say_if(((const features *)e)->near_visits > 0.3F, "was there lately");
}

static char *say_route(const void *e) {
    const features *x = e;
    return x->same_moves > 0 ? g_strdup("has taken the same route")
                             : wm_say_if(x->same_opening > 0, "has begun trips at the same venue");
}

static char *say_places(const void *e) {
    return wm_say_within(((const features *)e)->worst_distance, "the user's venues at every stop");
}

static char *say_lately_near(const void *e) {
    return wm_say_within(((const features *)e)->last_step, "where the user was last seen");
}

static char *say_dates(const void *e) {
    const features *x = e;
    float hours = wm_fast_exp2m1(MIN(x->since_last, x->until_next));
    g_autofree char *time = wm_say_duration(hours * 3600);
    return x->span > 0 ? g_strdup_printf("checked in within %s of the trip", time) : NULL;
}

static char *say_style(const void *e) {
    const features *x = e;
    return wm_say_if(x->hour_lift * x->category_lift > 1.2F,
                     "favours these hours or kinds of venue");
}

static char *say_size(const void *e) {
    return wm_say_some("has made ", ((const features *)e)->trips, "trip", "");
}

const wm_reason WM_LINK_REASONS[] = {{"venues", say_venues},
                                     {"hours_there", say_hours_there},
                                     {"lately_there", say_lately_there},
                                     {"route", say_route},
                                     {"places", say_places},
                                     {"lately_near", say_lately_near},
                                     {"dates", say_dates},
                                     {"style", say_style},
                                     {"size", say_size},
                                     {0}};
