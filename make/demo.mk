# `make demo` links the trips of a synthetic check-in log to their users.
.PHONY: demo
demo: export PATH := $(abspath $(BUILD))/bin:$(PATH)
demo: private SHELL := bash
demo: private .SHELLFLAGS := -o pipefail -c
demo: $(TOOLS)
	mksample checkins --events 20000 | segment | mkgraph | dgi-embed | \
	    seqtrain --model gtul --epochs 8 | rank | evalk
