# `make setup` installs the Debian or Ubuntu packages that the goals beside it need, or, alone,
# those for building and testing. Where a name differs between releases, the first that exists wins.

# OpenBLAS's serial build gives wrong products when several threads call it.
BUILD_PACKAGES := gcc, libc6-dev, pkg-config, libglib2.0-dev, zlib1g-dev, libxxhash-dev, tzdata, \
    libcsv-dev, libmsgpack-c-dev | libmsgpack-dev, libopenblas-pthread-dev | libopenblas-openmp-dev, \
    liblapacke-dev
CHECK_PACKAGES := g++, git, libcmocka-dev, bats (>= 1.7), jq, time, curl, unzip, zip, patchelf, \
    gnuplot-nox | gnuplot, python3-venv, shellcheck, mandoc, clang, libomp-dev, \
    libclang-rt-dev | libclang-common-14-dev (<< 1:14.0.6), \
    clang-format-14 | clang-format, clang-tidy-14 | clang-tidy
SLURM_PACKAGES := slurmctld, slurmd, slurm-client, munge, iproute2

comma := ,
GOALS_BESIDE_SETUP := $(or $(filter-out setup,$(MAKECMDGOALS)),test)
for_goals = $(if $(filter $1,$(GOALS_BESIDE_SETUP)),$(comma) $2)
WANTED_PACKAGES := $(BUILD_PACKAGES)$(call for_goals,test% lint fuzz,$(CHECK_PACKAGES)) \
    $(call for_goals,bench accuracy situations scale,jq$(comma) time) \
    $(call for_goals,dist gpu-check,patchelf$(comma) libcmocka-dev$(comma) jq) \
    $(call for_goals,test-slurm,$(SLURM_PACKAGES))

.PHONY: setup FORCE
setup:
	@:

# make brings an included file up to date before all else, and then starts afresh. So the other
# goals, however parallel, find the packages in place.
DRY_RUN := $(findstring n,$(firstword -$(MAKEFLAGS)))
ifeq ($(filter setup,$(MAKECMDGOALS))$(MAKE_RESTARTS)$(DRY_RUN),setup)
include $(BUILD)/setup.done
$(BUILD)/setup.done: FORCE
	@make/install-packages '$(WANTED_PACKAGES)'
	@mkdir -p $(@D) && touch $@
endif
