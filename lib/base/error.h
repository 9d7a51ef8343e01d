/* Errors. A function that can fail takes a GError ** last and returns false or NULL.
 * Messages are in users' words, start in lower case, and name the cause and the way out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define WM_ERROR g_quark_from_static_string("waymark")

/* Each code is the exit status that it leads to. */
typedef enum { WM_ERROR_FAILED = 1, WM_ERROR_USAGE = 2 } wm_error_code;

/* Each sets the error and is false, so that `return wm_fail(error, ...)` ends a function. */
#define wm_fail(error, ...) (g_set_error(error, WM_ERROR, WM_ERROR_FAILED, __VA_ARGS__), wm_false())
#define wm_fail_usage(error, ...) \
    (g_set_error(error, WM_ERROR, WM_ERROR_USAGE, __VA_ARGS__), wm_false())

/* Unlike a literal, this may be left unused without a warning. */
static inline bool wm_false(void) {
    return false;
}
