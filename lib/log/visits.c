#include "log/visits.h"

wm_visits wm_visits_of(const wm_log *log, wm_keeper *kept) {
    int32_t items = log->items.names.count;
    int32_t *start = wm_keep_new(kept, int32_t, (size_t)log->actors + 1);
    for (int32_t a = 0; a < log->actors; a++)
        start[a + 1] = start[a] + log->by_actor[a].count;
    g_autofree int32_t *actor = wm_rows_of_entries(start, log->actors);
    g_autofree int32_t *item = wm_new(int32_t, wm_log_size(log));
    WM_SHARED_FOR (a, log->actors)
        for (int32_t i = 0; i < log->by_actor[a].count; i++)
            item[start[a] + i] = log->by_actor[a].at[i].item;
    wm_visits visits = {
        wm_keep_sparse(kept, wm_sparse_count(log->actors, items, wm_log_size(log), actor, item)),
        start, wm_keep_new(kept, float, items), wm_keep_new(kept, float, items)};
    for (int32_t i = 0; i < visits.of_user.start[log->actors]; i++) {
        visits.visitors[visits.of_user.index[i]]++;
        visits.events[visits.of_user.index[i]] += visits.of_user.weight[i];
    }
    return visits;
}
