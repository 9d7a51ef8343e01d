# Each way of getting the tools runs the main job, from folders with spaces in their names.
load ../cli/common

setup() {
    set -o pipefail
    BUILD=$(realpath --relative-to="$ROOT" "${WAYMARK_BIN:-$ROOT/build/bin}/..")
    PATH=${PATH#*:}
    unset WAYMARK_BIN
    mkdir "$BATS_TEST_TMPDIR/my work"
    cd "$BATS_TEST_TMPDIR/my work" || return
}

# main_job BIN PIPELINES: the recipe must find its own tools, which are not on PATH.
main_job() {
    "$1/mksample" checkins --events 3000 -o "my log.csv"
    make -f "$2/link.mk" DATA="my log.csv" OUT="my run" MODELS="blend gtul" \
        dgi-embed="--dim 8 --epochs 2" seqtrain="--epochs 2"
    holds "$(figure acc@1 <"my run/results.json") > 3 * $(figure chance <"my run/results.json")"
    grep -q gtul "my run/report.html"
}

is_complete() {
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        [[ -x $1/bin/$tool && -f $1/share/man/man1/$tool.1 ]]
        [[ -f $1/share/bash-completion/completions/$tool ]]
    done
    [[ -f $1/share/man/man7/waymark.7 ]]
    [[ ! -e $ROOT/$BUILD/lib/waymark/cuda.so || -f $1/lib/waymark/cuda.so ]]
}

@test "an installed copy runs the main job, and uninstall removes just that copy" {
    where=(-C "$ROOT" BUILD="$BUILD" DESTDIR="$BATS_TEST_TMPDIR/staging area" PREFIX="/Ann's tools")
    prefix="$BATS_TEST_TMPDIR/staging area/Ann's tools"
    make "${where[@]}" install
    is_complete "$prefix"
    main_job "$prefix/bin" "$prefix/share/waymark/pipelines"

    touch "$prefix/bin/other"
    make "${where[@]}" uninstall
    [[ $(find "$prefix" ! -type d) == "$prefix/bin/other" && ! -e $prefix/share/waymark ]]
}

@test "the archive of make dist holds the same, and runs the main job" {
    make -C "$ROOT" BUILD="$BUILD" dist
    mkdir "../un packed"
    tar -xf "$ROOT/$BUILD"/waymark-*.tar.* -C "../un packed" --strip-components=1
    is_complete "../un packed"
    main_job "../un packed/bin" "../un packed/share/waymark/pipelines"
}

@test "a fresh clone builds and runs the main job" {
    git -C "$ROOT" rev-parse HEAD || skip "this is not a git checkout"
    git clone --quiet "$ROOT" "../fresh clone"
    make -C "../fresh clone" CFLAGS=-O0 NVCC=
    main_job "../fresh clone/build/bin" "../fresh clone/pipelines"
}
