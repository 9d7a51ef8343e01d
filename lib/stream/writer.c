#include "stream/writer.h"

#include "stream/framing.h"

#include <msgpack.h>

struct wm_writer {
    wm_section *section;
    FILE *file;
    XXH3_state_t *hash;
    msgpack_packer packer;
};

static int emit(void *context, const char *bytes, size_t count) {
    wm_writer *writer = context;
    XXH3_128bits_update(writer->hash, bytes, count);
    if (writer->file && count)
        fwrite(bytes, 1, count, writer->file);
    return 0;
}

static void begin_record(wm_writer *writer, const char *name, const char *type) {
    msgpack_pack_array(&writer->packer, 3);
    msgpack_pack_str_with_body(&writer->packer, name, strlen(name));
    msgpack_pack_str_with_body(&writer->packer, type, strlen(type));
}

static void write_record(wm_writer *writer, const char *name, const char *type, const void *bytes,
                         size_t count) {
    begin_record(writer, name, type);
    msgpack_pack_bin_with_body(&writer->packer, bytes, count);
}

static void write_settings(wm_writer *writer, const wm_settings *settings, const char *type) {
    for (int i = 0; i < settings->count; i++)
        for (guint j = 0; j < settings->at[i].values->len; j++) {
            const char *value = settings->at[i].values->pdata[j];
            write_record(writer, settings->at[i].name, type, value, strlen(value));
        }
}

static void write_fields(wm_writer *writer) {
    for (size_t i = 0; i < writer->section->fields.count; i++) {
        const wm_field *field = &writer->section->fields.at[i];
        size_t bytes = field->count * WM_TYPES[field->type].size;
        /* The last chunk is short, even if that makes it empty. */
        for (size_t done = 0; done <= bytes; done += WM_CHUNK_BYTES)
            write_record(writer, field->name, WM_TYPES[field->type].name,
                         (const char *)field->data + done, MIN(bytes - done, WM_CHUNK_BYTES));
    }
}

wm_writer *wm_writer_start(wm_section *section, FILE *file) {
    wm_writer *writer = g_new(wm_writer, 1);
    *writer = (wm_writer){section, file, wm_hash_new(), {writer, emit}};
    begin_record(writer, WM_MAGIC, WM_KINDS[section->kind].name);
    msgpack_pack_int(&writer->packer, section->version);
    write_record(writer, "tool", "tool", section->tool, strlen(section->tool));
    write_settings(writer, &section->options, "option");
    write_settings(writer, &section->parents, "parent");
    return writer;
}

void wm_writer_page(wm_writer *writer) {
    wm_put_new(writer->section, "page", WM_PAGE_BREAK, 0);
    write_fields(writer);
    wm_section_drop_fields(writer->section);
}

void wm_writer_finish(wm_writer *writer) {
    write_fields(writer);
    wm_hash_finish(writer->hash, writer->section->digest);
    write_record(writer, "end", WM_DIGEST_TYPE, writer->section->digest, WM_DIGEST_LENGTH);
}

void wm_writer_free(wm_writer *writer) {
    XXH3_freeState(writer->hash);
    g_free(writer);
}

void wm_section_write(wm_section *section, FILE *file) {
    g_autoptr(wm_writer) writer = wm_writer_start(section, file);
    wm_writer_finish(writer);
}
