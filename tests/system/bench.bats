# The benchmarks work, on inputs too small to say anything about speed.
load ../cli/common

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    export THREADS=1 WAYMARK_DATA="$PWD/public data"
    mkdir "$WAYMARK_DATA"
    mksample checkins --events 500 | gzip >"$WAYMARK_DATA/nyc-trips.csv.gz"
    cp "$WAYMARK_DATA"/{nyc-trips,gowalla-109}.csv.gz
    mksample cascades --events 500 | gzip >"$WAYMARK_DATA/twitter.csv.gz"
}

# cell ROW_PATTERN COLUMN: from the table in $output.
cell() {
    grep -E "^\| $1 \|" <<<"$output" | cut -d'|' -f$(($2 + 1)) | xargs
}

@test "speed runs every row, and divides the peer's time by ours" {
    cat >peer <<'END'
echo "$@" >>calls
echo '{"mrr": 0.25, "epoch_seconds": 50, "dgi_seconds": 60, "mf_seconds": 70, "seconds": 80}'
END
    PEER="sh peer {}" BLEND_PEER="sh peer {}" PYTHON="sh peer" EVENTS=500 EPOCHS=1 \
        run -0 "$ROOT/tests/bench/speed"
    [[ $(grep -cE '(\| [0-9.]+x ){3}(\| [0-9]+ ){2}\|' <<<"$output") == 14 ]]
    holds "($(cell dgi-embed 5 | tr -d x) - 60 / $(cell dgi-embed 3))^2 < 0.01"
    [[ $(cell clsr-whole 11) == 0.2500 ]]
    grep -qx "cfadnn $WAYMARK_DATA/nyc-trips.csv.gz --threads 1 --device cpu --epochs 1" calls
}

@test "accuracy gives the mean over seeds of what the pipe gives" {
    SEEDS="1 2" run -0 "$ROOT/tests/bench/accuracy" 'twitter/s*'
    [[ $(grep -c '^| twitter' <<<"$output") == 1 ]]
    sum=$(for seed in 1 2; do
        segment --split-by time "$WAYMARK_DATA/twitter.csv.gz" | mkgraph |
            seqtrain --threads 1 --model stt --protocol frozen --seed $seed | rank |
            evalk --json | figure mrr
    done | paste -sd+)
    holds "($(cell twitter 5 | cut -d' ' -f2) - ($sum) / 2)^2 < 1e-6"
    [[ $(cell twitter 8) == frozen ]]
}

@test "accuracy's forecasts are those of the default pipe" {
    SEEDS=1 run -0 "$ROOT/tests/bench/accuracy" forecast-nyc-trips/markov
    mrr=$(segment "$WAYMARK_DATA/nyc-trips.csv.gz" | seqtrain --model markov | rank | evalk --json |
        figure mrr)
    holds "($(cell forecast-nyc-trips 5 | cut -d' ' -f2) - $mrr)^2 < 1e-6"
    [[ $(cell forecast-nyc-trips 8) == replay && $(cell forecast-nyc-trips 9) == 0 ]]
}

@test "scale runs every stage, and shows growth from one size to the next" {
    SIZES=1k run -0 "$ROOT/tests/bench/scale" 'c*-1k'
    [[ $(grep -cE '^\| c[a-z]+ [^|]+ \| [0-9.]+ / [0-9]+ / [0-9.k]+ \|' <<<"$output") == 59 ]]

    SIZES="1k 2k" SHAPE_SIZE=1k STAGES=rank/next/markov run -0 "$ROOT/tests/bench/scale" \
        'checkins-*' twitter hub long-cascade
    [[ $(grep -c '^| c.* rank/next/markov' <<<"$output") == 3 && $output != *segment* ]]
    [[ $output == *"| 1k | 2k |"*"| hub |"*"| long-cascade | twitter |"* ]]
    [[ $(cell "checkins rank/next/markov" 4) =~ ^[0-9.]+\ /\ [0-9.]+$ ]]
}

@test "scale copes with pairs, whose trips have one event" {
    SHAPE_SIZE=1k SHORT=0 STAGES='rank/* format/csv evalk' run -0 "$ROOT/tests/bench/scale" pairs
    [[ $(grep -cE '^\| checkins [^|]+ \| [0-9.]+ / [0-9]+ / [0-9.k]+ \|' <<<"$output") == 14 ]]
}

@test "crowding sets crowded runs against spacious ones" {
    THREADS=2 JOBS=2 EVENTS=500 run -0 "$ROOT/tests/bench/crowding" clsr
    [[ $(cell clsr 3) == *[0-9]x && $(cell clsr 5) == *[0-9]x ]]
}
