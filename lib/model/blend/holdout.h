/* For link and set, each round of examples holds some training events aside as answers, and leaves
 * others to be seen. A real question may be about any part of a user's time, whichever part
 * validation had, so the rounds ask about them all. */
#pragma once

#include "base/random.h"
#include "data/query.h"

/* Events are held aside in units: trips, or single events where users have about one trip each. */
typedef struct {
    const wm_dataset *data; /* borrowed */
    bool by_trip;
    int32_t units; /* of training */
    /* [events] places from 0 to 1. Each training event's among its user's, and with `by_trip` each
     * trip's, at its first event; then each event's in time among all, or NULL without times. */
    float *in_own[2], *in_all;

    bool has_validation;
    enum { WM_AT_RANDOM, WM_EACH_USERS_LATEST, WM_LATEST_OF_ALL } like_validation;
} wm_holdout;

wm_holdout wm_holdout_new(const wm_dataset *data, wm_random *random);
void wm_holdout_clear(wm_holdout *holdout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_holdout, wm_holdout_clear)

/* Both of these fill split[events], in which the round's log is the training split. */

/* The round's answers are validation. */
void wm_hold_out_visits(const wm_holdout *holdout, int32_t round, int32_t rounds, wm_random *random,
                        uint8_t *split);

/* Returns about `most` trips to link, each a row of one user's events, for the caller to clear.
 * They lie before, among and after their users' others. Some are whole traces of many trips, some
 * are parts of a trip in the log, and a few are in the log themselves. */
wm_sparse wm_hold_out_trips(const wm_holdout *holdout, int32_t round, int32_t rounds, int32_t most,
                            wm_random *random, uint8_t *split);
