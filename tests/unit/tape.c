/* Every operation's gradient, against finite differences. */
#include "nn/classifier.h"
#include "support/gradients.h"
#include "support/testing.h"

enum { ROWS = 7, DIM = 6, CLASSES = 21 };
static const int32_t START[] = {0, 3, 3, ROWS}; /* three sequences, one of them empty */
static const int32_t TRUTH[ROWS] = {0, 20, 5, 5, 13, 2, 9};

/* Parameters are made when first asked for, so that each case has only those that it uses. */
typedef struct {
    wm_net *net;
    GHashTable *made;
    wm_tensor *(*operation)(void);
} fixture;
static fixture now;

static wm_tensor *parameter(const char *name, int32_t rows, int32_t cols) {
    if (!g_hash_table_contains(now.made, name))
        g_hash_table_insert(now.made, (char *)name,
                            wm_weight(now.net, name, rows, cols, wm_init_normal(0.7), WM_TABLE));
    return g_hash_table_lookup(now.made, name);
}

/* Through an operation, since gradients reach a parameter and a result by different ways. */
static wm_tensor *input(const char *name, int32_t cols) {
    return wm_scale(parameter(name, ROWS, cols), 1);
}

#define X input("x", DIM)
#define Y input("y", DIM)
#define Z input("z", DIM)

/* Ends in a loss that weighs each element of the result differently. */
static void pass(void *unused G_GNUC_UNUSED) {
    wm_tensor *result = now.operation();
    if (!result)
        return;
    wm_matrix shape = result->value;
    float *weights = wm_scratch(now.net, float, (size_t)shape.rows *shape.cols);
    for (int32_t i = 0; i < shape.rows * shape.cols; i++)
        weights[i] = sinf((float)i * 1.7F + 1);
    wm_logistic_loss(wm_dot(result, wm_input(now.net, shape.rows, shape.cols, weights)), true, 0.5);
}

static void check(void **state) {
    g_autoptr(wm_net) net = wm_net_new(wm_cpu_backend(), 3);
    g_autoptr(GHashTable) made = g_hash_table_new(g_str_hash, g_str_equal);
    now = (fixture){net, made, *(wm_tensor * (**)(void)) * state};
    assert_gradients(net, pass, NULL);
}

static wm_tensor *recurrent(wm_cell_kind cell, wm_tensor *time_gate) {
    static const int32_t order[ROWS] = {2, 1, 0, 3, 5, 4, 6};
    int32_t sums = wm_gate_count(cell) * DIM;
    return wm_recur(cell, input("sums", sums), parameter("recurrent", sums, DIM), time_gate,
                    (wm_sparse){3, START, order});
}

static wm_tensor *fused(wm_tensor *gate) {
    return wm_fuse(X, Y, gate, parameter("gain", 1, DIM), parameter("shift", 1, DIM));
}

static const wm_sparse LINKS = {ROWS, (const int32_t[]){0, 2, 3, 3, 4, 5, 6, 7},
                                (const int32_t[]){0, 3, 6, 0, 5, 4, 1},
                                (const float[]){2, -1, 0.5F, -1, 3, 3, 0.5F}};

static wm_tensor *classified(bool shared, int32_t draws, wm_targets targets) {
    static const int32_t frequency[CLASSES] = {9, 0, 4, 50};
    wm_classifier layer = {parameter("weight", CLASSES, DIM), parameter("bias", CLASSES, 1)};
    wm_features features = {X, .group = (const int32_t[ROWS]){0, 0, 2, 1, 1, 1, 2}};
    if (shared) {
        layer.shared_weight = parameter("shared-weight", CLASSES, 4);
        features.shared = wm_tanh(parameter("shared", 3, 4));
    }
    wm_sampler sampler = wm_sampler_new(frequency, CLASSES, draws);
    targets.truth = TRUTH;
    targets.scale = 0.2;
    wm_classifier_loss(layer, features, targets, &sampler);
    wm_sampler_clear(&sampler);
    return NULL;
}

