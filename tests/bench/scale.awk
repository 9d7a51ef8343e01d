# Turns the measurements of `scale` into a table for each group of inputs: a row for each kind of
# log and stage, and a column for each input. Fields, with tabs between:
#   group, kind, input, stage, seconds, megabytes, the floor's seconds, seconds on one thread, queries
BEGIN { FS = "\t" }

function remember(list, counts, group, name) {
    if (!seen[group, name]++)
        list[group, ++counts[group]] = name
}

function rounded(x) {
    return x >= 100 ? sprintf("%.0f", x) : x >= 10 ? sprintf("%.1f", x) : sprintf("%.2g", x)
}

# Powers of ten are enough for a stage that its start-up or its logic holds far from the floor.
function ratio(x) {
    return x >= 1000 ? sprintf("%.0fk", x / 1000) : x >= 10 ? sprintf("%.0f", x) : sprintf("%.1f", x)
}

{
    if (!seen[$1]++)
        groups[++group_count] = $1
    row = $2 " " $4
    remember(rows, row_count, $1, row)
    remember(columns, column_count, $1, $3)
    cell[row, $3] = $5 == "unfinished" ? $5 : rounded($5) " / " $6 " / " ratio($5 / $7)
    if ($1 != "sizes" || $5 == "unfinished")
        next
    growth[row] = row in seconds ? ratio($5 / seconds[row]) " / " ratio($6 / megabytes[row]) : ""
    seconds[row] = $5
    megabytes[row] = $6
    if ($8)
        sharing[row] = sprintf("%.2f at %s", $8 / $5, $3)
    rate[row] = $9 ? sprintf("%.0f", $9 / $5) : ""
}

function print_table(group,    r, c, line, rule) {
    line = "\n| s / MB / x floor |"
    for (c = 1; c <= column_count[group]; c++)
        line = line " " columns[group, c] " |"
    if (group == "sizes")
        line = line " Last growth: s / MB | Gain from threads | Queries a second |"
    rule = line
    gsub(/[^|\n][^|]*/, "---", rule)
    print line rule
    for (r = 1; r <= row_count[group]; r++) {
        row = rows[group, r]
        line = "| " row " |"
        for (c = 1; c <= column_count[group]; c++)
            line = line " " cell[row, columns[group, c]] " |"
        print line (group == "sizes" ? " " growth[row] " | " sharing[row] " | " rate[row] " |" : "")
    }
}

END {
    for (g = 1; g <= group_count; g++)
        print_table(groups[g])
}
