/* Reads a table's rows block by block. Each thread fetches a block, converts it, and waits its turn
 * to hand it in, so that fetching, converting and collecting all overlap.
 *
 * A thread assumes that its block starts with a row. In the rare case that a quoted cell runs on
 * from the block before, it learns so in its turn, and converts the two pieces again as one. */
#include "data/table/scanner.h"
#include "data/table/source.h"

#include <inttypes.h>
#include <omp.h>

typedef struct {
    wm_table *table;
    const wm_batching *batching;
    GMutex fetching; /* guards the source and the next two */
    int64_t fetched;
    bool stopped;
    GMutex handing_in; /* guards the rest, and the table's counts */
    GCond turn_passed;
    int64_t turn;
    wm_bytes unfinished; /* the start of a row that the last block did not end */
    GError *error;
} reading;

typedef struct {
    void *batch;
    int64_t number;
    wm_bytes text;
    bool is_last;
    GError *error;
    wm_scanner scanner;
    int64_t repeated_headers, bad_rows, first_bad_line;
    char *first_fault;
} block;

static char *describe_cell(const wm_table *table, const wm_scanner *scanner, int column,
                           const char *problem) {
    g_autofree char *value = wm_cell_show(scanner->cells.at[column]);
    if (!table->headings || column >= table->width)
        return g_strdup_printf("column %d: %s %s", column + 1, value, problem);
    g_autofree char *heading = wm_cell_show(wm_cell_of(table->headings[column]));
    return g_strdup_printf("column %d (%s): %s %s", column + 1, heading, value, problem);
}

static char *describe_short_row(const wm_table *table, const wm_scanner *scanner) {
    g_autofree char *row = wm_cell_show(scanner->text);
    return g_strdup_printf("column %zu: the row %s is short, with %zu of the %d columns",
                           scanner->cells.count + 1, row, scanner->cells.count, table->width);
}

static const char *check_length(const wm_table *table, const wm_scanner *scanner, int *column) {
    int count = (int)scanner->cells.count;
    if (count < table->width) {
        *column = count;
        return "is missing";
    }
    if (count <= table->full_width || table->format.shape == WM_RAGGED)
        return NULL;
    *column = (count > WM_COLUMN_LIMIT ? count : wm_scanner_filled(scanner)) - 1;
    return *column < table->full_width
               ? NULL
               : "lies past the last column; a value that holds the separator needs quotes";
}

static void convert(const reading *read, block *own) {
    const wm_table *table = read->table;
    wm_scanner *scanner = &own->scanner;
    wm_cell header = table->header_line ? wm_cell_of(table->header_line) : (wm_cell){"", 0};
    if (read->batching->clear)
        read->batching->clear(own->batch);
    g_clear_pointer(&own->first_fault, g_free);
    own->repeated_headers = own->bad_rows = 0;
    wm_scanner_start(scanner, own->text.at, own->text.count, own->is_last);
    for (wm_scan scan; (scan = wm_scanner_next(scanner)) != WM_SCAN_END;) {
        if (scanner->text.length == header.length &&
            !memcmp(scanner->text.at, header.at, header.length)) {
            own->repeated_headers++;
            continue;
        }
        wm_table_row row = {scanner->cells.at, (int)scanner->cells.count, scanner->line};
        int column = scanner->bad_cell;
        const char *problem = scan == WM_SCAN_BAD_QUOTE
                                  ? "has a quote that is out of place, or unclosed within 1 MiB"
                                  : check_length(table, scanner, &column);
        if (!problem && !(problem = read->batching->take(own->batch, &row, &column)))
            continue;
        if (!own->bad_rows++) {
            own->first_bad_line = row.line;
            own->first_fault = column < row.count ? describe_cell(table, scanner, column, problem)
                                                  : describe_short_row(table, scanner);
        }
        if (!table->format.skip_bad)
            break;
    }
}

static bool count_rows(wm_table *table, const block *own, GError **error) {
    if (own->bad_rows && !table->bad_rows)
        table->first_bad_row =
            g_strdup_printf("%s, line %" PRId64 ", %s", table->name,
                            table->lines + own->first_bad_line, own->first_fault);
    table->bad_rows += own->bad_rows;
    table->repeated_headers += own->repeated_headers;
    return !table->bad_rows || table->format.skip_bad ||
           wm_fail(error, "%s%s", table->first_bad_row, table->format.advice ?: "");
}

static bool commit_block(reading *read, block *own, bool converted, GError **error) {
    if (own->error) {
        g_propagate_prefixed_error(error, g_steal_pointer(&own->error), "%s: ", read->table->name);
        return false;
    }
    if (read->unfinished.count) {
        wm_bytes_append(&read->unfinished, own->text.at, own->text.count);
        own->text.count = 0;
        wm_bytes_append(&own->text, read->unfinished.at, read->unfinished.count);
        read->unfinished.count = 0;
        converted = false;
    }
    if (!converted)
        convert(read, own);
    if (!count_rows(read->table, own, error) ||
        (read->batching->collect && !read->batching->collect(own->batch, read->table, error)))
        return false;
    read->table->lines += own->scanner.lines;
    wm_bytes_append(&read->unfinished, own->scanner.at, own->scanner.end - own->scanner.at);
    return true;
}

/* The last block is an empty one. */
static bool fetch(reading *read, block *own) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&read->fetching);
    if (read->stopped)
        return false;
    own->number = read->fetched++;
    own->is_last =
        !wm_source_take(read->table->source, &own->text, &own->error) || !own->text.count;
    read->stopped = own->is_last;
    wm_source_show_progress(read->table->source);
    return true;
}

static void work(reading *read, void *batch, bool ahead_of_turn) {
    const wm_table *table = read->table;
    block own = {.batch = batch,
                 .scanner = {.separator = table->format.separator,
                             .width = table->width,
                             .cell_limit = table->format.shape == WM_RAGGED ? WM_LINE_LIMIT
                                                                            : WM_COLUMN_LIMIT}};
    for (bool failed = false; !failed && fetch(read, &own);) {
        if (ahead_of_turn && !own.error)
            convert(read, &own);
        G_GNUC_UNUSED g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&read->handing_in);
        while (read->turn != own.number)
            g_cond_wait(&read->turn_passed, &read->handing_in);
        failed = read->error || !commit_block(read, &own, ahead_of_turn, &read->error);
        read->turn++;
        g_cond_broadcast(&read->turn_passed);
    }
    wm_scanner_clear(&own.scanner);
    g_clear_error(&own.error);
    g_free(own.first_fault);
    free(own.text.at);
}

bool wm_table_read(wm_table *table, const wm_batching *batching, GError **error) {
    reading read = {table, batching};
    g_mutex_init(&read.fetching);
    g_mutex_init(&read.handing_in);
    g_cond_init(&read.turn_passed);
    int threads = wm_source_drained(table->source) || !batching->batch_size
                      ? 1
                      : MIN(omp_get_max_threads(), WM_MOST_READERS);
#pragma omp parallel num_threads(threads)
    work(&read, (char *)batching->batches + omp_get_thread_num() * batching->batch_size,
         threads > 1);
    g_mutex_clear(&read.fetching);
    g_mutex_clear(&read.handing_in);
    g_cond_clear(&read.turn_passed);
    free(read.unfinished.at);
    if (read.error)
        g_propagate_error(error, read.error);
    return !read.error;
}

bool wm_table_each(wm_table *table, wm_row_taker *take, void *context, GError **error) {
    return wm_table_read(table, &(wm_batching){context, .take = take}, error);
}
