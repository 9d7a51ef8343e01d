#!/usr/bin/env bats
# No model learns from held-out events, and no query sees its answer or what came after it.
load common
load models

CHECKIN_MODELS=(gtul:link bayes:link blend:link clsr:next cf-adnn:next markov:next popular:next
    blend:next clsr:set cf-adnn:set blend:set)
CASCADE_MODELS=(stt:next markov:next popular:next blend:next)

# Check-ins with a trip for each user and day, the last three tenths held out; cascades likewise.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins --events 1200 | awk -F, -v OFS=, '
        NR == 1 { print $0, "trip", "split"; next }
        { print $0, $1 substr($3, 1, 10), (NR <= 840 ? "train" : NR <= 960 ? "valid" : "test") }' \
        >checkins.csv
    mksample cascades --events 1200 | awk -F, -v OFS=, '
        NR == 1 { print $1, $2, $3, "split"; next }
        !($1 in turn) { turn[$1] = cascades++ % 5 }
        { print $1, $2, $3, (turn[$1] < 3 ? "train" : turn[$1] < 4 ? "valid" : "test") }' \
        >cascades.csv
}

# rotate TABLE COLUMNS CONDITION: each row that meets it takes those columns from the next such row.
rotate() {
    awk -F, -v OFS=, -v columns="$2" '
        NR == FNR { if (FNR > 1 && ('"$3"')) chosen[count++] = $0; next }
        FNR > 1 && ('"$3"') {
            split(chosen[++seen % count], other, ",")
            for (i = split(columns, column, " "); i > 0; i--) $column[i] = other[column[i]]
        }
        { print }' "$1" "$1"
}

# The same answers with the same scores, which may differ in rounding as batches differ.
same_answers() {
    [[ $(wc -l <"$1") -gt 20 && $(wc -l <"$1") == $(wc -l <"$2") ]]
    paste "$1" "$2" | awk -F'\t' '
        { half = NF / 2; for (i = 1; i < half; i++) if ($i != $(i + half)) wrong++ }
        ($half - $NF) ^ 2 > (1e-4 * $half) ^ 2 { wrong++ }
        wrong { print; exit 1 }'
}

# answers TABLE COLUMNS [OPTION...]: those columns of model.mp's answers on the table.
answers() {
    segment -q "$1" | rank -q --format tsv --top 3 --min-visitors 0 --offer-homes "${@:3}" model.mp - |
        tail -n +2 | cut -f "$2"
}

weights_ignore_test_items() {
    local table=$BATS_FILE_TMPDIR/$1 columns=$2 entry
    # shellcheck disable=SC2016
    rotate "$table" "$columns" '$NF == "test"' >shuffled.csv
    run -1 cmp -s "$table" shuffled.csv
    for entry in "${@:3}"; do
        echo "$entry"
        train "$table" "${entry%:*}" "${entry#*:}"
        fields model.mp >original
        train shuffled.csv "${entry%:*}" "${entry#*:}"
        fields model.mp | diff original -
    done
}

@test "shuffling the venues of test check-ins changes no weight" {
    weights_ignore_test_items checkins.csv "2 4 5 6" "${CHECKIN_MODELS[@]}"
}

@test "shuffling the users of test cascades changes no weight" {
    weights_ignore_test_items cascades.csv 2 "${CASCADE_MODELS[@]}"
}

# Rows past each actor's Nth test event are changed; the queries up to the first of them may not.
# That is so when frozen, and for the networks always. visibility.bats tests the rules of replay.
queries_ignore_later_events() {
    local table=$BATS_FILE_TMPDIR/$1 columns=$2 entry
    awk -F, -v OFS=, '{ print $0, (NR == 1 ? "turn" : $NF == "test" ? ++turn[$1] : 0) }' \
        "$table" >numbered.csv
    # shellcheck disable=SC2016
    rotate numbered.csv "$columns" '$NF >= 5' >changed.csv
    awk -F, '$NF == 5 { print $1 "\t" count[$1] + 1 } { count[$1]++ }' numbered.csv >limits
    for entry in "${@:3}"; do
        echo "$entry"
        # shellcheck disable=SC2086
        train numbered.csv $entry
        for name in numbered changed; do
            answers $name.csv 2-6 >$name.all
            awk -F'\t' 'NR == FNR { limit[$1] = $2; next } $2 <= limit[$1]' limits $name.all >$name
        done
        same_answers numbered changed
        [[ $entry == popular* ]] || run -1 cmp -s numbered.all changed.all
    done
}

@test "changing a check-in changes no answer up to and for it" {
    queries_ignore_later_events checkins.csv "2 4 5 6" {clsr,cf-adnn}" next" \
        "cf-adnn next --known-time" {markov,popular,blend}" next --protocol frozen" \
        "blend next --protocol frozen --known-time"
}

@test "changing a repost changes no answer up to and for it" {
    queries_ignore_later_events cascades.csv 2 "stt next"{," --encoder gru"} \
        {markov,popular,blend}" next --protocol frozen"
}

@test "a next query sees its own time only under --known-time" {
    for model in clsr cf-adnn markov blend; do
        train "$BATS_FILE_TMPDIR/checkins.csv" $model next
        for hour in 03 15; do
            awk -F, -v OFS=, -v hour=$hour '{ print } NR > 1 { last[$1] = $0 } END {
                for (user in last) { $0 = last[user]; $3 = "2035-01-01T" hour ":00:00Z"; print } }' \
                "$BATS_FILE_TMPDIR/checkins.csv" >later.csv
            answers later.csv 2-6 --queries last >at$hour
        done
        same_answers at03 at15
    done
}

@test "a set query sees no test event and, when frozen, no validation event" {
    # shellcheck disable=SC2016
    rotate "$BATS_FILE_TMPDIR/checkins.csv" "2 4 5 6" '$NF != "train"' >frozen.csv
    # shellcheck disable=SC2016
    rotate "$BATS_FILE_TMPDIR/checkins.csv" "2 4 5 6" '$NF == "test"' >replay.csv
    for entry in {clsr,cf-adnn,blend}:{frozen,replay}; do
        train "$BATS_FILE_TMPDIR/checkins.csv" "${entry%:*}" set --protocol "${entry#*:}"
        answers "$BATS_FILE_TMPDIR/checkins.csv" 2-5 >before
        answers "${entry#*:}.csv" 2-5 >after
        same_answers before after
    done
}

@test "a link query does not see its user" {
    awk -F, -v OFS=, '$NF == "test" { $1 = "u" length($7) % 3 } { print }' \
        "$BATS_FILE_TMPDIR/checkins.csv" >relabelled.csv
    for model in gtul bayes blend; do
        train "$BATS_FILE_TMPDIR/checkins.csv" $model link
        answers "$BATS_FILE_TMPDIR/checkins.csv" 3-6 | sort >before
        answers relabelled.csv 3-6 | sort >after
        same_answers before after
    done
}

@test "evalk refuses a model's own training events" {
    train "$BATS_FILE_TMPDIR/checkins.csv" clsr next --refit
    rank -q -o refit.mp data.mp model.mp
    refuses 1 --allow-training-data evalk refit.mp
    evalk --allow-training-data --json refit.mp | figure mrr

    train "$BATS_FILE_TMPDIR/checkins.csv" clsr next
    rank -q data.mp model.mp | evalk --json | figure mrr
    cut -d, -f1-6 "$BATS_FILE_TMPDIR/checkins.csv" | segment -q --split-by random |
        rank -q -o anew.mp model.mp -
    refuses 1 --allow-training-data evalk anew.mp
}
