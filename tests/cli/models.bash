# Loaded by the tests that train every model: small settings, and the stages that each needs.

# train TABLE MODEL TASK [OPTION...] writes data.mp, sources.mp and model.mp.
train() {
    local table=$1 model=$2 task=$3 small=()
    shift 3
    segment -q -o data.mp "$table"
    case $model in
    gtul) mkgraph -q data.mp | dgi-embed -q --dim 8 --epochs 3 -o sources.mp ;;
    cf-adnn) cooc-mf -q --dim 24 -o sources.mp data.mp ;;
    stt) mkgraph -q -o sources.mp data.mp ;;
    *) cp data.mp sources.mp ;;
    esac
    case $model in
    gtul | clsr | cf-adnn | stt) small=(--dim 8 --epochs 2 --negatives 20 --table-rate 1) ;;
    blend) small=(--epochs 2) ;;
    esac
    seqtrain -q --threads 1 --model "$model" --task "$task" "${small[@]}" "$@" -o model.mp \
        data.mp sources.mp
}

# fields FILE prints a hash of each field of a stream, and nothing of its headers.
fields() {
    PYTHONPATH=$ROOT/formats python3 -B -c '
import hashlib, pickle, sys, waymark
for name, value in waymark.read(sys.argv[1])[0].fields.items():
    print(name, hashlib.sha1(pickle.dumps(value)).hexdigest())' "$1"
}
