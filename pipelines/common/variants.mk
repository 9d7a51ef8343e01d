# A variant is a model with options of its own. Its name extends its parent's after a dot, and the
# variable TOOL.VARIANT holds what it adds: `mkgraph.gtul.spatial = --edges spatial`.
comma := ,

# $(call lineage,gtul.a.b) is gtul gtul.a gtul.a.b
lineage = $(if $(suffix $1),$(call lineage,$(basename $1))) $1
model_of = $(firstword $(call lineage,$1))

# $(call options,TOOL,VARIANT), from the general to the particular; a tool obeys the last.
options = $(protocol.$1) $($1) $(foreach each,$(call lineage,$2),$($1.$(each)))

# $(call owner,VARIANT,TOOLS) is the nearest in the lineage that adds options to one of the tools,
# after a dot. All that descend from it share the stage that those tools lead to.
owner = $(addprefix .,$(lastword $(foreach each,$(call lineage,$1), \
    $(foreach tool,$2,$(if $($(tool).$(each)),$(each))))))

# $(call variant,PARENT,LABEL,TOOL,OPTIONS) defines a variant, and gives its name.
variant = $(strip $(foreach name,$1.$(subst .,_,$(subst $(comma),_,$2)), \
    $(eval $3.$(name) := $$(strip $$4))$(name)))

# A range is [TOOL:]OPTION=VALUE/VALUE/..., and its tool is seqtrain unless it names one.
range_head = $(subst :, ,$(firstword $(subst =, ,$1)))
range_tool = $(if $(word 2,$(call range_head,$1)),$(firstword $(call range_head,$1)),seqtrain)
range_option = $(lastword $(call range_head,$1))
range_values = $(or $(subst /, ,$(word 2,$(subst =, ,$1))),$(error '$1' is not OPTION=VALUE/VALUE))

# $(call vary,PARENT,RANGE) gives a variant for each value.
vary = $(foreach option,$(call range_option,$2),$(foreach value,$(call range_values,$2), \
    $(call variant,$1,$(option)-$(value),$(call range_tool,$2),--$(option) $(value))))

# $(call grid,PARENTS,RANGES) gives a variant for each combination of values.
rest = $(wordlist 2,$(words $1),$1)
grid = $(if $(strip $2),$(call grid,$(foreach parent,$1,$(call vary,$(parent),$(firstword $2))), \
    $(call rest,$2)),$1)
