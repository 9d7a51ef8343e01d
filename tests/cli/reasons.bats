# Every reason that rank --explain gives is checked by reasons.py against the table.
load common

export OMP_NUM_THREADS=1

reasons() {
    python3 -B "$BATS_TEST_DIRNAME/reasons.py" "$@"
}

# table checkins|cascades SEED EVENTS ACTORS [COLUMN TO DROP...] writes log.csv and data.mp.
table() {
    reasons log "$@" >log.csv
    reasons links "$2" >links.csv
    segment -q --follows links.csv -o data.mp log.csv
}

# fit TASK [OPTION...] writes model.mp, and keeps the options for `check`.
fit() {
    fitted=(--task "$@")
    seqtrain -q "${fitted[@]}" --examples 500 --epochs 1 -o model.mp data.mp
}

# check MIN_VISITORS [RANK OPTION...] adds the kinds of reason that it met to the file `kinds`.
check() {
    rank -q --explain --format jsonl --top 20 --offer-homes --min-visitors "$@" data.mp model.mp >answers
    local at=()
    [[ ${2:-} != --at ]] || at=(--at "$(date -d "$3" +%s)")
    reasons check log.csv answers --follows links.csv "${fitted[@]}" --min-visitors "$1" "${at[@]}" >met
    [[ -s met ]]
    cat met >>kinds
}

met_every_kind() {
    reasons kinds "$1" >wanted
    run -1 grep -vxFf kinds wanted
}

@test "reasons for a next venue are true" {
    table checkins 1 900 24
    fit next
    check 3
    holds "$(jq -s 'map(select(.why)) | length' answers) > 0.9 * $(wc -l <answers)"
    check 1 --queries first
    check 5 --queries future
    check 3 --at 2025-06-01T08:10:00Z
    fit next --known-time
    check 3
    fit next --protocol frozen
    check 2
    check 3 --queries future
    table checkins 2 900 24 time offset
    fit next
    check 3
    table checkins 3 900 24 lat lon category
    fit next --protocol frozen --known-time
    check 3
    met_every_kind venue
}

@test "reasons for a set of venues are true" {
    table checkins 4 900 24
    fit set
    check 3
    holds "$(jq -s 'map(select(.why)) | length' answers) > 0.9 * $(wc -l <answers)"
    check 1 --include-seen
    fit set --protocol frozen
    check 5 --include-seen
    table checkins 5 900 24 time offset lat lon category
    fit set
    check 3 --include-seen
    met_every_kind set
}

@test "reasons for a trip's owner are true" {
    table checkins 6 900 24
    fit link
    check 3
    holds "$(jq -s 'map(select(.why)) | length' answers) > 0.9 * $(wc -l <answers)"
    table checkins 7 900 24 time offset
    fit link
    check 3
    # Trips are asked about that come before the known ones.
    reasons log checkins 8 900 24 lat lon category | sed 's/train$/TEST/; s/test$/train/; s/TEST$/test/' >log.csv
    segment -q -o data.mp log.csv
    fit link --protocol frozen
    check 3
    met_every_kind link
}

@test "reasons for a cascade's next user are true" {
    table cascades 9 900 24
    fit next
    check 3
    holds "$(jq -s 'map(select(.why)) | length' answers) > 0.9 * $(wc -l <answers)"
    check 1
    check 2 --queries future
    fit next --protocol frozen
    check 3
    fit next --known-time
    check 1
    table cascades 10 900 24 time offset parent
    fit next
    check 3
    met_every_kind cascade
}

@test "past what a reason reads, it says 'or more' or names its window" {
    reasons log checkins 11 9000 3 | awk -F, -v OFS=, 'NR > 1 && NR % 2 { $4 = "hub"; $5 = $6 = $7 = "" } 1' >log.csv
    reasons links 11 >links.csv
    segment -q --follows links.csv -o data.mp log.csv
    fit next
    check 1 --queries future
    grep -q 'counting the latest 2048 check-ins' answers
    grep -q 'or more' answers
    fit set
    check 1 --include-seen
    fit link
    check 1
    grep -q 'or more times' answers
}

@test "a model that had times says nothing of them beside a table that has none" {
    table checkins 12 900 24
    fit next
    table checkins 12 900 24 time offset
    check 3
}

@test "unsigned trips count as nobody in a reason" {
    table checkins 13 900 24
    fit next
    awk 'BEGIN { print "trip,venue,time"; for (t = 0; t < 9; t++) for (i = 0; i < 3; i++)
        print "x" t "," (i == 1 ? "secret" : "v0") "," 1800000000 + 9000 * t + 60 * i }' |
        segment -q --split none --columns user=none -o unsigned.mp
    rank -q --explain --format jsonl --top 100 unsigned.mp model.mp >answers
    jq -se 'map(select(.venue == "secret") | .why // "") | length > 0 and all(contains("other user") | not)' answers
}
