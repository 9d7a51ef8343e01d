# How well are trips linked to their users as places and times grow coarser? Ends in audit.tsv.
# A low figure does not prove a data set safe. See waymark-pipelines(7).
RECIPE := $(MAKEFILE_LIST)

TASK := link
# Every user has trips to learn from and trips to link, whenever they were active.
protocol.segment ?= --default-split-by user
protocol.seqtrain ?= --protocol frozen
MODELS ?= blend
GRIDS ?= exact 100m 500m 2km 10km
TIMES ?= exact 1h 1d
GOAL := audit.tsv

include $(subst $() ,\ ,$(subst audit.mk,common/main.mk,$(RECIPE)))

ifdef PHASE

# $(call coarse,MODEL,GRID,TIME) defines the variant, and gives its name.
coarse = $(call variant,$1,$2-$3,segment,$(addprefix --grid ,$(filter-out exact,$2)) \
    $(addprefix --round-time ,$(filter-out exact,$3)))
audited = $(call stage,audit/$1.tsv,evalk,-k 1$(comma)5 --format tsv,$(call rankings,$1))

ROWS := $(foreach model,$(MODELS),$(foreach grid,$(GRIDS),$(foreach time,$(TIMES), \
    model=$(model) grid=$(grid) time=$(time) \
    $(call audited,$(call coarse,$(model),$(grid),$(time))))))

$(call summary,audit.tsv,audit.awk,$(ROWS),$(filter audit/%,$(ROWS)))

endif
