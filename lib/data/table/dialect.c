#include "data/table/dialect.h"

#include "data/table/headings.h"
#include "data/table/scanner.h"

enum { SAMPLE_ROWS = 100, ROWS_UNDER_HEADER = 3 };

typedef struct {
    int count, filled, roles;
    size_t start, end; /* in the block */
} row_outline;

/* How the first rows look under one separator. */
typedef struct {
    char separator;
    row_outline rows[SAMPLE_ROWS];
    int count;
    int usual_width, agreeing; /* the commonest number of cells over one, and the rows with it */
} outline;

static int count_roles(const wm_scanner *scanner, const wm_role *roles) {
    int count = 0;
    for (size_t i = 0; roles && i < scanner->cells.count; i++) {
        g_autofree char *heading = g_strndup(scanner->cells.at[i].at, scanner->cells.at[i].length);
        g_autofree char *key = wm_heading_key(heading);
        const wm_role *role = roles;
        while (role->name && wm_role_tier(role, key) < 0)
            role++;
        count += role->name != NULL;
    }
    return count;
}

static void start_scanner(wm_scanner *scanner, char separator, const wm_bytes *lines, size_t from) {
    *scanner = (wm_scanner){.separator = separator, .cell_limit = WM_COLUMN_LIMIT};
    wm_scanner_start(scanner, lines->at + from, lines->count - from, true);
}

static void draw_outline(outline *shape, const wm_bytes *lines, const wm_role *roles) {
    g_auto(wm_scanner) scanner;
    start_scanner(&scanner, shape->separator, lines, 0);
    while (shape->count < SAMPLE_ROWS && wm_scanner_next(&scanner) != WM_SCAN_END)
        shape->rows[shape->count++] = (row_outline){
            (int)scanner.cells.count, wm_scanner_filled(&scanner), count_roles(&scanner, roles),
            scanner.text.at - lines->at, scanner.at - lines->at};
    shape->usual_width = 1;
    for (int r = 0; r < shape->count; r++) {
        int agreeing = 0;
        for (int other = 0; other < shape->count; other++)
            agreeing += shape->rows[other].count == shape->rows[r].count;
        if (shape->rows[r].count > 1 && agreeing > shape->agreeing) {
            shape->usual_width = shape->rows[r].count;
            shape->agreeing = agreeing;
        }
    }
}

/* A title may hold the words of a header, but the rows below it are of another length. */
static int header_score(const outline *shape, int r) {
    const row_outline *row = &shape->rows[r];
    bool aligned = false;
    for (int below = r + 1; below < MIN(shape->count, r + 1 + ROWS_UNDER_HEADER); below++)
        aligned |=
            shape->rows[below].count >= row->filled && shape->rows[below].filled <= row->count + 1;
    if (row->roles < 2)
        return 0;
    return row->roles + (2 * aligned + (shape->separator != ' ')) * 2 * WM_COLUMN_LIMIT;
}

/* Returns the header's row under `*best`, or -1 if no row fits two roles. */
static int find_known_header(const outline *shapes, int count, const outline **best) {
    int header = -1, best_score = 0;
    for (const outline *shape = shapes; shape < shapes + count; shape++)
        for (int r = 0; r < shape->count; r++)
            if (header_score(shape, r) > best_score) {
                best_score = header_score(shape, r);
                *best = shape;
                header = r;
            }
    return header;
}

/* Where most rows agree under several separators: tabs, or else the most cells, with spaces last.
 */
static int regularity(const outline *shape) {
    if (2 * shape->agreeing <= shape->count)
        return shape->agreeing;
    return SAMPLE_ROWS + (shape->separator == '\t'  ? 2 * WM_COLUMN_LIMIT
                          : shape->separator == ' ' ? 0
                                                    : shape->usual_width);
}

static const outline *most_regular(const outline *shapes, int count) {
    const outline *best = shapes;
    for (const outline *shape = shapes; shape < shapes + count; shape++)
        if (regularity(shape) > regularity(best))
            best = shape;
    return best;
}

static int first_full_row(const outline *shape) {
    for (int r = 0; r < shape->count; r++)
        if (shape->rows[r].count == shape->usual_width && shape->rows[r].filled > 1)
            return r;
    return 0;
}

static char **copy_cells(const wm_scanner *scanner, int width, int shift) {
    char **texts = g_new0(char *, width + 1);
    for (int i = 0; i < width; i++)
        texts[i] = i < shift ? g_strdup("")
                             : g_strndup(scanner->cells.at[i - shift].at,
                                         scanner->cells.at[i - shift].length);
    return texts;
}

