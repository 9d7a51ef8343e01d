/* Graph sections, and the factorisation against matrices whose eigenpairs are known.
 * tests/cli/cooc-mf.bats compares the whole tool with a dense eigendecomposition. */
#include "support/testing.h"

#include "graph/eigen.h"
#include "graph/graph.h"

/* Edges 1 -> 0 of weight 3, 0 -> 1 and 2 -> 1. */
static const int32_t START[] = {0, 1, 3, 3}, SOURCES[] = {1, 0, 2};
static const float WEIGHTS[] = {3, 1, 1};

TEST(normalising_adds_loops_and_scales_by_row_sums) {
    g_auto(wm_sparse) got = wm_graph_normalised(&(wm_graph){.edges = {3, START, SOURCES, WEIGHTS}});
    const int32_t start[] = {0, 2, 5, 6}, index[] = {0, 1, 0, 1, 2, 2};
    const double weight[] = {1 / 4.0, 3 / sqrt(12), 1 / sqrt(12), 1 / 3.0, 1 / sqrt(3), 1};
    assert_memory_equal(got.start, start, sizeof start);
    assert_memory_equal(got.index, index, sizeof index);
    for (int i = 0; i < 6; i++)
        assert_true(fabs(got.weight[i] - weight[i]) < 1e-6);
}

static bool opens(const int32_t *sources, const float *weights) {
    g_autoptr(wm_section) section = wm_section_new(WM_GRAPH, "mkgraph");
    wm_put_int(section, "kinds", WM_DIFFUSION_EDGES);
    wm_put_sparse(section, "edges", (wm_sparse){3, START, sources, weights});
    return wm_graph_open(section, NULL, &(wm_graph){0}, NULL);
}

TEST(malformed_graphs_are_refused) {
    assert_true(opens(SOURCES, WEIGHTS));
    assert_false(opens(SOURCES, NULL));
    assert_false(opens(SOURCES, (float[]){3, -1, 1}));
    assert_false(opens((int32_t[]){0, 0, 2}, WEIGHTS));
    assert_false(opens((int32_t[]){1, 2, 0}, WEIGHTS));
    assert_false(opens((int32_t[]){1, 0, 3}, WEIGHTS));
}

enum { SIZE = 64 };

/* The columns of a Hadamard matrix are orthonormal. */
static double hadamard(int row, int column) {
    return (__builtin_parity(row & column) ? -1 : 1) / sqrt(SIZE);
}

static wm_sparse scaled_hadamard(const double *column_scale) {
    int32_t row[SIZE * SIZE], column[SIZE * SIZE];
    float weight[SIZE * SIZE];
    for (int i = 0; i < SIZE * SIZE; i++) {
        row[i] = i / SIZE;
        column[i] = i % SIZE;
        weight[i] =
            (float)(hadamard(row[i], column[i]) * (column_scale ? column_scale[column[i]] : 1));
    }
    return wm_sparse_group(SIZE, SIZE * SIZE, row, column, weight);
}

/* E E' must be the matrix with the eigenvalues `kept`. */
static void check_factor(const double *values, const double *kept, int32_t rank, double tolerance) {
    wm_random random = wm_random_new(1, 0);
    wm_symmetric matrix = {scaled_hadamard(values), scaled_hadamard(NULL), true};
    g_autofree float *factor = wm_factorise(wm_cpu_backend(), &matrix, rank, 6, random, NULL);
    assert_non_null(factor);
    for (int a = 0; a < SIZE; a++)
        for (int b = 0; b < SIZE; b++) {
            double error = 0;
            for (int c = 0; c < rank; c++)
                error += (double)factor[a * rank + c] * factor[b * rank + c];
            for (int c = 0; c < SIZE; c++)
                error -= kept[c] * hadamard(a, c) * hadamard(b, c);
            assert_true(fabs(error) < tolerance);
        }
}

TEST(the_largest_eigenvalues_win_over_the_largest_in_size) {
    double values[SIZE] = {-90, 40, -70, 30, -60, 20, 10};
    for (int c = 7; c < SIZE; c++)
        values[c] = (c % 2 ? 20.0 : -20.0) / c;
    check_factor(values, (double[SIZE]){0, 40, 0, 30, 0, 20}, 3, 1e-3);
}

TEST(a_dominant_eigenvalue_does_not_drown_the_rest) {
    const double values[SIZE] = {2e4, 6, 5, 4};
    check_factor(values, values, 4, 5e-3);
}

TEST(columns_past_the_positive_eigenvalues_are_zero) {
    check_factor((double[SIZE]){5, -2}, (double[SIZE]){5}, 8, 1e-4);
    check_factor((double[SIZE]){5, -2}, (double[SIZE]){5}, SIZE + 5, 1e-4);
    check_factor((double[SIZE]){0}, (double[SIZE]){0}, 3, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalising_adds_loops_and_scales_by_row_sums),
        cmocka_unit_test(malformed_graphs_are_refused),
        cmocka_unit_test(the_largest_eigenvalues_win_over_the_largest_in_size),
        cmocka_unit_test(a_dominant_eigenvalue_does_not_drown_the_rest),
        cmocka_unit_test(columns_past_the_positive_eigenvalues_are_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
