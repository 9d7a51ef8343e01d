/* A network: its parameters, and the gradient tape of the pass under way.
 *
 *   wm_net_begin(net, true);
 *   ... the operations of nn/ops.h, ending in one or more losses ...
 *   wm_net_step(net, rate, weight_decay);
 *
 * The net owns every tensor. Parameters last as long as it does; all else lasts until the next
 * wm_net_begin, in memory that is reused, so that once it has grown a step allocates nothing. */
#pragma once

#include "base/random.h"
#include "kernel/device.h"
#include "stream/section.h"

typedef struct wm_net wm_net;

typedef struct {
    wm_net *net;
    wm_matrix value;
    /* The rest is the tape's. */
    wm_matrix grad;
    bool learns;    /* it is a parameter, or depends on one */
    bool owns_grad; /* no other tensor shares `grad`, so it may be changed in place */
    struct wm_parameter *parameter;
} wm_tensor;

/* A net whose parameters start as their wm_init says. */
wm_net *wm_net_new(const wm_backend *backend, uint64_t seed);

/* A net for scoring, whose parameters come from the fields that wm_net_finish wrote, so that one
 * function can declare them for both. It borrows the section. Check the section after declaring and
 * before any pass. */
wm_net *wm_net_load(const wm_backend *backend, wm_section *section, const char *prefix);

void wm_net_free(wm_net *net);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_net, wm_net_free)

const wm_backend *wm_net_backend(const wm_net *net);
uint64_t wm_net_seed(const wm_net *net);

/* Parameters */

typedef struct {
    enum { WM_CONSTANT, WM_UNIFORM, WM_NORMAL, WM_GIVEN } kind;
    float scale; /* the constant, the bound, the deviation, or a factor for `values` */
    const float *values;
} wm_init;

#define wm_init_constant(value) ((wm_init){WM_CONSTANT, (float)(value), NULL})
#define wm_init_uniform(bound) ((wm_init){WM_UNIFORM, (float)(bound), NULL})
#define wm_init_normal(deviation) ((wm_init){WM_NORMAL, (float)(deviation), NULL})
#define wm_init_given(values, factor) ((wm_init){WM_GIVEN, (float)(factor), values})

typedef enum {
    WM_DENSE, /* every step updates all of it */
    WM_TABLE, /* a step updates only the rows that it touched */
    WM_FIXED  /* saved with the rest, and never updated */
} wm_learning;

wm_tensor *wm_weight(wm_net *net, const char *name, int32_t rows, int32_t cols, wm_init init,
                     wm_learning learning);

/* An embedding's row has few chances to learn, so it may learn at a multiple of the rate; at
 * first 1. */
void wm_net_set_table_rate(wm_net *net, double factor);

/* A running average of the parameters declared so far, from zeros. Without the first call, the
 * others do nothing. They move it a `share` of the way, and exchange it with the parameters. */
void wm_net_keep_average(wm_net *net);
void wm_net_average(wm_net *net, double share);
void wm_net_swap_average(wm_net *net);

/* Adds each parameter that learns as a field, named `prefix` and then its name; and with
 * `optimiser`, what training needs to go on exactly as if it had not stopped. */
void wm_net_save(const wm_net *net, wm_section *section, const char *prefix, bool optimiser);

/* The reverse, into a net with the same parameters. Check the section afterwards. */
void wm_net_restore(wm_net *net, wm_section *section, const char *prefix, bool optimiser);

/* Ends training, frees what only that needed, and adds every parameter for wm_net_load. */
void wm_net_finish(wm_net *net, wm_section *section, const char *prefix);

/* Passes */

/* Without `training` there is no dropout and no tape. */
void wm_net_begin(wm_net *net, bool training);

/* Sends the losses' gradients back to the parameters. */
void wm_net_backward(wm_net *net);

/* wm_net_backward, then one step of Adam. */
void wm_net_step(wm_net *net, double rate, double weight_decay);

/* The sum of the losses since the last call. It waits for the device. */
double wm_net_take_loss(wm_net *net);

/* Random numbers for this pass, set by the seed and the number of steps taken. */
wm_random *wm_net_random(wm_net *net);

/* Host memory for this pass, such as lists of rows. It is not zeroed. */
void *wm_net_scratch(wm_net *net, size_t count, size_t size);
#define wm_scratch(net, type, count) ((type *)wm_net_scratch(net, count, sizeof(type)))

/* Device memory for this pass, with a copy of `host` if that is not NULL. */
void *wm_net_place(wm_net *net, const void *host, size_t bytes);
wm_sparse wm_net_place_sparse(wm_net *net, wm_sparse host);

/* Copies a tensor's [rows x cols] values to the host. It waits for the device. */
void wm_read(const wm_tensor *x, float *host);
