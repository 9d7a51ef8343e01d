/* Times, offsets and numbers. The input is a cell and, after a line break, a --time-format. */
#include "data/dataset.h"
#include "data/times.h"

static void check_time(wm_cell cell, const wm_time_format *format) {
    wm_written_time written;
    if (wm_time_scan(cell, format, &written))
        return;
    g_assert(written.offset == WM_NO_OFFSET || abs(written.offset) <= WM_OFFSET_LIMIT);
    for (int bits = 0; bits < 4; bits++) {
        bool is_date;
        wm_time_reading reading = {bits & 1, bits & 2};
        double time = wm_time_resolve(written.value, written.form, reading, &is_date);
        g_assert(fabs(time) <= WM_TIME_LIMIT);
    }
}

/* A time in four-digit years, once printed, reads back as the same second. */
static void check_printing(const char *text) {
    static GTimeZone *zone;
    zone = zone ?: wm_zone_open("America/New_York", NULL);
    double time, again;
    int16_t offset;
    char printed[WM_TIME_TEXT];
    if (!wm_time_parse(text, zone, &time, &offset, NULL, NULL) || time < -3e10 || time > 2e11)
        return;
    g_assert(wm_time_parse(wm_time_print(time, printed), NULL, &again, &offset, NULL, NULL));
    g_assert(again == floor(time));
}

static void check_number(wm_cell cell, char *text) {
    double number;
    int16_t offset;
    if (wm_cell_number(cell, &number) && g_str_is_ascii(text))
        g_assert(number == g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL));
    if (wm_offset_scan(cell, &offset))
        g_assert(abs(offset) <= WM_OFFSET_LIMIT);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *start = (const char *)bytes, *line_end = memchr(start, '\n', size);
    wm_cell cell = {start, line_end ? (size_t)(line_end - start) : size};
    g_autofree char *text = g_strndup(cell.at, cell.length);
    g_autofree char *pattern = line_end ? g_strndup(line_end + 1, size - cell.length - 1) : NULL;
    wm_time_format format;
    if (wm_time_format_parse(pattern, &format, NULL))
        check_time(cell, &format);
    check_printing(text);
    check_number(cell, text);
    return 0;
}
