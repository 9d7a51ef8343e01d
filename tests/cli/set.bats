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
