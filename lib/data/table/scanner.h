/* Divides lines into rows of cells. Most rows have no quoted cell and are split where they lie;
 * the others go through libcsv. */
#pragma once

#include "base/memory.h"
#include "data/table.h"

#include <csv.h>

typedef enum {
    WM_SCAN_ROW,
    WM_SCAN_BAD_QUOTE, /* the cells are those of the one line, with its quotes as they stand */
    WM_SCAN_END,       /* `at` is short of `end` if a quoted cell runs on into the next block */
} wm_scan;

typedef struct {
    const char *at, *end; /* whole lines, borrowed */
    bool is_last;         /* no lines follow these */
    int64_t lines;        /* passed so far */
    char separator;       /* a space stands for any run of them */
    int width;            /* of the table, or 0 if not known */
    size_t cell_limit;    /* a row is not divided past one more than this */

    /* The latest row. Its cells' bytes last until the scanner is started again. */
    WM_VECTOR(wm_cell) cells;
    wm_cell text;
    int64_t line;
    int bad_cell;

    struct csv_parser parser;
    GStringChunk *unquoted;
    bool row_ended;
} wm_scanner;

/* The scanner is zeroed, or was used before. */
void wm_scanner_start(wm_scanner *scanner, const char *lines, size_t count, bool is_last);

/* Passes over rows with nothing in them. */
wm_scan wm_scanner_next(wm_scanner *scanner);

/* The number of cells up to the last that is not empty. */
int wm_scanner_filled(const wm_scanner *scanner);

void wm_scanner_clear(wm_scanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_scanner, wm_scanner_clear)
