#include "eval/summary.h"

#include "base/progress.h"

#include <inttypes.h>

static const char *key_name(const wm_comparison *c, int key) {
    return c->keys->pdata[key];
}

static void add_column(wm_ints *columns, int key) {
    if (key >= 0 && columns->count < (int)G_N_ELEMENTS(columns->at))
        columns->at[columns->count++] = key;
}

static void add_usual_columns(const wm_comparison *c, wm_ints *columns) {
    static const char *const USUAL[][4] = {[WM_LINK] = {"acc@", "mrr", "macro-f1"},
                                           [WM_NEXT] = {"acc@", "mrr"},
                                           [WM_SET] = {"p@", "r@", "ndcg@"}};
    for (const char *const *name = USUAL[c->first->setup.task]; *name; name++) {
        add_column(columns, wm_comparison_key(c, *name));
        for (int key = 0; g_str_has_suffix(*name, "@") && key < c->metric_count; key++)
            if (g_str_has_prefix(key_name(c, key), *name))
                add_column(columns, key);
    }
}

bool wm_choose_columns(const wm_comparison *c, const char *names, wm_ints *columns,
                       GError **error) {
    *columns = (wm_ints){0};
    g_auto(GStrv) parts = g_strsplit(names ? names : "", ",", -1);
    if (g_strv_length(parts) > G_N_ELEMENTS(columns->at))
        return wm_fail_usage(error, "--metrics takes up to %zu names", G_N_ELEMENTS(columns->at));
    for (char **name = parts; *name; name++) {
        if (wm_comparison_key(c, *name) < 0)
            return wm_fail_usage(error, "--metrics: this task and -k give no figure '%s'", *name);
        add_column(columns, wm_comparison_key(c, *name));
    }
    if (!columns->count)
        add_usual_columns(c, columns);
    return true;
}

void wm_write_setup(const wm_comparison *c, wm_markup markup, FILE *file) {
    const wm_setup *p = &c->first->setup;
    const char *seen = p->exclude_seen ? ", seen items excluded" : ", seen items included";
    wm_markup_say(file, markup, "task %s, split %s, %" PRId64 " queries (%s%s)%s",
                  wm_task_name(p->task), wm_setup_split(p), c->first->queries, wm_setup_queries(p),
                  p->some_actors ? ", chosen by --user" : "", p->task == WM_LINK ? "" : seen);
}

void wm_write_systems(const wm_comparison *c, wm_markup markup, FILE *file) {
    for (size_t i = 0; i < c->systems.count; i++) {
        const wm_system *system = &c->systems.at[i];
        const wm_setup *p = system->setup;
        g_autoptr(GString) line = g_string_new(NULL);
        if (!g_str_equal(system->name, p->model))
            g_string_printf(line, "%s: ", system->name);
        g_string_append_printf(line, "model %s%s, ", p->model, p->known_time ? ", time known" : "");
        wm_append_protocol(line, p);
        if (system->runs.count > 1)
            g_string_append_printf(line, ", mean of %zu runs", system->runs.count);
        g_string_append_printf(line, ", %d candidates, %.0f truths unranked", p->candidates,
                               system->unranked);
        if (system->by_popularity > 0)
            g_string_append_printf(line, ", %.0f queries answered by popularity",
                                   system->by_popularity);
        if (p->trained)
            g_string_append_printf(line, ", TRAINED ON %d of the events scored", p->trained);
        wm_markup_say(file, markup, "%s", line->str);
    }
}

static void add_aspect(wm_sheet *sheet, const wm_figure *f, wm_aspect aspect) {
    if (aspect == WM_VALUES && isfinite(f->spread))
        wm_sheet_add(sheet, "%.4f ± %.4f", f->value, f->spread);
    else if (aspect == WM_VALUES && isfinite(f->value))
        wm_sheet_add(sheet, "%.4f", f->value);
    else if (aspect == WM_INTERVALS && isfinite(f->low))
        wm_sheet_add(sheet, "%.4f to %.4f", f->low, f->high);
    else if (aspect == WM_DIFFERENCES && isfinite(f->p))
        wm_sheet_add(sheet, "%+.4f (p %.3f)", f->difference, f->p);
    else if (aspect == WM_DIFFERENCES && isfinite(f->difference))
        wm_sheet_add(sheet, "%+.4f", f->difference);
    else
        wm_sheet_add(sheet, "-");
}

