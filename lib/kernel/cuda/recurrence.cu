/* Recurrent layers. One block takes a sequence through all its steps, so a layer is one launch.
 * What passes between a block's threads goes through the layer's own arrays, with a barrier after
 * each stage, so that no width is too great. */
#include "kernel/cuda/parallel.cuh"

#define FOR_UNITS(u) FOR_SHARE(block_team, u, 0, units)

/* out = base + x matrix, then a barrier. Neighbouring threads read neighbouring columns, and where
 * threads outnumber the columns, they also share out the rows. */
ON_GPU void add_product(float *out, const float *base, const float *x, wm_matrix matrix) {
    __shared__ float sums[LARGEST_BLOCK];
    int32_t self = block_team::rank(), threads = block_team::size();
    int32_t width = smaller(threads, (matrix.cols + WARP - 1) / WARP * WARP);
    int32_t slices = threads / width, slice = self / width;
    for (int32_t first = 0; first < matrix.cols; first += width) {
        int32_t col = first + self % width;
        int32_t rows = col < matrix.cols && slice < slices ? matrix.rows : 0;
        float sum = 0;
#pragma unroll 8
        for (int32_t row = slice; row < rows; row += slices)
            sum += x[row] * wm_row(matrix, row)[col];
        sums[self] = sum;
        __syncthreads();
        if (slice == 0 && col < matrix.cols) {
            for (int32_t other = 1; other < slices; other++)
                sum += sums[other * width + self];
            out[col] = base[col] + sum;
        }
        __syncthreads();
    }
}

/* In these steps `before` is the sequence's last row, or -1. */

ON_GPU float value_before(wm_matrix m, int32_t before, int32_t u) {
    return before < 0 ? 0 : wm_row(m, before)[u];
}

ON_GPU float time_gate_at(const wm_recurrence &layer, int32_t row, int32_t u) {
    return layer.time_gate.at ? wm_row(layer.time_gate, row)[u] : 1;
}

/* The sums of `count` gates from the `first`, given the transposed weight. */
ON_GPU void sum_gates(const wm_recurrence &layer, wm_matrix weight, int32_t row, int first,
                      int count, wm_matrix seen) {
    int32_t units = layer.state.cols, offset = first * units;
    add_product(wm_row(layer.gates, row) + offset, wm_row(layer.input, row) + offset,
                wm_row(seen, row), wm_column_range(weight, offset, count * units));
}

ON_GPU void lstm_step(const wm_recurrence &layer, wm_matrix weight, int32_t row, int32_t before) {
    int32_t units = layer.state.cols;
    float *gates = wm_row(layer.gates, row);
    sum_gates(layer, weight, row, 0, 4, layer.previous);
    FOR_UNITS(u) {
        float cell = value_before(layer.inner, before, u);
        wm_row(layer.state, row)[u] = wm_lstm_step(gates + u, gates + u, units, &cell);
        wm_row(layer.inner, row)[u] = cell;
    }
}

ON_GPU void gru_step(const wm_recurrence &layer, wm_matrix weight, int32_t row) {
    int32_t units = layer.state.cols;
    float *gates = wm_row(layer.gates, row);
    const float *previous = wm_row(layer.previous, row);
    sum_gates(layer, weight, row, 0, 2, layer.previous);
    FOR_UNITS(u) {
        wm_row(layer.inner, row)[u] =
            wm_gru_open(gates + u, gates + u, units, time_gate_at(layer, row, u), previous[u]);
    }
    __syncthreads();
    sum_gates(layer, weight, row, 2, 1, layer.inner);
    FOR_UNITS(u) {
        wm_row(layer.state, row)[u] = wm_gru_close(gates + u, gates + u, units, previous[u]);
    }
}

ON_GPU void run_path(const wm_recurrence &layer, wm_matrix weight, int32_t path) {
    int32_t units = layer.state.cols, before = -1;
    for (int32_t i = layer.paths.start[path]; i < layer.paths.start[path + 1]; i++) {
        int32_t row = layer.paths.index[i];
        FOR_UNITS(u) {
            wm_row(layer.previous, row)[u] = value_before(layer.state, before, u);
        }
        __syncthreads();
        weight.rows = before < 0 ? 0 : units; /* a first step's products are of zeros */
        if (layer.cell == WM_LSTM)
            lstm_step(layer, weight, row, before);
        else
            gru_step(layer, weight, row);
        before = row;
    }
}

static int64_t step_work(const wm_recurrence &layer) {
    return (int64_t)layer.weight.rows * layer.weight.cols / 2;
}

