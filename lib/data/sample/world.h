/* The map of a synthetic check-in log: cities of very different sizes, and their venues. */
#pragma once

#include "data/sample/makers.h"

/* Each venue suits one part of the day, which its number shows: venue % WM_DAY_PARTS. */
enum { WM_DAY_PARTS = 4, WM_MOST_CITIES = 64 };

typedef struct {
    double lat, lon;
    int offset_hours;
    int32_t first_venue, venues_a_part; /* venues are numbered by falling popularity */
    int32_t discovered[WM_DAY_PARTS];
} wm_city;

typedef struct {
    const wm_sample_options *options;
    int city_count;
    wm_city cities[WM_MOST_CITIES];
    int32_t venue_count;
} wm_world;

wm_world wm_world_new(const wm_sample_options *options);

/* The city at this share of the venues, counted from the largest city. */
wm_city *wm_world_city(wm_world *world, double share);

static inline int32_t wm_city_venue(const wm_city *city, int part, int32_t rank) {
    return city->first_venue + WM_DAY_PARTS * rank + part;
}

static inline int wm_day_part(int hour) {
    return hour < 5 || hour >= 19 ? 3 : hour < 11 ? 0 : hour < 15 ? 1 : 2;
}

/* Each venue's ",lat,lon,category\n", WM_VENUE_TEXT bytes apart. The caller frees them. */
enum { WM_VENUE_TEXT = 40 };
char *wm_world_describe(const wm_world *world);
