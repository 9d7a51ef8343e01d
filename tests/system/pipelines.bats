load ../cli/common

# shellcheck disable=SC2016
DATA='Ann'\''s "log" $(shell touch ran) `touch ran`; 100% #1:*.csv' OUT='-runs/a $b & c: 5% [x]'

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    mksample checkins --quiet --events 2000 -o "$DATA"
}

# recipe NAME SETTING...: with networks cut down to size.
recipe() {
    make -f "$ROOT/pipelines/$1.mk" DATA="$DATA" OUT="$OUT" dgi-embed="--dim 8 --epochs 2" \
        cooc-mf="--dim 12" seqtrain.{blend,clsr,stt}="--epochs 1" \
        seqtrain.{gtul,cf-adnn}="--epochs 1 --dim 8" "${@:2}"
}

# made NAME SETTING...: the files that the recipe makes, but for the closing summaries. A failure
# heads the list, since $(...) in a test loses the status.
made() {
    { recipe "$@" || echo "make FAILED"; } |
        awk '$2 !~ /^(results|report|times)\./ { print $2 }' | LC_ALL=C sort | xargs
}

systems() {
    jq -r '[.systems[] | "\(.name)*\(.runs)"] | join(" ")' "./$OUT/results.json"
}

@test "an experiment shares its stages, logs each, and agrees with the plain pipe" {
    run -0 made link MODELS="bayes gtul" SEEDS="1 2" -j2
    [[ $output == "data.mp dgi.mp graph.mp $(echo {models,rankings/test}/{bayes,gtul}.{1,2}.mp)" ]]
    [[ $(systems) == "bayes*2 gtul*2" && ! -e ran && ! -e ./$OUT/ran ]]
    grep -q "epoch 1" "./$OUT/logs/models/gtul.2.mp.log"
    grep -qP '^gtul\t2\t[0-9.]+\t1.0\t' "./$OUT/times.tsv"
    grep -q gtul "./$OUT/report.html"
    [[ $(segment <"$DATA" | seqtrain --model bayes | rank | evalk --json | figure mrr) == \
        $(figure mrr <"./$OUT/results.json") ]]
}

@test "a second run does nothing, and a change reruns just what depends on it" {
    settings=(link MODELS="bayes gtul")
    recipe "${settings[@]}"
    touch -- "$DATA"
    recipe "${settings[@]}" segment="--window 1h" --dry-run
    run -0 recipe "${settings[@]}" THREADS=1 -j2
    [[ -z $output ]]

    settings+=(mkgraph="--neighbours 4")
    [[ $(made "${settings[@]}") == "dgi.mp graph.mp models/gtul.1.mp rankings/test/gtul.1.mp" ]]
    settings+=(rank.bayes="--top 10")
    [[ $(made "${settings[@]}") == rankings/test/bayes.1.mp ]]

    sed -i '$d' -- "$DATA"
    touch -d 2001-01-01 -- "$DATA"
    [[ $(made "${settings[@]}") == "data.mp dgi.mp graph.mp models/bayes.1.mp models/gtul.1.mp "* ]]
}

@test "a variant has its own stages only from where it differs" {
    run -0 made link MODELS="gtul gtul.near gtul.frozen" mkgraph.gtul.near="--edges spatial" \
        seqtrain.gtul.frozen=--freeze
    [[ $output == "data.mp dgi.gtul.near.mp dgi.mp graph.gtul.near.mp graph.mp models/"* ]]
    [[ $(systems) == "gtul*1 gtul.near*1 gtul.frozen*1" ]]
}

@test "shards give the figures of a whole ranking" {
    recipe link MODELS=bayes
    whole=$(figure mrr <"./$OUT/results.json")
    [[ $(made link MODELS=bayes SHARDS=3) == "$(echo rankings/test/bayes.1.{1,2,3}.mp)" ]]
    holds "($whole - $(figure mrr <"./$OUT/results.json"))^2 < 1e-12"
}

@test "a sweep chooses on validation, and only its choice meets the test split" {
    recipe link MODELS=gtul SEEDS="1 2" SWEEP.gtul="rate=1e-9/0.02 dgi-embed:dim=4/8"
    cat "./$OUT/sweeps/gtul.tsv"
    [[ $(wc -l <"./$OUT/sweeps/gtul.tsv") == 5 ]]
    [[ $(grep -cP '\t(protocol\toverlap|(frozen|replay)\t0)$' "./$OUT/sweeps/gtul.tsv") == 5 ]]
    best=$(tail -n +2 "./$OUT/sweeps/gtul.tsv" | sort -gr -k2 | awk 'NR == 1 { print $1 }')
    [[ $best == gtul.rate-0_02.dim-? && $(systems) == "$best*2" ]]
    [[ $(ls "./$OUT/rankings/test") == "$best.1.mp"$'\n'"$best.2.mp" ]]
}

