#!/usr/bin/env bats
# segment's options, notes and refusals. tests/unit/segment.c checks what each does to the events.

load common

log() {
    mksample checkins --events 300
}

# notes TEXT OPTION...: segment succeeds on standard input, and says TEXT.
notes() {
    local text=$1
    shift
    segment "$@" 2>notes >noted.mp
    cat notes
    grep -qF -- "$text" notes
}

@test "typed defaults and the file's name change no byte" {
    log >first.csv
    cp first.csv 'second copy.csv'
    segment -o first.mp first.csv
    segment --window 360m --split 70,10,20 --split-by cutoff 'second copy.csv' | cmp - first.mp
    segment --gap 6h -o gap.mp first.csv
    run -1 cmp first.mp gap.mp
    for seed in 1 2; do
        segment --split-by random --seed $seed first.csv | mpcat --export dataset -o $seed.tsv
    done
    run -1 cmp 1.tsv 2.tsv
    segment --quiet first.csv 2>notes >/dev/null
    [[ ! -s notes ]]
    refuses 2 'which is an input' segment -o first.csv --train first.csv
}

@test "what is dropped or merged is counted" {
    printf 'user,venue,lat,lon\nu,a,1,1\nu,a,2,2\nu,b,,\nv,a,1,1\n' >log.csv
    notes 'events dropped by --dedupe: 1' --dedupe <log.csv
    grep -q 'several coordinates, given the commonest: 1' notes
    grep -q 'venues with no coordinates: 1' notes
    notes 'events dropped by --min-user: 1' --min-user 2 <log.csv
    notes 'kept 3 check-ins: 2 users, 1 venues' --min-item 2 <log.csv
    notes ': 1 users' --sample-users 1 <log.csv
    notes '--grid dropped events with no coordinates: 1' --grid 500km <log.csv
    printf 'cascade,user\nm,a\nm,a\n' | notes 'first in a cascade: 1'
}

@test "a filter that leaves nothing is named" {
    for filter in user item length distinct; do
        log | refuses 1 "--min-$filter 999 leaves no events" segment --min-user 2 "--min-$filter" 999
    done
    printf 'user,lat,lon\nu,0,0\n' | refuses 1 '--grid leaves no events' segment --grid 1km
    echo user,venue | refuses 1 'no rows' segment
    refuses 1 'the file is empty' segment /dev/null
    refuses 1 'missing.csv: cannot be opened' segment missing.csv
}

@test "empty and overlapping splits are reported" {
    printf 'user,venue\nu,a\n' | notes 'leaves no validation data'
    grep -q 'leaves no test data' notes
    printf 'user,venue,time,split\nu,a,2012-01-05,train\nv,a,2012-01-02,test\nv,a,2012-01-09,test\n' |
        notes 'training runs 3.0 days past the first test event, and past 50.0% of them'
    grep -qF -- '--split-by cutoff, the default, gives a true forecast' notes
    log | notes 'test: '
    run -1 grep overlap notes
    log | notes 'test: ' --split-at 2022-09-01,2022-10-01
    run -1 grep overlap notes
}

@test "the default cuts at two moments, names them, and equals --split-at there" {
    for kind in checkins cascades; do
        mksample "$kind" --events 1000 >log.csv
        notes 'cut in time: valid starts at' <log.csv
        run -1 grep 'too few distinct times' notes
        moments=$(sed -n 's/.*valid starts at \(.*\) and test starts at /\1,/p' notes)
        segment --split-at "$moments" log.csv | mpcat --export dataset >expected
        mpcat --export dataset noted.mp | cmp - expected
        mpcat noted.mp | grep '700 train, 100 valid, 200 test'
    done
}

@test "times too coarse for the shares are reported" {
    printf 'user,venue,time\nu,a,2012-01-01\nv,a,2012-01-01\nu,b,2012-01-01\nu,c,2012-01-02\n' >log.csv
    notes 'too few distinct times for the shares, so they are 75,0,25' <log.csv
    grep -q 'cut in time: test starts at 2012-01-02T00:00:00Z$' notes
    head -n 4 log.csv | notes 'so they are 100,0,0'
}

