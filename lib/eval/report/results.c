/* The systems side by side: overall, against k, and by group. */
#include "eval/report/parts.h"

enum { MOST_PANELS = 4, LONGEST_NAME = 32, PAGE_WIDTH = 980, BAR_HEIGHT = 34 };

/* Returns the room that the names need, as a share of the width. */
static double add_name_tics(wm_page *page, const wm_comparison *c) {
    glong longest = 0;
    wm_plot_add(page, "set ytics textcolor rgb '#1c2430' font ',14' (");
    for (size_t s = 0; s < c->systems.count; s++) {
        g_autofree char *name = wm_markup_escape(c->systems.at[s].name, WM_AS_TEXT);
        if (g_utf8_strlen(name, -1) > LONGEST_NAME)
            *g_utf8_offset_to_pointer(name, LONGEST_NAME) = '\0';
        longest = MAX(longest, g_utf8_strlen(name, -1));
        wm_plot_add(page, "%s", s ? ", " : "");
        wm_plot_add_label(page, name);
        wm_plot_add(page, " %zu", s);
    }
    wm_plot_add(page, ")\n");
    return (20 + 8.5 * (double)longest) / PAGE_WIDTH;
}

static double finite_or(double value, double otherwise) {
    return isfinite(value) ? value : otherwise;
}

static void add_panel(wm_page *page, const wm_comparison *c, int key) {
    double most = 1e-3;
    wm_plot_add(page, "$bars << END\n");
    for (size_t s = 0; s < c->systems.count; s++) {
        const wm_figure *f = &c->systems.at[s].figures[key];
        double value = finite_or(f->value, 0), high = fmax(value, f->high);
        most = fmax(most, high);
        wm_plot_add(page, "%zu %g %g %g 0x%s %d\n", s, value, finite_or(f->low, value), high,
                    wm_plot_colour(s) + 1, isfinite(f->value));
    }
    wm_plot_add(page, "END\nset title ");
    wm_plot_add_label(page, c->keys->pdata[key]);
    wm_plot_add(
        page,
        " font ',14' textcolor rgb '#1c2430' offset 0,-0.5\nset xrange [0:%g]\n"
        "plot $bars using 2:1:(0):2:($1-0.33):($1+0.33):5 with boxxyerror "
        "fill solid noborder lc rgb variable, "
        "$bars using 2:1:3:4 with xerrorbars pt -1 lw 1.4 lc rgb '#1c2430', "
        "$bars using 4:1:($6 > 0 ? sprintf('%%.3f', $2) : '-') with labels left offset 0.5,0 "
        "font ',13' textcolor rgb '#1c2430'\n"
        "unset ytics\n",
        most * 1.35);
}

static void write_bars(const wm_report *report, wm_page *page) {
    const wm_comparison *c = report->comparison;
    int systems = (int)c->systems.count, height = 44 + BAR_HEIGHT * systems;
    int columns = report->columns.count, panels = columns > MOST_PANELS + 1 ? 3 : columns;
    wm_plot_start(page, PAGE_WIDTH, height);
    wm_plot_add(page, "unset grid\nunset xtics\nset border 2\nset errorbars 0.8\n");
    wm_plot_add(page, "set yrange [%g:-0.5]\n", systems - 0.5);
    double left = add_name_tics(page, c);
    wm_plot_add(page, "set multiplot layout 1,%d margins %g,0.995,%g,%g spacing 0.02\n", panels,
                left, 6.0 / height, 1 - 38.0 / height);
    for (int panel = 1; panel <= panels; panel++)
        add_panel(page, c, report->columns.at[panel * columns / panels - 1]);
    wm_plot_add(page, "unset multiplot\n");
}

/* Each system's points are in the data block of its number. */
static void add_series(wm_page *page, size_t count, const char *style) {
    wm_plot_add(page, "set yrange [0:*]\nplot");
    for (size_t s = 0; s < count; s++)
        wm_plot_add(page, "%s $s%zu with %s lc rgb '%s'", s ? "," : "", s, style,
                    wm_plot_colour(s));
    wm_plot_add(page, "\n");
}

