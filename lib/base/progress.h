/* Notes and progress, as `tool: message` on standard error. The library is silent until a program
 * turns them on. Call these from one thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

void wm_notes_enable(const char *tool);

/* Around work that would only repeat its notes. */
void wm_notes_mute(bool mute);

void wm_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Call as often as is convenient. Work that ends soon shows nothing; longer work shows a bar on a
 * terminal, and a line now and then in a log. `done == total` ends it. */
void wm_progress(const char *activity, int64_t done, int64_t total);

/* Wipes an unfinished bar, so that a message can follow. */
void wm_progress_clear(void);

/* A steady clock. */
static inline double wm_seconds(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
