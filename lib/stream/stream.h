/* A tool's whole input: the distinct sections of its files, verified, in order. */
#pragma once

#include "stream/reader.h"

typedef WM_VECTOR(wm_section *) wm_stream;

/* Adds each section, whole, to the wm_stream that is its context. */
wm_section_visitor wm_stream_collect;

/* Adds the sections of each of the NULL-terminated paths; "-" is standard input. */
static inline bool wm_stream_read(wm_stream *stream, const char *const *paths, GError **error) {
    return wm_read_sections(paths, wm_stream_collect, stream, error);
}

/* Takes over a section that has a digest. One that is already there is dropped. */
void wm_stream_add(wm_stream *stream, wm_section *section);

/* The one section of a kind, borrowed, or NULL. Two different ones are an error. */
bool wm_stream_find(const wm_stream *stream, wm_kind kind, wm_section **section, GError **error);

/* As wm_stream_find, but none is an error too, which names the tool that makes one. */
wm_section *wm_stream_need(const wm_stream *stream, wm_kind kind, GError **error);

void wm_stream_clear(wm_stream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_stream, wm_stream_clear)