@test "shares override a split column, and --default-split-by does not" {
    log >log.csv
    sed '1s/$/,split/; 2,$s/$/,train/' log.csv >marked.csv
    segment --split 70,10,20 marked.csv | cmp - <(segment log.csv)
    segment --default-split-by user marked.csv | cmp - <(segment marked.csv)
    segment --default-split-by user log.csv | cmp - <(segment --split-by user log.csv)
    for option in --split-by=time --split-at=2022-09-01,2022-10-01 --split=none; do
        segment --default-split-by user "$option" log.csv | cmp - <(segment "$option" log.csv)
    done
    cut -d, -f1,2 log.csv >untimed.csv
    segment untimed.csv | cmp - <(segment --split-by user untimed.csv)
    refuses 1 '--split-by cutoff needs times' segment --split-by cutoff untimed.csv
}

@test "files by split equal a split column" {
    printf 'user,venue,time,split\nu,a,1,train\nu,b,2,VAL\nu,c,3,test\nv,a,4,train\n' >all.csv
    for split in train val test; do
        grep -i "split\|$split" all.csv | cut -d, -f1-3 >"$split.csv"
    done
    segment --train train.csv --valid val.csv --test test.csv | cmp - <(segment all.csv)
    refuses 1 'has a split column, unlike' segment train.csv all.csv
    sed s/VAL/later/ all.csv | refuses 1 'is not train, valid or test' segment
    sed 1s/user,venue/cascade,user/ all.csv | refuses 1 "cascade 'u' is in both train and valid" segment
}

@test "trips may stand in for users only when unsplit" {
    printf 'trip,venue\nt,a\nt,b\n' >trips.csv
    refuses 1 '--split none' segment trips.csv
    notes '1 trips of unknown users' --split none <trips.csv
}

@test "cascade lines equal their table" {
    printf 'a,1 b,2\n\nc,5 a,9 \n' | segment --layout cascade-lines |
        cmp - <(printf 'cascade,user,time\n1,a,1\n1,b,2\n2,c,5\n2,a,9\n' | segment)
    echo 'a,1 b' | refuses 1 "line 1, column 2: 'b' is not a pair" segment --layout cascade-lines
}

@test "links are read by their headings, or else by position" {
    printf 'user,venue\nuser1,a\nuser2,a\nc,a\n' >log.csv
    printf 'user2,user1\nuser1,user2\nc,c\nc,nobody\nuser2,user1\n' >links
    notes 'links kept: 1; dropped: 1 to unknown ids, 1 to self, 2 repeated' --friends links <log.csv
    notes 'links kept: 2;' --follows links <log.csv
    segment --follows <(echo c user1) log.csv >expected.mp
    for table in '# edges\n# from to\nc\tuser1' 'user,follows\nc,user1' 'followee,follower\nuser1,c' \
        'user_id,follower_id\nuser1,c' 'idol,follower\nuser1,c' ',source,target\n0,c,user1'; do
        segment --follows <(printf '%b\n' "$table") log.csv | cmp - expected.mp
    done
    segment --follows <(echo user1 c) -o reversed.mp log.csv
    run -1 cmp expected.mp reversed.mp
}

# users OPTION...: those of the dataset made from log.csv, on one line.
users() {
    segment -q "$@" log.csv | mpcat --export items | tail -n +2 | xargs
}

@test "cascades keep the users whom only the links name, but none whom a filter drops" {
    printf 'cascade,user,parent\nm,b,\nm,d,a\nm,f,x\nn,b,\nn,f,b\n' >log.csv
    printf 'a,b\nc,d\nf,e\n' >links
    notes 'users with links and no events: 3' --follows links <log.csv
    grep -q 'links kept: 3; dropped: 0 to unknown ids' notes
    [[ $(mpcat --export links noted.mp | tail -n +2 | xargs) == 'a b c d f e' ]]
    [[ $(mpcat --export dataset noted.mp | awk '$2 == "d"' | cut -f3) == a ]]
    [[ $(users --friends links) == 'a b c d e f' ]]
    [[ $(users --follows <(echo fan,idol && cat links)) == 'a b c d e f' ]]
    [[ $(users --follows links --min-item 2) == 'a b c e f' ]]
    [[ $(users --follows links --sample-users 3) == 'b d f' ]]
}

