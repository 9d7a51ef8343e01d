#include "model/blend/measures.h"

#include "graph/sphere.h"

wm_spot *wm_spots_of(const wm_catalogue *items) {
    wm_spot *spots = wm_new(wm_spot, items->names.count);
#pragma omp parallel for if (items->names.count > 10000)
    for (int32_t i = 0; i < items->names.count; i++) {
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

wm_nearness wm_cloud_near(const wm_cloud *cloud, wm_spot spot) {
    float least = WM_FARTHEST_KM * WM_FARTHEST_KM, block = 0, walk = 0, district = 0, metro = 0;
#pragma omp simd reduction(+ : block, walk, district, metro) reduction(min : least)
    for (int32_t i = 0; i < cloud->count; i++) {
        float squared = wm_km_squared(spot, (wm_spot){cloud->x[i], cloud->y[i], cloud->z[i]});
        least = MIN(least, squared);
        block += cloud->weight[i] / (1 + squared * (1 / (0.15F * 0.15F)));
        walk += cloud->weight[i] / (1 + squared);
        district += cloud->weight[i] / (1 + squared * (1.0F / (6 * 6)));
        metro += cloud->weight[i] / (1 + squared * (1.0F / (50 * 50)));
    }
    float share = 1 / (cloud->total + 1e-6F);
    return (wm_nearness){wm_remoteness(sqrtf(least)), block * share, walk * share, district * share,
                         metro * share};
}
