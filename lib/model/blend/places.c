#include "model/blend/places.h"

const wm_xyz *wm_places_of(const wm_catalogue *items, wm_keeper *kept) {
    wm_xyz *places = wm_keep_new(kept, wm_xyz, items->names.count);
    WM_SHARED_FOR (i, items->names.count) {
        if (wm_has_position(items, i)) {
            wm_point point = wm_point_at(items->lat[i], items->lon[i]);
            double km = WM_EARTH_RADIUS / 1000;
            places[i] = (wm_xyz){point.at[0] * km, point.at[1] * km, point.at[2] * km};
        } else { /* a point of its own, on a wide grid out in space */
            float step = 2 * WM_FARTHEST_KM;
            places[i] = (wm_xyz){step, step * (float)(i >> 16), step * (float)(i & 0xffff)};
        }
    }
    return places;
}

wm_spatial *wm_venue_index_new(const wm_log *log) {
    int32_t venues = log->items.names.count;
    if (!log->items.lat)
        return NULL;
    g_autofree wm_point *points = wm_points_of(&log->items);
    g_autofree int32_t *arrival = wm_new(int32_t, venues);
    WM_SHARED_FOR (venue, venues)
        arrival[venue] = INT32_MAX;
    WM_SHARED_FOR (i, wm_log_size(log)) {
        wm_event_id id = log->by_time.at[i];
        int32_t venue = wm_log_event(log, id)->item;
        wm_event_id first = log->by_item[venue].at->id;
        if (first.actor == id.actor && first.index == id.index)
            arrival[venue] = i;
    }
    wm_spatial *index = wm_spatial_new(points, venues);
    wm_spatial_set_arrivals(index, arrival);
    return index;
}

int32_t wm_nearest_venues(const wm_spatial *index, const wm_log *log, int32_t observed,
                          int32_t venue, int32_t most, wm_neighbour *found) {
    const wm_catalogue *items = &log->items;
    if (!wm_has_position(items, venue))
        return 0;
    return wm_spatial_nearest_before(index, wm_point_at(items->lat[venue], items->lon[venue]),
                                     observed, most, found);
}

wm_point_set wm_point_set_new(int32_t room, wm_keeper *kept) {
    size_t length = (size_t)room + WM_LANES;
    float *all = wm_keep_new(kept, float, 4 * length);
    return (wm_point_set){0, 0, all, all + length, all + 2 * length, all + 3 * length};
}

WM_WIDE wm_proximity wm_proximity_to(const wm_point_set *set, wm_xyz place) {
    const float farthest = WM_FARTHEST_KM * WM_FARTHEST_KM;
    float nearest[WM_LANES], block[WM_LANES] = {0}, walk[WM_LANES] = {0};
    float district[WM_LANES] = {0}, metro[WM_LANES] = {0};
    for (int lane = 0; lane < WM_LANES; lane++)
        nearest[lane] = farthest;
    for (int32_t first = 0; first < set->count; first += WM_LANES)
#pragma omp simd
        for (int lane = 0; lane < WM_LANES; lane++) {
            uint32_t inside = -(uint32_t)(first + lane < set->count);
            float weight = wm_of_bits(wm_bits_of(set->weight[first + lane]) & inside);
            float squared = wm_km_squared(place, wm_point_set_get(set, first + lane));
            nearest[lane] =
                wm_fast_min(nearest[lane], squared + wm_of_bits(wm_bits_of(farthest) & ~inside));
            block[lane] += weight / (1 + squared * (1 / (0.15F * 0.15F)));
            walk[lane] += weight / (1 + squared);
            district[lane] += weight / (1 + squared * (1.0F / (6 * 6)));
            metro[lane] += weight / (1 + squared * (1.0F / (50 * 50)));
        }
    float least = farthest, share = 1 / (set->total + 1e-6F);
    for (int lane = 0; lane < WM_LANES; lane++)
        least = MIN(least, nearest[lane]);
    return (wm_proximity){wm_log_distance(sqrtf(least)), wm_sum_of_lanes(block) * share,
                          wm_sum_of_lanes(walk) * share, wm_sum_of_lanes(district) * share,
                          wm_sum_of_lanes(metro) * share};
}
