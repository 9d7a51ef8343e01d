# Shared by the benchmarks. They take their settings from the environment:
#   WAYMARK_BIN   the tools (default build/bin)
#   WAYMARK_DATA  the folder of public data sets
#   THREADS       default: all CPUs
#   DEVICE        default cpu
#   WORK          a folder in which to keep the files and logs (default: a temporary one)
set -euo pipefail
export LC_ALL=C

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
BIN=$(realpath "${WAYMARK_BIN:-$HERE/../../build/bin}")
PATH=$BIN:$PATH
export OMP_NUM_THREADS=${THREADS:=$(nproc)}
: "${DEVICE:=cpu}"

if [[ ${WORK:-} ]]; then
    mkdir -p "$WORK"
else
    WORK=$(mktemp -d)
    trap 'rm -rf "$WORK"' EXIT
fi

# The script's opening comment is its help.
if [[ ${1:-} == --help ]]; then
    sed -sn '/^#!/d; /^#/!{:rest;n;b rest}; s/^# \?//p' "$0" "$HERE/common.bash"
    exit
fi

# matches NAME PATTERNS: whether one of the shell patterns, with spaces between, fits the name.
matches() {
    local pattern words
    read -ra words <<<"${2:-*}"
    for pattern in "${words[@]}"; do
        # shellcheck disable=SC2053
        [[ $1 == $pattern ]] && return
    done
    return 1
}

# measure COMMAND...: sets `seconds`, and `megabytes` to the peak of its largest process. Leaves
# what it printed in $WORK/out and $WORK/log.
measure() {
    local start=$EPOCHREALTIME status=0
    command time -f %M -o "$WORK/memory" "$@" >"$WORK/out" 2>"$WORK/log" </dev/null || status=$?
    seconds=$(calculate %.3f "$EPOCHREALTIME - $start")
    megabytes=$(calculate %.0f "$(tail -n 1 "$WORK/memory") * 1024 / 1e6")
    export seconds megabytes
    ((status == 0)) || { echo "exit status $status from $*" && tail -n 3 "$WORK/log"; } >&2
    return "$status"
}

calculate() {
    awk "BEGIN { printf \"$1\", ($2) }"
}

# row CELL...: a line of a Markdown table.
row() {
    printf '| %s ' "$@"
    echo '|'
}

machine() {
    echo "$(sed -n '0,/^model name/s/^model name.*: //p' /proc/cpuinfo), $THREADS threads, $DEVICE"
}

heading() {
    machine
    echo
    row "$@"
    row "${@/*/---}"
}

# public_set NAME [SEGMENT_OPTION...]: sets `table`, and `reading` to all of segment's arguments for it.
public_set() {
    local folder=${WAYMARK_DATA:?set it to the folder of public data sets}
    table=$folder/$1.csv.gz
    case $1 in
    nyc) table=$folder/$1.tsv.gz reading=(--layout tsmc) ;;
    gowalla) table=$folder/$1.tsv.gz reading=(--layout snap) ;;
    gowalla-visits) reading=(--friends "$folder/$1-friends.csv.gz") ;;
    android) reading=(--follows "$folder/$1-follows.csv.gz") ;;
    android-unlinked) table=$folder/android.csv.gz reading=() ;;
    *) reading=() ;;
    esac
    reading+=("${@:2}" "$table")
}

# published_set NAME: the same, split as papers do: by the table's own column, or user by user.
published_set() {
    public_set "$1" --default-split-by user
}

# up_to_training MODEL: the pipe from the table in `reading` to what that model learns from.
up_to_training() {
    printf 'segment%s' "$(printf ' %q' "${reading[@]}")"
    case $1 in
    gtul) echo " | mkgraph | dgi-embed --device $DEVICE" ;;
    cf-adnn) echo " | cooc-mf --device $DEVICE" ;;
    stt) echo " | mkgraph" ;;
    esac
}

# measure_pipeline MODEL SEQTRAIN_OPTIONS RANK_OPTIONS: from the table in `reading` to figures.
measure_pipeline() {
    measure bash -o pipefail -c "$(up_to_training "$1") |
        seqtrain --device $DEVICE --model $1 $2 | rank --device $DEVICE $3 |
        tee ${WORK@Q}/ranking.mp | evalk -k 1,5,10,20,100 --json"
}

# The fastest epoch in the last command's log.
epoch_seconds() {
    sed -nE 's/^seqtrain: .* epoch [0-9]+: ([0-9.]+) s.*/\1/p' "$WORK/log" | sort -g | sed -n 1p
}
