/* A back end's memory, and copies to and from it. */
#include <string.h>

#include "kernel/cases.h"
#include "kernel/rig.h"

static void check_fresh_memory(size_t size) {
    g_autofree char *zeros = g_malloc0(size + 1), *seen = g_malloc(size + 1);
    for (int round = 0; round < 2; round++) {
        char *memory = backend->allocate(size);
        assert_non_null(memory);
        assert_int_equal((uintptr_t)memory % 64, 0);
        backend->download(seen, memory, size);
        assert_memory_equal(seen, zeros, size);
        memset(seen, 0xff, size);
        backend->upload(memory, seen, size);
        backend->release(memory);
    }
}

/* Uploads that overlap, touch and leave holes, all from one buffer that changes at once. */
static void check_uploads(int32_t size, int32_t longest, int count) {
    g_autofree char *wanted = g_malloc0(size), *piece = g_malloc(size);
    char *memory = backend->allocate(size);
    wm_random random = wm_random_new(size, 0);
    for (int32_t i = 0, end = 0; i < count; i++) {
        int32_t length = wm_random_below(&random, longest + 1);
        int32_t first = end + wm_random_below(&random, 3) * 32;
        if (i % 7 == 0 || first + length > size)
            first = wm_random_below(&random, size - length + 1);
        end = first + length;
        for (int32_t b = 0; b < length; b++)
            wanted[first + b] = piece[b] = (char)(i + b + b / 251);
        backend->upload(memory + first, piece, length);
    }
    backend->download(piece, memory, size);
    assert_int_equal(memcmp(piece, wanted, size), 0);
    backend->release(memory);
}

KERNEL_TEST(test_memory) {
    check_fresh_memory(0);
    check_fresh_memory(1);
    check_fresh_memory(100003);
    check_uploads(3000, 100, 400);
    check_uploads(3000000, 300000, 80);
    check_uploads(12000000, 12000000, 3);
    backend->release(NULL);
    assert_null(backend->failure());
}
