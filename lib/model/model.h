/* The interface behind which every model stands, and the model section that all of them share. */
#pragma once

#include "answer/calibration.h"
#include "base/options.h"
#include "graph/embedding.h"
#include "graph/graph.h"
#include "kernel/device.h"
#include "log/visibility.h"
#include "train/checkpoint.h"

typedef struct wm_model_type wm_model_type;

/* What a model learns from. All is borrowed. */
typedef struct {
    const wm_model_type *type;
    const wm_backend *backend;
    uint64_t seed;
    wm_task task;
    bool known_time;
    wm_protocol protocol;
    const wm_dataset *data;        /* learn from its WM_TRAIN events alone */
    const wm_graph *graph;         /* NULL if the input has none, or the model has no use for it */
    const wm_embedding *embedding; /* likewise */
    wm_fits *fits;
    /* `data` before a tenth was held out of it to choose the epoch; NULL if none was */
    const wm_dataset *whole;
    wm_calibrator *calibrator; /* for model/calibrate.h to fill */
} wm_training;

/* A trained model: a view of a model section. */
typedef struct {
    wm_section *section;
    const wm_model_type *type;
    const void *options; /* the type's own struct, as at training */
    wm_task task;
    wm_domain domain;
    bool known_time;
    wm_protocol protocol;
    double trained_until; /* the time of the last training event; NaN if that is not known */
    wm_names actors;      /* for cascades none, since no two share anything */
    wm_catalogue items;
    /* [classes] training trips of each actor for `link`; otherwise training events of each item */
    const int32_t *popularity;
    const int32_t *visitors; /* [items] distinct actors in training */
    /* [items] 1 where the training visits say that it is a home; NULL if the model does not say */
    const uint8_t *homes;
    wm_calibrator calibrator; /* zeroed in version 1 */
} wm_model;

enum { WM_USES_GRAPH = 1, WM_USES_EMBEDDING = 2, WM_USES_TIME = 4, WM_EXPLAINS = 8 };

struct wm_model_type {
    const char *name, *summary;
    wm_task default_task;
    unsigned tasks[2]; /* for each wm_domain, a bit 1 << wm_task for each task that it does */
    unsigned traits;   /* WM_USES_TIME: it can take --known-time */
    const wm_option *options;
    size_t options_size;

    /* Adds the model's own fields to the section. NULL if the stored events are all it needs. */
    bool (*train)(const wm_training *training, const void *options, wm_section *model,
                  GError **error);

    /* Returns a scorer, which may borrow all three. `data` is aligned to the model. */
    void *(*open)(const wm_model *model, const wm_dataset *data, wm_scope scope,
                  const wm_backend *backend, GError **error);
    wm_answerer *answer;
    void (*close)(void *scorer);

    /* A model is one of these two: */
    const struct wm_predictor *predictor;       /* it reads the log; see model/predictor.h */
    const struct wm_architecture *architecture; /* see model/papers/network.h */
};

/* Every model, ended by NULL. The first is the default. */
extern const wm_model_type *const WM_MODEL_TYPES[];
const wm_model_type *wm_model_type_named(const char *name);

/* Adds the fields that every model has. `data` holds what it was trained on. */
void wm_model_describe(wm_section *section, const wm_dataset *data, wm_task task);

bool wm_model_open(wm_section *section, wm_model *model, GError **error);

/* Its second half, for a model that has its section and what the options say. */
bool wm_model_read_fields(wm_model *model, GError **error);

/* After model/migrate.h: version 1 of markov and popular has no events. */
static inline bool wm_model_holds_only_counts(const wm_model *model) {
    return model->type->predictor && model->section->version == 1;
}

/* The number of classes that the model was trained on. */
static inline int32_t wm_model_classes(const wm_model *model) {
    return model->task == WM_LINK ? model->actors.count : model->items.names.count;
}

/* How many events of one split of `data`, as opened or aligned, the model was trained on. */
int32_t wm_model_trained_on(const wm_model *model, const wm_dataset *data, wm_split split);
