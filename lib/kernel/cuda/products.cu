/* Dense products, through cuBLAS, and sparse ones. */
#include <cublas_v2.h>
#include <dlfcn.h>

#include "kernel/cuda/parallel.cuh"

#define QUOTE(text) #text
#define CUBLAS_FILE(version) "libcublas.so." QUOTE(version)

/* cuBLAS is large and slow to load, so it is loaded only once a GPU has been found. */
static struct {
    decltype(&cublasGetStatusString) describe;
    decltype(&cublasCreate_v2) create;
    decltype(&cublasSetStream_v2) set_stream;
    decltype(&cublasSetWorkspace_v2) set_workspace;
    decltype(&cublasSetMathMode) set_math_mode;
    decltype(&cublasSgemm_v2) sgemm;
    cublasHandle_t handle;
} blas;

static bool load_blas() {
    void *library = dlopen(CUBLAS_FILE(CUBLAS_VER_MAJOR), RTLD_NOW | RTLD_LOCAL);
/* The name gives both the symbol and the type, so the two cannot disagree. */
#define FIND(member, name) (blas.member = (decltype(&(name)))dlsym(library, #name))
    if (library && FIND(describe, cublasGetStatusString) && FIND(create, cublasCreate_v2) &&
        FIND(set_stream, cublasSetStream_v2) && FIND(set_workspace, cublasSetWorkspace_v2) &&
        FIND(set_math_mode, cublasSetMathMode) && FIND(sgemm, cublasSgemm_v2))
        return true;
    return gpu_fail("NVIDIA's cuBLAS library cannot be loaded (%s); install it or load the site's "
                    "CUDA module, and name its folder in LD_LIBRARY_PATH",
                    dlerror());
}

static bool blas_check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        return gpu_check(cudaErrorMemoryAllocation);
    return status == CUBLAS_STATUS_SUCCESS ||
           gpu_fail("cuBLAS failed (%s); --device cpu does without it", blas.describe(status));
}

/* One stream and a workspace of its own make cuBLAS repeatable. The sizes are those that NVIDIA
 * advises, and the workspace comes after the stream, since setting a stream resets it. */
bool blas_open() {
    if (!load_blas())
        return false;
    size_t bytes = (size_t)(gpu.generation >= 9 ? 32 : 4) << 20;
    void *workspace = gpu_allocate(bytes);
    if (!workspace)
        return gpu_check(cudaErrorMemoryAllocation);
    return blas_check(blas.create(&blas.handle)) &&
           blas_check(blas.set_stream(blas.handle, gpu.stream)) &&
           blas_check(blas.set_workspace(blas.handle, workspace, bytes));
}

ON_GPU float element_of(wm_matrix m, bool transpose, int32_t row, int32_t col) {
    return transpose ? wm_row(m, col)[row] : wm_row(m, row)[col];
}

/* The product over the first `depth` terms, with its bias. */
static void plain_product(wm_product p, int32_t depth) {
    each_element(p.out, [=] __device__(int32_t r, int32_t c) {
        float sum = p.add ? wm_row(p.out, r)[c] : p.bias ? p.bias[c] : 0;
        for (int32_t k = 0; k < depth; k++)
            sum += element_of(p.a, p.transpose_a, r, k) * element_of(p.b, p.transpose_b, k, c);
        wm_row(p.out, r)[c] = sum;
    });
}

void gpu_product(const wm_product *p) {
    int32_t depth = p->transpose_a ? p->a.rows : p->a.cols;
    if (p->out.rows == 0 || p->out.cols == 0)
        return;
    /* cuBLAS takes no stride of 0, and is not worth its call for a few terms. */
    if (depth <= 4 || p->a.stride == 0 || p->b.stride == 0)
        return plain_product(*p, depth);
    if (p->bias)
        plain_product(*p, 0);
    /* cuBLAS reads each matrix by columns, as its transpose, so it is given out' = b' a'. */
    const float one = 1, kept = p->add || p->bias ? 1 : 0;
    cublasMath_t mode = p->precise ? CUBLAS_DEFAULT_MATH : CUBLAS_TF32_TENSOR_OP_MATH;
    if (gpu_ready() && blas_check(blas.set_math_mode(blas.handle, mode)))
        blas_check(blas.sgemm(blas.handle, p->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                              p->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N, p->out.cols, p->out.rows,
                              depth, &one, p->b.at, p->b.stride, p->a.at, p->a.stride, &kept,
                              p->out.at, p->out.stride));
}

void gpu_sum_rows(float *out, wm_matrix x, float scale) {
    add_column_sums(out, x.rows, x.cols, scale, matrix_terms{x});
}

/* A block takes up to WARP columns of SPARSE_ROWS rows, with a line of threads for each row. A
 * short row is summed by its own line, and a long one, such as a hub's, by all the lines together.
 */
static constexpr int SPARSE_ROWS = 16, LONG_ROW = 64;

ON_GPU bool is_long(wm_sparse matrix, int32_t row) {
    return matrix.start[row + 1] - matrix.start[row] > LONG_ROW;
}

/* Of every `step`-th entry, from the `first`. */
ON_GPU float sum_entries(const wm_sparse_product &p, int32_t row, int32_t col, int first,
                         int step) {
    float sum = 0;
    int64_t end = p.matrix.start[row + 1];
    for (int64_t e = (int64_t)p.matrix.start[row] + first; e < end; e += step)
        sum += (p.matrix.weight ? p.matrix.weight[e] : 1) * wm_row(p.x, p.matrix.index[e])[col];
    return sum;
}

ON_GPU void store_sum(const wm_sparse_product &p, int32_t row, int32_t col, float sum) {
    float *out = wm_row(p.out, p.target ? p.target[row] : row) + col;
    *out = (p.add ? *out : 0) + sum;
}

static __global__ void __launch_bounds__(SPARSE_ROWS *WARP) sparse_kernel(wm_sparse_product p) {
    __shared__ float sums[SPARSE_ROWS][WARP];
    int32_t lane = threadIdx.x, line = threadIdx.y, col = blockIdx.y * blockDim.x + lane;
    int32_t first = blockIdx.x * SPARSE_ROWS, count = smaller(p.matrix.rows - first, +SPARSE_ROWS);
    bool inside = col < p.out.cols;
    if (inside && line < count && !is_long(p.matrix, first + line))
        store_sum(p, first + line, col, sum_entries(p, first + line, col, 0, 1));
    if (p.matrix.start[first + count] - p.matrix.start[first] <= LONG_ROW)
        return;
    for (int32_t row = first; row < first + count; row++) {
        if (!is_long(p.matrix, row))
            continue;
        sums[line][lane] = inside ? sum_entries(p, row, col, line, SPARSE_ROWS) : 0;
        __syncthreads();
        if (inside && line == 0) {
            float sum = 0;
            for (int part = 0; part < SPARSE_ROWS; part++)
                sum += sums[part][lane];
            store_sum(p, row, col, sum);
        }
        __syncthreads();
    }
}

void gpu_sparse_product(const wm_sparse_product *p) {
    int width = power_for(p->out.cols, 1, WARP);
    dim3 grid(pieces_of(p->matrix.rows, SPARSE_ROWS), pieces_of(p->out.cols, width));
    gpu_launch(sparse_kernel, grid, dim3(width, SPARSE_ROWS), *p);
}
