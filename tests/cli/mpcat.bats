load common
load vectors

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    towns 120 | segment -q -o data.mp
    mkgraph -q -o graph.mp data.mp
    cooc-mf -q --threads 1 --dim 6 -o embed.mp data.mp
    seqtrain -q --threads 1 --model gtul --epochs 2 -o model.mp data.mp embed.mp
    rank -q --threads 1 --top 3 -o ranking.mp data.mp model.mp
    cat data.mp graph.mp embed.mp model.mp ranking.mp >all.mp
}

fixtures() {
    cp "$BATS_FILE_TMPDIR"/*.mp .
}

@test "the summary describes each section, its options and its parents" {
    fixtures
    mpcat all.mp >summary
    [[ $(grep -o '^[a-z]\+' summary | xargs) == "dataset graph embedding model ranking" ]]
    grep "480 events, 60 users, 120 venues" summary
    grep "undirected edges: spatial visit" summary
    grep "120 item and 60 actor vectors of 6" summary
    grep "gtul for link, over 60 users" summary
    grep "60 queries" summary
    grep "radius=500m" summary
    digest=$(mpcat data.mp | grep -oP '^dataset \K[0-9a-f]{32}')
    grep "dataset=$digest" summary
    mpcat --fields graph.mp | grep -E "edges.start +i4 +121"
}

@test "a cut, altered or mismatched stream is an error, with no output" {
    fixtures
    head -c -20 all.mp >cut.mp
    refuses 1 "cut short" mpcat cut.mp
    refuses 1 "cut short" mpcat --export ranking cut.mp
    LC_ALL=C sed 's/500m/600m/' all.mp >altered.mp
    refuses 1 "does not match its digest" mpcat --export dataset altered.mp
    towns 120 7 | segment -q -o other.mp
    refuses 1 "made from another dataset" mpcat graph.mp other.mp
    towns 120 >table.csv
    refuses 1 "not a Waymark stream" mpcat table.csv
    refuses 1 "is empty" mpcat /dev/null
}

@test "exported events and links make the same dataset again" {
    printf '%b\n' 'user,venue,time,lat,lon,category' \
        '007,"a\tb",2012-04-03T18:00:09.25-04:00,40.1234567,-73.9,Caf\xe9' \
        '7,"""q",1969-12-31T23:59:59+05:30,,,' '7,"two\nlines",2012-04-05T00:00:00Z,1,2,=1+1' >table.csv
    printf '%s\n' follower,followed 007,7 >follows.csv
    segment -q --follows follows.csv -o first.mp table.csv
    mpcat -o events.tsv first.mp
    mpcat --export links -o links.tsv first.mp
    grep -aF 2012-04-03T18:00:09.250000-04:00 events.tsv
    segment -q --follows links.tsv -o second.mp events.tsv
    for field in actors items items.lat categories time offset item sequence split links.index; do
        mpcat --field $field --format npy first.mp | cmp - <(mpcat --field $field --format npy second.mp)
    done
    mpcat --export items --format jsonl first.mp >items.jsonl
    jq -se '. == [{venue: "\"q", lat: null, lon: null, category: null},
        {venue: "a\tb", lat: 40.1234567, lon: -73.9, category: "Café"},
        {venue: "two\nlines", lat: 1, lon: 2, category: "=1+1"}]' items.jsonl
}

@test "cascades export with their parents" {
    printf '%s\n' cascade,user,time,parent m,a,0, m,b,60,a | segment -q --split none |
        mpcat --format tsv | tr '\t' , >events
    diff events - <<END
cascade,user,time,parent
m,a,1970-01-01T00:00:00+00:00,
m,b,1970-01-01T00:01:00+00:00,a
END
}

@test "vectors and parameters are the same in every format and from the Python reader" {
    fixtures
    for ending in tsv jsonl npy; do
        mpcat -o "vectors.$ending" data.mp embed.mp
    done
    mpcat --field items -o ids.npy data.mp
    mpcat --field gtul/venues -o venue.npy model.mp
    python3 - <<'END'
import json, numpy as np, waymark
data, _, embedding, model, _ = (section.fields for section in waymark.read("all.mp"))
vectors = embedding["items"].reshape(120, 6)
rows = [json.loads(line) for line in open("vectors.jsonl")]
assert np.array_equal(np.load("vectors.npy"), vectors)
assert np.array_equal(np.loadtxt("vectors.tsv", "f4", skiprows=1, usecols=range(1, 7)), vectors)
assert np.array_equal(np.array([row["vector"] for row in rows], "f4"), vectors)
assert [row["venue"] for row in rows] == data["items"] == list(np.load("ids.npy").astype(str))
assert np.array_equal(np.load("venue.npy"), model["gtul/venues"].reshape(120, 6))
END
}

@test "a model exports its learning curve, and a ranking the ranks that evalk scores" {
    fixtures
    mpcat --export model --format jsonl all.mp |
        jq -se 'map(.epoch) == [1, 2] and (map(.kept) | add) == 1 and .[0].loss > 0'
    mrr=$(mpcat --format jsonl all.mp | jq -s 'map(select(.truth == 1) | 1 / .rank) | add / 60')
    holds "($mrr - $(evalk --json ranking.mp | figure mrr)) ^ 2 < 1e-10"
    [[ $(mpcat --field query.id ranking.mp | wc -l) == 61 ]]
}

@test "a request that cannot be met says how to mend it" {
    fixtures
    refuses 1 "give that too" mpcat --export graph graph.mp
    refuses 1 "seqtrain makes one" mpcat --export model data.mp
    refuses 1 "choose with --export" mpcat --field items all.mp
    refuses 1 "--fields lists them" mpcat --field nothing all.mp
    refuses 2 "with --field" mpcat --format npy data.mp
    refuses 2 "is an input" mpcat -o data.mp data.mp
}

@test "the Python reader joins chunks and pages, and refuses a cut stream" {
    fixtures
    awk 'BEGIN { print "user,venue"; for (i = 0; i < 262144; i++) print i % 2 "," i % 3 }' |
        segment -q --split none -o long.mp
    python3 - <<'END'
import pathlib, numpy as np, waymark
(long,) = waymark.read("long.mp")
assert long.fields["item"].nbytes == waymark.CHUNK_BYTES
assert list(np.bincount(long.fields["item"])) == [87382, 87381, 87381]
data, graph, _, _, ranking = waymark.read("all.mp")
assert graph.parents == {"dataset": [data.digest]} and graph.options["radius"] == ["500m"]
assert sum(len(page["query.id"]) for page in ranking.pages[2:]) == 60

whole = pathlib.Path("graph.mp").read_bytes()
for cut in [b"", b"user,venue\n", whole[:50], whole[:-1], whole + whole[:1], whole + whole[:5]]:
    pathlib.Path("cut.mp").write_bytes(cut)
    try:
        waymark.read("cut.mp")
    except ValueError:
        continue
    raise AssertionError(cut)
END
}
