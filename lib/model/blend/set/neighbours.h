/* A user's neighbours, who have been to the same venues, and their votes for other venues. */
#pragma once

#include "log/visits.h"
#include "model/blend/places.h"
#include "model/blend/set/features.h"

/* What all threads share. */
typedef struct {
    wm_visits visits;
    const wm_xyz *places;           /* [items] */
    wm_sparse visitors, venues;     /* the top rows of each venue, and of each user */
    uint64_t byte_of_each_bit[256]; /* so that one sum counts eight bits apart */
} wm_neighbourhoods;

/* The keeper owns the arrays. */
wm_neighbourhoods wm_neighbourhoods_of(const wm_log *log, wm_keeper *kept);

/* One user's latest venues. The arrays may be read in whole vectors. */
typedef struct {
    int32_t user;
    int32_t count, venue[WM_PROFILE_VENUES];
    float visitors[WM_PROFILE_VENUES]; /* but the user */
    float recency[WM_PROFILE_VENUES];
    wm_point_set places;
} wm_venue_profile;

/* Another user's overlap with this one. */
typedef struct {
    float similarity, overlap, rarities, recent;
    uint8_t has[WM_PROFILE_VENUES / 8]; /* a bit for each of the profile's venues */
} wm_overlap;

/* For a venue, by neighbours and otherwise. */
typedef struct {
    float votes, close_votes, walk, recent_votes, voters, ridge;
    float friends, close_friends, next_door;
    float own_visits, other_visitors;
} wm_votes;

/* Adds to an untouched tally of wm_overlap over the users, and leaves the most similar in `best`.
 */
void wm_find_neighbours(const wm_neighbourhoods *all, const wm_venue_profile *profile,
                        wm_tally *overlaps, wm_shortlist *best);

/* Adds their votes to an untouched tally of wm_votes over the items. */
void wm_count_votes(const wm_neighbourhoods *all, const wm_tally *overlaps,
                    const wm_shortlist *best, wm_tally *votes);

/* Fills in how often a venue's other `visitors` have been to each of the profile's venues. */
void wm_describe_pairs(const wm_neighbourhoods *all, const wm_venue_profile *profile,
                       const wm_tally *overlaps, int32_t venue, float visitors, wm_set_features *x);
