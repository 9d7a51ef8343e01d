#include "common/tool.h"
#include "graph/edges.h"

static const wm_option OPTIONS[] = {
    {"edges", WM_SUBSET, offsetof(wm_graph_options, kinds), NULL,
     "kinds of edge; by default, all that the dataset allows", .values = WM_EDGE_NAMES},
    {"radius", WM_DISTANCE, offsetof(wm_graph_options, radius), "500m",
     "spatial edges join venues closer than this", 0.001},
    {"neighbours", WM_INT, offsetof(wm_graph_options, neighbours), "16",
     "each venue picks at most this many of its nearest", 1, 1024},
    {0},
};

static bool run(wm_call *call, const void *options, GError **error) {
    wm_dataset data;
    if (!wm_call_check_output(call, true, error) || !wm_call_read(call, error))
        return false;
    wm_section *dataset = wm_stream_need(&call->input, WM_DATASET, error);
    g_autoptr(wm_section) graph = wm_call_section(call, WM_GRAPH);
    return dataset && wm_dataset_open(dataset, &data, error) &&
           wm_graph_build(&data, options, graph, error) && wm_call_write(call, graph, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool tool = {
        "mkgraph",
        "[STREAM...]",
        "Joins venues that are close or visited in turn, or users who follow or repost each "
        "other.\n"
        "Only training events count. Reads a dataset; writes a graph and, without -o, its input.",
        WM_TAKES_THREADS,
        OPTIONS,
        sizeof(wm_graph_options),
        .run = run};
    return wm_tool_main(&tool, argv);
}
