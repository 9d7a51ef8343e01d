/* What the parts of the emulation share. */
#pragma once

#include "cuda_runtime.h"

/* For a mistake that a GPU would not report. */
[[noreturn]] void emulation_abort(const char *mistake);

/* Whether an environment variable has this value. */
bool is_set_to(const char *variable, const char *value);

/* Puts work at the end of the stream. */
cudaError_t enqueue(cudaStream_t stream, emulated_work *work);

/* Runs `thread` as every thread of every block. */
void run_grid(dim3 grid, dim3 block, const emulated_work *thread);

/* Whether these bytes lie within one allocation on the device. */
bool is_on_device(const void *memory, size_t bytes);

/* Device memory can be touched only while it is open. The stream shuts it whenever it stops. */
void open_device_memory(bool open);
