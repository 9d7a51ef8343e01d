/* Map cells: squares of latitude and longitude, numbered among those that hold an item. */
#pragma once

#include "data/dataset.h"

/* Owns its arrays. */
typedef struct {
    int32_t *of;       /* [items] each item's cell, or -1 if its place is unknown */
    wm_sparse members; /* each cell's items */
} wm_cells;

wm_cells wm_cells_new(const wm_catalogue *items, double degrees);
void wm_cells_clear(wm_cells *cells);
