/* The GPU, its memory, and the one stream in which all work is queued. Every call to CUDA is
 * checked; the first failure is kept, and from then on nothing is queued. */
#pragma once

#include <cuda_runtime.h>

#include "kernel/kernel.h"

struct gpu_state {
    cudaStream_t stream;
    size_t memory;  /* bytes in all */
    int generation; /* the compute capability's major number */
};

extern gpu_state gpu;

/* Each of these returns whether all is still well. */
bool gpu_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool gpu_check(cudaError_t status);
bool uploads_open();
bool blas_open();
/* Queues the uploads that were held back. It comes before anything else is queued. */
bool gpu_ready();

/* NULL until something has failed. It does not wait. */
const char *gpu_first_failure();

/* Working memory, which grows and is never given back. Its contents last until it is next taken. */
class gpu_scratch {
  public:
    /* NULL after a failure. */
    template <typename type> type *take(size_t count) {
        return static_cast<type *>(reserve(count * sizeof(type)));
    }

    wm_matrix matrix(int32_t rows, int32_t cols) {
        int32_t stride = (cols + 3) / 4 * 4; /* cuBLAS is fastest on rows aligned to 16 bytes */
        return {take<float>((size_t)rows * stride), rows, cols, stride};
    }

  private:
    void *reserve(size_t bytes);
    void *memory = nullptr;
    size_t size = 0;
};

template <typename... parameters, typename... arguments>
void gpu_launch(void (*kernel)(parameters...), dim3 grid, dim3 block, arguments... given) {
    if (grid.x == 0 || grid.y == 0 || !gpu_ready())
        return;
    cudaLaunchConfig_t config = {};
    config.gridDim = grid;
    config.blockDim = block;
    config.stream = gpu.stream;
    gpu_check(cudaLaunchKernelEx(&config, kernel, given...));
}

static inline int64_t pieces_of(int64_t count, int64_t piece) {
    return (count + piece - 1) / piece;
}

/* The least power of two from `least` to `most` that covers `count`, or else `most`. */
static inline int32_t power_for(int64_t count, int32_t least, int32_t most) {
    while (least < count && least < most)
        least *= 2;
    return least;
}

template <typename number> WM_ELEMENT number smaller(number a, number b) {
    return a < b ? a : b;
}
