#include "data/segment/fields.h"

const char *wm_field_name(const wm_table_row *row, int at, bool required, wm_keyed_name *name,
                          int *column) {
    *name = (wm_keyed_name){0};
    if (at < 0)
        return NULL;
    *column = at;
    return required && !row->cells[at].length ? "is empty, where an id is needed"
                                              : wm_name_key(row->cells[at], name);
}

static bool read_degrees(wm_cell cell, double *degrees) {
    if (wm_cell_number(cell, degrees))
        return true;
    *degrees = NAN;
    return wm_cell_is_missing(cell);
}

const char *wm_field_position(const wm_table_row *row, const wm_columns *columns,
                              wm_position *position, int *column) {
    double lat, lon;
    *position = WM_NOWHERE;
    if (columns->at[WM_ROLE_LAT] < 0)
        return NULL;
    *column = columns->at[WM_ROLE_LAT];
    if (!read_degrees(row->cells[*column], &lat))
        return "is not a latitude in decimal degrees";
    if (fabs(lat) > 90)
        return "is a latitude past 90; the lat and lon columns may be swapped";
    *column = columns->at[WM_ROLE_LON];
    if (!read_degrees(row->cells[*column], &lon))
        return "is not a longitude in decimal degrees";
    if (fabs(lon) > 180)
        return "is a longitude past 180";
    if (!isnan(lat) && !isnan(lon) && (lat != 0 || lon != 0))
        *position = wm_position_of(lat, lon);
    return NULL;
}

const char *wm_field_time(const wm_table_row *row, const wm_columns *columns,
                          const wm_time_format *format, wm_written_time *time, int *column) {
    *column = columns->at[WM_ROLE_TIME];
    wm_cell times = row->cells[*column];
    if (columns->at[WM_ROLE_DATE] < 0 || !times.length)
        return wm_time_scan(times, format, time);
    wm_cell date = row->cells[columns->at[WM_ROLE_DATE]];
    char joined[128];
    if (date.length + times.length >= sizeof joined)
        return "and its date are too long for a time";
    memcpy(joined, date.at, date.length);
    joined[date.length] = ' ';
    memcpy(joined + date.length + 1, times.at, times.length);
    const char *problem =
        wm_time_scan((wm_cell){joined, date.length + 1 + times.length}, format, time);
    if (problem && wm_time_scan(date, format, time))
        *column = columns->at[WM_ROLE_DATE];
    return problem;
}

const char *wm_field_offset(const wm_table_row *row, int at, wm_time_column *times, int16_t *offset,
                            int *column) {
    if (at < 0)
        return NULL;
    *column = at;
    return wm_time_column_read_offset(times, row->cells[at], offset)
               ? NULL
               : "is neither an offset from UTC, such as -240 or +05:30, nor a zone, such as "
                 "Europe/Paris; --columns offset=none ignores the column";
}

const char *wm_field_split(const wm_table_row *row, int at, uint8_t *split, int *column) {
    static const struct {
        const char *word;
        wm_split split;
    } WORDS[] = {{"train", WM_TRAIN},    {"test", WM_TEST},        {"valid", WM_VALID},
                 {"val", WM_VALID},      {"validation", WM_VALID}, {"dev", WM_VALID},
                 {"training", WM_TRAIN}, {"testing", WM_TEST}};
    if (at < 0)
        return NULL;
    *column = at;
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        if (wm_cell_is(row->cells[at], WORDS[i].word)) {
            *split = WORDS[i].split;
            return NULL;
        }
    return "is not train, valid or test; --split ignores the column";
}
