/* Datasets for tests, made by segment's library from the text of a table. */
#pragma once

#include "data/segment.h"

/* Options as on a command line with none: wm_test_segment(text, SEGMENT_WITH(.gap = 60)). */
#define SEGMENT_WITH(...) (&(wm_segment_options){WM_SEGMENT_DEFAULTS, __VA_ARGS__})

/* The same, with an order to split by. */
#define SPLIT_BY(order, ...) wm_test_split_by(order, SEGMENT_WITH(__VA_ARGS__))

static inline wm_segment_options *wm_test_split_by(wm_split_order order,
                                                   wm_segment_options *options) {
    options->split_by = order;
    return options;
}

/* A temporary file, which wm_test_remove removes. */
typedef char wm_test_file;
wm_test_file *wm_test_write(const char *bytes, size_t size);
void wm_test_remove(wm_test_file *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(wm_test_file, wm_test_remove)

/* Fails the test unless the table is accepted. `options` may be NULL. */
typedef wm_dataset wm_test_dataset;
wm_test_dataset wm_test_segment(const char *table, const wm_segment_options *options);
void wm_test_dataset_clear(wm_test_dataset *data);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wm_test_dataset, wm_test_dataset_clear)

/* Fails the test unless the dataset reads as `expected`. Actors have "; " between them, sequences
 * " | " and items a space, and an item in valid ends with "?", in test with "!":
 * "ann: a b | c?; bob: a!". */
void wm_test_expect(const wm_dataset *data, const char *expected);
