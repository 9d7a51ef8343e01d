# Loaded by every bats file: the built tools on PATH, and a fresh folder for each test.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
PATH=${WAYMARK_BIN:-$ROOT/build/bin}:$PATH

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

# Skips the test, visibly, unless the public data sets are at hand.
need_data() {
    [[ -d ${WAYMARK_DATA:-} ]] || skip "set WAYMARK_DATA to the folder of public data sets"
}

# refuses STATUS TEXT COMMAND...: the command exits so, says TEXT, and writes no data.
refuses() {
    local wanted=$1 text=$2 actual=0
    shift 2
    "$@" >refusal.out 2>refusal.err || actual=$?
    cat refusal.err
    [[ $actual == "$wanted" && ! -s refusal.out ]] && grep -qF -- "$text" refusal.err
}

# figure KEY: one top-level number of the JSON on standard input.
figure() {
    # Without `input`, jq 1.6 succeeds on an empty stream.
    jq -en --arg key "$1" 'input[$key]'
}

# satisfies FILTER [JQ_OPTION...]: standard input is one JSON value, of which the filter is true.
satisfies() {
    jq -se "${@:2}" "length == 1 and (.[0] | $1)"
}

# each_satisfies FILTER [JQ_OPTION...]: the same for one value or more.
each_satisfies() {
    jq -se "${@:2}" "length > 0 and all($1)"
}

# column NAME... prints those columns of the TSV on standard input, which must have them, and a row.
column() {
    awk -F'\t' -v names="$*" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(names, name, " ") }
        NR == 1 { for (i = 1; i <= count; i++) if (!(name[i] in at)) exit; next }
        { for (i = 1; i <= count; i++) printf "%s%s", $at[name[i]], i < count ? "\t" : "\n" }
        END { exit NR < 2 }'
}

# holds EXPRESSION: a comparison of numbers, such as "0.5 > 0.2 + 0.1".
holds() {
    echo "$1"
    # To awk these words are variables worth 0, and a missing figure leaves a sign: "1 >  + 0.1".
    local unsound='null|nan|inf|(^|[-+*/(<>=&|]) *[-+] '
    [[ ! $1 =~ $unsound ]] || return
    awk "BEGIN { exit !($1) }"
}

# Skips the test, visibly, unless the program is installed.
need_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# The runtimes of the instrumented build cannot start under ulimit.
need_plain_build() {
    [[ -z ${WAYMARK_SANITIZED:-} ]] || skip "not possible under sanitizers"
}

# For a test of accuracy on a log so large that sanitizers would take a minute over it. Smaller tests
# take the same code through them.
accuracy_only() {
    [[ -z ${WAYMARK_SANITIZED:-} ]] || skip "accuracy is checked in the plain build"
}
