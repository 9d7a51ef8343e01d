# The task set: tables whose rows have no order, and blend's low-rank vectors.
load common

export OMP_NUM_THREADS=1

# Distinct visits with no times, in no order. Each user keeps to one of 12 groups of venues, and the
# groups' ids are interleaved.
visits() {
    awk 'BEGIN { srand(1); print "user,venue"
        for (u = 0; u < 400; u++) for (i = 0; i < 80; i++) if (rand() < 2 / sqrt(4 + i))
            print u "," u % 12 + 12 * i "," rand() }' | sorted 3,3 | cut -d, -f1,2
}

# sorted KEY sorts standard input by user, and then by the key.
sorted() {
    local header
    read -r header
    echo "$header"
    LC_ALL=C sort -t, -k1,1n -k"$1"
}

@test "untimed rows give one dataset however they were sorted by venue, and next is refused" {
    visits >log.csv
    sorted 2,2n <log.csv | segment -o sorted.mp 2>notes
    grep -q 'sorted by venue' notes
    for key in 2,2 2,2nr 2,2r; do
        sorted "$key" <log.csv | segment -q | cmp - sorted.mp
    done
    sorted 2,2n <log.csv | sed '2,$s/,/,v/' | segment 2>notes >/dev/null
    grep -q 'sorted by venue' notes
    refuses 1 "the task 'next' needs events in order" seqtrain --model markov sorted.mp
    segment log.csv 2>notes | seqtrain -q --model markov -o markov.mp
    run ! grep 'sorted by venue' notes
    refuses 1 "the task 'next' needs events in order" rank sorted.mp markov.mp
}

@test "sorted rows score as shuffled ones do, in the split and in the tenth that is held out" {
    accuracy_only
    visits | segment -q --split 80,0,20 -o shuffled.mp
    visits | sorted 2,2n | segment -q --split 80,0,20 -o sorted.mp
    local table figures=()
    for table in shuffled sorted; do
        seqtrain --task set --examples 4000 -o model.mp $table.mp 2>notes
        figures+=("$(rank -q $table.mp model.mp | evalk --json | figure r@10)")
        figures+=("$(sed -n 's/.*epoch 3:.*validation mrr //p' notes)")
    done
    holds "${figures[0]} > 0.25 && (${figures[0]} - ${figures[2]}) ^ 2 < 0.03 ^ 2"
    holds "(${figures[1]} - ${figures[3]}) ^ 2 < 0.08 ^ 2"
}

# decomposes MODEL checks its vectors against a dense decomposition of the events that it holds.
decomposes() {
    PYTHONPATH=$ROOT/formats OPENBLAS_NUM_THREADS=1 python3 -B - "$1" <<'PYTHON'
import sys, numpy as np, waymark
model = waymark.read(sys.argv[1])[0].fields
scale, start = model["vectors/scale"], model["log/start"]
vectors = model["vectors/values"].view(np.int8).reshape(len(scale), -1) * scale[:, None]
visits = np.zeros((len(start) - 1, len(scale)))
visits[np.repeat(range(len(visits)), np.diff(start)), model["log/item"]] = 1
shared = visits.sum(0) >= 2
assert ((scale > 0) == shared).all()
scaled = visits * shared / (visits.sum(1, keepdims=True) + 10) ** 0.35 / (visits.sum(0) + 5) ** 0.5
exact = np.linalg.svd(scaled, full_matrices=False)[2][:12].T
error = abs(exact @ exact.T - vectors[:, :12] @ vectors[:, :12].T).max() / (exact**2).max()
skew = abs(vectors.T @ vectors - np.eye(vectors.shape[1])).max()
print(vectors.shape, error, skew)
assert error < 0.03 and skew < 0.02
PYTHON
}

@test "the vectors are singular vectors of all the training visits, and of no others" {
    for shares in 70,10,20 80,0,20; do
        visits | segment -q --split $shares | seqtrain -q --task set --examples 400 -o model.mp
        decomposes model.mp
    done
}

@test "on independent visits the vectors tell nothing of what an example or validation asks for" {
    awk 'BEGIN { srand(2); print "user,venue"; for (u = 0; u < 300; u++) for (v = 0; v < 300; v++)
        if (rand() < 0.05) print u "," v }' | segment -q --split 80,0,20 -o data.mp
    seqtrain --task set --examples 4000 --candidates 300 -o model.mp data.mp 2>notes
    cat notes
    holds "$(sed -n 's/.*epoch 3:.*validation mrr //p' notes) < 0.06"
    local first last
    first=$(sed -n 's/.*epoch 1:.*loss \([0-9.]*\).*/\1/p' notes)
    last=$(sed -n 's/.*epoch 3:.*loss \([0-9.]*\).*/\1/p' notes)
    holds "$last > 0.9 * $first"
}

@test "a log too small for vectors, and a venue new to the model, do without them" {
    printf 'user,venue\na,x\na,y\nb,x\nb,z\nc,y\nc,x\n' | segment -q --split none -o tiny.mp
    seqtrain -q --task set tiny.mp | rank -q --min-visitors 1 --format tsv | grep -q $'^a\t1\tz\t'
    visits | segment -q --split none | seqtrain -q --task set --examples 400 -o model.mp
    (visits && printf '%s,new\n' 12 24 36 48) | segment -q --split none |
        rank -q --format features --top 256 model.mp - >features.tsv
    awk -F'\t' 'NR == 1 { while ($++c != "vector_length"); next }
        $3 == "new" { new++; wrong += $c != 0 } $3 == 0 { old++; wrong += $c == 0 }
        END { exit wrong || !new || !old }' features.tsv
}
