/* Opening the GPU, its memory and failures, and the table that the plug-in exports. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/cuda/operations.cuh"
#include "kernel/entry.h"

gpu_state gpu;

static char failure[512];

const char *gpu_first_failure() {
    return failure[0] ? failure : nullptr;
}

bool gpu_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!failure[0])
        vsnprintf(failure, sizeof failure, format, arguments);
    va_end(arguments);
    return false;
}

bool gpu_check(cudaError_t status) {
    if (status == cudaErrorMemoryAllocation)
        gpu_fail("out of GPU memory; lower --batch or --dim (in rank, --top), or run where there "
                 "is more");
    else if (status != cudaSuccess)
        gpu_fail("the GPU failed (%s); --device cpu does without it", cudaGetErrorString(status));
    return !failure[0];
}

const char *gpu_failure() {
    if (gpu_ready())
        gpu_check(cudaStreamSynchronize(gpu.stream));
    return gpu_first_failure();
}

/* Memory */

void *gpu_allocate(size_t bytes) {
    void *memory = nullptr;
    cudaError_t status = cudaMalloc(&memory, bytes ? bytes : 1);
    if (status == cudaErrorMemoryAllocation)
        cudaGetLastError(); /* cleared, or cuBLAS would take it for a failure of its own */
    else
        gpu_check(status);
    if (status != cudaSuccess)
        return nullptr;
    if (gpu_ready())
        gpu_check(cudaMemsetAsync(memory, 0, bytes, gpu.stream));
    return memory;
}

void gpu_release(void *memory) {
    if (!memory)
        return;
    gpu_failure(); /* waits for whatever still uses it */
    gpu_check(cudaFree(memory));
}

void *gpu_scratch::reserve(size_t bytes) {
    if (!memory || bytes > size) {
        gpu_release(memory);
        size = bytes + bytes / 2;
        memory = gpu_allocate(size);
        if (!memory)
            gpu_check(cudaErrorMemoryAllocation);
    }
    return failure[0] ? nullptr : memory;
}

/* Opening */

static bool find_device() {
    int driver = 0, count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
        if (status == cudaErrorStubLibrary || cudaDriverGetVersion(&driver) != cudaSuccess ||
            !driver)
            return gpu_fail("this machine has no NVIDIA driver");
        return gpu_fail(
            "the NVIDIA driver is for CUDA %d.%d, and this build needs one for CUDA %d; "
            "update the driver, or build Waymark with an older CUDA Toolkit",
            driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    }
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
        const char *visible = getenv("CUDA_VISIBLE_DEVICES");
        if (visible)
            return gpu_fail("no GPU is visible under CUDA_VISIBLE_DEVICES='%s'", visible);
        return gpu_fail("the NVIDIA driver finds no GPU; in a cluster job, ask for one");
    }
    return gpu_check(status);
}

static bool check_generation() {
    int minor = 0;
    if (!gpu_check(cudaDeviceGetAttribute(&gpu.generation, cudaDevAttrComputeCapabilityMajor, 0)) ||
        !gpu_check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0)))
        return false;
    return gpu.generation * 10 + minor >= 75 ||
           gpu_fail("this GPU is too old: its compute capability is %d.%d, and 7.5 is needed",
                    gpu.generation, minor);
}

/* Runs one kernel, so that a GPU that cannot run ours is refused before any work is done. */
static bool try_kernel() {
    float *probe = static_cast<float *>(gpu_allocate(sizeof *probe));
    if (!probe)
        return gpu_check(cudaErrorMemoryAllocation);
    gpu_fill({probe, 1, 1, 1}, 1);
    gpu_release(probe);
    return !failure[0];
}

static bool open_gpu() {
    size_t unused;
    return find_device() && check_generation() && gpu_check(cudaSetDevice(0)) &&
           gpu_check(cudaMemGetInfo(&unused, &gpu.memory)) &&
           gpu_check(cudaStreamCreateWithFlags(&gpu.stream, cudaStreamNonBlocking)) &&
           uploads_open() && try_kernel() && blas_open();
}

static const wm_backend BACKEND = {
    .name = "cuda",
    .on_host = false,
    .allocate = gpu_allocate,
    .release = gpu_release,
    .upload = gpu_upload,
    .download = gpu_download,
    .failure = gpu_failure,
    .product = gpu_product,
    .sparse_product = gpu_sparse_product,
    .gather = gpu_gather,
    .sum_rows = gpu_sum_rows,
    .fill = gpu_fill,
    .combine = gpu_combine,
    .activate = gpu_activate,
    .activate_back = gpu_activate_back,
    .recur = gpu_recur,
    .recur_back = gpu_recur_back,
    .attend = gpu_attend,
    .attend_back = gpu_attend_back,
    .pool = gpu_pool,
    .pool_back = gpu_pool_back,
    .fuse = gpu_fuse,
    .fuse_back = gpu_fuse_back,
    .classify = gpu_classify,
    .listwise_loss = gpu_listwise_loss,
    .logistic = gpu_logistic,
    .adam = gpu_adam,
    .predict = gpu_predict,
    .ensemble_top_k = gpu_ensemble_top_k,
};

static const wm_backend *open_backend(const char **reason) {
    static const bool opened = open_gpu();
    *reason = failure;
    return opened ? &BACKEND : nullptr;
}

extern "C" __attribute__((visibility("default")))
const wm_plugin wm_plugin_entry = {WM_PLUGIN_BUILD, open_backend};
