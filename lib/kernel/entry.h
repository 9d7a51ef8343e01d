/* What the plug-in exports, and all that its loader knows of it. */
#pragma once

#include "kernel/kernel.h"

/* The version, and a checksum of the headers that both sides compile; see make/cuda.mk. */
#define WM_PLUGIN_BUILD WM_VERSION "-" WM_KERNEL_CHECKSUM

#define WM_PLUGIN_SYMBOL "wm_plugin_entry"

typedef struct {
    const char *build; /* first in every version, so that any two can be told apart */
    /* NULL if no GPU can be used, and then `reason`, which the plug-in owns, says why. */
    const wm_backend *(*open)(const char **reason);
} wm_plugin;
