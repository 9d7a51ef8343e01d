load ../cli/common

# offers WORD...: what bash would offer for the last word.
offers() {
    # shellcheck source=../../tools/completion.bash
    source "$ROOT/tools/completion.bash"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _waymark "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]}"
}

@test "every tool completes every option in its help" {
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        offers "$tool" -- >offered
        complete -p "$tool"
        diff <(tr ' ' '\n' <offered) <("$tool" --help | grep -oP '^  (-., )?\K--[^ ]+' | sort -u)
    done
}

@test "choices complete, after a space or an equals sign, and in a list" {
    [[ $(offers seqtrain --mod) == --model ]]
    [[ $(offers seqtrain --model g) == gtul ]]
    [[ $(offers seqtrain --device = c) == "cpu cuda" ]]
    [[ $(offers seqtrain --device =) == "auto cpu cuda" ]]
    [[ $(offers mkgraph --edges spatial,v) == spatial,visit ]]
}

@test "files are left to bash" {
    [[ -z $(offers segment --friends "") && -z $(offers segment --quiet lo) ]]
}
