/* The dataset in figures. */
#include "eval/report/parts.h"

#include "data/times.h"

typedef struct {
    int32_t events, sequences, actors, items;
    double first, last;
} extent;

static extent measure_split(const wm_dataset *data, wm_split split) {
    extent x = {.first = INFINITY, .last = -INFINITY};
    g_autofree bool *has_item = wm_new(bool, data->items.names.count);
    g_autofree bool *has_sequence = wm_new(bool, data->sequences.rows);
    for (int32_t e = 0, actor = -1; e < data->event_count; e++) {
        if (data->split[e] != split)
            continue;
        x.events++;
        x.actors += data->actor[e] != actor;
        x.items += !has_item[data->item[e]];
        x.sequences += !has_sequence[data->sequence[e]];
        actor = data->actor[e];
        has_item[data->item[e]] = has_sequence[data->sequence[e]] = true;
        if (data->time) {
            x.first = fmin(x.first, data->time[e]);
            x.last = fmax(x.last, data->time[e]);
        }
    }
    return x;
}

static void write_total(int32_t count, const char *what, FILE *file) {
    if (count)
        fprintf(file, "<div><b>%d</b>%s</div>", count, what);
}

void wm_report_data(const wm_dataset *data, FILE *file) {
    bool checkins = data->domain == WM_CHECKINS, trips = checkins && data->has_trips;
    const char *events = checkins ? "check-ins" : "events", *items = checkins ? "venues" : "users";
    const char *actors = checkins ? "users" : "cascades";
    fputs("<section id=\"data\"><h2>Data</h2>\n<div class=\"facts\">", file);
    write_total(data->event_count, events, file);
    write_total(data->anonymous ? 0 : data->actors.count, actors, file);
    write_total(data->items.names.count, items, file);
    write_total(trips ? data->sequences.rows : 0, "trips", file);
    write_total(data->items.categories.count, "categories", file);
    write_total(data->links.start ? data->links.start[data->links.rows] : 0, "directed links",
                file);
    fputs("</div>\n", file);

    g_auto(wm_sheet) sheet = {0};
    const char *headings[] = {"split",
                              events,
                              actors,
                              items,
                              trips ? "trips" : NULL,
                              data->time ? "from" : NULL,
                              data->time ? "to" : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        if (headings[i])
            wm_sheet_add(&sheet, "%s", headings[i]);
    wm_sheet_end_headings(&sheet);
    for (wm_split split = WM_TRAIN; split <= WM_TEST; split++) {
        extent x = measure_split(data, split);
        if (!x.events)
            continue;
        wm_sheet_add(&sheet, "%s", data->is_split ? wm_split_name(split) : "all");
        const int32_t counts[] = {x.events, x.actors, x.items, x.sequences};
        for (int i = 0; i < 3 + trips; i++)
            wm_sheet_add(&sheet, "%d", counts[i]);
        char date[WM_TIME_TEXT];
        for (int end = 0; data->time && end < 2; end++)
            wm_sheet_add(&sheet, "%.10s", wm_time_print(end ? x.last : x.first, date));
    }
    wm_sheet_write(&sheet, WM_AS_HTML, file);
    fputs("</section>\n", file);
}
