/* From the cells of a row to the values of an event. Safe on any thread.
 * Each function returns NULL, or what is wrong with the cell that it sets `*column` to. */
#pragma once

#include "data/segment/columns.h"
#include "data/segment/time_column.h"

/* With no such column, the name is empty. */
const char *wm_field_name(const wm_table_row *row, int at, bool required, wm_keyed_name *name,
                          int *column);

const char *wm_field_position(const wm_table_row *row, const wm_columns *columns,
                              wm_position *position, int *column);

const char *wm_field_time(const wm_table_row *row, const wm_columns *columns,
                          const wm_time_format *format, wm_written_time *time, int *column);

/* These two leave the value alone if there is no such column. */
const char *wm_field_offset(const wm_table_row *row, int at, wm_time_column *times, int16_t *offset,
                            int *column);
const char *wm_field_split(const wm_table_row *row, int at, uint8_t *split, int *column);
