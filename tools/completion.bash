# Bash completion for Waymark's tools. Options and their values are read from the tool's --help.

_waymark() {
    local tool=$1 word=$2 previous=$3 options values listed=
    # Bash makes three words of --name=value.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=

    # A line for each option with its placeholder or choices, and for each "--model NAME:" heading.
    options=$("$tool" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z0-9-]+)( ([^ ]+))?.*/\2 \4/p
        s/^(--[a-z]+ [a-z-]+):.*/\1/p')
    values=$(awk -v name="$previous" \
        '$1 == name && $2 ~ /^[[:lower:]][^[:upper:]]*$/ { printf "%s|", $2 }' <<<"$options")

    if [[ $values == *,...\| && $word == *,* ]]; then
        listed=${word%,*},
        word=${word##*,}
    fi
    if [[ $values ]]; then
        values=${values//,.../}
        mapfile -t COMPREPLY < <(compgen -P "$listed" -W "${values//|/ }" -- "$word" | sort -u)
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(cut -d' ' -f1 <<<"$options")" -- "$word" | sort -u)
    else
        COMPREPLY=() # which leaves file names to bash
    fi
}

complete -o default -F _waymark segment mkgraph cooc-mf dgi-embed seqtrain rank evalk mpcat \
    mksample mkreport
