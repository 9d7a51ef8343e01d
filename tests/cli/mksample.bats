#!/usr/bin/env bats

load common

# counts COLUMN: how often each value of the table on standard input occurs, largest first.
counts() {
    awk -F, -v column="$1" 'NR > 1 { n[$column]++ } END { for (v in n) print n[v] }' | sort -rn
}

# The share of check-ins at a venue that their user has visited before.
revisits() {
    awk -F, 'NR > 1 { again += seen[$1, $2]++ > 0 } END { print again / (NR - 1) }'
}

@test "every shape has exactly the events asked for, and segment keeps them all" {
    for kind in checkins:{typical,heavy-user,one-point,hub,pairs} \
        cascades:{typical,hub,long-cascade,pairs}; do
        for events in 4 1001; do
            mksample "${kind%:*}" --shape "${kind#*:}" --events "$events" | segment 2>notes >data.mp
            grep -q "kept $events " notes
        done
    done
}

@test "the seed decides the bytes" {
    for kind in checkins cascades; do
        mksample "$kind" --events 500 -o first.csv
        mksample "$kind" --events 500 --links links.csv | cmp - first.csv
        mksample "$kind" --events 500 --seed 2 -o other.csv
        run -1 cmp first.csv other.csv
    done
}

@test "logs are skewed, and the hard shapes are as named" {
    for column in 1 2; do
        mksample checkins | counts "$column" >sizes
        holds "$(sed -n 1p sizes) > 10 * 20000 / $(wc -l <sizes)" # ten times the mean
    done
    holds "$(mksample checkins --shape heavy-user | counts 1 | sed -n 1p) > 9000"
    [[ $(mksample checkins --shape one-point | counts 4) == 20000 ]]
    [[ $(mksample checkins --shape hub --users 90 | grep '^user\|,v0,' | counts 1 | wc -l) == 90 ]]
    [[ $(mksample checkins --shape pairs | counts 1 | uniq) == 2 ]]
    [[ $(mksample cascades --shape long-cascade | counts 1 | sed -n 1p) == 10000 ]]
}

@test "users have habits, unless items are independent" {
    holds "$(mksample checkins | revisits) > 0.15 + $(mksample checkins --independent | revisits)"
}

@test "reposts follow the links, which one pipeline can use" {
    mksample cascades --links follows.csv | tee log.csv | segment --follows follows.csv >data.mp
    awk -F, 'NR == FNR { follows[$0]; next }
        FNR > 1 && $4 { parents++; if (!(($2 "," $4) in follows)) exit 1 }
        END { if (parents < FNR / 2) exit 1 }' follows.csv log.csv
    mksample checkins --links friends.csv | segment --friends friends.csv 2>notes >data.mp
    grep -q 'dropped: 0 to unknown ids, 0 to self, 0 repeated' notes
}

@test "wrong command lines and full disks leave nothing" {
    refuses 2 'checkins or cascades' mksample
    refuses 2 'are for checkins' mksample cascades --shape one-point -o log.csv
    refuses 2 'more than --events' mksample checkins --events 10 --users 11
    refuses 2 'a file of its own' mksample checkins -o log.csv --links ./log.csv
    refuses 1 'space' mksample checkins -o /dev/full --links links.csv
    [[ ! -e log.csv && ! -e links.csv ]]
}
