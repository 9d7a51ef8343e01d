# Whose trip is this? See waymark-pipelines(7).
RECIPE := $(MAKEFILE_LIST)

TASK := link
MODELS ?= blend gtul bayes

include $(subst $() ,\ ,$(subst link.mk,common/main.mk,$(RECIPE)))
