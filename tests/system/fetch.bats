load ../cli/common

# A local copy, in the publishers' layouts.
publish() {
    mkdir -p site/dataset_tsmc2014
    for city in NYC TKY; do
        printf '1\t%s\tc\tCaf\xe9\t40.7\t-74.0\t-240\tTue Apr 03 18:00:09 +0000 2012\r\n' "$city" \
            >"site/dataset_tsmc2014/dataset_TSMC2014_$city.txt"
    done
    (cd site && zip -qr foursquare.zip dataset_tsmc2014)
    printf '%s\t2010-10-19T23:55:27Z\t30.2\t-97.7\t22847\n' 0 1 |
        gzip >site/loc-gowalla_totalCheckins.txt.gz
    printf '0\t1\n1\t0\n' | gzip >site/loc-gowalla_edges.txt.gz
}

# shellcheck disable=SC2016
OUT='my $(data) folder'

fetch() {
    make -f "$ROOT/pipelines/fetch.mk" OUT="$OUT" GOWALLA_URL="file://$PWD/site" \
        FOURSQUARE_URL="file://$PWD/site/foursquare.zip" "$@"
}

@test "segment reads what is fetched, and a second run fetches nothing" {
    publish
    fetch all
    rm -r site
    run -0 fetch
    [[ -z $output ]]
    cd "$OUT"
    grep -qa TKY foursquare-tokyo.tsv
    segment --split none --layout tsmc -o nyc.mp foursquare-nyc.tsv
    segment --split none --layout snap --friends gowalla-friends.tsv -o gowalla.mp gowalla.tsv
}

@test "a missing or cut download fails, and leaves no file" {
    publish
    truncate -s -9 site/foursquare.zip site/loc-gowalla_totalCheckins.txt.gz
    run -2 fetch foursquare
    run -2 fetch gowalla
    rm -r site
    run -2 fetch --keep-going
    [[ -z $(ls -A "$OUT") ]]
}
