# `make dist` packs what `make install` installs, with the libraries that it needs and the check of
# a GPU. `make gpu-check` runs that check here.
DIST_NAME := waymark-$(VERSION)-linux-$(shell uname -m)
DIST_TREE := $(BUILD)/dist/$(DIST_NAME)

# The script tests the tree at whose top it stands.
GPU_CHECK := gpu-check tests/kernels

$(BUILD)/gpu-check: tests/gpu-check
	@install -D $< $@

emulated: $(GPU_CHECK:%=$(EMULATED)/%)

.PHONY: gpu-check dist
gpu-check: all $(GPU_CHECK:%=$(BUILD)/%)
	@$(BUILD)/gpu-check

dist: all $(if $(PLUGIN),$(GPU_CHECK:%=$(BUILD)/%))
	@rm -rf $(DIST_TREE)
	@$(MAKE) install DESTDIR= PREFIX=$(DIST_TREE)
	@$(if $(PLUGIN),cd $(BUILD) && cp --parents $(GPU_CHECK) dist/$(DIST_NAME),\
	    echo "There is no nvcc, so this archive cannot use a GPU.")
	@make/bundle-libraries $(DIST_TREE)
	@tar -C $(BUILD)/dist --sort=name --owner=0 --group=0 -czf $(BUILD)/$(DIST_NAME).tar.gz $(DIST_NAME)
	@echo "Wrote $(BUILD)/$(DIST_NAME).tar.gz"
