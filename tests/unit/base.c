/* lib/base: options, sorting, sparse rows, names, random numbers and output files. */
#include "support/testing.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/options.h"
#include "base/output.h"
#include "base/quota.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/sparse.h"
#include "base/threads.h"

#include <ftw.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    bool flag;
    int32_t count;
    wm_ints list;
    double real, duration, distance;
    const char *text;
    wm_texts texts;
    int choice;
    unsigned subset;
} sample;

static const wm_option TABLE[] = {
    {"flag", WM_FLAG, offsetof(sample, flag), NULL, "a flag", .letter = 'f'},
    {"count", WM_INT, offsetof(sample, count), "3", "a count", 1, 10},
    {"list", WM_INTS, offsetof(sample, list), "1,5", "a list", 1},
    {"real", WM_REAL, offsetof(sample, real), "0.5", "a number"},
    {"duration", WM_DURATION, offsetof(sample, duration), "6h", "a duration"},
    {"distance", WM_DISTANCE, offsetof(sample, distance), "2km", "a distance"},
    {"text", WM_TEXT, offsetof(sample, text), NULL, "a path", .unrecorded = true},
    {"texts", WM_TEXTS, offsetof(sample, texts), NULL, "some texts"},
    {"choice", WM_CHOICE, offsetof(sample, choice), NULL, "a choice", .values = "a|b|c"},
    {"subset", WM_SUBSET, offsetof(sample, subset), NULL, "a subset", .values = "a|b|c"},
    {0},
};

TEST(options_start_from_their_presets) {
    sample got = {0};
    assert_true(wm_options_apply(TABLE, &(wm_settings){0}, &got, NULL));
    assert_true(!got.flag && got.count == 3 && got.list.count == 2 && got.list.at[1] == 5);
    assert_true(got.real == 0.5 && got.duration == 6 * 3600 && got.distance == 2000);
    assert_true(!got.text && !got.texts.count && got.choice == -1 && !got.subset);
}

TEST(options_take_the_last_value_and_record_it) {
    const char *pairs[][2] = {
        {"flag", "yes"},     {"count", "4"}, {"count", "10"}, {"text", "x"},   {"duration", "90m"},
        {"distance", "1mi"}, {"texts", "p"}, {"texts", "q"},  {"choice", "c"}, {"subset", "c,a"}};
    g_auto(wm_settings) given = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        wm_settings_add(&given, pairs[i][0], pairs[i][1]);
    sample got = {0};
    assert_true(wm_options_apply(TABLE, &given, &got, NULL));
    assert_true(got.flag && got.count == 10 && got.duration == 5400 && got.distance == 1609.344);
    assert_true(got.texts.count == 2 && got.choice == 2 && got.subset == 5);

    g_auto(wm_settings) record = {0};
    wm_options_record(TABLE, &given, &record);
    assert_string_equal(wm_settings_get(&record, "count"), "10");
    assert_string_equal(wm_settings_get(&record, "real"), "0.5");
    assert_int_equal(wm_settings_find(&record, "texts")->values->len, 2);
    assert_null(wm_settings_get(&record, "text"));
}

