/* What the reader and the writer agree on. Every record is a MessagePack array of three:
 *
 *   ["waymark", KIND, VERSION]      opens a section
 *   ["tool",    "tool", NAME]       then its header; values are bin
 *   [NAME,      "option", VALUE]
 *   [KIND,      "parent", DIGEST]
 *   [NAME,      TYPE, BYTES]        a field; a full chunk is followed by more of the same field
 *   ["end",     "xxh128", DIGEST]   of every byte of the section before this record
 */
#pragma once

#include "stream/section.h"

#include <xxhash.h>

#if G_BYTE_ORDER != G_LITTLE_ENDIAN
#error "arrays are written as they lie in memory, which must be little-endian"
#endif

#define WM_MAGIC "waymark"
#define WM_DIGEST_TYPE "xxh128"

enum { WM_CHUNK_BYTES = 1 << 20, WM_MAX_NAME_BYTES = 255, WM_MAX_HEADER_RECORDS = 4096 };

static inline XXH3_state_t *wm_hash_new(void) {
    XXH3_state_t *hash = XXH3_createState();
    if (!hash)
        wm_out_of_memory(1024);
    XXH3_128bits_reset(hash);
    return hash;
}

static inline void wm_hash_finish(const XXH3_state_t *hash, char digest[WM_DIGEST_LENGTH + 1]) {
    XXH128_hash_t value = XXH3_128bits_digest(hash);
    g_snprintf(digest, WM_DIGEST_LENGTH + 1, "%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
               (guint64)value.high64, (guint64)value.low64);
}
