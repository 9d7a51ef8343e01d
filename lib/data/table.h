/* Reads a table as people save them: plain or gzip, with any usual separator and line end, quotes,
 * blank rows, and titles above the header. Cells come without their quotes and outer spaces. */
#pragma once

#include "base/error.h"
#include "data/cell.h"

#include <stdint.h>

enum { WM_LINE_LIMIT = 1 << 25, WM_QUOTED_LIMIT = 1 << 20, WM_COLUMN_LIMIT = 10000 };

/* In order of trust: a file with semicolons may well hold commas, and any file spaces. */
#define WM_SEPARATORS "\t;|, "
#define WM_SEPARATOR_NAMES "tab|semicolon|pipe|comma|space"

/* What a column is for. Headings match by their letters and digits alone, in any case, and up to
 * any ':' or '('. Here they have spaces between them, and those after a '|' fit less well. */
typedef struct {
    const char *name;
    const char *headings; /* "user userid|uid" */
} wm_role;

typedef enum {
    WM_WITH_HEADER,  /* the row that fits the most roles or, if none does, the first full one */
    WM_MAYBE_HEADER, /* the first full row, only if it fits two roles */
    WM_RAGGED,       /* no header, and rows of any length; the separator must be given */
} wm_table_shape;

typedef struct {
    const wm_role *roles; /* ended by {0}; used only while opening */
    wm_table_shape shape;
    const char *encoding; /* a name for iconv; NULL leaves the bytes as they are */
    char separator;       /* 0 to find it */
    bool skip_bad;        /* count bad rows instead of failing */
    const char *advice;   /* ends the message about a bad row; may be NULL */
} wm_table_format;

typedef struct wm_source wm_source;

typedef struct {
    wm_table_format format; /* with the separator found */
    char *name;             /* for messages */
    int width;              /* every row has at least this many cells */
    int full_width;         /* and nothing in any cell past this many */
    char **headings;        /* [width], or NULL */
    char *header_line;      /* as written, or NULL */
    GPtrArray *sample;      /* the first rows that have `width` cells, each a GStrv */
    int64_t lines;          /* read so far */
    int64_t title_rows, repeated_headers, bad_rows;
    char *first_bad_row; /* what was wrong with it */
    wm_source *source;
} wm_table;

/* "-" is standard input. The format's pointers are borrowed. */
wm_table *wm_table_open(const char *path, const wm_table_format *format, GError **error);
void wm_table_free(wm_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_table, wm_table_free)

typedef struct {
    int column; /* -1 if none fits */
    int rival;  /* another that fits as well, or -1 */
    int tier;   /* 0 for the role's best headings */
} wm_column_fit;

wm_column_fit wm_table_find(const wm_table *table, const wm_role *role);

/* The letters and digits by which a heading is matched. The caller frees them. */
char *wm_heading_key(const char *heading);

/* Fails with the question, followed by each column's number, heading and first value. */
bool wm_table_ask(const wm_table *table, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

typedef struct {
    const wm_cell *cells; /* valid until the row's block is collected */
    int count;
    int64_t line; /* counted from the start of its block */
} wm_table_row;

/* Takes one row, and returns NULL or what is wrong with the cell in `*column` ("is not a number"),
 * which the table reports with the file, line and value. It must keep nothing of a bad row. */
typedef const char *wm_row_taker(void *context, const wm_table_row *row, int *column);

/* Gives every row to `take`, in order. */
bool wm_table_each(wm_table *table, wm_row_taker *take, void *context, GError **error);

/* The same on several threads. Each thread takes the rows of a block into a batch of its own, and
 * batches are collected one at a time, in the file's order. */
enum { WM_MOST_READERS = 8 }; /* more would only wait their turn */

typedef struct {
    void *batches;     /* [WM_MOST_READERS] */
    size_t batch_size; /* 0 for one batch, and so one thread */
    void (*clear)(void *batch);
    wm_row_taker *take;
    /* `table->lines` is the number of lines before the block. */
    bool (*collect)(void *batch, const wm_table *table, GError **error);
} wm_batching;

bool wm_table_read(wm_table *table, const wm_batching *batching, GError **error);

/* Notes the rows that were passed over. */
void wm_table_report(const wm_table *table);
