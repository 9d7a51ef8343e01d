# The tools with --device cuda, on the emulated plug-in that `make emulated` builds.
load common

BUILT=$(realpath "${WAYMARK_BIN:-$ROOT/build/bin}/..")
PATH=$BUILT/emulated/bin:$PATH
export OMP_NUM_THREADS=1 WAYMARK_EMULATED_MEGABYTES=64
IN=$BATS_FILE_TMPDIR

setup_file() {
    set -o pipefail
    mksample checkins --events 300 --users 8 --venues 40 | segment -o "$IN/checkins.mp"
    mksample cascades --events 250 --users 40 | segment | mkgraph >"$IN/cascades.mp"
    mkgraph "$IN/checkins.mp" >"$IN/graph.mp"
    dgi-embed --dim 6 --epochs 2 "$IN/graph.mp" >"$IN/dgi.mp"
    cooc-mf --dim 6 "$IN/checkins.mp" >"$IN/cooc.mp"
}

# same_scores A B, where each line is a query, an answer and its score.
same_scores() {
    paste <(sort "$1") <(sort "$2") | awk '
        $1 != $4 || $2 != $5 || ($3 - $6) ^ 2 > 1e-4 * $3 ^ 2 + 1e-10 { print; differ = 1 }
        END { exit differ || NR < 20 }'
}

# scores DEVICE STREAM...
scores() {
    rank --device "$1" --format tsv --top 1000 "${@:2}" | awk -F '\t' '
        NR == 1 { while ($++rank != "rank"); }
        NR > 1 { print $1, $(rank + 1), $(rank + 2) }'
}

# agrees INPUT OPTION...: training on the GPU is repeatable, and its model is the CPU's. That one is
# ranked on the GPU and this one on the CPU, so both ways of crossing over are covered.
agrees() {
    local -x NVIDIA_TF32_OVERRIDE=0
    for run in cpu.first cuda.first cuda.again; do
        seqtrain --device "${run%.*}" --epochs 1 --rate 0.01 "${@:2}" -o "$run.mp" "$IN/$1.mp"
    done
    cmp cuda.first.mp cuda.again.mp
    scores cuda "$IN/$1.mp" cpu.first.mp >ranked-on-gpu
    scores cpu "$IN/$1.mp" cuda.first.mp >trained-on-gpu
    same_scores ranked-on-gpu trained-on-gpu
}

# same_vectors A.mp B.mp: by their products with each other, since an eigenvector's sign is free.
same_vectors() {
    PYTHONPATH=$ROOT/formats python3 -B - "$@" <<'PYTHON'
import sys, waymark
fields = [waymark.read(path)[0].fields for path in sys.argv[1:]]
a, b = (each["items"].reshape(-1, each["dim"][0]) for each in fields)
difference = abs(a @ a.T - b @ b.T).max() / abs(a @ a.T).max()
print(difference)
assert difference < 5e-3
PYTHON
}

@test "gtul agrees with the CPU" {
    agrees dgi --model gtul --dim 6
}

@test "clsr agrees with the CPU, with a sampled softmax" {
    agrees checkins --model clsr --dim 6 --towers 8,6 --window 8 --history 10 --skip 2 --negatives 9
}

@test "clsr agrees with the CPU, for a set and with the paper's loss" {
    agrees checkins --model clsr --dim 6 --towers 6 --window 8 --history 10 --task set --loss bce
}

@test "cf-adnn agrees with the CPU" {
    agrees cooc --model cf-adnn --dim 6 --window 8 --span 3
}

@test "stt agrees with the CPU" {
    agrees cascades --model stt --dim 8 --heads 2 --batch 4
}

@test "blend agrees with the CPU, on every task" {
    for task in link next set; do
        agrees checkins --model blend --dim 8 --task "$task"
    done
    agrees cascades --model blend --dim 8
}

@test "blend's low-rank vectors agree with the CPU's" {
    mksample checkins --events 2000 --users 70 --venues 100 | segment -o data.mp
    for device in cpu cuda; do
        seqtrain --device $device --task set --dim 2 --epochs 1 --examples 40 -o $device.mp data.mp
    done
    PYTHONPATH=$ROOT/formats python3 -B - cpu.mp cuda.mp <<'PYTHON'
import sys, waymark
fields = [waymark.read(path)[0].fields for path in sys.argv[1:]]
a, b = (f["vectors/values"].view("i1").reshape(-1, 16) * f["vectors/scale"][:, None] for f in fields)
assert abs(a @ a.T - b @ b.T).max() < 0.01 * abs(a @ a.T).max()
PYTHON
}

@test "the CPU restores a GPU checkpoint of finished training" {
    train=(seqtrain --model gtul --dim 6 --epochs 2 --checkpoint state.mp "$IN/dgi.mp")
    "${train[@]}" --device cuda -o gpu.mp
    "${train[@]}" --device cpu -o resumed.mp
    cmp gpu.mp resumed.mp
}

