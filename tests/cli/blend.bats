# blend and the counting baselines. honest.bats has the leak tests that they share with all models.
load common

export OMP_NUM_THREADS=1

# sample KIND [OPTION...] writes log.csv and data.mp.
sample() {
    mksample "$@" -o log.csv
    segment -q -o data.mp log.csv
}

# score KEY MODEL TASK [OPTION...] writes MODEL.mp and prints a test figure.
score() {
    seqtrain -q --model "$2" --task "$3" "${@:4}" -o "$2.mp" data.mp &&
        rank -q data.mp "$2.mp" | evalk --json | figure "$1"
}

# answers TABLE [OPTION...] prints blend.mp's answers on an unsplit table.
answers() {
    segment -q --split none "$1" | rank --format tsv "${@:2}" blend.mp -
}

@test "on check-ins the baselines beat popular, and blend beats them" {
    accuracy_only
    sample checkins --events 12000
    markov=$(score mrr markov next) bayes=$(score mrr bayes link)
    holds "$markov > $(score mrr popular next) + 0.1"
    holds "$(score mrr blend next) > $markov + 0.05"
    holds "$bayes > $(score mrr popular link) + 0.2"
    holds "$(score mrr blend link --examples 16000) > $bayes + 0.01"
    holds "$(score mrr blend set --examples 4000) > $(score mrr popular set) + 0.03"
}

@test "on cascades markov beats popular, and blend beats markov" {
    accuracy_only
    mksample cascades --events 8000 --links follows.csv -o log.csv
    segment -q --follows follows.csv -o data.mp log.csv
    markov=$(score mrr markov next)
    holds "$markov > $(score mrr popular next) + 0.1"
    holds "$(score mrr blend next --candidates 100) > $markov + 0.02"
}

@test "blend learns a rule that markov cannot: go back to the venue before last" {
    awk 'BEGIN { print "user,venue"; for (u = 0; u < 40; u++) for (i = 0; i < 80; i++)
        print u "," u "-" int(i / 4) "-" i % 2 }' | segment -q -o data.mp
    holds "$(score acc@1 blend next) > 0.45"
    holds "$(score acc@1 markov next) < 0.35"
}

@test "on independent items blend scores as popular does" {
    accuracy_only
    for kind in checkins cascades; do
        sample "$kind" --events 8000 --independent
        local blend popular
        blend=$(score mrr blend next --candidates 64)
        popular=$(score mrr popular next)
        holds "$blend > $popular - 0.015 && $blend < $popular + 0.015"
    done
}

@test "scores are probabilities that leave little unaccounted for" {
    sample checkins --events 2000
    for task in link next set; do
        seqtrain -q --task "$task" --examples 2000 -o blend.mp data.mp
        rank -q --format tsv --top 1000 --min-visitors 0 --offer-homes data.mp blend.mp >answers.tsv
        column query score <answers.tsv | awk '
            !($2 > 0) { wrong++ } { sum[$1] += $2 }
            END { for (q in sum) { wrong += sum[q] > 1.0001; all += sum[q]; n++ }
                  exit wrong || !n || all / n < 0.7 }'
    done
}

@test "a new user is served from the table, new venues too, with reasons" {
    sample checkins --events 3000
    seqtrain -q -o blend.mp data.mp
    {
        echo user,venue,time
        for day in {10..23}; do
            echo "newcomer,flat,2030-01-${day}T08:00:00"
            echo "newcomer,studio,2030-01-${day}T09:00:00"
        done
        echo newcomer,flat,2030-01-24T08:00:00
    } >new.csv
    answers new.csv --top 1 --explain >answers.tsv
    [[ $(column venue <answers.tsv) == studio ]]
    column why <answers.tsv | grep -E 'visited 14 times, last 23 hours ago|came next after 14 of the user.s 14 earlier visits'
}

@test "every task explains its answers, without changing them" {
    for case in checkins:link checkins:set cascades:next; do
        sample "${case%:*}" --events 1500
        seqtrain -q --task "${case#*:}" --examples 2000 -o blend.mp data.mp
        rank -q --format tsv --top 1 data.mp blend.mp >plain.tsv
        rank -q --format tsv --top 1 --explain data.mp blend.mp >explained.tsv
        cmp <(column score <plain.tsv) <(column score <explained.tsv)
        holds "$(column why <explained.tsv | grep -c '[a-z] [a-z0-9]') > 0.8 * ($(wc -l <plain.tsv) - 1)"
    done
}

@test "a query with nothing known in it is answered by popularity" {
    sample cascades --events 1000
    printf 'cascade,user,time\nodd,ghost,1700000000\n' >new.csv
    seqtrain -q --model markov -o markov.mp data.mp
    segment -q --split none new.csv | rank markov.mp - 2>&1 >/dev/null | grep popularity
    # blend still knows who has been active.
    seqtrain -q -o blend.mp data.mp
    [[ $(answers new.csv --top 5 | column user | grep -c '^u') == 5 ]]
    sample checkins --events 1000
    seqtrain -q --task set -o blend.mp data.mp
    printf 'user,venue\nghost,nowhere\n' >new.csv
    answers new.csv 2>&1 >/dev/null | grep popularity
}

@test "an answer in a long cascade depends on neither the other queries nor the threads" {
    mksample cascades --events 1600 --users 1500 --shape long-cascade -o log.csv
    awk -F, 'NR == FNR { if (++n[$1] > n[longest]) longest = $1; next }
        { print $0 "," (FNR == 1 ? "split" : $1 == longest ? "test" : "train") }' log.csv log.csv |
        segment -q -o data.mp
    seqtrain -q --candidates 32 -o blend.mp data.mp
    rank -q --format tsv --top 3 --threads 2 data.mp blend.mp >each.tsv
    rank -q --format tsv --top 3 --queries last data.mp blend.mp >last.tsv
    holds "$(wc -l <each.tsv) > 1000"
    cmp <(tail -3 each.tsv) <(tail -3 last.tsv)
}

@test "blend works on twenty rows of two columns" {
    awk 'BEGIN { print "user,venue"; for (i = 0; i < 20; i++) print i % 2 "," i % 2 "-" int(i / 2) % 3 }' >log.csv
    segment -q --split none log.csv | seqtrain -o blend.mp 2>notes
    grep 'without the features of times, coordinates, categories, links' notes
    [[ $(answers log.csv --top 1 | column venue | xargs) == "0-1 1-1" ]]
}