static const wm_targets BARRED = {.barred = {(const int32_t[ROWS]){0, 0, 0, 1, 0, 0, 2},
                                             (const int32_t[ROWS]){0, 1, 2, 3, 3, 1, 3},
                                             (const int32_t[]){3, 0, 17}},
                                  .barred_count = 3};

static wm_tensor *list_loss(void) {
    wm_list_loss(input("score", 1), START, 3, (const float[ROWS]){0, 1, 0, 2, 0, 0.5F, 0}, 0.3);
    return NULL;
}

static wm_tensor *logistic_loss(void) {
    wm_logistic_loss(input("score", 1), false, 2);
    return NULL;
}

static wm_tensor *propagated(wm_tensor *x) {
    return wm_propagate(wm_some_rows(x->net, LINKS, (const int32_t[]){3, 0, 2, 1, 0}, 5, NULL), x);
}

/* Sums share one gradient among their terms, which a later change in place must not spoil. */
static wm_tensor *reused(void) {
    wm_tensor *x = X, *y = Y, *sum = wm_add(wm_tanh(x), y);
    wm_tensor *joined = wm_add(wm_join(sum, x), wm_join(wm_add(y, y), wm_sigmoid(sum)));
    return wm_join(joined, wm_project(x, parameter("weight", 3, DIM), NULL));
}

// clang-format off
#define OPERATIONS(CASE)                                                                           \
    CASE(relu, wm_relu(X))                                                                         \
    CASE(prelu, wm_prelu(X, parameter("slope", 1, 1)))                                             \
    CASE(sigmoid, wm_sigmoid(X))                                                                   \
    CASE(tanh, wm_tanh(X))                                                                         \
    CASE(gelu, wm_gelu(X))                                                                         \
    CASE(scale, wm_scale(X, -1.5))                                                                 \
    CASE(dropout, wm_dropout(X, 0.4))                                                              \
    CASE(add, wm_add(X, parameter("y", ROWS, DIM)))                                                \
    CASE(multiply, wm_multiply(X, Y))                                                              \
    CASE(project, wm_project(X, parameter("weight", 5, DIM), parameter("bias", 5, 1)))             \
    CASE(project_on_result, wm_project(X, wm_mean(Y), NULL))                                       \
    CASE(dot, wm_dot(X, Y))                                                                        \
    CASE(mean, wm_mean(X))                                                                         \
    CASE(gather, wm_gather(X, (const int32_t[]){4, -1, 4, 0, 6}, 5))                               \
    CASE(look_up, wm_gather(parameter("table", 9, DIM), (const int32_t[]){8, 8, 1}, 3))            \
    CASE(propagate, propagated(X))                                                                 \
    CASE(join, wm_join(X, input("y", 2)))                                                          \
    CASE(lstm, recurrent(WM_LSTM, NULL))                                                           \
    CASE(gru, recurrent(WM_GRU, NULL))                                                             \
    CASE(timed_gru, recurrent(WM_GRU, wm_sigmoid(X)))                                              \
    CASE(attend, wm_attend(X, Y, Z, 2, START, 3))                                                  \
    CASE(pool, wm_pool(input("score", 1), X, START, 3))                                            \
    CASE(gated_fusion, fused(Z))                                                                   \
    CASE(summed_fusion, fused(NULL))                                                               \
    CASE(softmax_loss, classified(false, 0, BARRED))                                               \
    CASE(binary_loss, classified(true, 0, (wm_targets){.binary = true}))                           \
    CASE(sampled_loss, classified(true, 5, BARRED))                                                \
    CASE(list_loss, list_loss())                                                                   \
    CASE(logistic_loss, logistic_loss())                                                           \
    CASE(reused, reused())

#define DEFINE(name, expression)                                                                   \
    static wm_tensor *run_##name(void) { return expression; }                                      \
    static wm_tensor *(*case_##name)(void) = run_##name;
#define LIST(name, expression) {#name, check, NULL, NULL, &case_##name},
// clang-format on

OPERATIONS(DEFINE)

int main(void) {
    const struct CMUnitTest tests[] = {OPERATIONS(LIST)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
