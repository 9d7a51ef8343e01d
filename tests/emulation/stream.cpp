/* The emulated device and its one stream, whose work runs as late as CUDA's rules allow. */
#include <deque>
#include <memory>
#include <stdio.h>
#include <stdlib.h>

#include "emulation.h"

struct emulated_stream {
    std::deque<std::unique_ptr<emulated_work>> queue;
    uint64_t done; /* how much work has left the queue */
};

struct emulated_event {
    uint64_t place; /* in the stream */
};

static emulated_stream the_stream;
static cudaError_t crash; /* which every later call reports, as on a GPU */

void emulation_abort(const char *mistake) {
    fprintf(stderr, "CUDA emulation: %s\n", mistake);
    abort();
}

bool is_set_to(const char *variable, const char *value) {
    const char *actual = getenv(variable);
    return actual && strcmp(actual, value) == 0;
}

static bool has_fault(const char *fault) {
    return is_set_to("WAYMARK_EMULATED_FAULT", fault);
}

const char *cudaGetErrorString(cudaError_t status) {
    return status == cudaErrorLaunchFailure          ? "unspecified launch failure"
           : status == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                     : "invalid argument";
}

cudaError_t cudaGetLastError() {
    return crash;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = has_fault("no-driver") ? 0 : has_fault("old-driver") ? 11080 : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (has_fault("no-driver") || has_fault("old-driver"))
        return cudaErrorInsufficientDriver;
    *count = is_set_to("CUDA_VISIBLE_DEVICES", "") ? 0 : 1;
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int /* device */) {
    *value = attribute == cudaDevAttrComputeCapabilityMajor ? 7 : has_fault("old-gpu") ? 0 : 5;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return device == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned /* flags */) {
    *stream = &the_stream;
    return cudaSuccess;
}

cudaError_t enqueue(cudaStream_t stream, emulated_work *work) {
    if (stream != &the_stream)
        emulation_abort("work in another stream, which nothing would wait for");
    stream->queue.emplace_back(work);
    return crash;
}

static cudaError_t run_until(uint64_t place) {
    for (; the_stream.done < place; the_stream.done++) {
        if (!crash)
            the_stream.queue.front()->run();
        the_stream.queue.pop_front();
    }
    open_device_memory(false);
    return crash;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return run_until(stream->done + stream->queue.size());
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned /* flags */) {
    *event = new emulated_event();
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    event->place = stream->done + stream->queue.size();
    return crash;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return run_until(event->place);
}

static bool is_within(dim3 size, unsigned widest, unsigned tallest) {
    return size.x >= 1 && size.x <= widest && size.y >= 1 && size.y <= tallest && size.z == 1;
}

cudaError_t emulated_launch(const cudaLaunchConfig_t *config, emulated_work *thread) {
    static int launches;
    std::shared_ptr<emulated_work> owned(thread);
    dim3 grid = config->gridDim, block = config->blockDim;
    if (!is_within(grid, INT32_MAX, 65535) || !is_within(block, 1024, 1024) ||
        block.x * block.y > 1024)
        return cudaErrorInvalidConfiguration;
    if (++launches == 30 && has_fault("crash"))
        return enqueue(config->stream, emulated_work_of([] { crash = cudaErrorLaunchFailure; }));
    return enqueue(config->stream, emulated_work_of([=] {
                       open_device_memory(true);
                       run_grid(grid, block, owned.get());
                   }));
}
