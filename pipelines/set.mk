# Which venues will this user like? See waymark-pipelines(7).
RECIPE := $(MAKEFILE_LIST)

TASK := set
MODELS ?= blend clsr cf-adnn popular

include $(subst $() ,\ ,$(subst set.mk,common/main.mk,$(RECIPE)))
