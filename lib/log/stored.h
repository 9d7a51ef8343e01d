/* The training events that a model carries, so that it works beside a partial table. */
#pragma once

#include "data/dataset.h"

/* A view of a model section, in the model's numbers. It has no events when zeroed. */
typedef struct {
    int32_t actors, count;
    wm_names users;        /* the actors of check-ins */
    const uint64_t *marks; /* [actors] for cascades; see wm_cascade_mark */
    const int32_t *start;  /* [actors + 1] */
    const int32_t *item, *sequence;
    const double *time; /* NULL without times, as is `offset` */
    const int16_t *offset;
    const int32_t *parent; /* NULL without the column */
    wm_sparse links;       /* `start` is NULL without any */
} wm_stored_events;

/* Adds the dataset's training events and its links. */
void wm_put_stored_events(wm_section *model, const wm_dataset *data);

/* `users` and `items` are the model's. Check the section afterwards. */
wm_stored_events wm_get_stored_events(wm_section *model, wm_domain domain, wm_names users,
                                      int32_t items);

/* A cascade is the same one if its name, first user and first time are. Names alone would not do,
 * as they are often just row numbers. `data` is in the model's numbers. */
uint64_t wm_cascade_mark(const wm_dataset *data, int32_t cascade);