/* R writes rising row numbers under no heading at all, so its header is one cell short. */
static bool has_row_numbers(const outline *shape, int header, const wm_bytes *lines) {
    g_auto(wm_scanner) scanner;
    start_scanner(&scanner, shape->separator, lines, shape->rows[header].end);
    double last = -1, number;
    bool overflows = false;
    for (int r = header + 1; r < shape->count && wm_scanner_next(&scanner) == WM_SCAN_ROW; r++) {
        if (shape->rows[r].count != shape->rows[header].count + 1 ||
            !wm_cell_number(scanner.cells.at[0], &number) || number <= last)
            return false;
        overflows |= shape->rows[r].filled == shape->rows[r].count;
        last = number;
    }
    return overflows && shape->count > header + 2;
}

static void take_header(wm_table *table, const outline *shape, int header, const wm_bytes *lines) {
    const row_outline *row = &shape->rows[header];
    int shift = has_row_numbers(shape, header, lines);
    table->width = row->filled + shift;
    table->full_width = row->count + shift;
    g_auto(wm_scanner) scanner;
    start_scanner(&scanner, shape->separator, lines, row->start);
    wm_scanner_next(&scanner);
    table->headings = copy_cells(&scanner, table->width, shift);
    table->header_line = g_strndup(scanner.text.at, scanner.text.length);
}

static void take_sample(wm_table *table, const wm_bytes *lines, size_t body) {
    g_auto(wm_scanner) scanner;
    start_scanner(&scanner, table->format.separator, lines, body);
    scanner.width = table->width;
    for (int r = 0; r < SAMPLE_ROWS && wm_scanner_next(&scanner) != WM_SCAN_END; r++)
        if ((int)scanner.cells.count >= table->width)
            g_ptr_array_add(table->sample, copy_cells(&scanner, table->width, 0));
}

/* Database shells and Markdown draw a line under the header. */
static size_t end_of_header(const outline *shape, int header, const wm_bytes *lines) {
    const row_outline *below = &shape->rows[header + 1];
    if (header + 1 == shape->count)
        return shape->rows[header].end;
    g_autofree char *text = g_strndup(lines->at + below->start, below->end - below->start - 1);
    bool is_rule = strspn(text, "-+:" WM_SEPARATORS) == strlen(text) && strstr(text, "--");
    return is_rule ? below->end : shape->rows[header].end;
}

/* Without a header, only comment lines such as SNAP's are known not to be data. */
static int count_comments(const outline *shape, const wm_bytes *lines) {
    int r = 0;
    while (
        r + 1 < shape->count && lines->at[shape->rows[r].start] == '#' &&
        (shape->rows[r].count != shape->usual_width || lines->at[shape->rows[r].start + 1] == ' '))
        r++;
    return r;
}

bool wm_table_find_dialect(wm_table *table, const wm_bytes *lines, size_t *body, GError **error) {
    int count = table->format.separator ? 1 : (int)strlen(WM_SEPARATORS);
    g_autofree outline *shapes = g_new0(outline, count);
    for (int i = 0; i < count; i++) {
        shapes[i].separator = table->format.separator ?: WM_SEPARATORS[i];
        draw_outline(&shapes[i], lines, table->format.roles);
    }
    const outline *shape = most_regular(shapes, count);
    int header =
        table->format.shape == WM_WITH_HEADER ? find_known_header(shapes, count, &shape) : -1;
    if (!shape->count)
        return wm_fail(error, "the file is empty");
    if (header < 0 &&
        (table->format.shape == WM_WITH_HEADER || shape->rows[first_full_row(shape)].roles >= 2))
        header = first_full_row(shape);

    table->format.separator = shape->separator;
    table->width = table->full_width = shape->usual_width;
    table->title_rows = header < 0 ? count_comments(shape, lines) : header;
    const row_outline *first = &shape->rows[table->title_rows];
    if (first->count > WM_COLUMN_LIMIT || (header < 0 && table->width > WM_COLUMN_LIMIT))
        return wm_fail(error, "there are more columns than the limit of %d", WM_COLUMN_LIMIT);
    if (header >= 0)
        take_header(table, shape, header, lines);
    *body = header < 0 ? first->start : end_of_header(shape, header, lines);
    for (size_t i = 0; i < *body; i++)
        table->lines += lines->at[i] == '\n';
    take_sample(table, lines, *body);
    return true;
}
