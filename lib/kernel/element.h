/* Arithmetic on one element, written once for every back end. It compiles as C, C++ and CUDA, and
 * stays free of branches that would keep a loop from being vectorised. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define WM_ELEMENT static inline __host__ __device__
#else
#define WM_ELEMENT static inline __attribute__((always_inline))
#endif

WM_ELEMENT float wm_maxf(float a, float b) {
    return a > b ? a : b;
}

WM_ELEMENT float wm_minf(float a, float b) {
    return a < b ? a : b;
}

/* Clamped to [-80, 80], so that it is never 0 or infinite; NaN stays. */
#ifdef __CUDA_ARCH__
WM_ELEMENT float wm_expf(float x) {
    return expf(wm_minf(80, wm_maxf(-80, x)));
}
#else
WM_ELEMENT uint32_t wm_bits_of(float x) {
    uint32_t bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return bits;
}

WM_ELEMENT float wm_of_bits(uint32_t bits) {
    float x;
    __builtin_memcpy(&x, &bits, sizeof x);
    return x;
}

/* 2^n times a fitted polynomial of the remainder, good to 4 parts in 10^7 with fused multiply-adds.
 * Inlined into a loop, it beats glibc's vector expf, around which every register must be saved. */
WM_ELEMENT float wm_exp_unclamped(float x) {
    /* Adding 1.5 x 2^23 rounds to a whole number, which then lies in the lowest bits. */
    const float rounder = 12582912.0F + 127;
    float shifted = x * 1.44269504F + rounder, r = x - (shifted - rounder) * 0.693147181F;
    float tail = 0.499992315F + r * (0.166671147F + r * (0.0418901576F + r * 0.00831252039F));
    return (1 + r * (1 + r * tail)) * wm_of_bits(wm_bits_of(shifted) << 23);
}

WM_ELEMENT float wm_expf(float x) {
    /* GCC spends seven instructions on clamping a float. As integers it takes a signed and an
     * unsigned minimum, once an offset has wrapped the NaNs round to below both limits. */
    const uint32_t wrap = 0x7fffff, high = wm_bits_of(80) + wrap, low = wm_bits_of(-80) + wrap;
    int32_t wrapped = (int32_t)(wm_bits_of(x) + wrap);
    uint32_t capped = (uint32_t)(wrapped < (int32_t)high ? wrapped : (int32_t)high);
    return wm_exp_unclamped(wm_of_bits((capped < low ? capped : low) - wrap));
}
#endif

WM_ELEMENT float wm_sigmoidf(float x) {
    return 1 / (1 + wm_expf(-x));
}

WM_ELEMENT float wm_tanhf(float x) {
    return 2 * wm_sigmoidf(2 * x) - 1;
}

WM_ELEMENT float wm_softplusf(float x) {
    return wm_maxf(0, x) + logf(1 + wm_expf(-fabsf(x)));
}

/* Activations */

typedef enum { WM_IDENTITY, WM_RELU, WM_PRELU, WM_SIGMOID, WM_TANH, WM_GELU } wm_activation;

/* GELU's tanh form is x sigmoid(A x + B x^3). */
#define WM_GELU_A 1.5957691F
#define WM_GELU_B 0.07135482F

WM_ELEMENT float wm_activate(wm_activation function, float x, float slope) {
    switch (function) {
    case WM_RELU:
        return wm_maxf(0, x);
    case WM_PRELU:
        return x > 0 ? x : slope * x;
    case WM_SIGMOID:
        return wm_sigmoidf(x);
    case WM_TANH:
        return wm_tanhf(x);
    case WM_GELU:
        return x * wm_sigmoidf(x * (WM_GELU_A + WM_GELU_B * x * x));
    default:
        return x;
    }
}

WM_ELEMENT float wm_derivative(wm_activation function, float x, float slope) {
    float y;
    switch (function) {
    case WM_RELU:
        return x > 0 ? 1 : 0;
    case WM_PRELU:
        return x > 0 ? 1 : slope;
    case WM_SIGMOID:
        y = wm_sigmoidf(x);
        return y * (1 - y);
    case WM_TANH:
        y = wm_tanhf(x);
        return 1 - y * y;
    case WM_GELU:
        y = wm_sigmoidf(x * (WM_GELU_A + WM_GELU_B * x * x));
        return y + x * y * (1 - y) * (WM_GELU_A + 3 * WM_GELU_B * x * x);
    default:
        return 1;
    }
}

/* 0 with probability `dropout`, else 1 / (1 - dropout). Counter-based, so the backward pass and
 * every back end find the same mask without storing it. */
WM_ELEMENT float wm_dropout_scale(uint32_t key, uint32_t element, float dropout) {
    uint32_t bits = element * 0x9e3779b9U + key;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return (float)(int32_t)(bits >> 8) < dropout * 16777216.0F ? 0 : 1 / (1 - dropout);
}

typedef enum { WM_ADD, WM_MULTIPLY } wm_combination;

WM_ELEMENT float wm_combine(wm_combination how, float a, float b) {
    return how == WM_ADD ? a + b : a * b;
}

/* Recurrent cells. Each function takes one unit's gates, which lie `step` apart in a row: their
 * sums, their activated values, or their sums' gradients. */

