/* For link and set, each round of examples holds some training events aside as answers, and leaves
 * others to be seen. It does so in the way that the validation events were set apart. */
#pragma once

#include "base/random.h"
#include "data/query.h"

typedef struct {
    const wm_dataset *data; /* borrowed */
    wm_task task;
    enum { WM_AT_RANDOM, WM_EACH_USERS_LATEST, WM_LATEST_OF_ALL } how;
    int32_t queries_a_round; /* roughly */
    float *position;         /* [events] from 0 to 1, for the first of each trip */
} wm_holdout;

wm_holdout wm_holdout_new(const wm_dataset *data, wm_task task);
void wm_holdout_clear(wm_holdout *holdout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_holdout, wm_holdout_clear)

/* Fills split[events]: a round's answers are validation, and what it may not see is test. Rounds
 * come in order. */
void wm_holdout_split(wm_holdout *holdout, int32_t round, int32_t rounds, wm_random *random,
                      uint8_t *split);
