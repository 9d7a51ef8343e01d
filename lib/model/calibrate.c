#include "model/calibrate.h"

#include "base/progress.h"
#include "model/predictor.h"
#include "train/calibration.h"

enum { QUERIES = 5000, SET_QUERIES = 2000 }; /* which cost more, and have many truths each */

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

bool wm_calibrate(const wm_training *training, const void *options, wm_section *model, void *scorer,
                  GError **error) {
    const wm_dataset *data = training->data;
    if (training->calibrator->present)
        return true;
    training->calibrator->present = true;
    g_autoptr(wm_validation) validation =
        wm_validation_new(data, training->task, training->known_time,
                          training->task == WM_SET ? SET_QUERIES : QUERIES);
    if (!validation)
        return true;
    wm_model trained;
    wm_notes_mute(true);
    void *asked = scorer ?: open_scorer(training, options, model, data, &trained, error);
    wm_notes_mute(false);
    if (!asked)
        return false;
    *training->calibrator = wm_fit_calibrator(validation, training->type->answer, asked);
    if (!scorer)
        training->type->close(asked);
    wm_note("calibrated the scores on %d validation queries",
            wm_validation_request(validation)->count);
    return wm_backend_check(training->backend, error);
}