typedef enum { WM_LSTM, WM_GRU } wm_cell_kind;

WM_ELEMENT int wm_gate_count(wm_cell_kind cell) {
    return cell == WM_LSTM ? 4 : 3;
}

/* The gates are input, forget, candidate and output. `cell` moves on a step. Returns the state. */
WM_ELEMENT float wm_lstm_step(const float *sums, float *gates, size_t step, float *cell) {
    float i = wm_sigmoidf(sums[0]), f = wm_sigmoidf(sums[step]);
    float g = wm_tanhf(sums[2 * step]), o = wm_sigmoidf(sums[3 * step]);
    gates[0] = i;
    gates[step] = f;
    gates[2 * step] = g;
    gates[3 * step] = o;
    *cell = f * *cell + i * g;
    return o * wm_tanhf(*cell);
}

/* `cell_grad` moves back a step. */
WM_ELEMENT void wm_lstm_step_back(float *sums_grad, const float *gates, size_t step,
                                  float cell_before, float cell, float state_grad,
                                  float *cell_grad) {
    float i = gates[0], f = gates[step], g = gates[2 * step], o = gates[3 * step];
    float tanh_cell = wm_tanhf(cell);
    float total = *cell_grad + state_grad * o * (1 - tanh_cell * tanh_cell);
    sums_grad[0] = total * g * i * (1 - i);
    sums_grad[step] = total * cell_before * f * (1 - f);
    sums_grad[2 * step] = total * i * (1 - g * g);
    sums_grad[3 * step] = state_grad * tanh_cell * o * (1 - o);
    *cell_grad = total * f;
}

/* A GRU's gates are update, reset and candidate. A step has two halves with a product between.
 * T is the time gate, or 1:
 *   update, reset = sigmoid(input + U h)          inner = reset T h
 *   candidate = tanh(input + U' inner)            h' = h + update (candidate - h) */

/* Activates update and reset. Returns `inner`. */
WM_ELEMENT float wm_gru_open(const float *sums, float *gates, size_t step, float time_gate,
                             float before) {
    float z = wm_sigmoidf(sums[0]), r = wm_sigmoidf(sums[step]);
    gates[0] = z;
    gates[step] = r;
    return r * time_gate * before;
}

/* Activates the candidate. Returns the state. */
WM_ELEMENT float wm_gru_close(const float *sums, float *gates, size_t step, float before) {
    float n = wm_tanhf(sums[2 * step]);
    gates[2 * step] = n;
    return before + gates[0] * (n - before);
}

/* Finds the gradients of update and candidate. Returns a part of h's. */
WM_ELEMENT float wm_gru_close_back(float *sums_grad, const float *gates, size_t step, float before,
                                   float state_grad) {
    float z = gates[0], n = gates[2 * step];
    sums_grad[0] = state_grad * (n - before) * z * (1 - z);
    sums_grad[2 * step] = state_grad * z * (1 - n * n);
    return state_grad * (1 - z);
}

/* Finds the gradients of reset and the time gate. Returns a part of h's. */
WM_ELEMENT float wm_gru_open_back(float *sums_grad, const float *gates, size_t step,
                                  float time_gate, float before, float inner_grad,
                                  float *time_gate_grad) {
    float r = gates[step];
    sums_grad[step] = inner_grad * time_gate * before * r * (1 - r);
    *time_gate_grad = inner_grad * r * before;
    return inner_grad * r * time_gate;
}

/* Gated fusion and LayerNorm */

#define WM_NORM_EPSILON 1e-5F

WM_ELEMENT float wm_gated_mix(float gate, float a, float b) {
    return b + wm_sigmoidf(gate) * (a - b);
}

/* Returns the gate's gradient. */
WM_ELEMENT float wm_gated_mix_back(float gate, float a, float b, float grad, float *a_grad,
                                   float *b_grad) {
    float g = wm_sigmoidf(gate);
    *a_grad = grad * g;
    *b_grad = grad * (1 - g);
    return grad * (a - b) * g * (1 - g);
}

/* `grad` is the gradient of `normed`; the means are the row's, of grad and of grad x normed. */
WM_ELEMENT float wm_norm_back(float grad, float normed, float mean_grad, float mean_product,
                              float inverse_deviation) {
    return inverse_deviation * (grad - mean_grad - normed * mean_product);
}

/* Adam, with decoupled weight decay */

#define WM_ADAM_BETA1 0.9F
#define WM_ADAM_BETA2 0.999F
#define WM_ADAM_EPSILON 1e-8F

typedef struct {
    float step_size;    /* rate / (1 - beta1^t) */
    float square_scale; /* 1 / sqrt(1 - beta2^t) */
    float keep;         /* 1 - rate x weight decay */
} wm_adam;

WM_ELEMENT float wm_adam_step(wm_adam adam, float value, float grad, float *mean, float *square) {
    *mean += (1 - WM_ADAM_BETA1) * (grad - *mean);
    *square += (1 - WM_ADAM_BETA2) * (grad * grad - *square);
    return adam.keep * value -
           adam.step_size * *mean / (sqrtf(*square) * adam.square_scale + WM_ADAM_EPSILON);
}
