/* A comparison for programs: JSON and TSV, with the same names for the same things. */
#include "eval/summary.h"

#include "base/text.h"

enum { DIGITS = 10 };

/* Text, or if that is NULL a number. */
typedef struct {
    const char *key, *text;
    double number;
} attribute;

/* In TSV the last two end the row, since scripts may count the columns before them. */
enum { LEADING_ATTRIBUTES = 12, ATTRIBUTES = LEADING_ATTRIBUTES + 2 };

static void list_attributes(const wm_system *system, attribute attributes[ATTRIBUTES]) {
    const wm_setup *p = system->setup;
    const attribute all[ATTRIBUTES] = {{"name", system->name},
                                       {"model", p->model},
                                       {"task", wm_task_name(p->task)},
                                       {"split", wm_setup_split(p)},
                                       {"query-kind", wm_setup_queries(p)},
                                       {"seen", p->exclude_seen ? "excluded" : "included"},
                                       {"query-time", p->known_time ? "known" : "unknown"},
                                       {"runs", .number = (double)system->runs.count},
                                       {"candidates", .number = p->candidates},
                                       {"trained-on", .number = p->trained},
                                       {"unranked", .number = system->unranked},
                                       {"by-popularity", .number = system->by_popularity},
                                       {"protocol", wm_protocol_name(p->protocol)},
                                       {"overlap", .number = p->overlap}};
    memcpy(attributes, all, sizeof all);
}

static const struct {
    const char *name;
    size_t offset;
} DETAILS[] = {{"low", offsetof(wm_figure, low)},
               {"high", offsetof(wm_figure, high)},
               {"spread", offsetof(wm_figure, spread)},
               {"difference", offsetof(wm_figure, difference)},
               {"p", offsetof(wm_figure, p)}};
enum { DETAIL_COUNT = G_N_ELEMENTS(DETAILS), FIRST_SINGLE_DETAIL = 2 };

static double detail_of(const wm_system *system, guint key, int detail) {
    return G_STRUCT_MEMBER(double, &system->figures[key], DETAILS[detail].offset);
}

static GString *json_key(GString *out, const char *key) {
    wm_append_cell_start(out, WM_IN_JSON, key, out->str[out->len - 1] == '{');
    return out;
}

/* Leaves out what does not apply. */
static void json_number(GString *out, const char *key, double value) {
    if (isfinite(value))
        wm_append_real(json_key(out, key), value, DIGITS);
}

static void json_details(const wm_comparison *c, const wm_system *system, GString *out) {
    g_string_append_c(json_key(out, "intervals"), '{');
    for (guint key = 0; key < c->keys->len; key++)
        if (isfinite(system->figures[key].low))
            g_string_append_printf(json_key(out, c->keys->pdata[key]), "[%.*g,%.*g]", DIGITS,
                                   system->figures[key].low, DIGITS, system->figures[key].high);
    g_string_append_c(out, '}');
    for (int detail = FIRST_SINGLE_DETAIL; detail < DETAIL_COUNT; detail++) {
        g_string_append_c(json_key(out, DETAILS[detail].name), '{');
        for (guint key = 0; key < c->keys->len; key++)
            json_number(out, c->keys->pdata[key], detail_of(system, key, detail));
        g_string_append_c(out, '}');
    }
}

/* Keeps the last character, which json_key looks at. */
static void flush_json(GString *out, FILE *file) {
    fwrite(out->str, 1, out->len - 1, file);
    g_string_erase(out, 0, (gssize)out->len - 1);
}

static void json_groups(const wm_comparison *c, const wm_system *system, wm_breakdown by,
                        GString *out, FILE *file) {
    wm_names groups = wm_comparison_groups(c, by);
    g_string_append_c(json_key(out, WM_BREAKDOWN_INFO[by].name), '{');
    for (int32_t group = 0; group < groups.count; group++) {
        const double *sums = wm_sums_row(system->groups[by], group);
        if (sums[0] == 0)
            continue;
        g_string_append_c(json_key(out, groups.at[group]), '{');
        json_number(out, "queries", sums[0]);
        for (int32_t m = 0; m < c->metric_count; m++)
            json_number(out, c->keys->pdata[m], sums[1 + m] / sums[0]);
        flush_json(g_string_append_c(out, '}'), file);
    }
    g_string_append_c(out, '}');
}

