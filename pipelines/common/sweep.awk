# One measure from each of evalk's tables, the best first. Of equals, the earlier wins.
BEGIN { FS = OFS = "\t" }

FNR == 1 {
    column = 0
    for (i = 1; i <= NF; i++)
        if ($i == measure)
            column = i
    if (!column) {
        print "evalk has no measure called " measure >"/dev/stderr"
        exit 1
    }
}

FNR == 2 {
    for (i = ++count; i > 1 && score[i - 1] + 0 < $column + 0; i--) {
        name[i] = name[i - 1]
        score[i] = score[i - 1]
    }
    name[i] = $1
    score[i] = $column
}

END {
    print "name", measure
    for (i = 1; i <= count; i++)
        print name[i], score[i]
}
