# One measure from each of evalk's tables, the best first. Of equals, the earlier wins.
BEGIN { FS = OFS = "\t" }

FNR == 1 {
    split("", column)
    for (i = 1; i <= NF; i++)
        column[$i] = i
    if (!(measure in column)) {
        print "evalk has no measure called " measure >"/dev/stderr"
        exit 1
    }
}

FNR == 2 {
    value = $column[measure]
    for (i = ++count; i > 1 && score[i - 1] + 0 < value + 0; i--) {
        row[i] = row[i - 1]
        score[i] = score[i - 1]
    }
    row[i] = $1 OFS value OFS $column["protocol"] OFS $column["overlap"]
    score[i] = value
}

END {
    print "name", measure, "protocol", "overlap"
    for (i = 1; i <= count; i++)
        print row[i]
}
