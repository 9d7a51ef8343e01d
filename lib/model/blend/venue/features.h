/* The features of a venue, as a user's next. "Here" is the venue of the user's latest event. A
 * "share" is of the same sum over all venues. Visits are the user's own latest 513, and most sums
 * weigh them less as they age. */
#pragma once

#include "model/blend/task.h"

/* A log time is about log2(1 + days x this), so that shorter times are hardly told apart. */
enum { WM_STEPS_A_DAY = 96 };

// clang-format off
#define WM_VENUE_FEATURES(X)                                                                       \
    X(history_length, query, 0, "the user's events that are read")                                 \
    X(variety, query, 0, "distinct venues among them, over their number")                          \
    X(lately_new, query, 0, "the share of the last few that were first visits")                    \
    X(new_from_here, query, 0, "the share of the moves from here that were")                       \
    X(trip_length, query, 0, "events so far in the latest trip")                                   \
    X(events_today, query, WM_TIMES, "events since midnight")                                      \
    X(continues_trip, query, 0, "1 if the event is known to continue that trip")                   \
    X(opens_trip, query, 0, "1 if it is known to belong to another")                               \
    X(has_times, query, 0, "1 if the log has times")                                               \
    X(known_time, query, WM_TIMES, "1 if the event's own time is known")                           \
    X(wait, query, WM_TIMES, "log time from the latest event to the query's moment")               \
    X(last_gap, query, WM_TIMES, "log time between the latest two events")                         \
    X(last_step, query, WM_PLACES, "log distance between them")                                    \
    X(month_share_here, query, 0, "month_share, for here")                                         \
    X(repeats_here, query, 0, "visits here that came soon after another")                          \
    X(visitors_here, query, 0, "other users who have been here")                                   \
    X(own_moves_here, query, 0, "the user's moves from here")                                      \
    X(crowd_moves_here, query, 0, "others' moves from here, weighted")                             \
    X(hours_from_evening, query, WM_TIMES, "24 + the hours between now and 18:00")                 \
    X(hours_from_midnight, query, WM_TIMES, "24 + the hours between now and 0:00")                 \
    X(weekend, query, WM_TIMES, "1 on Saturday and Sunday")                                        \
                                                                                                   \
    X(visits, visits, 0, "the user's visits")                                                      \
    X(month_visits, visits, 0, "the same, with a half-life of 30 days")                            \
    X(visit_share, visits, 0, "its share of the visits")                                           \
    X(month_share, visits, 0, "the same, with a half-life of 30 days")                             \
    X(week_share, visits, 0, "the same, of 5 days")                                                \
    X(day_share, visits, 0, "the same, of 12 hours")                                               \
    X(latest_share, visits, 0, "the same, of 7 events")                                            \
    X(since_last, visits, 0, "log time since the last visit")                                      \
    X(since_second, visits, 0, "log time since the one before")                                    \
    X(since_first, visits, 0, "log time since the first")                                          \
    X(overdue, visits, 0, "the time since the last visit, in usual gaps, as a logarithm")          \
    X(recency, visits, 0, "1 over the events since the last visit, itself included")               \
    X(is_here, visits, 0, "1 if it is the latest venue")                                           \
    X(trip_visits, visits, 0, "visits in the latest trip")                                         \
    X(today_visits, visits, WM_TIMES, "visits since midnight")                                     \
    X(repeat_rate, visits, 0, "the part of its visits that came soon after another")               \
                                                                                                   \
    X(moves, moves, 0, "the user's moves to it from here")                                         \
    X(move_share, moves, 0, "its share of the moves from here")                                    \
    X(move_hour_share, moves, WM_TIMES, "of those that left at about this hour")                   \
    X(move_path_share, moves, 0, "of those that also came here from the same venue")               \
    X(move_wait_share, moves, WM_TIMES, "of those after a like wait, where the time is known")     \
    X(soon_after_share, moves, 0, "of the visits two or three steps after here in a trip")         \
    X(before_here_share, moves, 0, "of the visits just before here")                               \
                                                                                                   \
    X(from_nearby_share, like_moves, WM_PLACES, "its share of the moves from near here")           \
    X(from_category_share, like_moves, WM_CATEGORIES, "of the moves from this category")           \
    X(same_role_share, like_moves, 0, "of the visits that likewise opened or continued a trip")    \
    X(same_wait_share, like_moves, WM_TIMES, "of the moves after a like wait, where it is known")  \
                                                                                                   \
    X(next_up_share, hours, WM_TIMES, "its share of the first visits after this time of day")      \
    X(from_hour_share, hours, WM_TIMES, "of the moves that left at this hour on such a day")       \
    X(from_weekday_share, hours, WM_TIMES, "of those that left about now on this weekday")         \
    X(hour_share, hours, WM_TIMES, "of the visits at the event's hour, or else just ahead")        \
    X(minute_share, hours, WM_TIMES, "the same, within some minutes")                              \
    X(day_type_share, hours, WM_TIMES, "the same, on working days or at weekends")                 \
    X(weekday_share, hours, WM_TIMES, "the same, on this weekday")                                 \
    X(hour_rate, hours, WM_TIMES, "the part of its visits that were at that hour")                 \
    X(weekday_rate, hours, WM_TIMES, "the part that were about then on this weekday")              \
                                                                                                   \
    X(category_share, category, WM_CATEGORIES, "its category's share of the user's visits")        \
    X(category_move_share, category, WM_CATEGORIES, "of the user's moves from this category")      \
    X(category_hour_share, category, WM_CATEGORIES | WM_TIMES, "of the visits at that hour")       \
    X(category_today, category, WM_CATEGORIES | WM_TIMES, "visits to its category since midnight") \
                                                                                                   \
    X(crowd_next, crowd, 0, "its share of others' moves from here")                                \
    X(crowd_next_hour, crowd, WM_TIMES, "of those at about this hour")                             \
    X(crowd_before, crowd, 0, "of others' moves to here")                                          \
    X(crowd_same_trip, crowd, 0, "of their visits within three steps of here")                     \
    X(crowd_with_previous, crowd, 0, "of those within three steps of the venue before here")       \
                                                                                                   \
    X(distance, distance, WM_PLACES, "log distance from here")                                     \
    X(previous_distance, distance, WM_PLACES, "log distance from the venue before here")           \
                                                                                                   \
    X(usual_distance, usual_places, WM_PLACES, "log distance from the user's top 24 venues")       \
    X(usual_block, usual_places, WM_PLACES, "their share within about 150 m")                      \
    X(usual_walk, usual_places, WM_PLACES, "within about 1 km")                                    \
    X(usual_district, usual_places, WM_PLACES, "within about 6 km")                                \
    X(usual_metro, usual_places, WM_PLACES, "within about 50 km")                                  \
                                                                                                   \
    X(visitors, popularity, 0, "other users who have been there")                                  \
    X(crowd_visits, popularity, 0, "their visits")                                                 \
    X(crowd_hour, popularity, WM_TIMES, "the part of those at the event's hour, or just ahead")    \
    X(crowd_day_type, popularity, WM_TIMES, "the part on one such day, working or weekend")        \
    X(crowd_category_hour, popularity, WM_CATEGORIES | WM_TIMES, "crowd_hour, for its category")   \
    X(crowd_category_next, popularity, WM_CATEGORIES, "its category's share of moves from this")   \
                                                                                                   \
    X(active_now, trend, WM_TIMES, "others' latest visits, with a half-life of an hour")           \
    X(active_today, trend, WM_TIMES, "the same, of 12 hours")                                      \
    X(active_week, trend, WM_TIMES, "the same, of a week")                                         \
    X(venue_age, trend, WM_TIMES, "log time since its first visit by anyone")                      \
                                                                                                   \
    X(friends, friends, WM_LINKS, "friends who have lately been there")                            \
    X(friends_today, friends, WM_LINKS | WM_TIMES, "their visits, with a half-life of 6 hours")    \
    X(friends_week, friends, WM_LINKS | WM_TIMES, "the same, of a week")
// clang-format on

typedef WM_FEATURE_STRUCT(WM_VENUE_FEATURES) wm_venue_features;

extern const wm_reason WM_VENUE_REASONS[];
