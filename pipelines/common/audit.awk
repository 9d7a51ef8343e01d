# A row for each of evalk's tables. The variables model, grid and time are set before each.
BEGIN {
    FS = OFS = "\t"
    print "model", "grid", "time", "trips", "acc@1", "chance", "acc@1.low", "acc@1.high", "acc@5",
        "protocol", "overlap"
}

FNR == 1 {
    for (i = 1; i <= NF; i++)
        column[$i] = i
}

function share(name) {
    return sprintf("%.4f", $column[name])
}

FNR == 2 {
    print model, grid, time, $column["queries"], share("acc@1"), share("chance"),
        share("acc@1.low"), share("acc@1.high"), share("acc@5"), $column["protocol"],
        $column["overlap"] == "" ? "" : share("overlap")
}
