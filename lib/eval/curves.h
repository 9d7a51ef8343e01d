/* The learning curves that a model stores, as the fields curve/NET/loss, mrr and best. */
#pragma once

#include "stream/section.h"

/* All is borrowed from the section. */
typedef struct {
    const char *net;
    int32_t epochs, best;     /* `best` counts from 1 */
    const double *loss, *mrr; /* [epochs]; `mrr` is NaN without validation */
} wm_curve;

/* Finds the next curve from the field `*cursor` on, which starts at 0. False after the last, and on
 * a fault, so check the section afterwards. */
bool wm_next_curve(wm_section *model, size_t *cursor, wm_curve *curve);
