#include "nn/classifier.h"

#include "nn/tape.h"

/* Flatter than the frequencies, so that rare classes are pushed down too. */
static const double SAMPLING_POWER = 0.5;

static int32_t guide_step(const wm_sampler *sampler, double draws) {
    return (int32_t)(draws * ((double)sampler->classes / sampler->draws));
}

wm_sampler wm_sampler_new(const int32_t *frequency, int32_t classes, int32_t draws) {
    if (draws == 0 || draws >= classes / 2)
        return (wm_sampler){classes};
    double *cumulative = wm_new(double, (size_t)classes + 1);
    for (int32_t c = 0; c < classes; c++)
        cumulative[c + 1] = cumulative[c] + pow(frequency[c] + 1.0, SAMPLING_POWER);
    for (int32_t c = 1; c <= classes; c++)
        cumulative[c] *= draws / cumulative[classes];
    wm_sampler sampler = {classes, draws, cumulative, wm_new(int32_t, (size_t)classes + 1)};
    for (int32_t step = 0, c = 0; step <= classes; sampler.guide[step++] = c)
        while (c + 1 < classes && guide_step(&sampler, cumulative[c + 1]) < step)
            c++;
    return sampler;
}

void wm_sampler_clear(wm_sampler *sampler) {
    free(sampler->cumulative);
    free(sampler->guide);
}

/* At even steps from a random start, so a class's chance is exactly its width, or 1. */
static void draw(const wm_sampler *sampler, wm_random *random, int32_t *drawn) {
    double offset = wm_random_uniform(random);
    for (int32_t i = 0; i < sampler->draws; i++) {
        drawn[i] = sampler->guide[guide_step(sampler, offset + i)];
        __builtin_prefetch(sampler->cumulative + drawn[i] + 1);
    }
    for (int32_t i = 0; i < sampler->draws; i++)
        while (drawn[i] + 1 < sampler->classes && sampler->cumulative[drawn[i] + 1] <= offset + i)
            drawn[i]++;
}

wm_classifier wm_classifier_new(wm_net *net, const char *name, int32_t inputs,
                                int32_t shared_inputs, const int32_t *frequency, int32_t classes) {
    wm_init init = wm_init_for_inputs(inputs + shared_inputs);
    wm_classifier layer = {wm_layer_weight(net, name, "weight", classes, inputs, init, WM_TABLE)};
    g_autofree float *log_share = wm_new(float, classes);
    double total = 0;
    for (int32_t c = 0; c < classes; c++)
        total += frequency[c] + 1.0;
    for (int32_t c = 0; c < classes; c++)
        log_share[c] = (float)log((frequency[c] + 1.0) / total);
    layer.bias =
        wm_layer_weight(net, name, "bias", classes, 1, wm_init_given(log_share, 1), WM_TABLE);
    if (shared_inputs)
        layer.shared_weight =
            wm_layer_weight(net, name, "shared", classes, shared_inputs, init, WM_TABLE);
    return layer;
}

/* The layer of the truths and a sample, with the targets renumbered to match. */
static wm_classifier sample_classes(wm_classifier layer, wm_targets *targets, int32_t rows,
                                    const wm_sampler *sampler) {
    wm_net *net = layer.weight->net;
    int32_t listed = rows + sampler->draws, total = listed + targets->barred_count;
    int32_t *list = wm_scratch(net, int32_t, total);
    memcpy(list, targets->truth, rows * sizeof *list);
    draw(sampler, &net->random, list + rows);
    for (int32_t i = listed; i < total; i++)
        list[i] = targets->barred.ids[i - listed];
    wm_distinct classes = wm_distinct_of(net, list, total);

    int32_t truths = 0, kept = 0;
    for (int32_t i = 0; i < listed; i++) {
        kept = MAX(kept, classes.place[i] + 1);
        truths = i < rows ? kept : truths;
    }
    float *correction = wm_scratch(net, float, kept);
    for (int32_t i = 0; i < kept; i++) {
        const double *edges = sampler->cumulative + classes.values[i];
        correction[i] = i < truths ? 0 : -logf(wm_minf(1, (float)(edges[1] - edges[0])));
    }
    for (int32_t i = listed; i < total; i++)
        list[i] = classes.place[i] < kept ? classes.place[i] : -1;
    targets->truth = classes.place;
    targets->barred.ids = targets->barred.ids ? list + listed : NULL;

    wm_classifier part = {wm_gather(layer.weight, classes.values, kept)};
    part.bias = wm_gather(layer.bias, classes.values, kept);
    part.bias = wm_add(part.bias, wm_input(net, kept, 1, correction));
    if (layer.shared_weight)
        part.shared_weight = wm_gather(layer.shared_weight, classes.values, kept);
    return part;
}

static wm_matrix in_rows_of(wm_matrix m, int32_t cols) {
    return (wm_matrix){m.at, (int32_t)((size_t)m.rows * m.cols / cols), cols, cols};
}

void wm_classifier_loss(wm_classifier layer, wm_features features, wm_targets targets,
                        const wm_sampler *sampler) {
    wm_net *net = layer.weight->net;
    int32_t rows = features.x->value.rows;
    if (!rows)
        return;
    if (sampler->draws && !targets.binary)
        layer = sample_classes(layer, &targets, rows, sampler);
    int32_t classes = layer.weight->value.rows;
    /* What a group shares is scored once, and enters as the group's own bias. */
    wm_tensor *bias = layer.shared_weight
                          ? wm_project(features.shared, layer.shared_weight, layer.bias)
                          : layer.bias;
    wm_classification job = {
        features.x->value,        layer.weight->value,           in_rows_of(bias->value, classes),
        .binary = targets.binary, .scale = (float)targets.scale, .loss = net->loss};
    job.truth = wm_place_ints(net, targets.truth, rows);
    if (layer.shared_weight)
        job.group = wm_place_ints(net, features.group, rows);
    if (targets.barred.ids) {
        job.barred.first = wm_place_ints(net, targets.barred.first, rows);
        job.barred.end = wm_place_ints(net, targets.barred.end, rows);
        job.barred.ids = wm_place_ints(net, targets.barred.ids, targets.barred_count);
    }
    job.x_grad = wm_matrix_like(features.x);
    job.weight_grad = wm_grad_sum(layer.weight);
    job.bias_grad = in_rows_of(wm_grad_sum(bias), classes);
    net->backend->classify(&job);
    wm_give_grad(features.x, job.x_grad, true);
}