TEST(bad_option_values_are_usage_errors_that_name_the_option) {
    const char *pairs[][2] = {
        {"count", "0"},    {"count", "11"},    {"count", "2.5"},
        {"count", "3x"},   {"count", ""},      {"real", "nan"},
        {"real", "inf"},   {"real", "-1"},     {"duration", "6"},
        {"duration", "h"}, {"distance", "5h"}, {"list", "1,,2"},
        {"list", ""},      {"list", "1e10"},   {"list", "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1"},
        {"choice", "a|b"}, {"subset", "a,d"},  {"subset", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_auto(wm_settings) given = {0};
        g_autoptr(GError) error = NULL;
        wm_settings_add(&given, pairs[i][0], pairs[i][1]);
        assert_false(wm_options_apply(TABLE, &given, &(sample){0}, &error));
        assert_int_equal(error->code, WM_ERROR_USAGE);
        assert_non_null(strstr(error->message, pairs[i][0]));
    }
}

TEST(help_shows_ranges_and_defaults) {
    g_autoptr(GString) help = g_string_new(NULL);
    wm_options_describe(TABLE, help);
    assert_non_null(strstr(help->str, "-f, --flag"));
    assert_non_null(strstr(help->str, "a count [1 to 10] (default 3)"));
    assert_non_null(strstr(help->str, "--subset a|b|c,..."));
}

TEST(sorting_is_stable_for_any_size_and_spread_of_keys) {
    const size_t sizes[] = {0, 1, 24, 25, 1024, 1025, 5000, 5 * (size_t)WM_MANY};
    const uint64_t masks[] = {0, 7, 0xff00000000000001U, 0xfff000, 0x80000000000fffffU, UINT64_MAX};
    wm_random random = wm_random_new(1, 0);
    wm_threads_set(3);
    for (size_t c = 0; c < G_N_ELEMENTS(sizes) * G_N_ELEMENTS(masks); c++) {
        size_t count = sizes[c % G_N_ELEMENTS(sizes)];
        g_autofree uint64_t *before = wm_new(uint64_t, count);
        g_autofree int32_t *from = wm_new(int32_t, count);
        for (size_t i = 0; i < count; i++) {
            before[i] = wm_random_bits(&random) & masks[c / G_N_ELEMENTS(sizes)];
            from[i] = (int32_t)i;
        }
        g_autofree uint64_t *keys = wm_copy(before, count, sizeof *before);
        wm_sort_keys(keys, from, count);
        for (size_t i = 0; i < count; i++) {
            assert_true(keys[i] == before[from[i]]);
            assert_true(!i || keys[i - 1] < keys[i] ||
                        (keys[i - 1] == keys[i] && from[i - 1] < from[i]));
        }
        wm_sort_keys(before, NULL, count);
        assert_memory_equal(before, keys, count * sizeof *keys);
    }
}

TEST(keys_of_reals_keep_their_order) {
    const double rising[] = {-INFINITY, -1e300, -1, -1e-320, 0, 1e-320, 1, 1e300, INFINITY};
    for (size_t i = 1; i < G_N_ELEMENTS(rising); i++)
        assert_true(wm_key_of_real(rising[i - 1]) < wm_key_of_real(rising[i]));
    assert_true(wm_key_of_real(-0.0) == wm_key_of_real(0.0));
}

TEST(grouping_keeps_order_and_skips_negative_rows) {
    g_auto(wm_sparse) groups = wm_sparse_group(3, 5, (int32_t[]){2, -1, 0, 2, 0}, NULL, NULL);
    assert_memory_equal(groups.start, ((int32_t[]){0, 2, 2, 4}), 4 * sizeof(int32_t));
    assert_memory_equal(groups.index, ((int32_t[]){2, 4, 0, 3}), 4 * sizeof(int32_t));
}

TEST(threads_group_as_one_does) {
    enum { GROUPS = 1000, COUNT = 3 * WM_MANY };
    static int32_t row[COUNT], start[GROUPS + 1], grouped[COUNT];
    static float weight[COUNT], weights[COUNT];
    wm_random random = wm_random_new(3, 0);
    for (int32_t i = 0; i < COUNT; i++) {
        row[i] = wm_random_below(&random, GROUPS) - 1;
        weight[i] = (float)i;
    }
    wm_sparse_group_into(start, grouped, weights, GROUPS, COUNT, row, NULL, weight);
    wm_threads_set(3);
    g_auto(wm_sparse) shared = wm_sparse_group(GROUPS, COUNT, row, NULL, weight);
    assert_memory_equal(shared.start, start, sizeof start);
    assert_memory_equal(shared.index, grouped, start[GROUPS] * sizeof *grouped);
    assert_memory_equal(shared.weight, weights, start[GROUPS] * sizeof *weights);
}

enum { ROWS = 13, COLUMNS = 7, ENTRIES = 120 };

static void assert_rows_equal(wm_sparse matrix, const float *dense, int32_t columns,
                              int32_t row_step, int32_t column_step) {
    for (int32_t r = 0; r < matrix.rows; r++) {
        int32_t i = matrix.start[r];
        for (int32_t c = 0; c < columns; c++) {
            float wanted = dense[r * row_step + c * column_step];
            if (wanted != 0) {
                assert_true(matrix.index[i] == c && matrix.weight[i] == wanted);
                i++;
            }
        }
        assert_int_equal(i, matrix.start[r + 1]);
    }
}

TEST(counts_and_transposes_match_a_dense_matrix) {
    wm_random random = wm_random_new(2, 0);
    int32_t row[ENTRIES], column[ENTRIES];
    float dense[ROWS * COLUMNS] = {0};
    for (int i = 0; i < ENTRIES; i++) {
        row[i] = wm_random_below(&random, ROWS - 1);
        column[i] = wm_random_below(&random, COLUMNS);
        dense[row[i] * COLUMNS + column[i]]++;
    }
    g_auto(wm_sparse) sum = wm_sparse_count(ROWS, COLUMNS, ENTRIES, row, column);
    g_auto(wm_sparse) turned = wm_sparse_transpose(sum, COLUMNS);
    assert_rows_equal(sum, dense, COLUMNS, COLUMNS, 1);
    assert_rows_equal(turned, dense, ROWS, 1, COLUMNS);
}

TEST(names_match_as_bytes) {
    wm_names some = {4, (const char *[]){"007", "7", "b", "\xe9"}};
    wm_names others = {4, (const char *[]){"", "7", "a", "\xe9"}};
    assert_int_equal(wm_names_find(some, "\xe9"), 3);
    assert_int_equal(wm_names_find(some, "07"), -1);
    assert_int_equal(wm_names_find((wm_names){0}, "7"), -1);
    g_autofree int32_t *match = wm_names_match(some, others);
    assert_memory_equal(match, ((int32_t[]){-1, 1, -1, 3}), 4 * sizeof(int32_t));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED) {
    return remove(path);
}

/* The quota under a root that holds these pairs of a path and its text. */
static double quota_with(const char *const *files) {
    g_autofree char *root = g_dir_make_tmp("waymark-XXXXXX", NULL);
    for (; *files; files += 2) {
        g_autofree char *path = g_build_filename(root, files[0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        assert_true(!g_mkdir_with_parents(folder, 0700) &&
                    g_file_set_contents(path, files[1], -1, NULL));
    }
    double quota = wm_cpu_quota(root);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH), 0);
    return quota;
}

TEST(the_quota_is_the_tightest_of_either_version_of_cgroups) {
    assert_true(quota_with((const char *[]){NULL}) == INFINITY);
    assert_true(quota_with((const char *[]){
                    "proc/self/cgroup", "0::/job/step\n", "sys/fs/cgroup/job/step/cpu.max",
                    "max 100000\n", "sys/fs/cgroup/job/cpu.max", "150000 100000\n",
                    "sys/fs/cgroup/cpu.max", "400000 100000\n", NULL}) == 1.5);
    assert_true(quota_with((const char *[]){
                    "proc/self/cgroup", "5:memory:/a\n4:cpu,cpuacct:/a\n0::/\n",
                    "sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "-1\n",
                    "sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n",
                    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "25000\n",
                    "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000\n", NULL}) == 0.5);
}

TEST(permutations_are_even) {
    wm_random random = wm_random_new(3, 0);
    int seen[3][3] = {0};
    for (int i = 0; i < 6000; i++) {
        int32_t order[3];
        wm_permutation(&random, order, 3);
        assert_int_equal(1 << order[0] | 1 << order[1] | 1 << order[2], 7);
        seen[order[0]][order[1]]++;
    }
    for (int i = 0; i < 9; i++)
        if (i / 3 != i % 3)
            assert_in_range(seen[i / 3][i % 3], 880, 1120);
}

static void assert_file_holds(const char *path, const char *wanted) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, wanted);
}

