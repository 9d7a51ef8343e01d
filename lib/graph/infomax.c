#include "graph/infomax.h"

#include "base/progress.h"
#include "graph/sphere.h"
#include "nn/layers.h"

enum { WAVES = 64, FEATURES = 2 * WAVES, OUTPUT_ROWS = 4096 };
static const double FINEST_SCALE = 50, COARSEST_SCALE = 500e3; /* metres */

typedef struct {
    wm_net *net;
    wm_sparse adjacency;     /* normalised */
    const int32_t *category; /* or NULL */
    int32_t bias_row;
    wm_tensor *position; /* [items x FEATURES], fixed */
    wm_tensor *weight;   /* W's part for positions */
    wm_tensor *offsets;  /* W's part for categories, a row for each; then the bias */
    wm_tensor *slope;
    wm_linear critic;
} infomax;

/* Sines and cosines of random projections. An item with no position gets random phases, which
 * tell it apart all the same. */
static float *position_features(const wm_catalogue *items, uint64_t seed) {
    wm_random random = wm_random_new(seed, UINT64_MAX);
    wm_point turns[WAVES];
    for (int w = 0; w < WAVES; w++) {
        double scale = FINEST_SCALE * pow(COARSEST_SCALE / FINEST_SCALE, w / (WAVES - 1.0));
        for (int axis = 0; axis < 3; axis++)
            turns[w].at[axis] = wm_random_normal(&random) * WM_EARTH_RADIUS / scale / (2 * G_PI);
    }
    uint64_t phase_seed = wm_random_bits(&random);
    g_autofree wm_point *points = wm_points_of(items);
    float *features = wm_new(float, (size_t)items->names.count *FEATURES);
#pragma omp parallel for if (items->names.count > 1024)
    for (int32_t item = 0; item < items->names.count; item++) {
        wm_random phases = wm_random_new(phase_seed, item);
        const double *p = points[item].at;
        float *row = features + (size_t)item * FEATURES;
        for (int w = 0; w < WAVES; w++) {
            const double *t = turns[w].at;
            double turn = wm_point_known(points[item]) ? p[0] * t[0] + p[1] * t[1] + p[2] * t[2]
                                                       : wm_random_uniform(&phases);
            sincosf((float)(2 * G_PI * (turn - (int32_t)turn)), &row[w], &row[WAVES + w]);
        }
    }
    return features;
}

static void declare(infomax *m, const wm_catalogue *items, int32_t dim, uint64_t seed) {
    m->category = items->category;
    m->bias_row = items->category ? items->categories.count : 0;
    g_autofree float *features = position_features(items, seed);
    wm_init usual = wm_init_uniform(1 / sqrt(FEATURES + m->bias_row));
    m->position = wm_weight(m->net, "position", items->names.count, FEATURES,
                            wm_init_given(features, 1), WM_FIXED);
    m->weight = wm_weight(m->net, "weight", dim, FEATURES, usual, WM_DENSE);
    m->offsets = wm_weight(m->net, "offsets", m->bias_row + 1, dim, usual, WM_TABLE);
    m->slope = wm_weight(m->net, "slope", 1, 1, wm_init_constant(0.25), WM_DENSE);
    m->critic = wm_linear_unbiased(m->net, "critic", dim, dim);
}

/* The adjacency's rows for some nodes, where each source v has the features of item_at[v]. */
static wm_sparse neighbourhoods(const infomax *m, const int32_t *nodes, int32_t count,
                                const int32_t *item_at) {
    wm_sparse all = m->adjacency;
    int32_t *start = wm_scratch(m->net, int32_t, (size_t)count + 1);
    start[0] = 0;
    for (int32_t r = 0; r < count; r++)
        start[r + 1] = start[r] + wm_sparse_length(all, nodes[r]);
    int32_t *index = wm_scratch(m->net, int32_t, start[count]);
    float *weight = wm_scratch(m->net, float, start[count]);
    for (int32_t r = 0; r < count; r++)
        for (int32_t i = start[r], j = all.start[nodes[r]]; i < start[r + 1]; i++, j++) {
            index[i] = item_at[all.index[j]];
            weight[i] = all.weight[j];
        }
    return (wm_sparse){count, start, index, weight};
}

/* The same rows, as weights on `offsets`: each item's on its category, and their sum on the bias.
 */
static wm_sparse offset_weights(const infomax *m, wm_sparse around) {
    size_t room = (size_t)around.rows + (m->category ? around.start[around.rows] : 0);
    int32_t *start = wm_scratch(m->net, int32_t, (size_t)around.rows + 1);
    int32_t *index = wm_scratch(m->net, int32_t, room), count = start[0] = 0;
    float *weight = wm_scratch(m->net, float, room);
    for (int32_t r = 0; r < around.rows; r++) {
        float total = 0;
        for (int32_t i = around.start[r]; i < around.start[r + 1]; i++) {
            total += around.weight[i];
            if (m->category && m->category[around.index[i]] >= 0) {
                index[count] = m->category[around.index[i]];
                weight[count++] = around.weight[i];
            }
        }
        index[count] = m->bias_row;
        weight[count++] = total;
        start[r + 1] = count;
    }
    return (wm_sparse){around.rows, start, index, weight};
}

