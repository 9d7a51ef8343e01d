/* Standard output, or a file that appears whole or not at all. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *file; /* write here; errors surface in wm_output_check and wm_output_commit */
    char *name, *target, *temporary;
} wm_output;

/* NULL or "-" is standard output. Devices and pipes are written in place. Almost any output can
 * hold people's movements, so a new file gives "others" no permissions, whatever the umask. A file
 * that is replaced keeps its own. */
wm_output *wm_output_open(const char *path, GError **error);

/* The same, but "others" also lose what they had: on a file that is replaced, or that a shell has
 * made for standard output. For streams, which hold whole logs. */
wm_output *wm_output_open_private(const char *path, GError **error);

/* Fails if a write has failed, so that long work can stop early. */
bool wm_output_check(wm_output *output, GError **error);

/* Flushes, and gives the file its name. */
bool wm_output_commit(wm_output *output, GError **error);

/* Discards a file that was not committed. */
void wm_output_free(wm_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_output, wm_output_free)

/* Removes every unfinished file. Safe in a signal handler. */
void wm_output_abandon_all(void);
