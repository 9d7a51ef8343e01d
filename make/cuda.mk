# The CUDA plug-in, built where nvcc is found.

# The tools refuse a plug-in that was compiled against other headers.
KERNEL_INTERFACE := lib/base/rows.h lib/kernel/element.h lib/kernel/kernel.h lib/kernel/cuda/entry.h
KERNEL_CHECKSUM := $(firstword $(shell cat $(KERNEL_INTERFACE) | cksum))
LANGUAGE += -DWM_KERNEL_CHECKSUM='"$(KERNEL_CHECKSUM)"'

$(BUILD)/tests/kernels: $(call objects,tests/unit/kernels.c $(wildcard tests/kernel/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -lcmocka
