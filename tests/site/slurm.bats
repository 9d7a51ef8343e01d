# `make test-slurm`: experiments on a real Slurm, which with-slurm has started around this file.
load ../cli/common

OUT="on slurm"
LOG="$OUT/logs/models/gtul.1.mp.log"

# The epochs last long enough to be interrupted.
experiment() {
    [[ -e log.csv ]] || mksample checkins --events 10000 -o log.csv
    make -j8 -f "$ROOT/pipelines/link.mk" DATA=log.csv OUT="$OUT" MODELS="gtul bayes" SHARDS=2 \
        dgi-embed="--epochs 5" seqtrain.gtul="--epochs 50 --patience 50" \
        RUN=slurm CPUS=1 MEMORY=1G MEMORY.seqtrain=2G TIME_LIMIT=10 SBATCH=--partition=work "$@"
}

# after_epoch N: waits for it, and sets `job` to the id of the job that trains.
after_epoch() {
    until grep -qs "epoch $1:" "$LOG"; do
        kill -0 "$!"
        sleep 0.05
    done
    job=$(<"$OUT/.state/models/gtul.1.mp.job")
}

# Slurm holds a requeued job back for two minutes.
hasten() {
    until [[ $(squeue --noheader --job "$job" --format=%T) == PENDING ]]; do
        kill -0 "$!"
        sleep 0.2
    done
    scontrol update JobId="$job" StartTime=now
}

@test "pre-empted once and out of time once, an experiment gives the local run's figures" {
    experiment 3>&- &
    after_epoch 2
    scontrol show job "$job" >requests
    scontrol requeue "$job"
    hasten
    after_epoch 25
    scancel --batch --signal=USR1 "$job"
    hasten
    wait "$!"

    cat requests "$LOG"
    for request in Partition=work CPUs/Task=1 MinMemoryNode=2G TimeLimit=00:10:00; do
        grep -qF "$request" requests
    done
    [[ $(grep -c "^job: exit status" "$LOG") == 3 && $(grep -c "epoch 1:" "$LOG") == 1 ]]

    experiment RUN=local THREADS=1 OUT=local
    cmp {local,"$OUT"}/models/gtul.1.mp
    cmp {local,"$OUT"}/results.json
    run -0 experiment
    [[ -z $output ]]
}

@test "a failed job fails the make" {
    run -2 experiment segment="--window soon"
    [[ $output == *"--window takes"*"data.mp failed"* ]]
}

@test "a request that the site refuses fails the make" {
    run -2 experiment MODELS=bayes GPUS=1
    [[ $output == *"sbatch: error"*gres*"models/bayes.1.mp failed"* ]]
}

@test "an interrupted make cancels its job" {
    set -m
    experiment SBATCH="--partition=work --hold" 3>&- &
    set +m
    until [[ -s $OUT/.state/data.mp.job ]]; do
        kill -0 "$!"
        sleep 0.1
    done
    kill -INT -- "-$!"
    while kill -0 -- "-$!" 2>/dev/null; do sleep 0.1; done
    scontrol show job "$(<"$OUT/.state/data.mp.job")" | grep JobState=CANCELLED
}
