/* Parameters: their starting values, Adam's update, saving and restoring. */
#include "nn/tape.h"

static size_t size_of(const wm_parameter *p) {
    return (size_t)p->tensor.value.rows * p->tensor.value.cols;
}

static float starting_value(wm_init init, size_t element, wm_random *random) {
    switch (init.kind) {
    case WM_UNIFORM:
        return init.scale * (float)(2 * wm_random_uniform(random) - 1);
    case WM_NORMAL:
        return init.scale * (float)wm_random_normal(random);
    case WM_GIVEN:
        return init.scale * init.values[element];
    default:
        return init.scale;
    }
}

static wm_matrix start_fresh(wm_net *net, const char *name, int32_t rows, int32_t cols,
                             wm_init init) {
    wm_matrix fresh = wm_device_matrix(net->backend, rows, cols, NULL);
    g_autofree float *copy = net->backend->on_host ? NULL : wm_new(float, (size_t)rows *cols);
    float *values = copy ?: fresh.at;
#pragma omp parallel for if (rows > 1024)
    for (int32_t r = 0; r < rows; r++) {
        wm_random random = wm_random_new(net->seed, (uint64_t)g_str_hash(name) << 32 | (uint32_t)r);
        for (size_t i = (size_t)r * cols; i < (r + (size_t)1) * cols; i++)
            values[i] = starting_value(init, i, &random);
    }
    if (copy)
        net->backend->upload(fresh.at, copy, sizeof(float) * rows * cols);
    return fresh;
}

/* Allocates nothing on the host, nor for a shape that the section does not bear out. */
static wm_matrix start_loaded(wm_net *net, const char *name, int32_t rows, int32_t cols) {
    g_autofree char *field = g_strconcat(net->source_prefix, name, NULL);
    const float *values = wm_get_floats(net->source, field, (size_t)rows * cols);
    return values && !net->backend->on_host ? wm_device_matrix(net->backend, rows, cols, values)
                                            : (wm_matrix){(float *)values, rows, cols, cols};
}

wm_tensor *wm_weight(wm_net *net, const char *name, int32_t rows, int32_t cols, wm_init init,
                     wm_learning learning) {
    wm_parameter *p = wm_new(wm_parameter, 1);
    wm_push(&net->parameters, p);
    p->name = g_strdup(name);
    p->learning = net->source ? WM_FIXED : learning;
    p->tensor = (wm_tensor){net,
                            net->source ? start_loaded(net, name, rows, cols)
                                        : start_fresh(net, name, rows, cols, init),
                            .parameter = p};
    if (p->learning != WM_FIXED) {
        p->tensor.learns = p->tensor.owns_grad = true;
        p->tensor.grad = wm_device_matrix(net->backend, rows, cols, NULL);
        p->mean = wm_device_matrix(net->backend, rows, cols, NULL).at;
        p->square = wm_device_matrix(net->backend, rows, cols, NULL).at;
    }
    if (p->learning == WM_TABLE)
        p->place_of = wm_new(int32_t, rows);
    return &p->tensor;
}

static void stop_learning(wm_parameter *p) {
    float **arrays[] = {&p->tensor.grad.at, &p->mean, &p->square, &p->average};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        p->tensor.net->backend->release(g_steal_pointer(arrays[i]));
    p->tensor.learns = false;
    p->learning = WM_FIXED;
}

void wm_parameter_free(wm_parameter *p) {
    stop_learning(p);
    const wm_net *net = p->tensor.net;
    if (!net->source || !net->backend->on_host)
        net->backend->release(p->tensor.value.at);
    free(p->place_of);
    free(p->touched.at);
    g_free(p->name);
    free(p);
}

static wm_update take_update(wm_net *net, wm_parameter *p) {
    wm_matrix value = p->tensor.value;
    wm_update update = {value.at, p->tensor.grad.at, p->mean, p->square, value.rows, value.cols};
    if (p->learning == WM_TABLE && !p->all_touched) {
        update.rows = (int32_t)p->touched.count;
        update.which = wm_place_ints(net, p->touched.at, p->touched.count);
    }
    while (p->touched.count > 0)
        p->place_of[p->touched.at[--p->touched.count]] = 0;
    p->all_touched = false;
    return update;
}

static void update_all(wm_net *net, wm_learning learning, double rate, double weight_decay) {
    wm_update *updates = wm_scratch(net, wm_update, net->parameters.count);
    int count = 0;
    for (size_t i = 0; i < net->parameters.count; i++)
        if (net->parameters.at[i]->learning == learning)
            updates[count++] = take_update(net, net->parameters.at[i]);
    wm_adam adam = {(float)(rate / (1 - pow(WM_ADAM_BETA1, (double)net->steps))),
                    (float)(1 / sqrt(1 - pow(WM_ADAM_BETA2, (double)net->steps))),
                    (float)(1 - rate * weight_decay)};
    if (count)
        net->backend->adam(updates, count, &adam);
}

