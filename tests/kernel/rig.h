/* The rig that checks a back end's kernels against plain references in double precision.
 *
 * Every array made here is in the back end's memory, between guard values, and has a twin of
 * doubles on the host. A case describes a call, lets the reference work on the twins, and then
 * gives the call to CHECK. That compares all arrays with their twins, so a changed input or a
 * stray write fails as a wrong output does. Guards and gaps between rows are NaN, so a stray read
 * spoils a result. */
#pragma once

#include <glib.h>

#include "base/random.h"
#include "kernel/kernel.h"
#include "support/testing.h"

extern const wm_backend *backend;
extern wm_random rig_random;

/* `tf32` says that the back end's matrix products round their factors to 10 bits. */
void rig_use(const wm_backend *tested, bool tf32);

/* Starts a case, and releases the last one's arrays. With `gaps`, matrices are unaligned views. */
void rig_begin(bool gaps, const char *format, ...) G_GNUC_PRINTF(2, 3);
void rig_end(void);

/* Allows for TF32 in this case. */
void rig_allow_tf32(void);

/* Loops over an array of cases, each with and without `gaps`. */
#define EACH_CASE(each, cases)                                                                 \
    for (int gaps = 0; gaps < 2; gaps++)                                                       \
        for (__typeof__ (&(cases)[0])(each) = (cases); (each) < (cases) + G_N_ELEMENTS(cases); \
             (each)++)

/* Inputs are uniform within `bound` of 0; outputs start as NaN. */
wm_matrix input(int32_t rows, int32_t cols, double bound);
wm_matrix output(int32_t rows, int32_t cols);
wm_matrix repeated_input(int32_t rows, int32_t cols, double bound); /* of stride 0 */
float *input_vector(int32_t count, double bound);
float *output_vector(int32_t count);

/* With NULL `values`, an output. */
int32_t *integers(const int32_t *values, int32_t count);
const uint8_t *bytes(const uint8_t *values, int32_t count);
/* The running sums of `lengths`, from 0: [count + 1]. */
const int32_t *starts(const int32_t *lengths, int32_t count);
/* The first `count` of the numbers below `bound`, shuffled. */
const int32_t *distinct(int32_t count, int32_t bound);
const int32_t *random_integers(int32_t count, int32_t low, int32_t bound);

/* For the reference: an element's twin, and the values of an input of integers. */
double *twin(const void *element);
#define AT(matrix, row, col) (twin(wm_row(matrix, row))[col])
const int32_t *host(const int32_t *values);

/* Makes the twins' present values the arrays' contents, to give an input chosen values. */
void rig_settle(void);

/* A twin that any result agrees with, and a matrix of them. */
#define ANY_VALUE 1e300
void rig_ignore(wm_matrix matrix);

/* Makes the call twice, which must give the same bytes, and compares. Its results then stand in
 * the twins, ready for a next call. */
#define CHECK(call)                        \
    for (int pass = 0; pass < 2; pass++) { \
        rig_load();                        \
        backend->call;                     \
        rig_compare(pass);                 \
    }
void rig_load(void);
void rig_compare(int pass);

static inline double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static inline double dot(const double *a, const double *b, int32_t count) {
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Replaces `values` with their softmax, and returns the log of its denominator. */
double softmax(double *values, int32_t count);
