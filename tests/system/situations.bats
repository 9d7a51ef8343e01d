# blend is no worse than its counting baseline in a sample of the situations, on small logs.
load ../cli/common

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    export THREADS=1 EVENTS=4000 WAYMARK_DATA=
}

@test "blend holds its own when columns, users or events are lacking" {
    run -0 "$ROOT/tests/bench/situations" '*/asked-no-times' '*/tiny' '*/strangers' \
        '*/grid-and-rounded' '*/sorted-rows' link/{new-venues,ten-events-each} '*/stale-alone'
    [[ $(grep -cE '^\| (link|venue|set|cascade)/.* \| [-+]0\.[0-9]{3} \|' <<<"$output") == 22 ]]
}

@test "one link model serves trips and traces wherever they fall" {
    run -0 "$ROOT/tests/bench/situations" link/{before,among,after,inside,known} 'link/trace-*'
    [[ $(grep -c '^| link/' <<<"$output") == 10 ]]
}

@test "the benchmark fails when blend is worse, or no row is chosen" {
    SEQTRAIN="--candidates 1" run -1 "$ROOT/tests/bench/situations" link/plain
    [[ $output == *"| WORSE |"*"blend is worse in link/plain" ]]
    run -2 "$ROOT/tests/bench/situations" nothing
}