static void json_system(const wm_comparison *c, const wm_system *system, GString *out, FILE *file) {
    attribute attributes[ATTRIBUTES];
    list_attributes(system, attributes);
    for (const attribute *f = attributes; f < attributes + ATTRIBUTES; f++)
        if (f->text)
            wm_append_json(json_key(out, f->key), f->text);
        else
            json_number(out, f->key, f->number);
    json_number(out, "queries", (double)c->first->queries);
    for (guint key = 0; key < c->keys->len; key++)
        json_number(out, c->keys->pdata[key], system->figures[key].value);
    json_details(c, system, out);
    g_string_append_c(json_key(out, "by"), '{');
    for (int by = 0; by < WM_BREAKDOWNS; by++)
        if (c->options.by & 1U << by)
            json_groups(c, system, by, out, file);
    g_string_append_c(out, '}');
}

void wm_write_json(const wm_comparison *c, FILE *file) {
    g_autoptr(GString) out = g_string_new("{");
    json_system(c, &c->systems.at[0], out, file);
    g_string_append_c(json_key(out, "systems"), '[');
    for (size_t i = 0; i < c->systems.count; i++) {
        json_system(c, &c->systems.at[i], g_string_append(out, i ? ",{" : "{"), file);
        g_string_append_c(out, '}');
    }
    fprintf(file, "%s]}\n", out->str);
}

static void tsv_number(GString *out, double value) {
    g_string_append_c(out, '\t');
    wm_append_real_cell(out, WM_IN_TSV, value, DIGITS);
}

static void tsv_attribute(GString *out, const attribute *f) {
    if (f->text)
        wm_append_tsv(out, f->text);
    else
        wm_append_real_cell(out, WM_IN_TSV, f->number, DIGITS);
}

static void tsv_heading(const wm_comparison *c, FILE *file) {
    attribute attributes[ATTRIBUTES];
    list_attributes(&c->systems.at[0], attributes);
    for (const attribute *f = attributes; f < attributes + LEADING_ATTRIBUTES; f++)
        fprintf(file, "%s\t", f->key);
    fputs("by\tgroup\tqueries", file);
    for (guint key = 0; key < c->keys->len; key++)
        fprintf(file, "\t%s", (char *)c->keys->pdata[key]);
    for (int detail = 0; detail < DETAIL_COUNT; detail++)
        for (guint key = 0; key < c->keys->len; key++)
            fprintf(file, "\t%s.%s", (char *)c->keys->pdata[key], DETAILS[detail].name);
    for (const attribute *f = attributes + LEADING_ATTRIBUTES; f < attributes + ATTRIBUTES; f++)
        fprintf(file, "\t%s", f->key);
    fputc('\n', file);
}

/* One group's `sums`, or with NULL the whole system. */
static void tsv_row(const wm_comparison *c, const wm_system *system, const char *by,
                    const char *group, const double *sums, FILE *file) {
    g_autoptr(GString) out = g_string_new(NULL);
    attribute attributes[ATTRIBUTES];
    list_attributes(system, attributes);
    for (const attribute *f = attributes; f < attributes + LEADING_ATTRIBUTES;
         f++, g_string_append_c(out, '\t'))
        tsv_attribute(out, f);
    wm_append_tsv(g_string_append_c(g_string_append(out, by), '\t'), group);
    tsv_number(out, sums ? sums[0] : (double)c->first->queries);
    for (guint key = 0; key < c->keys->len; key++)
        if (sums)
            tsv_number(out, (int32_t)key < c->metric_count ? sums[1 + key] / sums[0] : NAN);
        else
            tsv_number(out, system->figures[key].value);
    for (int detail = 0; detail < DETAIL_COUNT; detail++)
        for (guint key = 0; key < c->keys->len; key++)
            tsv_number(out, sums ? NAN : detail_of(system, key, detail));
    for (const attribute *f = attributes + LEADING_ATTRIBUTES; f < attributes + ATTRIBUTES; f++)
        tsv_attribute(g_string_append_c(out, '\t'), f);
    fprintf(file, "%s\n", out->str);
}

void wm_write_tsv(const wm_comparison *c, FILE *file) {
    tsv_heading(c, file);
    for (size_t i = 0; i < c->systems.count; i++)
        tsv_row(c, &c->systems.at[i], "", "", NULL, file);
    for (int by = 0; by < WM_BREAKDOWNS; by++) {
        wm_names groups = wm_comparison_groups(c, by);
        for (int32_t group = 0; group < groups.count; group++)
            for (size_t i = 0; i < c->systems.count; i++) {
                const double *sums = wm_sums_row(c->systems.at[i].groups[by], group);
                if (sums[0] > 0)
                    tsv_row(c, &c->systems.at[i], WM_BREAKDOWN_INFO[by].name, groups.at[group],
                            sums, file);
            }
    }
}
