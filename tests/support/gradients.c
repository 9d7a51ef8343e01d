#include "support/gradients.h"

#include "nn/tape.h"
#include "support/testing.h"

enum { DIRECTIONS = 4 };
static const double TOLERANCE = 0.02, ROUNDING = 4e-7;

typedef struct {
    wm_net *net;
    void (*pass)(void *context);
    void *context;
} subject;

/* No step is taken, so every pass has the same dropout and the same sampled classes. */
static double loss_of(subject s) {
    wm_net_begin(s.net, true);
    s.pass(s.context);
    return wm_net_take_loss(s.net);
}

static double loss_moved(subject s, float *values, const double *direction, size_t count,
                         double distance) {
    g_autofree float *original = wm_copy(values, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] += (float)(distance * direction[i]);
    double loss = loss_of(s);
    memcpy(values, original, count * sizeof *values);
    return loss;
}

/* A long nudge can cross a ReLU's corner and a short one drowns in rounding, so either may do. */
static void check_direction(subject s, const wm_parameter *p, const float *grad, double *direction,
                            size_t count) {
    double length = 0, expected = 0, measured = 0;
    for (size_t i = 0; i < count; i++)
        length = hypot(length, direction[i]);
    for (size_t i = 0; i < count; i++)
        expected += grad[i] * (direction[i] /= length);
    const double nudges[] = {0.02, 0.004};
    for (size_t n = 0; n < G_N_ELEMENTS(nudges); n++) {
        double above = loss_moved(s, p->tensor.value.at, direction, count, nudges[n]);
        double below = loss_moved(s, p->tensor.value.at, direction, count, -nudges[n]);
        measured = (above - below) / (2 * nudges[n]);
        if (fabs(measured - expected) <= TOLERANCE * fabs(expected) + ROUNDING * above / nudges[n])
            return;
    }
    fail_msg("%s: the tape gives a slope of %g, and differences give %g", p->name, expected,
             measured);
}

static void check_parameter(subject s, const wm_parameter *p, const float *grad, size_t count) {
    wm_random random = wm_random_new(1, count);
    g_autofree double *direction = wm_new(double, count);
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= grad[i] != 0;
    if (!any)
        fail_msg("%s has no gradient", p->name);
    for (int d = 0; d < DIRECTIONS; d++) {
        for (size_t i = 0; i < count; i++)
            direction[i] = d == 0 ? grad[i] : wm_random_normal(&random);
        check_direction(s, p, grad, direction, count);
    }
}

static float *whole_gradient(const wm_parameter *p) {
    wm_matrix grad = p->tensor.grad;
    float *whole = wm_new(float, (size_t)grad.rows *grad.cols);
    for (int32_t r = 0; r < (p->touched.count ? (int32_t)p->touched.count : grad.rows); r++)
        memcpy(whole + (size_t)(p->touched.count ? p->touched.at[r] : r) * grad.cols,
               wm_row(grad, r), grad.cols * sizeof *whole);
    return whole;
}

void assert_gradients(wm_net *net, void (*pass)(void *context), void *context) {
    subject s = {net, pass, context};
    assert_true(isfinite(loss_of(s)));
    wm_net_backward(net);
    /* Later passes add to the gradients of output layers. */
    g_autoptr(GPtrArray) grads = g_ptr_array_new_with_free_func(free);
    for (size_t i = 0; i < net->parameters.count; i++)
        g_ptr_array_add(grads, whole_gradient(net->parameters.at[i]));
    for (size_t i = 0; i < net->parameters.count; i++) {
        const wm_parameter *p = net->parameters.at[i];
        if (p->learning != WM_FIXED)
            check_parameter(s, p, grads->pdata[i],
                            (size_t)p->tensor.grad.rows * p->tensor.grad.cols);
    }
}
