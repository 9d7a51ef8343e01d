# Planted patterns that only others' latest events, or the links, give away.
load common

export OMP_NUM_THREADS=1

# figure_of KEY [SEQTRAIN_OPTION...] on data.mp.
figure_of() {
    seqtrain -q "${@:2}" data.mp | rank -q | evalk -q --json | figure "$1"
}

@test "under replay blend finds the venue of the day, which opened after training" {
    awk 'BEGIN { srand(1); print "user,venue,time"
        for (day = 0; day < 60; day++) for (u = 0; u < 30; u++) {
            time = 1600000000 + 86400 * day + int(40000 * rand())
            print u ",home" u "," time; print u ",fair" day "," time + 60 } }' |
        segment -q -o data.mp
    holds "$(figure_of acc@1) > 0.9"
    holds "$(figure_of acc@1 --protocol frozen) < 0.05"
}

@test "under replay blend follows a friend who has just gone somewhere" {
    awk 'BEGIN { print "user,friend"; for (u = 0; u < 40; u += 2) print u "," u + 1 }' >friends.csv
    awk 'BEGIN { srand(1); print "user,venue,time"
        for (day = 0; day < 60; day++) for (u = 0; u < 40; u++) {
            venue = u % 2 ? venue : int(25 * rand())
            time = 1600000000 + 86400 * day + 3600 * (u % 2) + int(3000 * rand())
            if (u % 2) print u ",home" u "," time
            print u ",bar" venue "," time + 60 } }' >log.csv
    segment -q --friends friends.csv -o data.mp log.csv
    holds "$(figure_of acc@1) > 0.9"
    holds "$(figure_of acc@1 --protocol frozen) < 0.2"
}

@test "every follower of a hub counts, and one who has never posted is a candidate" {
    awk 'BEGIN { print "follower,followed"; print "quiet,small"
        for (i = 0; i < 3000; i++) print "f" i ",hub"; print "zed,hub" }' >follows.csv
    awk 'BEGIN { print "cascade,user,time"
        for (c = 0; c < 40; c++) { time = 1600000000 + 1000 * c
            print c "," (c % 2 ? "hub" : "small") "," time; print c ",zed," time + 5 }
        print "of-hub,hub,1600050000"; print "of-small,small,1600050000" }' |
        segment -q --split none --follows follows.csv -o data.mp
    seqtrain -q data.mp | rank -q --format features --user of-hub --user of-small |
        column cascade user follows >found
    grep -xP 'of-hub\tzed\t1' found
    grep -xP 'of-small\tzed\t0' found
    grep -xP 'of-small\tquiet\t1' found
}
