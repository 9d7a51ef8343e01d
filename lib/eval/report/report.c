#include "eval/report/parts.h"

static const char STYLE[] =
    "body{font:15px/1.5 Inter,system-ui,sans-serif;color:#1c2430;background:#f4f6f8;margin:0}\n"
    "main{max-width:1040px;margin:auto;padding:32px 20px}\n"
    "h1{font-size:28px;margin:0 0 20px;overflow-wrap:anywhere}\n"
    "h2{font-size:19px;margin:0 0 6px}\n"
    "h3{font-size:15px;margin:16px 0 4px}\n"
    "p{color:#566070;margin:4px 0;overflow-wrap:anywhere}\n"
    "section{background:#fff;border:1px solid #e1e5ea;border-radius:10px;padding:22px 26px;"
    "margin-bottom:20px}\n"
    "svg{display:block;width:100%;height:auto;margin:10px 0 14px}\n"
    "svg *{font-family:inherit}\n"
    "svg image{image-rendering:pixelated}\n"
    ".pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(380px,100%),1fr));"
    "gap:0 32px}\n"
    ".pair>*{min-width:0}\n"
    ".sheet{overflow:auto;max-height:640px;margin:6px 0 18px}\n"
    "table{border-collapse:collapse;width:100%;font-size:14px;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:right;padding:6px 10px;border-bottom:1px solid #edf0f3;white-space:nowrap}\n"
    "th{color:#566070;font-weight:600;border-color:#c9d0d8}\n"
    "th:first-child,td:first-child{text-align:left;padding-left:0}\n"
    ".pair table{font-size:12px}\n"
    ".pair th{white-space:normal}\n"
    ".pair th,.pair td{padding:4px 5px}\n"
    ".facts{display:flex;flex-wrap:wrap;gap:8px 44px;margin:10px 0;color:#566070}\n"
    ".facts b{display:block;font-size:22px;color:#1c2430}\n"
    ".legend{display:flex;flex-wrap:wrap;gap:2px 18px;margin:8px 0;font-size:14px}\n"
    ".legend i{display:inline-block;width:11px;height:11px;border-radius:3px;margin-right:6px}\n"
    ".missing{background:#fdf6e3;border-radius:6px;padding:10px 14px;margin:10px 0}\n"
    "pre{background:#f4f6f8;border-radius:6px;padding:14px;font-size:12px;overflow-x:auto}\n";

static void write_head(const char *title, FILE *file) {
    g_autofree char *escaped = wm_markup_escape(title, WM_AS_HTML);
    fprintf(file,
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none';style-src 'unsafe-inline';img-src data:\">\n"
            "<title>%s</title>\n<style>\n%s</style></head>\n<body><main>\n<h1>%s</h1>\n",
            escaped, STYLE, escaped);
}

static bool was_ranked_on(const wm_comparison *c, const wm_section *dataset) {
    for (size_t s = 0; s < c->systems.count; s++)
        for (size_t r = 0; r < c->systems.at[s].runs.count; r++)
            if (wm_section_check_parent(c->systems.at[s].runs.at[r]->opening, dataset, NULL))
                return true;
    return false;
}

/* The first that was ranked; rankings of one set of queries may come from several. */
static bool find_dataset(const wm_report *report, wm_section **dataset, GError **error) {
    if (!report->comparison)
        return wm_stream_find(report->sections, WM_DATASET, dataset, error);
    bool any = false;
    *dataset = NULL;
    for (size_t i = 0; i < report->sections->count && !*dataset; i++) {
        wm_section *section = report->sections->at[i];
        any |= section->kind == WM_DATASET;
        if (section->kind == WM_DATASET && was_ranked_on(report->comparison, section))
            *dataset = section;
    }
    return *dataset || !any || wm_fail(error, "the rankings were made from another dataset");
}

GPtrArray *wm_report_systems(const wm_report *report) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; report->comparison && i < report->comparison->systems.count; i++)
        g_ptr_array_add(names, g_strdup(report->comparison->systems.at[i].name));
    return names;
}

bool wm_report_write(const wm_report *report, FILE *file, GError **error) {
    wm_section *dataset;
    wm_dataset data;
    if (!find_dataset(report, &dataset, error) ||
        (dataset && !wm_dataset_open(dataset, &data, error)))
        return false;
    g_autoptr(wm_page) page = wm_page_new();
    write_head(report->title, page->file);
    if (dataset)
        wm_report_data(&data, page->file);
    if (report->comparison)
        wm_report_comparison(report, page);
    if (!wm_report_learning(report, page, error))
        return false;
    if (report->comparison)
        wm_report_breakdowns(report, page);
    if (dataset)
        wm_report_map(report, &data, page);
    wm_report_commands(report, page->file);
    fputs("</main></body></html>\n", page->file);
    return wm_page_write(page, file, error);
}
