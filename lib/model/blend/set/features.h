/* The features of a venue, as one that a user will like. The user's "profile" is their latest 192
 * distinct venues, and their "neighbours" are the 128 users whose venues are most like it. */
#pragma once

#include "model/blend/task.h"

enum { WM_PROFILE_VENUES = 192 };

// clang-format off
#define WM_SET_FEATURES(X)                                                                         \
    X(own_venues, query, 0, "the user's distinct venues")                                          \
    X(own_events, query, 0, "the user's events")                                                   \
    X(usual_visitors, query, 0, "the mean log of the profile's other visitors")                    \
    X(similarity_total, query, 0, "the neighbours' summed similarity")                             \
    X(best_similarity, query, 0, "the nearest one's")                                              \
    X(friend_count, query, WM_LINKS, "the user's friends who have events")                         \
    X(spread, query, WM_PLACES, "how much of the profile is within 6 km of some of its venues")    \
    X(profile_norm, query, 0, "the squared length of the sum of the profile's low-rank vectors")   \
    X(coarse_norm, query, 0, "the same, in the first eighth of the components")                    \
                                                                                                   \
    X(ridge, neighbours, 0, "its score in a ridge regression of the profile on the neighbours")    \
    X(votes, neighbours, 0, "the summed similarity of the neighbours who have been there")         \
    X(close_votes, neighbours, 0, "the same, leaning on the nearest")                              \
    X(walk, neighbours, 0, "the chance of a random walk to it through a neighbour")                \
    X(recent_votes, neighbours, WM_TIMES, "votes by similarity to the user's latest venues")       \
    X(ridge_of_best, neighbours, 0, "ridge, over the best unvisited venue's")                      \
    X(votes_of_best, neighbours, 0, "votes, likewise")                                             \
    X(walk_of_best, neighbours, 0, "walk, likewise")                                               \
    X(visitor_similarity, neighbours, 0, "the mean similarity of its visitors")                    \
    X(visitor_overlap, neighbours, 0, "the share of them who have been to a venue of the profile") \
                                                                                                   \
    X(best_cosine, pairs, 0, "the largest cosine of its visitors with a profile venue's")          \
    X(cosine_sum, pairs, 0, "the sum of those cosines")                                            \
    X(cosine_cubes, pairs, 0, "the sum of their cubes")                                            \
    X(near_chance, pairs, WM_PLACES, "the shares of nearby profile venues' visitors who go there") \
    X(chance_squares, pairs, 0, "the summed squares of all profile venues' such shares")           \
    X(linked_share, pairs, 0, "the share of the profile with which it has a visitor in common")    \
                                                                                                   \
    X(band1, low_rank, 0, "its vector times that sum, in the first 32nd of the components")        \
    X(band2, low_rank, 0, "in the first 16th")                                                     \
    X(band3, low_rank, 0, "in the first eighth")                                                   \
    X(band4, low_rank, 0, "in the first quarter")                                                  \
    X(band5, low_rank, 0, "in the first half")                                                     \
    X(band6, low_rank, 0, "in all")                                                                \
    X(closest_vector, low_rank, 0, "its largest cosine with those of the latest 48 venues")        \
    X(vector_cosine, low_rank, 0, "the mean of those cosines")                                     \
    X(vector_cubes, low_rank, 0, "the sum of their cubes")                                         \
    X(vector_length, low_rank, 0, "its vector's length")                                           \
                                                                                                   \
    X(friends, friends, WM_LINKS, "friends who have been there")                                   \
    X(close_friends, friends, WM_LINKS, "their summed similarity")                                 \
                                                                                                   \
    X(distance, places, WM_PLACES, "log distance from the profile's nearest venue")                \
    X(block, places, WM_PLACES, "the profile's share within about 150 m")                          \
    X(walking, places, WM_PLACES, "within about 1 km")                                             \
    X(district, places, WM_PLACES, "within about 6 km")                                            \
    X(metro, places, WM_PLACES, "within about 50 km")                                              \
    X(recent_distance, places, WM_PLACES | WM_TIMES, "distance, for its latest 48 venues")         \
    X(recent_block, places, WM_PLACES | WM_TIMES, "block, for those, weighted by recency")         \
    X(recent_walking, places, WM_PLACES | WM_TIMES, "walking, likewise")                           \
    X(recent_district, places, WM_PLACES | WM_TIMES, "district, likewise")                         \
    X(recent_metro, places, WM_PLACES | WM_TIMES, "metro, likewise")                               \
    X(next_door, places, WM_PLACES, "how often it is among the 8 nearest to one of those")         \
                                                                                                   \
    X(category_share, category, WM_CATEGORIES, "its category's share of the profile")              \
                                                                                                   \
    X(visitors, popularity, 0, "other users who have been there")                                  \
    X(loyalty, popularity, 0, "their visits, over their number")                                   \
                                                                                                   \
    X(week_visitors, trend, WM_TIMES, "first visits by anyone, with a half-life of a week")        \
    X(month_visitors, trend, WM_TIMES, "the same, of 30 days")                                     \
    X(venue_age, trend, WM_TIMES, "days from the earliest to the end of the log")                  \
                                                                                                   \
    X(visits, own, 0, "the user's visits")                                                         \
    X(recent_visits, own, WM_TIMES, "the same, each 1 / (1 + a tenth of the events since)")
// clang-format on

typedef WM_FEATURE_STRUCT(WM_SET_FEATURES) wm_set_features;

extern const wm_reason WM_SET_REASONS[];
