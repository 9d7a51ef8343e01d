/* The learning curves of the models. */
#include "eval/report/parts.h"

#include "eval/curves.h"

typedef struct {
    guint series;
    wm_curve of;
} curve;

/* The system that the model's rankings belong to, or else a series of its own. */
static guint series_of(const wm_report *report, const wm_section *model, GPtrArray *names) {
    const wm_comparison *c = report->comparison;
    for (guint s = 0; c && s < c->systems.count; s++)
        for (size_t r = 0; r < c->systems.at[s].runs.count; r++)
            if (!g_strcmp0(wm_settings_get(&c->systems.at[s].runs.at[r]->opening->parents, "model"),
                           model->digest))
                return s;
    const char *type = wm_settings_get(&model->options, "model");
    g_ptr_array_add(names, g_strdup_printf("%s %.6s", type ? type : "model", model->digest));
    return names->len - 1;
}

static bool find_curves(const wm_report *report, GArray *curves, GPtrArray *names, GError **error) {
    for (size_t i = 0; i < report->sections->count; i++) {
        wm_section *model = report->sections->at[i];
        guint first = curves->len;
        curve c;
        for (size_t cursor = 0; model->kind == WM_MODEL && wm_next_curve(model, &cursor, &c.of);) {
            c.series = curves->len > first ? g_array_index(curves, curve, first).series
                                           : series_of(report, model, names);
            g_array_append_val(curves, c);
        }
        if (!wm_section_check(model, error))
            return false;
    }
    return true;
}

static void write_curves(const GArray *curves, bool mrr, wm_page *page) {
    g_autoptr(GString) lines = g_string_new(NULL);
    int32_t epochs = 2;
    for (guint i = 0; i < curves->len; i++) {
        const wm_curve *c = &g_array_index(curves, curve, i).of;
        const double *values = mrr ? c->mrr : c->loss;
        if (!isfinite(values[c->best - 1]))
            continue;
        epochs = MAX(epochs, c->epochs);
        wm_plot_add(page, "$c%u << END\n", i);
        for (int32_t epoch = 1; epoch <= c->epochs; epoch++)
            wm_plot_add(page, "%d %g\n", epoch, values[epoch - 1]);
        wm_plot_add(page, "END\n");
        const char *colour = wm_plot_colour(g_array_index(curves, curve, i).series);
        g_string_append_printf(lines,
                               "%s $c%u with lines lw 1.8 lc rgb '%s', $c%u every ::%d::%d with "
                               "points pt 7 ps 0.8 lc rgb '%s'",
                               lines->len ? "," : "", i, colour, i, c->best - 1, c->best - 1,
                               colour);
    }
    if (!lines->len)
        return;
    fprintf(page->file, "<div><h3>%s</h3>\n",
            mrr ? "Mean reciprocal rank on validation" : "Training loss");
    wm_plot_start(page, 480, 280);
    wm_plot_add(page, "set xlabel 'epoch'\nset xrange [0.5:%d.5]\nset xtics %d\n", epochs,
                (epochs + 9) / 10);
    wm_plot_add(page, "set offsets 0,0,0.001,0.001\nplot%s\n", lines->str);
    fputs("</div>\n", page->file);
}

static void write_epochs(const GArray *curves, const GPtrArray *names, FILE *file) {
    static const char *const HEADINGS[] = {"name", "network",  "epochs",
                                           "kept", "its loss", "its mrr on validation"};
    g_auto(wm_sheet) sheet = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS); i++)
        wm_sheet_add(&sheet, "%s", HEADINGS[i]);
    wm_sheet_end_headings(&sheet);
    for (guint i = 0; i < curves->len; i++) {
        const curve *c = &g_array_index(curves, curve, i);
        wm_sheet_add(&sheet, "%s", (char *)names->pdata[c->series]);
        wm_sheet_add(&sheet, "%s", c->of.net);
        wm_sheet_add(&sheet, "%d", c->of.epochs);
        wm_sheet_add(&sheet, "%d", c->of.best);
        wm_sheet_add(&sheet, "%.4f", c->of.loss[c->of.best - 1]);
        if (isfinite(c->of.mrr[c->of.best - 1]))
            wm_sheet_add(&sheet, "%.4f", c->of.mrr[c->of.best - 1]);
        else
            wm_sheet_add(&sheet, "-");
    }
    wm_sheet_write(&sheet, WM_AS_HTML, file);
}

bool wm_report_learning(const wm_report *report, wm_page *page, GError **error) {
    g_autoptr(GPtrArray) names = wm_report_systems(report);
    g_autoptr(GArray) curves = g_array_new(FALSE, FALSE, sizeof(curve));
    if (!find_curves(report, curves, names, error))
        return false;
    if (!curves->len)
        return true;
    fputs("<section id=\"learning\"><h2>Learning curves</h2>\n"
          "<p>A line for each network. The dot marks the epoch that was kept.</p>\n",
          page->file);
    wm_write_legend(names, page->file);
    fputs("<div class=\"pair\">\n", page->file);
    write_curves(curves, true, page);
    write_curves(curves, false, page);
    fputs("</div>\n", page->file);
    write_epochs(curves, names, page->file);
    fputs("</section>\n", page->file);
    return true;
}
