# Whatever goes wrong around a tool, it says so, earlier files stay whole, and nothing that looks
# like a result is left.
load common

# Every tool at work on the files of setup_file. Its last word is an input, where it has any.
STAGES=(
    "mksample checkins --events 3000"
    "segment log.csv"
    "mkgraph data.mp"
    "cooc-mf --dim 12 data.mp"
    "dgi-embed --dim 8 --epochs 3 graph.mp data.mp"
    "seqtrain --model gtul --epochs 1 --dim 8 embedding.mp data.mp"
    "rank model.mp data.mp"
    "rank --format tsv model.mp data.mp"
    "evalk ranking.mp"
    "mkreport model.mp ranking.mp"
    "mpcat ranking.mp"
)

setup_file() {
    export OMP_NUM_THREADS=1
    cd "$BATS_FILE_TMPDIR" || return
    mksample checkins --events 3000 -o log.csv
    segment -o data.mp log.csv
    mkgraph -o graph.mp data.mp
    dgi-embed --dim 8 --epochs 3 -o embedding.mp data.mp graph.mp
    seqtrain --model gtul --epochs 1 --dim 8 -o model.mp data.mp embedding.mp
    rank -o ranking.mp data.mp model.mp
}

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/*.{csv,mp} .
    mkdir out
    echo earlier >out/result
}

# for_stages FUNCTION: calls it with each stage's words.
for_stages() {
    local stage words
    for stage in "${STAGES[@]}"; do
        echo "stage: $stage"
        read -ra words <<<"$stage"
        "$1" "${words[@]}"
    done
}

earlier_result_stands() {
    [[ $(<out/result) == earlier && $(ls -A out) == result ]]
}

# limited ULIMIT_OPTION VALUE COMMAND...
limited() (
    ulimit "$1" "$2"
    exec "${@:3}"
)

@test "kill -9 at random moments leaves the earlier file or the whole new one" {
    killed() {
        local start=${EPOCHREALTIME//[.,]/}
        "$@" --quiet -o whole
        local microseconds=$((${EPOCHREALTIME//[.,]/} - start))
        for _ in 1 2 3 4; do
            echo earlier >out/result
            timeout --signal=KILL "$((microseconds * RANDOM / 32768 + 1))e-6" \
                "$@" --quiet -o out/result || [[ $? == 137 ]]
            [[ $(ls out) == result ]]
            cmp -s whole out/result || [[ $(<out/result) == earlier ]]
        done
    }
    RANDOM=1
    for_stages killed
}

@test "a stream cut at random places, as by a killed stage, is never taken for whole" {
    mkgraph data.mp | dgi-embed --dim 8 --epochs 1 | seqtrain --model bayes >trained.mp
    RANDOM=1
    for _ in {1..10}; do
        head -c $(($(stat -c %s trained.mp) * RANDOM / 32768)) trained.mp >cut.mp
        refuses 1 "rank: " rank -o out/result cut.mp
        head -c $(($(stat -c %s ranking.mp) * RANDOM / 32768)) ranking.mp >cut.mp
        refuses 1 "evalk: " evalk <cut.mp
    done
    earlier_result_stands
}

@test "a full device on standard output is an error" {
    full() {
        run -1 bash -c '"$@" >/dev/full' - "$@"
        [[ $output == *"$1: cannot write"*"No space left on device"* ]]
    }
    for_stages full
}

@test "a full disk leaves the earlier file, and nothing else" {
    unshare --map-root-user --mount mount -t tmpfs none out || skip "cannot mount a small disk"
    full() {
        # shellcheck disable=SC2016
        run -1 unshare --map-root-user --mount bash -c '
            mount -t tmpfs -o size=1 none out && echo earlier >out/result || exit 9
            "$@" -o out/result
            status=$?
            [[ $(<out/result) == earlier && $(ls -A out) == result ]] || exit 9
            exit $status' - "$@"
        [[ $output == *"$1: cannot write out/result: No space left on device"* ]]
    }
    for_stages full
}

@test "a limit on the size of files leaves the earlier file, and nothing else" {
    need_plain_build
    too_large() {
        run -1 limited -f 0 "$@" -o out/result
        [[ $output == *"$1: cannot write "*": File too large"* ]]
        earlier_result_stands
    }
    for_stages too_large
}

@test "a closed pipe ends a tool in silence, even if SIGPIPE was ignored" {
    mkfifo pipe
    closed() {
        # shellcheck disable=SC2094
        run -141 bash -c 'trap "" PIPE; exec "$@" --quiet 3<>pipe >pipe 3<&-' - "$@"
        [[ -z $output ]]
    }
    for_stages closed
}

@test "when a stage fails, so does every stage after it" {
    failing_pipe() {
        segment missing.csv | mkgraph | dgi-embed | seqtrain --model gtul | rank |
            evalk -o out/result
        statuses=${PIPESTATUS[*]}
        mkgraph data.mp | dgi-embed --dim 0 | seqtrain --model gtul | rank | evalk -o out/result
        statuses+=" and ${PIPESTATUS[*]:1}"
    }
    failing_pipe 2>errors || true
    cat errors
    [[ $statuses == "1 1 1 1 1 1 and 2 1 1 1" ]]
    grep -q "^segment: .*missing.csv" errors
    grep -q "^evalk: .*did the stage before this one fail" errors
    earlier_result_stands
}

@test "a loss that turns NaN is an error that names --rate" {
    mksample cascades --events 2000 | segment | mkgraph >cascades.mp
    cooc-mf --dim 12 -o factors.mp data.mp
    for model in "gtul data.mp embedding.mp" "clsr data.mp" "cf-adnn data.mp factors.mp" \
        "stt cascades.mp" "blend data.mp"; do
        # shellcheck disable=SC2086
        refuses 1 "--rate" seqtrain --rate 1e38 --epochs 3 -o out/result --model $model
    done
    refuses 1 "--rate" dgi-embed --rate 1e38 -o out/result data.mp graph.mp
    earlier_result_stands
}

@test "under a memory cap a tool gives the whole result, or says that memory ran out" {
    need_plain_build
    export OMP_NUM_THREADS=2
    local least=32 failures=0
    # Below this, the loader cannot map the libraries.
    while limited -v $((least * 1024)) timeout 20 seqtrain --version; (($? == 127)); do
        least=$((least + 16))
        ((least < 2000))
    done
    capped() {
        "$@" --quiet -o whole
        for more in 16 64 160 320 640; do
            echo earlier >out/result
            run limited -v $(((least + more) * 1024)) timeout 20 "$@" --quiet -o out/result
            echo "$((least + more)) MB: status $status: $output"
            if ((status == 0)); then
                cmp whole out/result
            else
                [[ $status == 1 && $output =~ $1:\ (out\ of\ memory|.*gnuplot) ]]
                earlier_result_stands
                failures=$((failures + 1))
            fi
        done
    }
    for_stages capped
    capped dgi-embed --dim 1024 --epochs 1 data.mp graph.mp
    ((failures > 0))
}

@test "-o refuses an input, by any name, and on standard input" {
    overwriting() {
        local input=${*: -1}
        [[ -f $input ]] || return 0
        ln -sf "$input" symbolic
        ln -f "$input" hard
        for name in "./$input" symbolic hard; do
            refuses 2 "is an input" "$@" -o "$name"
        done
        # shellcheck disable=SC2094
        refuses 2 "is an input" "${@:1:$#-1}" - -o "$input" <"$input"
        cmp "$input" "$BATS_FILE_TMPDIR/$input"
    }
    for_stages overwriting
}

@test "-o refuses a table that an option names" {
    printf 'user,friend\n1,2\n' >friends.csv
    refuses 2 "is an input" segment --friends friends.csv -o friends.csv log.csv
    refuses 2 "is an input" segment --train log.csv -o log.csv
}
