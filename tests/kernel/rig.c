#include "kernel/rig.h"

#include <string.h>

enum { GUARD_WORDS = 32, GAP_WORDS = 3, MOST_ARRAYS = 48 };

/* A NaN as a float, and far out of range as an index. */
#define GUARD 0x7fc0beef

#define TOLERANCE 5e-5
#define TF32_TOLERANCE 1e-2

typedef union {
    float real;
    int32_t whole;
} word;

typedef struct {
    word *device, *before, *after; /* each [count], guards included */
    double *twin;
    size_t count;
    bool whole;
} array;

const wm_backend *backend;
wm_random rig_random;

static array arrays[MOST_ARRAYS];
static int array_count;
static char label[200];
static bool with_gaps, rounds_factors;
static double tolerance;

void rig_use(const wm_backend *tested, bool tf32) {
    backend = tested;
    rounds_factors = tf32;
}

void rig_end(void) {
    for (; array_count > 0; array_count--) {
        array *last = &arrays[array_count - 1];
        backend->release(last->device);
        g_free(last->before);
        g_free(last->after);
        g_free(last->twin);
    }
}

void rig_begin(bool gaps, const char *format, ...) {
    rig_end();
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(label, sizeof label, format, arguments);
    va_end(arguments);
    with_gaps = gaps;
    tolerance = TOLERANCE;
    rig_random = wm_random_new(g_str_hash(label), gaps);
}

void rig_allow_tf32(void) {
    if (rounds_factors)
        tolerance = TF32_TOLERANCE;
}

/* Arrays and their twins */

static double value_of(const array *owner, word stored) {
    return owner->whole ? (double)stored.whole : (double)stored.real;
}

static void *array_new(size_t count, bool whole) {
    assert_in_range(array_count, 0, MOST_ARRAYS - 1);
    size_t lead = GUARD_WORDS + with_gaps, total = lead + count + GUARD_WORDS;
    array *made = &arrays[array_count++];
    *made = (array){backend->allocate(total * sizeof(word)),
                    g_new(word, total),
                    g_new(word, total),
                    g_new(double, total),
                    total,
                    whole};
    assert_non_null(made->device);
    for (size_t i = 0; i < total; i++) {
        made->before[i].whole = GUARD;
        made->twin[i] = value_of(made, made->before[i]);
    }
    return made->device + lead;
}

static array *array_of(const void *element, size_t *place) {
    for (array *each = arrays; each < arrays + array_count; each++) {
        *place = ((uintptr_t)element - (uintptr_t)each->device) / sizeof(word);
        if (*place < each->count)
            return each;
    }
    g_error("%s: a reference used an array that the rig did not make", label);
}

double *twin(const void *element) {
    size_t place;
    const array *owner = array_of(element, &place);
    return owner->twin + place;
}

const int32_t *host(const int32_t *values) {
    size_t place;
    const array *owner = array_of(values, &place);
    return &owner->before[place].whole;
}

static void settle(array *each) {
    for (size_t i = 0; i < each->count; i++) {
        if (each->whole)
            each->before[i].whole = (int32_t)each->twin[i];
        else if (!isnan(each->twin[i]))
            each->twin[i] = each->before[i].real = (float)each->twin[i];
    }
}

void rig_settle(void) {
    for (int a = 0; a < array_count; a++)
        settle(&arrays[a]);
}

void rig_ignore(wm_matrix matrix) {
    for (int32_t r = 0; r < matrix.rows; r++)
        for (int32_t c = 0; c < matrix.cols; c++)
            AT(matrix, r, c) = ANY_VALUE;
}

/* Inputs and outputs */

wm_matrix output(int32_t rows, int32_t cols) {
    int32_t stride = cols + (with_gaps ? GAP_WORDS : 0);
    return (wm_matrix){array_new((size_t)rows * stride, false), rows, cols, stride};
}

wm_matrix input(int32_t rows, int32_t cols, double bound) {
    wm_matrix made = output(rows, cols);
    for (int32_t r = 0; r < rows; r++) {
        double *row = &AT(made, r, 0);
        for (int32_t c = 0; c < cols; c++)
            row[c] = bound * (2 * wm_random_uniform(&rig_random) - 1);
    }
    settle(&arrays[array_count - 1]);
    return made;
}

