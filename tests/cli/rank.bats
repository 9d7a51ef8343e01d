load common
load rankings

setup_file() {
    make_fixtures
}

setup() {
    enter_fixtures
}

@test "rank: each kind of query has its count" {
    for pair in each=3 last=3 first=3 future=3; do
        rank -q --queries "${pair%=*}" --top 1 --format jsonl worked.mp worked-model.mp >out
        [[ $(wc -l <out) == "${pair#*=}" ]]
    done
    count() { rank -q "$@" data.mp next.mp | evalk --json | figure queries; }
    holds "$(count) > $(count --queries last) && $(count --queries first) >= $(count --queries last)"
    holds "$(count --split valid) != $(count)"
}

@test "rank: seen items are excluded by default for cascades and set, and not for the next venue" {
    [[ $(answers bob --min-visitors 0 --offer-homes) == "park cafe bar gym home zoo" ]]
    [[ $(answers bob --min-visitors 0 --offer-homes --exclude-seen) == "home zoo" ]]
    [[ $(rank -q data.mp set.mp | evalk --json | figure seen) == '"excluded"' ]]
    rank -q --format queries cascades.mp >out
    each_satisfies '.excluded == (.history | sort)' <out
    rank -q --format queries --include-seen cascades.mp | each_satisfies '.excluded == []'
}

@test "rank: for set, seen venues leave the relevant ones, and a user with none is skipped" {
    [[ $(rank -q --task set --format qrels worked.mp | cut -d' ' -f3 | xargs) == zoo ]]
    [[ $(rank -q --task set --include-seen --format qrels worked.mp | wc -l) == 6 ]]
    rank --task set --format qrels worked.mp 2>&1 | grep 'skipped 2 of 3 users'
}

@test "rank: for set, a user with no test event is in the table, and counted when skipped" {
    { cat worked.csv && echo dee,park,1700000000,,,,train; } | segment -q -o more.mp
    seqtrain -q --model popular --task set -o more-model.mp more.mp
    rank -q --top 1 --format jsonl --user dee more.mp more-model.mp | satisfies '.venue == "cafe"'
    rank more.mp more-model.mp 2>notes | evalk --json | satisfies '.queries == 1'
    grep 'skipped 3 of 4 users' notes
}

@test "rank: a table offers a home to nobody but its own visitor" {
    [[ $(answers ann) == "park cafe bar gym home" ]]
    [[ $(answers bob) == "park cafe bar gym" ]]
    [[ $(answers bob --min-visitors 4) == "park cafe bar gym" ]]
    answers cy --exclude-seen >none
    [[ $(<none) == "" ]]
    [[ $(answers ann --exclude-category Home --exclude-category Food) == "park gym" ]]
    rank -q --format trec worked.mp worked-model.mp | grep -c ' home ' | grep -x 3
}

@test "rank: --near and --category narrow the candidates, the user's own included" {
    [[ $(answers ann --near 40.7,-74 --within 2km) == "park cafe" ]]
    [[ $(answers ann --category Food) == "cafe bar" ]]
    [[ $(answers ann --category Food --near 40.8,-74 --within 1km --top 1) == "bar" ]]
    refuses 1 "no venue is of the category 'home'" \
        rank --format tsv --exclude-category home worked.mp worked-model.mp
    refuses 2 "LAT,LON" rank --format tsv --near 140,2 --within 1km worked.mp worked-model.mp
    refuses 2 "go together" rank --format tsv --near 40,2 worked.mp worked-model.mp
    refuses 1 "is it 'Home'?" rank --category home worked.mp worked-model.mp
    refuses 1 "no venue lies within 1000m" rank --near 10,10 --within 1km worked.mp worked-model.mp
}

@test "rank: what is scored is never filtered" {
    refuses 2 "never filtered" rank --category Food --format mp worked.mp worked-model.mp
    refuses 2 "never filtered" rank --category Food -o ranking worked.mp worked-model.mp
    refuses 2 "never filtered" rank --min-visitors 5 --format trec worked.mp worked-model.mp
    rank --min-visitors 5 --exclude-category Food worked.mp worked-model.mp 2>notes |
        cmp - <(rank worked.mp worked-model.mp)
    grep 'is not filtered' notes
}

@test "rank: the name of the output, or an option for tables, chooses the format" {
    for format in csv geojson trec mp; do
        rank -q -o out.$format worked.mp worked-model.mp
        rank -q --format $format worked.mp worked-model.mp | cmp - out.$format
    done
    rank -q --format mp -o named.csv worked.mp worked-model.mp
    cmp named.csv out.mp
    rank -q --category Food worked.mp worked-model.mp |
        cmp - <(rank -q --category Food --format tsv worked.mp worked-model.mp)
}

@test "rank: with no queries, it says which others there are" {
    segment -q --window 1s -o single.mp worked.csv
    refuses 1 "--queries first" rank single.mp worked-model.mp
    rank -q --queries first single.mp worked-model.mp | evalk --json | satisfies '.queries == 6'
    refuses 1 "--split none" rank --split valid worked.mp link.mp
}

