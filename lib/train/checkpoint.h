/* The state of all the fits of one training, and the file from which a stopped one resumes. */
#pragma once

#include "stream/section.h"

#include <signal.h>

typedef struct {
    wm_section *state; /* a checkpoint section; fit n's fields begin "n/" */
    int begun;
    int trials; /* in a refit, how many fits ran before it to choose the epochs */
    const char *path;
    const volatile sig_atomic_t *stop;
    double saved_at, saving_took;
} wm_fits;

/* Resumes from `path` if a checkpoint is there, which must be for the options and parents in the
 * model's header. `path` and `stop` are borrowed, and may be NULL. */
wm_fits *wm_fits_open(const char *path, const volatile sig_atomic_t *stop, const wm_section *model,
                      GError **error);
void wm_fits_free(wm_fits *fits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_fits, wm_fits_free)

static inline bool wm_fits_stopping(const wm_fits *fits) {
    return fits->stop && *fits->stop;
}

/* On a request to stop; every few minutes; and after each epoch, unless that would slow the run. */
bool wm_fits_due(const wm_fits *fits, bool epoch_ended);

/* Writes the state. After a request to stop it then fails, saying how to go on. */
bool wm_fits_save(wm_fits *fits, GError **error);
