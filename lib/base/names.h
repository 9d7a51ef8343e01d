/* A vocabulary: ids as users wrote them, numbered in byte order. A name is any bytes but NUL. */
#pragma once

#include <stdint.h>

typedef struct {
    int32_t count;
    const char *const *at; /* borrowed, usually from a section */
} wm_names;

/* The name's number, or -1. */
int32_t wm_names_find(wm_names names, const char *name);

/* For each name of `from`, its number in `to` or -1. The caller frees the result. */
int32_t *wm_names_match(wm_names from, wm_names to);
