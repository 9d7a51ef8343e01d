/* Recurrent layers, forward and backward. */
#include "kernel/cases.h"
#include "kernel/rig.h"

enum { INPUT, FORGET, CANDIDATE, OUTPUT };
enum { UPDATE, RESET, GRU_CANDIDATE };

/* Unit u of a gate, in one row of a matrix of gates. */
#define GATE(matrix, gate) AT(matrix, row, (gate)*units + u)

static double gate_sum(const wm_recurrence *layer, int32_t row, int gate, int32_t u, wm_matrix of) {
    int32_t units = layer->state.cols;
    return GATE(layer->input, gate) +
           dot(&AT(layer->weight, gate * units + u, 0), &AT(of, row, 0), units);
}

static double time_gate_at(const wm_recurrence *layer, int32_t row, int32_t u) {
    return layer->time_gate.at ? AT(layer->time_gate, row, u) : 1;
}

static void lstm_step(const wm_recurrence *layer, int32_t row, int32_t before) {
    int32_t units = layer->state.cols;
    for (int32_t u = 0; u < units; u++) {
        for (int gate = INPUT; gate <= OUTPUT; gate++) {
            double sum = gate_sum(layer, row, gate, u, layer->previous);
            GATE(layer->gates, gate) = gate == CANDIDATE ? tanh(sum) : sigmoid(sum);
        }
        double cell = GATE(layer->gates, INPUT) * GATE(layer->gates, CANDIDATE);
        if (before >= 0)
            cell += GATE(layer->gates, FORGET) * AT(layer->inner, before, u);
        AT(layer->inner, row, u) = cell;
        AT(layer->state, row, u) = GATE(layer->gates, OUTPUT) * tanh(cell);
    }
}

static void gru_step(const wm_recurrence *layer, int32_t row) {
    int32_t units = layer->state.cols;
    for (int32_t u = 0; u < units; u++) {
        for (int gate = UPDATE; gate <= RESET; gate++)
            GATE(layer->gates, gate) = sigmoid(gate_sum(layer, row, gate, u, layer->previous));
        AT(layer->inner, row, u) =
            GATE(layer->gates, RESET) * time_gate_at(layer, row, u) * AT(layer->previous, row, u);
    }
    for (int32_t u = 0; u < units; u++) {
        double update = GATE(layer->gates, UPDATE);
        double candidate = tanh(gate_sum(layer, row, GRU_CANDIDATE, u, layer->inner));
        GATE(layer->gates, GRU_CANDIDATE) = candidate;
        AT(layer->state, row, u) = (1 - update) * AT(layer->previous, row, u) + update * candidate;
    }
}

static void recur_reference(const wm_recurrence *layer) {
    const int32_t *start = host(layer->paths.start), *rows = host(layer->paths.index);
    for (int32_t path = 0; path < layer->paths.rows; path++)
        for (int32_t i = start[path]; i < start[path + 1]; i++) {
            int32_t before = i > start[path] ? rows[i - 1] : -1;
            for (int32_t u = 0; u < layer->state.cols; u++)
                AT(layer->previous, rows[i], u) = before < 0 ? 0 : AT(layer->state, before, u);
            if (layer->cell == WM_LSTM)
                lstm_step(layer, rows[i], before);
            else
                gru_step(layer, rows[i]);
        }
}

typedef struct {
    const wm_recurrence *layer;
    wm_matrix input_grad, time_gate_grad;
    /* Gradients [units] that pass from step to step. `before` is what a step leaves for the last.
     */
    double *state, *before, *inner;
} backward;

/* Adds to `sum` what the gates from `first` to `last` send back through the weight. */
static void send_back(const backward *back, int32_t row, int first, int last, double *sum) {
    int32_t units = back->layer->state.cols;
    const double *grad = &AT(back->input_grad, row, 0);
    for (int32_t j = first * units; j < (last + 1) * units; j++) {
        const double *weight = &AT(back->layer->weight, j, 0);
        for (int32_t u = 0; u < units; u++)
            sum[u] += grad[j] * weight[u];
    }
}

static void lstm_step_back(const backward *back, int32_t row, int32_t before) {
    const wm_recurrence *layer = back->layer;
    int32_t units = layer->state.cols;
    for (int32_t u = 0; u < units; u++) {
        double i = GATE(layer->gates, INPUT), f = GATE(layer->gates, FORGET);
        double g = GATE(layer->gates, CANDIDATE), o = GATE(layer->gates, OUTPUT);
        double cell = AT(layer->inner, row, u), old = before < 0 ? 0 : AT(layer->inner, before, u);
        double cell_grad = back->inner[u] + back->state[u] * o / pow(cosh(cell), 2);
        GATE(back->input_grad, INPUT) = cell_grad * g * i * (1 - i);
        GATE(back->input_grad, FORGET) = cell_grad * old * f * (1 - f);
        GATE(back->input_grad, CANDIDATE) = cell_grad * i * (1 - g * g);
        GATE(back->input_grad, OUTPUT) = back->state[u] * tanh(cell) * o * (1 - o);
        back->inner[u] = cell_grad * f;
        back->before[u] = 0;
    }
    send_back(back, row, INPUT, OUTPUT, back->before);
}

