#include "model/calibrate.h"

#include "base/progress.h"
#include "model/predictor.h"
#include "train/calibration.h"

enum { QUERIES = 5000 };

/* A `next` query reads its actor's earlier events, from any split. */
static bool test_precedes_validation(const wm_dataset *data) {
    int found = 0;
    WM_SHARED_FOR (a, data->actors.count, reduction(| : found)) {
        const uint8_t *first = data->split + data->actor_start[a];
        const uint8_t *end = data->split + data->actor_start[a + 1];
        const uint8_t *test = memchr(first, WM_TEST, end - first);
        found |= test && memchr(test, WM_VALID, end - test);
    }
    return found;
}

static void *open_scorer(const wm_training *training, const void *options, wm_section *section,
                         const wm_dataset *data, wm_model *model, GError **error) {
    *model = (wm_model){section,
                        training->type,
                        options,
                        training->task,
                        .known_time = training->known_time,
                        .protocol = training->protocol};
    if (!wm_model_read_fields(model, error))
        return NULL;
    wm_scope scope = {model->protocol, model->task, WM_VALID};
    /* The stored events may include those that are asked about. */
    return model->type->predictor
               ? wm_runner_open_with(&(wm_stored_events){0}, model, data, scope, error)
               : model->type->open(model, data, scope, training->backend, error);
}

static bool calibrate_on(const wm_dataset *data, const wm_training *training, const void *options,
                         wm_section *section, void *given, GError **error) {
    g_autoptr(wm_validation) validation =
        wm_validation_new(data, training->task, training->known_time, QUERIES);
    if (!validation)
        return true;
    wm_model model;
    wm_notes_mute(true);
    void *scorer = given ?: open_scorer(training, options, section, data, &model, error);
    wm_notes_mute(false);
    if (!scorer)
        return false;
    *training->calibrator = wm_fit_calibrator(validation, training->type->answer, scorer);
    if (!given)
        training->type->close(scorer);
    wm_note("calibrated the scores on %d validation queries",
            wm_validation_request(validation)->count);
    return wm_backend_check(training->backend, error);
}

bool wm_calibrate(const wm_training *training, const void *options, wm_section *model, void *scorer,
                  GError **error) {
    if (training->calibrator->present)
        return true;
    training->calibrator->present = true;
    if (training->task != WM_NEXT || !test_precedes_validation(training->data))
        return calibrate_on(training->data, training, options, model, scorer, error);
    wm_keeper kept = {0};
    wm_dataset data = wm_dataset_without_test(training->data, &kept);
    bool calibrated = calibrate_on(&data, training, options, model, NULL, error);
    wm_keeper_clear(&kept);
    return calibrated;
}
