#include "base/memory.h"

#include "base/threads.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*out_of_memory_handler)(const char *message);

void wm_on_out_of_memory(void (*handler)(const char *message)) {
    out_of_memory_handler = handler;
}

void wm_out_of(const char *memory, size_t bytes, const char *advice) {
    char message[256];
    snprintf(message, sizeof message, "out of %s, asking for %zu MB more; %s", memory,
             bytes / 1000000 + 1, advice);
    if (out_of_memory_handler)
        out_of_memory_handler(message);
    abort();
}

void wm_out_of_memory(size_t bytes) {
    wm_out_of("memory", bytes, "raise the job's memory limit, or use less data or smaller sizes");
}

static size_t bytes_for(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        wm_out_of_memory(SIZE_MAX);
    return MAX(bytes, 1);
}

void wm_prefer_huge_pages(void *memory, size_t bytes) {
    if (bytes < (size_t)4 << 20)
        return;
    size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *wm_alloc(size_t count, size_t size) {
    void *memory = calloc(bytes_for(count, size), 1);
    if (!memory)
        wm_out_of_memory(count * size);
    wm_prefer_huge_pages(memory, count * size);
    return memory;
}

void *wm_resize(void *memory, size_t count, size_t size) {
    bool fresh = !memory;
    void *resized = realloc(memory, bytes_for(count, size));
    if (!resized)
        wm_out_of_memory(count * size);
    if (fresh)
        wm_prefer_huge_pages(resized, count * size);
    return resized;
}

void wm_copy_bytes(void *to, const void *from, size_t bytes) {
    enum { PIECE = 1 << 20 };
    if (bytes <= PIECE) {
        if (bytes)
            memcpy(to, from, bytes);
        return;
    }
#pragma omp parallel for
    for (size_t done = 0; done < bytes; done += PIECE)
        memcpy((char *)to + done, (const char *)from + done, MIN(PIECE, bytes - done));
}

void *wm_copy(const void *memory, size_t count, size_t size) {
    void *copy = wm_resize(NULL, count, size);
    wm_copy_bytes(copy, memory, count * size);
    return copy;
}

/* With a constant size, each copy is one move. */
#define PICK(bytes)                                                                     \
    case bytes:                                                                         \
        WM_SHARED_FOR (i, count)                                                        \
            memcpy(to + (size_t)i * (bytes), from + (size_t)index[i] * (bytes), bytes); \
        break

void *wm_pick(const void *column, size_t size, const int32_t *index, int32_t count) {
    char *to = wm_resize(NULL, count, size);
    const char *from = column;
    switch (size) {
        PICK(1);
        PICK(2);
        PICK(4);
        PICK(8);
    default:
        g_assert_not_reached();
    }
    return to;
}

void *wm_grow(void *memory, size_t *capacity, size_t wanted, size_t size) {
    *capacity = MAX(wanted, *capacity + *capacity / 2 + 16);
    return wm_resize(memory, *capacity, size);
}
