#include "graph/cells.h"

#include "base/sort.h"

wm_cells wm_cells_new(const wm_catalogue *items, double degrees) {
    int32_t count = items->names.count, placed = 0, cells = 0, *of = wm_new(int32_t, count);
    g_autofree uint64_t *keys = wm_new(uint64_t, count);
    g_autofree int32_t *item = wm_new(int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        of[i] = -1;
        if (!wm_has_position(items, i))
            continue;
        uint64_t row = (uint64_t)((items->lat[i] + 90) / degrees);
        double lon = items->lon[i] - (items->lon[i] >= 180 ? 360 : 0); /* 180 is -180 */
        keys[placed] = row << 32 | (uint64_t)((lon + 360) / degrees);
        item[placed++] = i;
    }
    wm_sort_keys(keys, item, placed);
    for (int32_t i = 0; i < placed; i++) {
        cells += i == 0 || keys[i] != keys[i - 1];
        of[item[i]] = cells - 1;
    }
    return (wm_cells){of, wm_sparse_group(cells, count, of, NULL, NULL)};
}

void wm_cells_clear(wm_cells *cells) {
    g_clear_pointer(&cells->of, free);
    wm_sparse_clear(&cells->members);
}
