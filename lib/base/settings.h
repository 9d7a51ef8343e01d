/* Named texts in the order given: a command line's options, or those that a section records.
 * A name may have several values. Texts are copied in, and live as long as the settings. */
#pragma once

#include <glib.h>

typedef struct {
    char *name;
    GPtrArray *values;
} wm_setting;

typedef struct {
    wm_setting *at;
    int count;
} wm_settings;

void wm_settings_add(wm_settings *settings, const char *name, const char *value);

/* Replaces any earlier values. */
void wm_settings_set(wm_settings *settings, const char *name, const char *value);

/* Sets each name of `from` to its last value there. */
void wm_settings_copy(wm_settings *to, const wm_settings *from);

const wm_setting *wm_settings_find(const wm_settings *settings, const char *name);

/* The last value, or NULL. */
const char *wm_settings_get(const wm_settings *settings, const char *name);

void wm_settings_clear(wm_settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_settings, wm_settings_clear)