@test "rank: the table formats agree" {
    ask() { rank -q --queries future --user ann --top 1 --format "$1" worked.mp worked-model.mp; }
    [[ $(ask csv) == $'user,rank,venue,score,category,lat,lon\nann,1,park,0.275,Park,40.7,-74' ]]
    [[ $(ask tsv | tr '\t' ,) == "$(ask csv)" ]]
    ask jsonl | satisfies '. == {user: "ann", rank: 1, venue: "park", score: 0.275, category: "Park",
        lat: 40.7, lon: -74}'
    ask geojson | satisfies '.type == "FeatureCollection" and (.features[0] |
        .geometry == {type: "Point", coordinates: [-74, 40.7]} and .properties.venue == "park")'
    rank -q --format geojson --min-visitors 0 --offer-homes worked.mp worked-model.mp |
        satisfies '.features | length == 18 and .[5].geometry == null'
}

@test "rank: odd ids stay text in every format" {
    printf 'user,venue\n=1+1,"a,""b"" c"\n=1+1,Caf\xe9\n=1+1,Caf\xe9\n' | segment -q --split none -o odd.mp
    seqtrain -q --model popular -o odd-model.mp odd.mp
    rank -q --format csv odd.mp odd-model.mp | tail -n 1 | grep -F "\"'=1+1\",2,\"a,\"\"b\"\" c\","
    rank -q --format jsonl odd.mp odd-model.mp | jq -se 'map(.venue) == ["Café", "a,\"b\" c"]'
    rank -q --format trec odd.mp odd-model.mp | grep -F ' a,"b"%20c 2 '
}

@test "rank: the nightly job gives ten venues to each user of a fresh export" {
    { cat log.csv && tail -n 1 log.csv | sed 's/^[^,]*,[^,]*/newcomer,new-venue/'; } >export.csv
    segment -q --split none export.csv | rank --top 10 --format csv -o answers.csv next.mp - 2>notes
    grep '1 of .* venues are unknown to the model' notes
    grep '1 of .* users are unknown to the model' notes
    [[ $(tail -n +2 answers.csv | cut -d, -f1 | uniq -c | awk '{ print $1 }' | sort -u) == 10 ]]
    diff <(cut -d, -f1 answers.csv | sort -u) <(cut -d, -f1 export.csv | sort -u)
}

@test "rank: unsigned trips are linked from a saved model, or to nobody known" {
    { echo trip,venue && printf 'mine,%s\n' "$(sed -n 2p log.csv | cut -d, -f2)" && echo far,nowhere; } |
        segment -q --split none -o trips.mp
    rank --top 3 --format tsv link.mp trips.mp >out 2>notes
    [[ $(head -n 1 out) == $'trip\trank\tuser\tscore' && $(wc -l <out) == 7 ]]
    grep 'answered 1 of 2 queries by popularity' notes
    rank -q --top 1 --unknown 0.001 --format jsonl link.mp trips.mp |
        jq -se 'map(.user == null) == [true, false]'
    [[ $(rank -q --unknown 1 --format tsv link.mp trips.mp | grep -c 'nobody known') == 2 ]]
}

@test "rank: a blank user column makes trips unsigned, but not one that is filled further down" {
    printf 'user,trip,venue\n,a,park\n,b,gym\n' | segment -q --split none |
        cmp - <(printf 'trip,venue\na,park\nb,gym\n' | segment -q --split none)
    { echo user,trip,venue && seq -f ',%g,park' 5000 && echo ann,1,gym; } >mixed.csv
    refuses 1 "line 5002, column 1" segment --split none mixed.csv
}

@test "rank: a saved model is scored on the whole of a new table" {
    segment -q --split 0,0,100 log.csv | rank -q worked-model.mp - | evalk --json >out
    rank -q --queries each --format qrels <(segment -q --split none log.csv) | wc -l >count
    [[ $(figure queries <out) == $(<count) ]]
}

@test "rank: --at gives future queries their time" {
    ask() { rank -q --queries future --known-time --format queries --user ann "$@" worked.mp; }
    [[ $(ask --at 2024-01-01T00:00:00Z | figure time) == 1704067200 ]]
    refuses 1 "before the last event of user 'ann'" ask --at 2020-01-01T00:00:00Z
    rank -q --known-time --format queries --user ann --at 2024-01-01 worked.mp |
        cmp - <(ask --at 2024-01-01)
    refuses 2 "--at" ask --at soon
    refuses 2 "seqtrain --known-time" rank --queries future --at 2024-01-01 worked.mp worked-model.mp
    awk -F, -v OFS=, '{ print $0, NR == 1 ? "offset" : 120 }' worked.csv | segment -q -o worked.mp
    [[ $(ask --at '2024-01-01 02:00' | figure time) == 1704067200 ]]
}

@test "rank: blend explains its answers, and heeds --at and the filters" {
    seqtrain -q --threads 1 --known-time --epochs 1 -o blend.mp data.mp
    ask() { rank -q --queries future --top 3 --format jsonl "$@" data.mp blend.mp; }
    ask --at '2030-01-01 04:00' --explain >night
    ask --at '2030-01-01 13:00' --explain >noon
    run -1 cmp -s night noon
    jq -se 'any(.why // "" | test("visited"))' noon
    ask --at '2030-01-01 13:00' | jq -c . | diff - <(jq -c 'del(.why)' noon)
    category=$(head -n 1 noon | jq -r .category)
    ask --category "$category" | each_satisfies ".category == \"$category\""
}

