# The protocol in seqtrain's and rank's options, and what rank exports for other systems.
load common

export OMP_NUM_THREADS=1

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins -q --events 1500 -o log.csv
    segment -q -o data.mp log.csv
    cut -d, -f1,2 log.csv | segment -q -o bare.mp
    seqtrain -q --epochs 1 --candidates 20 -o blend.mp data.mp
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.{mp,csv} .
}

@test "the protocol is replay where there are times, and the model remembers it" {
    protocol() { seqtrain -q --model markov "$@" | rank -q | evalk --json | jq -er .protocol; }
    [[ $(protocol data.mp) == replay ]]
    [[ $(protocol --protocol frozen data.mp) == frozen ]]
    [[ $(protocol bare.mp) == frozen ]]
    seqtrain -q --model markov -o markov.mp data.mp
    rank bare.mp markov.mp 2>notes | evalk --allow-training-data --json |
        satisfies '.protocol == "frozen"'
    grep "no times to replay" notes
}

@test "a protocol that cannot be followed is refused" {
    refuses 2 "--protocol takes" seqtrain --protocol live data.mp
    refuses 2 "--protocol takes" rank --protocol live --format queries data.mp
    refuses 1 "needs a table with times" seqtrain --protocol replay bare.mp
    refuses 1 "needs a table with times" rank --protocol replay --format queries bare.mp
    refuses 2 "another protocol" rank --protocol frozen data.mp blend.mp
}

@test "--at needs a model that replays the log, or one that knows the time" {
    ask() { rank -q --at 2030-01-01 --format tsv data.mp model.mp; }
    seqtrain -q --model markov -o model.mp data.mp
    ask | column venue
    seqtrain -q --model markov --protocol frozen -o model.mp data.mp
    refuses 2 "--known-time" ask
    seqtrain -q --model clsr --dim 4 --epochs 1 -o model.mp data.mp
    refuses 2 "--known-time" ask
}

@test "--format features lists blend's candidates with their scores, truths and named features" {
    rank -q --format features -o features.tsv data.mp blend.mp
    rank -q --format feature-names -o names.tsv data.mp blend.mp
    [[ $(head -n 1 features.tsv | xargs) == \
        "query user venue truth score $(column feature <names.tsv | xargs)" ]]
    column group meaning <names.tsv | awk -F'\t' '$1 == "" || $2 == "" { exit 1 }'
    awk -F'\t' 'NR == 1 { width = NF; next } NF != width { exit 1 }
        { for (i = 4; i <= NF; i++) if ($i !~ /^[0-9]/) exit 1 }' features.tsv

    rank -q --format qrels -o qrels data.mp blend.mp
    column query venue truth <features.tsv | awk '
        NR == FNR { truth[$1, $3]; next }
        { wrong += $3 != (($1, $2) in truth); found += $3 }
        END { exit wrong || found < 20 }' qrels -
    rank -q --import features.tsv --name listed -o listed.mp data.mp
    rank -q data.mp blend.mp | evalk --json -k 1,5 - listed.mp |
        satisfies '.systems[1].difference | .["acc@1"] == 0 and .["acc@5"] == 0'
}

@test "a model has only the features that its table had the columns for" {
    rank -q --format feature-names data.mp blend.mp | column feature needs >all
    grep -w times all
    run -1 grep -w links all
    seqtrain -q --epochs 1 --examples 200 bare.mp | rank -q --format feature-names |
        column feature needs | diff - <(grep $'\t$' all)
}

@test "only blend has features to list" {
    seqtrain -q --model markov -o markov.mp data.mp
    for format in features feature-names; do
        refuses 2 "markov has no features" rank --format $format data.mp markov.mp
        refuses 1 "seqtrain makes one" rank --format $format data.mp
    done
    refuses 2 "--explain" rank --format features --explain data.mp blend.mp
}

@test "for set, exports, imports and all models agree on what is seen, under either protocol" {
    mpcat --format tsv data.mp | column user venue split >events
    for protocol in frozen replay; do
        awk -v protocol=$protocol '
            $3 == "train" || ($3 == "valid" && protocol == "replay") { seen[$1, $2] }
            $3 == "test" && !(($1, $2) in seen) { print $1, $2 }' events | sort -u >$protocol
        export=(rank -q --task set --protocol "$protocol" data.mp)
        "${export[@]}" --format queries -o queries.jsonl
        jq -r '"\(.user) \(.truth[])"' queries.jsonl | sort | diff $protocol -
        each_satisfies '.excluded == (.history | unique)' <queries.jsonl
        "${export[@]}" --format qrels | cut -d' ' -f1,3 | sort >truths
        jq -r '"\(.query) \(.truth[])"' queries.jsonl | sort | diff truths -

        for model in blend clsr; do
            seqtrain -q --model $model --task set --protocol $protocol --dim 8 --epochs 1 \
                -o model.mp data.mp
            rank -q -o $model-$protocol.mp data.mp model.mp
            rank -q --format qrels data.mp model.mp | cmp - <("${export[@]}" --format qrels)
        done
        rank -q --format csv --min-visitors 0 --offer-homes --top 1000 -o run.csv data.mp model.mp
        "${export[@]}" --import run.csv --name theirs -o theirs.mp
        evalk --json clsr-$protocol.mp theirs.mp blend-$protocol.mp | satisfies "
            .queries == $(wc -l <queries.jsonl) and all(.systems[]; .protocol == \"$protocol\") and
            (.systems[1].difference.mrr | fabs) < 1e-4 and .systems[2].difference.mrr != null"
    done
    run -1 cmp frozen replay
    run -1 evalk blend-frozen.mp blend-replay.mp
}

@test "a long cascade's answers are the same with its past folded into the mask" {
    mksample cascades -q --events 5000 --shape long-cascade -o long.csv
    # Only the longest one's end is asked about, and most of the others are over by then.
    awk -F, -v OFS=, 'NR == FNR { if (++n[$1] > n[longest]) longest = $1; next }
        FNR == 1 { print $1, $2, $3; next }
        $1 == longest { print "long", $2, 1700000000 + ++place; next }
        { print $1, $2, $3 }' long.csv long.csv >log.csv
    segment -q --split-at 1700002030,1700002040 -o data.mp log.csv
    for model in popular markov "blend --examples 300 --candidates 8"; do
        # shellcheck disable=SC2086
        seqtrain -q --model $model -o model.mp data.mp
        ask() { rank -q --format tsv --top 600 "$@" data.mp model.mp | tail -n +2; }
        ask --threads 1 >each
        [[ $(tail -n 1 each | cut -f3) -gt 2400 ]]
        ask --threads 2 | cmp - each
        for shard in 1 2 3; do ask --shard $shard/3; done | cmp - each
        ask --queries last >alone
        tail -n 600 each | cmp - alone
    done
}
