/* The density of check-ins on a grid. A cell that few people visit may be a home, and stays blank.
 */
#include "eval/report/parts.h"

#include "base/random.h"
#include "base/sort.h"

enum { COLUMNS = 160, ROWS = 100, FEWEST_VISITORS = 3, OUTLYING = 200 /* one in so many */ };

static const double SMALLEST_CELL = 0.002; /* degrees of latitude: about 200 m */

typedef struct {
    const wm_dataset *data;
    double wrap; /* added to western longitudes, where the data straddles the date line */
    double west, south, width, height; /* of the first cell */
} frame;

typedef struct {
    int32_t events, visitors, latest_actor;
} cell;

static double longitude(const frame *f, int32_t item) {
    double lon = f->data->items.lon[item];
    return lon < 0 ? lon + f->wrap : lon;
}

typedef struct {
    double middle, length;
} range;

/* Where all but the outlying check-ins are. */
static range range_of(const frame *f, const int32_t *visits, bool of_latitude) {
    const wm_catalogue *items = &f->data->items;
    g_autofree uint64_t *keys = wm_new(uint64_t, items->names.count);
    g_autofree int32_t *order = wm_new(int32_t, items->names.count);
    int64_t total = 0, passed = 0;
    int32_t count = 0;
    for (int32_t i = 0; i < items->names.count; i++)
        if (visits[i]) {
            keys[count] = wm_key_of_real(of_latitude ? items->lat[i] : longitude(f, i));
            order[count++] = i;
            total += visits[i];
        }
    wm_sort_keys(keys, order, count);
    double low = 0, high = 0;
    for (int32_t i = 0; i < count && passed < total - total / OUTLYING; i++) {
        high = of_latitude ? items->lat[order[i]] : longitude(f, order[i]);
        low = passed <= total / OUTLYING ? high : low;
        passed += visits[order[i]];
    }
    return (range){(low + high) / 2, high - low};
}

/* Cells are square on the ground at the middle latitude. */
static frame choose_frame(const wm_dataset *data) {
    g_autofree int32_t *visits = wm_new(int32_t, data->items.names.count);
    for (int32_t e = 0; e < data->event_count; e++)
        visits[data->item[e]] += wm_has_position(&data->items, data->item[e]);
    frame f = {data};
    range lat = range_of(&f, visits, true), lon = range_of(&f, visits, false);
    range wrapped = range_of(&(frame){data, 360}, visits, false);
    if (wrapped.length < lon.length / 2) {
        f.wrap = 360;
        lon = wrapped;
    }
    double shrink = fmax(cos(lat.middle * G_PI / 180), 0.1);
    f.height = fmax(1.05 * fmax(lat.length / ROWS, lon.length * shrink / COLUMNS), SMALLEST_CELL);
    f.width = f.height / shrink;
    f.south = fmin(fmax(lat.middle - f.height * ROWS / 2, -90), 90 - f.height * ROWS);
    f.west = lon.middle - f.width * COLUMNS / 2;
    return f;
}

static cell *count_cells(const frame *f) {
    const wm_dataset *data = f->data;
    cell *cells = wm_new(cell, (size_t)ROWS * COLUMNS);
    for (int32_t e = 0; e < data->event_count; e++) {
        double x = (longitude(f, data->item[e]) - f->west) / f->width;
        double y = (data->items.lat[data->item[e]] - f->south) / f->height;
        if (!(x >= 0 && x < COLUMNS && y >= 0 && y < ROWS))
            continue;
        cell *c = &cells[(int)y * COLUMNS + (int)x];
        c->visitors += !c->events++ || c->latest_actor != data->actor[e];
        c->latest_actor = data->actor[e];
    }
    return cells;
}

/* The cells on a logarithmic scale, as bytes, since gnuplot is slow to read them as text. They run
 * from 128 to 255, and so can never spell a command. */
typedef struct {
    char shades[ROWS * COLUMNS + 1];
    double shades_per_decade;
    int32_t events;
} density;

