/* The emulated device's memory: one mapping, cut into allocations, which is shut except while
 * kernels run. Copies go through a second view of it, since opening and shutting are slow. */
#include <map>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulation.h"

/* These are defined under AddressSanitizer alone. */
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void *, size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void *, size_t);
// NOLINTEND(bugprone-reserved-identifier)

static constexpr size_t GUARD = 256;
static constexpr int NOT_A_NUMBER = 0xff;

static char *base, *second_view;
static size_t capacity;
static std::map<char *, size_t> allocations;

static void poison(const char *memory, size_t bytes, bool poisoned) {
    if (__asan_poison_memory_region)
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(memory, bytes);
}

static char *seen_by_host(const void *memory) {
    return second_view + ((const char *)memory - base);
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    if (!base) {
        const char *megabytes = getenv("WAYMARK_EMULATED_MEGABYTES");
        capacity = (megabytes ? strtoul(megabytes, nullptr, 10) : 1024) << 20;
        int file = memfd_create("emulated GPU", MFD_CLOEXEC);
        base = (char *)mmap(nullptr, capacity, PROT_NONE, MAP_SHARED, file, 0);
        second_view = (char *)mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (base == MAP_FAILED || second_view == MAP_FAILED || ftruncate(file, (off_t)capacity))
            emulation_abort("no room for the device's memory");
    }
    *unused = *total = capacity;
    return cudaSuccess;
}

void open_device_memory(bool open) {
    static bool is_open;
    if (open != is_open && mprotect(base, capacity, open ? PROT_READ | PROT_WRITE : PROT_NONE))
        emulation_abort("the device's memory cannot be protected");
    is_open = open;
}

bool is_on_device(const void *memory, size_t bytes) {
    auto found = allocations.upper_bound((char *)memory);
    if (found == allocations.begin())
        return false;
    --found;
    return (const char *)memory + bytes <= found->first + found->second;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    size_t offset = GUARD;
    for (auto [start, size] : allocations) {
        if (offset + bytes + 2 * GUARD <= (size_t)(start - base))
            break;
        offset = (start - base + size + 3 * GUARD - 1) / GUARD * GUARD;
    }
    if (bytes > capacity || offset + bytes + GUARD > capacity)
        return cudaErrorMemoryAllocation;
    char *start = base + offset;
    allocations[start] = bytes;
    memset(seen_by_host(start - GUARD), NOT_A_NUMBER, bytes + 2 * GUARD);
    poison(start - GUARD, GUARD, true);
    poison(start + bytes, GUARD, true);
    *memory = start;
    return cudaSuccess;
}

static bool is_intact(const char *guard) {
    poison(guard, GUARD, false);
    guard = seen_by_host(guard);
    return guard[0] == (char)NOT_A_NUMBER && memcmp(guard, guard + 1, GUARD - 1) == 0;
}

cudaError_t cudaFree(void *memory) {
    auto found = allocations.find((char *)memory);
    if (found == allocations.end())
        emulation_abort("a release of memory that is not the device's");
    auto [start, bytes] = *found;
    allocations.erase(found);
    if (!is_intact(start - GUARD) || !is_intact(start + bytes))
        emulation_abort("a kernel wrote outside its memory");
    memset(seen_by_host(start), NOT_A_NUMBER, bytes);
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned /* flags */) {
    *memory = malloc(bytes);
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    if (!is_on_device(memory, bytes))
        return cudaErrorInvalidValue;
    return enqueue(stream, emulated_work_of([=] { memset(seen_by_host(memory), value, bytes); }));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    bool up = kind == cudaMemcpyHostToDevice;
    if (is_on_device(to, bytes) != up || is_on_device(from, bytes) == up)
        return cudaErrorInvalidValue;
    return enqueue(stream, emulated_work_of([=] {
                       memcpy(up ? seen_by_host(to) : to, up ? from : seen_by_host(from), bytes);
                   }));
}
