/* Which venues seem to be somebody's home. */
#pragma once

#include "data/dataset.h"

/* By a category's name or, for Foursquare's, its id. */
bool wm_is_home_category(const char *category);

/* Check-ins in order of user, as in a wm_dataset. All is borrowed. */
typedef struct {
    int32_t users, venues;
    const int32_t *start, *venue;
    const double *time; /* NULL without times, as is `offset` */
    const int16_t *offset;
    const uint8_t *split; /* NULL if all events count */
    int splits;           /* otherwise those do whose split is below this */
} wm_visit_list;

wm_visit_list wm_visit_list_of(const wm_dataset *data, int splits);

/* Sets homes[venues] to 1 where two people make most of many visits, enough of them at night, and
 * leaves the rest. The first `known` venues are taken to have at least known_visits[] in all. */
void wm_mark_homes_by_visits(wm_visit_list visits, const int32_t *known_visits, int32_t known,
                             uint8_t *homes);

/* A rougher rule, for when only a venue's totals are known. */
bool wm_counts_suggest_home(int32_t visits, int32_t visitors);
