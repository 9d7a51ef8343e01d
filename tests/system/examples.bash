# page_examples PAGE SECTION_PATTERN: the literal displays in those sections of a manual page.
page_examples() {
    awk -v wanted="^.Sh ($2)" '
        /^\.Sh / { chosen = $0 ~ wanted }
        /^\.Ed/ { inside = 0 }
        inside && chosen { gsub(/\\e/, "\\"); gsub(/\\\(aq/, "\047"); print }
        /^\.Bd -literal/ { inside = 1 }' "$1"
}
