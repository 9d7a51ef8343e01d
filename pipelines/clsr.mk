# CLSR's experiments: unvisited venues for each user, on a random 70/10/20 split of a filtered log.
# For Gowalla the paper raises the bar for venues, as segment='--min-item 15' does.
RECIPE := $(MAKEFILE_LIST)

TASK := set
CUTOFFS ?= 5,10,20
protocol.segment ?= --min-user 10 --min-item 10 --min-distinct 5 --split-by random
protocol.seqtrain ?= --protocol frozen
MODELS ?= clsr clsr.paper clsr.static clsr.dynamic clsr.first-order clsr.no-attention popular

seqtrain.clsr.paper := --towers 128,64,32,16 --loss bce --rate 0.001
seqtrain.clsr.static := --parts static
seqtrain.clsr.dynamic := --parts dynamic
seqtrain.clsr.first-order := --attention first
seqtrain.clsr.no-attention := --attention none

STUDY.clsr ?= dim=16/64/128 towers=128/128,64,32/128,64,32,16

include $(subst $() ,\ ,$(subst clsr.mk,common/main.mk,$(RECIPE)))
