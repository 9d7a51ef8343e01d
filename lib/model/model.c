/* The part of a model section that every model shares. */
#include "model/model.h"

#include "data/homes.h"
#include "model/fingerprints.h"

int32_t wm_model_trained_on(const wm_model *model, const wm_dataset *data, wm_split split) {
    int32_t count, shared = 0;
    g_autofree uint64_t *prints = wm_fingerprints(data, split, &count);
    const wm_field *field = wm_section_find(model->section, "trained-on");
    const uint64_t *trained = field->data, *end = trained + field->count;
    for (int32_t i = 0; i < count; i++) {
        while (trained < end && *trained < prints[i])
            trained++;
        shared += trained < end && *trained == prints[i];
    }
    return shared;
}

void wm_model_describe(wm_section *section, const wm_dataset *data, wm_task task) {
    int32_t items = data->items.names.count, events;
    wm_put_int(section, "domain", data->domain);
    wm_put_names(section, "actors", data->domain == WM_CHECKINS ? data->actors : (wm_names){0});
    wm_put_catalogue(section, &data->items);
    wm_put_owned(section, "popularity", WM_I32, wm_popularity_counts(data, task),
                 task == WM_LINK ? data->actors.count : items);
    g_auto(wm_sparse) visits = wm_dataset_visits(data);
    int32_t *visitors = wm_put_new(section, "visitors", WM_I32, items);
    for (int32_t i = 0; i < visits.start[visits.rows]; i++)
        visitors[visits.index[i]]++;
    if (data->domain == WM_CHECKINS)
        wm_mark_homes_by_visits(wm_visit_list_of(data, WM_TRAIN + 1), NULL, 0,
                                wm_put_new(section, "homes", WM_U8, items));
    if (data->time)
        wm_put_real(section, "trained-until", wm_dataset_training_end(data));
    uint64_t *prints = wm_fingerprints(data, WM_TRAIN, &events);
    wm_put_owned(section, "trained-on", WM_U64, prints, events);
}

static bool read_options(wm_section *section, wm_model *model, GError **error) {
    static const wm_option SHARED[] = {
        {"task", WM_CHOICE, offsetof(wm_model, task), "next", .values = WM_TASK_NAMES},
        {"known-time", WM_FLAG, offsetof(wm_model, known_time)},
        {"protocol", WM_CHOICE, offsetof(wm_model, protocol), "frozen",
         .values = WM_PROTOCOL_NAMES},
        {0},
    };
    const char *name = wm_settings_get(&section->options, "model");
    model->type = wm_model_type_named(name);
    if (!model->type)
        return wm_fail(error, "the model is of a kind that this release lacks: '%s'",
                       name ? name : "");
    void *options = wm_keep(&section->kept, wm_alloc(1, model->type->options_size));
    model->options = options;
    g_autoptr(GError) problem = NULL;
    return (wm_options_apply(SHARED, &section->options, model, &problem) &&
            wm_options_apply(model->type->options, &section->options, options, &problem)) ||
           wm_fail(error, "the model is malformed: %s", problem->message);
}

bool wm_model_open(wm_section *section, wm_model *model, GError **error) {
    *model = (wm_model){section};
    return read_options(section, model, error) && wm_model_read_fields(model, error);
}

bool wm_model_read_fields(wm_model *model, GError **error) {
    wm_section *section = model->section;
    model->domain = wm_get_int(section, "domain", WM_CHECKINS, WM_CASCADES);
    model->actors = wm_get_names(section, "actors");
    model->items = wm_get_catalogue(section);
    model->popularity =
        wm_get_indices(section, "popularity", wm_model_classes(model), 0, INT32_MAX);
    model->visitors = wm_get_indices(section, "visitors", model->items.names.count, 0, INT32_MAX);
    if (wm_section_find(section, "homes"))
        model->homes = wm_get(section, "homes", WM_U8, model->items.names.count);
    wm_get(section, "trained-on", WM_U64, wm_get_count(section, "trained-on"));
    model->trained_until =
        wm_section_find(section, "trained-until") ? wm_get_real(section, "trained-until") : NAN;
    model->calibrator = wm_get_calibrator(section);
    if (!wm_model_classes(model))
        wm_section_reject(section, "popularity", "is empty");
    if (!(model->type->tasks[model->domain] & 1U << model->task))
        wm_section_reject(section, "domain", "does not suit the model's task");
    return wm_section_check(section, error);
}
