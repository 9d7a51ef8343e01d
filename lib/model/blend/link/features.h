/* The features of a user, as a trip's owner. A "mean" is over the trip's stops, and a "log" is
 * about log2(1 + x). The group `venues` and the query's counts of venues and visitors read up to
 * 512 stops, and the others up to 24, at even steps. Stops whose place is unknown count towards no
 * distance, unless all are so. */
#pragma once

#include "model/blend/task.h"

// clang-format off
#define WM_LINK_FEATURES(X)                                                                        \
    X(stops, query, 0, "the trip's events")                                                        \
    X(distinct_stops, query, 0, "those that differ from the one before")                           \
    X(distinct_venues, query, 0, "the venues that they are at")                                    \
    X(duration, query, WM_TIMES, "log hours from its first to its last")                           \
    X(extent, query, WM_PLACES, "log distance from its first stop to the farthest")                \
    X(unknown_share, query, 0, "the share of its stops where nobody has been")                     \
    X(mean_visitors, query, 0, "the mean log of their visitors")                                   \
    X(least_visitors, query, 0, "the fewest visitors of any")                                      \
    X(after_log, query, WM_TIMES, "log hours from the end of the log to the trip")                 \
    X(before_log, query, WM_TIMES, "log hours from the trip to the start of the log")              \
    X(users_ended, query, WM_TIMES, "the share of users whose events all come before it")          \
    X(users_to_come, query, WM_TIMES, "the share whose events all come after it")                  \
                                                                                                   \
    X(prior_lag, list, 0, "the stops read, times the natural log of the best prior over this one") \
                                                                                                   \
    X(known_share, venues, 0, "the share of the stops where the user has been")                    \
    X(mean_visits, venues, 0, "the mean log of the user's visits to them")                         \
    X(least_visits, venues, 0, "the fewest visits to any")                                         \
    X(share_of_venue, venues, 0, "the user's mean share of everyone's visits to them")             \
    X(best_share_of_venue, venues, 0, "the largest such share")                                    \
    X(share_of_user, venues, 0, "their mean share of the user's events")                           \
    X(likelihood, venues, 0, "the summed logs of how much likelier than chance those visits are")  \
    X(missed_rarity, venues, 0, "the mean of 1 / (1 + visitors) where the user has not been")      \
    X(known_venues, venues, 0, "the share of its distinct venues where the user has been")         \
    X(covered_share, venues, 0, "the share of the user's events that are at them")                 \
    X(overlap, venues, 0, "the cosine between its visits and the user's, as square roots")         \
    X(rare_overlap, venues, 0, "the same, with each venue weighted by its rarity")                 \
                                                                                                   \
    X(same_hour, hours_there, WM_TIMES, "the mean log of the visits at about a stop's hour")       \
    X(same_minute, hours_there, WM_TIMES, "the same, within some minutes")                         \
    X(same_day_type, hours_there, WM_TIMES, "the same, within some hours on such a day")           \
    X(same_weekday, hours_there, WM_TIMES, "the same, on that weekday")                            \
                                                                                                   \
    X(near_visits, lately_there, 0, "the mean log of the visits within about 8 events of the trip")\
    X(season_visits, lately_there, 0, "the same, within about 40")                                 \
    X(nearest_visit, lately_there, WM_TIMES, "the mean of 1 / (1 + weeks to the nearest visit)")   \
    X(same_events, lately_there, WM_TIMES, "the share of stops with a visit at that very time")    \
                                                                                                   \
    X(same_moves, route, 0, "the summed logs of how often the user has made each of its moves")    \
    X(same_opening, route, 0, "the log of the trips that the user has opened at its first stop")   \
                                                                                                   \
    X(mean_distance, places, WM_PLACES, "the mean log distance to the user's top 128 venues")      \
    X(worst_distance, places, WM_PLACES, "the largest")                                            \
    X(best_distance, places, WM_PLACES, "the least")                                               \
    X(mean_block, places, WM_PLACES, "the mean log of their share within about 150 m of a stop")   \
    X(mean_walk, places, WM_PLACES, "the same, within about 1 km")                                 \
    X(mean_district, places, WM_PLACES, "the same, within about 6 km")                             \
    X(mean_metro, places, WM_PLACES, "their mean share within about 50 km")                        \
    X(worst_district, places, WM_PLACES, "their least share within about 6 km of a stop")          \
    X(best_block, places, WM_PLACES, "their largest share within about 150 m of one")              \
                                                                                                   \
    X(lately_block, lately_near, WM_PLACES, "of 64 events around the trip, the share within 150 m")\
    X(lately_walk, lately_near, WM_PLACES, "the same, within about 1 km")                          \
    X(lately_district, lately_near, WM_PLACES, "the same, within about 6 km")                      \
    X(last_step, lately_near, WM_PLACES, "log distance from the user's event before the trip")     \
    X(next_step, lately_near, WM_PLACES, "log distance to the one after it")                       \
                                                                                                   \
    X(since_last, dates, WM_TIMES, "log hours since the user's event before the trip")             \
    X(until_next, dates, WM_TIMES, "log hours until the one after it")                             \
    X(nearest_event, dates, WM_TIMES, "1 / (1 + hours from the trip to the nearer of those)")      \
    X(meanwhile, dates, WM_TIMES, "the user's events from its first stop to its last")             \
    X(overdue, dates, WM_TIMES, "the log of the nearer, in the user's usual gaps between trips")   \
    X(past_end, dates, WM_TIMES, "the log of how far the trip lies outside the user's time span")  \
    X(activity, dates, 0, "the user's events around the trip, each 1 / (1 + days from it)")        \
    X(same_zone, dates, WM_TIMES, "1 if the user was last at the trip's offset from UTC")          \
                                                                                                   \
    X(hour_lift, style, WM_TIMES, "how much likelier its hours are for the user than for all")     \
    X(category_lift, style, WM_CATEGORIES, "the same for its categories")                          \
    X(category_at_hour, style, WM_CATEGORIES, "the share of events like a stop, at its hour")      \
    X(length_ratio, style, 0, "its stops over those of the user's usual trip")                     \
                                                                                                   \
    X(trips, size, 0, "the user's trips")                                                          \
    X(events_a_trip, size, 0, "their usual length")                                                \
    X(variety, size, 0, "the share of the user's events at venues visited just once")              \
    X(lately_new, size, 0, "the share of the last few that were first visits")                     \
    X(span, size, WM_TIMES, "log hours from the user's first event to the last")
// clang-format on

typedef WM_FEATURE_STRUCT(WM_LINK_FEATURES) wm_link_features;

extern const wm_reason WM_LINK_REASONS[];