@test "an interrupted run goes on from its checkpoint, to the same model" {
    settings=(link MODELS=gtul THREADS=1 seqtrain.gtul="--epochs 200 --patience 200 --dim 32")
    set -m
    recipe "${settings[@]}" 3>&- &
    set +m
    until grep -qs "epoch 2" "./$OUT/logs/models/gtul.1.mp.log"; do
        kill -0 $!
        sleep 0.01
    done
    kill -INT -- -$!
    while kill -0 -- -$! 2>/dev/null; do sleep 0.05; done
    [[ ! -e ./$OUT/models/gtul.1.mp ]]

    [[ $(made "${settings[@]}") == "models/gtul.1.mp rankings/test/gtul.1.mp" ]]
    [[ $(grep -c "epoch 1:" "./$OUT/logs/models/gtul.1.mp.log") == 1 ]]
    recipe "${settings[@]}" OUT=unbroken
    cmp {unbroken,"./$OUT"}/models/gtul.1.mp
}

@test "a failed stage fails the make, shows its message, and leaves no stale result" {
    recipe link MODELS=gtul
    run -2 recipe link MODELS=gtul mkgraph="--radius far"
    [[ $output == *"--radius takes"*"graph.mp failed; see "*logs/graph.mp.log* ]]
    [[ ! -e ./$OUT/graph.mp ]]
}

@test "jobs divide the threads between them" {
    mkdir bin
    # shellcheck disable=SC2016
    printf '#!/bin/sh\necho "threads: $OMP_NUM_THREADS"; exit 1\n' | tee bin/{segment,seqtrain}
    chmod +x bin/*
    WAYMARK_BIN=$PWD/bin OMP_NUM_THREADS=12 run -2 recipe link -j4
    [[ $output == *"threads: 3"* ]]
}

@test "a missing table, or a folder that holds other files, is refused" {
    run -2 recipe link DATA=missing.csv
    [[ $output == *"DATA=missing.csv is not a file"* ]]
    run -2 recipe link OUT=.
    [[ $output == *"holds other files"* ]]
}

@test "the other three questions run with all their models" {
    recipe next
    [[ $(systems) == "blend*1 clsr*1 cf-adnn*1 markov*1 popular*1" ]]
    recipe set
    [[ $(systems) == "blend*1 clsr*1 cf-adnn*1 popular*1" ]]
    mksample cascades --events 2000 -o "$DATA"
    recipe cascade
    [[ $(systems) == "blend*1 stt*1 markov*1 popular*1" ]]
}

@test "the audit shows linking fall towards chance as places grow coarser" {
    recipe audit MODELS=bayes GRIDS="exact 1000km" TIMES="exact 1d"
    cat "./$OUT/audit.tsv"
    [[ $(wc -l <"./$OUT/audit.tsv") == 5 ]]
    [[ $(grep -cP '\t(protocol\toverlap|(frozen|replay)\t[01]\.\d{4})$' "./$OUT/audit.tsv") == 5 ]]
    read -r exact chance < <(grep -P '^bayes\texact\texact\t' "./$OUT/audit.tsv" | cut -f5,6)
    coarse=$(grep -P '^bayes\t1000km\t1d\t' "./$OUT/audit.tsv" | cut -f5)
    holds "$exact > $coarse && $exact > 3 * $chance && $chance > 0"
}

@test "the papers' recipes name their splits, yield to the user's, and the others forecast" {
    # splits_as RECIPE OPTION...: given `own` for segment, it makes the dataset of those options.
    splits_as() {
        recipe "$1" MODELS=popular segment="${own:-}" data.mp
        segment "${@:2}" <"$DATA" | cmp - "./$OUT/data.mp"
    }
    for name in link next set; do
        splits_as $name --split-by cutoff
    done
    for name in gtul cf-adnn; do
        splits_as $name --split-by user
    done
    recipe audit MODELS=bayes GRIDS=exact TIMES=exact
    segment --split-by user <"$DATA" | cmp - "./$OUT/data.mp"
    grep -P '\tfrozen\t' "./$OUT/audit.tsv"

    own="--split-at 2022-09-01,2022-10-01" splits_as gtul --split-at 2022-09-01,2022-10-01
    sed -i '1s/$/,split/; 2,1000s/$/,train/; 1001,$s/$/,test/' -- "$DATA"
    splits_as gtul
}

@test "each paper's recipe runs its ablations and its study, which all differ" {
    # all_differ RECIPE COUNT SETTING...
    all_differ() {
        OUT=$1
        recipe "$1" "${@:3}" results.tsv
        [[ $(tail -n +2 "$OUT/results.tsv" | wc -l) == "$2" ]]
        [[ $(cksum "$OUT"/models/* | cut -d' ' -f1 | sort -u | wc -l) == "$2" ]]
        [[ $(grep -cP '\tfrozen\t[^\t]*$' "$OUT/results.tsv") == "$2" ]]
    }
    mksample checkins --events 800 -o "$DATA"
    all_differ gtul 9
    all_differ clsr 13
    all_differ cf-adnn 14
    mksample cascades --events 400 --links follows.csv -o "$DATA"
    all_differ stt 26 FOLLOWS=follows.csv
}
