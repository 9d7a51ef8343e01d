/* A net's life and its passes. */
#include "nn/tape.h"

wm_net *wm_net_new(const wm_backend *backend, uint64_t seed) {
    wm_net *net = wm_new(wm_net, 1);
    net->backend = net->device.backend = backend;
    net->host.backend = wm_cpu_backend();
    net->seed = seed;
    net->table_rate = 1;
    net->loss = wm_device_alloc(backend, sizeof *net->loss);
    return net;
}

wm_net *wm_net_load(const wm_backend *backend, wm_section *section, const char *prefix) {
    wm_net *net = wm_net_new(backend, 0);
    net->source = section;
    net->source_prefix = g_strdup(prefix);
    return net;
}

void wm_net_free(wm_net *net) {
    if (!net)
        return;
    for (size_t i = 0; i < net->parameters.count; i++)
        wm_parameter_free(net->parameters.at[i]);
    net->backend->release(net->loss);
    wm_arena_clear(&net->host);
    wm_arena_clear(&net->device);
    free(net->parameters.at);
    free(net->tape.at);
    free(net->place_of.at);
    g_free(net->source_prefix);
    free(net);
}

const wm_backend *wm_net_backend(const wm_net *net) {
    return net->backend;
}

uint64_t wm_net_seed(const wm_net *net) {
    return net->seed;
}

void wm_net_set_table_rate(wm_net *net, double factor) {
    net->table_rate = factor;
}

void wm_net_begin(wm_net *net, bool training) {
    wm_threads_adapt();
    net->training = training;
    net->random = wm_random_new(net->seed, net->steps);
    net->tape.count = 0;
    wm_arena_reset(&net->host);
    wm_arena_reset(&net->device);
}

void wm_net_backward(wm_net *net) {
    while (net->tape.count > 0) {
        wm_tape_entry entry = net->tape.at[--net->tape.count];
        if (entry.out->grad.at)
            entry.backward(entry.saved, entry.out);
    }
}

void wm_net_step(wm_net *net, double rate, double weight_decay) {
    wm_net_backward(net);
    net->steps++;
    wm_parameters_update(net, rate, weight_decay);
}

double wm_net_take_loss(wm_net *net) {
    float loss = NAN;
    net->backend->download(&loss, net->loss, sizeof loss);
    net->backend->fill((wm_matrix){net->loss, 1, 1, 1}, 0);
    return loss;
}

wm_random *wm_net_random(wm_net *net) {
    return &net->random;
}

void *wm_net_scratch(wm_net *net, size_t count, size_t size) {
    return wm_arena_take(&net->host, count * size);
}

void *wm_net_place(wm_net *net, const void *host, size_t bytes) {
    void *placed = wm_arena_take(&net->device, bytes);
    if (host && bytes)
        net->backend->upload(placed, host, bytes);
    return placed;
}

wm_sparse wm_net_place_sparse(wm_net *net, wm_sparse host) {
    int32_t first = host.start[0], entries = host.start[host.rows] - first;
    int32_t *start = wm_scratch(net, int32_t, (size_t)host.rows + 1);
    for (int32_t r = 0; r <= host.rows; r++)
        start[r] = host.start[r] - first;
    return (wm_sparse){host.rows, wm_place_ints(net, start, (size_t)host.rows + 1),
                       wm_place_ints(net, entries ? host.index + first : NULL, entries),
                       host.weight ? wm_net_place(net, host.weight + first, entries * sizeof(float))
                                   : NULL};
}

void wm_read(const wm_tensor *x, float *host) {
    x->net->backend->download(host, x->value.at, sizeof(float) * x->value.rows * x->value.cols);
}
