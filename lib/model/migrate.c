/* Version 1 of blend holds its events, and a scorer for other features: a new one is fitted to the
 * events. Version 1 of bayes holds visits, which become events. The others need nothing. */
#include "model/migrate.h"

#include "base/progress.h"
#include "base/sort.h"
#include "data/align.h"
#include "log/stored.h"
#include "model/train.h"

static void copy_fields(wm_section *to, const wm_section *from, const char *prefix,
                        const char *new_prefix) {
    for (const wm_field *f = from->fields.at; f < from->fields.at + from->fields.count; f++)
        if (prefix ? g_str_has_prefix(f->name, prefix) : !strchr(f->name, '/')) {
            g_autofree char *name =
                g_strconcat(new_prefix, f->name + (prefix ? strlen(prefix) : 0), NULL);
            wm_put(to, name, f->type, f->data, f->count);
        }
}

/* Trips are known only by their number, so each of a user's first events is one. */
static void put_visits_as_events(const wm_model *model, wm_section *to) {
    int32_t users = model->actors.count;
    wm_sparse visits =
        wm_get_sparse(model->section, "bayes/visits", users, model->items.names.count);
    double total = visits.weight ? 0 : INFINITY;
    for (int32_t i = 0; visits.weight && i < visits.start[users]; i++)
        total += visits.weight[i] >= 1 ? visits.weight[i] : INFINITY;
    if (total > wm_get_count(model->section, "trained-on")) {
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

/* Without gaps. */
static void put_sequences(wm_section *dataset, const wm_stored_events *events) {
    g_autofree uint64_t *keys = wm_new(uint64_t, events->count);
    g_autofree int32_t *order = wm_new(int32_t, events->count);
    for (int32_t e = 0; e < events->count; e++) {
        keys[e] = (uint32_t)events->sequence[e];
        order[e] = e;
    }
    wm_sort_keys(keys, order, events->count);
    int32_t *sequence = wm_put_new(dataset, "sequence", WM_I32, events->count);
    for (int32_t i = 1; i < events->count; i++)
        sequence[order[i]] = sequence[order[i - 1]] + (keys[i] != keys[i - 1]);
}

/* A dataset's actors all have events, so the others go. Returns each one's new number or -1, for
 * the caller to free. */
static int32_t *put_actors(wm_section *dataset, const wm_stored_events *events) {
    int32_t *number = wm_new(int32_t, events->actors), count = 0;
    int32_t *start = wm_new(int32_t, (size_t)events->actors + 1);
    g_autoptr(GString) names = g_string_new(NULL);
    for (int32_t a = 0; a < events->actors; a++) {
        number[a] = events->start[a] < events->start[a + 1] ? count : -1;
        if (number[a] < 0)
            continue;
        start[++count] = events->start[a + 1];
        g_string_append_printf(names, "%010d%c", a, 0);
    }
    wm_put(dataset, "actors", WM_STRINGS, names->str, names->len);
    wm_put_owned(dataset, "actor_start", WM_I32, start, (size_t)count + 1);
    return number;
}

static wm_section *dataset_of(const wm_model *model, const wm_stored_events *events) {
    wm_section *dataset = wm_section_new(WM_DATASET, model->section->tool);
    bool checkins = model->domain == WM_CHECKINS;
    g_autofree int32_t *number = put_actors(dataset, events);
    int32_t actors = wm_get_count(dataset, "actor_start") - 1;
    put_sequences(dataset, events);
    const int32_t *sequence = wm_get(dataset, "sequence", WM_I32, events->count);
    bool has_trips = model->task == WM_LINK || events->time;
    for (int32_t e = 0; e < events->count; e++)
        has_trips |= sequence[e] >= actors;
    wm_put_int(dataset, "cascades", !checkins);
    wm_put_int(dataset, "is_split", false);
    wm_put_int(dataset, "has_trips", checkins && has_trips);
    wm_put_int(dataset, "anonymous", false);
    wm_put_catalogue(dataset, &model->items);
    wm_put(dataset, "item", WM_I32, events->item, events->count);
    wm_put_new(dataset, "split", WM_U8, events->count);
    if (events->time) {
        wm_put(dataset, "time", WM_F64, events->time, events->count);
        wm_put(dataset, "offset", WM_I16, events->offset, events->count);
    }
    if (events->links.start && checkins)
        wm_put_sparse_owned(dataset, "links", wm_links_renumbered(events->links, number, actors));
    else if (events->links.start)
        wm_put_sparse(dataset, "links", events->links);
    return dataset;
}

static bool fit_scorer(const wm_model *model, wm_section *to, GError **error) {
    wm_stored_events events =
        wm_get_stored_events(to, model->domain, model->actors, model->items.names.count);
    if (!wm_section_check(to, error))
        return false;
    wm_note("the model is from an earlier release, so a scorer is fitted to its events; train it "
            "again to save that time");
    g_autoptr(wm_section) dataset = dataset_of(model, &events);
    g_autoptr(wm_section) fitted = wm_section_new(WM_MODEL, to->tool);
    wm_training_plan plan = {model->type, model->options,    wm_cpu_backend(), .seed = 1,
                             model->task, model->known_time, WM_FROZEN};
    if (!wm_train(&plan, &(wm_stream){&dataset, 1}, fitted, error))
        return false;
    copy_fields(to, fitted, "features/", "features/");
    copy_fields(to, fitted, "scorer/", "scorer/");
    return true;
}

bool wm_model_migrate(wm_model *model, wm_section **migrated, GError **error) {
    const wm_section *old = model->section;
    bool blend = g_str_equal(model->type->name, "blend");
    if (old->version > 1 || !(blend || g_str_equal(model->type->name, "bayes")))
        return true;
    wm_section *section = *migrated = wm_section_new(WM_MODEL, old->tool);
    memcpy(section->digest, old->digest, sizeof old->digest);
    wm_settings_copy(&section->options, &old->options);
    copy_fields(section, old, NULL, "");
    if (blend)
        copy_fields(section, old, "past/", "log/");
    else
        put_visits_as_events(model, section);
    return wm_section_check(old, error) && (!blend || fit_scorer(model, section, error)) &&
           wm_model_open(section, model, error);
}
