/* Places on the Earth as unit vectors, for which the poles and the date line are nothing special.
 * An unknown place is NaN, and so is every distance from it. */
#pragma once

#include "data/dataset.h"

typedef struct {
    double at[3];
} wm_point;

/* From degrees. */
static inline wm_point wm_point_at(double lat, double lon) {
    double north = lat * (G_PI / 180), east = lon * (G_PI / 180);
    return (wm_point){{cos(north) * cos(east), cos(north) * sin(east), sin(north)}};
}

static inline bool wm_point_known(wm_point point) {
    return !isnan(point.at[0]);
}

/* The square of the straight line between two points. It orders them as distance does, cheaply. */
static inline double wm_chord_squared(wm_point a, wm_point b) {
    double x = a.at[0] - b.at[0], y = a.at[1] - b.at[1], z = a.at[2] - b.at[2];
    return x * x + y * y + z * z;
}

/* Points are closer than `metres` exactly if their wm_chord_squared is less than this. */
static inline double wm_chord_squared_of(double metres) {
    double chord = 2 * sin(metres / (2 * WM_EARTH_RADIUS));
    return metres > G_PI * WM_EARTH_RADIUS ? INFINITY : chord * chord;
}

static inline double wm_metres_of(double chord_squared) {
    return 2 * WM_EARTH_RADIUS * asin(chord_squared > 4 ? 1 : sqrt(chord_squared) / 2);
}

/* Along the great circle. */
static inline double wm_metres_between(wm_point a, wm_point b) {
    return wm_metres_of(wm_chord_squared(a, b));
}

/* Each item's place. The caller frees the [items] result. */
static inline wm_point *wm_points_of(const wm_catalogue *items) {
    wm_point *points = wm_new(wm_point, items->names.count);
    WM_SHARED_FOR (i, items->names.count)
        points[i] = items->lat ? wm_point_at(items->lat[i], items->lon[i]) : wm_point_at(NAN, NAN);
    return points;
}
