/* Version 1 of blend holds its events, and a scorer for other features: a new one is fitted to the
 * events. Version 1 of bayes holds visits, which become events. The others need nothing. */
#include "model/migrate.h"

#include "base/progress.h"
#include "model/retrain.h"

/* Trips are known only by their number, so each of a user's first events is one. */
static void put_visits_as_events(const wm_model *model, wm_section *to) {
    int32_t users = model->actors.count;
    wm_sparse visits =
        wm_get_sparse(model->section, "bayes/visits", users, model->items.names.count);
    double total = 0;
    for (int32_t i = 0; visits.weight && i < visits.start[users]; i++)
        total += visits.weight[i] >= 1 ? visits.weight[i] : INFINITY;
    if (!visits.weight || total > wm_get_count(model->section, "trained-on")) {
        wm_section_reject(model->section, "bayes/visits", "does not count the training events");
        return;
    }
    int32_t *start = wm_put_new(to, "log/start", WM_I32, (size_t)users + 1), count = 0;
    int32_t *item = wm_new(int32_t, total), *trip = wm_new(int32_t, total);
    for (int32_t user = 0; user < users; start[++user] = count)
        for (int32_t i = visits.start[user]; i < visits.start[user + 1]; i++)
            for (int32_t n = 0; n < (int32_t)visits.weight[i]; n++, count++) {
                item[count] = visits.index[i];
                trip[count] = MIN(count - start[user], model->popularity[user] - 1);
            }
    wm_put_owned(to, "log/item", WM_I32, item, count);
    wm_put_owned(to, "log/sequence", WM_I32, trip, count);
}

bool wm_model_migrate(wm_model *model, wm_section **migrated, GError **error) {
    const wm_section *old = model->section;
    bool blend = g_str_equal(model->type->name, "blend");
    if (old->version > 1 || !(blend || g_str_equal(model->type->name, "bayes")))
        return true;
    wm_section *section = *migrated = wm_model_untrained_copy(old);
    if (!blend) {
        put_visits_as_events(model, section);
        return wm_section_check(old, error) && wm_model_open(section, model, error);
    }
    wm_copy_fields(section, old, "past/", "log/");
    wm_note("the model is from an earlier release, so a scorer is fitted to its events; train it "
            "again to save that time");
    return wm_model_retrain(section, true, model, error);
}
