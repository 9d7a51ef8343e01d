/* The features that compare a venue's low-rank vector with those of a user's venues. A "band" is
 * the first so many components: all of them, half of them, and so on. */
#pragma once

#include "model/blend/set/neighbours.h"
#include "model/blend/set/vectors.h"

enum { WM_BANDS = 6, WM_COMPARED_VENUES = 48 };

/* What all threads share. */
typedef struct {
    wm_venue_vectors vectors;
    int32_t band_start[WM_BANDS + 1]; /* of the components that each band adds */
    const float *inverse_length;      /* [vectors.count] of each one's values; 0 if it has none */
    const float *visitors;            /* [items] */
} wm_low_rank;

/* It borrows the section and `visitors`. Check the section afterwards. */
wm_low_rank wm_low_rank_open(wm_section *model, const float *visitors, int32_t items,
                             wm_keeper *kept);

/* One user's vectors. Products of small integers are exact, and quick. */
typedef struct {
    float sum[WM_MOST_RANK]; /* of the profile's, each over the root of its visitors */
    int32_t count, venue[WM_COMPARED_VENUES];
    float inverse_length[WM_COMPARED_VENUES];
    int16_t values[WM_COMPARED_VENUES * WM_MOST_RANK]; /* [count x rank] */
} wm_user_vectors;

/* It also fills in the query's features. */
void wm_find_user_vectors(const wm_low_rank *all, const wm_venue_profile *profile,
                          wm_user_vectors *user, wm_set_features *x);

void wm_prefetch_low_rank(const wm_low_rank *all, int32_t venue);
void wm_describe_low_rank(const wm_low_rank *all, const wm_user_vectors *user, int32_t venue,
                          wm_set_features *x);
