#include "stream/reader.h"

#include "stream/framing.h"

#include <errno.h>
#include <msgpack.h>

enum { RECORD_BYTES = WM_CHUNK_BYTES + 1024, BUFFER_BYTES = 2 * RECORD_BYTES, ARRAY_OF_3 = 0x93 };

/* Fuzzers could never reach the decoders if they had to guess a digest. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
static const bool CHECK_DIGESTS = false;
#else
static const bool CHECK_DIGESTS = true;
#endif

typedef struct {
    char name[WM_MAX_NAME_BYTES + 1], type[WM_MAX_NAME_BYTES + 1];
    msgpack_object value; /* borrows from the buffer */
    size_t bytes;
} record;

struct wm_reader {
    FILE *file;
    char *name;
    char *buffer;
    size_t start, end; /* the bytes not yet consumed */
    size_t offset;     /* of `start` in the file */
    record next;
    XXH3_state_t *hash;
};

wm_reader *wm_reader_new(FILE *file, const char *name) {
    wm_reader *reader = g_new(wm_reader, 1);
    *reader =
        (wm_reader){file, g_strdup(name), wm_resize(NULL, BUFFER_BYTES, 1), .hash = wm_hash_new()};
    return reader;
}

wm_reader *wm_reader_open(const char *path, GError **error) {
    if (g_str_equal(path, "-"))
        return wm_reader_new(stdin, "standard input");
    FILE *file = fopen(path, "rbe");
    if (!file)
        wm_fail(error, "cannot read %s: %s", path, g_strerror(errno));
    return file ? wm_reader_new(file, path) : NULL;
}

void wm_reader_free(wm_reader *reader) {
    if (reader->file != stdin)
        fclose(reader->file);
    XXH3_freeState(reader->hash);
    free(reader->buffer);
    g_free(reader->name);
    g_free(reader);
}

/* Afterwards the buffer holds the longest possible record, or all that is left of the file. */
static bool fill(wm_reader *reader, GError **error) {
    size_t held = reader->end - reader->start;
    if (held >= RECORD_BYTES || feof(reader->file))
        return true;
    memmove(reader->buffer, reader->buffer + reader->start, held);
    reader->start = 0;
    reader->end = held + fread(reader->buffer + held, 1, BUFFER_BYTES - held, reader->file);
    return !ferror(reader->file) ||
           wm_fail(error, "cannot read %s: %s", reader->name, g_strerror(errno));
}

static bool fail_damaged(const wm_reader *reader, GError **error) {
    if (reader->offset == 0)
        return wm_fail(error, "%s is not a Waymark stream; segment makes one from a table",
                       reader->name);
    return wm_fail(error, "%s is damaged near byte %zu", reader->name, reader->offset);
}

static bool fail_cut(const wm_reader *reader, GError **error) {
    return wm_fail(error, "%s is cut short; the stage or copy that wrote it did not finish",
                   reader->name);
}

/* msgpack-c reserves memory for the declared length of an array or map, so it sees neither. */
static msgpack_unpack_return unpack_scalar(const char *bytes, size_t count, size_t *used,
                                           msgpack_object *object) {
    if (*used == count)
        return MSGPACK_UNPACK_CONTINUE;
    unsigned char lead = bytes[*used];
    if ((lead >= 0x80 && lead <= 0x9f) || (lead >= 0xdc && lead <= 0xdf))
        return MSGPACK_UNPACK_PARSE_ERROR;
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    msgpack_unpack_return status = msgpack_unpack_next(&unpacked, bytes, count, used);
    *object = unpacked.data;
    msgpack_unpacked_destroy(&unpacked);
    return status;
}

static bool copy_word(msgpack_object object, char word[WM_MAX_NAME_BYTES + 1]) {
    if (object.type != MSGPACK_OBJECT_STR || object.via.str.size > WM_MAX_NAME_BYTES)
        return false;
    for (size_t i = 0; i < object.via.str.size; i++)
        if (!g_ascii_isgraph(word[i] = object.via.str.ptr[i]))
            return false;
    word[object.via.str.size] = '\0';
    return true;
}

