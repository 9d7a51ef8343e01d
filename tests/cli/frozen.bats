# Streams that an earlier build wrote still open, and mean the same. See tests/frozen/freeze.
load common

FROZEN=$ROOT/tests/frozen

# ranks_the_same FROZEN_TABLE WHOLE_TABLE. Processors round differently, and near ties may then
# swap, so each frozen score must be today's both for that answer and at that rank.
ranks_the_same() {
    awk -F'\t' '
        function near(a, b) { return (a - b) ^ 2 <= 1e-6 * (b ^ 2 + 1e-2) }
        FNR == 1 {
            for (i = 1; i <= NF; i++)
                column[$i] = i
            rank = column["rank"]
            score = column["score"]
            next
        }
        NR == FNR { by_rank[$1, $rank] = by_answer[$1, $(rank + 1)] = $score; next }
        { compared++ }
        !(($1, $(rank + 1)) in by_answer) || !near(by_answer[$1, $(rank + 1)], $score) ||
        !near(by_rank[$1, $rank], $score) { print "no longer so: " $0; differing++ }
        END { exit differing || !compared }' "$2" "$1"
}

# releases FUNCTION: calls it with each model version's folder. The first has no number.
releases() {
    "$1" "$FROZEN"
    for folder in "$FROZEN"/[0-9]*/; do
        [[ ! -d $folder ]] || "$1" "${folder%/}"
    done
}

streams_open() {
    for stream in "$1"/streams/*.mp; do
        mpcat "$stream"
    done >summaries
    for kind in dataset graph embedding model ranking; do
        grep -q "^$kind" summaries
    done
}

models_rank_the_same() {
    for answers in "$1"/answers/*.tsv; do
        echo "$answers"
        rank -q --format tsv --offer-homes -o today.tsv "$1/streams/$(basename "$answers" .tsv).mp"
        # The first version of blend gets a new scorer, and has a test of its own.
        [[ $answers == "$FROZEN"/answers/*-blend* ]] || ranks_the_same "$answers" today.tsv
    done
}

ranking_scores_the_same() {
    evalk --json "$1/streams/ranking.mp" >today.json
    # shellcheck disable=SC2016
    satisfies 'to_entries | length == 5 and all((.value - $today[0][.key] | fabs) < 1e-9)' \
        --slurpfile today today.json <"$1/answers/ranking.json"
}

streams_feed_training() {
    seqtrain --model gtul --dim 4 --epochs 1 -o gtul.mp "$1/streams/dgi.mp"
    seqtrain --model cf-adnn --dim 4 --epochs 1 -o cf-adnn.mp "$1/streams/cooc.mp"
    seqtrain --model stt --dim 8 --epochs 1 -o stt.mp "$1/streams/users.mp"
}

@test "every frozen stream opens, and each kind of section is among them" {
    releases streams_open
}

@test "every model has a frozen copy" {
    models=$(seqtrain --help | grep -oP '^--model \K[^:]+')
    for model in $models; do
        find "$FROZEN" -path "*/answers/*-$model.tsv" | grep .
    done
}

@test "frozen models rank the same" {
    releases models_rank_the_same
}

@test "the comparison tells one model's answers from another's" {
    run -1 ranks_the_same "$FROZEN"/answers/checkins-next-{clsr,cf-adnn}.tsv
}

# hits TABLE: how many of its answers are in the file qrels.
hits() {
    awk 'NR == FNR { truth[$1, $3]; next }
        FNR == 1 { while ($++rank != "rank" && rank < NF); }
        ($1, $(rank + 1)) in truth { count++ }
        END { print count + 0 }' qrels FS='\t' "$1"
}

@test "the first version of blend answers as well with its new scorer, on any number of threads" {
    local before=0 now=0 queries=0
    for answers in "$FROZEN"/answers/*-blend*.tsv; do
        stream=$FROZEN/streams/$(basename "$answers" .tsv).mp
        rank -q --format qrels -o qrels "$stream"
        rank --top 2 --format tsv --offer-homes --threads 1 -o today.tsv "$stream" 2>notes
        grep "from an earlier release" notes
        # As in any training, threads change the rounding.
        rank -q --format tsv --offer-homes --threads 2 -o threaded.tsv "$stream"
        ranks_the_same today.tsv threaded.tsv
        diff <(column query rank <"$answers") <(column query rank <today.tsv)
        before=$((before + $(hits "$answers"))) now=$((now + $(hits today.tsv)))
        queries=$((queries + $(wc -l <qrels)))
    done
    # The margin is one standard error of such a count.
    holds "$before > 10 && $now >= $before - sqrt($before * (1 - $before / $queries))"
}

@test "the frozen ranking scores the same" {
    releases ranking_scores_the_same
}

@test "frozen graphs and embeddings still feed training" {
    releases streams_feed_training
}

@test "a network resumes from a checkpoint of the first version, and ends as it did then" {
    cp "$FROZEN/checkpoints/clsr.mp" state
    seqtrain --model clsr --dim 4 --towers 8 --rate 0.03 --epochs 80 --patience 80 \
        --checkpoint state -o model.mp "$FROZEN/streams/dgi.mp" 2>log
    grep "resuming from state" log
    run -1 grep "epoch 1:" log
    grep "epoch 80:" log
    rank --format tsv --offer-homes -o today.tsv "$FROZEN/streams/dgi.mp" model.mp
    ranks_the_same "$FROZEN/checkpoints/clsr.tsv" today.tsv
}

@test "blend starts again from a checkpoint of the first version, whose scorer had other inputs" {
    cp "$FROZEN/checkpoints/blend.mp" state
    train() { seqtrain --dim 4 --epochs 3 "$@" "$FROZEN/streams/dgi.mp"; }
    train -o fresh.mp
    train --checkpoint state -o model.mp
    cmp fresh.mp model.mp
    train --checkpoint state -o again.mp 2>log
    run -1 grep "epoch 1:" log
    cmp fresh.mp again.mp
}

@test "freeze writes a folder for the model version, and replaces none" {
    cp "$FROZEN/freeze" .
    WAYMARK_BIN=$(dirname "$(command -v rank)") ./freeze
    folder=$(echo [0-9]*)
    PYTHONPATH=$ROOT/formats python3 -B -c "import waymark
assert waymark.read('$folder/streams/checkins-link-bayes.mp')[1].version == $folder"
    models_rank_the_same "$folder"
    ranking_scores_the_same "$folder"
    echo released >"$folder/answers/ranking.json"
    WAYMARK_BIN=$(dirname "$(command -v rank)") refuses 1 "exists already" ./freeze
    [[ $(<"$folder/answers/ranking.json") == released ]]
}
