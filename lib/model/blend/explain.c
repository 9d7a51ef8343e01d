/* A reason's worth is how far a candidate's logit falls when that part of its evidence is replaced
 * by the average over the query's list. */
#include "model/blend/explain.h"

enum { MOST_REASONS = 3 };

/* After the first, a reason must raise the odds by about a tenth. */
static const float LEAST_WORTH = 0.1F;

static int32_t count_reasons(const wm_blend_task *task) {
    int32_t count = 0;
    while (task->reasons[count].say)
        count++;
    return count;
}

/* `worth` is [reasons], and is used up. */
static char *say_best(const wm_blend_task *task, const void *evidence, float *worth) {
    GString *text = g_string_new(NULL);
    for (int32_t reasons = count_reasons(task), tried = 0, said = 0;
         tried < reasons && said < MOST_REASONS; tried++) {
        int32_t best = 0;
        for (int32_t r = 1; r < reasons; r++)
            best = worth[r] > worth[best] ? r : best;
        if (said && worth[best] < LEAST_WORTH)
            break;
        worth[best] = -INFINITY;
        g_autofree char *phrase = task->reasons[best].say(evidence);
        if (phrase)
            g_string_append_printf(text, "%s%s", said++ ? "; " : "", phrase);
    }
    return g_string_free(text, !text->len);
}

/* Each reason's worth for each row of the one list: [rows x reasons], for the caller to free. */
static float *weigh_reasons(const wm_blend_task *task, const wm_scorer *scorer,
                            const wm_lists *lists) {
    int32_t rows = lists->lengths.at[0], width = lists->width, reasons = count_reasons(task);
    g_autofree float *inputs = wm_new(float, (size_t)rows *width);
    g_autofree float *average = wm_new(float, width);
    g_autofree float *whole = wm_new(float, rows);
    g_autofree float *without = wm_new(float, rows);
    wm_scorer_inputs(scorer, wm_evidence_of(lists, 0), rows, inputs);
    for (int32_t i = width; i < rows * width; i++)
        average[i % width] += inputs[i] / (float)(rows - 1);
    wm_net_begin(scorer->net, false);
    wm_read(wm_scorer_logits(scorer, inputs, rows), whole);

    float *worth = wm_new(float, (size_t)rows *reasons);
    for (int32_t r = 0; r < reasons; r++) {
        g_autofree float *changed = wm_copy(inputs, (size_t)rows * width, sizeof(float));
        int32_t first = WM_FLOATS(wm_list_evidence) + task->reasons[r].first;
        for (int32_t row = 0; row < rows; row++)
            memcpy(changed + (size_t)row * width + first, average + first,
                   task->reasons[r].count * sizeof(float));
        wm_net_begin(scorer->net, false);
        wm_read(wm_scorer_logits(scorer, changed, rows), without);
        for (int32_t row = 0; row < rows; row++)
            worth[row * reasons + r] = whole[row] - without[row];
    }
    return worth;
}

/* Where a class's reasons go, if it is among the best; otherwise NULL. */
static char **place_for(const wm_request *one, int32_t class) {
    for (int32_t i = 0; i < one->top; i++)
        if (one->best[i] == class)
            return &one->reasons[i];
    return NULL;
}

void wm_explain(const wm_blend_task *task, wm_gatherer *gatherer, const wm_scorer *scorer,
                wm_lists *lists, const wm_request *request) {
    for (int32_t q = 0; q < request->count; q++) {
        wm_request one = wm_request_part(request, q, 1);
        if (*one.unanswered)
            continue;
        lists->count = 0;
        wm_gather_lists(gatherer, &one, 0, lists);
        g_autofree float *worth = weigh_reasons(task, scorer, lists);
        for (int32_t row = 1; row < lists->lengths.at[0]; row++) {
            int32_t class = wm_heads_of(lists, 0)[row].id;
            char **place = place_for(&one, class);
            if (place)
                *place = say_best(task, wm_gatherer_describe(gatherer, class),
                                  worth + (size_t)row * count_reasons(task));
        }
    }
}
