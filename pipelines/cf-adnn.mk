# CF-ADNN's experiments: venues for each user, revisits allowed, scored on each user's last fifth.
RECIPE := $(MAKEFILE_LIST)

TASK := set
CUTOFFS ?= 5,10,20
protocol.segment ?= --default-split-by user
protocol.seqtrain ?= --protocol frozen
protocol.rank ?= --include-seen
MODELS ?= cf-adnn cf-adnn.paper cf-adnn.no-slots cf-adnn.long cf-adnn.short cf-adnn.covisit popular

seqtrain.cf-adnn.paper := --slots separate
seqtrain.cf-adnn.no-slots := --slots none
seqtrain.cf-adnn.long := --parts long
seqtrain.cf-adnn.short := --parts short
cooc-mf.cf-adnn.covisit := --matrices covisit

STUDY.cf-adnn ?= cooc-mf:dim=100/150/250/300 span=5/20/40

include $(subst $() ,\ ,$(subst cf-adnn.mk,common/main.mk,$(RECIPE)))
