/* A reason's worth is how far a candidate's logit falls when that group of its features is replaced
 * by the average over the query's list. That chooses what is said; the facts are counted anew. */
#include "model/blend/explain.h"

#include "model/blend/facts.h"
#include "model/blend/predict.h"

enum { MOST_REASONS = 3 };

/* After the first, a reason must raise the odds by about a tenth. */
static const float LEAST_WORTH = 0.1F;

static int32_t count_reasons(const wm_blend_task *task) {
    int32_t count = 0;
    while (task->reasons[count].say)
        count++;
    return count;
}

static bool has_group(const wm_blend *blend, const char *group) {
    const wm_inputs *inputs = &blend->scorer.candidate;
    for (int32_t i = 0; i < inputs->count; i++)
        if (g_str_equal(blend->retriever.task->features[inputs->columns[i]].group, group))
            return true;
    return false;
}

/* `worth` is [reasons], and is used up. */
static char *say_best(const wm_blend_task *task, wm_facts *facts, int32_t candidate, float *worth) {
    GString *text = g_string_new(NULL);
    for (int32_t reasons = count_reasons(task), said = 0; said < MOST_REASONS;) {
        int32_t best = 0;
        for (int32_t r = 1; r < reasons; r++)
            best = worth[r] > worth[best] ? r : best;
        if (!(worth[best] > (said ? LEAST_WORTH : -INFINITY)))
            break;
        for (int32_t r = 0; r < reasons; r++) /* groups may share a phrase */
            if (task->reasons[r].say == task->reasons[best].say)
                worth[r] = -INFINITY;
        g_autofree char *phrase = task->reasons[best].say(facts, candidate);
        if (phrase)
            g_string_append_printf(text, "%s%s", said++ ? "; " : "", phrase);
    }
    return g_string_free(text, !text->len);
}

/* The list's average inputs, once for each reason, with NaN outside the reason's group. The caller
 * frees the [reasons x inputs] result. */
static float *average_by_group(const wm_blend *blend, const wm_prediction_context *c) {
    const wm_blend_task *task = blend->retriever.task;
    const wm_inputs *inputs = &blend->scorer.candidate;
    size_t width = inputs->count, count = c->candidates->list.count;
    float *averages = wm_new(float, count_reasons(task) * width);
    for (size_t i = 0; i < width; i++) {
        const char *group = task->features[inputs->columns[i]].group;
        float sum = 0;
        for (size_t row = 1; row <= count; row++)
            sum += c->inputs[row * width + i];
        for (int32_t r = 0; task->reasons[r].say; r++)
            averages[r * width + i] =
                g_str_equal(task->reasons[r].group, group) ? sum / (float)count : NAN;
    }
    return averages;
}

void wm_blend_explain(const void *self, void *context, const int32_t *classes, int32_t count,
                      int32_t least_people, char **reasons) {
    const wm_blend *blend = self;
    const wm_blend_task *task = blend->retriever.task;
    wm_prediction_context *c = context;
    size_t groups = count_reasons(task), width = blend->scorer.candidate.count;
    g_autofree float *averages = average_by_group(blend, c);
    g_autofree float *changed = wm_new(float, groups *width);
    g_autofree float *worth = wm_new(float, groups);
    g_autofree bool *in_model = wm_new(bool, groups);
    for (size_t r = 0; r < groups; r++)
        in_model[r] = has_group(blend, task->reasons[r].group);
    const wm_context *query = c->candidates->context;
    c->facts = c->facts ?: wm_facts_new(query->log);
    wm_facts_start(c->facts, query->view, query->question, least_people);
    for (int32_t answer = 0; answer < count && classes[answer] >= 0; answer++) {
        size_t row = wm_blend_row_of(c, classes[answer]);
        if (!row) {
            reasons[answer] = task->reasons[0].say(c->facts, classes[answer]);
            continue;
        }
        for (size_t i = 0; i < groups * width; i++)
            changed[i] = isnan(averages[i]) ? c->inputs[row * width + i % width] : averages[i];
        wm_scorer_logits(&blend->scorer, c->query, changed, (int32_t)groups, &c->layers, worth);
        for (size_t r = 0; r < groups; r++)
            worth[r] = in_model[r] ? c->logits[row] - worth[r] : -INFINITY;
        reasons[answer] = say_best(task, c->facts, classes[answer], worth);
    }
}