void wm_parameters_update(wm_net *net, double rate, double weight_decay) {
    update_all(net, WM_DENSE, rate, weight_decay);
    update_all(net, WM_TABLE, rate * net->table_rate, weight_decay);
}

void wm_net_keep_average(wm_net *net) {
    for (size_t i = 0; i < net->parameters.count; i++) {
        wm_parameter *p = net->parameters.at[i];
        if (p->learning != WM_FIXED)
            p->average = wm_device_alloc(net->backend, size_of(p) * sizeof(float));
    }
}

void wm_net_average(wm_net *net, double share) {
    for (size_t i = 0; i < net->parameters.count; i++) {
        wm_parameter *p = net->parameters.at[i];
        if (!p->average)
            continue;
        wm_matrix average = p->tensor.value;
        average.at = p->average;
        net->backend->activate(average, average, &(wm_unary){.gain = (float)(1 / share - 1)});
        net->backend->combine(average, average, p->tensor.value, WM_ADD);
        net->backend->activate(average, average, &(wm_unary){.gain = (float)share});
    }
}

void wm_net_swap_average(wm_net *net) {
    for (size_t i = 0; i < net->parameters.count; i++) {
        wm_parameter *p = net->parameters.at[i];
        float *average = p->average;
        if (!average)
            continue;
        p->average = p->tensor.value.at;
        p->tensor.value.at = average;
    }
}

typedef void array_mover(const wm_backend *, wm_section *, const char *field, float *,
                         size_t count);

static void save_array(const wm_backend *backend, wm_section *section, const char *field,
                       float *array, size_t count) {
    backend->download(wm_put_new(section, field, WM_F32, count), array, count * sizeof *array);
}

static void restore_array(const wm_backend *backend, wm_section *section, const char *field,
                          float *array, size_t count) {
    const float *values = wm_get_floats(section, field, count);
    if (values)
        backend->upload(array, values, count * sizeof *array);
}

static void move_array(const wm_net *net, wm_section *section, array_mover *move,
                       const char *prefix, const char *name, const char *suffix, float *array,
                       size_t count) {
    g_autofree char *field = g_strconcat(prefix, name, suffix, NULL);
    move(net->backend, section, field, array, count);
}

static void move_arrays(const wm_net *net, wm_section *section, const char *prefix, bool optimiser,
                        array_mover *move) {
    for (size_t i = 0; i < net->parameters.count; i++) {
        const wm_parameter *p = net->parameters.at[i];
        if (p->learning == WM_FIXED)
            continue;
        move_array(net, section, move, prefix, p->name, "", p->tensor.value.at, size_of(p));
        if (optimiser) {
            move_array(net, section, move, prefix, p->name, "/mean", p->mean, size_of(p));
            move_array(net, section, move, prefix, p->name, "/square", p->square, size_of(p));
        }
        if (optimiser && p->average)
            move_array(net, section, move, prefix, p->name, "/average", p->average, size_of(p));
    }
    if (optimiser)
        move_array(net, section, move, prefix, "", "/loss", net->loss, 1);
}

void wm_net_save(const wm_net *net, wm_section *section, const char *prefix, bool optimiser) {
    move_arrays(net, section, prefix, optimiser, save_array);
    g_autofree char *steps = g_strconcat(prefix, "/steps", NULL);
    if (optimiser)
        wm_put_int(section, steps, net->steps);
}

void wm_net_restore(wm_net *net, wm_section *section, const char *prefix, bool optimiser) {
    move_arrays(net, section, prefix, optimiser, restore_array);
    g_autofree char *steps = g_strconcat(prefix, "/steps", NULL);
    if (optimiser)
        net->steps = wm_get_int(section, steps, 0, INT64_MAX / 2);
}

void wm_net_finish(wm_net *net, wm_section *section, const char *prefix) {
    for (size_t i = 0; i < net->parameters.count; i++)
        stop_learning(net->parameters.at[i]);
    for (size_t i = 0; i < net->parameters.count; i++) {
        const wm_parameter *p = net->parameters.at[i];
        move_array(net, section, save_array, prefix, p->name, "", p->tensor.value.at, size_of(p));
        g_autofree char *cols = g_strconcat(prefix, p->name, ".cols", NULL);
        wm_put_int(section, cols, p->tensor.value.cols);
    }
}
