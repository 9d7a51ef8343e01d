#include "base/threads.h"

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* By default an idle thread spins for milliseconds, which starves the thread that it waits for
 * when jobs share CPUs. This many spins still bridge the gaps between the kernels of a step.
 * libgomp reads the variable in its own constructor; it is linked statically so that this one
 * runs first. */
__attribute__((constructor(101))) static void limit_spinning(void) {
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "2000", 0);
}

/* The tightest quota, in CPUs, of this process's cgroup and those above it. */
static double cpu_quota(void) {
    double cpus = INFINITY;
    g_autofree char *groups = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL))
        return cpus;
    char *entry = strstr(groups, "0::/");
    if (!entry)
        return cpus;
    char *group = g_strdelimit(entry + 3, "\n", '\0');
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strconcat("/sys/fs/cgroup", group, "/cpu.max", NULL);
        g_autofree char *limit = NULL;
        if (g_file_get_contents(path, &limit, NULL, NULL) && g_ascii_isdigit(*limit)) {
            char *period;
            double quota = strtod(limit, &period);
            cpus = fmin(cpus, quota / strtod(period, NULL));
        }
    }
    return cpus;
}

void wm_threads_set(int count) {
    omp_set_dynamic(0);
    omp_set_num_threads(count ? count : (int)fmin(omp_get_max_threads(), ceil(cpu_quota())));
}
