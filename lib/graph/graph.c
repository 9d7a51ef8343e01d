#include "graph/graph.h"

static bool is_well_formed(wm_sparse edges) {
    if (!edges.weight)
        return false;
    int wrong = 0;
    WM_SHARED_FOR (v, edges.rows, reduction(| : wrong))
        for (int32_t i = edges.start[v]; i < edges.start[v + 1]; i++)
            wrong |= edges.index[i] == v || edges.weight[i] <= 0 ||
                     (i > edges.start[v] && edges.index[i - 1] >= edges.index[i]);
    return !wrong;
}

bool wm_graph_open(wm_section *section, const wm_dataset *data, wm_graph *graph, GError **error) {
    if (data && !wm_section_check_parent(section, data->section, error))
        return false;
    int32_t items = data ? data->items.names.count : wm_get_count(section, "edges.start") - 1;
    items = MAX(items, 0);
    *graph = (wm_graph){section, (unsigned)wm_get_int(section, "kinds", 1, WM_ALL_EDGES),
                        wm_get_sparse(section, "edges", items, items)};
    if (!is_well_formed(graph->edges))
        wm_section_reject(section, "edges", "is not a sorted list of weighted edges");
    return wm_section_check(section, error);
}

wm_sparse wm_graph_normalised(const wm_graph *graph) {
    wm_sparse edges = graph->edges;
    g_autofree double *scale = wm_new(double, edges.rows);
    int32_t *start = wm_new(int32_t, (size_t)edges.rows + 1);
    WM_SHARED_FOR (v, edges.rows) {
        double degree = 1;
        for (int32_t i = edges.start[v]; i < edges.start[v + 1]; i++)
            degree += edges.weight[i];
        scale[v] = 1 / sqrt(degree);
        start[v + 1] = edges.start[v + 1] + v + 1;
    }
    int32_t *index = wm_new(int32_t, start[edges.rows]);
    float *weight = wm_new(float, start[edges.rows]);
    WM_SHARED_FOR (v, edges.rows) {
        int32_t loop = start[v];
        for (int32_t i = edges.start[v]; i < edges.start[v + 1]; i++) {
            int32_t source = edges.index[i], place = i + v + (source > v);
            loop += source < v;
            index[place] = source;
            weight[place] = (float)(scale[v] * edges.weight[i] * scale[source]);
        }
        index[loop] = v;
        weight[loop] = (float)(scale[v] * scale[v]);
    }
    return (wm_sparse){edges.rows, start, index, weight};
}
