# Where will this user go next? See waymark-pipelines(7).
RECIPE := $(MAKEFILE_LIST)

TASK := next
MODELS ?= blend clsr cf-adnn markov popular

include $(subst $() ,\ ,$(subst next.mk,common/main.mk,$(RECIPE)))
