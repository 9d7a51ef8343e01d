#include "kernel/device.h"

#include "base/memory.h"
#include "base/progress.h"
#include "kernel/blas.h"
#include "kernel/plugin.h"

#include <cblas.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* One table for each build of cpu/; see make/kernel.mk. */
extern const wm_backend wm_cpu_plain, wm_cpu_avx2, wm_cpu_avx512;

static void prepare_threads(void) {
    openblas_set_num_threads(1);
#ifdef __x86_64__
    /* Adam's averages decay through the denormal numbers, where arithmetic is very slow. */
#pragma omp parallel
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
}

const wm_backend *const *wm_cpu_backends(void) {
    prepare_threads();
#ifdef __x86_64__
    static const wm_backend *const BUILDS[] = {&wm_cpu_avx512, &wm_cpu_avx2, &wm_cpu_plain, NULL};
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
    return BUILDS + (avx512 ? 0 : avx2 ? 1 : 2);
#else
    static const wm_backend *const BUILDS[] = {&wm_cpu_plain, NULL};
    return BUILDS;
#endif
}

const wm_backend *wm_cpu_backend(void) {
    return wm_cpu_backends()[0];
}

static const wm_backend *open_cpu(GError **error) {
    if (openblas_get_parallel() != OPENBLAS_SEQUENTIAL)
        return wm_cpu_backend();
    wm_fail(error, "this OpenBLAS is the serial build, which gives wrong products when several "
                   "threads call it; install the threaded one (libopenblas0-pthread)");
    return NULL;
}

const wm_backend *wm_backend_open(const char *device, GError **error) {
    wm_blas_claim_buffers();
    if (g_str_equal(device, "cpu"))
        return open_cpu(error);
    if (g_str_equal(device, "cuda"))
        return wm_cuda_backend(error);
    if (g_str_equal(device, "auto")) {
        g_autoptr(GError) why_not = NULL;
        const wm_backend *gpu = wm_cuda_backend(&why_not);
        if (!gpu)
            wm_note("using the CPU: %s", why_not->message);
        return gpu ? gpu : open_cpu(error);
    }
    wm_fail_usage(error, "--device takes one of cpu|cuda|auto, not '%s'", device);
    return NULL;
}

bool wm_backend_check(const wm_backend *backend, GError **error) {
    const char *failure = backend->failure();
    return !failure || wm_fail(error, "%s", failure);
}

const char *wm_backend_details(void) {
    static char details[256];
    g_snprintf(details, sizeof details, "kernels: %s\nOpenBLAS core: %s\n", wm_cpu_backend()->name,
               openblas_get_corename());
    return details;
}

void *wm_device_alloc(const wm_backend *backend, size_t bytes) {
    void *memory = backend->allocate(MAX(bytes, 1));
    if (memory)
        return memory;
    const char *failure = backend->failure(); /* a device that has failed refuses everything */
    wm_out_of(backend->on_host ? "memory" : "GPU memory", bytes,
              failure ? failure
                      : "lower --batch or --dim (in rank, --top), or run where there is more");
}

void *wm_device_copy(const wm_backend *backend, const void *host, size_t bytes) {
    void *memory = wm_device_alloc(backend, bytes);
    if (host)
        backend->upload(memory, host, bytes);
    return memory;
}

wm_matrix wm_device_matrix(const wm_backend *backend, int32_t rows, int32_t cols,
                           const float *host) {
    return (wm_matrix){wm_device_copy(backend, host, sizeof(float) * rows * cols), rows, cols,
                       cols};
}

wm_sparse wm_device_sparse(const wm_backend *backend, wm_sparse host) {
    size_t entries = host.start[host.rows];
    return (wm_sparse){
        host.rows, wm_device_copy(backend, host.start, (host.rows + (size_t)1) * sizeof(int32_t)),
        wm_device_copy(backend, host.index, entries * sizeof(int32_t)),
        host.weight ? wm_device_copy(backend, host.weight, entries * sizeof(float)) : NULL};
}

void wm_device_sparse_release(const wm_backend *backend, wm_sparse matrix) {
    backend->release((void *)matrix.start);
    backend->release((void *)matrix.index);
    backend->release((void *)matrix.weight);
}
