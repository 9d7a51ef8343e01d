# Included last by every recipe. make cannot name a file that holds spaces or shell characters, so
# `enter` links the user's files into OUT under plain names, and makes the recipe again in there.
INPUTS := DATA TRAIN VALID TEST VENUES FRIENDS FOLLOWS

# As typed, and through the environment, so that neither make nor a shell interprets them.
$(foreach name,OUT $(INPUTS),$(eval override $(name) := $$(value $(name))))
export OUT RECIPE $(INPUTS)

MAKEFLAGS += --no-builtin-rules --no-print-directory

ifdef PHASE

COMMON := .state/pipelines/common
include $(COMMON)/variants.mk $(COMMON)/stages.mk $(COMMON)/experiment.mk

else

.PHONY: enter $(MAKECMDGOALS)
enter:
	+@MAKE='$(MAKE)' bash "$$(dirname -- "$$RECIPE")/common/enter" '$(INPUTS)' $(MAKECMDGOALS)

$(MAKECMDGOALS): enter
	@:

endif
