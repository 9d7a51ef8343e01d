# The graph of stages. Each function defines the rules for a file and for all that it is made from,
# and gives the file's name.
SEEDS ?= 1
RUN ?= local
SHARDS ?= $(if $(filter slurm,$(RUN)),4,1)
DEVICE ?= $(if $(GPUS),cuda)

CPUS ?= 4
MEMORY ?= 8G
TIME_LIMIT ?= 4:00:00
NOTICE ?= 120

$(if $(filter local slurm,$(RUN)),,$(error RUN is local or slurm, not '$(RUN)'))

USES.gtul ?= dgi
USES.cf-adnn ?= cooc
USES.stt ?= graph

.PHONY: FORCE

# A file is out of date also when the command that last made it differs from today's.
differs = $(subst x$1,,x$2)$(subst x$2,,x$1)
if_changed = $(if $(call differs,$(strip $(file <.state/$1.command)),$(COMMAND.$1)),FORCE)

# $(call request,NAME,TOOL): NAME.TOOL if it is set, and otherwise NAME.
request = $(if $(filter undefined,$(origin $1.$2)),$($1),$($1.$2))
computes = $(filter cooc-mf dgi-embed seqtrain rank,$1)
slurm_flags = --cpus-per-task=$(call request,CPUS,$1) --mem=$(call request,MEMORY,$1) \
    --time=$(call request,TIME_LIMIT,$1) \
    $(if $(call computes,$1),$(addprefix --gres=gpu:,$(GPUS))) \
    $(if $(filter seqtrain,$1),--signal=B:USR1@$(NOTICE)) $(call request,SBATCH,$1)

define stage_rule
COMMAND.$1 := $$(strip $$3)
$1: export COMMAND = $$(COMMAND.$1)
$1: $4 $$(call if_changed,$1)
	@bash $(COMMON)/stage $$@ $$(filter-out FORCE,$$^) -- \
	    $(if $(and $2,$(filter slurm,$(RUN))),$$(call slurm_flags,$2))
endef

# $(call rule,FILE,TOOL,COMMAND,INPUTS); with no TOOL it is never submitted as a job.
rule = $(if $(COMMAND.$1),,$(eval $(stage_rule)))

# $(call stage,FILE,TOOL,OPTIONS,INPUTS)
stage = $(call rule,$1,$2,$2 $3 $(if $(call computes,$2),$(DEVICE:%=--device %)) -o $1 $4,$4)$1

# $(call summary,FILE,AWK_SCRIPT,ARGUMENTS,INPUTS)
summary = $(call rule,$1,,awk -f $(COMMON)/$2 $3 >$1.part && mv $1.part $1,$4)

# The tables' checksum ends segment's command, as a comment: their dates do not matter.
TABLES := $(foreach table,$(sort $(wildcard input/*)), \
    $(if $(filter input/data,$(table)),,--$(notdir $(table))) $(table))
HASH := \#
CHECKSUM := $(HASH) $(firstword $(shell b2sum input/* | b2sum -l 64))

data = $(foreach file,data$(call owner,$1,segment).mp, \
    $(call rule,$(file),segment,segment $(call options,segment,$1) -o $(file) $(TABLES) \
    $(CHECKSUM))$(file))

# $(call derived,STEM,TOOLS_UP_TO_THIS_ONE,VARIANT,INPUTS)
derived = $(call stage,$1$(call owner,$3,$2).mp,$(lastword $2),$(call options,$(lastword $2),$3),$4)
graph = $(call derived,graph,segment mkgraph,$1,$(call data,$1))
dgi = $(call derived,dgi,segment mkgraph dgi-embed,$1,$(call data,$1) $(call graph,$1))
cooc = $(call derived,cooc,segment cooc-mf,$1,$(call data,$1))

# $(call sources,VARIANT): what seqtrain reads.
sources = $(call data,$1) $(foreach used,$(foreach each,$(call lineage,$1),$(USES.$(each))), \
    $(call $(used),$1))

# $(call trained,VARIANT,SEED)
trained = $(call stage,models/$1.$2.mp,seqtrain,--model $(call model_of,$1) --task $(TASK) \
    --seed $2 $(call options,seqtrain,$1) --checkpoint .state/models/$1.$2.mp.checkpoint, \
    $(call sources,$1))

# $(call ranked,VARIANT,SEED,SPLIT): its shards.
SHARD_NUMBERS := $(shell seq $(SHARDS))
ranked = $(foreach shard,$(SHARD_NUMBERS), \
    $(call stage,rankings/$3/$1.$2$(if $(filter-out 1,$(SHARDS)),.$(shard)).mp,rank, \
    --name $1 --split $3 $(if $(filter-out 1,$(SHARDS)),--shard $(shard)/$(SHARDS)) \
    $(call options,rank,$1),$(call data,$1) $(call trained,$1,$2)))

# $(call rankings,VARIANTS): on the test split, with every seed.
rankings = $(foreach run,$1,$(foreach seed,$(SEEDS),$(call ranked,$(run),$(seed),test)))
