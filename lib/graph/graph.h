/* A graph over a dataset's items: a view of a graph section. */
#pragma once

#include "data/dataset.h"

typedef enum {
    WM_SPATIAL_EDGES = 1,
    WM_VISIT_EDGES = 2,
    WM_SOCIAL_EDGES = 4,
    WM_DIFFUSION_EDGES = 8,
    WM_ALL_EDGES = 15
} wm_edge_kind;
#define WM_EDGE_NAMES "spatial|visit|social|diffusion"

typedef struct {
    wm_section *section;
    unsigned kinds; /* of wm_edge_kind */
    /* Row v lists, sorted and weighted, the sources of the edges into v; never v itself.
     * An undirected edge stands in both rows. */
    wm_sparse edges;
} wm_graph;

/* Fails if the graph was made from other data. With NULL `data` it is checked on its own. */
bool wm_graph_open(wm_section *section, const wm_dataset *data, wm_graph *graph, GError **error);

/* D^-1/2 (A + I) D^-1/2, where D holds the row sums of A + I. The caller clears it. */
wm_sparse wm_graph_normalised(const wm_graph *graph);