static void gru_step_back(const backward *back, int32_t row) {
    const wm_recurrence *layer = back->layer;
    int32_t units = layer->state.cols;
    for (int32_t u = 0; u < units; u++) {
        double z = GATE(layer->gates, UPDATE), n = GATE(layer->gates, GRU_CANDIDATE);
        GATE(back->input_grad, UPDATE) =
            back->state[u] * (n - AT(layer->previous, row, u)) * z * (1 - z);
        GATE(back->input_grad, GRU_CANDIDATE) = back->state[u] * z * (1 - n * n);
        back->before[u] = back->state[u] * (1 - z);
        back->inner[u] = 0;
    }
    send_back(back, row, GRU_CANDIDATE, GRU_CANDIDATE, back->inner);
    for (int32_t u = 0; u < units; u++) {
        double r = GATE(layer->gates, RESET), t = time_gate_at(layer, row, u);
        double h = AT(layer->previous, row, u);
        GATE(back->input_grad, RESET) = back->inner[u] * t * h * r * (1 - r);
        back->before[u] += back->inner[u] * r * t;
        if (layer->time_gate.at)
            AT(back->time_gate_grad, row, u) = back->inner[u] * r * h;
    }
    send_back(back, row, UPDATE, RESET, back->before);
}

static void recur_back_reference(const wm_recurrence *layer, wm_matrix state_grad,
                                 wm_matrix input_grad, wm_matrix time_gate_grad) {
    const int32_t *start = host(layer->paths.start), *rows = host(layer->paths.index);
    size_t units = layer->state.cols;
    for (int32_t path = 0; path < layer->paths.rows; path++) {
        g_autofree double *carried = g_new0(double, 3 * units);
        backward back = {layer,   input_grad,      time_gate_grad,
                         carried, carried + units, carried + 2 * units};
        for (int32_t i = start[path + 1] - 1; i >= start[path]; i--) {
            for (size_t u = 0; u < units; u++)
                back.state[u] = AT(state_grad, rows[i], u) + back.before[u];
            if (layer->cell == WM_LSTM)
                lstm_step_back(&back, rows[i], i > start[path] ? rows[i - 1] : -1);
            else
                gru_step_back(&back, rows[i]);
        }
    }
}

typedef struct {
    int32_t units, paths, longest, shortest;
    bool repeated_grad;
} shape;

static wm_sparse falling_paths(const shape *s) {
    g_autofree int32_t *lengths = g_new0(int32_t, s->paths + 1);
    for (int32_t p = 0; p < s->paths; p++)
        lengths[p] = s->longest - (s->longest - s->shortest) * p / MAX(s->paths - 1, 1);
    const int32_t *start = starts(lengths, s->paths);
    int32_t rows = host(start)[s->paths];
    return (wm_sparse){s->paths, start, distinct(rows, rows)};
}

static void check_layer(const shape *s, wm_cell_kind cell, bool timed) {
    wm_recurrence layer = {cell, falling_paths(s), s->longest};
    int32_t rows = host(layer.paths.start)[s->paths], width = wm_gate_count(cell) * s->units;
    layer.input = input(rows, width, 2);
    layer.weight = input(width, s->units, 1.5 / sqrt(s->units));
    layer.time_gate = timed ? input(rows, s->units, 1) : (wm_matrix){0};
    layer.state = output(rows, s->units);
    layer.gates = output(rows, width);
    layer.previous = output(rows, s->units);
    layer.inner = output(rows, s->units);
    recur_reference(&layer);
    CHECK(recur(&layer));

    wm_matrix state_grad = (s->repeated_grad ? repeated_input : input)(rows, s->units, 1);
    wm_matrix input_grad = output(rows, width);
    wm_matrix time_gate_grad = timed ? output(rows, s->units) : (wm_matrix){0};
    recur_back_reference(&layer, state_grad, input_grad, time_gate_grad);
    CHECK(recur_back(&layer, state_grad, input_grad, time_gate_grad));
}

KERNEL_TEST(test_recur) {
    static const shape shapes[] = {{4, 0, 0, 0},        {1, 1, 1, 1},   {7, 3, 4, 0},
                                   {16, 5, 3, 3, true}, {32, 19, 6, 1}, {33, 2, 150, 9},
                                   {5, 70, 3, 1},       {128, 3, 4, 1}, {270, 2, 3, 1}};
    EACH_CASE(s, shapes) {
        for (int variant = 0; variant < 3; variant++) {
            wm_cell_kind cell = variant == 0 ? WM_LSTM : WM_GRU;
            rig_begin(gaps, "recur %td, variant %d", s - shapes, variant);
            check_layer(s, cell, variant == 2);
        }
    }
}
