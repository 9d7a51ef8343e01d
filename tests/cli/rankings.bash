# Small datasets, models and rankings for the tests of rank, evalk and mkreport.

# Training counts: park 5, cafe 4, bar 3, gym 3, home 2 (all ann's), zoo 0.
# The test queries ask for ann's cafe, bob's gym and cy's zoo, each after the park.
worked_table() {
    local user venue split hour=0
    local -A place=([park]='40.70,-74.00,Park' [cafe]='40.701,-74.00,Food' [bar]='40.80,-74.00,Food'
        [gym]='40.90,-74.00,Gym' [home]='40.95,-74.00,Home' [zoo]=',,')
    echo user,venue,time,lat,lon,category,split
    while read -r user split venues; do
        for venue in $venues; do
            echo "$user,$venue,$((1700000000 + 600 * hour++)),${place[$venue]},$split"
        done
    done <<END
ann train park cafe bar gym home home park
bob train park cafe bar gym park
cy train park cafe bar gym cafe
ann test park cafe
bob test park gym
cy test park zoo
END
}

make_fixtures() {
    cd "$BATS_FILE_TMPDIR" || return
    worked_table >worked.csv
    segment -q -o worked.mp worked.csv
    seqtrain -q --model popular --protocol frozen -o worked-model.mp worked.mp
    mksample checkins -q --events 1500 -o log.csv
    segment -q -o data.mp log.csv
    seqtrain -q --model markov -o next.mp data.mp
    seqtrain -q --model popular -o popular.mp data.mp
    seqtrain -q --model popular --task set -o set.mp data.mp
    seqtrain -q --model bayes -o link.mp data.mp
    mksample cascades -q --events 1500 | segment -q -o cascades.mp
    seqtrain -q --model markov -o cascade-model.mp cascades.mp
}

enter_fixtures() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.{mp,csv} .
}

# answers USER OPTION...: the venues offered to one user of the worked table, on one line.
answers() {
    rank -q --queries future --format jsonl --user "$@" worked.mp worked-model.mp |
        jq -r .venue | xargs
}
