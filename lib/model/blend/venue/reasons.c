/* Each group of features in plain words. */
#include "model/blend/venue/features.h"

#include "model/blend/fastmath.h"
#include "model/blend/words.h"

typedef wm_venue_features features;

static char *say_visits(const void *e) {
    const features *x = e;
    if (x->visits == 0)
        return NULL;
    g_autofree char *times = wm_say_count(x->visits, "time");
    g_autofree char *ago = wm_say_duration(wm_fast_exp2m1(x->since_last) / WM_STEPS_A_DAY * 86400);
    if (x->is_here > 0)
        return g_strdup_printf("visited %s, and is there now", times);
    return x->has_times > 0 ? g_strdup_printf("visited %s, last %s ago", times, ago)
                            : g_strdup_printf("visited %s", times);
}

static char *say_moves(const void *e) {
    const features *x = e;
    g_autofree char *times = wm_say_count(x->moves, "time");
    if (x->moves > 0)
        return g_strdup_printf("follows this venue %s in %.0f", times, x->own_moves_here);
    return wm_say_if(x->soon_after_share + x->before_here_share > 0,
                     "visited together with this venue before");
}

static char *say_like_moves(const void *e) {
    const features *x = e;
    return wm_say_if(x->from_nearby_share + x->from_category_share > 0.05F,
                     "often follows venues like this one or near it");
}

static char *say_hours(const void *e) {
    const features *x = e;
    return wm_say_if(x->hour_share + x->from_hour_share > 0.05F,
                     "often visited at this time of day");
}

static char *say_category(const void *e) {
    return wm_say_if(((const features *)e)->category_share > 0.02F,
                     "of a category that the user likes");
}

static char *say_crowd(const void *e) {
    const features *x = e;
    if (x->crowd_next > 0)
        return g_strdup("others go there next from this venue");
    return wm_say_if(x->crowd_same_trip + x->crowd_with_previous > 0,
                     "others go there on the same trip");
}

static char *say_distance(const void *e) {
    return wm_say_within(((const features *)e)->distance, "this venue");
}

static char *say_usual_places(const void *e) {
    const features *x = e;
    return x->visits > 0 ? NULL : wm_say_within(x->usual_distance, "the user's usual venues");
}

static char *say_popularity(const void *e) {
    return wm_say_some("visited by ", ((const features *)e)->visitors, "other user", "");
}

static char *say_friends(const void *e) {
    return wm_say_some("visited by ", ((const features *)e)->friends, "friend", "");
}

const wm_reason WM_VENUE_REASONS[] = {{"visits", say_visits},
                                      {"moves", say_moves},
                                      {"like_moves", say_like_moves},
                                      {"hours", say_hours},
                                      {"category", say_category},
                                      {"crowd", say_crowd},
                                      {"distance", say_distance},
                                      {"usual_places", say_usual_places},
                                      {"popularity", say_popularity},
                                      {"friends", say_friends},
                                      {0}};