static void write_accuracy_curves(const wm_report *report, wm_page *page) {
    const wm_comparison *c = report->comparison;
    fputs("<section id=\"accuracy\"><h2>Accuracy against k</h2>\n"
          "<p>The share of queries with a truth among the first k answers.</p>\n",
          page->file);
    wm_write_protocols(c, WM_AS_HTML, page->file);
    g_autoptr(GPtrArray) names = wm_report_systems(report);
    wm_write_legend(names, page->file);
    wm_plot_start(page, PAGE_WIDTH, 340);
    for (size_t s = 0; s < c->systems.count; s++) {
        wm_plot_add(page, "$s%zu << END\n", s);
        for (int k = 1; k <= WM_CURVE_LENGTH; k++)
            wm_plot_add(page, "%d %g\n", k, c->systems.at[s].accuracy[k - 1]);
        wm_plot_add(page, "END\n");
    }
    wm_plot_add(page, "set logscale x\nset xtics (1,2,3,5,10,20,50,100)\nset xlabel 'k'\n");
    add_series(page, c->systems.count, "lines lw 2.4");
    fputs("</section>\n", page->file);
}

void wm_report_comparison(const wm_report *report, wm_page *page) {
    const wm_comparison *c = report->comparison;
    fputs("<section id=\"comparison\"><h2>Comparison</h2>\n", page->file);
    wm_write_setup(c, WM_AS_HTML, page->file);
    wm_write_protocols(c, WM_AS_HTML, page->file);
    wm_markup_say(page->file, WM_AS_HTML,
                  "The overlap is the share of the scored split's events that precede the last "
                  "training event; a true forecast has none. Whiskers are 95%% intervals.");
    write_bars(report, page);
    for (wm_aspect aspect = WM_VALUES; aspect <= WM_DIFFERENCES; aspect++)
        wm_write_aspect(c, &report->columns, aspect, WM_AS_HTML, page->file);
    wm_write_systems(c, WM_AS_HTML, page->file);
    fputs("</section>\n", page->file);
    write_accuracy_curves(report, page);
}

static void write_group_bars(const wm_comparison *c, wm_breakdown by, int key, wm_page *page) {
    wm_names groups = wm_comparison_groups(c, by);
    size_t systems = c->systems.count;
    int32_t shown = 0;
    wm_plot_start(page, 480, 230);
    for (size_t s = 0; s < systems; s++) {
        wm_plot_add(page, "$s%zu << END\n", s);
        shown = 0;
        for (int32_t group = 0; group < groups.count; group++) {
            const double *sums = wm_sums_row(c->systems.at[s].groups[by], group);
            if (sums[0] > 0)
                wm_plot_add(page, "%g %g\n", shown++ - 0.4 + 0.8 * (s + 0.5) / systems,
                            sums[1 + key] / sums[0]);
        }
        wm_plot_add(page, "END\n");
    }
    wm_plot_add(page, "set xrange [-0.5:%g]\nset boxwidth %g\nset xtics (", shown - 0.5,
                0.72 / systems);
    for (int32_t group = 0, place = 0; group < groups.count; group++)
        if (*wm_sums_row(c->first->groups[by], group) > 0) {
            wm_plot_add(page, "%s", place ? ", " : "");
            wm_plot_add_label(page, groups.at[group]);
            wm_plot_add(page, " %d", place++);
        }
    wm_plot_add(page, ")\nset offsets 0,0,0.001,0\n");
    add_series(page, systems, "boxes fill solid noborder");
}

void wm_report_breakdowns(const wm_report *report, wm_page *page) {
    const wm_comparison *c = report->comparison;
    int key = wm_breakdown_columns(c, &report->columns).at[0];
    fputs("<section id=\"breakdowns\"><h2>Breakdowns</h2>\n", page->file);
    wm_markup_say(page->file, WM_AS_HTML, "The bars show %s.", (char *)c->keys->pdata[key]);
    wm_write_protocols(c, WM_AS_HTML, page->file);
    g_autoptr(GPtrArray) names = wm_report_systems(report);
    wm_write_legend(names, page->file);
    fputs("<div class=\"pair\">\n", page->file);
    for (int by = 0; by < WM_BREAKDOWNS; by++) {
        g_auto(wm_sheet) sheet = {0};
        if (!wm_breakdown_sheet(c, by, &report->columns, &sheet))
            continue;
        fprintf(page->file, "<div><h3>%s</h3>\n", WM_BREAKDOWN_INFO[by].caption);
        if (by != WM_BY_ACTOR)
            write_group_bars(c, by, key, page);
        wm_sheet_write(&sheet, WM_AS_HTML, page->file);
        fputs("</div>\n", page->file);
    }
    fputs("</div></section>\n", page->file);
}
