# What an experiment makes: first a choice for each sweep, then the comparison and its report.
CUTOFFS ?= 1,5,10
CHOOSE_BY ?= mrr
GOAL ?= report.html results.txt results.json

.DEFAULT_GOAL := all
.PHONY: all sweeps
all: $(GOAL)
	@:

sweeps: $(foreach run,$(MODELS),$(if $(SWEEP.$(run)),sweeps/$(run).tsv))
	@:

# Each point of a sweep is trained with the first seed and scored on validation data alone.
validated = $(call stage,sweeps/points/$1.tsv,evalk,-k $(CUTOFFS) --format tsv, \
    $(call ranked,$1,$(firstword $(SEEDS)),valid))
sweep = $(call summary,sweeps/$1.tsv,sweep.awk,measure=$(CHOOSE_BY) $2,$2)
$(foreach run,$(MODELS),$(if $(SWEEP.$(run)),$(call sweep,$(run), \
    $(foreach point,$(call grid,$(run),$(SWEEP.$(run))),$(call validated,$(point))))))

# The best point, whose name follows the four headings of the sweep's table, stands in for its model.
chosen = $(or $(if $(SWEEP.$1),$(word 5,$(file <sweeps/$1.tsv))),$1)

# A study varies one option at a time, and reports every value.
RUNS := $(foreach run,$(MODELS),$(foreach best,$(call chosen,$(run)), \
    $(best) $(foreach range,$(STUDY.$(run)),$(call vary,$(best),$(range)))))

RANKINGS := $(call rankings,$(RUNS))
TRAINED := $(foreach run,$(RUNS),$(foreach seed,$(SEEDS),$(call trained,$(run),$(seed))))
SOURCES := $(sort $(foreach run,$(RUNS),$(call sources,$(run))))

$(call summary,times.tsv,times.awk,$(TRAINED:%=logs/%.log),$(TRAINED))

table = $(call stage,results.$1,evalk,-k $(CUTOFFS) $2 $(call options,evalk),$(RANKINGS))
RESULTS := $(call table,txt) $(call table,json,--json) $(call table,tsv,--format tsv) \
    $(call table,md,--format markdown) $(call table,tex,--format latex)

REPORT := $(call stage,report.html,mkreport,-k $(CUTOFFS) --commands times.tsv \
    $(call options,mkreport),$(SOURCES) $(TRAINED) $(RANKINGS))
$(REPORT): times.tsv
