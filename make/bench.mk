# `make bench`, `accuracy`, `situations`, `scale` and `crowding`. ROWS holds patterns that select
# rows; for other settings, run a script in tests/bench with --help.
BENCH = WAYMARK_BIN=$(BUILD)/bin tests/bench/$1 $(foreach pattern,$(ROWS),'$(pattern)')

.PHONY: bench accuracy situations scale crowding
bench: all
	@$(call BENCH,speed)

accuracy situations crowding: all
	@$(call BENCH,$@)

scale: all $(BUILD)/bench/floor
	@$(call BENCH,scale)

$(BUILD)/bench/floor: $(call objects,tests/bench/floor.c) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK)
