# One instrumented build, by clang, serves both the tests under ASan and UBSan and the fuzzers.
# `make fuzz` runs each of tests/fuzz/*.c for FUZZ_SECONDS; `make fuzz-NAME` runs one.
FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))

INSTRUMENTED_BUILD := $(BUILD)/instrumented
INSTRUMENTED := BUILD=$(INSTRUMENTED_BUILD) WAYMARK_SANITIZED=1 CC=clang CXX=clang++ \
    OPENMP_LIBS=-fopenmp NVCC=

ifndef WAYMARK_SANITIZED

.PHONY: fuzz
fuzz:
	@$(MAKE) $(INSTRUMENTED) $(FUZZERS:%=fuzz-%)

fuzz-%: FORCE
	@$(MAKE) $(INSTRUMENTED) $@

else

override CFLAGS = -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all \
    -Wno-pass-failed $(COVERAGE)
# The fuzzers are guided by the code that reads input, not by the arithmetic.
GUIDING := $(foreach layer,base stream data graph eval rank inspect,lib/$(layer)/%) fuzzing/% \
    $(addprefix lib/,log/stored log/merge model/model model/migrate model/adapt model/retrain \
        model/predictor)
ARITHMETIC := $(addprefix lib/base/,sort sparse tally shortlist top_rows) lib/graph/spatial
$(GUIDING:%=$(BUILD)/obj/%.o): COVERAGE := -fsanitize=fuzzer-no-link
$(ARITHMETIC:%=$(BUILD)/obj/%.o): COVERAGE :=
# At -O1 its loops over every feature are not vectorised.
$(BUILD)/obj/lib/model/blend/inputs.o: override CFLAGS += -O3

# A report must not pass for a tool's own refusal, whose status is 1.
# LeakSanitizer guesses the bounds of dynamic thread-local blocks, and now and then
# crashes on a wrong guess. Those blocks come from malloc, so it finds them without guessing.
export ASAN_OPTIONS := exitcode=99:allocator_may_return_null=1:intercept_tls_get_addr=0
export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
export OMP_WAIT_POLICY := passive

# Sources that skip digests for the fuzzers are compiled again, and linked ahead of the library.
FUZZING := FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
FUZZING_SOURCES := $(shell grep -l $(FUZZING) $(LIBRARY_SOURCES))

$(BUILD)/obj/fuzzing/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $< for fuzzing"
	@$(COMPILE) -D$(FUZZING) -c -o $@ $<

$(BUILD)/fuzz/%: $(call objects,$(addprefix fuzzing/,tests/fuzz/%.c $(FUZZING_SOURCES))) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -fsanitize=fuzzer

# New inputs go to the first folder, and failing ones beside the fuzzer.
FUZZ_ARGUMENTS = -timeout=25 -artifact_prefix=$<- $(BUILD)/corpus/$1/$* \
    $(wildcard tests/fuzz/seeds/$* $(if $(filter stream,$*),tests/frozen/streams \
    tests/frozen/*/streams))

fuzz-%: $(BUILD)/fuzz/% FORCE
	@mkdir -p $(BUILD)/corpus/long/$*
	$< -max_total_time=$(FUZZ_SECONDS) $(call FUZZ_ARGUMENTS,long)

.PHONY: fuzz-suite
fuzz-suite: $(FUZZERS:%=$(BUILD)/results/tests/fuzz/%.tap)

$(BUILD)/results/tests/fuzz/%.tap: $(BUILD)/fuzz/% FORCE
	@rm -rf $(BUILD)/corpus/quick/$* && mkdir -p $(BUILD)/corpus/quick/$*
	@$(RUN_TEST) $< -seed=1 -runs=5000 -verbosity=0 $(call FUZZ_ARGUMENTS,quick)

endif