static bool is_best(const wm_comparison *c, const wm_system *system, int key) {
    double sign = g_str_has_suffix(key_name(c, key), "error") ? -1 : 1;
    bool best = c->systems.count > 1 && isfinite(system->figures[key].value);
    for (size_t i = 0; i < c->systems.count; i++)
        best &= !(sign * c->systems.at[i].figures[key].value > sign * system->figures[key].value);
    return best;
}

static void write_caption(const wm_comparison *c, wm_aspect aspect, wm_markup markup, FILE *file) {
    const char *actor = wm_setup_actor(&c->first->setup);
    bool averaged = false;
    for (size_t i = 0; i < c->systems.count; i++)
        averaged |= c->systems.at[i].runs.count > 1;
    if (aspect == WM_VALUES && averaged)
        wm_markup_say(file, markup, "Mean ± standard deviation over seeds");
    else if (aspect == WM_INTERVALS)
        wm_markup_say(file, markup, "95%% intervals, by bootstrap over %ss", actor);
    else if (aspect == WM_DIFFERENCES)
        wm_markup_say(file, markup, "Difference from %s, with a paired test over %ss",
                      c->systems.at[0].name, actor);
}

static void add_protocol(wm_sheet *sheet, const wm_system *system) {
    wm_sheet_add(sheet, "%s", wm_protocol_name(system->setup->protocol));
}

static void add_overlap(wm_sheet *sheet, const wm_system *system) {
    g_autofree char *overlap = wm_setup_overlap(system->setup);
    wm_sheet_add(sheet, "%s", overlap);
}

/* In LaTeX the lines above the tables are comments, so each table must say this itself. */
static const struct {
    const char *name;
    void (*add)(wm_sheet *sheet, const wm_system *system);
} LABELS[] = {{"protocol", add_protocol}, {"overlap", add_overlap}};
enum { LABEL_COUNT = G_N_ELEMENTS(LABELS) };

void wm_write_aspect(const wm_comparison *c, const wm_ints *columns, wm_aspect aspect,
                     wm_markup markup, FILE *file) {
    if (aspect == WM_DIFFERENCES && c->systems.count == 1)
        return;
    int labels = aspect == WM_VALUES || markup == WM_AS_LATEX ? LABEL_COUNT : 0;
    g_auto(wm_sheet) sheet = {0};
    wm_sheet_add(&sheet, "name");
    for (int i = 0; i < columns->count; i++)
        wm_sheet_add(&sheet, "%s", key_name(c, columns->at[i]));
    for (int i = 0; i < labels; i++)
        wm_sheet_add(&sheet, "%s", LABELS[i].name);
    wm_sheet_end_headings(&sheet);
    for (size_t s = aspect == WM_DIFFERENCES; s < c->systems.count; s++) {
        const wm_system *system = &c->systems.at[s];
        wm_sheet_add(&sheet, "%s", system->name);
        for (int i = 0; i < columns->count; i++) {
            add_aspect(&sheet, &system->figures[columns->at[i]], aspect);
            sheet.cells.at[sheet.cells.count - 1].strong =
                aspect == WM_VALUES && is_best(c, system, columns->at[i]);
        }
        for (int i = 0; i < labels; i++)
            LABELS[i].add(&sheet, system);
    }
    fputc('\n', file);
    write_caption(c, aspect, markup, file);
    wm_sheet_write(&sheet, markup, file);
}

static void write_every_figure(const wm_comparison *c, wm_markup markup, FILE *file) {
    g_auto(wm_sheet) sheet = {0};
    wm_sheet_add(&sheet, "metric");
    wm_sheet_add(&sheet, c->systems.at[0].runs.count > 1 ? "mean ± spread" : "value");
    wm_sheet_add(&sheet, "95%% interval");
    wm_sheet_end_headings(&sheet);
    for (guint key = 0; key < c->keys->len; key++) {
        const wm_figure *figure = &c->systems.at[0].figures[key];
        if (isnan(figure->value))
            continue;
        wm_sheet_add(&sheet, "%s", key_name(c, (int)key));
        add_aspect(&sheet, figure, WM_VALUES);
        add_aspect(&sheet, figure, WM_INTERVALS);
    }
    fputc('\n', file);
    wm_sheet_write(&sheet, markup, file);
}

