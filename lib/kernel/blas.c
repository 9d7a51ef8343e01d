#include "kernel/blas.h"

#include "base/memory.h"

#include <sched.h>

/* As it loads, OpenBLAS starts a spinning thread with a large buffer for each CPU that it may use.
 * We divide the work ourselves, so it is shown one CPU until the libraries have loaded. */
static cpu_set_t allowed_cpus;

static void hide_cpus(void) {
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    if (!sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus))
        sched_setaffinity(0, sizeof one, &one);
}

__attribute__((used, section(".preinit_array"))) static void (*const FIRST)(void) = hide_cpus;

__attribute__((constructor(101))) static void show_cpus(void) {
    sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
}

extern void *blas_memory_alloc(int position);
extern void blas_memory_free(void *buffer);

/* OpenBLAS retries for ever if it cannot map a thread's buffer, as under a memory cap. So each is
 * mapped now, once there is known to be room; OpenBLAS keeps them. */
void wm_blas_claim_buffers(void) {
    enum { BUFFER_BYTES = 129 << 20 };
#pragma omp parallel
    {
        void *buffer;
#pragma omp critical
        {
            void *volatile room = wm_alloc(BUFFER_BYTES, 1);
            free(room);
            buffer = blas_memory_alloc(0);
        }
#pragma omp barrier
        blas_memory_free(buffer);
    }
}
