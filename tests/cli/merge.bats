# A saved model beside a later table: the table wins wherever it speaks.
load common

export OMP_NUM_THREADS=1

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins -q --events 1500 -o log.csv
    segment -q --split none -o all.mp log.csv
    for entry in {blend,markov,popular}-next {blend,bayes}-link {blend,popular}-set; do
        seqtrain -q --model "${entry%-*}" --task "${entry#*-}" --epochs 1 -o "$entry.mp" all.mp
    done
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.{mp,csv} .
}

# answers TABLE MODEL [OPTION...]: on the whole of the table.
answers() {
    segment -q --split none "$1" | rank -q --format tsv "${@:3}" "$2.mp" -
}

# visits VENUE USER...: rows for a check-in of each, long after the log.
visits() {
    for user in "${@:2}"; do
        echo "$user,$1,2030-01-01T10:00:00Z,1,1,Shop"
    done
}

@test "a venue that closed or moved has the table's category and place" {
    {
        echo user,venue,time
        printf '%s,cafe,2024-01-01T10:00Z\n' a b c d
        printf '%s,bar,2024-01-01T11:00Z\n' a b c
        echo d,park,2024-01-01T09:00Z
    } >events.csv
    printf '%s\n' venue,category,lat,lon cafe,Cafe,40.1,-73.1 bar,Bar,40.2,-73.2 \
        park,Park,40.3,-73.3 >old.csv
    sed 's/^bar.*/bar,Closed,41,-75/' old.csv >new.csv
    segment -q --split none --venues old.csv -o old.mp events.csv
    segment -q --split none --venues new.csv -o new.mp events.csv
    ask() { rank -q --format tsv --user d "$@" new.mp model.mp; }
    for entry in {blend,markov,popular,clsr}:next {blend,popular}:set; do
        seqtrain -q --model "${entry%:*}" --task "${entry#*:}" -o model.mp old.mp
        ask | column venue category lat lon | grep -x $'bar\tClosed\t41\t-75'
        ask --include-seen --exclude-category Closed | column venue | sort >open
        [[ $(xargs <open) == "cafe park" ]]
        [[ $(ask --near 41,-75 --within 1km | column venue) == bar ]]
        refuses 1 "no venue lies within" ask --near 40.2,-73.2 --within 1km
    done
}

@test "a venue that opened after training is offered once people go there" {
    { cat log.csv && visits opened u1 u2; } >early.csv
    { cat log.csv && visits opened u1 u2 u3; } >later.csv
    for model in {blend,markov,popular}-next {blend,popular}-set; do
        answers early.csv "$model" --user u0 --top 1000 | column venue >offered
        run -1 grep -x opened offered
        answers later.csv "$model" --user u0 --top 1000 | column venue | grep -x opened
    done
    # Its visitors count as the crowd's.
    { cat log.csv && visits opened crowd{1..500}; } >crowded.csv
    [[ $(answers crowded.csv popular-next --user u0 --top 1 | column venue) == opened ]]
}

@test "an actor's events in the table replace the model's, and are not counted twice" {
    printf '%s\n' user,venue,time ann,gym,160000000{1..5} bob,bar,160000000{1..3} \
        cy,zoo,1600000001 | segment -q --split none | seqtrain -q --model popular -o model.mp
    printf '%s\n' user,venue,time ann,gym,1600000001 ann,zoo,160000000{2,3} \
        cy,zoo,160000000{1,2} >table.csv
    # Each count and a half, over their sum.
    answers table.csv model --user cy --min-visitors 0 | column venue score |
        awk '{ printf "%s %.4f\n", $1, $2 * 9.5 }' >counts
    [[ $(xargs <counts) == "zoo 4.5000 bar 3.5000 gym 1.5000" ]]
}

@test "a cascade in the table replaces the model's, unless only their names agree" {
    printf '%s\n' cascade,user,time m,ann,1600000001 m,bob,1600000002 n,cy,1600000001 |
        segment -q --split none | seqtrain -q --model popular -o model.mp
    share() {
        printf '%s\n' cascade,user,time "$@" >table.csv
        answers table.csv model --include-seen | column user score | sed -n 's/^bob.//p'
    }
    holds "($(share m,ann,1600000001 m,cy,1600000003) - 0.5 / 4.5) ^ 2 < 1e-10"
    holds "($(share m,ann,1700000001 m,cy,1700000003) - 1.5 / 6.5) ^ 2 < 1e-10"
}

@test "a table of one user gets the answers of the whole one, and a note on those that it lacks" {
    grep -E '^(user|u1),' log.csv >part.csv
    users=$(tail -n +2 log.csv | cut -d, -f1 | sort -u | wc -l)
    for model in {blend,markov,popular}-next {blend,popular}-set; do
        rank --format tsv --user u1 --min-visitors 0 -o whole.tsv "$model.mp" all.mp 2>notes
        run -1 grep lacks notes
        segment -q --split none part.csv |
            rank --format tsv --min-visitors 0 "$model.mp" - 2>notes | cmp - whole.tsv
        grep "the table lacks $((users - 1)) of the model's $users users.*erase" notes
    done
}

@test "a new user can be linked, once earlier trips are in the table" {
    awk -F, -v OFS=, '{ print $0, NR == 1 ? "split" : "train" }' log.csv >known.csv
    trips() {
        for day in "${@:2}"; do
            printf "newcomer,%s,2030-01-${day}T10:00:00Z,1,1,Shop,$1\n" flat studio
        done
    }
    { cat known.csv && trips test 20; } | segment -q -o stranger.mp
    { cat known.csv && trips valid {10..19} && trips test 20; } | segment -q -o regular.mp
    for model in {blend,bayes}-link; do
        [[ $(rank -q --format tsv --top 1 regular.mp "$model.mp" | column user) == newcomer ]]
        rank -q regular.mp "$model.mp" | evalk --json | satisfies '.queries == 1 and .mrr == 1'
        rank -q stranger.mp "$model.mp" | evalk --json | satisfies '.queries == 1 and .mrr == 0'
    done
}

@test "the tenth that is held out to choose the epoch is among the model's events" {
    seqtrain --epochs 1 --examples 200 -o model.mp all.mp 2>notes
    grep "latest tenth" notes
    mpcat --field time all.mp | tail -n +2 >events
    [[ $(wc -l <events) == 1500 ]]
    mpcat --field log/time model.mp | tail -n +2 | cmp - events
}
