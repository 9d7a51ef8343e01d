#include "stream/stream.h"

#include "stream/reader.h"

void wm_stream_add(wm_stream *stream, wm_section *section) {
    for (size_t i = 0; i < stream->count; i++)
        if (g_str_equal(stream->at[i]->digest, section->digest)) {
            wm_section_free(section);
            return;
        }
    wm_push(stream, section);
}

static bool read_file(wm_stream *stream, const char *path, GError **error) {
    g_autoptr(wm_reader) reader = wm_reader_open(path, error);
    while (reader) {
        g_autoptr(wm_section) section = NULL;
        if (!wm_reader_next(reader, &section, error))
            return false;
        if (!section)
            return true;
        if (!wm_reader_rest(reader, section, error))
            return false;
        wm_stream_add(stream, g_steal_pointer(&section));
    }
    return false;
}

bool wm_stream_read(wm_stream *stream, const char *const *paths, GError **error) {
    for (; *paths; paths++)
        if (!read_file(stream, *paths, error))
            return false;
    return true;
}

bool wm_stream_find(const wm_stream *stream, wm_kind kind, wm_section **section, GError **error) {
    *section = NULL;
    for (size_t i = 0; i < stream->count; i++) {
        if (stream->at[i]->kind != kind)
            continue;
        if (*section)
            return wm_fail(error, "the input holds two different %ss; give only one",
                           WM_KINDS[kind].name);
        *section = stream->at[i];
    }
    return true;
}

wm_section *wm_stream_need(const wm_stream *stream, wm_kind kind, GError **error) {
    wm_section *section;
    if (!wm_stream_find(stream, kind, &section, error))
        return NULL;
    if (!section)
        wm_fail(error, "the input holds no %s; %s makes one", WM_KINDS[kind].name,
                WM_KINDS[kind].makers);
    return section;
}

void wm_stream_clear(wm_stream *stream) {
    for (size_t i = 0; i < stream->count; i++)
        wm_section_free(stream->at[i]);
    free(stream->at);
    *stream = (wm_stream){0};
}
