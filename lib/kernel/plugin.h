/* Loading the CUDA back end. It is a plug-in so that the tools start on machines without CUDA. */
#pragma once

#include "base/error.h"
#include "kernel/kernel.h"

/* The back end on the first GPU that CUDA_VISIBLE_DEVICES allows, or NULL with the reason. It lasts
 * as long as the process, and every call gives the same one. */
const wm_backend *wm_cuda_backend(GError **error);

/* The same from a given plug-in, whose `path` is relative to the program's folder. */
const wm_backend *wm_plugin_backend(const char *path, GError **error);
