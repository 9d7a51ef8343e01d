/* The CPU back end's memory, and its table. */
#include "kernel/cpu/cpu.h"

#include <stdlib.h>

enum { ALIGNMENT = 64 };

/* From calloc, whose untouched pages cost nothing. The byte before says how far it was moved. */
static void *allocate(size_t bytes) {
    unsigned char *block = bytes < SIZE_MAX - ALIGNMENT ? calloc(bytes + ALIGNMENT, 1) : NULL;
    if (!block)
        return NULL;
    wm_prefer_huge_pages(block, bytes + ALIGNMENT);
    unsigned char shift = ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    block[shift - 1] = shift;
    return block + shift;
}

static void release(void *memory) {
    if (memory)
        free((unsigned char *)memory - ((unsigned char *)memory)[-1]);
}

static const char *failure(void) {
    return NULL;
}

typedef struct {
    float *at[SCRATCH_PURPOSES];
    size_t floats[SCRATCH_PURPOSES];
} scratch;

static void free_scratch(void *memory) {
    for (int purpose = 0; purpose < SCRATCH_PURPOSES; purpose++)
        release(((scratch *)memory)->at[purpose]);
    free(memory);
}

float *cpu_scratch(scratch_purpose purpose, size_t floats) {
    static GPrivate of_thread = G_PRIVATE_INIT(free_scratch);
    scratch *own = g_private_get(&of_thread);
    if (!own)
        g_private_set(&of_thread, own = wm_new(scratch, 1));
    if (!own->at[purpose] || floats > own->floats[purpose]) {
        release(own->at[purpose]);
        own->floats[purpose] = floats + floats / 2;
        own->at[purpose] = allocate(own->floats[purpose] * sizeof(float));
        if (!own->at[purpose])
            wm_out_of_memory(floats * sizeof(float));
    }
    return own->at[purpose];
}

const wm_backend cpu_backend = {
    .name = LANES == 16  ? "cpu (avx512)"
            : LANES == 8 ? "cpu (avx2)"
                         : "cpu",
    .on_host = true,
    .allocate = allocate,
    .release = release,
    .upload = wm_copy_bytes,
    .download = wm_copy_bytes,
    .failure = failure,
    .product = cpu_product,
    .sparse_product = cpu_sparse_product,
    .gather = cpu_gather,
    .sum_rows = cpu_sum_rows,
    .fill = cpu_fill,
    .combine = cpu_combine,
    .activate = cpu_activate,
    .activate_back = cpu_activate_back,
    .recur = cpu_recur,
    .recur_back = cpu_recur_back,
    .attend = cpu_attend,
    .attend_back = cpu_attend_back,
    .pool = cpu_pool,
    .pool_back = cpu_pool_back,
    .fuse = cpu_fuse,
    .fuse_back = cpu_fuse_back,
    .classify = cpu_classify,
    .listwise_loss = cpu_listwise_loss,
    .logistic = cpu_logistic,
    .adam = cpu_adam,
    .predict = cpu_predict,
    .ensemble_top_k = cpu_ensemble_top_k,
};
