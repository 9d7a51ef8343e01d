#include "common/tool.h"
#include "graph/infomax.h"

static const wm_option OPTIONS[] = {
    {"dim", WM_INT, offsetof(wm_infomax_options, dim), "128", "length of each vector", 1,
     WM_MAX_EMBEDDING_DIM},
    {"epochs", WM_INT, offsetof(wm_infomax_options, epochs), "100", "steps of training", 1, 1e6},
    {"batch", WM_INT, offsetof(wm_infomax_options, batch), "2048",
     "nodes drawn for each step; 0 takes them all, as the paper does"},
    {"rate", WM_REAL, offsetof(wm_infomax_options, rate), "0.001", "learning rate", 1e-9},
    {0},
};

static bool run(wm_call *call, const void *options, GError **error) {
    const wm_backend *backend = wm_backend_open(call->device, error);
    wm_dataset data;
    if (!backend || !wm_call_check_output(call, true, error) || !wm_call_read(call, error))
        return false;
    wm_section *dataset = wm_stream_need(&call->input, WM_DATASET, error);
    wm_section *edges = dataset ? wm_stream_need(&call->input, WM_GRAPH, error) : NULL;
    wm_graph graph;
    g_autoptr(wm_section) embedding = wm_call_section(call, WM_EMBEDDING);
    return edges && wm_dataset_open(dataset, &data, error) &&
           wm_graph_open(edges, &data, &graph, error) &&
           wm_infomax_embed(backend, &data, &graph, options, call->seed, embedding, error) &&
           wm_call_write(call, embedding, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "dgi-embed",
        .operands = "[STREAM...]",
        .about = "Learns a vector for each node of a graph by Deep Graph Infomax, from\n"
                 "positions and categories.\n"
                 "In: a dataset and its graph. Out: an embedding and, without -o, the input.",
        .takes = WM_TAKES_SEED | WM_TAKES_THREADS | WM_TAKES_DEVICE,
        .options = OPTIONS,
        .options_size = sizeof(wm_infomax_options),
        .version_details = wm_backend_details,
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
