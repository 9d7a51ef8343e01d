# STT's experiments: the next user of cascades that are split 80/10/10 at random.
# The ablations of each kind of edge need FOLLOWS.
RECIPE := $(MAKEFILE_LIST)

TASK := next
CUTOFFS ?= 10,50,100
protocol.segment ?= --split 80,10,10 --split-by random
protocol.seqtrain ?= --protocol frozen
MODELS ?= stt stt.paper $(if $(FOLLOWS),stt.no-social stt.no-diffusion) stt.no-graph stt.no-time \
    stt.gru stt.no-fusion markov

seqtrain.stt.paper := --query time
mkgraph.stt.no-social := --edges diffusion
mkgraph.stt.no-diffusion := --edges social
seqtrain.stt.no-graph := --no-graph
seqtrain.stt.no-time := --no-time
seqtrain.stt.gru := --encoder gru
seqtrain.stt.no-fusion := --fusion sum

STUDY.stt ?= intervals=1/2/4/16 layers=1/3/4/5/6 heads=1/2/4/16 dim=16/32/128/256

include $(subst $() ,\ ,$(subst stt.mk,common/main.mk,$(RECIPE)))
