/* Losses. Each row's or list's loss is stored, and then all are summed in order. */
#include "kernel/cuda/parallel.cuh"

static gpu_scratch loss_scratch;

/* Turns a logit into its gradient, and returns its binary cross-entropy. */
ON_GPU float binary_loss(float logit, bool label, float scale, float *grad) {
    *grad = scale * (wm_sigmoidf(logit) - (label ? 1.0F : 0.0F));
    return wm_softplusf(label ? -logit : logit);
}

void gpu_logistic(float *loss, wm_matrix logit_grad, wm_matrix logit, bool label, float scale) {
    add_column_sums(loss, logit.rows, 1, scale, [=] __device__(int32_t r, int32_t) {
        return binary_loss(*wm_row(logit, r), label, scale, wm_row(logit_grad, r));
    });
}

void gpu_listwise_loss(const wm_listwise_loss *listwise) {
    wm_listwise_loss c = *listwise;
    wm_matrix losses = loss_scratch.matrix(c.lists, 1);
    each_by_warp(c.lists, [=] __device__(int32_t list) {
        int32_t first = c.start[list], end = c.start[list + 1];
        auto score = [&](int32_t r) { return *wm_row(c.score, r); };
        softmax_scale softmax = softmax_over<warp_team>(first, end, score);
        float mass = 0, loss = 0;
        FOR_SHARE(warp_team, r, first, end) {
            mass += c.target[r];
            loss -= c.target[r] * softmax.log_share(score(r));
        }
        mass = sum_over<warp_team>(mass);
        loss = sum_over<warp_team>(loss);
        FOR_SHARE(warp_team, r, first, end) {
            *wm_row(c.score_grad, r) = c.scale * (mass * softmax.share(score(r)) - c.target[r]);
        }
        if (warp_team::rank() == 0)
            *wm_row(losses, list) = loss;
    });
    gpu_sum_rows(c.loss, losses, c.scale);
}

/* Turns row r's products with the weight into its logits' gradients, and returns its loss. */
ON_GPU float classify_row(const wm_classification &c, int32_t r, float *row) {
    const float *bias = wm_row(c.bias, c.group ? c.group[r] : 0);
    int32_t classes = c.weight.rows, truth = c.truth[r];
    if (c.barred.ids) {
        FOR_SHARE(block_team, i, c.barred.first[r], c.barred.end[r]) {
            if (c.barred.ids[i] >= 0)
                row[c.barred.ids[i]] = -INFINITY;
        }
        __syncthreads();
    }
    auto logit = [&](int32_t k) { return row[k] + bias[k]; };
    float loss = 0;
    if (c.binary) {
        FOR_SHARE(block_team, k, 0, classes) {
            loss += binary_loss(logit(k), k == truth, c.scale, &row[k]);
        }
    } else {
        softmax_scale softmax = softmax_over<block_team>(0, classes, logit);
        FOR_SHARE(block_team, k, 0, classes) {
            if (k == truth)
                loss = -softmax.log_share(logit(k));
            row[k] = c.scale * (softmax.share(logit(k)) - (k == truth ? 1.0F : 0.0F));
        }
    }
    return sum_over<block_team>(loss);
}

static void add_bias_grad(wm_matrix bias_grad, wm_matrix logit_grad, const int32_t *group) {
    each_element(bias_grad, [=] __device__(int32_t g, int32_t k) {
        float sum = 0;
        for (int32_t r = 0; r < logit_grad.rows; r++)
            if (group[r] == g)
                sum += wm_row(logit_grad, r)[k];
        wm_row(bias_grad, g)[k] += sum;
    });
}

/* The rows from `first`, as many as `tile` has. */
static void classify_tile(wm_classification c, int32_t first, wm_matrix tile, wm_matrix losses) {
    wm_matrix x = wm_row_range(c.x, first, tile.rows);
    wm_product logits = {.out = tile, .a = x, .b = c.weight, .transpose_b = true};
    wm_product x_grad = {.out = wm_row_range(c.x_grad, first, tile.rows), .a = tile, .b = c.weight};
    wm_product weight_grad = {
        .out = c.weight_grad, .a = tile, .b = x, .transpose_a = true, .add = true};
    gpu_product(&logits);
    each_by_block(tile.rows, tile.cols, [=] __device__(int32_t i) {
        float loss = classify_row(c, first + i, wm_row(tile, i));
        if (block_team::rank() == 0)
            *wm_row(losses, first + i) = loss;
    });
    gpu_product(&x_grad);
    gpu_product(&weight_grad);
    if (c.group)
        add_bias_grad(c.bias_grad, tile, c.group + first);
    else
        gpu_sum_rows(c.bias_grad.at, tile, 1);
}

wm_matrix gpu_logit_tile(int32_t rows, int32_t classes) {
    static gpu_scratch scratch;
    int64_t fitting = pieces_of(gpu.memory / 64 / sizeof(float), classes ? classes : 1);
    return scratch.matrix(smaller<int64_t>(rows, fitting), classes);
}

void gpu_classify(const wm_classification *c) {
    int32_t rows = c->x.rows;
    wm_matrix tile = gpu_logit_tile(rows, c->weight.rows), losses = loss_scratch.matrix(rows, 1);
    for (int32_t first = 0; first < rows; first += tile.rows) {
        tile.rows = smaller(tile.rows, rows - first);
        classify_tile(*c, first, tile, losses);
    }
    gpu_sum_rows(c->loss, losses, c->scale);
}
