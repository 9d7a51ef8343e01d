/* A text file as blocks of whole lines, each ended by '\n' however the file ends them. */
#pragma once

#include "base/memory.h"
#include "data/table.h"

typedef WM_VECTOR(char) wm_bytes;

static inline void wm_bytes_append(wm_bytes *bytes, const char *more, size_t count) {
    wm_reserve(bytes, bytes->count + count);
    if (count)
        memcpy(bytes->at + bytes->count, more, count);
    bytes->count += count;
}

/* Errors do not name the file; the caller does. */
wm_source *wm_source_open(const char *path, const char *encoding, GError **error);
void wm_source_free(wm_source *source);

/* Replaces the block with the next, which is empty only at the end. */
bool wm_source_take(wm_source *source, wm_bytes *block, GError **error);

/* Makes these lines, the end of the last block, the next block. */
void wm_source_put_back(wm_source *source, const char *lines, size_t count);

/* Whether the file has been read to its end. */
bool wm_source_drained(const wm_source *source);

void wm_source_show_progress(const wm_source *source);
