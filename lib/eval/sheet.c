#include "eval/sheet.h"

#include "base/text.h"

#include <string.h>

static const struct {
    const char *row_start, *between, *row_end, *strong_start, *strong_end, *table_end;
} MARKUPS[] = {
    [WM_AS_TEXT] = {"", "  ", "\n", "", "", ""},
    [WM_AS_MARKDOWN] = {"| ", " | ", " |\n", "**", "**", ""},
    [WM_AS_LATEX] = {"{}", " & ", " \\\\\n", "\\textbf{", "}", "\\hline\n\\end{tabular}\n"},
    [WM_AS_HTML] = {"<tr><td>", "</td><td>", "</td></tr>\n", "<strong>", "</strong>",
                    "</tbody></table></div>\n"},
};

static void escape_latex(GString *out, gunichar c) {
    static const struct {
        gunichar c;
        const char *command;
    } COMMANDS[] = {{'\\', "\\textbackslash{}"},
                    {'~', "\\textasciitilde{}"},
                    {'^', "\\textasciicircum{}"},
                    {'<', "\\textless{}"},
                    {'>', "\\textgreater{}"},
                    {'|', "\\textbar{}"},
                    {0xb1, "$\\pm$"}};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (COMMANDS[i].c == c) {
            g_string_append(out, COMMANDS[i].command);
            return;
        }
    if (c < 128 && strchr("#$%&_{}", (int)c))
        g_string_append_c(out, '\\');
    g_string_append_unichar(out, c);
}

char *wm_markup_escape(const char *text, wm_markup markup) {
    g_autofree char *utf8 = wm_text_to_utf8(text);
    if (markup == WM_AS_HTML)
        return g_markup_escape_text(utf8, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = utf8; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at);
        if (markup == WM_AS_MARKDOWN && c < 128 && strchr("\\`*_[]<>|&~$", (int)c))
            g_string_append_c(out, '\\');
        if (markup == WM_AS_LATEX)
            escape_latex(out, c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, FALSE);
}

void wm_markup_say(FILE *file, wm_markup markup, const char *format, ...) {
    static const char *const AROUND[][2] = {
        {"", "\n"}, {"", "\n\n"}, {"% ", "\n"}, {"<p>", "</p>\n"}};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = wm_markup_escape(text, markup == WM_AS_LATEX ? WM_AS_TEXT : markup);
    fprintf(file, "%s%s%s", AROUND[markup][0], escaped, AROUND[markup][1]);
}

void wm_sheet_add(wm_sheet *sheet, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    wm_push(&sheet->cells, (wm_sheet_cell){text});
}

static char *render_cell(wm_sheet_cell cell, wm_markup markup) {
    g_autofree char *text = wm_markup_escape(cell.text, markup);
    return g_strconcat(cell.strong ? MARKUPS[markup].strong_start : "", text,
                       cell.strong ? MARKUPS[markup].strong_end : "", NULL);
}

static void write_row(const wm_sheet *sheet, size_t row, const int *widths, wm_markup markup,
                      FILE *file) {
    bool html_heading = markup == WM_AS_HTML && row == 0;
    g_autoptr(GString) line = g_string_new(html_heading ? "<tr><th>" : MARKUPS[markup].row_start);
    for (size_t column = 0; column < sheet->columns; column++) {
        g_autofree char *text = render_cell(sheet->cells.at[row * sheet->columns + column], markup);
        int gap = markup == WM_AS_HTML ? 0 : widths[column] - (int)g_utf8_strlen(text, -1);
        if (column)
            g_string_append_printf(line, "%s%*s%s",
                                   html_heading ? "</th><th>" : MARKUPS[markup].between, gap, "",
                                   text);
        else
            g_string_append_printf(line, "%s%*s", text, gap, "");
    }
    fputs(markup == WM_AS_TEXT ? g_strchomp(line->str) : line->str, file);
    fputs(html_heading ? "</th></tr></thead><tbody>\n" : MARKUPS[markup].row_end, file);
}

static void write_opening(size_t columns, wm_markup markup, FILE *file) {
    g_autofree char *right = g_strnfill(columns - 1, 'r');
    if (markup == WM_AS_LATEX)
        fprintf(file, "\\begin{tabular}{l%s}\n\\hline\n", right);
    else if (markup == WM_AS_HTML)
        fputs("<div class=\"sheet\"><table><thead>", file);
}

static void write_rule(size_t columns, const int *widths, wm_markup markup, FILE *file) {
    if (markup == WM_AS_LATEX)
        fputs("\\hline\n", file);
    for (size_t column = 0; markup == WM_AS_MARKDOWN && column < columns; column++) {
        g_autofree char *dashes = g_strnfill(widths[column] + 1, '-');
        fprintf(file, "|%s%c%s", dashes, column ? ':' : '-', column + 1 == columns ? "|\n" : "");
    }
}

void wm_sheet_write(const wm_sheet *sheet, wm_markup markup, FILE *file) {
    g_autofree int *widths = wm_new(int, sheet->columns);
    for (size_t i = 0; i < sheet->cells.count; i++) {
        g_autofree char *text = render_cell(sheet->cells.at[i], markup);
        widths[i % sheet->columns] = MAX(widths[i % sheet->columns], (int)g_utf8_strlen(text, -1));
    }
    write_opening(sheet->columns, markup, file);
    write_row(sheet, 0, widths, markup, file);
    write_rule(sheet->columns, widths, markup, file);
    for (size_t row = 1; row < sheet->cells.count / sheet->columns; row++)
        write_row(sheet, row, widths, markup, file);
    fputs(MARKUPS[markup].table_end, file);
}

void wm_sheet_clear(wm_sheet *sheet) {
    for (size_t i = 0; i < sheet->cells.count; i++)
        g_free(sheet->cells.at[i].text);
    free(sheet->cells.at);
    *sheet = (wm_sheet){0};
}