@test "whether a follower posts later shows in neither the users nor the graph" {
    printf 'follower,followed\nb,a\nc,a\n' >links
    for poster in b c; do
        printf 'cascade,user,split\nm,a,train\nm,d,train\nn,a,test\nn,%s,test\n' $poster >log.csv
        [[ $(users --follows links) == 'a b c d' ]]
        segment --follows links log.csv | mkgraph | mpcat --export graph >$poster.tsv
    done
    cmp b.tsv c.tsv
}

@test "every tool copes with users who have no events" {
    mksample cascades --events 400 --links links.csv -o log.csv
    sed -n '2,40s/^/silent/p' links.csv >silent.csv
    segment --follows <(cat links.csv silent.csv) -o data.mp log.csv
    mkgraph -o graph.mp data.mp
    dgi-embed --dim 4 --epochs 1 data.mp graph.mp | mpcat --export embedding | grep -c ^silent
    candidates=$(mpcat --export items data.mp | tail -n +2 | wc -l)
    for model in "stt --dim 8 --epochs 1" "blend --epochs 1" markov popular; do
        # shellcheck disable=SC2086
        seqtrain --threads 1 --model $model data.mp graph.mp | rank -o ranking.mp
        evalk --json ranking.mp | jq -e ".candidates == $candidates and .mrr > 0"
    done
    mkreport data.mp ranking.mp | grep "<b>$candidates</b>users"
}

@test "a table of venues equals the same columns in the log" {
    log >log.csv
    cut -d, -f2,4- log.csv >venues.csv
    cut -d, -f1-3 log.csv >bare.csv
    segment --venues venues.csv bare.csv | cmp - <(segment log.csv)
    segment --venues <(sed 1d venues.csv) --venue-columns venue=1,lat=2,lon=3 --grid 1km bare.csv |
        cmp - <(cut -d, -f1,3-5 log.csv | segment --grid 1km)
    refuses 1 'is a venue of the log' segment --venues <(sed '2,$s/^/x/' venues.csv) bare.csv
}

@test "options that cannot apply are refused" {
    for options in '--window 1h --gap 1h' '--split 70,20' '--split 80,20,20' '--window 6' \
        '--split none --split-by time' '--split-at 2012-02-01,2012-01-01' '--split-at 1/2/2012,2013' \
        '--split 80,0,20 --test x' '--train x y' '--friends x --follows y' --no-header \
        '--friends x --friends y'; do
        read -ra words <<<"$options"
        refuses 2 segment: segment "${words[@]}" </dev/null
    done
    printf 'user,venue\nu,a\n' | refuses 1 '--window needs times' segment --window 6h
    printf 'user,venue\nu,a\n' | refuses 1 '--round-time needs times' segment --round-time 1h
    mksample cascades --events 9 | refuses 1 '--gap is for check-ins' segment --gap 1h
}

@test "the public data sets have their published sizes" {
    need_data
    notes '147938 check-ins: 1083 users, 5135 venues' --layout tsmc <"$WAYMARK_DATA/nyc.tsv.gz"
    notes 'test: 8897 events in 1350 trips' <"$WAYMARK_DATA/nyc-trips.csv.gz"
    notes '157251 check-ins: 1000 users' --layout snap <"$WAYMARK_DATA/gowalla.tsv.gz"
    notes 'links kept: 46001;' --friends "$WAYMARK_DATA/gowalla-visits-friends.csv.gz" \
        <"$WAYMARK_DATA/gowalla-visits.csv.gz"
    notes '3442 cascades' <"$WAYMARK_DATA/twitter.csv.gz"
    notes '100 cascades' --layout cascade-lines <"$WAYMARK_DATA/twitter-lines.txt"
}
