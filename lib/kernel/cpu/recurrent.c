/* LSTM and GRU layers. Sequences are independent, so each thread takes its own minibatches of them
 * through all their steps, and never waits. Within a minibatch the longest come first, which makes
 * those still running at any step its first few. */
#include "kernel/cpu/panels.h"

enum { MOST_IN_BUNDLE = 48 };

typedef struct {
    const wm_recurrence *layer;
    int32_t units;
    panels weight, candidate_weight; /* a GRU's candidate has a product of its own */
    int32_t size;
    const int32_t *path[MOST_IN_BUNDLE];
    int32_t length[MOST_IN_BUNDLE];
    /* A row for each sequence; in the backward pass they hold these things' gradients. */
    wm_matrix sums, state, inner;
    wm_matrix state_grad, input_grad, time_gate_grad;
} minibatch;

static int32_t running_at(const minibatch *b, int32_t step) {
    int32_t running = b->size;
    while (running > 0 && b->length[running - 1] <= step)
        running--;
    return running;
}

static wm_matrix block_of(wm_matrix m, int32_t rows, int32_t first_column, int32_t columns) {
    return wm_column_range(wm_row_range(m, 0, rows), first_column, columns);
}

static void add_product(wm_matrix out, wm_matrix a, panels b) {
    panels_multiply(out, a, b, out);
}

static void copy_row(wm_matrix to, int32_t to_row, wm_matrix from, int32_t from_row) {
    memcpy(wm_row(to, to_row), wm_row(from, from_row), to.cols * sizeof(float));
}

static void lstm_row(const minibatch *b, int32_t s, int32_t row) {
    size_t n = b->units;
    const float *sums = wm_row(b->sums, s);
    float *gates = wm_row(b->layer->gates, row);
    float *state = wm_row(b->state, s), *cell = wm_row(b->inner, s);
#pragma omp simd
    for (size_t j = 0; j < n; j++)
        state[j] = wm_lstm_step(sums + j, gates + j, n, cell + j);
}

static void lstm_step(const minibatch *b, int32_t step, int32_t running) {
    if (step > 0)
        add_product(wm_row_range(b->sums, 0, running), b->state, b->weight);
    for (int32_t s = 0; s < running; s++)
        lstm_row(b, s, b->path[s][step]);
}

/* A row of time gates: the layer's, or else ones in `spare`. */
static const float *time_gates(const minibatch *b, int32_t row, float *spare) {
    if (b->layer->time_gate.at)
        return wm_row(b->layer->time_gate, row);
    for (int32_t j = 0; j < b->units; j++)
        spare[j] = 1;
    return spare;
}

static void gru_step(const minibatch *b, int32_t step, int32_t running) {
    size_t n = b->units;
    if (step > 0)
        add_product(block_of(b->sums, running, 0, 2 * b->units), b->state, b->weight);
    for (int32_t s = 0; s < running; s++) {
        int32_t row = b->path[s][step];
        float *gates = wm_row(b->layer->gates, row), *inner = wm_row(b->inner, s);
        const float *sums = wm_row(b->sums, s), *state = wm_row(b->state, s);
        const float *timed = time_gates(b, row, inner);
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            inner[j] = wm_gru_open(sums + j, gates + j, n, timed[j], state[j]);
    }
    if (step > 0)
        add_product(block_of(b->sums, running, 2 * b->units, b->units), b->inner,
                    b->candidate_weight);
    for (int32_t s = 0; s < running; s++) {
        float *gates = wm_row(b->layer->gates, b->path[s][step]), *state = wm_row(b->state, s);
        const float *sums = wm_row(b->sums, s);
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            state[j] = wm_gru_close(sums + j, gates + j, n, state[j]);
    }
}

static void run_forward(const minibatch *b) {
    const wm_recurrence *layer = b->layer;
    for (int32_t step = 0, running; (running = running_at(b, step)) > 0; step++) {
        for (int32_t s = 0; s < running; s++) {
            copy_row(b->sums, s, layer->input, b->path[s][step]);
            copy_row(layer->previous, b->path[s][step], b->state, s);
        }
        (layer->cell == WM_LSTM ? lstm_step : gru_step)(b, step, running);
        for (int32_t s = 0; s < running; s++) {
            copy_row(layer->state, b->path[s][step], b->state, s);
            copy_row(layer->inner, b->path[s][step], b->inner, s);
        }
    }
}

static void lstm_step_back(const minibatch *b, int32_t step, int32_t running) {
    const wm_recurrence *layer = b->layer;
    size_t n = b->units;
    for (int32_t s = 0; s < running; s++) {
        int32_t row = b->path[s][step];
        const float *gates = wm_row(layer->gates, row), *cell = wm_row(layer->inner, row);
        /* The first row's previous state is zeros, as its previous cell is. */
        const float *before =
            step > 0 ? wm_row(layer->inner, b->path[s][step - 1]) : wm_row(layer->previous, row);
        const float *state_grad = wm_row(b->state, s);
        float *sums_grad = wm_row(b->sums, s), *cell_grad = wm_row(b->inner, s);
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            wm_lstm_step_back(sums_grad + j, gates + j, n, before[j], cell[j], state_grad[j],
                              cell_grad + j);
    }
    if (step > 0)
        panels_multiply(wm_row_range(b->state, 0, running), b->sums, b->weight, (wm_matrix){0});
}