/* PReLU(A (X W + b)) for some nodes. A X comes first, since it needs no gradient. `in_order` counts
 * from 0. */
static wm_tensor *encode(const infomax *m, wm_sparse around, const int32_t *in_order) {
    wm_tensor *where = wm_propagate_rows(around, in_order, around.rows, m->position);
    wm_tensor *what =
        wm_propagate_rows(offset_weights(m, around), in_order, around.rows, m->offsets);
    return wm_prelu(wm_add(wm_project(where, m->weight, NULL), what), m->slope);
}

/* Returns the last step's loss. */
static double train(const infomax *m, const wm_infomax_options *options, const int32_t *in_order) {
    int32_t items = m->adjacency.rows, batch = options->batch ? MIN(options->batch, items) : items;
    g_autofree int32_t *shuffled = wm_new(int32_t, items);
    g_autofree int32_t *nodes = wm_new(int32_t, batch);
    for (int32_t step = 0; step < options->epochs; step++) {
        if (step == options->epochs - 1)
            wm_net_take_loss(m->net);
        wm_net_begin(m->net, true);
        wm_random *random = wm_net_random(m->net);
        wm_permutation(random, shuffled, items);
        /* One node from each of `batch` equal runs: distinct, and in order in memory. */
        for (int64_t i = 0; i < batch; i++) {
            int32_t first = (int32_t)(i * items / batch), end = (int32_t)((i + 1) * items / batch);
            nodes[i] = first + wm_random_below(random, end - first);
        }
        wm_tensor *real = encode(m, neighbourhoods(m, nodes, batch, in_order), in_order);
        wm_tensor *fake = encode(m, neighbourhoods(m, nodes, batch, shuffled), in_order);
        wm_tensor *summary = wm_apply(m->critic, wm_sigmoid(wm_mean(real)));
        wm_logistic_loss(wm_project(real, summary, NULL), true, 1.0 / batch);
        wm_logistic_loss(wm_project(fake, summary, NULL), false, 1.0 / batch);
        wm_net_step(m->net, options->rate, 0);
        wm_progress("training", step + 1, options->epochs);
    }
    return wm_net_take_loss(m->net);
}

/* False if a value is not finite. */
static bool standardise(float *vectors, int32_t rows, int32_t dim) {
    g_autofree double *mean = wm_new(double, dim);
    g_autofree double *scale = wm_new(double, dim);
    const float *end = vectors + (size_t)rows * dim;
    for (const float *row = vectors; row < end; row += dim)
        for (int32_t d = 0; d < dim; d++)
            mean[d] += row[d] * (1.0 / rows);
    for (const float *row = vectors; row < end; row += dim)
        for (int32_t d = 0; d < dim; d++)
            scale[d] += (row[d] - mean[d]) * (row[d] - mean[d]);
    for (int32_t d = 0; d < dim; d++) {
        if (!isfinite(scale[d]))
            return false;
        scale[d] = 1 / fmax(sqrt(scale[d] / rows), 1e-6);
    }
    for (float *row = vectors; row < end; row += dim)
        for (int32_t d = 0; d < dim; d++)
            row[d] = (float)((row[d] - mean[d]) * scale[d]);
    return true;
}

bool wm_infomax_embed(const wm_backend *backend, const wm_dataset *data, const wm_graph *graph,
                      const wm_infomax_options *options, uint64_t seed, wm_section *embedding,
                      GError **error) {
    int32_t items = data->items.names.count, dim = wm_clamp_dim(data, options->dim);
    if (!data->items.lat)
        wm_note("the dataset has no coordinates, so random features stand in for them");
    if (!data->items.category && data->domain == WM_CHECKINS)
        wm_note("the dataset has no categories, so the features lack them");
    g_autoptr(wm_net) net = wm_net_new(backend, seed);
    infomax m = {net};
    declare(&m, &data->items, dim, seed);
    g_auto(wm_sparse) adjacency = wm_graph_normalised(graph);
    m.adjacency = adjacency;
    g_autofree int32_t *in_order = wm_new(int32_t, items);
    for (int32_t i = 0; i < items; i++)
        in_order[i] = i;

    double loss = train(&m, options, in_order);
    float *vectors = wm_put_embedding(embedding, data, dim);
    wm_section_add_parent(embedding, graph->section);
    for (int32_t first = 0; first < items; first += OUTPUT_ROWS) {
        wm_net_begin(net, false);
        wm_sparse around =
            neighbourhoods(&m, in_order + first, MIN(OUTPUT_ROWS, items - first), in_order);
        wm_read(encode(&m, around, in_order), vectors + (size_t)first * dim);
    }
    if (!wm_backend_check(backend, error))
        return false;
    if (!isfinite(loss) || !standardise(vectors, items, dim))
        return wm_fail(error, "training diverged: the loss is no longer a number; lower --rate");
    wm_note("%d vectors of %d; final loss %.4f", items, dim, loss);
    return true;
}
