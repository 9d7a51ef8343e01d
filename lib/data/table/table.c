#include "data/table.h"

#include "base/progress.h"
#include "data/table/dialect.h"

#include <inttypes.h>

static bool read_start(wm_table *table, GError **error) {
    wm_bytes lines = {0};
    size_t body = 0;
    bool read =
        wm_source_take(table->source, &lines, error) &&
        (table->format.shape == WM_RAGGED || wm_table_find_dialect(table, &lines, &body, error));
    if (read)
        wm_source_put_back(table->source, lines.at + body, lines.count - body);
    free(lines.at);
    return read;
}

static void free_row(void *row) {
    g_strfreev(row);
}

wm_table *wm_table_open(const char *path, const wm_table_format *format, GError **error) {
    g_autoptr(wm_table) table = g_new0(wm_table, 1);
    table->format = *format;
    table->name = g_strdup(g_str_equal(path, "-") ? "standard input" : path);
    table->sample = g_ptr_array_new_with_free_func(free_row);
    table->source = wm_source_open(path, format->encoding, error);
    if (table->source && read_start(table, error))
        return g_steal_pointer(&table);
    g_prefix_error(error, "%s: ", table->name);
    return NULL;
}

void wm_table_free(wm_table *table) {
    if (!table)
        return;
    wm_source_free(table->source);
    g_ptr_array_unref(table->sample);
    g_strfreev(table->headings);
    g_free(table->header_line);
    g_free(table->first_bad_row);
    g_free(table->name);
    g_free(table);
}

void wm_table_report(const wm_table *table) {
    if (table->title_rows)
        wm_note("%s: rows passed over above the table: %" PRId64, table->name, table->title_rows);
    if (table->repeated_headers)
        wm_note("%s: repeats of the header passed over: %" PRId64, table->name,
                table->repeated_headers);
    if (table->bad_rows)
        wm_note("bad rows dropped: %" PRId64 "; the first is %s", table->bad_rows,
                table->first_bad_row);
}
