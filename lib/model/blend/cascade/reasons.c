/* Each part of the evidence in plain words. */
#include "model/blend/cascade/evidence.h"

#include "model/blend/words.h"

typedef wm_cascade_evidence evidence;

static char *say_after_latest(const void *e) {
    const evidence *x = e;
    if (x->after_latest.last.soon > 0)
        return g_strdup("has come soon after the latest user in other cascades");
    return wm_say_if(x->after_latest.fast.together > 1e-4F,
                     "has shared cascades with the latest few users");
}

static char *say_with_cascade(const void *e) {
    float share = ((const evidence *)e)->with_cascade.source_share;
    return share < 0.01F
               ? NULL
               : g_strdup_printf("has shared cascades with about %.0f%% of the recent users",
                                 100 * share);
}

static char *say_lookalikes(const void *e) {
    return wm_say_if(((const evidence *)e)->lookalikes.all > 0,
                     "took part in cascades much like this one");
}

static char *say_links(const void *e) {
    const evidence *x = e;
    return x->links.follows > 0
               ? wm_say_some("follows ", x->links.follows, "user", " in this cascade")
               : wm_say_some("is followed by ", x->links.followed, "user", " in this cascade");
}

static char *say_activity(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->activity.since_start > 0 || x->activity.in_turn > 0.2F,
                     "has lately been active in other cascades");
}

static char *say_habits(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->habits.at_this_hour > 0.35F || x->habits.at_this_age > 0.35F,
                     "tends to join at this hour or stage of a cascade");
}

static char *say_standing(const void *e) {
    return wm_say_some("took part in ", ((const evidence *)e)->standing.cascades, "other cascade",
                       "");
}

const wm_reason WM_CASCADE_REASONS[] = {WM_REASON(evidence, after_latest, say_after_latest),
                                        WM_REASON(evidence, with_cascade, say_with_cascade),
                                        WM_REASON(evidence, lookalikes, say_lookalikes),
                                        WM_REASON(evidence, links, say_links),
                                        WM_REASON(evidence, activity, say_activity),
                                        WM_REASON(evidence, habits, say_habits),
                                        WM_REASON(evidence, standing, say_standing),
                                        {0}};
