# Homes in answer tables, and the permissions of files. reasons.bats covers what a reason may tell.
load common

export OMP_NUM_THREADS=1

# visits USER VENUE COUNT HOUR [CATEGORY] prints a row a day.
visits() {
    awk -v row="$1,$2" -v days="$3" -v hour="$4" -v category="${5:-}" 'BEGIN {
        while (day++ < days) print row "," 1704067200 + 86400 * day + 3600 * hour "," category }'
}

# Each venue has enough visitors. Ann and Al live in the flat, and Ann works at the desk.
town() {
    echo user,venue,time,category
    visits ann flat 14 22
    visits al flat 9 6
    visits ann desk 15 10
    for user in bob cy dee; do
        visits $user flat 1 15
        visits $user desk 1 11
        visits $user bar 8 23
    done
    visits ann bar 12 21
    visits eve park 1 12
}

# offered USER TABLE MODEL [OPTION...] prints the venues, sorted, and leaves `notes`.
offered() {
    segment -q --split none "$2" |
        rank --format jsonl --user "$1" "${@:4}" "$3" - 2>notes | jq -r .venue | sort | xargs
}

@test "a venue whose category is a home is offered only to its visitors" {
    local homes=("Home (private)" "Residential Building (Apartment / Condo)" Home HOMES "private_residence"
        "Housing Development" "Community > Residential Building" 4bf58dd8d48988d103941735)
    local others=("Home Depot" "Furniture / Home Store" "Funeral Home" Steakhouse "Opera House"
        "Home Services" Building "Homeware" "Home > Garden Centre")
    {
        echo user,venue,time,category
        visits eve park 1 12
        for user in ann bob cy; do
            for i in "${!homes[@]}"; do visits $user "home$i" 1 12 "${homes[i]}"; done
            for i in "${!others[@]}"; do visits $user "shop$i" 1 12 "${others[i]}"; done
        done
    } >log.csv
    segment -q --split none log.csv | seqtrain -q --model popular -o model.mp
    [[ $(offered eve log.csv model.mp) == "park $(echo shop{0..8})" ]]
    grep '8 venues that seem to be homes, 8 by category and 0 by visits' notes
    [[ $(offered eve log.csv model.mp --min-visitors 0) != *home* ]]
    [[ $(offered ann log.csv model.mp) == "$(echo home{0..7} shop{0..8})" ]]
    [[ $(offered eve log.csv model.mp --offer-homes) == "$(echo home{0..7} park shop{0..8})" ]]
    run -1 grep homes notes
    printf 'user,venue\neve,park\n' >eve.csv
    [[ $(offered eve eve.csv model.mp) == "park $(echo shop{0..8})" ]]
}

@test "so is one that a household fills at night, beside a whole or a partial table" {
    town >log.csv
    grep -E '^(user|eve),' log.csv >eve.csv
    for model in popular blend clsr; do
        segment -q --split none log.csv | seqtrain -q --model $model --task set -o model.mp
        for table in log.csv eve.csv; do
            [[ $(offered eve $table model.mp) == "bar desk" ]]
            grep '0 by category and 1 by visits' notes
        done
        [[ $(offered eve log.csv model.mp --offer-homes) == "bar desk flat" ]]
        [[ $(offered al log.csv model.mp --include-seen) == "bar desk flat" ]]
    done
}

@test "a table shows a home that is new to the model, but one user's rows make none of a bar" {
    town >log.csv
    grep -v flat log.csv | segment -q --split none | seqtrain -q --model popular -o model.mp
    [[ $(offered eve log.csv model.mp) == "bar desk park" ]]
    grep -E '^(user|eve|ann),' log.csv >two.csv
    [[ $(offered eve two.csv model.mp) == "bar desk park" ]]
}

# ebd02b1 trained them on `town` with 40 more nights of Ann's at the flat, by
# segment --split none | seqtrain --task set --model NAME, and for blend --dim 4 --epochs 1.
@test "a model that marks no homes is judged by its events, or else by its counts" {
    town | grep -E '^(user|eve),' >eve.csv
    for model in "$BATS_TEST_DIRNAME"/old-models/{blend,popular}.mp; do
        [[ $(offered eve eve.csv "$model") == "bar desk" ]]
        [[ $(offered eve eve.csv "$model" --offer-homes) == "bar desk flat" ]]
    done
}

@test "without times, it takes more visits to make a home" {
    town | cut -d, -f1,2 >log.csv
    segment -q --split none log.csv | seqtrain -q --model popular -o model.mp
    [[ $(offered eve log.csv model.mp) == "bar desk park" ]]
}

@test "a new file is closed to others, and a stricter umask is kept" {
    town >log.csv
    for case in 000:660 022:640 077:600; do
        umask "${case%:*}"
        mkdir "$case"
        segment -q -o "$case/data.mp" log.csv
        seqtrain -q --model markov "$case/data.mp" >"$case/redirected.mp"
        rank -q -o "$case/ranking.mp" "$case/redirected.mp"
        rank -q -o "$case/answers.csv" "$case/redirected.mp"
        mkreport -q -o "$case/report.html" "$case/data.mp" "$case/ranking.mp"
        mpcat -q -o "$case/events.csv" "$case/data.mp"
        [[ $(stat -c %a "$case"/* | sort -u) == "${case#*:}" ]]
    done
}

@test "a stream that is replaced is closed to others, and a table keeps its permissions" {
    town >log.csv
    touch data.mp answers.csv
    chmod 664 data.mp answers.csv
    segment -q -o data.mp log.csv
    seqtrain -q --model markov data.mp | rank -q -o answers.csv
    [[ $(stat -c %a data.mp answers.csv | xargs) == "660 664" ]]
}

@test "a checkpoint is closed to others" {
    umask 022
    mksample checkins -q --events 500 | segment -q -o data.mp
    seqtrain -q --model clsr --dim 4 --epochs 2 --checkpoint checkpoint -o model.mp data.mp
    [[ $(stat -c %a checkpoint) == 640 ]]
}

@test "all that a pipeline makes is closed to others" {
    umask 022
    mksample checkins -q --events 500 -o log.csv
    make -s -f "$ROOT/pipelines/next.mk" DATA=log.csv OUT=out MODELS=popular
    [[ -s out/times.tsv && -z $(find out ! -type l -perm /007) ]]
}
