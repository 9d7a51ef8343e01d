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

/* Rows of the adjacency, as weights on `offsets`: each item's on its category, and their sum on the
 * bias. */
static wm_sparse offset_weights(const infomax *m, wm_sparse around) {
    int32_t *start = wm_scratch(m->net, int32_t, (size_t)around.rows + 1);
    for (int32_t r = 0; r <= around.rows; r++)
        start[r] = r + (m->category ? around.start[r] : 0);
    int32_t *index = wm_scratch(m->net, int32_t, start[around.rows]);
    float *weight = wm_scratch(m->net, float, start[around.rows]);
#pragma omp parallel for if (start[around.rows] > WM_MANY)
    for (int32_t r = 0; r < around.rows; r++) {
        int32_t place = start[r];
        float total = 0;
        for (int32_t i = around.start[r]; i < around.start[r + 1]; i++) {
            total += around.weight[i];
            if (!m->category)
                continue;
            int32_t category = m->category[around.index[i]];
            index[place] = category < 0 ? m->bias_row : category;
            weight[place++] = category < 0 ? 0 : around.weight[i];
        }
        index[place] = m->bias_row;
        weight[place] = total;
    }
    return (wm_sparse){around.rows, start, index, weight};
}

/* PReLU(A (X W + b)) for some nodes. A X comes first, since it needs no gradient. Unless `item_at`
 * is NULL, each node v has the features of item_at[v]. */
static wm_tensor *encode(const infomax *m, const int32_t *nodes, int32_t count,
                         const int32_t *item_at) {
    wm_sparse around = wm_some_rows(m->net, m->adjacency, nodes, count, item_at);
    wm_tensor *where = wm_propagate(around, m->position);
    wm_tensor *what = wm_propagate(offset_weights(m, around), m->offsets);
    return wm_prelu(wm_add(wm_project(where, m->weight, NULL), what), m->slope);
}

/* Returns the last step's loss. */
static double train(const infomax *m, const wm_infomax_options *options) {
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
        wm_tensor *real = encode(m, nodes, batch, NULL);
        wm_tensor *fake = encode(m, nodes, batch, shuffled);
        wm_tensor *summary = wm_apply(m->critic, wm_sigmoid(wm_mean(real)));
        wm_logistic_loss(wm_project(real, summary, NULL), true, 1.0 / batch);
        wm_logistic_loss(wm_project(fake, summary, NULL), false, 1.0 / batch);
        wm_net_step(m->net, options->rate, 0);
        wm_progress("training", step + 1, options->epochs);
    }
    return wm_net_take_loss(m->net);
}

/* False if a value is not finite. */
static bool standardise_columns(wm_matrix x) {
    g_autofree double *mean = wm_new(double, x.cols);
    g_autofree double *scale = wm_new(double, x.cols);
    for (int32_t r = 0; r < x.rows; r++)
        for (int32_t d = 0; d < x.cols; d++)
            mean[d] += wm_row(x, r)[d] * (1.0 / x.rows);
    for (int32_t r = 0; r < x.rows; r++)
        for (int32_t d = 0; d < x.cols; d++)
            scale[d] += (wm_row(x, r)[d] - mean[d]) * (wm_row(x, r)[d] - mean[d]);
    for (int32_t d = 0; d < x.cols; d++) {
        if (!isfinite(scale[d]))
            return false;
        scale[d] = 1 / fmax(sqrt(scale[d] / x.rows), 1e-6);
    }
    for (int32_t r = 0; r < x.rows; r++)
        for (int32_t d = 0; d < x.cols; d++)
            wm_row(x, r)[d] = (float)((wm_row(x, r)[d] - mean[d]) * scale[d]);
    return true;
}

static bool standardise(wm_matrix x) {
    enum { LEAST_COLUMNS = 32 }; /* so that threads seldom share a cache line */
    int parts = MIN(wm_parts_for(x.rows), x.cols / LEAST_COLUMNS + 1), finite = true;
#pragma omp parallel for reduction(& : finite) if (parts > 1)
    for (int part = 0; part < parts; part++) {
        int32_t first = wm_part_start(x.cols, part, parts);
        finite &= standardise_columns(
            wm_column_range(x, first, wm_part_start(x.cols, part + 1, parts) - first));
    }
    return finite;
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

    double loss = train(&m, options);
    float *vectors = wm_put_embedding(embedding, data, dim);
    wm_section_add_parent(embedding, graph->section);
    for (int32_t first = 0; first < items; first += OUTPUT_ROWS) {
        wm_net_begin(net, false);
        int32_t count = MIN(OUTPUT_ROWS, items - first), *nodes = wm_scratch(net, int32_t, count);
        for (int32_t i = 0; i < count; i++)
            nodes[i] = first + i;
        wm_read(encode(&m, nodes, count, NULL), vectors + (size_t)first * dim);
    }
    if (!wm_backend_check(backend, error))
        return false;
    if (!isfinite(loss) || !standardise((wm_matrix){vectors, items, dim, dim}))
        return wm_fail(error, "training diverged: the loss is no longer a number; lower --rate");
    wm_note("%d vectors of %d; final loss %.4f", items, dim, loss);
    return true;
}
