/* Builds a graph from a dataset's catalogue, its links and its training events. */
#pragma once

#include "graph/graph.h"

typedef struct {
    unsigned kinds; /* of wm_edge_kind; 0 for all that the dataset allows */
    double radius;  /* metres */
    int32_t neighbours;
} wm_graph_options;

/* Fills a graph section. Fails if a kind of edge that was asked for cannot be had. */
bool wm_graph_build(const wm_dataset *data, const wm_graph_options *options, wm_section *graph,
                    GError **error);
