/* cuBLAS's product, with its checks of the arguments and the rounding of TF32. */
#include <cblas.h>
#include <vector>

#include "cublas_v2.h"
#include "emulation.h"

struct emulated_blas {
    cudaStream_t stream;
    bool tf32;
};

/* Stored by columns, which are `leading` apart. */
struct operand {
    const float *at;
    int rows, cols, leading;
};

static operand operand_of(const float *at, cublasOperation_t op, int rows, int cols, int leading) {
    return op == CUBLAS_OP_N ? operand{at, rows, cols, leading} : operand{at, cols, rows, leading};
}

static bool is_valid(operand m) {
    return m.rows > 0 && m.cols > 0 && m.leading >= m.rows &&
           is_on_device(m.at, sizeof(float) * ((size_t)(m.cols - 1) * m.leading + m.rows));
}

/* TF32 keeps 10 bits of a float's 23. */
static std::vector<float> packed(operand m, bool tf32) {
    std::vector<float> values((size_t)m.rows * m.cols);
    for (size_t col = 0; col < (size_t)m.cols; col++)
        for (size_t row = 0; row < (size_t)m.rows; row++) {
            uint32_t bits = __float_as_uint(m.at[col * m.leading + row]);
            if (tf32 && (bits >> 23 & 0xff) != 0xff)
                bits = (bits + 0x1000) & ~0x1fffU;
            memcpy(&values[col * m.rows + row], &bits, sizeof bits);
        }
    return values;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return status == CUBLAS_STATUS_INVALID_VALUE ? "an unsupported value was passed"
                                                 : "the function failed to launch on the GPU";
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    *handle = new emulated_blas();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t /* handle */, void *workspace, size_t bytes) {
    bool valid = (uintptr_t)workspace % 256 == 0 && is_on_device(workspace, bytes);
    return valid ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    handle->tf32 = mode == CUBLAS_TF32_TENSOR_OP_MATH && !is_set_to("NVIDIA_TF32_OVERRIDE", "0");
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa,
                              cublasOperation_t transb, int m, int n, int k, const float *alpha,
                              const float *a, int lda, const float *b, int ldb, const float *beta,
                              float *c, int ldc) {
    operand left = operand_of(a, transa, m, k, lda), right = operand_of(b, transb, k, n, ldb);
    if (!is_valid(left) || !is_valid(right) || !is_valid({c, m, n, ldc}))
        return CUBLAS_STATUS_INVALID_VALUE;
    auto multiply = [=, scale = *alpha, kept = *beta, tf32 = handle->tf32] {
        open_device_memory(true);
        cblas_sgemm(CblasColMajor, transa == CUBLAS_OP_N ? CblasNoTrans : CblasTrans,
                    transb == CUBLAS_OP_N ? CblasNoTrans : CblasTrans, m, n, k, scale,
                    packed(left, tf32).data(), left.rows, packed(right, tf32).data(), right.rows,
                    kept, c, ldc);
    };
    openblas_set_num_threads(1);
    return enqueue(handle->stream, emulated_work_of(multiply)) == cudaSuccess
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_EXECUTION_FAILED;
}
