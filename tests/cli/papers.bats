#!/usr/bin/env bats
# The papers' models: what they learn, their options, and tables that lack a column.
load common
load models

# Everyone goes round 30 equally popular venues, and has a trip a day.
rounds() {
    awk 'BEGIN {
        print "user,venue,time,lat,lon,category"
        for (user = 0; user < 15; user++)
            for (i = 0; i < 80; i++) {
                venue = (2 * user + i) % 30
                print user "," venue "," 1.3e9 + int(i / 4) * 86400 + i % 4 * 3600 "," \
                    40 + venue / 10 ",-74,c" venue % 7
            }
    }' OFMT=%d CONVFMT=%.10g
}

# beats_popular TABLE MODEL TASK METRIC [OPTION...]
beats_popular() {
    train "$1" popular "$3"
    local popular learned
    popular=$(rank -q data.mp model.mp | evalk --json | figure "$4")
    train "$1" "$2" "$3" --dim 16 --rate 0.02 --epochs 25 --patience 25 "${@:5}"
    learned=$(rank -q data.mp model.mp | evalk --json | figure "$4")
    holds "$learned > 0.8 && $popular < 0.4"
}

@test "gtul learns whose venues are whose" {
    rounds | awk -F, -v OFS=, 'NR > 1 { $2 = $1 "-" $2 % 3 } { print }' >own.csv
    beats_popular own.csv gtul link acc@1
}

@test "clsr and cf-adnn learn which venue follows which" {
    rounds >rounds.csv
    beats_popular rounds.csv clsr next acc@1 --towers 16 --negatives 0
    beats_popular rounds.csv clsr next acc@1 --towers 16 --negatives 8
    beats_popular rounds.csv cf-adnn next acc@1 --span 2
}

@test "stt learns who follows whom" {
    awk 'BEGIN {
        print "cascade,user,time"
        for (c = 0; c < 120; c++) for (i = 0; i < 6; i++) print c "," (7 * c + 3 * i) % 40 "," 10 * c + i
    }' >ring.csv
    beats_popular ring.csv stt next acc@1 --layers 1 --heads 2
}

@test "every ablation trains, ranks, and differs from the default" {
    mksample checkins --events 400 -o checkins.csv
    mksample cascades --events 400 -o cascades.csv
    local variant
    for variant in gtul{," --freeze"," --no-average"} \
        clsr{," --parts "{static,dynamic}," --attention "{first,none}," --loss bce"," --skip 2"} \
        cf-adnn{," --parts "{long,short}," --slots "{separate,none}," --known-time"," --span 1"} \
        stt{," --no-"{graph,time}," --encoder gru"," --fusion sum"," --query time"}; do
        read -r model options <<<"$variant"
        table=checkins.csv task=next
        [[ $model != stt ]] || table=cascades.csv
        [[ $model != gtul ]] || task="link"
        # shellcheck disable=SC2086
        train $table "$model" $task $options
        rank -q --format tsv --top 1 data.mp model.mp | cksum >>sums
    done
    [[ -z $(sort sums | uniq -d) ]]
}

@test "a table of ids alone is enough, and each model says what it lacked" {
    mksample checkins --events 600 | cut -d, -f1,2 | segment -q | cooc-mf -q --dim 6 >bare.mp
    for model in clsr cf-adnn; do
        for task in next set; do
            seqtrain --model $model --task $task --dim 8 --epochs 1 bare.mp 2>notes |
                rank -q | evalk --json | figure mrr
            grep "no times" notes
        done
    done
    grep "no coordinates" notes
    grep "no categories" notes
    mksample cascades --events 600 | cut -d, -f1,2 | segment -q | mkgraph -q |
        seqtrain --model stt --dim 8 --epochs 1 2>notes | rank -q | evalk --json | figure mrr
    grep "no times" notes
}

@test "a cascade longer than a block has an answer for every repost" {
    awk 'BEGIN {
        print "cascade,user,time,split"
        for (i = 0; i < 780; i++) print "a," i "," i ",train\nb," 779 - i "," i ",test"
    }' >long.csv
    train long.csv stt next --epochs 1 --layers 1 --heads 1
    rank -q data.mp model.mp | evalk --json >figures
    [[ $(figure queries <figures) == 779 ]]
    # The last query has one candidate left.
    rank -q --queries last --format tsv data.mp model.mp | tail -n +2 | cut -f5,6 >answer
    [[ $(<answer) == $'0\t1' ]]
}

@test "a saved model ranks a table with new users and venues" {
    mksample checkins --events 600 -o old.csv
    awk -F, -v OFS=, 'NR > 1 && NR % 3 == 0 { $1 = "new" $1 } NR > 1 && NR % 4 == 0 { $2 = "new" $2 }
        { print }' old.csv >new.csv
    for entry in gtul:link clsr:next cf-adnn:set; do
        train old.csv "${entry%:*}" "${entry#*:}"
        segment -q --split none new.csv | rank -q --format tsv --top 1 model.mp - >answers
        grep -q ^newu answers
    done
}
