#include "stream/stream.h"

void wm_stream_add(wm_stream *stream, wm_section *section) {
    for (size_t i = 0; i < stream->count; i++)
        if (g_str_equal(stream->at[i]->digest, section->digest)) {
            wm_section_free(section);
            return;
        }
    wm_push(stream, section);
}

bool wm_stream_collect(void *stream, wm_reader *reader, wm_section **section, GError **error) {
    if (!wm_reader_rest(reader, *section, error))
        return false;
    wm_stream_add(stream, g_steal_pointer(section));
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
