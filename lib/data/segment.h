/* Makes a dataset from tables: reads, filters, cuts and splits, and notes what it did.
 * segment(1) describes each option. A field left zero is an option not given. */
#pragma once

#include "base/options.h"
#include "data/dataset.h"
#include "data/table.h"

/* Choices are -1 if not given. */
typedef enum { WM_NO_LAYOUT = -1, WM_TSMC, WM_SNAP, WM_CASCADE_LINES } wm_layout;
#define WM_LAYOUT_NAMES "tsmc|snap|cascade-lines"

typedef enum {
    WM_SPLIT_BY_DEFAULT = -1,
    WM_SPLIT_BY_USER,
    WM_SPLIT_BY_TIME,
    WM_SPLIT_BY_RANDOM,
    WM_SPLIT_BY_CUTOFF
} wm_split_order;
#define WM_SPLIT_ORDER_NAMES "user|time|random|cutoff"

typedef enum { WM_ZONELESS_DEFAULT = -1, WM_ZONELESS_UTC, WM_ZONELESS_LOCAL } wm_zoneless;
#define WM_ZONELESS_NAMES "utc|local"

typedef struct {
    wm_texts files[3]; /* by wm_split */
    wm_texts columns, venue_columns;
    const char *venues, *friends, *follows;

    wm_layout layout;
    int separator; /* a place in WM_SEPARATOR_NAMES, or -1 */
    bool no_header, skip_bad;
    const char *encoding, *time_format, *timezone;
    wm_zoneless zoneless;

    double grid, round_time;
    bool dedupe;
    int32_t min_user, min_item, min_length, min_distinct, sample_users;

    double window, gap;
    const char *split, *split_at;
    wm_split_order split_by, default_split_by;
    int32_t seed;
} wm_segment_options;

#define WM_SEGMENT_DEFAULTS                                                   \
    .layout = WM_NO_LAYOUT, .separator = -1, .zoneless = WM_ZONELESS_DEFAULT, \
    .split_by = WM_SPLIT_BY_DEFAULT, .default_split_by = WM_SPLIT_BY_DEFAULT

/* Fills an empty dataset section, and records there how it cut and split. `paths` ends with NULL,
 * and is empty if the options name files by split. */
bool wm_segment(const char *const *paths, const wm_segment_options *options, wm_section *section,
                GError **error);
