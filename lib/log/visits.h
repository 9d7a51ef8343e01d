/* Who has been where, and how often, in a whole log. The tasks link and set, whose queries all see
 * the same events, make their indexes from it. */
#pragma once

#include "log/log.h"

typedef struct {
    wm_sparse of_user;        /* distinct venues, sorted, and weighted by the visits */
    const int32_t *start;     /* [actors + 1] numbers all events, actor after actor */
    float *visitors, *events; /* [items] */
} wm_visits;

/* The keeper owns the arrays. */
wm_visits wm_visits_of(const wm_log *log, wm_keeper *kept);
