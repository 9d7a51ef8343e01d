# Fetches public check-in logs from their publishers into OUT. See waymark-pipelines(7).
# They are for research, and their publishers ask to be cited:
#   foursquare  Yang, Zhang, Zheng and Yu, IEEE TSMC 45(1), 2015; segment --layout tsmc
#   gowalla     Cho, Myers and Leskovec, KDD 2011; segment --layout snap
OUT ?= data
FOURSQUARE_URL ?= https://www-public.imtbs-tsp.eu/~zhang_da/pub/dataset_tsmc2014.zip
GOWALLA_URL ?= https://snap.stanford.edu/data

# As typed, and through the environment, so that any character may stand in them.
$(foreach name,OUT FOURSQUARE_URL GOWALLA_URL,$(eval override $(name) := $$(value $(name))))
export OUT FOURSQUARE_URL GOWALLA_URL

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

# $(call obtain,FILE,COMMAND) keeps the command's output, whole or not at all, unless FILE exists.
obtain = @mkdir -p -- "$$OUT"; cd -- "$$OUT"; test -e $1 && exit; echo "fetching $1"; \
    trap 'rm -f $1.part' EXIT; { $2; } >$1.part; mv $1.part $1
download = curl --fail --silent --show-error --location --retry 3

.PHONY: all foursquare gowalla
all: foursquare gowalla

foursquare:
	$(call obtain,foursquare.zip,$(download) "$$FOURSQUARE_URL"; unzip -tq foursquare.zip.part >&2)
	$(call obtain,foursquare-nyc.tsv,unzip -p foursquare.zip '*TSMC2014_NYC.txt')
	$(call obtain,foursquare-tokyo.tsv,unzip -p foursquare.zip '*TSMC2014_TKY.txt')

gowalla:
	$(call obtain,gowalla.tsv,$(download) "$$GOWALLA_URL/loc-gowalla_totalCheckins.txt.gz" | gzip -d)
	$(call obtain,gowalla-friends.tsv,printf 'user\tfriend\n'; \
	    $(download) "$$GOWALLA_URL/loc-gowalla_edges.txt.gz" | gzip -d)
