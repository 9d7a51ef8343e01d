#include "data/table/source.h"

#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { BLOCK_BYTES = 255 }; /* so that small inputs cross blocks */
#else
enum { BLOCK_BYTES = 1 << 19 };
#endif
enum { GZIP_BUFFER = 1 << 16, SIGNATURE_BYTES = 16 };

struct wm_source {
    gzFile file;
    int64_t size; /* 0 for a pipe */
    GIConv converter;
    wm_bytes encoded;  /* read and not yet converted */
    wm_bytes returned; /* whole lines that were put back */
    wm_bytes rest;     /* what follows the last block's last line */
    bool started, drained;
};

wm_source *wm_source_open(const char *path, const char *encoding, GError **error) {
    GIConv converter = encoding ? g_iconv_open("UTF-8", encoding) : NULL;
    if ((intptr_t)converter == -1) {
        wm_fail_usage(error, "--encoding '%s' is not known; 'iconv -l' lists the names", encoding);
        return NULL;
    }
    wm_source *source = g_new0(wm_source, 1);
    source->converter = converter;
    int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status)) {
        wm_fail(error, "cannot be opened: %s", g_strerror(errno));
        wm_source_free(source);
        return NULL;
    }
    source->size = S_ISREG(status.st_mode) ? status.st_size : 0;
    source->file = gzdopen(descriptor, "rb");
    if (!source->file)
        wm_out_of_memory(GZIP_BUFFER);
    gzbuffer(source->file, GZIP_BUFFER);
    return source;
}

void wm_source_free(wm_source *source) {
    if (!source)
        return;
    if (source->file)
        gzclose(source->file);
    if (source->converter)
        g_iconv_close(source->converter);
    free(source->encoded.at);
    free(source->returned.at);
    free(source->rest.at);
    g_free(source);
}

static bool read_bytes(wm_source *source, wm_bytes *bytes, GError **error) {
    wm_reserve(bytes, bytes->count + BLOCK_BYTES);
    int count = gzread(source->file, bytes->at + bytes->count, BLOCK_BYTES), status;
    gzerror(source->file, &status);
    if (status == Z_ERRNO)
        return wm_fail(error, "cannot be read: %s", g_strerror(errno));
    if (status != Z_OK)
        return wm_fail(error, "the gzip data is %s",
                       status == Z_BUF_ERROR ? "cut short" : "damaged");
    bytes->count += count;
    source->drained = count < BLOCK_BYTES;
    return true;
}

static bool read_text(wm_source *source, wm_bytes *text, GError **error) {
    if (!source->converter)
        return read_bytes(source, text, error);
    if (!read_bytes(source, &source->encoded, error))
        return false;
    size_t unread = source->encoded.count, room = 4 * unread;
    wm_reserve(text, text->count + room);
    char *from = source->encoded.at, *to = text->at + text->count;
    /* EINVAL: the block ends within a character. */
    if (g_iconv(source->converter, &from, &unread, &to, &room) == (gsize)-1 &&
        (errno != EINVAL || source->drained))
        return wm_fail(error, "the bytes at offset %" G_GINT64_FORMAT " are not in that --encoding",
                       (int64_t)gztell(source->file) - (int64_t)unread);
    text->count = to - text->at;
    memmove(source->encoded.at, from, unread);
    source->encoded.count = unread;
    return true;
}

static bool begins_with(const wm_bytes *text, const char *mark) {
    return text->count >= strlen(mark) && !memcmp(text->at, mark, strlen(mark));
}

static bool check_start(wm_bytes *text, GError **error) {
    if (begins_with(text, "\xff\xfe") || begins_with(text, "\xfe\xff"))
        return wm_fail(error, "the text is UTF-16; give --encoding UTF-16");
    if (begins_with(text, "\x93\xa7waymark"))
        return wm_fail(error, "this is a Waymark stream, not a table; mpcat exports one from it");
    if (memchr(text->at, '\0', MIN(text->count, SIGNATURE_BYTES)))
        return wm_fail(error, "this is not plain text; save a workbook as CSV, unpack an archive, "
                              "or for UTF-16 give --encoding UTF-16LE or UTF-16BE");
    if (begins_with(text, "{\"") || begins_with(text, "[{"))
        return wm_fail(error, "this is JSON, not a table; export it as CSV");
    if (begins_with(text, "\xef\xbb\xbf"))
        memmove(text->at, text->at + 3, text->count -= 3);
    return true;
}

/* How many bytes are whole lines. A final '\r' may be half of a line end. */
static size_t whole_lines(const wm_bytes *text, size_t from) {
    const char *last = memrchr(text->at + from, '\n', text->count - from);
    if (!last && text->count > from)
        last = memrchr(text->at + from, '\r', text->count - from - 1);
    return last ? last + 1 - text->at : 0;
}

static void unify_line_ends(wm_bytes *text) {
    const char *from = text->at, *end = from + text->count, *mark;
    char *to = text->at;
    while ((mark = memchr(from, '\r', end - from))) {
        memmove(to, from, mark - from);
        to += mark - from;
        from = mark + 1 + (mark + 1 < end && mark[1] == '\n');
        *to++ = '\n';
    }
    if (to != from)
        memmove(to, from, end - from);
    text->count -= from - to;
}

bool wm_source_take(wm_source *source, wm_bytes *block, GError **error) {
    block->count = 0;
    wm_bytes *waiting = source->returned.count ? &source->returned : &source->rest;
    wm_bytes_append(block, waiting->at, waiting->count);
    waiting->count = 0;
    if (waiting == &source->returned)
        return true;
    size_t whole = 0;
    while (!whole && !source->drained) {
        size_t searched = source->started ? block->count : 0;
        if (block->count > WM_LINE_LIMIT)
            return wm_fail(error, "a line is longer than the limit of %d MiB", WM_LINE_LIMIT >> 20);
        if (!read_text(source, block, error) || (!source->started && !check_start(block, error)))
            return false;
        source->started = true;
        whole = whole_lines(block, searched);
    }
    if (!source->drained) {
        wm_bytes_append(&source->rest, block->at + whole, block->count - whole);
        block->count = whole;
    }
    unify_line_ends(block);
    if (block->count && block->at[block->count - 1] != '\n')
        wm_push(block, '\n');
    return true;
}

void wm_source_put_back(wm_source *source, const char *lines, size_t count) {
    wm_bytes_append(&source->returned, lines, count);
}

bool wm_source_drained(const wm_source *source) {
    return source->drained;
}

void wm_source_show_progress(const wm_source *source) {
    if (source->size)
        wm_progress("reading", source->drained ? source->size : gzoffset(source->file),
                    source->size);
}
