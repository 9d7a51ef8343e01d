/* The small measures that evidence is made of. The scorer learns from whatever it is given, so
 * these need only be smooth enough, monotonic and quick. */
#pragma once

#include "base/wide.h"
#include "data/dataset.h"
#include "kernel/element.h"

/* For numbers that are not negative. As integers they compare alike, in one instruction. */
static inline float wm_at_most(float x, float limit) {
    int32_t bits = (int32_t)wm_bits_of(x), most = (int32_t)wm_bits_of(limit);
    return wm_of_bits(MIN(bits, most));
}

/* About log2(1 + x), for x >= 0: exact at powers of two, and straight between them. */
static inline float wm_soften(float x) {
    return (float)(int32_t)(wm_bits_of(x + 1) - wm_bits_of(1)) * 0x1p-23F;
}

/* The reverse. */
static inline float wm_harden(float soft) {
    return exp2f(floorf(soft)) * (1 + soft - floorf(soft)) - 1;
}

/* About 2^-x, for x >= 0, in the same way. It never falls so low as to slow arithmetic down. */
static inline float wm_fade(float x) {
    return wm_of_bits(wm_bits_of(1) - (int32_t)(wm_at_most(fabsf(x), 30) * 0x1p23F));
}

/* 1 at 0, and a half at `width` to either side. */
static inline float wm_bell(float x, float width) {
    return wm_fade(x * x * (1 / (width * width)));
}

/* Local time within the week. */
typedef struct {
    float hour;
    int32_t day; /* Monday is 0 */
} wm_clock;

static inline wm_clock wm_clock_at(double local_time) {
    return (wm_clock){MIN((float)wm_hour_of_day(local_time), 23.999F), wm_weekday(local_time)};
}

static inline float wm_hours_apart(wm_clock a, wm_clock b) {
    float apart = fabsf(a.hour - b.hour);
    return MIN(apart, 24 - apart);
}

/* Both are working days, or neither is. */
static inline float wm_days_alike(wm_clock a, wm_clock b) {
    return (a.day < 5) == (b.day < 5);
}

/* A place in space, in km from the Earth's centre. */
typedef struct {
    float x, y, z;
} wm_spot;

/* An unknown place is this far from every other. */
#define WM_FARTHEST_KM 13000.0F

/* The caller frees the [items] result. */
wm_spot *wm_spots_of(const wm_catalogue *items);

static inline float wm_km_squared(wm_spot a, wm_spot b) {
    float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z, squared = x * x + y * y + z * z;
    return wm_at_most(squared, WM_FARTHEST_KM * WM_FARTHEST_KM);
}

static inline float wm_km(wm_spot a, wm_spot b) {
    return sqrtf(wm_km_squared(a, b));
}

/* A distance as evidence, and back. */
static inline float wm_remoteness(float km) {
    return wm_soften(km * 20);
}

static inline float wm_km_of(float remoteness) {
    return wm_harden(remoteness) / 20;
}

/* Weighted places, such as those of a user's venues. It borrows its arrays, which are read in whole
 * vectors, and so need WM_LANES of finite numbers to spare. */
typedef struct {
    int32_t count;
    float total, *x, *y, *z, *weight;
} wm_cloud;

/* The caller sets its total. */
static inline wm_cloud wm_cloud_part(const wm_cloud *all, int32_t first, int32_t count) {
    return (wm_cloud){
        count, 0, all->x + first, all->y + first, all->z + first, all->weight + first};
}

static inline void wm_cloud_empty(wm_cloud *cloud) {
    cloud->count = 0;
    cloud->total = 0;
}

static inline wm_spot wm_cloud_spot(const wm_cloud *cloud, int32_t i) {
    return (wm_spot){cloud->x[i], cloud->y[i], cloud->z[i]};
}

static inline void wm_cloud_set(const wm_cloud *cloud, int32_t i, wm_spot spot) {
    cloud->x[i] = spot.x;
    cloud->y[i] = spot.y;
    cloud->z[i] = spot.z;
}

static inline void wm_cloud_add(wm_cloud *cloud, wm_spot spot, float weight) {
    wm_cloud_set(cloud, cloud->count, spot);
    cloud->weight[cloud->count++] = weight;
    cloud->total += weight;
}

/* Asks memory for its places. */
static inline void wm_cloud_expect(wm_cloud cloud) {
    wm_prefetch(cloud.x, cloud.count * sizeof(float));
    wm_prefetch(cloud.y, cloud.count * sizeof(float));
    wm_prefetch(cloud.z, cloud.count * sizeof(float));
}

typedef struct {
    float nearest;                      /* the remoteness of the cloud's nearest place */
    float block, walk, district, metro; /* its share within about 150 m, 1, 6 and 50 km */
} wm_nearness;

wm_nearness wm_cloud_near(const wm_cloud *cloud, wm_spot spot);
