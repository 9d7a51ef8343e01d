#include "data/table/scanner.h"

enum { CHUNK_BYTES = 1 << 16 };

void wm_scanner_start(wm_scanner *scanner, const char *lines, size_t count, bool is_last) {
    scanner->at = lines;
    scanner->end = lines + count;
    scanner->is_last = is_last;
    scanner->lines = 0;
    if (scanner->unquoted) {
        g_string_chunk_clear(scanner->unquoted);
        return;
    }
    scanner->unquoted = g_string_chunk_new(CHUNK_BYTES);
    csv_init(&scanner->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
}

void wm_scanner_clear(wm_scanner *scanner) {
    if (scanner->unquoted)
        g_string_chunk_free(scanner->unquoted);
    csv_free(&scanner->parser);
    free(scanner->cells.at);
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline wm_cell trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (wm_cell){start, end - start};
}

/* Returns the first cell that opens with a quote, or -1. */
static int split_line(wm_scanner *scanner, const char *at, const char *end) {
    int quoted = -1;
    scanner->cells.count = 0;
    while (at <= end && scanner->cells.count <= scanner->cell_limit) {
        const char *stop = memchr(at, scanner->separator, end - at) ?: end;
        wm_cell cell = trimmed(at, stop);
        if (quoted < 0 && cell.length && *cell.at == '"')
            quoted = (int)scanner->cells.count;
        if (cell.length || scanner->separator != ' ')
            wm_push(&scanner->cells, cell);
        at = stop + 1;
    }
    return quoted;
}

static void take_cell(void *text, size_t length, void *context) {
    wm_scanner *scanner = context;
    if ((!text && scanner->separator == ' ') || scanner->cells.count > scanner->cell_limit)
        return;
    const char *kept = text ? g_string_chunk_insert_len(scanner->unquoted, text, length) : "";
    wm_push(&scanner->cells, trimmed(kept, kept + length));
}

static void end_row(G_GNUC_UNUSED int terminator, void *context) {
    ((wm_scanner *)context)->row_ended = true;
}

/* In TSV a quote is as likely to be plain text, and two such must not swallow the cells or rows
 * between them. */
static bool quotes_are_text(const wm_scanner *scanner, size_t plain_cells, int64_t lines) {
    if (scanner->separator != '\t')
        return false;
    if (plain_cells == (size_t)scanner->width && scanner->cells.count != plain_cells)
        return true;
    for (size_t i = 0; lines > 1 && i < scanner->cells.count; i++) {
        wm_cell cell = scanner->cells.at[i];
        int tabs = 0;
        for (size_t j = 0; j < cell.length; j++)
            tabs += cell.at[j] == '\t';
        if (tabs && tabs >= scanner->width - 1)
            return true;
    }
    return false;
}

/* Moves past the row only if its quotes are sound. */
static wm_scan parse_quoted(wm_scanner *scanner) {
    size_t plain_cells = scanner->cells.count;
    csv_fini(&scanner->parser, NULL, NULL, NULL);
    csv_set_delim(&scanner->parser, scanner->separator);
    scanner->cells.count = 0;
    scanner->row_ended = false;
    const char *at = scanner->at;
    int64_t lines = 0;
    for (; !scanner->row_ended; lines++) {
        if (at == scanner->end)
            return scanner->is_last ? WM_SCAN_BAD_QUOTE : WM_SCAN_END;
        size_t length = (const char *)memchr(at, '\n', scanner->end - at) + 1 - at;
        if (at + length - scanner->at > WM_QUOTED_LIMIT ||
            csv_parse(&scanner->parser, at, length, take_cell, end_row, scanner) != length)
            return WM_SCAN_BAD_QUOTE;
        at += length;
    }
    if (quotes_are_text(scanner, plain_cells, lines))
        return WM_SCAN_BAD_QUOTE;
    scanner->at = at;
    scanner->lines += lines;
    return WM_SCAN_ROW;
}

static wm_scan scan_row(wm_scanner *scanner) {
    const char *start = scanner->at, *end = memchr(start, '\n', scanner->end - start);
    if (end - start >= 3 && !memcmp(start, "\xef\xbb\xbf", 3)) /* where files were joined */
        scanner->at = start += 3;
    scanner->text = (wm_cell){start, end - start};
    scanner->line = scanner->lines + 1;
    wm_scan result = WM_SCAN_ROW;
    if (split_line(scanner, start, end) >= 0) {
        result = parse_quoted(scanner);
        if (result != WM_SCAN_BAD_QUOTE)
            return result;
        int sound_cells = (int)scanner->cells.count, quoted = split_line(scanner, start, end);
        scanner->bad_cell = CLAMP(sound_cells, quoted, (int)scanner->cells.count - 1);
    }
    scanner->at = end + 1;
    scanner->lines++;
    return scanner->separator == '\t' ? WM_SCAN_ROW : result;
}

int wm_scanner_filled(const wm_scanner *scanner) {
    size_t count = scanner->cells.count;
    while (count && !scanner->cells.at[count - 1].length)
        count--;
    return (int)count;
}

wm_scan wm_scanner_next(wm_scanner *scanner) {
    while (scanner->at < scanner->end) {
        wm_scan result = scan_row(scanner);
        if (result != WM_SCAN_ROW || wm_scanner_filled(scanner) ||
            scanner->cells.count > scanner->cell_limit)
            return result;
    }
    return WM_SCAN_END;
}
