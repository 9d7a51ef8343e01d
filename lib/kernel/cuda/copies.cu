/* Copies between the host and the GPU.
 *
 * An upload goes through a ring of pinned memory, so that the host need not wait for the stream. A
 * training step uploads many short lists. These are held back until something else is queued, and
 * then one kernel fetches them all straight from the ring. */
#include <string.h>

#include "kernel/cuda/operations.cuh"

static constexpr size_t SEGMENT_BYTES = 2 << 20, LONGEST_HELD = 64 << 10;
static constexpr int SEGMENTS = 4, MOST_HELD = 16, THREADS = 256;

struct word_copy {
    uint32_t *to;
    const uint32_t *from;
    uint32_t words;
};

struct word_copies {
    word_copy at[MOST_HELD];
};

static struct {
    char *memory;
    cudaEvent_t emptied[SEGMENTS]; /* when the GPU has read all of a segment */
    int segment;
    size_t used;
} ring;

static word_copies held;
static int held_count;

bool uploads_open() {
    for (cudaEvent_t &event : ring.emptied)
        gpu_check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    /* With 64-bit addresses, the GPU sees pinned memory where the host does. */
    return gpu_check(
        cudaHostAlloc((void **)&ring.memory, SEGMENTS * SEGMENT_BYTES, cudaHostAllocMapped));
}

static __global__ void fetch(const __grid_constant__ word_copies copies) {
    word_copy copy = copies.at[blockIdx.y];
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < copy.words)
        copy.to[i] = copy.from[i];
}

bool gpu_ready() {
    int count = held_count;
    held_count = 0; /* first, because a launch asks again */
    uint32_t longest = 0;
    for (int i = 0; i < count; i++)
        longest = held.at[i].words > longest ? held.at[i].words : longest;
    gpu_launch(fetch, dim3(pieces_of(longest, THREADS), count), THREADS, held);
    return !gpu_first_failure();
}

static void hold(word_copy copy) {
    bool overlaps = false;
    for (const word_copy *other = held.at; other < held.at + held_count; other++)
        overlaps |= copy.to < other->to + other->words && other->to < copy.to + copy.words;
    if (overlaps || held_count == MOST_HELD)
        gpu_ready();
    held.at[held_count++] = copy;
}

/* Waits only when the host is a whole ring ahead of the GPU. */
static const char *stage(const char *from, size_t bytes) {
    if (ring.used + bytes > SEGMENT_BYTES) {
        gpu_ready();
        gpu_check(cudaEventRecord(ring.emptied[ring.segment], gpu.stream));
        ring.segment = (ring.segment + 1) % SEGMENTS;
        ring.used = 0;
        gpu_check(cudaEventSynchronize(ring.emptied[ring.segment]));
    }
    char *place = ring.memory + ring.segment * SEGMENT_BYTES + ring.used;
    ring.used += pieces_of(bytes, 128) * 128;
    return static_cast<const char *>(memcpy(place, from, bytes));
}

static void upload_piece(char *to, const char *from, size_t bytes) {
    const char *staged = stage(from, bytes);
    if (bytes <= LONGEST_HELD && ((uintptr_t)to | bytes) % sizeof(uint32_t) == 0)
        hold({(uint32_t *)to, (const uint32_t *)staged, (uint32_t)(bytes / sizeof(uint32_t))});
    else if (gpu_ready())
        gpu_check(cudaMemcpyAsync(to, staged, bytes, cudaMemcpyHostToDevice, gpu.stream));
}

void gpu_upload(void *to, const void *from, size_t bytes) {
    for (size_t done = 0; done < bytes && !gpu_first_failure(); done += SEGMENT_BYTES)
        upload_piece((char *)to + done, (const char *)from + done,
                     smaller(bytes - done, SEGMENT_BYTES));
}

void gpu_download(void *to, const void *from, size_t bytes) {
    if (bytes == 0)
        return;
    if (gpu_ready())
        gpu_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, gpu.stream));
    /* A caller may use what it reads as an index before it asks about failures. */
    if (gpu_failure())
        memset(to, 0, bytes);
}
