/* Each group of features in plain words. */
#include "model/blend/cascade/features.h"

#include "model/blend/words.h"

typedef wm_cascade_features features;

static char *say_after_latest(const void *e) {
    const features *x = e;
    if (x->last_soon > 0)
        return g_strdup("has come soon after the latest user in other cascades");
    return wm_say_if(x->recent_together > 0,
                     "has shared cascades with one of the latest few users");
}

static char *say_similar(const void *e) {
    const features *x = e;
    return wm_say_if(x->in_similar > 0 || x->own_shared > 0,
                     "took part in cascades that share users with this one");
}

static char *say_links(const void *e) {
    const features *x = e;
    return x->follows > 0 ? wm_say_some("follows ", x->follows, "user", " in this cascade")
                          : wm_say_some("is followed by ", x->followed, "user", " in this cascade");
}

static char *say_activity(const void *e) {
    const features *x = e;
    return wm_say_if(x->since_start > 0 || x->active_lately > 0.2F,
                     "has lately been active in other cascades");
}

static char *say_habits(const void *e) {
    const features *x = e;
    return wm_say_if(x->at_this_hour > 0.35F || x->at_this_age > 0.35F,
                     "tends to join at this hour or stage of a cascade");
}

static char *say_popularity(const void *e) {
    return wm_say_some("took part in ", ((const features *)e)->cascades, "other cascade", "");
}

const wm_reason WM_CASCADE_REASONS[] = {{"after_latest", say_after_latest},
                                        {"similar", say_similar},
                                        {"links", say_links},
                                        {"activity", say_activity},
                                        {"habits", say_habits},
                                        {"popularity", say_popularity},
                                        {0}};
