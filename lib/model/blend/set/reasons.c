/* Each part of the evidence in plain words. */
#include "model/blend/set/evidence.h"

#include "model/blend/words.h"

typedef wm_set_evidence evidence;

static char *say_peers(const void *e) {
    return wm_say_if(((const evidence *)e)->peers.alike > 0, "visited by users with like tastes");
}

static char *say_pairs(const void *e) {
    const evidence *x = e;
    return wm_say_some("shares visitors with ",
                       x->pairs.linked * MIN(x->situation.venues, WM_TASTE_VENUES), "venue",
                       " of the user's");
}

static char *say_friends(const void *e) {
    return wm_say_some("visited by ", ((const evidence *)e)->friends.count, "friend", "");
}

static char *say_places(const void *e) {
    const evidence *x = e;
    return x->own.visits > 0 ? NULL : wm_say_within(x->places.all.nearest, "a venue of the user's");
}

static char *say_category(const void *e) {
    return wm_say_if(((const evidence *)e)->category > 0.02F, "of a category that the user likes");
}

static char *say_popularity(const void *e) {
    return wm_say_some("visited by ", ((const evidence *)e)->popularity.visitors, "other user", "");
}

static char *say_own(const void *e) {
    return wm_say_some("visited ", ((const evidence *)e)->own.visits, "time", "");
}

const wm_reason WM_SET_REASONS[] = {
    WM_REASON(evidence, peers, say_peers),       WM_REASON(evidence, pairs, say_pairs),
    WM_REASON(evidence, friends, say_friends),   WM_REASON(evidence, places, say_places),
    WM_REASON(evidence, category, say_category), WM_REASON(evidence, popularity, say_popularity),
    WM_REASON(evidence, own, say_own),           {0}};
