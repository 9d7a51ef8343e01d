/* Venues' places, in single precision, and how near they are to each other. */
#pragma once

#include "graph/spatial.h"
#include "model/blend/fastmath.h"

/* In km from the Earth's centre. */
typedef struct {
    float x, y, z;
} wm_xyz;

/* An unknown place is this far from every other. */
#define WM_FARTHEST_KM 13000.0F

/* [items]. The keeper owns it. */
const wm_xyz *wm_places_of(const wm_catalogue *items, wm_keeper *kept);

static inline float wm_km_squared(wm_xyz a, wm_xyz b) {
    float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, squared = x * x + y * y + z * z;
    return wm_fast_min(squared, WM_FARTHEST_KM * WM_FARTHEST_KM);
}

static inline float wm_km(wm_xyz a, wm_xyz b) {
    return sqrtf(wm_km_squared(a, b));
}

/* A distance as a feature. */
static inline float wm_log_distance(float km) {
    return wm_fast_log2p1(km * 20);
}

/* A spatial index in which each venue arrives with its first event, or NULL without coordinates. */
wm_spatial *wm_venue_index_new(const wm_log *log);

/* Fills found[most] with the venues nearest to one, of those that the log's first `observed` events
 * are at, and returns their number. */
int32_t wm_nearest_venues(const wm_spatial *index, const wm_log *log, int32_t observed,
                          int32_t venue, int32_t most, wm_neighbour *found);

/* Weighted places, such as those of a user's venues. It borrows its arrays, which are read in whole
 * vectors, and so need WM_LANES of finite numbers to spare. */
typedef struct {
    int32_t count;
    float total, *x, *y, *z, *weight;
} wm_point_set;

/* Empty, with room for so many places. */
wm_point_set wm_point_set_new(int32_t room, wm_keeper *kept);

/* The caller sets its total. */
static inline wm_point_set wm_point_set_part(const wm_point_set *all, int32_t first,
                                             int32_t count) {
    return (wm_point_set){
        count, 0, all->x + first, all->y + first, all->z + first, all->weight + first};
}

static inline void wm_point_set_empty(wm_point_set *set) {
    set->count = 0;
    set->total = 0;
}

static inline wm_xyz wm_point_set_get(const wm_point_set *set, int32_t i) {
    return (wm_xyz){set->x[i], set->y[i], set->z[i]};
}

static inline void wm_point_set_put(const wm_point_set *set, int32_t i, wm_xyz place) {
    set->x[i] = place.x;
    set->y[i] = place.y;
    set->z[i] = place.z;
}

static inline void wm_point_set_add(wm_point_set *set, wm_xyz place, float weight) {
    wm_point_set_put(set, set->count, place);
    set->weight[set->count++] = weight;
    set->total += weight;
}

static inline void wm_point_set_prefetch(wm_point_set set) {
    wm_prefetch(set.x, set.count * sizeof(float));
    wm_prefetch(set.y, set.count * sizeof(float));
    wm_prefetch(set.z, set.count * sizeof(float));
}

typedef struct {
    float nearest;                      /* the log distance to the set's nearest place */
    float block, walk, district, metro; /* its share within about 150 m, 1, 6 and 50 km */
} wm_proximity;

wm_proximity wm_proximity_to(const wm_point_set *set, wm_xyz place);
