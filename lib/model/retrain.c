#include "model/retrain.h"

#include "base/sort.h"
#include "data/align.h"
#include "log/stored.h"
#include "model/train.h"

void wm_copy_fields(wm_section *to, const wm_section *from, const char *prefix,
                    const char *new_prefix) {
    for (const wm_field *f = from->fields.at; f < from->fields.at + from->fields.count; f++)
        if (g_str_has_prefix(f->name, prefix)) {
            g_autofree char *name = g_strconcat(new_prefix, f->name + strlen(prefix), NULL);
            wm_put(to, name, f->type, f->data, f->count);
        }
}

/* What training learns has a name such as "scorer/output.weight". */
static void copy_part(wm_section *to, const wm_section *from, bool learned) {
    for (const wm_field *f = from->fields.at; f < from->fields.at + from->fields.count; f++)
        if ((strchr(f->name, '/') && !g_str_has_prefix(f->name, "log/")) == learned)
            wm_put(to, f->name, f->type, f->data, f->count);
}

wm_section *wm_model_untrained_copy(const wm_section *model) {
    wm_section *copy = wm_section_new(WM_MODEL, model->tool);
    memcpy(copy->digest, model->digest, sizeof model->digest);
    wm_settings_copy(&copy->options, &model->options);
    copy_part(copy, model, false);
    return copy;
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
    if (events->parent)
        wm_put(dataset, "parent", WM_I32, events->parent, events->count);
    if (events->links.start && checkins)
        wm_put_sparse_owned(dataset, "links", wm_links_renumbered(events->links, number, actors));
    else if (events->links.start)
        wm_put_sparse(dataset, "links", events->links);
    return dataset;
}

bool wm_model_retrain(wm_section *section, bool with_places, wm_model *model, GError **error) {
    if (!wm_model_open(section, model, error))
        return false;
    wm_stored_events events =
        wm_get_stored_events(section, model->domain, model->actors, model->items.names.count);
    if (!wm_section_check(section, error))
        return false;
    model->items.lat = with_places ? model->items.lat : NULL;
    g_autoptr(wm_section) dataset = dataset_of(model, &events);
    g_autoptr(wm_section) trained = wm_section_new(WM_MODEL, section->tool);
    wm_training_plan plan = {model->type,
                             model->options,
                             wm_cpu_backend(),
                             .seed = 1,
                             model->task,
                             model->known_time && events.time,
                             events.time ? model->protocol : WM_FROZEN};
    wm_options_record(model->type->options, &section->options, &trained->options);
    wm_settings_set(&trained->options, "model", model->type->name);
    wm_settings_set(&trained->options, "task", wm_task_name(model->task));
    if (plan.known_time)
        wm_settings_set(&trained->options, "known-time", "yes");
    if (!wm_train(&plan, &(wm_stream){&dataset, 1}, trained, error))
        return false;
    copy_part(section, trained, true);
    return wm_model_open(section, model, error);
}
