#include "common/tool.h"
#include "graph/cooccurrence.h"

#define FIELD(name) offsetof(wm_cooccurrence_options, name)

static const wm_option OPTIONS[] = {
    {"dim", WM_INT, FIELD(dim), "200", "length of each vector, shared among the matrices", 1,
     WM_MAX_EMBEDDING_DIM},
    {"matrices", WM_SUBSET, FIELD(matrices), NULL,
     "what to factorise; by default, all that the dataset allows", .values = WM_COOCCURRENCE_NAMES},
    {"radius", WM_DISTANCE, FIELD(radius), "10km",
     "the distance matrix joins venues closer than this", 0.001},
    {"snap-over", WM_INT, FIELD(snap_over), "20000",
     "with more venues than this, measure between cells of a twentieth of the radius"},
    {"iterations", WM_INT, FIELD(iterations), "6", "rounds of subspace iteration", 1, 10000},
    {0},
};

static bool run(wm_call *call, const void *options, GError **error) {
    const wm_backend *backend = wm_backend_open(call->device, error);
    wm_dataset data;
    if (!backend || !wm_call_check_output(call, true, error) || !wm_call_read(call, error))
        return false;
    wm_section *dataset = wm_stream_need(&call->input, WM_DATASET, error);
    g_autoptr(wm_section) embedding = wm_call_section(call, WM_EMBEDDING);
    return dataset && wm_dataset_open(dataset, &data, error) &&
           wm_cooccurrence_embed(backend, &data, options, call->seed, embedding, error) &&
           wm_call_write(call, embedding, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    static const wm_tool TOOL = {
        .name = "cooc-mf",
        .operands = "[STREAM...]",
        .about = "Finds venue vectors by factorising co-visits in training, nearness and\n"
                 "categories, and user vectors from those.\n"
                 "In: a dataset. Out: an embedding and, without -o, the input.",
        .takes = WM_TAKES_SEED | WM_TAKES_THREADS | WM_TAKES_DEVICE,
        .options = OPTIONS,
        .options_size = sizeof(wm_cooccurrence_options),
        .version_details = wm_backend_details,
        .run = run,
    };
    return wm_tool_main(&TOOL, argv);
}
