/* A blend model's features are matched by name, so that it outlives changes to their table. */
#include "support/testing.h"

#include "base/random.h"
#include "data/align.h"
#include "model/train.h"
#include "support/datasets.h"
#include "train/validation.h"

enum { QUERIES = 40 };

typedef struct {
    const char *inputs, *weights;
} input_set;

static const input_set SETS[] = {{"features/query/", "scorer/query.weight"},
                                 {"features/candidate/", "scorer/hidden1.weight"}};

typedef struct {
    wm_test_dataset data;
    wm_section *model;
} fixture;

static int train(void **state) {
    wm_random random = wm_random_new(1, 0);
    g_autoptr(GString) table = g_string_new("user,venue,time,lat,lon,category\n");
    for (int e = 0; e < 900; e++) {
        int user = e / 6 % 10, venue = user + wm_random_below(&random, 12);
        g_string_append_printf(table, "%d,%d,%d,40.%02d,-74,c%d\n", user, venue,
                               1300000000 + 1000 * e, venue, venue % 3);
    }
    fixture *f = *state = g_new(fixture, 1);
    *f = (fixture){wm_test_segment(table->str, NULL), wm_section_new(WM_MODEL, "test")};
    const wm_model_type *type = wm_model_type_named("blend");
    g_autofree void *options = wm_alloc(1, type->options_size);
    wm_settings_set(&f->model->options, "model", "blend");
    wm_settings_set(&f->model->options, "dim", "8");
    wm_training_plan plan = {type, options, wm_cpu_backend(), 1, WM_NEXT, .protocol = -1};
    return !wm_options_apply(type->options, &f->model->options, options, NULL) ||
           !wm_train(&plan, &(wm_stream){&f->data.section, 1}, f->model, NULL);
}

static int clear(void **state) {
    fixture *f = *state;
    wm_test_dataset_clear(&f->data);
    wm_section_free(f->model);
    g_free(f);
    return 0;
}

/* Fills scores[QUERIES] with those of some truths. */
static bool score(const fixture *f, wm_section *section, float *scores, GError **error) {
    wm_model model;
    if (!wm_model_open(section, &model, error))
        return false;
    wm_dataset data = wm_dataset_align(&f->data, model.actors, &model.items);
    void *scorer = model.type->open(&model, &data, (wm_scope){WM_REPLAY, WM_NEXT, WM_VALID},
                                    wm_cpu_backend(), error);
    if (!scorer)
        return false;
    g_autoptr(wm_validation) validation = wm_validation_new(&data, WM_NEXT, false, QUERIES);
    wm_validation_mrr(validation, model.type->answer, scorer);
    assert_int_equal(wm_validation_request(validation)->count, QUERIES);
    memcpy(scores, wm_validation_request(validation)->truth_score, QUERIES * sizeof *scores);
    model.type->close(scorer);
    return true;
}

static wm_names names_of(wm_section *model, input_set set) {
    g_autofree char *name = g_strconcat(set.inputs, "names", NULL);
    return wm_get_strings(model, name);
}

typedef enum { REVERSE, DROP_EVERY_OTHER, ZERO_EVERY_OTHER, RENAME_FIRST } edit;

/* The old place of the feature that now comes at `place`. */
static int32_t source_of(edit how, int32_t place, int32_t width) {
    return how == REVERSE ? width - 1 - place : how == DROP_EVERY_OTHER ? 2 * place : place;
}

/* The field is the names of `width` features, or rows with a float for each. */
static void put_edited(wm_section *to, const wm_field *field, wm_names names, edit how) {
    int32_t width = names.count, kept = how == DROP_EVERY_OTHER ? (width + 1) / 2 : width;
    if (field->type == WM_STRINGS) {
        g_autofree const char **edited = wm_new(const char *, kept);
        for (int32_t c = 0; c < kept; c++)
            edited[c] = how == RENAME_FIRST && !c ? "moon" : names.at[source_of(how, c, width)];
        wm_put_names(to, field->name, (wm_names){kept, edited});
        return;
    }
    size_t rows = field->count / width;
    bool zeroes = how == ZERO_EVERY_OTHER && g_str_has_suffix(field->name, ".weight");
    const float *from = field->data;
    float *values = wm_put_new(to, field->name, WM_F32, rows * kept);
    for (size_t r = 0; r < rows; r++)
        for (int32_t c = 0; c < kept; c++)
            values[r * kept + c] = zeroes && c % 2 ? 0 : from[r * width + source_of(how, c, width)];
}

static wm_section *edited(wm_section *model, input_set set, edit how) {
    wm_section *copy = wm_section_new(WM_MODEL, model->tool);
    wm_settings_copy(&copy->options, &model->options);
    for (const wm_field *f = model->fields.at; f < model->fields.at + model->fields.count; f++)
        if (g_str_has_prefix(f->name, set.inputs) || g_str_equal(f->name, set.weights))
            put_edited(copy, f, names_of(model, set), how);
        else
            wm_put(copy, f->name, f->type, f->data, f->count);
    return copy;
}

static double largest_change(const fixture *f, wm_section *one, wm_section *other) {
    float a[QUERIES] = {0}, b[QUERIES] = {0};
    assert_true(score(f, one, a, NULL) && score(f, other, b, NULL));
    double largest = 0;
    for (int q = 0; q < QUERIES; q++) {
        assert_true(a[q] > 0 && b[q] > 0);
        largest = fmax(largest, fabs(a[q] / b[q] - 1.0));
    }
    return largest;
}

static void features_may_come_in_any_order(void **state) {
    const fixture *f = *state;
    for (size_t s = 0; s < G_N_ELEMENTS(SETS); s++) {
        g_autoptr(wm_section) reversed = edited(f->model, SETS[s], REVERSE);
        assert_true(largest_change(f, f->model, reversed) < 1e-4);
    }
}

static void a_feature_that_the_model_lacks_has_no_weight(void **state) {
    const fixture *f = *state;
    for (size_t s = 0; s < G_N_ELEMENTS(SETS); s++) {
        g_autoptr(wm_section) fewer = edited(f->model, SETS[s], DROP_EVERY_OTHER);
        g_autoptr(wm_section) zeroed = edited(f->model, SETS[s], ZERO_EVERY_OTHER);
        assert_true(largest_change(f, zeroed, fewer) < 1e-4);
        assert_true(largest_change(f, f->model, fewer) > 1e-2);
    }
}

static void an_unknown_feature_is_named_in_the_error(void **state) {
    const fixture *f = *state;
    for (size_t s = 0; s < G_N_ELEMENTS(SETS); s++) {
        g_autoptr(wm_section) later = edited(f->model, SETS[s], RENAME_FIRST);
        g_autoptr(GError) error = NULL;
        assert_false(score(f, later, (float[QUERIES]){0}, &error));
        assert_non_null(strstr(error->message, "'moon', a feature that this release lacks"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(features_may_come_in_any_order),
        cmocka_unit_test(a_feature_that_the_model_lacks_has_no_weight),
        cmocka_unit_test(an_unknown_feature_is_named_in_the_error),
    };
    return cmocka_run_group_tests(tests, train, clear);
}
