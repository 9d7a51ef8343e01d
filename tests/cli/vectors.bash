# Shared by the tests of mkgraph, dgi-embed, cooc-mf and mpcat.

export PYTHONPATH=$ROOT/formats PYTHONDONTWRITEBYTECODE=1 OPENBLAS_NUM_THREADS=1

# towns VENUES [SHIFT]: check-ins in three towns of unequal size, each user in one town. The first
# letter of a venue's id is its town. SHIFT moves the venues round among the test events.
towns() {
    awk -v venues="$1" -v shift="${2:-0}" '
        function draw(bound) { state = state * 16807 % 2147483647; return state % bound }
        function row(user, trip, v, part) {
            print "u" user, trip, letter[v % 6] v, lat[v], lon[v], "kind" int(sqrt(v % 29)), part
        }
        BEGIN {
            state = 1; OFS = ","; CONVFMT = OFMT = "%.9g"
            split("a a b b c", letter, " "); letter[0] = "a"
            print "user,trip,venue,lat,lon,category,split"
            for (v = 0; v < venues; v++) {
                lat[v] = 10 * index("abc", letter[v % 6]) + draw(3000) / 10000
                lon[v] = 20 + draw(3000) / 10000
                row(v % 60, 1, v, "train")
            }
            for (e = 0; e < 2 * venues; e++) {
                user = draw(60)
                row(user, 2, 6 * draw(1 + draw(venues / 6)) + user % 6, "train")
            }
            for (e = 0; e < 120; e++)
                row(e % 60, 3, (e + shift) % 120 * 7 % venues, "test")
        }'
}

# ignores_test_items PART COMMAND...: that part of the command's output, as mpcat exports it, is
# the same for two tables that differ only in which test event has which venue.
ignores_test_items() {
    local part=$1 shift
    shift
    for shift in 0 7; do
        towns 120 "$shift" | segment -q -o "data$shift.mp"
        "$@" <"data$shift.mp" | mpcat --export "$part" -o "part$shift.tsv"
    done
    run -1 cmp -s data0.mp data7.mp
    [[ $(wc -l <part0.tsv) -gt 1 ]]
    cmp part0.tsv part7.tsv
}
