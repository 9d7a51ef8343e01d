#include "support/datasets.h"

#include "support/testing.h"

#include <unistd.h>

wm_test_file *wm_test_write(const char *bytes, size_t size) {
    char *path = NULL;
    int descriptor = g_file_open_tmp("waymark-XXXXXX", &path, NULL);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    return path;
}

void wm_test_remove(wm_test_file *path) {
    unlink(path);
    g_free(path);
}

wm_test_dataset wm_test_segment(const char *table, const wm_segment_options *options) {
    g_autoptr(wm_test_file) path = wm_test_write(table, strlen(table));
    wm_section *section = wm_section_new(WM_DATASET, "segment");
    g_autoptr(GError) error = NULL;
    wm_dataset data = {0};
    if (!wm_segment((const char *[]){path, NULL}, options ?: SEGMENT_WITH(), section, &error) ||
        !wm_dataset_open(section, &data, &error))
        fail_msg("%s", error->message);
    return data;
}

void wm_test_dataset_clear(wm_test_dataset *data) {
    wm_section_free(data->section);
}

void wm_test_expect(const wm_dataset *data, const char *expected) {
    static const char *const MARKS[] = {[WM_TRAIN] = "", [WM_VALID] = "?", [WM_TEST] = "!"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int32_t s = 0; s < data->sequences.rows; s++) {
        const int32_t *events = wm_sparse_row(data->sequences, s);
        int32_t actor = data->actor[events[0]];
        if (events[0] == data->actor_start[actor])
            g_string_append_printf(text, "%s%s:", s ? "; " : "", data->actors.at[actor]);
        else
            g_string_append(text, " |");
        for (int32_t i = 0; i < wm_sparse_length(data->sequences, s); i++)
            g_string_append_printf(text, " %s%s", data->items.names.at[data->item[events[i]]],
                                   MARKS[data->split[events[i]]]);
    }
    assert_string_equal(text->str, expected);
}
