# `make install` and `make uninstall`, with PREFIX and DESTDIR. The installed tree can be moved.
PREFIX ?= /usr/local
unexport PREFIX # conda's pkg-config would look for the libraries there

# Through the environment, so that any character may stand in the path.
install uninstall: export INSTALL_ROOT = $(DESTDIR)$(PREFIX)

PAGES = $(wildcard man/*.[157])
page_place = man$(subst .,,$(suffix $1))/$(notdir $1)
COMPLETIONS := share/bash-completion/completions
SHARED_FILES = $(wildcard pipelines/*.* pipelines/*/* formats/*.*)

# $(call for_installed,ACTION) calls ACTION with each file and its place under the prefix.
define for_installed
$(foreach file,$(TOOLS) $(PLUGIN),$(call $1,$(file),$(file:$(BUILD)/%=%)))
$(foreach file,$(PAGES),$(call $1,$(file),share/man/$(call page_place,$(file))))
$(foreach file,$(SHARED_FILES),$(call $1,$(file),share/waymark/$(file)))
$(foreach tool,$(notdir $(TOOLS)),$(call $1,tools/completion.bash,$(COMPLETIONS)/$(tool)))
endef

define copy_file
@install -D -m $$(test -x $1 && echo 755 || echo 644) $1 "$$INSTALL_ROOT/$2"

endef

define remove_file
@rm -f "$$INSTALL_ROOT/$2"

endef

.PHONY: install uninstall
install: all
	$(call for_installed,copy_file)
	@echo "Installed in $$INSTALL_ROOT/"

uninstall:
	$(call for_installed,remove_file)
	@for folder in "$$INSTALL_ROOT/lib/waymark" "$$INSTALL_ROOT/share/waymark"; do \
	    test ! -d "$$folder" || find "$$folder" -type d -empty -delete; done
