# Unit tests are cmocka programs, one for each tests/unit/*.c; command-line tests are bats files.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(call objects,$(wildcard tests/support/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -lcmocka
