/* The spatial index: a k-d tree over places. It never changes once set up, so any number of threads
 * may query it. Radii are in metres, may be INFINITY, and take in what is strictly closer. */
#pragma once

#include "graph/sphere.h"

typedef struct wm_spatial wm_spatial;

/* Copies the points, whose positions in the array are their item numbers. Unknown ones are left
 * out, which is also the way to index only some items. */
wm_spatial *wm_spatial_new(const wm_point *points, int32_t count);

/* Before any search: gives each of the [items] a number, such as when it was first seen. They are
 * otherwise all 0. */
void wm_spatial_set_arrivals(wm_spatial *index, const int32_t *arrival);

void wm_spatial_free(wm_spatial *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_spatial, wm_spatial_free)

typedef struct {
    int32_t item, arrival;
    double chord_squared; /* see wm_metres_of */
} wm_neighbour;

/* Fills found[most] with the items nearest to `centre`, nearest first, and returns their number.
 * Ties fall the same way every time. It suits a `most` of up to some hundreds. */
int32_t wm_spatial_nearest(const wm_spatial *index, wm_point centre, double radius, int32_t most,
                           wm_neighbour *found);

/* The same at any distance, among the items that arrive before `end`. Ties go to the earlier, so
 * the others change nothing. */
int32_t wm_spatial_nearest_before(const wm_spatial *index, wm_point centre, int32_t end,
                                  int32_t most, wm_neighbour *found);

/* Fills each row of nearest[items x most] with the same around that item, less the item itself, and
 * then with -1. Items at one point get different neighbours, so that none of them becomes a hub. */
void wm_spatial_all_neighbours(const wm_spatial *index, double radius, int32_t most,
                               int32_t *nearest);

/* The matrix with a 1 for each pair of items within the radius, as the product of two far sparser
 * ones: row i of `parts` lists disjoint groups that together are all the items around item i, and
 * row g of `members` lists the items of group g. The caller clears both. */
bool wm_spatial_cover(const wm_spatial *index, double radius, wm_sparse *parts, wm_sparse *members,
                      GError **error);
