/* The features of a user, as a cascade's next. Its "members" are its latest 128 users, and all
 * counts are of other cascades. Times are in "gaps", the usual time between a training cascade's
 * events, and a "log time" is about log2(1 + 16 gaps). */
#pragma once

#include "model/blend/task.h"

// clang-format off
#define WM_CASCADE_FEATURES(X)                                                                     \
    X(length, query, 0, "the cascade's events so far")                                             \
    X(age, query, WM_TIMES, "log time from its first event to the query's moment")                 \
    X(wait, query, WM_TIMES, "log time from its latest")                                           \
    X(last_gap, query, WM_TIMES, "log time between its latest two events")                         \
    X(recent_gap, query, WM_TIMES, "log time over its latest six")                                 \
    X(known_time, query, WM_TIMES, "1 if the event's own time is known")                           \
    X(latest_cascades, query, 0, "the latest member's other cascades")                             \
    X(similarity_total, query, 0, "the summed squares of the similar cascades' similarity")        \
    X(crowd_activity, query, WM_TIMES, "the log's latest 256 events, each 1 / (1 + gaps ago)")     \
                                                                                                   \
    X(last_next, after_latest, 0, "how often it came right after the latest member")               \
    X(last_soon, after_latest, 0, "how often it came soon after")                                  \
    X(last_before, after_latest, 0, "how often it came just before")                               \
    X(last_together, after_latest, 0, "how often within 24 places, short cascades weighing more")  \
    X(last_prompt, after_latest, WM_TIMES, "how often about as long after it as it is now")        \
    X(last_similar, after_latest, 0, "last_soon, weighted by each cascade's similarity")           \
    X(last_timely, after_latest, WM_TIMES, "last_soon, weighted by nearness in time")              \
    X(last_fresh, after_latest, WM_TIMES, "the same, by much greater nearness")                    \
    X(recent_next, after_latest, 0, "last_next, over 24 members, the latest counting most")        \
    X(recent_soon, after_latest, 0, "last_soon, likewise")                                         \
    X(recent_before, after_latest, 0, "last_before, likewise")                                     \
    X(recent_together, after_latest, 0, "last_together, likewise")                                 \
    X(recent_prompt, after_latest, WM_TIMES, "last_prompt, likewise")                              \
    X(recent_similar, after_latest, 0, "last_similar, likewise")                                   \
    X(recent_timely, after_latest, WM_TIMES, "last_timely, likewise")                              \
    X(recent_fresh, after_latest, WM_TIMES, "last_fresh, likewise")                                \
                                                                                                   \
    X(in_similar, similar, 0, "its share of the most similar cascades, by squared similarity")     \
    X(ahead_in_similar, similar, 0, "the same, soon after the member that they last shared")       \
    X(in_timely_similar, similar, WM_TIMES, "the same, weighted by nearness in time")              \
    X(similar_count, similar, 0, "how many of those cascades it was in")                           \
    X(own_similarity, similar, 0, "the mean similarity of its own latest 32 cascades")             \
    X(own_best_similarity, similar, 0, "the largest")                                              \
    X(own_last_similarity, similar, WM_TIMES, "that of the very latest")                           \
    X(own_recent_similarity, similar, 0, "their mean similarity to the last few members")          \
    X(own_timely_similarity, similar, WM_TIMES, "their sum, weighted as in active_lately")         \
    X(own_shared, similar, 0, "the share of them that have a member in common with this")          \
    X(own_after, similar, 0, "their similarity, where it came after that member")                  \
    X(own_with_first, similar, 0, "how many of them held this cascade's first user")               \
                                                                                                   \
    X(follows, links, WM_LINKS, "the members that it follows, and the first user")                 \
    X(follows_lately, links, WM_LINKS, "the same, leaning on the latest")                          \
    X(follows_first, links, WM_LINKS, "1 if it follows the cascade's first user")                  \
    X(followed, links, WM_LINKS, "those of the same users that follow it")                         \
    X(followed_lately, links, WM_LINKS, "the same, leaning on the latest")                         \
                                                                                                   \
    X(reposts, reposts, WM_PARENTS, "its latest 32 events that came from a user of this one")      \
    X(reposts_of_latest, reposts, WM_PARENTS, "the same, leaning on the latest members")           \
    X(reposts_of_spreaders, reposts, WM_PARENTS, "the same, by their shares of the reposts here")  \
    X(reposts_in_similar, reposts, WM_PARENTS, "its reposts from them in similar cascades")        \
                                                                                                   \
    X(since_last, activity, WM_TIMES, "log time since its latest event")                           \
    X(since_third, activity, WM_TIMES, "log time since its third latest")                          \
    X(since_eighth, activity, WM_TIMES, "log time since its eighth latest")                        \
    X(since_start, activity, WM_TIMES, "how many of its latest 32 came after this cascade began")  \
    X(active_now, activity, WM_TIMES, "its part in crowd_activity")                                \
    X(active_lately, activity, WM_TIMES, "its latest 32 events, each 1 / (1 + gaps apart / 30)")   \
    X(active_season, activity, WM_TIMES, "the same, with a half at a 32nd of the log's span")      \
                                                                                                   \
    X(at_this_hour, habits, WM_TIMES, "the share of those at about this hour")                     \
    X(at_this_age, habits, WM_TIMES, "the share in cascades of about this age")                    \
    X(usual_age, habits, WM_TIMES, "their cascades' usual age, over this one's")                   \
    X(usual_place, habits, 0, "their usual place in a cascade, over this one")                     \
                                                                                                   \
    X(cascades, popularity, 0, "its cascades")                                                     \
    X(cascades_so_far, popularity, WM_TIMES, "those that it joined before the query's moment")     \
    X(followee_count, popularity, WM_LINKS, "the users that it follows")                           \
    X(follower_count, popularity, WM_LINKS, "the users that follow it")
// clang-format on

typedef WM_FEATURE_STRUCT(WM_CASCADE_FEATURES) wm_cascade_features;

extern const wm_reason WM_CASCADE_REASONS[];
