/* As much of CUDA as lib/kernel/cuda uses, so that its sources compile as C++ and run on the CPU.
 *
 * The emulation is stricter than a GPU, to make mistakes show:
 * - work is queued, and runs only when the host waits for it;
 * - the host crashes if it touches device memory, which starts as NaNs and lies between guards;
 * - blocks, and a block's threads, run in a different order at every launch;
 * - a launch past the hardware's limits fails, and so does a barrier that some thread never
 * reaches.
 *
 * WAYMARK_EMULATED_MEGABYTES sets the size of the memory, and WAYMARK_EMULATED_FAULT one of the
 * faults no-driver, old-driver, old-gpu, or crash, which comes at the 30th launch. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CUDART_VERSION 13000

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
#define __global__
#define __device__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __shared__ static /* one block runs at a time */

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
};

struct __attribute__((may_alias, aligned(16))) float4 {
    float x, y, z, w;
};

extern dim3 gridDim, blockDim, blockIdx, threadIdx;

void __syncthreads();
void __syncwarp();
uint32_t emulated_exchange(uint32_t value, int lane_mask);

template <typename word> word __shfl_xor_sync(unsigned /* all lanes */, word value, int lane_mask) {
    static_assert(sizeof value == sizeof(uint32_t), "only words are exchanged");
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = emulated_exchange(bits, lane_mask);
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static inline uint32_t __float_as_uint(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
// NOLINTEND(bugprone-reserved-identifier)

/* There is none for floats, whose sums would then depend on the threads' order. */
static inline int atomicAdd(int *sum, int value) {
    return (*sum += value) - value;
}

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorStubLibrary = 34,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorLaunchFailure = 719
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
enum cudaDeviceAttr { cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor };
enum { cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2, cudaHostAllocMapped = 2 };

typedef struct emulated_stream *cudaStream_t;
typedef struct emulated_event *cudaEvent_t;

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    cudaStream_t stream;
};

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaSetDevice(int device);

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total);
cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags);
cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);

/* Something to do later. Whoever is given one deletes it. */
struct emulated_work {
    virtual ~emulated_work() = default;
    virtual void run() const = 0;
};

template <typename action> emulated_work *emulated_work_of(action act) {
    struct work : emulated_work {
        action act;
        explicit work(action given) : act(given) {}
        void run() const override {
            act();
        }
    };
    return new work(act);
}

cudaError_t emulated_launch(const cudaLaunchConfig_t *config, emulated_work *thread);

template <typename... parameters, typename... arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(parameters...),
                               arguments... given) {
    static_assert((sizeof(parameters) + ...) <= 4096, "too many bytes of parameters");
    return emulated_launch(config, emulated_work_of([=] { kernel(given...); }));
}
