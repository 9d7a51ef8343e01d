#!/usr/bin/env bats
# seqtrain's command line, validation, refitting and checkpoints.
load common
load models

SMALL=(--model clsr --dim 8 --towers 16 --threads 1)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins --events 1500 -o checkins.csv
    segment -q -o data.mp checkins.csv
    mksample cascades --events 300 | segment -q -o cascades.mp
    export DATA=$PWD/data.mp CASCADES=$PWD/cascades.mp TABLE=$PWD/checkins.csv
}

@test "wrong command lines exit 2" {
    refuses 2 "no model 'lstm'" seqtrain --model lstm "$DATA"
    refuses 2 "clsr has no option --heads" seqtrain --model clsr --heads 2 "$DATA"
    refuses 2 "--dropout takes" seqtrain --model clsr --dropout 1 "$DATA"
    refuses 2 "--device takes" seqtrain --device tpu "$DATA"
    refuses 2 "does not divide" seqtrain --model stt --no-graph --dim 12 "$CASCADES"
    refuses 2 "a file of its own" seqtrain --checkpoint ./m.mp -o m.mp "$DATA"
}

@test "a common option that a model has no use for is noted, and changes nothing" {
    seqtrain --model popular --epochs 2 -o model.mp "$DATA" 2>log
    grep "popular makes no use of --epochs" log
    seqtrain -q --model popular -o plain.mp "$DATA"
    cmp model.mp plain.mp
}

@test "help lists every model, and the version names the OpenBLAS core" {
    seqtrain --help >help
    for model in blend gtul clsr cf-adnn stt popular markov bayes; do
        grep -- "--model $model:" help
    done
    seqtrain --version | grep "OpenBLAS core"
}

@test "what a model cannot do without is a clear error" {
    refuses 1 dgi-embed seqtrain --model gtul "$DATA"
    refuses 1 cooc-mf seqtrain --model cf-adnn "$DATA"
    refuses 1 mkgraph seqtrain --model stt "$CASCADES"
    refuses 1 "cannot do the task 'next' on check-ins" seqtrain --model stt "$DATA"
    refuses 1 "cannot do the task 'link' on cascades" seqtrain --task link "$CASCADES"
    cut -d, -f1,2 "$TABLE" | segment -q -o bare.mp
    refuses 1 "needs trips" seqtrain --model bayes bare.mp
    refuses 1 "a table with times" seqtrain --known-time bare.mp
    mkgraph -q -o graph.mp "$DATA"
    refuses 1 "segment makes one" seqtrain graph.mp
}

@test "vectors from other data are refused" {
    segment -q --window 1h "$TABLE" | cooc-mf -q --dim 6 -o other.mp
    refuses 1 "made from another dataset" seqtrain --model cf-adnn "$DATA" other.mp
}

@test "a pipe gets the model and then the input, and a seed fixes the bytes" {
    seqtrain -q "${SMALL[@]}" --threads 2 --epochs 2 -o model.mp "$DATA"
    seqtrain -q "${SMALL[@]}" --threads 2 --epochs 2 <"$DATA" >piped.mp
    cat model.mp "$DATA" | cmp - piped.mp
    seqtrain -q "${SMALL[@]}" --threads 2 --epochs 2 --seed 2 -o other.mp "$DATA"
    fields model.mp >first
    fields other.mp >second
    run -1 cmp first second
}

@test "training stops when patience runs out, and keeps the best epoch" {
    seqtrain "${SMALL[@]}" --rate 0.05 --epochs 200 --patience 2 -o model.mp "$DATA" 2>log
    mpcat --field curve/clsr/mrr model.mp | tail -n +2 | awk '
        { best[NR] = NR == 1 || $1 > best[NR - 1] ? $1 : best[NR - 1] }
        NR > 2 && best[NR] <= 1.01 * best[NR - 2] && !due { due = NR }
        END { exit !due || due != NR }'
    highest=$(sed -n 's/.*validation mrr //p' log | sort -n | tail -1)
    kept=$(rank -q --split valid "$DATA" model.mp | evalk --json | figure mrr)
    holds "($kept - $highest) ^ 2 < 1e-8"
}

@test "without a validation split, a tenth is held out; with too little, all epochs run" {
    segment -q --split none "$TABLE" | seqtrain "${SMALL[@]}" --epochs 1 -o model.mp 2>log
    grep "latest tenth" log
    grep "validation mrr" log
    head -5 "$TABLE" | sed '2,$s/^[^,]*/one/' | segment -q --split none |
        seqtrain "${SMALL[@]}" --epochs 7 -o model.mp 2>log
    grep "epoch 7:" log
    run -1 grep "validation mrr" log
}

@test "a refit runs the epochs that validation chose" {
    seqtrain "${SMALL[@]}" --rate 0.05 --patience 1 --refit -o model.mp "$DATA" 2>log
    best=$(sed -n 's/.*keeping epoch //p' log)
    [[ $(sed '1,/refitting/d' log | grep -c 'epoch [0-9]*:') == "$best" ]]
}

# interrupted SIGNAL TEXT OPTION...: trains until the log says TEXT, then sends the signal. The log
# is a small pipe, so the run cannot get far ahead, or end, before that.
interrupted() {
    python3 - "$@" <<'END'
import fcntl, os, signal, subprocess, sys
name, text, *options = sys.argv[1:]
reader, writer = os.pipe()
fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
run = subprocess.Popen(["seqtrain", *options], stderr=writer)
os.close(writer)
with open(reader, "rb", buffering=0) as log:
    next(line for line in log if text.encode() in line)
    run.send_signal(signal.Signals["SIG" + name])
    print(log.read().decode(), "status", run.wait())
END
}

@test "a stopped run resumes, and ends with the bytes of an unbroken one" {
    options=("${SMALL[@]}" --epochs 250 --patience 250 --batch 4 --negatives 20 --refit small.mp)
    head -200 "$TABLE" | segment -q -o small.mp
    seqtrain -q "${options[@]}" -o unbroken.mp
    options+=(--checkpoint state -o model.mp)
    interrupted TERM "epoch 2:" "${options[@]}" >log
    grep "the same command resumes from state" log
    grep "status 1" log
    [[ ! -e model.mp ]]
    interrupted KILL "epoch" "${options[@]}" | grep "status -9"
    interrupted USR1 "epoch" "${options[@]}" | grep "status 1"
    seqtrain "${options[@]}" 2>log
    grep "resuming from state" log
    run -1 grep "epoch 1:.*validation" log
    cmp unbroken.mp model.mp
    seqtrain "${options[@]}" 2>log
    run -1 grep "epoch [0-9]*:" log
    cmp unbroken.mp model.mp
}

@test "a checkpoint suits other threads, and no other data or options" {
    seqtrain -q "${SMALL[@]}" --epochs 1 --checkpoint state -o model.mp "$DATA"
    cp state kept
    seqtrain -q "${SMALL[@]}" --epochs 1 --checkpoint state --threads 2 --device auto -o again.mp "$DATA"
    refuses 1 "another --rate" seqtrain "${SMALL[@]}" --epochs 1 --rate 0.1 --checkpoint state "$DATA"
    segment -q --window 1h -o other.mp "$TABLE"
    refuses 1 "another dataset" seqtrain "${SMALL[@]}" --epochs 1 --checkpoint state other.mp
    cmp state kept
    refuses 1 "not a checkpoint" seqtrain "${SMALL[@]}" --checkpoint model.mp "$DATA"
    cmp model.mp again.mp
    refuses 1 "cannot write" seqtrain "${SMALL[@]}" --checkpoint missing/state "$DATA"
}
