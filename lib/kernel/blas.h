/* Keeps OpenBLAS from starting threads of its own, and from hanging under a memory cap. */
#pragma once

/* Call once the number of threads is set, and before any product. */
void wm_blas_claim_buffers(void);
