# Cluster nodes differ, so lib/kernel/cpu is compiled once for each instruction set, and the tools
# choose at run time. Each build becomes one object, whose only visible symbol is its table.
CPU_SOURCES := $(wildcard lib/kernel/cpu/*.c)
CPU_BUILDS := plain $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),avx2 avx512)
CPU_FLAGS_avx2 := -mavx2 -mfma
CPU_FLAGS_avx512 := -mavx2 -mfma -mavx512f -mavx512vl -mavx512dq
# GCC's unroll-and-jam turns loops that it could have vectorised into scalar ones.
CPU_FLAGS := $(shell $(CC) -Werror -fno-loop-unroll-and-jam -E -xc /dev/null >/dev/null 2>&1 && \
    echo -fno-loop-unroll-and-jam)
OBJCOPY ?= objcopy

define cpu_build
$(BUILD)/obj/cpu-$1/%.o: lib/kernel/cpu/%.c
	@mkdir -p $$(@D)
	@echo "  CC  $$< ($1)"
	@$$(COMPILE) $(CPU_FLAGS) $(CPU_FLAGS_$1) -c -o $$@ $$<

$(BUILD)/obj/cpu-$1.o: $(CPU_SOURCES:lib/kernel/cpu/%.c=$(BUILD)/obj/cpu-$1/%.o)
	@$$(LD) -r -o $$@ $$^
	@$$(OBJCOPY) --redefine-sym cpu_backend=wm_cpu_$1 --wildcard --localize-symbol='cpu_*' \
	    --localize-symbol='panels_*' --localize-symbol='__odr_asan*' $$@

$(LIBRARY): $(BUILD)/obj/cpu-$1.o
endef
$(foreach build,$(CPU_BUILDS),$(eval $(call cpu_build,$(build))))
