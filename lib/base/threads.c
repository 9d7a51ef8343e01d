#include "base/threads.h"

#include "base/progress.h"
#include "base/quota.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>

/* How often an idle thread spins before it sleeps. libgomp's own 300,000 starve the thread that it
 * waits for whenever jobs share CPUs, and even a few thousand then make training four times slower.
 * Yet with the CPUs to itself, it should stay awake from one kernel to the next. */
#define CONTENDED_SPINS 100
enum { UNCONTENDED_SPINS = 10000 };

/* libgomp has no call for this, but its variable is within reach since it is linked statically. */
extern unsigned long long gomp_spin_count_var __attribute__((weak));

static bool user_chose_spins;

/* Before libgomp's own constructor, which reads the environment. */
__attribute__((constructor(101))) static void limit_spinning(void) {
    user_chose_spins = getenv("OMP_WAIT_POLICY") || getenv("GOMP_SPINCOUNT");
    if (!user_chose_spins)
        setenv("GOMP_SPINCOUNT", G_STRINGIFY(CONTENDED_SPINS), 0);
}

void wm_threads_adapt(void) {
    static const double SECONDS_BETWEEN = 0.02,
                        CONTENDED_RATE = 75; /* preemptions a thread-second */
    static double last_time;
    static long last_preemptions;
    double now = wm_seconds();
    struct rusage usage;
    if (user_chose_spins || !&gomp_spin_count_var || now - last_time < SECONDS_BETWEEN ||
        getrusage(RUSAGE_SELF, &usage))
        return;
    double rate = (double)(usage.ru_nivcsw - last_preemptions) / (now - last_time);
    bool contended = !last_time || rate > CONTENDED_RATE * omp_get_max_threads();
    __atomic_store_n(&gomp_spin_count_var, contended ? CONTENDED_SPINS : UNCONTENDED_SPINS,
                     __ATOMIC_RELAXED);
    last_time = now;
    last_preemptions = usage.ru_nivcsw;
}

void wm_threads_set(int count) {
    omp_set_dynamic(0);
    omp_set_num_threads(count ? count : (int)fmin(omp_get_max_threads(), ceil(wm_cpu_quota("/"))));
}
