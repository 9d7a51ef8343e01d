#include "eval/report/page.h"

#include "base/progress.h"
#include "eval/sheet.h"

#include <errno.h>
#include <sys/wait.h>

#define PLOT_MARK "<!--plot-->"

wm_page *wm_page_new(void) {
    wm_page *page = g_new(wm_page, 1);
    *page = (wm_page){.script = g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
    page->file = open_memstream(&page->html, &page->size);
    if (!page->file)
        wm_out_of_memory(BUFSIZ);
    return page;
}

void wm_page_free(wm_page *page) {
    fclose(page->file);
    free(page->html);
    g_string_free(page->script, TRUE);
    g_ptr_array_unref(page->labels);
    g_free(page);
}

void wm_plot_start(wm_page *page, int width, int height) {
    fputs(PLOT_MARK, page->file);
    wm_plot_add(page,
                "reset\n"
                "set terminal svg size %d,%d dynamic noenhanced font 'sans-serif,12' rounded\n"
                "set border 1 lc rgb '#9aa3ad'\n"
                "set tics nomirror scale 0 textcolor rgb '#4b5563'\n"
                "set grid ytics lt 1 lc rgb '#e7eaee'\n"
                "unset key\n",
                width, height);
}

void wm_plot_add(wm_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(page->script, format, arguments);
    va_end(arguments);
}

void wm_plot_add_label(wm_page *page, const char *text) {
    wm_plot_add(page, "'LABEL%u'", page->labels->len);
    g_ptr_array_add(page->labels, wm_markup_escape(text, WM_AS_HTML));
}

const char *wm_plot_colour(size_t series) {
    static const char *const COLOURS[] = {"#2563c9", "#e8852b", "#1d9a78", "#cf4a63", "#8660c9",
                                          "#3fa9d6", "#b09a1c", "#7b8794", "#8c5a3c", "#d873b8"};
    return COLOURS[series % G_N_ELEMENTS(COLOURS)];
}

static bool run_gnuplot(FILE *script, FILE *drawing, GError **error) {
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    GPid child;
    int status = 0;
    if (!g_spawn_async_with_fds(NULL, arguments, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                                fileno(script), fileno(drawing), -1, error))
        return false;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

/* NULL if gnuplot failed. Files stand in for pipes, which could fill in both directions at once. */
static char *draw(const GString *text) {
    FILE *script = tmpfile(), *drawing = tmpfile();
    char *svg = NULL;
    size_t size = 0;
    if (script && drawing && fputs(text->str, script) >= 0 && !fseek(script, 0, SEEK_SET) &&
        run_gnuplot(script, drawing, NULL) &&
        (fseek(drawing, 0, SEEK_SET) || getdelim(&svg, &size, '\0', drawing) < 0))
        g_clear_pointer(&svg, free);
    if (script)
        fclose(script);
    if (drawing)
        fclose(drawing);
    return svg;
}

static gboolean replace_label(const GMatchInfo *match, GString *out, void *labels) {
    g_autofree char *number = g_match_info_fetch(match, 1);
    guint64 label = number && *number ? g_ascii_strtoull(number, NULL, 10) : G_MAXUINT64;
    if (label < ((GPtrArray *)labels)->len)
        g_string_append(out, g_ptr_array_index((GPtrArray *)labels, label));
    return FALSE;
}

/* Writes the next drawing, if there is one, and moves past it. */
static bool write_drawing(const char **drawings, GPtrArray *labels, FILE *file) {
    const char *svg = strstr(*drawings, "<svg"), *end = svg ? strstr(svg, "</svg>") : NULL;
    if (!end)
        return false;
    *drawings = end + strlen("</svg>");
    /* gnuplot's titles would show as tooltips. */
    g_autoptr(GRegex) pattern =
        g_regex_new("(?<=>)LABEL(\\d+)(?=<)|<title>[^<]*</title>", G_REGEX_RAW, 0, NULL);
    g_autofree char *finished =
        g_regex_replace_eval(pattern, svg, *drawings - svg, 0, 0, replace_label, labels, NULL);
    fprintf(file, "%s\n", finished);
    return true;
}

void wm_page_write(wm_page *page, FILE *file) {
    if (fflush(page->file) || ferror(page->file))
        wm_out_of_memory(page->size);
    g_autofree char *program = g_find_program_in_path("gnuplot");
    g_autofree char *drawings = program && page->script->len ? draw(page->script) : NULL;
    const char *problem = program ? "failed" : "is not installed";
    const char *html = page->html, *next = drawings ? drawings : "";
    if (!drawings && page->script->len)
        wm_note("gnuplot %s, so the page has tables but no plots", problem);
    for (const char *mark; (mark = strstr(html, PLOT_MARK)); html = mark + strlen(PLOT_MARK)) {
        fwrite(html, 1, mark - html, file);
        if (!write_drawing(&next, page->labels, file))
            fprintf(file, "<p class=\"missing\">This plot is missing, because gnuplot %s.</p>\n",
                    problem);
    }
    fputs(html, file);
}

void wm_write_legend(const GPtrArray *names, FILE *file) {
    fputs("<div class=\"legend\">", file);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = wm_markup_escape(names->pdata[i], WM_AS_HTML);
        fprintf(file, "<span><i style=\"background:%s\"></i>%s</span>", wm_plot_colour(i), name);
    }
    fputs("</div>\n", file);
}