void gpu_recur(const wm_recurrence *given) {
    static gpu_scratch scratch;
    wm_recurrence layer = *given;
    wm_matrix weight = layer.weight, transposed = scratch.matrix(weight.cols, weight.rows);
    each_element(transposed, [=] __device__(int32_t r, int32_t c) {
        wm_row(transposed, r)[c] = wm_row(weight, c)[r];
    });
    each_by_block(layer.paths.rows, step_work(layer),
                  [=] __device__(int32_t path) { run_path(layer, transposed, path); });
}

/* Backward */

struct backward {
    wm_recurrence layer;
    wm_matrix state_grad, input_grad, time_gate_grad;
    /* [paths x H]: the gradients of `previous` and of `inner`, on their way back along a path. */
    wm_matrix previous_grad, inner_grad;
};

/* Adds to `sum` what `count` gates from the `first` send back through the weight. */
ON_GPU void send_back(const backward &b, float *sum, int32_t row, int first, int count) {
    int32_t units = b.layer.state.cols, offset = first * units;
    __syncthreads();
    add_product(sum, sum, wm_row(b.input_grad, row) + offset,
                wm_row_range(b.layer.weight, offset, count * units));
}

ON_GPU void lstm_step_back(const backward &b, int32_t path, int32_t row, int32_t before) {
    int32_t units = b.layer.state.cols;
    float *previous_grad = wm_row(b.previous_grad, path), *cell_grad = wm_row(b.inner_grad, path);
    FOR_UNITS(u) {
        wm_lstm_step_back(wm_row(b.input_grad, row) + u, wm_row(b.layer.gates, row) + u, units,
                          value_before(b.layer.inner, before, u), wm_row(b.layer.inner, row)[u],
                          wm_row(b.state_grad, row)[u] + previous_grad[u], &cell_grad[u]);
        previous_grad[u] = 0;
    }
    if (before >= 0)
        send_back(b, previous_grad, row, 0, 4);
}

ON_GPU void gru_step_back(const backward &b, int32_t path, int32_t row, int32_t before) {
    int32_t units = b.layer.state.cols;
    float *previous_grad = wm_row(b.previous_grad, path), *inner_grad = wm_row(b.inner_grad, path);
    float *grads = wm_row(b.input_grad, row);
    const float *gates = wm_row(b.layer.gates, row), *previous = wm_row(b.layer.previous, row);
    FOR_UNITS(u) {
        previous_grad[u] = wm_gru_close_back(grads + u, gates + u, units, previous[u],
                                             wm_row(b.state_grad, row)[u] + previous_grad[u]);
        inner_grad[u] = 0;
    }
    send_back(b, inner_grad, row, 2, 1);
    FOR_UNITS(u) {
        float time_gate_grad;
        previous_grad[u] +=
            wm_gru_open_back(grads + u, gates + u, units, time_gate_at(b.layer, row, u),
                             previous[u], inner_grad[u], &time_gate_grad);
        if (b.layer.time_gate.at)
            wm_row(b.time_gate_grad, row)[u] = time_gate_grad;
    }
    if (before >= 0)
        send_back(b, previous_grad, row, 0, 2);
}

ON_GPU void run_path_back(const backward &b, int32_t path) {
    const int32_t *rows = b.layer.paths.index;
    int32_t units = b.layer.state.cols, first = b.layer.paths.start[path];
    FOR_UNITS(u) {
        wm_row(b.previous_grad, path)[u] = wm_row(b.inner_grad, path)[u] = 0;
    }
    for (int32_t i = b.layer.paths.start[path + 1] - 1; i >= first; i--) {
        int32_t before = i > first ? rows[i - 1] : -1;
        if (b.layer.cell == WM_LSTM)
            lstm_step_back(b, path, rows[i], before);
        else
            gru_step_back(b, path, rows[i], before);
    }
}

void gpu_recur_back(const wm_recurrence *layer, wm_matrix state_grad, wm_matrix input_grad,
                    wm_matrix time_gate_grad) {
    static gpu_scratch previous_scratch, inner_scratch;
    int32_t paths = layer->paths.rows, units = layer->state.cols;
    backward b = {*layer,
                  state_grad,
                  input_grad,
                  time_gate_grad,
                  previous_scratch.matrix(paths, units),
                  inner_scratch.matrix(paths, units)};
    each_by_block(paths, step_work(*layer),
                  [=] __device__(int32_t path) { run_path_back(b, path); });
}
