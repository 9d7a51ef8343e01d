/* Each part of the evidence in plain words. */
#include "model/blend/venue/evidence.h"

#include "model/blend/words.h"

typedef wm_venue_evidence evidence;

static char *say_visits(const void *e) {
    const evidence *x = e;
    if (x->visits.count == 0)
        return NULL;
    g_autofree char *times = wm_say_count(x->visits.count, "time");
    g_autofree char *ago =
        wm_say_duration(wm_harden(x->visits.since_last) / WM_STEPS_A_DAY * 86400);
    if (x->visits.is_here > 0)
        return g_strdup_printf("visited %s, and is there now", times);
    return x->situation.has_clock > 0 ? g_strdup_printf("visited %s, last %s ago", times, ago)
                                      : g_strdup_printf("visited %s", times);
}

static char *say_moves(const void *e) {
    const evidence *x = e;
    g_autofree char *times = wm_say_count(x->moves.count, "time");
    if (x->moves.count > 0)
        return g_strdup_printf("follows this venue %s in %.0f", times,
                               x->situation.moves_from_here);
    return wm_say_if(x->moves.share.within_three + x->moves.share.to_here > 0,
                     "visited together with this venue before");
}

static char *say_like_moves(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->like_moves.from_nearby + x->like_moves.from_category > 0.05F,
                     "often follows venues like this one or near it");
}

static char *say_hours(const void *e) {
    const evidence *x = e;
    return wm_say_if(x->hours.share.at_this_hour + x->hours.share.from_this_hour > 0.05F,
                     "often visited at this time of day");
}

static char *say_taste(const void *e) {
    return wm_say_if(((const evidence *)e)->taste.visits > 0.02F,
                     "of a category that the user likes");
}

static char *say_flows(const void *e) {
    const wm_flow *flows = &((const evidence *)e)->flows;
    if (flows->next > 0)
        return g_strdup("others go there next from this venue");
    return wm_say_if(flows->same_trip + flows->with_previous > 0,
                     "others go there on the same trip");
}

static char *say_distance(const void *e) {
    return wm_say_within(((const evidence *)e)->distance.from_here, "this venue");
}

static char *say_haunts(const void *e) {
    const evidence *x = e;
    return x->visits.count > 0 ? NULL : wm_say_within(x->haunts.nearest, "the user's usual venues");
}

static char *say_popularity(const void *e) {
    return wm_say_some("visited by ", ((const evidence *)e)->popularity.standing.visitors,
                       "other user", "");
}

static char *say_friends(const void *e) {
    return wm_say_some("visited by ", ((const evidence *)e)->friends, "friend", "");
}

const wm_reason WM_VENUE_REASONS[] = {WM_REASON(evidence, visits, say_visits),
                                      WM_REASON(evidence, moves, say_moves),
                                      WM_REASON(evidence, like_moves, say_like_moves),
                                      WM_REASON(evidence, hours, say_hours),
                                      WM_REASON(evidence, taste, say_taste),
                                      WM_REASON(evidence, flows, say_flows),
                                      WM_REASON(evidence, distance, say_distance),
                                      WM_REASON(evidence, haunts, say_haunts),
                                      WM_REASON(evidence, popularity, say_popularity),
                                      WM_REASON(evidence, friends, say_friends),
                                      {0}};
