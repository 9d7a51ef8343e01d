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
    static const wm_tool TOOL = {
        .name = "mkgraph",
        .operands = "[STREAM...]",
        .about = "Joins venues that are close or visited in turn, or users who follow or\n"
                 "repost each other. Only training events count.\n"
                 "In: a dataset. Out: a graph and, without -o, the input.",
        .takes = WM_TAKES_THREADS,
        .options = OPTIONS,
        .options_size = sizeof(wm_graph_options),
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
