/* Memory that grows with the data. Release it with free or g_autofree.
 *
 * GLib aborts when an allocation fails. These call the program's handler instead, which explains,
 * tidies up and exits, so they never return NULL. */
#pragma once

#include <glib.h>
#include <stdlib.h>

void wm_on_out_of_memory(void (*handler)(const char *message));
G_GNUC_NORETURN void wm_out_of_memory(size_t bytes);
/* For memory of another kind, such as a GPU's, with advice of its own. */
G_GNUC_NORETURN void wm_out_of(const char *memory, size_t bytes, const char *advice);

G_GNUC_MALLOC __attribute__((returns_nonnull)) void *wm_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *wm_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) void *wm_copy(const void *memory, size_t count, size_t size);

/* A new array of column[index[i]], for elements of 1, 2, 4 or 8 bytes. */
__attribute__((returns_nonnull)) void *wm_pick(const void *column, size_t size,
                                               const int32_t *index, int32_t count);

/* As memcpy. All threads share a long copy, and with it the page faults. */
void wm_copy_bytes(void *to, const void *from, size_t bytes);

/* For a large block, huge pages save most page faults, and most misses on scattered rows. */
void wm_prefer_huge_pages(void *memory, size_t bytes);

/* Starts fetching memory that will soon be read, so that scattered pieces arrive together. */
static inline void wm_prefetch(const void *memory, size_t bytes) {
    enum { LINE = 64 };
    for (size_t done = 0; done < bytes; done += LINE)
        __builtin_prefetch((const char *)memory + done, 0, 2);
    __builtin_prefetch((const char *)memory + bytes - (bytes > 0), 0, 2);
}

/* `count` zeroed elements. */
#define wm_new(type, count) ((type *)wm_alloc(count, sizeof(type)))

/* A growing array, empty when zeroed. Its owner frees `at`. */
#define WM_VECTOR(type)         \
    struct {                    \
        __typeof__(type) *at;   \
        size_t count, capacity; \
    }

#define wm_reserve(vector, wanted)                                 \
    ((void)((vector)->at && (size_t)(wanted) <= (vector)->capacity \
                ? NULL                                             \
                : ((vector)->at =                                  \
                       wm_grow((vector)->at, &(vector)->capacity, wanted, sizeof *(vector)->at))))

#define wm_push(vector, ...)                                                                 \
    (wm_reserve(vector, (vector)->count + 1), (vector)->at[(vector)->count] = (__VA_ARGS__), \
     (void)(vector)->count++)

__attribute__((returns_nonnull)) void *wm_grow(void *memory, size_t *capacity, size_t wanted,
                                               size_t size);