wm_ints wm_breakdown_columns(const wm_comparison *c, const wm_ints *columns) {
    wm_ints means = {0};
    for (int i = 0; i < columns->count; i++)
        add_column(&means, columns->at[i] < c->metric_count ? columns->at[i] : -1);
    means.count = c->systems.count > 1 || !means.count ? 1 : means.count;
    return means;
}

bool wm_breakdown_sheet(const wm_comparison *c, wm_breakdown by, const wm_ints *columns,
                        wm_sheet *sheet) {
    wm_ints means = wm_breakdown_columns(c, columns);
    wm_sheet_add(sheet, "%s", WM_BREAKDOWN_INFO[by].name);
    wm_sheet_add(sheet, "queries");
    for (size_t s = 0; s < c->systems.count; s++)
        for (int i = 0; i < means.count; i++)
            wm_sheet_add(sheet, "%s%s%s", c->systems.count > 1 ? c->systems.at[s].name : "",
                         c->systems.count > 1 ? " " : "", key_name(c, means.at[i]));
    wm_sheet_end_headings(sheet);
    wm_names groups = wm_comparison_groups(c, by);
    for (int32_t group = 0; group < groups.count; group++) {
        double queries = *wm_sums_row(c->first->groups[by], group);
        if (queries == 0)
            continue;
        wm_sheet_add(sheet, "%s", groups.at[group]);
        wm_sheet_add(sheet, "%.0f", queries);
        for (size_t s = 0; s < c->systems.count; s++)
            for (int i = 0; i < means.count; i++)
                wm_sheet_add(sheet, "%.4f",
                             wm_sums_row(c->systems.at[s].groups[by], group)[1 + means.at[i]] /
                                 queries);
    }
    return sheet->cells.count > sheet->columns;
}

/* In a breakdown the systems are columns, so their labels are rows. */
static void add_label_rows(const wm_comparison *c, const wm_ints *columns, wm_sheet *sheet) {
    wm_ints means = wm_breakdown_columns(c, columns);
    for (int label = 0; label < LABEL_COUNT; label++) {
        wm_sheet_add(sheet, "%s", LABELS[label].name);
        wm_sheet_add(sheet, "-");
        for (size_t s = 0; s < c->systems.count; s++)
            for (int i = 0; i < means.count; i++)
                LABELS[label].add(sheet, &c->systems.at[s]);
    }
}

void wm_write_protocols(const wm_comparison *c, wm_markup markup, FILE *file) {
    g_autoptr(GString) all = g_string_new(NULL);
    g_autofree char *first = NULL;
    bool alike = true;
    for (size_t s = 0; s < c->systems.count; s++) {
        g_string_append_printf(all, "%s%s: ", s ? "; " : "", c->systems.at[s].name);
        size_t start = all->len;
        wm_append_protocol(all, c->systems.at[s].setup);
        first = first ?: g_strdup(all->str + start);
        alike &= g_str_equal(first, all->str + start);
    }
    wm_markup_say(file, markup, "%s", alike ? first : all->str);
}

void wm_write_summary(const wm_comparison *c, const wm_ints *columns, bool every_figure,
                      wm_markup markup, FILE *file) {
    wm_write_setup(c, markup, file);
    wm_write_systems(c, markup, file);
    if (every_figure && c->systems.count == 1)
        write_every_figure(c, markup, file);
    else
        for (wm_aspect aspect = WM_VALUES; aspect <= WM_DIFFERENCES; aspect++)
            wm_write_aspect(c, columns, aspect, markup, file);
    for (int by = 0; by < WM_BREAKDOWNS; by++) {
        g_auto(wm_sheet) sheet = {0};
        if (wm_breakdown_sheet(c, by, columns, &sheet)) {
            fputc('\n', file);
            wm_markup_say(file, markup, "%s", WM_BREAKDOWN_INFO[by].caption);
            if (markup == WM_AS_LATEX)
                add_label_rows(c, columns, &sheet);
            wm_sheet_write(&sheet, markup, file);
        } else if (c->options.by & 1U << by) {
            wm_note("these queries cannot be divided by %s", WM_BREAKDOWN_INFO[by].name);
        }
    }
}
