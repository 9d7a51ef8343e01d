#include "base/names.h"

#include "base/memory.h"

#include <string.h>

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, *(const char *const *)entry);
}

int32_t wm_names_find(wm_names names, const char *name) {
    const char *const *found =
        names.count ? bsearch(name, names.at, names.count, sizeof *names.at, compare_name) : NULL;
    return found ? (int32_t)(found - names.at) : -1;
}

int32_t *wm_names_match(wm_names from, wm_names to) {
    int32_t *match = wm_new(int32_t, from.count);
    for (int32_t i = 0, j = 0; i < from.count; i++) {
        while (j < to.count && strcmp(to.at[j], from.at[i]) < 0)
            j++;
        match[i] = j < to.count && !strcmp(to.at[j], from.at[i]) ? j : -1;
    }
    return match;
}
