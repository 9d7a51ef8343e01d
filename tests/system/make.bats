# The checks themselves must notice a failure.
load ../cli/common

@test "the tally counts passes, failures and skips of both runners" {
    "$ROOT/make/run-test" results/bats.tap printf 'ok 1 a\nok 2 b # skip why\n'
    "$ROOT/make/run-test" results/cmocka.tap printf 'ok 1 - a\nnot ok 2 # SKIP b\n'
    run -0 "$ROOT/make/tally" 0 results
    [[ $output == "2 passed, 0 failed, 2 skipped" ]]

    run -0 "$ROOT/make/run-test" results/failing.tap printf 'not ok 1 c\n# the reason\n'
    [[ $output == *FAIL*"the reason"* ]]
    run -1 "$ROOT/make/tally" 0 results
    [[ ${lines[-1]} == "2 passed, 1 failed, 2 skipped" ]]
}

@test "a crash after passing tests is a failure" {
    "$ROOT/make/run-test" results/crash.tap bash -c 'echo "ok 1 a"; exit 99'
    run -1 "$ROOT/make/tally" 0 results
    [[ ${lines[-1]} == "1 passed, 1 failed, 0 skipped" ]]
}

@test "a failed build, or no test at all, is a failure" {
    run -1 "$ROOT/make/tally" 0 results
    "$ROOT/make/run-test" results/plain.tap true
    run -1 "$ROOT/make/tally" 2 results
    [[ ${lines[-1]} == "1 passed, 1 failed, 0 skipped" ]]
}

@test "holds and figure fail on a figure that is missing or not a number" {
    holds "0.5 > 0.2 + 0.1 && (1e-05 - -2)^2 > 1"
    for expression in "1 > 2" "0.5 >  + 0.1" "( - 0.1)^2 < 1" "null < 1" "-nan < 1"; do
        run -1 holds "$expression"
    done
    [[ $(figure mrr <<<'{"mrr": 0.5}') == 0.5 ]]
    run ! figure mrr <<<'{}'
    run ! figure mrr </dev/null
}

@test "a folder of lib/ may include only those before it" {
    including() {
        mkdir -p "lib/$1"
        echo "#include \"$2/x.h\"" >"lib/$1/x.c"
        awk -v layers="base data nn model" -f "$ROOT/make/layers.awk" "lib/$1/x.c"
    }
    including model data
    including data data
    run -1 including data model
    [[ $output == 'lib/data/x.c:1: lib/data may not include "model/x.h"' ]]
    run -1 including nn data
    run -1 including model common
    run -1 including elsewhere base
}

@test "setup comes before the other goals, and installs only if something is missing" {
    mkdir bin
    cat >bin/apt-get <<END
#!/bin/sh
case "\$*" in
--simulate*) test -e "$PWD/installed" || echo "Inst libcsv-dev" ;;
*satisfy*) sleep 0.2; echo "\$*" >>"$PWD/installed" ;;
esac
END
    printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
    chmod +x bin/*
    for _ in 1 2; do
        PATH=$PWD/bin:$PATH make -j4 -C "$ROOT" BUILD="$PWD/build" \
            --eval="job: ; test -e $PWD/installed" job setup
    done
    [[ $(wc -l <installed) == 1 && $(<installed) == *libcsv-dev* && $(<installed) != *clang* ]]
}
