#include "base/threads.h"

#include "base/quota.h"

#include <math.h>
#include <stdlib.h>

/* By default an idle thread spins for milliseconds, which starves the thread that it waits for
 * when jobs share CPUs. This many spins still bridge the gaps between the kernels of a step.
 * libgomp reads the variable in its own constructor; it is linked statically so that this one
 * runs first. */
__attribute__((constructor(101))) static void limit_spinning(void) {
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "2000", 0);
}

void wm_threads_set(int count) {
    omp_set_dynamic(0);
    omp_set_num_threads(count ? count : (int)fmin(omp_get_max_threads(), ceil(wm_cpu_quota("/"))));
}
