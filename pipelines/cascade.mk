# Who passes this message on next? See waymark-pipelines(7).
RECIPE := $(MAKEFILE_LIST)

TASK := next
MODELS ?= blend stt markov popular
CUTOFFS ?= 10,50,100

include $(subst $() ,\ ,$(subst cascade.mk,common/main.mk,$(RECIPE)))
