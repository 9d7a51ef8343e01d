/* Adam, the sampled softmax, and what a training step may not do. */
#include "nn/classifier.h"
#include "support/testing.h"

enum { CLASSES = 200, DIM = 8, ROWS = 4 };
static const int32_t PICKED[ROWS] = {7, 150, 7, 3}, TRUTH[ROWS] = {1, 2, 199, 2};

typedef struct {
    wm_net *net;
    wm_tensor *table;
    wm_classifier output;
    wm_sampler sampler;
} model;

static model model_new(const wm_backend *backend, int32_t draws) {
    int32_t frequency[CLASSES];
    for (int32_t c = 0; c < CLASSES; c++)
        frequency[c] = 3000 / (c + 1);
    model m = {wm_net_new(backend, 1), .sampler = wm_sampler_new(frequency, CLASSES, draws)};
    m.table = wm_weight(m.net, "table", CLASSES, DIM, wm_init_normal(1), WM_TABLE);
    m.output = wm_classifier_new(m.net, "output", DIM, 0, frequency, CLASSES);
    return m;
}

static void model_clear(model *m) {
    wm_net_free(m->net);
    wm_sampler_clear(&m->sampler);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(model, model_clear)

static void step(const model *m, const int32_t *picked, int32_t rows, double rate) {
    wm_net_begin(m->net, true);
    wm_features features = {wm_gather(m->table, picked, rows)};
    wm_classifier_loss(m->output, features, (wm_targets){TRUTH, .scale = 1}, &m->sampler);
    wm_net_step(m->net, rate, 0);
}

static int32_t rows_changed(const wm_tensor *x, const float *before) {
    int32_t changed = 0;
    for (int32_t r = 0; r < x->value.rows; r++)
        changed += *wm_row(x->value, r) != before[(size_t)r * x->value.cols];
    return changed;
}

TEST(adam_first_moves_each_weight_by_the_rate) {
    g_auto(model) m = model_new(wm_cpu_backend(), 0);
    float before = *wm_row(m.table->value, 7);
    step(&m, PICKED, ROWS, 0.01);
    assert_within(fabsf(*wm_row(m.table->value, 7) - before), 0.01, 1e-5);
}

TEST(a_step_updates_only_the_rows_that_it_touched) {
    g_auto(model) m = model_new(wm_cpu_backend(), 10);
    float table[CLASSES * DIM], output[CLASSES * DIM];
    step(&m, PICKED, ROWS, 0.01); /* these rows now have momentum */
    wm_read(m.table, table);
    wm_read(m.output.weight, output);
    step(&m, (const int32_t[]){9, 10}, 2, 0.01);
    assert_int_equal(rows_changed(m.table, table), 2);
    assert_in_range(rows_changed(m.output.weight, output), 8, 12);
}

/* One row's loss is the log of the denominator less a fixed logit. */
TEST(the_sampled_denominator_is_unbiased) {
    enum { STEPS = 2000 };
    g_auto(model) full = model_new(wm_cpu_backend(), 0);
    g_auto(model) sampled = model_new(wm_cpu_backend(), 20);
    step(&full, PICKED, 1, 0);
    double exact = exp(wm_net_take_loss(full.net)), mean = 0, least = INFINITY;
    for (int i = 0; i < STEPS; i++) {
        step(&sampled, PICKED, 1, 0);
        double estimate = exp(wm_net_take_loss(sampled.net));
        mean += estimate / STEPS;
        least = fmin(least, estimate);
    }
    assert_within(mean / exact, 1, 0.02);
    assert_true(least < 0.95 * exact);
}

static int allocations, downloads;

static void *counted_allocate(size_t bytes) {
    allocations++;
    return wm_cpu_backend()->allocate(bytes);
}

static void counted_download(void *to, const void *from, size_t bytes) {
    downloads++;
    wm_cpu_backend()->download(to, from, bytes);
}

TEST(a_step_allocates_nothing_and_reads_nothing_back) {
    wm_backend counting = *wm_cpu_backend();
    counting.allocate = counted_allocate;
    counting.download = counted_download;
    g_auto(model) m = model_new(&counting, 20);
    step(&m, PICKED, ROWS, 0.01);
    assert_true(allocations > 0);
    allocations = downloads = 0;
    for (int i = 0; i < 200; i++)
        step(&m, PICKED, 1 + i % ROWS, 0.01);
    assert_int_equal(allocations, 0);
    assert_int_equal(downloads, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adam_first_moves_each_weight_by_the_rate),
        cmocka_unit_test(a_step_updates_only_the_rows_that_it_touched),
        cmocka_unit_test(the_sampled_denominator_is_unbiased),
        cmocka_unit_test(a_step_allocates_nothing_and_reads_nothing_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
