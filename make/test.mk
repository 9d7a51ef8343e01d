# Unit tests are cmocka programs, one for each tests/unit/*.c; command-line tests are bats files.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))

$(BUILD)/tests/%: $(call objects,tests/unit/%.c $(wildcard tests/support/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -lcmocka

# Each test file is a target, which runs it and leaves its report. It never fails, so that all run.
RESULTS := $(BUILD)/results
reports = $(patsubst %,$(RESULTS)/%.tap,$(basename $(wildcard $1)))
TEST_VENV ?= $(VENV)
RUN_TEST = PATH="$$(realpath $(TEST_VENV))/bin:$$PATH" WAYMARK_BIN="$$(realpath $(BUILD))/bin" \
    make/run-test $@

$(RESULTS)/tests/unit/%.tap: $(BUILD)/tests/% FORCE
	@CMOCKA_MESSAGE_OUTPUT=TAP $(RUN_TEST) $<

$(RESULTS)/%.tap: %.bats all $(TEST_VENV)/ready
	@$(RUN_TEST) $(AROUND_BATS) bats --tap --print-output-on-failure $<

$(RESULTS)/tests/site/slurm.tap: AROUND_BATS := tests/site/with-slurm

.PHONY: test test-slurm test-conda suite sanitized-suite system-suite
suite: $(call reports,tests/unit/*.c tests/cli/*.bats)

# Tests of the make files, the installation and the documents, which sanitizers would only slow.
system-suite: $(call reports,tests/system/*.bats)
$(RESULTS)/tests/system/bench.tap: $(BUILD)/bench/floor
# It runs make in this tree, and must find nothing left to build beside this make.
$(RESULTS)/tests/system/install.tap: $(if $(PLUGIN),$(GPU_CHECK:%=$(BUILD)/%))

sanitized-suite: $(VENV)/ready
	@$(MAKE) $(INSTRUMENTED) TEST_VENV=$(VENV) suite fuzz-suite

# $(call tally,GOALS) makes them, whatever fails, and sums up their reports.
tally = rm -rf $(RESULTS) $(INSTRUMENTED_BUILD)/results; \
    $(MAKE) --keep-going --output-sync WERROR=1 $1; \
    make/tally $$? $(RESULTS) $(INSTRUMENTED_BUILD)/results

test:
	+@$(call tally,suite system-suite sanitized-suite lint)

# These need root, or a few hundred megabytes from conda-forge.
test-slurm test-conda: test-%:
	+@$(call tally,$(RESULTS)/tests/site/$*.tap)
