#include "eval/report/page.h"

#include "base/error.h"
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
    page->plots++;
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

typedef FILE scratch_file;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_file, fclose)

/* The caller frees it. */
static char *read_back(FILE *file) {
    char *text = NULL;
    size_t size = 0;
    if (!fseek(file, 0, SEEK_SET) && getdelim(&text, &size, '\0', file) > 0)
        return text;
    free(text);
    return g_strdup("");
}

/* Returns the drawings. Files stand in for pipes, which could fill in both directions at once. */
static char *run_gnuplot(const GString *text, GError **error) {
    g_autoptr(scratch_file) script = tmpfile(), out = tmpfile(), messages = tmpfile();
    if (!script || !out || !messages || fputs(text->str, script) < 0 ||
        fseek(script, 0, SEEK_SET)) {
        wm_fail(error, "cannot write a temporary file for gnuplot: %s", g_strerror(errno));
        return NULL;
    }
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    GPid child;
    int status = 0;
    if (!g_spawn_async_with_fds(NULL, arguments, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child,
                                fileno(script), fileno(out), fileno(messages), error))
        return NULL;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0)
        return read_back(out);
    g_autofree char *message = read_back(messages);
    wm_fail(error, "gnuplot failed: %.300s", *g_strstrip(message) ? message : "it gave no reason");
    return NULL;
}

static gboolean replace_label(const GMatchInfo *match, GString *out, void *labels) {
    g_autofree char *number = g_match_info_fetch(match, 1);
    guint64 label = number && *number ? g_ascii_strtoull(number, NULL, 10) : G_MAXUINT64;
    if (label < ((GPtrArray *)labels)->len)
        g_string_append(out, g_ptr_array_index((GPtrArray *)labels, label));
    return FALSE;
}

/* Finds each plot's SVG, and puts the labels in it. The caller frees the array. */
static GPtrArray *finish_drawings(const char *drawings, GPtrArray *labels) {
    /* gnuplot's titles would show as tooltips. */
    g_autoptr(GRegex) pattern =
        g_regex_new("(?<=>)LABEL(\\d+)(?=<)|<title>[^<]*</title>", G_REGEX_RAW, 0, NULL);
    GPtrArray *finished = g_ptr_array_new_with_free_func(g_free);
    for (const char *svg; (svg = strstr(drawings, "<svg")) && (drawings = strstr(svg, "</svg>"));)
        g_ptr_array_add(finished, g_regex_replace_eval(pattern, svg, drawings - svg, 0, 0,
                                                       replace_label, labels, NULL));
    return finished;
}

bool wm_page_write(wm_page *page, FILE *file, GError **error) {
    if (fflush(page->file) || ferror(page->file))
        wm_out_of_memory(page->size);
    g_autofree char *program = page->plots ? g_find_program_in_path("gnuplot") : NULL;
    g_autofree char *drawings = program ? run_gnuplot(page->script, error) : g_strdup("");
    if (!drawings)
        return false;
    g_autoptr(GPtrArray) plots = finish_drawings(drawings, page->labels);
    if (program && (int)plots->len != page->plots)
        return wm_fail(error, "gnuplot failed: it drew %u of %d plots", plots->len, page->plots);
    if (!program && page->plots)
        wm_note("gnuplot is not installed, so the page has tables but no plots");
    const char *html = page->html, *mark;
    for (guint i = 0; (mark = strstr(html, PLOT_MARK)); i++, html = mark + strlen(PLOT_MARK)) {
        fwrite(html, 1, mark - html, file);
        if (i < plots->len)
            fprintf(file, "%s</svg>\n", (char *)plots->pdata[i]);
        else
            fputs("<p class=\"missing\">This plot is missing: gnuplot is not installed.</p>\n",
                  file);
    }
    fputs(html, file);
    return true;
}

void wm_write_legend(const GPtrArray *names, FILE *file) {
    fputs("<div class=\"legend\">", file);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = wm_markup_escape(names->pdata[i], WM_AS_HTML);
        fprintf(file, "<span><i style=\"background:%s\"></i>%s</span>", wm_plot_colour(i), name);
    }
    fputs("</div>\n", file);
}
