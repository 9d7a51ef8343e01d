# `make lint` checks every source file. Each check leaves a stamp, and is run again after a change.
LINT := $(BUILD)/lint
SOURCE_FOLDERS := $(wildcard lib tools tests formats pipelines make .ci)
find_sources = $(sort $(shell find $(SOURCE_FOLDERS) -type f \( $1 \)))
C_FILES := $(call find_sources,-name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp')
PYTHON_FILES := $(call find_sources,-name '*.py')
SHELL_FILES := $(sort $(call find_sources,-name '*.bats' -o -name '*.bash' -o -name '*.sh') \
    $(shell grep -rlIE '^#!.*[/ ](ba)?sh$$' $(SOURCE_FOLDERS)))

# Their verdicts change from one version to the next.
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14

# The analyser's default budget of paths would take a quarter of an hour.
TIDY_FLAGS ?= -Xclang -analyzer-config -Xclang max-nodes=20000

# Each may include only those before it, and no folders within them may include each other.
LAYERS := base stream data kernel nn graph eval answer log train model rank inspect

VENV := $(BUILD)/venv
$(VENV)/ready: tests/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

stamp = mkdir -p $(@D) && touch $@

.PHONY: lint lint-c format
lint: lint-c $(addprefix $(LINT)/,layers shell python man)

ifneq ($(shell command -v $(CLANG_TIDY)),)
lint-c: $(LINT)/format tidy-cuda $(patsubst %,$(LINT)/%.tidy,$(filter %.c,$(C_FILES)))
else
lint-c:
	@echo "  SKIP clang-format and clang-tidy: no $(CLANG_TIDY); set CLANG_FORMAT and CLANG_TIDY"
endif

format: $(VENV)/ready
	$(CLANG_FORMAT) -i $(C_FILES)
	$(VENV)/bin/ruff format --no-cache $(PYTHON_FILES)

$(LINT)/format: $(C_FILES) .clang-format
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	@$(stamp)

$(LINT)/%.tidy: % $(filter %.h,$(C_FILES)) .clang-tidy
	@echo "  TIDY $<"
	@$(CLANG_TIDY) --quiet $< -- $(LANGUAGE) $(WARNINGS) $(TIDY_FLAGS) -fno-caret-diagnostics
	@$(stamp)

$(LINT)/layers: make/layers.awk $(filter lib/%,$(C_FILES))
	@awk -v layers='$(LAYERS)' -f $^
	@grep -r '^#include "' lib | sed -E 's|^lib/(.*)/.*:.* "(.*)/.*|\1 \2|' | tsort >/dev/null
	@$(stamp)

$(LINT)/shell: $(SHELL_FILES)
	@shellcheck $?
	@$(stamp)

$(LINT)/python: $(PYTHON_FILES) ruff.toml $(VENV)/ready
	@$(VENV)/bin/ruff check --quiet --no-cache $(PYTHON_FILES)
	@$(VENV)/bin/ruff format --quiet --no-cache --diff $(PYTHON_FILES)
	@$(VENV)/bin/mypy --strict --ignore-missing-imports --no-error-summary \
	    --cache-dir $(LINT)/mypy $(filter-out tests/%,$(PYTHON_FILES))
	@$(stamp)

# Style messages are left out: they include references to pages that are not yet installed.
$(LINT)/man: $(wildcard man/*.[157])
	@mandoc -Tlint -Wwarning $^ </dev/null
	@$(stamp)
