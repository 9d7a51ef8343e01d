load common
load rankings

setup_file() {
    make_fixtures
    rank -q -o markov-ranking.mp data.mp next.mp
    rank -q -o popular-ranking.mp data.mp popular.mp
}

setup() {
    enter_fixtures
}

@test "evalk: a worked example, in which the gym loses its tie with the bar" {
    rank -q worked.mp worked-model.mp | evalk -k 1,3,4,10 --json >out
    jq -e '.queries == 3 and .candidates == 6 and .unranked == 0 and .["acc@1"] == 0 and
        ([.mrr - (1/2 + 1/4 + 1/6) / 3, .["acc@3"] - 1/3, .["acc@4"] - 2/3, .["p@10"] - 0.1,
          .["map@4"] - 0.25, .["coverage@3"] - 0.5, .["calibration-error"] - 0.275]
         | all(fabs < 1e-7))' out
}

@test "evalk: a truth that cannot be ranked is a miss, and is counted" {
    rank -q --exclude-seen worked.mp worked-model.mp | evalk -k 10 --json |
        jq -e '.queries == 3 and .unranked == 2 and (.["acc@10"] - 1/3 | fabs) < 1e-7'
}

@test "evalk: figures do not depend on --top" {
    rank -q --top 1 data.mp next.mp | evalk --json | jq 'has("coverage@5"), .mrr, .["ndcg@10"]' >one
    evalk --json markov-ranking.mp | jq 'false, .mrr, .["ndcg@10"]' | diff - one
}

@test "evalk: link has macro figures, and the table shows what was asked" {
    rank -q -o ranking.mp data.mp link.mp
    evalk --json ranking.mp | jq -e '.["macro-f1"] > 0 and (.chance * .candidates - 1 | fabs) < 1e-7
        and (.["macro-f1-harmonic"] - 2 / (1 / .["macro-p"] + 1 / .["macro-r"]) | fabs) < 1e-7'
    evalk markov-ranking.mp >out
    grep -E '^task next, split test, [0-9]+ queries \(each\), seen items included$' out
    grep '^model markov' out
    grep -E '^acc@5 +0\.[0-9]{4} +0\.[0-9]{4} to 0\.[0-9]{4}$' out
}

# tests/unit/ranking.c has the other values, and systems that differ in them.
@test "evalk: the protocol and the overlap are in every format, the report and mpcat's summary" {
    evalk --json markov-ranking.mp | jq -e '.overlap == 0 and .systems[0].protocol == .protocol'
    protocol=$(evalk --json markov-ranking.mp | jq -er .protocol)
    label="protocol $protocol, overlap 0.0%"
    evalk markov-ranking.mp | grep -F "model markov, $label"
    evalk --format markdown markov-ranking.mp | grep -E "\| +$protocol \| +0\.0% \|$"
    evalk --format latex markov-ranking.mp | grep -E "& +$protocol & +0\.0.% "
    evalk --format tsv markov-ranking.mp | grep -P "\t$protocol\t0$"
    mpcat markov-ranking.mp | grep -F "$label"
    [[ $(mkreport markov-ranking.mp | grep -cF "<p>$label</p>") == 3 ]]
}

@test "evalk: a ranking that records no protocol is frozen, with an unknown overlap" {
    old=$ROOT/tests/frozen/streams/ranking.mp
    evalk --json "$old" | jq -e '.protocol == "frozen" and (has("overlap") | not)'
    evalk "$old" | grep -F 'protocol frozen, overlap unknown'
    evalk --format tsv "$old" | grep -P '\tfrozen\t$'
}