static void shade_cells(const frame *f, density *d) {
    g_autofree cell *cells = count_cells(f);
    int32_t most = 10;
    for (cell *c = cells; c < cells + (ptrdiff_t)ROWS * COLUMNS; c++) {
        c->events = c->visitors >= FEWEST_VISITORS ? c->events : 0;
        d->events += c->events;
        most = MAX(most, c->events);
    }
    d->shades_per_decade = 127 / log10(most);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        d->shades[i] = (char)(128 + lrint(log10(MAX(cells[i].events, 1)) * d->shades_per_decade));
}

/* Returns how many points they have. */
static int64_t add_trips(wm_page *page, const frame *f, const wm_report *report) {
    const wm_dataset *data = f->data;
    g_autofree int32_t *order = wm_new(int32_t, data->sequences.rows);
    wm_random random = wm_random_new(report->seed, 0);
    wm_permutation(&random, order, data->sequences.rows);
    int64_t points = 0;
    wm_plot_add(page, "$trips << END\n");
    for (int32_t i = 0, drawn = 0; i < data->sequences.rows && drawn < report->trips; i++) {
        int32_t length = wm_sparse_length(data->sequences, order[i]);
        for (int32_t step = 0; length > 1 && step < length; step++) {
            int32_t item = data->item[wm_sparse_row(data->sequences, order[i])[step]];
            if (wm_has_position(&data->items, item)) {
                wm_plot_add(page, "%.5f %.5f\n", longitude(f, item), data->items.lat[item]);
                points++;
            }
        }
        if (length > 1)
            wm_plot_add(page, "\n");
        drawn += length > 1;
    }
    wm_plot_add(page, "END\n");
    return points;
}

void wm_report_map(const wm_report *report, const wm_dataset *data, wm_page *page) {
    /* Unsigned trips may all be one person's, so no cell is known to be public. */
    if (data->domain != WM_CHECKINS || !data->items.lat || (data->anonymous && !report->trips))
        return;
    frame f = choose_frame(data);
    density d = {0};
    shade_cells(&f, &d);
    bool trips = report->trips && add_trips(page, &f, report);
    if (!d.events && !trips)
        return; /* even an empty frame would say where a lone user lives */
    fprintf(page->file,
            "<section id=\"map\"><h2>Where the check-ins are</h2>\n<p>Check-ins in cells of about "
            "%.1f km, %.0f%% of them in all. A cell with fewer than %d visitors is blank.%s</p>\n",
            f.height * 111.2, 100.0 * d.events / data->event_count, FEWEST_VISITORS,
            trips ? " The lines are individual trips, which can identify people." : "");
    wm_plot_start(page, 980, 580);
    wm_plot_add(page,
                "unset grid\nset border 15 lc rgb '#c9d0d8'\nset size ratio %g\n"
                "set xrange [%.9g:%.9g]\nset yrange [%.9g:%.9g]\nset clip two\n"
                "set xlabel 'longitude'\nset ylabel 'latitude'\nset colorbox noborder\n"
                "set palette defined (0 '#f7f9fb', 0.1 '#d5e6f5', 1 '#7db3dd', 2 '#2563c9', "
                "3 '#141c4f')\nset cbrange [128:255]\nset cbtics ('1' 128)\n"
                "set for [i=1:9] cbtics add (sprintf('%%d', 10**i) 128 + i * %g)\n",
                (double)ROWS / COLUMNS, f.west, f.west + COLUMNS * f.width, f.south,
                f.south + ROWS * f.height, d.shades_per_decade);
    wm_plot_add(page,
                "plot '-' binary array=(%d,%d) format='%%uchar' dx=%.9g dy=%.9g origin=(%.9g,%.9g) "
                "with image%s\n%s\n",
                COLUMNS, ROWS, f.width, f.height, f.west + f.width / 2, f.south + f.height / 2,
                trips ? ", $trips with linespoints pt 7 ps 0.35 lw 1.2 lc rgb '#e8852b'" : "",
                d.shades);
    fputs("</section>\n", page->file);
}
