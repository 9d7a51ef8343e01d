/* Each group of features in plain words. */
#include "model/blend/set/features.h"

#include "model/blend/fastmath.h"
#include "model/blend/words.h"

typedef wm_set_features features;

static char *say_neighbours(const void *e) {
    return wm_say_if(((const features *)e)->votes > 0, "visited by users with like tastes");
}

static char *say_pairs(const void *e) {
    const features *x = e;
    return wm_say_some("shares visitors with ",
                       x->linked_share * MIN(x->own_venues, WM_PROFILE_VENUES), "venue",
                       " of the user's");
}

static char *say_friends(const void *e) {
    return wm_say_some("visited by ", ((const features *)e)->friends, "friend", "");
}

static char *say_places(const void *e) {
    const features *x = e;
    return x->visits > 0 ? NULL : wm_say_within(x->distance, "a venue of the user's");
}

static char *say_category(const void *e) {
    return wm_say_if(((const features *)e)->category_share > 0.02F,
                     "of a category that the user likes");
}

static char *say_popularity(const void *e) {
    return wm_say_some("visited by ", ((const features *)e)->visitors, "other user", "");
}

static char *say_own(const void *e) {
    return wm_say_some("visited ", ((const features *)e)->visits, "time", "");
}

const wm_reason WM_SET_REASONS[] = {{"neighbours", say_neighbours},
                                    {"pairs", say_pairs},
                                    {"friends", say_friends},
                                    {"places", say_places},
                                    {"category", say_category},
                                    {"popularity", say_popularity},
                                    {"own", say_own},
                                    {0}};
