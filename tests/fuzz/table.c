/* All of segment. The input's first three bytes choose the options. The rest is a log and, after a
 * form feed, a table of venues or links. Whatever is accepted must open as a sound dataset. */
#include "base/threads.h"
#include "data/segment.h"

#include <sys/mman.h>
#include <unistd.h>

enum { OPTION_BYTES = 3 };

typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static memory_file file_of(const uint8_t *bytes, size_t size) {
    memory_file file = {memfd_create("table", 0)};
    g_assert(write(file.descriptor, bytes, size) == (ssize_t)size);
    g_snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

/* Only the low six bits count, so that '@' in a seed stands for the defaults. */
static wm_segment_options options_of(const uint8_t *bits, const char *side_table) {
    static const char *const NUMBERED[] = {"user=1,venue=2,time=3"};
    int reading = bits[0] & 7, dividing = bits[1] & 7, side = bits[2] & 3;
    wm_segment_options options = {WM_SEGMENT_DEFAULTS};
    options.layout = reading >= 1 && reading <= 3 ? (wm_layout)(reading - 1) : WM_NO_LAYOUT;
    options.columns = (wm_texts){reading == 4 || reading == 5, NUMBERED};
    options.no_header = reading == 5;
    options.encoding = reading == 6 ? "UTF-16LE" : NULL;
    options.skip_bad = bits[0] & 8;
    options.timezone = bits[0] & 16 ? "Europe/Paris" : NULL;
    options.time_format = bits[0] & 32 ? "mdy" : NULL;

    options.split = dividing == 1 ? "none" : NULL;
    options.split_at = dividing == 2 ? "2012-04-04,2012-04-14" : NULL;
    options.split_by = dividing >= 5 ? (wm_split_order)(dividing - 5) : WM_SPLIT_BY_DEFAULT;
    options.gap = bits[1] & 8 ? 3600 : 0;
    options.grid = bits[1] & 16 ? 500 : 0;
    options.round_time = bits[1] & 32 ? 86400 : 0;

    options.venues = side == 1 ? side_table : NULL;
    options.friends = side == 2 ? side_table : NULL;
    options.follows = side == 3 ? side_table : NULL;
    options.dedupe = bits[2] & 4;
    options.min_item = options.min_length = bits[2] & 8 ? 2 : 0;
    options.min_user = options.min_distinct = bits[2] & 16 ? 2 : 0;
    options.sample_users = bits[2] & 32 ? 2 : 0;
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < OPTION_BYTES)
        return 0;
    wm_threads_set(1);
    const uint8_t *text = bytes + OPTION_BYTES, *end = bytes + size;
    const uint8_t *feed = memchr(text, '\f', end - text) ?: end, *rest = feed + (feed < end);
    memory_file log = file_of(text, feed - text), side = file_of(rest, end - rest);
    wm_segment_options options = options_of(bytes, side.path);

    g_autoptr(wm_section) section = wm_section_new(WM_DATASET, "segment");
    g_autoptr(GError) error = NULL;
    wm_dataset data;
    if (wm_segment((const char *[]){log.path, NULL}, &options, section, &error)) {
        wm_dataset_open(section, &data, &error);
        g_assert_no_error(error);
    } else {
        g_assert(error);
    }
    close(log.descriptor);
    close(side.descriptor);
    return 0;
}
