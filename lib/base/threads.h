/* How many threads OpenMP loops use, and how they divide work. */
#pragma once

#include <omp.h>
#include <stddef.h>
#include <stdint.h>

/* With 0: the CPUs that the process may use, given its affinity and its cgroup's quota. */
void wm_threads_set(int count);

/* Has idle threads spin while this process has its CPUs to itself, and otherwise sleep. Call it
 * often, from the first thread, in work of many short parallel regions. */
void wm_threads_adapt(void);

/* A light loop over fewer things than this is not worth waking other threads for. */
enum { WM_MANY = 1 << 14 };

/* A loop from 0 to count - 1 that all threads share, if it is long. Its turns may differ in length,
 * and must not depend on which thread takes them. Further arguments are OpenMP clauses. */
#define WM_PRAGMA(...) _Pragma(#__VA_ARGS__)
// clang-format off
#define WM_SHARED_FOR(i, count, ...)                                                               \
    WM_PRAGMA(omp parallel for if ((count) > WM_MANY) __VA_ARGS__                                  \
              schedule(dynamic, (count) / 32 / omp_get_max_threads() + 1))                         \
    for (__typeof__(+(count)) i = 0; i < (count); i++) /* NOLINT(bugprone-macro-parentheses) */
// clang-format on

/* Into how many parts to cut work that needs memory for each part. */
static inline int wm_parts_for(size_t count) {
    return count > WM_MANY && !omp_in_parallel() ? omp_get_max_threads() : 1;
}

/* Where one of `parts` even parts of `count` things starts. Part `parts` starts at their end. */
static inline int32_t wm_part_start(int32_t count, int part, int parts) {
    return (int32_t)((int64_t)count * part / parts);
}
