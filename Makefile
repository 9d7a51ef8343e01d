# `make` builds the tools into build/bin. The other targets are in make/.
VERSION := 0.1.0
BUILD ?= build

ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

# Evaluated when first used, so that `make setup all` finds what setup has just installed.
once = $(eval $1 := $$(shell $2))$($1)
# LAPACKE is a package of its own on Debian, and part of OpenBLAS on conda-forge.
PACKAGES = glib-2.0 zlib libxxhash openblas $$(pkg-config --exists lapacke && echo lapacke) \
    $$(pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,pkg-config --cflags $$(PACKAGES) | sed 's/-I/-isystem /g')
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,pkg-config --libs $$(PACKAGES))

CFLAGS ?= -O3 -g1
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wformat=2 -Wno-missing-field-initializers \
    $(if $(WERROR),-Werror)
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DWM_VERSION='"$(VERSION)"' -Ilib -Itools -Itests -fopenmp \
    -fno-math-errno -fno-trapping-math $(PACKAGE_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP
# lib/base/threads.c says why libgomp is static.
OPENMP_LIBS ?= -l:libgomp.a
LIBS = -Wl,--as-needed $(PACKAGE_LIBS) -lcsv $(OPENMP_LIBS) -pthread -ldl -lm
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
LIBRARY := $(BUILD)/libwaymark.a
LIBRARY_SOURCES := $(filter-out lib/kernel/cpu/%,$(wildcard lib/*/*.c lib/*/*/*.c lib/*/*/*/*.c))
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))

.PHONY: all clean
all: $(TOOLS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) -c -o $@ $<

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(call objects,$(wildcard tools/common/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK)

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
