# The CUDA plug-in, built where nvcc is found; `make NVCC=` leaves it out. Then its emulation on the
# CPU, and the kernels' tests.
ifeq ($(origin NVCC),undefined)
# One from before CUDA 12 is passed over, so that it does not stop the tools' build.
NVCC := $(shell for nvcc in $$(command -v nvcc) /usr/local/cuda/bin/nvcc; do \
    $$nvcc --version 2>/dev/null | grep -qE 'release (1[2-9]|[2-9][0-9])' && echo $$nvcc && break; done)
endif
PLUGIN_PATH := lib/waymark/cuda.so
PLUGIN := $(if $(NVCC),$(BUILD)/$(PLUGIN_PATH))
CUDA_SOURCES := $(wildcard lib/kernel/cuda/*.cu)

# The tools refuse a plug-in that was compiled against other headers.
KERNEL_INTERFACE := lib/base/rows.h lib/kernel/element.h lib/kernel/kernel.h lib/kernel/entry.h
KERNEL_CHECKSUM := $(firstword $(shell cat $(KERNEL_INTERFACE) | cksum))
LANGUAGE += -DWM_KERNEL_CHECKSUM='"$(KERNEL_CHECKSUM)"'
PLUGIN_LANGUAGE = -std=c++17 -Ilib $(filter -DWM_%,$(LANGUAGE))
PLUGIN_HOST_FLAGS := -fPIC -fvisibility=hidden -fno-exceptions -fno-rtti

# Code for a generation's first GPU runs on all of it; the driver compiles the PTX for any other.
GPU_CODES ?= $(filter sm_75 sm_80 sm_90 sm_100 sm_120,$(shell $(NVCC) --list-gpu-code)) compute_75
GPU_FLAGS = -arch=compute_75 $(GPU_CODES:%=-code=%)

all: $(PLUGIN)

# As one unit, since reading the toolkit's headers is half the work.
$(BUILD)/obj/cuda.o: $(CUDA_SOURCES)
	@mkdir -p $(@D)
	@echo "  NVCC lib/kernel/cuda"
	@printf '#include "%s"\n' $(CUDA_SOURCES:lib/%=%) >$(@:.o=.cu)
	@$(NVCC) $(PLUGIN_LANGUAGE) $(GPU_FLAGS) -O2 --extended-lambda -MMD -MP \
	    -Xcompiler -fno-threadsafe-statics \
	    $(if $(WERROR),-Werror all-warnings) $(PLUGIN_HOST_FLAGS:%=-Xcompiler %) -c -o $@ $(@:.o=.cu) \
	    || { echo "The CUDA plug-in did not compile; 'make NVCC=' builds without it." >&2; exit 1; }

# The plug-in loads cuBLAS itself: from LD_LIBRARY_PATH, from beside it, or from the toolkit.
$(BUILD)/$(PLUGIN_PATH): $(BUILD)/obj/cuda.o
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@toolkit=$$(dirname "$$(command -v $(NVCC))"); toolkit=$${toolkit%/*}; \
	$(NVCC) -shared -cudart static -arch=compute_75 --no-device-link -o $@ $^ \
	    -Xlinker --as-needed,--no-undefined,--exclude-libs,ALL,--enable-new-dtags \
	    -Xlinker -rpath,"$$toolkit/lib64:$$toolkit/lib"

# `make emulated` gives a second tree of the tools, whose plug-in is the same sources as C++ over
# tests/emulation. It is for tests alone.
EMULATED := $(BUILD)/emulated
EMULATION_SOURCES := $(CUDA_SOURCES) $(wildcard tests/emulation/*.cpp)
EMULATION_LANGUAGE = -x c++ $(PLUGIN_LANGUAGE) -Itests/emulation $(PACKAGE_CFLAGS) \
    $(filter-out -Wstrict-prototypes,$(WARNINGS)) -Wno-unknown-pragmas $(PLUGIN_HOST_FLAGS)
# clang's check of calls through pointers needs a C++ runtime, which the tools lack.
EMULATION_CFLAGS = $(patsubst -O3,-O2,$(CFLAGS)) -fno-math-errno \
    $(if $(findstring clang,$(CXX)),-fno-sanitize=function)

.PHONY: emulated
emulated: $(EMULATED)/$(PLUGIN_PATH) $(patsubst $(BUILD)/%,$(EMULATED)/%,$(TOOLS))

$(BUILD)/obj/emulated/tests/emulation/fibres.cpp.o: EMULATION_CFLAGS += -fno-sanitize=all

$(BUILD)/obj/emulated/%.o: %
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) $(EMULATION_LANGUAGE) $(EMULATION_CFLAGS) -MMD -MP -c -o $@ $<

$(EMULATED)/$(PLUGIN_PATH): $(EMULATION_SOURCES:%=$(BUILD)/obj/emulated/%.o)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(CXX) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libcublas.so.0,--as-needed -o $@ $^ \
	    $(PACKAGE_LIBS) -ldl

# A program finds its plug-in from its real path, which a symbolic link would not change.
$(EMULATED)/%: $(BUILD)/%
	@mkdir -p $(@D)
	@ln -f $< $@

# clang-tidy reads the CUDA sources as the emulation's compiler does.
.PHONY: tidy-cuda
tidy-cuda: $(EMULATION_SOURCES:%=$(BUILD)/lint/%.tidy-cuda)

$(BUILD)/lint/%.tidy-cuda: % $(wildcard lib/kernel/cuda/*.cuh tests/emulation/*.h) \
    $(KERNEL_INTERFACE) .clang-tidy
	@echo "  TIDY $<"
	@$(CLANG_TIDY) --quiet $< -- $(EMULATION_LANGUAGE) $(TIDY_FLAGS) -fno-caret-diagnostics
	@$(stamp)

$(BUILD)/tests/kernels: $(call objects,tests/unit/kernels.c $(wildcard tests/kernel/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -lcmocka

$(BUILD)/results/tests/unit/kernels.tap: $(EMULATED)/$(PLUGIN_PATH) $(PLUGIN)
$(BUILD)/results/tests/cli/cuda.tap: emulated
