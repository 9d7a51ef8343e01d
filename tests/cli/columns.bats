# A blend model beside a table that lacks some of the columns that it was trained on.
load common

export OMP_NUM_THREADS=1

# The columns are user, venue, time, lat, lon, category and split. Times are five hours east of UTC.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins --events 4000 | cut -d, -f1-6 | awk -F, -v OFS=, '
        NR > 1 { $3 = substr($3, 1, 19) "+05:00" }
        { print $0, (NR == 1 ? "split" : NR <= 2800 ? "train" : NR <= 3200 ? "valid" : "test") }' \
        >full.csv
    segment -q full.csv | seqtrain -q -o full.mp
}

# mrr TABLE MODEL [RANK_OPTION...] leaves rank's notes in `notes`.
mrr() {
    segment -q "$1" | rank "${@:3}" "$2" - 2>notes | evalk -q --json | figure mrr
}

# as_good TABLE MODEL TEXT: as a model trained on that table, and with a note.
as_good() {
    segment -q "$1" | seqtrain -q -o own.mp
    own=$(mrr "$1" own.mp)
    run -1 grep 'fitted again' notes
    holds "$(mrr "$1" "$2") > $own - 0.02"
    grep "the table lacks $3" notes
}

@test "without times" {
    cut -d, -f1,2,4- "$BATS_FILE_TMPDIR/full.csv" >table.csv
    as_good table.csv "$BATS_FILE_TMPDIR/full.mp" times
    grep 'the protocol is frozen' notes
}

@test "with the same moments in UTC" {
    accuracy_only
    python3 -c '
import csv, datetime, sys
out = csv.writer(sys.stdout)
for n, row in enumerate(csv.reader(sys.stdin)):
    row[2] = int(datetime.datetime.fromisoformat(row[2]).timestamp()) if n else row[2]
    out.writerow(row)' <"$BATS_FILE_TMPDIR/full.csv" >table.csv
    as_good table.csv "$BATS_FILE_TMPDIR/full.mp" 'local hours'
}

@test "local times that merely lack their zone lack nothing" {
    sed 's/+05:00//' "$BATS_FILE_TMPDIR/full.csv" >table.csv
    zoned=$(mrr "$BATS_FILE_TMPDIR/full.csv" "$BATS_FILE_TMPDIR/full.mp")
    holds "($(mrr table.csv "$BATS_FILE_TMPDIR/full.mp") - $zoned) ^ 2 < 1e-8"
    run -1 grep 'fitted again' notes
}

@test "without coordinates, the model supplies those that it knows" {
    accuracy_only
    cut -d, -f1-3,6- "$BATS_FILE_TMPDIR/full.csv" >table.csv
    whole=$(mrr "$BATS_FILE_TMPDIR/full.csv" "$BATS_FILE_TMPDIR/full.mp")
    holds "$(mrr table.csv "$BATS_FILE_TMPDIR/full.mp") == $whole"

    awk -F, -v OFS=, 'NR > 1 && $2 ~ /[0-3]$/ { $2 = $2 "-new" } { print }' table.csv >new.csv
    as_good new.csv "$BATS_FILE_TMPDIR/full.mp" 'the coordinates of its new venues'
    segment -q new.csv | rank -q --format tsv --top 1 "$BATS_FILE_TMPDIR/full.mp" - |
        column lat | grep -c '[0-9]'
}

@test "the parent column is worth having, and a table may lack it" {
    accuracy_only
    mksample cascades --events 5000 -o parents.csv
    cut -d, -f1-3 parents.csv >table.csv
    segment -q parents.csv | seqtrain -q -o parents.mp
    as_good table.csv parents.mp parents
    holds "$(mrr parents.csv parents.mp) > $own + 0.01"
}