@test "rank: threads and shards change no answer" {
    rank -q --threads 1 data.mp next.mp | cmp - <(rank -q --threads 3 data.mp next.mp)
    rank -q --threads 1 --format geojson data.mp next.mp |
        cmp - <(rank -q --threads 3 --format geojson data.mp next.mp)
    for shard in 1 2 3; do rank -q --shard $shard/3 --format trec data.mp next.mp; done >parts
    rank -q --format trec data.mp next.mp | cmp - parts
}

@test "rank: the end of a long cascade gets the same answer alone as among all its queries" {
    mksample cascades -q --events 5000 --shape long-cascade | segment -q --split none -o long.mp
    seqtrain -q --model markov -o long-model.mp long.mp
    for kind in each last; do
        rank -q --queries $kind --top 3 --format tsv -o $kind.tsv long.mp long-model.mp
    done
    awk '$3 > 2400' last.tsv | grep -v ^query >ends
    [[ $(wc -l <ends) == 3 && $(grep -cFxf ends each.tsv) == 3 ]]
}

@test "rank: exported queries show what may be seen, and no more" {
    rank -q --format queries --user bob worked.mp | satisfies '.user == "bob" and .truth == ["gym"] and
        .history == ["park", "cafe", "bar", "gym", "park", "park"] and (.times | length) == 6 and
        (has("time") | not)'
    rank -q --format queries --user bob --history 2 worked.mp | satisfies '.history == ["park", "park"]'
    rank -q --format queries --task set worked.mp | satisfies '.history | length == 5'
    rank -q --format queries --task link worked.mp | each_satisfies 'has("user") | not'
}

@test "rank: a model's own table, imported, scores as the model does" {
    for pair in data.mp:next.mp data.mp:link.mp data.mp:set.mp cascades.mp:cascade-model.mp; do
        data=${pair%:*} model=${pair#*:}
        rank -q --format csv --min-visitors 0 --offer-homes --top 1000 "$data" "$model" >run.csv
        rank -q --import run.csv --name theirs -o theirs.mp "$data" "$model"
        rank -q "$data" "$model" | evalk --json - theirs.mp |
            satisfies '.systems[1] | .name == "theirs" and (.difference.mrr | fabs) < 1e-4'
    done
}

@test "rank: imported ties, gaps and exclusions never favour the truth" {
    mapfile -t ids < <(rank -q --format qrels worked.mp | cut -d' ' -f1)
    printf '%s\n' query,venue,score "${ids[0]},cafe,5" "${ids[0]},bar,5" "${ids[2]},zoo,1" \
        "${ids[2]},park,2" "${ids[1]},gym,-inf" >run.csv
    score() { rank --import run.csv --name x "$@" worked.mp 2>notes | evalk --json | figure mrr; }
    holds "$(score) - 1 / 3 < 1e-9 && $(score) > 0.333"
    grep '1 queries have no answer' notes
    holds "$(score --exclude-seen) > 0.333 && $(score --exclude-seen) < 0.334"
    grep 'dropped 3 answers' notes
}

@test "rank: a table that cannot be imported says why" {
    id=$(rank -q --format qrels worked.mp | awk 'NR == 1 { print $1 }')
    bad() {
        printf '%s\n' "${@:2}" >run.csv
        refuses 1 "$1" rank --import run.csv --name x worked.mp
    }
    bad "is none of these queries" query,venue,rank q0000000000000000,cafe,1
    bad "is not an id in the dataset" query,venue,rank "$id,moon,1"
    bad "is not a number" query,venue,score "$id,cafe,high"
    bad "stands twice" query,venue,rank "$id,cafe,1" "$id,cafe,2"
    bad "better rank but a lower score" query,venue,rank,score "$id,cafe,1,0.1" "$id,bar,2,0.9"
    bad "score or rank" query,venue "$id,cafe"
    refuses 2 "--name" rank --import run.csv worked.mp
}

@test "rank: what does not belong together is refused" {
    refuses 1 "seqtrain makes one" rank data.mp
    refuses 1 "segment makes one" rank next.mp
    refuses 1 "two different models" rank data.mp next.mp link.mp
    refuses 1 "trained on check-ins" rank cascades.mp next.mp
    refuses 1 "no valid queries" rank --split valid worked.mp worked-model.mp
    refuses 1 "no user 'dee'" rank --user dee worked.mp worked-model.mp
    refuses 2 "--shard takes" rank --shard 3/2 data.mp next.mp
    refuses 2 "--queries is for the task next" rank --queries last data.mp link.mp
    refuses 2 "--unknown is for the task link" rank --format tsv --unknown 0.5 data.mp next.mp
    refuses 2 "no place or category" rank --format geojson data.mp link.mp
    refuses 2 "cannot explain" rank --format tsv --explain data.mp popular.mp
    refuses 2 "contradict" rank --include-seen --exclude-seen data.mp next.mp
}
