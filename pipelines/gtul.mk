# GTUL's experiments: trips of six hours, each kind of edge alone, and the training times.
# The paper samples about a hundred users, as segment='--sample-users 112' does.
RECIPE := $(MAKEFILE_LIST)

TASK := link
CUTOFFS ?= 1,5
protocol.segment ?= --default-split-by user
protocol.seqtrain ?= --protocol frozen
MODELS ?= gtul gtul.spatial gtul.visit gtul.frozen bayes

mkgraph.gtul.spatial := --edges spatial
mkgraph.gtul.visit := --edges visit
seqtrain.gtul.frozen := --freeze

STUDY.gtul ?= dgi-embed:dim=64/256 mkgraph:radius=100m/2km

include $(subst $() ,\ ,$(subst gtul.mk,common/main.mk,$(RECIPE)))
