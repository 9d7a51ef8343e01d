/* Deep Graph Infomax: item vectors from one graph convolution over positions and categories,
 * trained to tell the graph from a copy with shuffled features. */
#pragma once

#include "graph/embedding.h"
#include "graph/graph.h"
#include "kernel/device.h"

typedef struct {
    int32_t dim, epochs;
    int32_t batch; /* nodes drawn for each step; 0 for all */
    double rate;
} wm_infomax_options;

/* Fills an embedding section. Each column has mean 0 and deviation 1. */
bool wm_infomax_embed(const wm_backend *backend, const wm_dataset *data, const wm_graph *graph,
                      const wm_infomax_options *options, uint64_t seed, wm_section *embedding,
                      GError **error);
