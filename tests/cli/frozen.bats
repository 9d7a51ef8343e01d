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

@test "every frozen stream opens, and each kind of section is among them" {
    for stream in "$FROZEN"/streams/*.mp; do
        mpcat "$stream" >>summaries
    done
    for kind in dataset graph embedding model ranking; do
        grep -q "^$kind" summaries
    done
}

@test "every model has a frozen copy" {
    for model in $(seqtrain --help | grep -oP '^--model \K[^:]+'); do
        ls "$FROZEN"/answers/*-"$model".tsv
    done
}

@test "frozen models rank the same" {
    for answers in "$FROZEN"/answers/*.tsv; do
        echo "$answers"
        [[ $answers != *blend* ]] || continue
        rank --format tsv -o today.tsv "$FROZEN/streams/$(basename "$answers" .tsv).mp"
        ranks_the_same "$answers" today.tsv
    done
}

@test "the comparison tells one model's answers from another's" {
    run -1 ranks_the_same "$FROZEN"/answers/checkins-next-{clsr,cf-adnn}.tsv
}

@test "the frozen ranking scores the same" {
    evalk --json "$FROZEN/streams/ranking.mp" >today.json
    jq -e --slurpfile today today.json \
        'to_entries | all((.value - $today[0][.key] | fabs) < 1e-9)' "$FROZEN/answers/ranking.json"
}

@test "frozen graphs and embeddings still feed training" {
    seqtrain --model gtul --dim 4 --epochs 1 -o gtul.mp "$FROZEN/streams/dgi.mp"
    seqtrain --model cf-adnn --dim 4 --epochs 1 -o cf-adnn.mp "$FROZEN/streams/cooc.mp"
    seqtrain --model stt --dim 8 --epochs 1 -o stt.mp "$FROZEN/streams/users.mp"
}