@test "evalk: agrees with trec_eval" {
    need_program trec_eval
    for pair in data.mp:next.mp data.mp:link.mp data.mp:set.mp cascades.mp:cascade-model.mp; do
        files=("${pair%:*}" "${pair#*:}")
        rank -q --format trec --top 1000 "${files[@]}" >run.txt
        rank -q --format qrels "${files[@]}" >qrels.txt
        rank -q "${files[@]}" | evalk -k 5 --json >ours
        trec_eval -c -m num_q -m recip_rank -m success.5 -m P.5 -m recall.5 -m map_cut.5 \
            -m ndcg_cut.5 qrels.txt run.txt >theirs
        for keys in num_q=queries recip_rank=mrr success_5=acc@5 P_5=p@5 recall_5=r@5 \
            map_cut_5=map@5 ndcg_cut_5=ndcg@5; do
            value=$(awk -v key="${keys%=*}" '$1 == key { print $3 }' theirs)
            holds "($value - $(figure "${keys#*=}" <ours)) ^ 2 < 0.00006 ^ 2"
        done
    done
}

@test "evalk: joins shards in any order, and refuses a missing or doubled one" {
    for shard in 1 2 3; do rank -q --shard $shard/3 -o $shard.mp data.mp next.mp; done
    cat 3.mp data.mp 1.mp | evalk --by user - next.mp 2.mp | diff - <(evalk --by user markov-ranking.mp)
    refuses 1 "shard 2/3 of markov is missing" evalk 1.mp 3.mp
    refuses 1 "shard 1/3 of markov is in the input twice" evalk 1.mp 2.mp 3.mp 1.mp
    rank -q --shard 2/3 --name markov -o other.mp data.mp popular.mp
    refuses 1 "is missing" evalk 1.mp other.mp 3.mp
    for shard in 1 2 3 4 5; do rank -q --shard $shard/5 worked.mp worked-model.mp; done |
        evalk --json | jq -e '.queries == 3'
    evalk --json markov-ranking.mp markov-ranking.mp | jq -e '.runs == 1 and (.systems | length) == 1'
}

@test "evalk: refuses to score a model on its training data, unless told" {
    segment -q --split none log.csv | seqtrain -q --model markov -o all.mp
    rank -q -o ranking.mp data.mp all.mp
    refuses 1 "--allow-training-data" evalk ranking.mp
    evalk --allow-training-data ranking.mp | grep 'TRAINED ON'
}

@test "evalk: compares systems with the first, and only on the same queries" {
    evalk --json popular-ranking.mp markov-ranking.mp | jq -e '.name == "popular" and
        .mrr as $first | .systems[1] | .name == "markov" and 0 < .p.mrr and .p.mrr < 0.05 and
        (.difference.mrr - (.mrr - $first) | fabs) < 1e-7 and
        0 < .intervals.mrr[0] and .intervals.mrr[0] < .mrr and .mrr < .intervals.mrr[1]'
    rank -q --queries last -o last.mp data.mp popular.mp
    refuses 1 "differ in --queries" evalk markov-ranking.mp last.mp
    rank -q --exclude-seen -o unseen.mp data.mp popular.mp
    refuses 1 "excludes seen items" evalk markov-ranking.mp unseen.mp
    rank -q -o other.mp worked.mp worked-model.mp
    refuses 1 "different datasets" evalk markov-ranking.mp other.mp
}

@test "evalk: averages seeds, and keeps other options apart" {
    train() { seqtrain -q --threads 1 --model clsr --dim 4 "$@" data.mp | rank -q; }
    train --epochs 1 --seed 1 >1.mp
    train --epochs 1 --seed 2 >2.mp
    train --epochs 2 --seed 3 >3.mp
    a=$(evalk --json 1.mp | figure mrr) b=$(evalk --json 2.mp | figure mrr)
    evalk --json 1.mp 3.mp 2.mp | jq -e --argjson a "$a" --argjson b "$b" '$a != $b and
        (.systems | map([.name, .runs])) == [["clsr", 2], ["clsr (2)", 1]] and
        ([.mrr - ($a + $b) / 2, .spread.mrr - ($a - $b | fabs) / (2 | sqrt)] | all(fabs < 1e-7))'
}

@test "evalk: every breakdown adds up to the whole" {
    evalk --json --by visit,history,popularity,time,user markov-ranking.mp | jq -e '. as $all |
        (.by | length) == 5 and (.by | all(map(.queries) | add == $all.queries)) and
        (.by | all((map(.queries * .mrr) | add) / $all.queries - $all.mrr | fabs < 1e-7))'
    rank -q worked.mp worked-model.mp | evalk --json --by visit,history,popularity,user |
        jq -e '.by | .visit["first visit"].queries == 1 and .history["3-9"].queries == 3 and
            .popularity["0"].queries == 1 and .user.bob.mrr == 0.25'
}

@test "evalk: tables in TSV, Markdown and LaTeX keep names as text" {
    rank -q --name 'a_b|c' -o named.mp worked.mp worked-model.mp
    evalk --format markdown --metrics acc@5 named.mp | grep -F '| a\_b\|c | 0.6667 | '
    evalk --format latex --metrics acc@5 named.mp | grep -F 'a\_b\textbar{}c & 0.6667 '
    evalk --format tsv --by user named.mp >out
    [[ $(awk -F'\t' '{ print NF }' out | sort -u | wc -l) == 1 && $(wc -l <out) == 5 ]]
    [[ $(awk -F'\t' 'NR == 1 { while ($++i != "acc@5"); } $14 == "bob" { print $1, $i }' out) == 'a_b|c 1' ]]
}

@test "evalk: input without figures in it is an error" {
    refuses 1 "rank makes one" evalk data.mp next.mp
    head -c -40 markov-ranking.mp >cut.mp
    refuses 1 "cut short" evalk cut.mp
    rank -q --queries future -o future.mp data.mp next.mp
    refuses 1 "has a truth" evalk future.mp
    refuses 2 "no figure 'acc@7'" evalk --metrics acc@7 markov-ranking.mp
    refuses 2 "-k names 5 twice" evalk -k 5,5 markov-ranking.mp
    refuses 2 "at least 1" evalk -k 0 markov-ranking.mp
}

@test "evalk: the name of the output chooses the format, unless an option does" {
    rank -q -o ranking.mp worked.mp worked-model.mp
    for pair in json=json tsv=tsv md=markdown tex=latex log=text; do
        evalk -o "out.${pair%=*}" ranking.mp
        evalk --format "${pair#*=}" ranking.mp | cmp - "out.${pair%=*}"
    done
    evalk --json -o named.tsv ranking.mp
    cmp named.tsv out.json
}
