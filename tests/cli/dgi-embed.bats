load common
load vectors

embed() {
    mkgraph -q | dgi-embed --dim 16 --epochs 5 --threads 1 "$@"
}

# The mean cosine between joined venues, and between all, of a stream that holds everything.
cosines() {
    python3 - "$1" <<'END'
import sys, numpy as np, waymark
embedding, graph, _ = (section.fields for section in waymark.read(sys.argv[1]))
x = embedding["items"].reshape(-1, embedding["dim"][0])
assert np.allclose(x.mean(0), 0, atol=1e-4) and np.allclose(x.std(0), 1, atol=1e-4)
x = x / np.linalg.norm(x, axis=1, keepdims=True)
target = np.repeat(np.arange(len(x)), np.diff(graph["edges.start"]))
print((x[target] * x[graph["edges.index"]]).sum(1).mean(), (x @ x.T).mean())
END
}

# The loss that the tool reports on standard input.
loss() {
    sed -n 's/.*loss //p'
}

@test "training lowers the loss from chance, with a batch or with every node" {
    towns 600 | segment -q -o data.mp
    for batch in 0 128; do
        first=$(embed --epochs 1 --batch "$batch" -o embed.mp <data.mp 2>&1 | loss)
        last=$(embed --epochs 60 --rate 0.01 --batch "$batch" -o embed.mp <data.mp 2>&1 | loss)
        holds "$first > 1.3 && $first < 1.5 && $last < 0.5"
    done
}

@test "columns are standardised, and joined venues are alike" {
    towns 300 | segment -q | embed >all.mp
    read -r joined any < <(cosines all.mp)
    holds "$joined > $any + 0.3"
}

@test "it works without coordinates or categories, and says so" {
    towns 300 | cut -d, -f1-3,7 | segment -q | embed >all.mp 2>notes
    grep "no coordinates" notes
    grep "no categories" notes
    read -r joined any < <(cosines all.mp)
    holds "$joined > $any + 0.1"
}

@test "it embeds the users of cascades, with --dim cut to their number" {
    printf '%s\n' cascade,user,time m,a,1 m,b,2 m,c,3 | segment -q --split none | embed >all.mp
    [[ $(mpcat --field dim all.mp) == $'dim\n3' ]]
}

@test "the seed decides the bytes" {
    towns 120 | segment -q -o data.mp
    embed --threads 2 <data.mp | cmp - <(embed --threads 2 <data.mp)
    embed --seed 1 <data.mp | mpcat --export embedding -o one.tsv
    embed --seed 2 <data.mp | mpcat --export embedding -o two.tsv
    run -1 cmp -s one.tsv two.tsv
}

@test "shuffling the test venues changes no vector" {
    ignores_test_items embedding embed
}

@test "a missing or foreign graph, and divergence, are errors" {
    towns 120 | segment -q -o data.mp
    towns 120 7 | segment -q | mkgraph -q -o foreign.mp
    mkgraph -q -o graph.mp data.mp
    refuses 1 "mkgraph makes one" dgi-embed data.mp
    refuses 1 "made from another dataset" dgi-embed data.mp foreign.mp
    refuses 1 "two different graphs" dgi-embed data.mp graph.mp foreign.mp
    refuses 1 "lower --rate" dgi-embed --dim 8 --epochs 5 --rate 1e30 data.mp graph.mp
    refuses 2 "--dim takes" dgi-embed --dim 5000 data.mp graph.mp
}
