/* Every kernel of every back end at hand, against the references in tests/kernel.
 *
 *   kernels [cpu | emulated | cuda [PATTERN]]
 *
 * A back end that is named must be there. The pattern chooses tests, as in 'test_s*'. */
#include <stdio.h>

#include "base/threads.h"
#include "kernel/cases.h"
#include "kernel/device.h"
#include "kernel/plugin.h"
#include "kernel/rig.h"

static int end_case(void **state __attribute__((unused))) {
    rig_end();
    return 0;
}

#define ENTRY(name) cmocka_unit_test_teardown(name, end_case),

static int test_backend(const char *title, const wm_backend *tested, bool tf32) {
    const struct CMUnitTest tests[] = {KERNEL_TESTS(ENTRY)};
    printf("# %s\n", title);
    rig_use(tested, tf32);
    return cmocka_run_group_tests_name(title, tests, NULL, NULL);
}

/* The widest build also runs on an odd number of threads. */
static int test_cpu(void) {
    int failures = 0;
    wm_threads_set(1);
    for (const wm_backend *const *build = wm_cpu_backends(); *build; build++)
        failures += test_backend((*build)->name, *build, false);
    wm_threads_set(3);
    return failures + test_backend("cpu on three threads", wm_cpu_backend(), false);
}

/* Its memory is small, so that the larger output layers take several tiles. */
static const wm_backend *emulated_backend(GError **error) {
    g_setenv("WAYMARK_EMULATED_MEGABYTES", "24", false);
    return wm_plugin_backend("../emulated/lib/waymark/cuda.so", error);
}

TEST(test_gpu) {
    skip();
}

/* NVIDIA_TF32_OVERRIDE=0 makes cuBLAS exact, so that the tight tolerance holds throughout. */
static int test_plugin(const char *title, const wm_backend *tested, GError **error, bool required) {
    if (tested)
        return test_backend(title, tested, g_strcmp0(g_getenv("NVIDIA_TF32_OVERRIDE"), "0") != 0);
    printf("# %s\n", (*error)->message);
    g_clear_error(error);
    const struct CMUnitTest skipped[] = {cmocka_unit_test(test_gpu)};
    return required ? 1 : cmocka_run_group_tests_name(title, skipped, NULL, NULL);
}

int main(int argc, char **argv) {
    bool all = argc == 1;
    if (!all && !g_strv_contains((const char *[]){"cpu", "emulated", "cuda", NULL}, argv[1])) {
        fprintf(stderr, "usage: %s [cpu | emulated | cuda [PATTERN]]\n", argv[0]);
        return 2;
    }
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    if (all)
        g_setenv("NVIDIA_TF32_OVERRIDE", "0", false);

    GError *error = NULL;
    int failures = 0;
    if (all || g_str_equal(argv[1], "cpu"))
        failures += test_cpu();
    if (all || g_str_equal(argv[1], "emulated"))
        failures += test_plugin("emulated cuda", emulated_backend(&error), &error, true);
    if (all || g_str_equal(argv[1], "cuda"))
        failures += test_plugin("cuda", wm_cuda_backend(&error), &error, !all);
    return failures > 0;
}
