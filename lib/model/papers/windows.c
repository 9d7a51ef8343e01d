#include "model/papers/windows.h"

static wm_sparse history_of(wm_network *network, bool training_only) {
    const wm_dataset *data = network->data;
    g_autofree int32_t *actor = wm_new(int32_t, data->event_count);
    WM_SHARED_FOR (e, data->event_count) {
        bool seen =
            data->item[e] < network->items && (!training_only || data->split[e] == WM_TRAIN);
        actor[e] = seen ? data->actor[e] : -1;
    }
    return wm_keep_sparse(
        &network->kept, wm_sparse_group(data->actors.count, data->event_count, actor, NULL, NULL));
}

static void cut_examples(wm_windows *w) {
    WM_VECTOR(wm_window) examples = {0};
    for (int32_t actor = 0; actor < w->training.rows; actor++) {
        int32_t last = w->training.start[actor + 1] - 1; /* a truth, and never an input */
        wm_window window = {actor, w->training.start[actor], w->training.start[actor]};
        for (; window.scored < last; window.first += w->stride, window.scored = window.end) {
            window.end = MIN(window.first + w->length, last);
            wm_push(&examples, window);
        }
    }
    w->examples = wm_keep(&w->network->kept, examples.at);
    w->network->examples = (int32_t)examples.count;
}

wm_windows wm_windows_new(wm_network *network, int32_t length, int32_t stride) {
    wm_windows w = {network, length, stride,
                    .visible = history_of(network, network->task == WM_SET)};
    if (network->training) {
        w.training = history_of(network, true);
        cut_examples(&w);
    }
    return w;
}

static wm_steps lay_out(wm_network *network, wm_sparse history, const wm_window *windows,
                        int32_t count) {
    wm_net *net = network->net;
    int32_t *start = wm_scratch(net, int32_t, (size_t)count + 1);
    start[0] = 0;
    for (int32_t w = 0; w < count; w++)
        start[w + 1] = start[w] + windows[w].end - windows[w].first;
    int32_t rows = start[count];
    int32_t *window = wm_scratch(net, int32_t, rows), *entry = wm_scratch(net, int32_t, rows);
    int32_t *event = wm_scratch(net, int32_t, rows), *item = wm_scratch(net, int32_t, rows);
    for (int32_t w = 0; w < count; w++)
        for (int32_t row = start[w]; row < start[w + 1]; row++) {
            window[row] = w;
            entry[row] = windows[w].first + row - start[w];
            event[row] = history.index[entry[row]];
            item[row] = network->data->item[event[row]];
        }
    return (wm_steps){history, count, windows, {count, start}, rows, window, entry, event, item};
}

static double local_time_of(const wm_dataset *data, int32_t event) {
    return data->time ? wm_local_time(data, event) : NAN;
}

wm_steps wm_steps_for_examples(const wm_windows *w, const int32_t *examples, int32_t count) {
    const wm_dataset *data = w->network->data;
    wm_net *net = w->network->net;
    wm_window *windows = wm_scratch(net, wm_window, count);
    for (int32_t i = 0; i < count; i++)
        windows[i] = w->examples[examples[i]];
    wm_steps steps = lay_out(w->network, w->training, windows, count);

    int32_t *row = wm_scratch(net, int32_t, steps.rows),
            *truth = wm_scratch(net, int32_t, steps.rows);
    int32_t *window = wm_scratch(net, int32_t, steps.rows);
    double *time = wm_scratch(net, double, steps.rows);
    for (int32_t r = 0; r < steps.rows; r++) {
        if (steps.entry[r] < windows[steps.window[r]].scored)
            continue;
        int32_t next = w->training.index[steps.entry[r] + 1], output = steps.outputs++;
        row[output] = r;
        window[output] = steps.window[r];
        truth[output] = data->item[next];
        time[output] = local_time_of(data, w->network->known_time ? next : steps.event[r]);
    }
    steps.output_row = row;
    steps.output_window = window;
    steps.truth = truth;
    steps.local_time = time;
    return steps;
}

/* The end of the part of the actor's history that the query may see. */
static int32_t visible_end(const wm_windows *w, wm_query query) {
    int32_t count = wm_sparse_length(w->visible, query.actor);
    if (w->network->task == WM_NEXT)
        count = wm_list_below(wm_sparse_row(w->visible, query.actor), count, query.event);
    return w->visible.start[query.actor] + count;
}

static wm_window window_for(const wm_windows *w, wm_query query) {
    int32_t first = w->visible.start[query.actor], end = visible_end(w, query);
    int32_t excess = MAX(0, end - first - w->length), step = MAX(1, w->length / 2);
    return (wm_window){query.actor, first + (excess + step - 1) / step * step, end - 1, end};
}

wm_steps wm_steps_for_queries(const wm_windows *w, const wm_request *request) {
    wm_net *net = w->network->net;
    wm_window *windows = wm_scratch(net, wm_window, request->count);
    int32_t *row = wm_scratch(net, int32_t, request->count);
    int32_t *window = wm_scratch(net, int32_t, request->count), count = 0;
    for (int32_t q = 0; q < request->count; q++) {
        wm_window own = window_for(w, request->queries[q]);
        request->unanswered[q] = own.first == own.end;
        if (!request->unanswered[q] && count > 0 && windows[count - 1].first == own.first)
            windows[count - 1].end = MAX(windows[count - 1].end, own.end);
        else if (!request->unanswered[q])
            windows[count++] = own;
        window[q] = request->unanswered[q] ? -1 : count - 1;
        row[q] = own.scored - own.first;
    }
    wm_steps steps = lay_out(w->network, w->visible, windows, count);

    double *time = wm_scratch(net, double, request->count);
    for (int32_t q = 0; q < request->count; q++) {
        row[q] += window[q] < 0 ? 0 : steps.paths.start[window[q]];
        time[q] = request->queries[q].time + 60.0 * request->queries[q].offset;
        if (isnan(time[q]) && row[q] >= 0)
            time[q] = local_time_of(w->network->data, steps.event[row[q]]);
    }
    steps.outputs = request->count;
    steps.output_row = row;
    steps.output_window = window;
    steps.local_time = time;
    return steps;
}

int32_t *wm_rows_before_outputs(wm_net *net, const wm_steps *steps, int32_t back) {
    int32_t *earlier = wm_scratch(net, int32_t, steps->outputs);
    for (int32_t i = 0; i < steps->outputs; i++) {
        int32_t row = steps->output_row[i] - back;
        earlier[i] = row >= 0 && row >= steps->paths.start[steps->output_window[i]] ? row : -1;
    }
    return earlier;
}