static void gru_step_back(const minibatch *b, int32_t step, int32_t running) {
    const wm_recurrence *layer = b->layer;
    size_t n = b->units;
    for (int32_t s = 0; s < running; s++) {
        int32_t row = b->path[s][step];
        const float *gates = wm_row(layer->gates, row), *before = wm_row(layer->previous, row);
        float *sums_grad = wm_row(b->sums, s), *state_grad = wm_row(b->state, s);
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            state_grad[j] =
                wm_gru_close_back(sums_grad + j, gates + j, n, before[j], state_grad[j]);
    }
    panels_multiply(wm_row_range(b->inner, 0, running),
                    block_of(b->sums, running, 2 * b->units, b->units), b->candidate_weight,
                    (wm_matrix){0});
    for (int32_t s = 0; s < running; s++) {
        int32_t row = b->path[s][step];
        const float *gates = wm_row(layer->gates, row), *before = wm_row(layer->previous, row);
        float *sums_grad = wm_row(b->sums, s), *state_grad = wm_row(b->state, s);
        float *inner_grad = wm_row(b->inner, s);
        const float *timed = time_gates(b, row, sums_grad + n);
        float *timed_grad = layer->time_gate.at ? wm_row(b->time_gate_grad, row) : inner_grad;
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            state_grad[j] += wm_gru_open_back(sums_grad + j, gates + j, n, timed[j], before[j],
                                              inner_grad[j], timed_grad + j);
    }
    if (step > 0)
        add_product(wm_row_range(b->state, 0, running), b->sums, b->weight);
}

static void run_backward(const minibatch *b) {
    for (int32_t step = b->length[0] - 1; step >= 0; step--) {
        int32_t running = running_at(b, step);
        for (int32_t s = 0; s < running; s++)
            add_scaled(wm_row(b->state, s), 1, wm_row(b->state_grad, b->path[s][step]), b->units);
        (b->layer->cell == WM_LSTM ? lstm_step_back : gru_step_back)(b, step, running);
        for (int32_t s = 0; s < running; s++)
            copy_row(b->input_grad, b->path[s][step], b->sums, s);
    }
}

/* Each thread has its own copy, which then lies in its own cache. Returns the memory after it. */
static float *pack_weights(minibatch *b, float *memory, bool forward) {
    wm_matrix weight = b->layer->weight;
    int32_t first_rows = b->layer->cell == WM_LSTM ? weight.rows : 2 * b->units;
    b->weight = panels_pack(memory, wm_row_range(weight, 0, first_rows), forward);
    memory += panels_size(b->weight.depth, b->weight.cols);
    b->candidate_weight =
        panels_pack(memory, wm_row_range(weight, first_rows, weight.rows - first_rows), forward);
    return memory + panels_size(b->candidate_weight.depth, b->candidate_weight.cols);
}

static void prepare(minibatch *b, bool forward) {
    int32_t units = b->units = b->layer->weight.cols, width = b->layer->weight.rows;
    int32_t stride = (width + 2 * units + 15) / 16 * 16 | 16; /* never a power of two */
    size_t packed = (size_t)(width + 2 * PANEL_WIDTH) * (units + PANEL_WIDTH);
    float *memory = cpu_scratch(FOR_KERNEL, packed + (size_t)MOST_IN_BUNDLE * stride);
    wm_matrix all = {pack_weights(b, memory, forward), MOST_IN_BUNDLE, stride, stride};
    b->sums = wm_column_range(all, 0, width);
    b->state = wm_column_range(all, width, units);
    b->inner = wm_column_range(all, width + units, units);
}

/* Sequences are dealt out, longest first, each to the thread that has the fewest rows so far. */
static void run_minibatches(minibatch b, bool forward) {
    wm_sparse paths = b.layer->paths;
    if (!b.layer->input.rows)
        return;
    bool shared = size_of(b.layer->input) > PARALLEL_WORK / 8;
#pragma omp parallel firstprivate(b) if (shared && paths.rows > 1)
    {
        int threads = omp_get_num_threads();
        int64_t load[threads];
        memset(load, 0, sizeof load);
        prepare(&b, forward);
        for (int32_t i = 0; i < paths.rows; i++) {
            int idlest = 0;
            for (int thread = 1; thread < threads; thread++)
                idlest = load[thread] < load[idlest] ? thread : idlest;
            int32_t length = paths.start[i + 1] - paths.start[i];
            load[idlest] += length;
            if (idlest == omp_get_thread_num()) {
                b.path[b.size] = paths.index + paths.start[i];
                b.length[b.size++] = length;
            }
            if (b.size == MOST_IN_BUNDLE || (b.size > 0 && i == paths.rows - 1)) {
                clear_rows(wm_row_range(b.state, 0, b.size));
                clear_rows(wm_row_range(b.inner, 0, b.size));
                (forward ? run_forward : run_backward)(&b);
                b.size = 0;
            }
        }
    }
}

void cpu_recur(const wm_recurrence *layer) {
    run_minibatches((minibatch){layer}, true);
}

void cpu_recur_back(const wm_recurrence *layer, wm_matrix state_grad, wm_matrix input_grad,
                    wm_matrix time_gate_grad) {
    run_minibatches((minibatch){layer, .state_grad = state_grad, .input_grad = input_grad,
                                .time_gate_grad = time_gate_grad},
                    false);
}
