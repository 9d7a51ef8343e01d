# What a query may see, by changing random logs: see visibility.py, and lib/log/visibility.h.
load common

export OMP_NUM_THREADS=1
# Each log costs hundreds of runs, which start slowly under sanitizers.
[[ -z ${WAYMARK_SANITIZED:-} ]] || export SEEDS=1

# check WHAT QUESTION...
check() {
    for question in "${@:2}"; do
        echo "$question"
        PYTHONPATH=$ROOT/formats python3 -B "$BATS_TEST_DIRNAME/visibility.py" "$1" "$question"
    done
}

@test "a next venue depends on what its query may see, and on nothing else" {
    check queries venue
}

@test "a cascade's next user depends on what its query may see, and on nothing else" {
    check queries cascade
}

@test "link and set depend on the splits that they may see, and on nothing else" {
    check queries link set
}

@test "a future query sees the log up to --at or its end, and when frozen the training split" {
    check future venue cascade
}

@test "no held-out event touches a weight, whether the split is by time or at random" {
    check weights venue cascade link set
}

@test "threads, shards and --user change no list" {
    check parts venue cascade link set
}
