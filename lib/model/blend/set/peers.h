/* A user's peers, who have been to the same venues, and what they say of other venues. The user's
 * own training events are left out of every count. */
#pragma once

#include "model/blend/past.h"
#include "model/blend/set/evidence.h"

/* What all threads share. */
typedef struct {
    const wm_past *past;
    wm_sparse visitors, venues;         /* tables: of each venue, and of each user */
    float *visitor_count, *event_count; /* [items] */
    uint64_t byte_of_each_bit[256];     /* so that one sum counts eight bits apart */
} wm_tastes;

/* The past keeps it. */
wm_tastes *wm_tastes_new(const wm_past *past);

/* One user's latest venues. The arrays may be read in whole vectors. */
typedef struct {
    int32_t self; /* in the model, or -1 */
    int32_t count, venue[WM_TASTE_VENUES];
    float crowd[WM_TASTE_VENUES]; /* other visitors */
    float lateness[WM_TASTE_VENUES];
    wm_cloud cloud;
} wm_taste_list;

/* Another user's overlap with this one. */
typedef struct {
    float likeness, overlap, rarities, lately;
    uint8_t has[WM_TASTE_VENUES / 8]; /* a bit for each of the taste's venues */
} wm_peer;

/* What is said of a venue, by peers and otherwise. */
typedef struct {
    float alike, most_alike, walk, lately, voters, ridge;
    float friends, close_friends, near;
    float own_visits, other_visitors;
} wm_votes;

/* Adds to an untouched tally of wm_peer over the users, and leaves those most alike in `best`. */
void wm_find_peers(const wm_tastes *all, const wm_taste_list *taste, wm_tally *peers,
                   wm_shortlist *best);

/* Adds what the best peers say to an untouched tally of wm_votes over the items. */
void wm_count_votes(const wm_tastes *all, const wm_tally *peers, const wm_shortlist *best,
                    wm_tally *votes);

/* Fills in how often a venue's other `visitors` have been to each of the user's venues. */
void wm_describe_pairs(const wm_tastes *all, const wm_taste_list *taste, const wm_tally *peers,
                       int32_t venue, float visitors, wm_set_evidence *x);
