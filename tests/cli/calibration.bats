#!/usr/bin/env bats
# Scores are probabilities that hold, and calibrating them changes nothing else.
load common
load models

export OMP_NUM_THREADS=1
IN=$BATS_FILE_TMPDIR

# trips OPTION...: each user's day is a trip. The splits take turns, so test trips precede others.
trips() {
    mksample checkins -q "$@" | awk -F, -v OFS=, '
        NR == 1 { print $0, "trip", "split"; next }
        !((trip = $1 substr($3, 1, 10)) in turn) { turn[trip] = count++ % 5 }
        { print $0, trip, (turn[trip] < 2 ? "train" : turn[trip] < 4 ? "valid" : "test") }'
}

# The error needs thousands of queries: with 1,000, chance alone makes it 0.03.
setup_file() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins -q --events 50000 --users 100 --venues 2000 -o large.csv
    segment -q --split 50,20,30 -o large.mp large.csv
    trips --events 1500 --venues 60 >trips.csv
    mksample cascades -q --events 800 --users 60 -o cascades.csv
}

terms() {
    fields "$1" | grep '^calibration/terms '
}

error_of() {
    rank -q --top 1 "$@" | evalk -q --json | figure calibration-error
}

# scores OPTION...: each answer of model.mp as "query answer score".
scores() {
    rank -q --format tsv --min-visitors 0 "$@" data.mp model.mp | awk -F'\t' '
        NR == 1 { while ($++rank != "rank"); }
        NR > 1 { print $1, $(rank + 1), $(rank + 2) }'
}

# among WHOLE PART: each line of the part is in the whole.
among() {
    [[ $(wc -l <"$2") -gt 10 ]]
    awk 'NR == FNR { whole[$0]; next } !($0 in whole) { print; exit 1 }' "$1" "$2"
}

@test "the error on test is small, with or without a validation split" {
    accuracy_only
    segment -q --split 70,0,30 -o no-valid.mp "$IN/large.csv"
    for data in "$IN/large.mp" no-valid.mp; do
        for model in bayes markov; do
            seqtrain -q --model $model -o model.mp "$data"
            holds "$(error_of "$data" model.mp) <= 0.05"
        done
    done
    mkgraph -q "$IN/large.mp" | dgi-embed -q --dim 8 --epochs 2 |
        seqtrain -q --model gtul --dim 16 --epochs 3 --rate 0.01 -o gtul.mp
    holds "$(error_of "$IN/large.mp" gtul.mp) <= 0.05"
}

@test "calibration changes scores and no rank, and one validation trip changes neither" {
    trips --events 10000 >plenty.csv
    awk -F, '$NF != "valid" || !kept++' plenty.csv >scarce.csv
    train scarce.csv bayes link --protocol frozen
    mv model.mp raw.mp
    train plenty.csv bayes link --protocol frozen
    [[ $(terms raw.mp) != "$(terms model.mp)" ]]
    PYTHONPATH=$ROOT/formats python3 -B -c '
import waymark
assert list(waymark.read("raw.mp")[0].fields["calibration/terms"]) == [0] * 5'
    cmp <(rank -q --format trec data.mp raw.mp) <(rank -q --format trec data.mp model.mp)
    holds "$(error_of data.mp model.mp) < $(error_of data.mp raw.mp) - 0.1"
}

@test "scores fall, sum to at most 1, and are the same whatever else is asked" {
    for entry in gtul:link bayes:link blend:link clsr:next cf-adnn:next markov:next popular:next \
        blend:next cf-adnn:set blend:set stt:next; do
        echo "$entry"
        [[ $entry == stt* ]] && table=cascades.csv || table=trips.csv
        train "$IN/$table" "${entry%:*}" "${entry#*:}"
        terms model.mp
        scores --top 1000 >whole
        awk '$1 == query && $3 > last || (sum[$1] += $3) > 1.00001 { print; exit 1 }
             { query = $1; last = $3 }' whole
        scores --top 2 --shard 2/3 >part
        among whole part
        if [[ $entry == c*:next || $entry == markov* ]]; then
            scores --top 2 --exclude-seen >part
            among whole part
        fi
    done
}

@test "a ranking, which knows the truths, has the scores of a table, which does not" {
    for model in gtul bayes; do
        train "$IN/trips.csv" $model link
        scores --top 10 >table
        rank -q --top 10 -o ranking.mp data.mp model.mp
        PYTHONPATH=$ROOT/formats python3 -B -c '
import math, waymark
ranked = [s for page in waymark.read("ranking.mp")[0].pages for s in page.get("answers.weight", [])]
listed = [float(line.split()[2]) for line in open("table")]
assert len(ranked) == len(listed) > 100
assert all(math.isclose(a, b, rel_tol=1e-5) for a, b in zip(ranked, listed))'
    done
}

@test "those whom --unknown 0.7 names are right that often" {
    seqtrain -q --model bayes -o model.mp "$IN/large.mp"
    rank -q --unknown 0.7 --top 1 "$IN/large.mp" model.mp | awk -F'\t' '
        NR > 1 && $5 != "nobody known" { named++; right += $5 == $2; claimed += $6 }
        END { gap = (right - claimed) / named
              print named, right, gap
              exit !(named > NR / 4 && right > 0.7 * named && gap ^ 2 < 0.05 ^ 2) }'
}

@test "a refit has the calibration of the model that validation saw" {
    for entry in bayes:link markov:next gtul:link blend:next; do
        train "$IN/trips.csv" "${entry%:*}" "${entry#*:}"
        terms model.mp >plain
        train "$IN/trips.csv" "${entry%:*}" "${entry#*:}" --refit
        terms model.mp | diff plain -
    done
}

@test "test events that precede validation events do not touch it" {
    awk -F, -v OFS=, 'NR == 2 { split($0, first) }
        $NF == "test" { for (i = 2; i <= 6; i++) if (i != 3) $i = first[i] }
        { print }' "$IN/trips.csv" >changed.csv
    for protocol in replay frozen; do
        train "$IN/trips.csv" markov next --protocol $protocol
        terms model.mp >original
        train changed.csv markov next --protocol $protocol
        terms model.mp | diff original -
    done
}

@test "training says that it calibrated, and repeats no note for it" {
    cut -d, -f1,2 "$IN/trips.csv" | segment -q |
        seqtrain --model clsr --dim 8 --epochs 1 -o model.mp 2>log
    grep "calibrated the scores on" log
    [[ $(grep -c "has no times" log) == 1 ]]
}
