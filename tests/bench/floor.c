/* Prints what this machine can do on all its threads: GFLOP/s of sgemm, GB/s of copying, and the
 * nanoseconds that a cache line takes from one core to another. */
#include "base/memory.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 768, CELLS = SIDE * SIDE, COPIED = 1 << 27, TRIES = 40 };

static void multiply(float *own) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, own, SIDE,
                own + CELLS, SIDE, 0, own + (size_t)2 * CELLS, SIDE);
}

static void copy(float *own) {
    memcpy(own, own + COPIED / sizeof *own, COPIED);
}

/* Billions of units a second, at best, with every thread working on memory of its own. */
static double rate(void (*work)(float *own), double units) {
    double best = INFINITY;
#pragma omp parallel
    {
        size_t count = (size_t)2 * COPIED / sizeof(float);
        g_autofree float *own = wm_alloc(count, sizeof *own);
        for (size_t i = 0; i < count; i++)
            own[i] = 1;
        for (int i = 0; i < TRIES; i++) {
#pragma omp barrier
            double start = omp_get_wtime();
            work(own);
#pragma omp barrier
#pragma omp master
            best = fmin(best, omp_get_wtime() - start);
        }
    }
    return omp_get_max_threads() * units / best / 1e9;
}

/* This is what threads pay each time they meet. It is 0 with one thread or one processor. */
static double handover_nanoseconds(void) {
    enum { TURNS = 100000 };
    static atomic_int turn;
    if (omp_get_max_threads() < 2 || omp_get_num_procs() < 2)
        return 0;
    double start = omp_get_wtime();
#pragma omp parallel num_threads(2)
    for (int own = omp_get_thread_num(); own < TURNS; own += omp_get_num_threads()) {
        while (atomic_load(&turn) != own)
            continue;
        atomic_store_explicit(&turn, own + 1, memory_order_release);
    }
    return (omp_get_wtime() - start) / TURNS * 1e9;
}

int main(void) {
    openblas_set_num_threads(1);
    printf("%.1f %.1f %.0f\n", rate(multiply, 2.0 * SIDE * CELLS), rate(copy, 2.0 * COPIED),
           handover_nanoseconds());
    return 0;
}
