/* Item vectors from three item x item matrices: how many actors had both in training, whether they
 * are close, and whether they are of one category. Each matrix's factor has its rows scaled to
 * length 1, and the factors stand side by side. */
#pragma once

#include "graph/embedding.h"
#include "kernel/device.h"

typedef enum { WM_COVISIT, WM_PROXIMITY, WM_SAME_CATEGORY } wm_cooccurrence;
enum { WM_COOCCURRENCE_COUNT = WM_SAME_CATEGORY + 1 };
#define WM_COOCCURRENCE_NAMES "covisit|distance|category"

typedef struct {
    unsigned matrices; /* a bit 1 << wm_cooccurrence for each; 0 for all that the dataset allows */
    int32_t dim, iterations;
    double radius;     /* metres */
    int32_t snap_over; /* with more items than this, distances are between small cells */
} wm_cooccurrence_options;

/* Fills an embedding section. Fails if a matrix that was asked for cannot be had. */
bool wm_cooccurrence_embed(const wm_backend *backend, const wm_dataset *data,
                           const wm_cooccurrence_options *options, uint64_t seed,
                           wm_section *embedding, GError **error);
