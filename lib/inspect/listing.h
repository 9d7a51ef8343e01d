/* Writes a table a cell at a time, as TSV with a header or as JSON Lines. */
#pragma once

#include "base/text.h"
#include "stream/section.h"

#include <stdio.h>

typedef enum { WM_LISTING_TSV, WM_LISTING_JSONL, WM_LISTING_NPY } wm_listing_format;
#define WM_LISTING_FORMAT_NAMES "tsv|jsonl|npy"

enum { WM_MOST_LISTING_COLUMNS = 12 };

typedef struct {
    FILE *file; /* borrowed; write errors stay in it */
    wm_notation notation;
    const char *columns[WM_MOST_LISTING_COLUMNS];
    int count, next;
    size_t width;
    GString *line;
} wm_listing;

/* Borrows the names, and leaves out those that are NULL. With a `width`, the last column holds
 * lists of that many numbers, which TSV spreads over numbered columns. */
wm_listing wm_listing_start(FILE *file, wm_listing_format format, const char *const *columns,
                            int count, size_t width);

/* Gives the cells of one thing's rows to a copy of the listing. Called from many threads at once.
 */
typedef void wm_row_lister(wm_listing *listing, const void *context, size_t thing);

/* Writes the rows of many things, each of which has about `rows_each`. */
void wm_listing_write(const wm_listing *listing, size_t things, size_t rows_each,
                      wm_row_lister *list, const void *context);

/* The last column's cell ends the row. A NULL text and a number that is not finite are empty cells,
 * or null in JSON. */
void wm_listing_text(wm_listing *listing, const char *text);
void wm_listing_int(wm_listing *listing, int64_t value);
void wm_listing_real(wm_listing *listing, double value);
/* Elements of a numeric field, with digits enough to read back the same. */
void wm_listing_element(wm_listing *listing, const wm_field *field, size_t at);
void wm_listing_list(wm_listing *listing, const wm_field *field, size_t first, size_t count);