@test "dgi-embed and cooc-mf agree with the CPU, and repeat themselves" {
    for tool in "dgi-embed --dim 8 --epochs 5" "cooc-mf --dim 60"; do
        for run in cpu.first cuda.first cuda.again; do
            $tool --device "${run%.*}" -o "$run.mp" "$IN/graph.mp"
        done
        cmp cuda.first.mp cuda.again.mp
        same_vectors cpu.first.mp cuda.first.mp
    done
}

# cannot_start TEXT: --device cuda says why before it reads its input, and auto takes the CPU.
cannot_start() {
    refuses 1 "$1" seqtrain --device cuda --model gtul no-such-input.mp
    cooc-mf --device auto --dim 6 "$IN/checkins.mp" >auto.mp 2>notes
    grep -F "using the CPU" notes | grep -F "$1"
    cmp auto.mp "$IN/cooc.mp"
}

@test "a machine that cannot run the kernels says why" {
    WAYMARK_EMULATED_FAULT=no-driver cannot_start "has no NVIDIA driver"
    WAYMARK_EMULATED_FAULT=old-driver cannot_start "driver is for CUDA 11.8"
    WAYMARK_EMULATED_FAULT=old-gpu cannot_start "compute capability is 7.0"
    CUDA_VISIBLE_DEVICES='' cannot_start "no GPU is visible under CUDA_VISIBLE_DEVICES"
}

@test "a plug-in that is missing, broken, of another build or without cuBLAS is explained" {
    mkdir -p tree/bin tree/lib/waymark
    cp "$BUILT"/bin/{seqtrain,cooc-mf} tree/bin
    PATH=$PWD/tree/bin:$PATH plugin=lib/waymark/cuda.so
    cannot_start "has no CUDA plug-in"
    echo "not a library" >"tree/$plugin"
    cannot_start "cannot be loaded"
    version=$(seqtrain --version | grep -om1 '[0-9]*\.[0-9]*\.[0-9]*')
    LC_ALL=C sed "s/$version-/${version//[0-9]/9}-/" "$BUILT/emulated/$plugin" >"tree/$plugin"
    cannot_start "of another build"
    need_program patchelf
    patchelf --set-soname other --output "tree/$plugin" "$BUILT/emulated/$plugin"
    cannot_start "cuBLAS library cannot be loaded"
}

@test "the real plug-in loads, and fails cleanly where it sees no GPU" {
    [[ -e $BUILT/lib/waymark/cuda.so ]] || skip "built without nvcc"
    run -1 env CUDA_VISIBLE_DEVICES='' "$BUILT/bin/cooc-mf" --device cuda no-such-input.mp
    [[ $output == *"NVIDIA driver"* || $output == *"no GPU is visible"* ]]
}

@test "running out of GPU memory names the option to lower, and leaves no model" {
    WAYMARK_EMULATED_MEGABYTES=8 refuses 1 "out of GPU memory" \
        seqtrain --device cuda --model gtul --dim 1024 -o model.mp "$IN/dgi.mp"
    grep -F -- "--dim" refusal.err
    [[ ! -e model.mp ]]
}

@test "a GPU that fails midway gives an error, and no result" {
    seqtrain --model clsr --epochs 1 -o clsr.mp "$IN/checkins.mp"
    for command in "seqtrain --model gtul --dim 6 $IN/dgi.mp" "dgi-embed --dim 6 $IN/graph.mp" \
        "cooc-mf --dim 6 $IN/checkins.mp" "rank clsr.mp $IN/checkins.mp"; do
        # shellcheck disable=SC2086
        WAYMARK_EMULATED_FAULT=crash refuses 1 "the GPU failed" $command --device cuda -o made.mp
        [[ ! -e made.mp ]]
    done
}

@test "gpu-check passes on a sound GPU, and fails on a faulty or missing one" {
    mkdir data
    mksample checkins --events 200 --users 8 | gzip >data/nyc-trips.csv.gz
    export KERNELS=test_product MODELS=clsr EPOCHS=1 SEQTRAIN="--dim 4 --towers 6 --history 5"
    WAYMARK_DATA=data PEER='echo {\"epoch_seconds\": 90.5, \"model\": \"{}\"}' \
        run -0 "$BUILT/emulated/gpu-check" kernels models
    [[ $output == *"PASS kernels, with TF32"* && $output =~ clsr[0-9.\ ]+90.5\ +[0-9.]+x ]]
    WAYMARK_DATA='' EVENTS=200 WAYMARK_EMULATED_FAULT=crash run -1 "$BUILT/emulated/gpu-check" models
    [[ $output == *"FAIL clsr learns"*"the GPU failed"* ]]
    WAYMARK_EMULATED_FAULT=no-driver run -1 "$BUILT/emulated/gpu-check"
    [[ $output == *"has no NVIDIA driver"* ]]
}
