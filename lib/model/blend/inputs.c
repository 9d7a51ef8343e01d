#include "model/blend/inputs.h"

#include "model/blend/fastmath.h"

/* A feature counts in proportion up to this fraction of its usual size, and by ratios above. */
static const float LINEAR_UP_TO = 1.0F / 16;

wm_inputs wm_inputs_choose(const wm_blend_task *task, bool of_query, unsigned columns,
                           wm_keeper *kept) {
    int32_t *chosen = wm_keep_new(kept, int32_t, task->width), count = 0;
    for (int32_t i = 0; i < task->width; i++)
        if (wm_is_query_feature(&task->features[i]) == of_query &&
            !(task->features[i].needs & ~columns))
            chosen[count++] = i;
    return (wm_inputs){count, chosen};
}

typedef struct {
    char text[32];
} field_name;

static field_name field(bool of_query, const char *part) {
    field_name name;
    g_snprintf(name.text, sizeof name.text, "features/%s/%s", of_query ? "query" : "candidate",
               part);
    return name;
}

typedef struct {
    double count, sum, squares, most;
} moments;

/* Of each column's positive values or, with gains, of the logarithms of all. */
static moments *measure(const wm_bfloat16 *sample, size_t rows, int32_t width, const float *gain) {
    moments *columns = wm_new(moments, width);
    g_autofree float *row = wm_new(float, width);
    for (size_t r = 0; r < rows; r++) {
        wm_inputs_unpack(sample + r * width, width, row);
        for (int32_t c = 0; c < width; c++) {
            float value = gain ? wm_fast_log2p1(row[c] * gain[c]) : row[c];
            columns[c].count += gain || value > 0;
            columns[c].sum += value;
            columns[c].squares += (double)value * value;
            columns[c].most = MAX(columns[c].most, value);
        }
    }
    return columns;
}

void wm_put_inputs(wm_section *model, const wm_blend_task *task, bool of_query, wm_inputs inputs,
                   const wm_bfloat16 *sample, size_t rows) {
    int32_t width = inputs.count;
    g_autofree const char **names = wm_new(const char *, width);
    for (int32_t c = 0; c < width; c++)
        names[c] = task->features[inputs.columns[c]].name;
    wm_put_names(model, field(of_query, "names").text, (wm_names){width, names});
    float *gain = wm_put_new(model, field(of_query, "gain").text, WM_F32, width);
    float *most = wm_put_new(model, field(of_query, "most").text, WM_F32, width);
    float *scale = wm_put_new(model, field(of_query, "scale").text, WM_F32, width);
    float *shift = wm_put_new(model, field(of_query, "shift").text, WM_F32, width);
    g_autofree moments *raw = measure(sample, rows, width, NULL);
    for (int32_t c = 0; c < width; c++)
        gain[c] = raw[c].count ? (float)fmin(1e8, raw[c].count / raw[c].sum / LINEAR_UP_TO) : 0;
    g_autofree moments *logs = measure(sample, rows, width, gain);
    for (int32_t c = 0; c < width && rows; c++) {
        double mean = logs[c].sum / logs[c].count;
        double variance = fmax(logs[c].squares / logs[c].count - mean * mean, 0);
        /* A rare feature has little variance, and must not be blown up for it. */
        scale[c] = variance > 1e-9 ? (float)(1 / sqrt(variance + 0.5)) : 0;
        shift[c] = (float)(-mean * scale[c]);
        most[c] = (float)logs[c].most + 1;
    }
}

static int32_t column_named(const wm_blend_task *task, const char *name) {
    int32_t column = task->width - 1;
    while (column >= 0 && !g_str_equal(task->features[column].name, name))
        column--;
    return column;
}

wm_inputs wm_get_inputs(wm_section *model, const wm_blend_task *task, bool of_query) {
    field_name list = field(of_query, "names");
    wm_names names = wm_get_strings(model, list.text);
    int32_t *columns = wm_keep_new(&model->kept, int32_t, names.count);
    if (!names.count || names.count > task->width)
        wm_section_reject(model, list.text, "names too few or too many features for this release");
    for (int32_t c = 0; c < names.count && !model->fault; c++)
        if ((columns[c] = column_named(task, names.at[c])) < 0) {
            g_autofree char *name = g_strescape(names.at[c], NULL);
            g_autofree char *problem =
                g_strdup_printf("names '%.64s', a feature that this release lacks", name);
            wm_section_reject(model, list.text, problem);
        }
    return (wm_inputs){names.count,
                       columns,
                       wm_get_floats(model, field(of_query, "gain").text, names.count),
                       wm_get_floats(model, field(of_query, "most").text, names.count),
                       wm_get_floats(model, field(of_query, "scale").text, names.count),
                       wm_get_floats(model, field(of_query, "shift").text, names.count)};
}

void wm_inputs_pick(const wm_inputs *inputs, const float *features, float *picked) {
    const int32_t *columns = inputs->columns;
    for (int32_t c = 0, count = inputs->count; c < count; c++)
        picked[c] = features[columns[c]];
}

void wm_inputs_pack(const wm_inputs *inputs, const float *features, wm_bfloat16 *packed) {
    const int32_t *columns = inputs->columns;
    for (int32_t c = 0, count = inputs->count; c < count; c++)
        packed[c] = (wm_bfloat16)((wm_bits_of(features[columns[c]]) + 0x8000) >> 16);
}

WM_WIDE void wm_inputs_unpack(const wm_bfloat16 *packed, size_t count, float *picked) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        picked[i] = wm_of_bits((uint32_t)packed[i] << 16);
}

WM_WIDE void wm_inputs_scale(const wm_inputs *inputs, float *values, int32_t rows) {
    const float *gain = inputs->gain, *most = inputs->most;
    const float *scale = inputs->scale, *shift = inputs->shift;
    for (int32_t row = 0, width = inputs->count; row < rows; row++, values += width)
#pragma omp simd
        for (int32_t c = 0; c < width; c++) {
            float value = wm_fast_log2p1(values[c] * gain[c]), limit = most[c];
            values[c] = MIN(value, limit) * scale[c] + shift[c];
        }
}
