#include "model/blend/measures.h"

#include "graph/sphere.h"

wm_spot *wm_spots_of(const wm_catalogue *items) {
    wm_spot *spots = wm_new(wm_spot, items->names.count);
    WM_SHARED_FOR (i, items->names.count) {
        if (wm_has_position(items, i)) {
            wm_point point = wm_point_at(items->lat[i], items->lon[i]);
            double km = WM_EARTH_RADIUS / 1000;
            spots[i] = (wm_spot){point.at[0] * km, point.at[1] * km, point.at[2] * km};
        } else { /* a point of its own, on a wide grid out in space */
            float step = 2 * WM_FARTHEST_KM;
            spots[i] = (wm_spot){step, step * (float)(i >> 16), step * (float)(i & 0xffff)};
        }
    }
    return spots;
}

WM_WIDE wm_nearness wm_cloud_near(const wm_cloud *cloud, wm_spot spot) {
    const float farthest = WM_FARTHEST_KM * WM_FARTHEST_KM;
    float nearest[WM_LANES], block[WM_LANES] = {0}, walk[WM_LANES] = {0};
    float district[WM_LANES] = {0}, metro[WM_LANES] = {0};
    for (int lane = 0; lane < WM_LANES; lane++)
        nearest[lane] = farthest;
    for (int32_t first = 0; first < cloud->count; first += WM_LANES)
#pragma omp simd
        for (int lane = 0; lane < WM_LANES; lane++) {
            uint32_t inside = -(uint32_t)(first + lane < cloud->count);
            float weight = wm_of_bits(wm_bits_of(cloud->weight[first + lane]) & inside);
            float squared = wm_km_squared(spot, wm_cloud_spot(cloud, first + lane));
            nearest[lane] =
                wm_at_most(nearest[lane], squared + wm_of_bits(wm_bits_of(farthest) & ~inside));
            block[lane] += weight / (1 + squared * (1 / (0.15F * 0.15F)));
            walk[lane] += weight / (1 + squared);
            district[lane] += weight / (1 + squared * (1.0F / (6 * 6)));
            metro[lane] += weight / (1 + squared * (1.0F / (50 * 50)));
        }
    float least = farthest, share = 1 / (cloud->total + 1e-6F);
    for (int lane = 0; lane < WM_LANES; lane++)
        least = MIN(least, nearest[lane]);
    return (wm_nearness){wm_remoteness(sqrtf(least)), wm_sum_of_lanes(block) * share,
                         wm_sum_of_lanes(walk) * share, wm_sum_of_lanes(district) * share,
                         wm_sum_of_lanes(metro) * share};
}