/* Parses the next record without consuming it. */
static bool peek(wm_reader *reader, GError **error) {
    if (!fill(reader, error))
        return false;
    const char *bytes = reader->buffer + reader->start;
    size_t held = MIN(reader->end - reader->start, RECORD_BYTES), used = 1;
    if (!held)
        return fail_cut(reader, error);
    if ((unsigned char)bytes[0] != ARRAY_OF_3)
        return fail_damaged(reader, error);
    msgpack_object parts[3];
    for (int i = 0; i < 3; i++) {
        msgpack_unpack_return status = unpack_scalar(bytes, held, &used, &parts[i]);
        if (status == MSGPACK_UNPACK_CONTINUE && held < RECORD_BYTES)
            return fail_cut(reader, error);
        if (status != MSGPACK_UNPACK_SUCCESS)
            return fail_damaged(reader, error);
    }
    reader->next.value = parts[2];
    reader->next.bytes = used;
    return (copy_word(parts[0], reader->next.name) && copy_word(parts[1], reader->next.type)) ||
           fail_damaged(reader, error);
}

static void consume(wm_reader *reader) {
    XXH3_128bits_update(reader->hash, reader->buffer + reader->start, reader->next.bytes);
    reader->start += reader->next.bytes;
    reader->offset += reader->next.bytes;
}

/* As peek, for a record inside a section. */
static bool peek_content(wm_reader *reader, GError **error) {
    if (!peek(reader, error))
        return false;
    const msgpack_object *value = &reader->next.value;
    if (value->type == MSGPACK_OBJECT_BIN && value->via.bin.size <= WM_CHUNK_BYTES)
        return true;
    return g_str_equal(reader->next.name, WM_MAGIC) ? fail_cut(reader, error)
                                                    : fail_damaged(reader, error);
}

static wm_section *read_opening(wm_reader *reader, GError **error) {
    const record *next = &reader->next;
    if (!g_str_equal(next->name, WM_MAGIC) || next->value.type != MSGPACK_OBJECT_POSITIVE_INTEGER ||
        next->value.via.u64 == 0) {
        fail_damaged(reader, error);
        return NULL;
    }
    for (int kind = 0; kind < WM_KIND_COUNT; kind++)
        if (g_str_equal(next->type, WM_KINDS[kind].name) &&
            next->value.via.u64 <= (uint64_t)WM_KINDS[kind].version) {
            wm_section *section = wm_section_new(kind, "");
            section->version = (int)next->value.via.u64;
            XXH3_128bits_reset(reader->hash);
            consume(reader);
            return section;
        }
    wm_fail(error,
            "%s holds a '%s' section of version %" G_GUINT64_FORMAT ", which this release cannot "
            "read; it is from a newer Waymark, or damaged",
            reader->name, next->type, (guint64)next->value.via.u64);
    return NULL;
}

static bool read_header(wm_reader *reader, wm_section *section, GError **error) {
    const record *next = &reader->next;
    for (int i = 0; i < WM_MAX_HEADER_RECORDS; i++) {
        if (!peek_content(reader, error))
            return false;
        g_autofree char *text = g_strndup(next->value.via.bin.ptr, next->value.via.bin.size);
        if (g_str_equal(next->type, "tool")) {
            g_free(section->tool);
            section->tool = g_strescape(text ? text : "", NULL);
        } else if (g_str_equal(next->type, "option")) {
            wm_settings_add(&section->options, next->name, text ? text : "");
        } else if (g_str_equal(next->type, "parent")) {
            wm_settings_add(&section->parents, next->name, text ? text : "");
        } else {
            return true;
        }
        consume(reader);
    }
    return fail_damaged(reader, error);
}

bool wm_reader_next(wm_reader *reader, wm_section **section, GError **error) {
    *section = NULL;
    if (!fill(reader, error))
        return false;
    if (reader->start == reader->end)
        return reader->offset > 0 ||
               wm_fail(error, "%s is empty; did the stage before this one fail?", reader->name);
    g_autoptr(wm_section) opened = peek(reader, error) ? read_opening(reader, error) : NULL;
    if (!opened || !read_header(reader, opened, error))
        return false;
    *section = g_steal_pointer(&opened);
    return true;
}

