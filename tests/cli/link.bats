# The task link, by blend and bayes. tests/system/situations.bats has its accuracy in each placement.
load common

export OMP_NUM_THREADS=1

# named MODEL TABLE [RANK_OPTION...] prints the trip and the user for each answer about some unsigned trips.
named() {
    segment -q --split none "$2" | rank -q --format tsv --top 1 "${@:3}" "$1" - | column trip user
}

# feature NAME USER TABLE prints a feature of link.mp for the table's only trip.
feature() {
    segment -q --split none "$3" | rank -q --format features link.mp - | column user "$1" |
        sed -n "s/^$2\t//p"
}

@test "the first rows of a log, unsigned, are given to their users, with or without --refit" {
    accuracy_only
    mksample checkins -q --events 3000 -o log.csv
    head -n 30 log.csv | sed '1s/user/trip/' >unsigned.csv
    for refit in "" --refit; do
        segment -q log.csv | seqtrain -q --task link $refit -o link.mp
        named link.mp unsigned.csv | awk '$1 != $2 { wrong++ } END { exit wrong || NR < 5 }'
    done
}

@test "trips that interleave count once each" {
    awk 'BEGIN { print "user,trip,venue,time"; for (i = 0; i < 24; i++) {
        print "ann," i % 3 ",v" i % 4 "," 1.7e9 + i * 600
        print "bob," int(i / 8) ",v" i % 4 "," 1.7e9 + i * 600 } }' CONVFMT=%.0f >log.csv
    printf 'trip,venue,time\nt,v0,1800000000\n' >trip.csv
    segment -q --split none -o data.mp log.csv
    seqtrain -q --task link -o link.mp data.mp
    holds "$(feature trips ann trip.csv) == 3 && $(feature trips bob trip.csv) == 3"
    holds "$(feature same_opening ann trip.csv) == 1"
    seqtrain -q --model bayes -o bayes.mp data.mp
    segment -q --split none trip.csv | rank -q --format tsv bayes.mp - | column score >scores
    [[ $(wc -l <scores) == 2 && $(uniq scores | wc -l) == 1 ]]
}

@test "a stop whose place is unknown changes no distance" {
    mksample checkins -q --events 1000 -o log.csv
    segment -q log.csv | seqtrain -q --task link --examples 2000 -o link.mp
    IFS=, read -r user venue _ < <(sed -n 2p log.csv)
    printf 'trip,venue,time\nt,%s,1800000000\n' "$venue" >known.csv
    { cat known.csv && printf 't,new,%s\n' 1799999000 1800001000; } >partly.csv
    for name in extent mean_distance worst_distance mean_walk lately_walk last_step next_step; do
        holds "($(feature $name "$user" known.csv) - $(feature $name "$user" partly.csv))^2 < 1e-8"
    done
}

@test "one telling stop in a long trace is found, also if each user was known by one trace" {
    awk 'BEGIN { print "user,trip,venue"; for (u = 0; u < 20; u++) for (i = 0; i < 100; i++)
        print "u" u ",all," (i % 10 == 3 ? "own" u : "common" i % 3) }' | segment -q --split none -o data.mp
    awk 'BEGIN { print "trip,venue"; for (u = 0; u < 20; u++) for (i = 0; i < 200; i++)
        print "u" u "," (i == 101 ? "own" u : "common" i % 3) }' >traces.csv
    for model in bayes blend; do
        seqtrain -q --model $model --task link -o link.mp data.mp
        [[ $(named link.mp traces.csv | awk '$1 == $2' | wc -l) == 20 ]]
    done
}

@test "a trace at busy venues can be given to someone who is a regular at none" {
    awk 'BEGIN { print "user,trip,venue"; for (u = 0; u < 600; u++) for (i = 0; i < 20; i++)
        print "regular" u ",t," (i < 3 ? "busy" u % 2 : "home" u)
        for (i = 0; i < 4; i++) print "light,t,busy" i % 2 }' | segment -q --split none |
        seqtrain -q --model bayes -o bayes.mp
    awk 'BEGIN { print "trip,venue"; for (i = 0; i < 12; i++) print "t,busy" i % 2 }' >trace.csv
    [[ $(named bayes.mp trace.csv) == $'t\tlight' ]]
}

@test "the cuts among tied users favour neither low ids nor high ones" {
    awk 'BEGIN { print "user,trip,venue"; for (u = 1000; u < 2000; u++) print u ",1,hub\n" u ",2,hub" }' |
        segment -q --split none | seqtrain -q --task link --examples 400 -o link.mp
    printf 'trip,venue\nt,hub\n' | segment -q --split none | rank -q --format features link.mp - |
        column user >listed
    holds "$(grep -c '^1[0-4]' listed) >= 20 && $(grep -c '^1[5-9]' listed) >= 20"
}

@test "longitudes 180 and -180 are one place" {
    printf '%s\n' user,trip,venue,lat,lon ann,1,east,-16.8,180 bob,{1,2},far,10,10 |
        segment -q --split none | seqtrain -q --model bayes -o bayes.mp
    printf '%s\n' trip,venue,lat,lon t,west,-16.8,-180 >trip.csv
    [[ $(named bayes.mp trip.csv) == $'t\tann' ]]
}