wm_matrix repeated_input(int32_t rows, int32_t cols, double bound) {
    return (wm_matrix){input_vector(cols, bound), rows, cols, 0};
}

float *input_vector(int32_t count, double bound) {
    return input(1, count, bound).at;
}

float *output_vector(int32_t count) {
    return output(1, count).at;
}

int32_t *integers(const int32_t *values, int32_t count) {
    int32_t *made = array_new(count, true);
    double *twins = twin(made);
    for (int32_t i = 0; values && i < count; i++)
        twins[i] = values[i];
    settle(&arrays[array_count - 1]);
    return made;
}

const uint8_t *bytes(const uint8_t *values, int32_t count) {
    g_autofree int32_t *words = g_new0(int32_t, count / 4 + 1);
    memcpy(words, values, count);
    return (const uint8_t *)integers(words, count / 4 + 1);
}

const int32_t *starts(const int32_t *lengths, int32_t count) {
    g_autofree int32_t *start = g_new0(int32_t, count + 1);
    for (int32_t i = 0; i < count; i++)
        start[i + 1] = start[i] + lengths[i];
    return integers(start, count + 1);
}

const int32_t *distinct(int32_t count, int32_t bound) {
    g_autofree int32_t *order = g_new0(int32_t, bound + 1);
    wm_permutation(&rig_random, order, bound);
    return integers(order, count);
}

const int32_t *random_integers(int32_t count, int32_t low, int32_t bound) {
    g_autofree int32_t *values = g_new0(int32_t, count + 1);
    for (int32_t i = 0; i < count; i++)
        values[i] = low + wm_random_below(&rig_random, bound - low);
    return integers(values, count);
}

/* Checking */

void rig_load(void) {
    for (array *each = arrays; each < arrays + array_count; each++)
        backend->upload(each->device, each->before, each->count * sizeof(word));
}

/* A sum's rounding error follows the size of its terms, which its neighbours show best. */
static double typical_size(const array *each) {
    double squares = 0, count = 0;
    for (size_t i = 0; i < each->count; i++)
        if (fabs(each->twin[i]) < ANY_VALUE) {
            squares += each->twin[i] * each->twin[i];
            count++;
        }
    return fmax(0.02, sqrt(squares / fmax(count, 1)));
}

static bool agrees(const array *each, size_t i, double typical) {
    double wanted = each->twin[i], got = value_of(each, each->after[i]);
    if (isnan(wanted))
        return each->after[i].whole == GUARD;
    if (wanted == ANY_VALUE)
        return true;
    if (each->whole || isinf(wanted))
        return got == wanted;
    return fabs(got - wanted) <= tolerance * (fabs(wanted) + typical);
}

static void compare_with_twin(array *each) {
    backend->download(each->after, each->device, each->count * sizeof(word));
    double typical = typical_size(each);
    for (size_t i = 0; i < each->count; i++)
        if (!agrees(each, i, typical))
            fail_msg("%s, %s%s: array %td, word %td, is %.8g and should be %.8g", backend->name,
                     label, with_gaps ? ", with gaps" : "", each - arrays,
                     (ptrdiff_t)i - GUARD_WORDS - with_gaps, value_of(each, each->after[i]),
                     each->twin[i]);
}

static void compare_with_first_pass(array *each) {
    backend->download(each->before, each->device, each->count * sizeof(word));
    for (size_t i = 0; i < each->count; i++) {
        if (each->before[i].whole != each->after[i].whole)
            fail_msg("%s, %s: array %td differs between two runs", backend->name, label,
                     each - arrays);
        each->twin[i] = value_of(each, each->before[i]);
    }
}

void rig_compare(int pass) {
    const char *failure = backend->failure();
    if (failure)
        fail_msg("%s, %s: %s", backend->name, label, failure);
    for (array *each = arrays; each < arrays + array_count; each++)
        (pass == 0 ? compare_with_twin : compare_with_first_pass)(each);
}

double softmax(double *values, int32_t count) {
    double largest = -INFINITY, sum = 0;
    for (int32_t i = 0; i < count; i++)
        largest = fmax(largest, values[i]);
    for (int32_t i = 0; i < count; i++)
        sum += values[i] = exp(values[i] - largest);
    for (int32_t i = 0; i < count; i++)
        values[i] /= sum;
    return largest + log(sum);
}