static void write_over(const char *path, const char *text, bool commit) {
    g_autoptr(wm_output) output = wm_output_open(path, NULL);
    fputs(text, output->file);
    fflush(output->file);
    assert_true(!commit || wm_output_commit(output, NULL));
}

TEST(a_file_appears_whole_or_not_at_all) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "out", NULL);
    g_autofree char *link = g_build_filename(folder, "link", NULL);
    write_over(path, "abandoned", false);
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
    write_over(path, "first", true);
    write_over(path, "abandoned", false);
    assert_file_holds(path, "first");

    assert_true(!chmod(path, 0600) && !symlink(path, link));
    write_over(link, "second", true);
    assert_file_holds(path, "second");
    struct stat status;
    assert_true(!stat(path, &status) && (status.st_mode & 0777) == 0600);
    /* Removing the folder fails if a temporary file was left in it. */
    assert_true(!unlink(link) && !unlink(path) && !rmdir(folder));

    g_autoptr(GError) error = NULL;
    assert_null(wm_output_open(path, &error));
    assert_non_null(strstr(error->message, path));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_start_from_their_presets),
        cmocka_unit_test(options_take_the_last_value_and_record_it),
        cmocka_unit_test(bad_option_values_are_usage_errors_that_name_the_option),
        cmocka_unit_test(help_shows_ranges_and_defaults),
        cmocka_unit_test(sorting_is_stable_for_any_size_and_spread_of_keys),
        cmocka_unit_test(keys_of_reals_keep_their_order),
        cmocka_unit_test(grouping_keeps_order_and_skips_negative_rows),
        cmocka_unit_test(threads_group_as_one_does),
        cmocka_unit_test(counts_and_transposes_match_a_dense_matrix),
        cmocka_unit_test(the_quota_is_the_tightest_of_either_version_of_cgroups),
        cmocka_unit_test(names_match_as_bytes),
        cmocka_unit_test(permutations_are_even),
        cmocka_unit_test(a_file_appears_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