static bool read_digest(wm_reader *reader, wm_section *section, GError **error) {
    char digest[WM_DIGEST_LENGTH + 1];
    wm_hash_finish(reader->hash, digest);
    msgpack_object_bin stated = reader->next.value.via.bin;
    if (!g_str_equal(reader->next.name, "end") || stated.size != WM_DIGEST_LENGTH)
        return fail_damaged(reader, error);
    if (CHECK_DIGESTS && memcmp(stated.ptr, digest, WM_DIGEST_LENGTH) != 0)
        return wm_fail(error, "%s is damaged: its %s does not match its digest", reader->name,
                       WM_KINDS[section->kind].name);
    g_strlcpy(section->digest, digest, sizeof digest);
    consume(reader);
    return true;
}

/* Reads the field whose first chunk has been peeked at. */
static bool read_field(wm_reader *reader, wm_section *section, GError **error) {
    const record *next = &reader->next;
    int type = 0;
    while (type < WM_TYPE_COUNT && !g_str_equal(next->type, WM_TYPES[type].name))
        type++;
    if (type == WM_TYPE_COUNT)
        return fail_damaged(reader, error);
    wm_put_new(section, next->name, type, 0);
    wm_field *field = &section->fields.at[section->fields.count - 1];
    size_t size = WM_TYPES[type].size;
    for (size_t room = 0;;) {
        msgpack_object_bin chunk = next->value.via.bin;
        if (chunk.size % size || !g_str_equal(next->name, field->name) ||
            !g_str_equal(next->type, WM_TYPES[type].name))
            return fail_damaged(reader, error);
        /* In doubling steps, so that a long field can lie in huge pages, and then to fit. */
        size_t count = field->count + chunk.size / size;
        if (count > room || chunk.size < WM_CHUNK_BYTES) {
            room = chunk.size < WM_CHUNK_BYTES ? count : 2 * count;
            field->data = wm_resize(field->data, room, size);
            wm_prefer_huge_pages(field->data, room * size);
        }
        if (chunk.size)
            memcpy((char *)field->data + field->count * size, chunk.ptr, chunk.size);
        field->count = count;
        consume(reader);
        if (chunk.size < WM_CHUNK_BYTES)
            return true;
        if (!peek_content(reader, error))
            return false;
    }
}

static bool read_to_break(wm_reader *reader, wm_section *section, GError **error) {
    do {
        if (!peek_content(reader, error))
            return false;
        if (g_str_equal(reader->next.type, WM_DIGEST_TYPE))
            return read_digest(reader, section, error);
        if (!read_field(reader, section, error))
            return false;
    } while (section->fields.at[section->fields.count - 1].type != WM_PAGE_BREAK);
    return true;
}

bool wm_reader_page(wm_reader *reader, wm_section *section, GError **error) {
    wm_section_drop_fields(section);
    return read_to_break(reader, section, error);
}

bool wm_reader_rest(wm_reader *reader, wm_section *section, GError **error) {
    while (!wm_section_ended(section))
        if (!read_to_break(reader, section, error))
            return false;
    return true;
}

bool wm_reader_skip(wm_reader *reader, wm_section *section, GError **error) {
    while (!wm_section_ended(section)) {
        if (!peek_content(reader, error))
            return false;
        if (g_str_equal(reader->next.type, WM_DIGEST_TYPE))
            return read_digest(reader, section, error);
        consume(reader);
    }
    return true;
}

bool wm_reader_each(wm_reader *reader, wm_section_visitor *visit, void *context, GError **error) {
    for (;;) {
        g_autoptr(wm_section) section = NULL;
        if (!wm_reader_next(reader, &section, error))
            return false;
        if (!section)
            return true;
        if (!visit(context, reader, &section, error))
            return false;
    }
}

bool wm_read_sections(const char *const *paths, wm_section_visitor *visit, void *context,
                      GError **error) {
    for (; *paths; paths++) {
        g_autoptr(wm_reader) reader = wm_reader_open(*paths, error);
        if (!reader || !wm_reader_each(reader, visit, context, error))
            return false;
    }
    return true;
}
