/* Choosing a back end, and its memory. */
#pragma once

#include "base/error.h"
#include "kernel/kernel.h"

/* "cpu", "cuda" or "auto". A back end lasts as long as the process. */
const wm_backend *wm_backend_open(const char *device, GError **error);

/* The builds of the CPU back end that this processor runs, widest first and ended by NULL; and
 * the first of them. */
const wm_backend *const *wm_cpu_backends(void);
const wm_backend *wm_cpu_backend(void);

/* Waits for the kernels, and fails if one did. */
bool wm_backend_check(const wm_backend *backend, GError **error);

/* Lines for --version on the libraries and instructions in use. */
const char *wm_backend_details(void);

/* As base/memory.h, these never return NULL. Release the result through the back end. */
void *wm_device_alloc(const wm_backend *backend, size_t bytes);
void *wm_device_copy(const wm_backend *backend, const void *host, size_t bytes);

/* Zeros, or with `host` a copy of its [rows x cols] values. */
wm_matrix wm_device_matrix(const wm_backend *backend, int32_t rows, int32_t cols,
                           const float *host);

wm_sparse wm_device_sparse(const wm_backend *backend, wm_sparse host);
void wm_device_sparse_release(const wm_backend *backend, wm_sparse matrix);
