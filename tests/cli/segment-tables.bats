#!/usr/bin/env bats
# However a table was saved, segment gives the same dataset or names what is wrong.

load common

clean() {
    cat <<'EOF'
user,venue,time,lat,lon,category
007,a,2012-04-03T18:00:09Z,40.5,-74.25,Bar
7,b,2012-04-13T06:30:00Z,41.125,-73.5,Gym
007,b,2012-04-23T12:00:00Z,41.125,-73.5,Gym
EOF
}

# same [OPTION...]: the table on standard input gives the clean table's bytes.
same() {
    segment "$@" >variant.mp && clean | segment -q | cmp - variant.mp
}

# with_times A B C: the clean table, with its times spelled so.
with_times() {
    clean | awk -F, -v OFS=, -v times="$1|$2|$3" \
        'BEGIN { split(times, t, "|") } NR > 1 { $3 = t[NR - 1] } 1'
}

@test "separators, line ends, quotes and blank rows" {
    for separator in '\t' '|' ' ' ';'; do
        clean | tr , "$separator" | same
    done
    clean | tr ,. ';,' | same
    clean | sed 's/,/   /g' | same
    clean | sed 's/,/ , /g' | same
    clean | sed 's/$/\r/' | same
    clean | tr '\n' '\r' | same
    clean | head -c -1 | same
    clean | sed 's/[^,]*/"&"/g' | same
    clean | sed 's/$/,/' | same
    clean | sed 's/$/\n\n,,,,,\n  /' | same
    { printf '\xef\xbb\xbf' && clean; } | same
}

@test "titles, row numbers and extra columns" {
    { printf 'Visits by user venue and time\nExported:,today\n\n' && clean; } | same
    clean | sed 's/^\|,\|$/|/g; 1a |---|---|---|--:|--:|---|' | same
    clean | awk '{ print (NR > 1 ? NR - 2 : "") "," $0 }' | same
    clean | awk '{ print (NR > 1 ? "\"" NR "\"," : "") $0 }' | same
    clean | sed '1s/$/,note,tweet_id/; 2,$s/$/,"a, ""b""\nc",5/' | same
    clean | awk -F, -v OFS=, '{ print $6, $5, $4, $3, $2, $1 }' | same
}

@test "bare quotes between tabs are text" {
    clean | tr , '\t' | sed '1s/$/\tnote/; 2s/$/\t"open/; 3s/$/\t6 in/; 4s/$/\tshut"/' | same
    clean | tr , '\t' | sed '1s/.*/a\t&\tb/; 2,$s/.*/"x\t&\ty"/' | same
}

@test "several files, joined files, gzip and encodings" {
    clean | head -n 2 | gzip >first.gz
    clean | sed 2d | tr , ';' >second
    same first.gz - <second
    { clean | head -n 2 && clean | sed 2d; } | same
    clean | iconv -t UTF-16 >wide.csv
    refuses 1 '--encoding UTF-16' segment wide.csv
    same --encoding UTF-16 <wide.csv
    clean | iconv -t UTF-16BE | refuses 1 '--encoding' segment
    clean | refuses 2 'is not known' segment --encoding runic
    echo '{"user":"u","venue":"v"}' | refuses 1 'this is JSON' segment
    clean | gzip | head -c -12 | refuses 1 'cut short' segment
    printf 'user,venue\nu,caf\xe9\n' >latin.csv
    segment latin.csv | LC_ALL=C grep -aq $'caf\xe9'
    segment --encoding latin1 latin.csv | grep -aq café
    refuses 1 'offset 16' segment --encoding UTF-8 latin.csv
}

@test "headings as people write them" {
    clean | sed '1c UserId,POI_id,utcTimestamp,Latitude,lng,venueCategory' | same
    clean | sed '1c user_id:token,item_id:token,timestamp:float,LAT,LON,category:token' | same
    clean | sed '1c User ID,venueId,checkin_time,Latitude (deg),Longitude (deg),Category' | same
    clean | sed '1c Who,Where,time,lat,lon,Kind' | same --columns user=Who,venue=2,category=kind
    clean | sed 1d | same --no-header --columns user=1,venue=2,time=3,lat=4,lon=5,category=6
    clean | awk -F, -v OFS='\t' 'NR > 1 { print $1, $2, "id", $6, $4, $5, 0, $3 }' | same --layout tsmc
}

@test "doubt about a column is a question, with the header and a first row" {
    clean | sed '1s/$/,user_id/; 2,$s/$/,x/' >two.csv
    refuses 1 'columns 1 and 7 could each be the user; choose with --columns' segment two.csv
    grep -q "'user_id' *'x'" refusal.err
    same --columns user=user <two.csv
    for value in 18:00 7; do
        clean | sed "1s/time/seen/; 1s/\$/,time/; 2,\$s/\$/,$value/" |
            refuses 1 'column 3 holds timestamps; choose with --columns' segment
    done
    clean | sed 1s/time/seen/ | refuses 1 '--columns time=3' segment
    clean | sed 1s/lon/x/ | refuses 1 '--columns lon=' segment
    clean | sed 1s/category/cascade/ | refuses 1 'check-ins or of cascades' segment
    clean | sed 1s/venue/tweet_id/ | refuses 1 'check-ins or of cascades' segment
    clean | sed 1d | refuses 1 '--no-header' segment --columns user=1,venue=2
    clean | refuses 1 "no column 'Who'" segment --columns user=Who
    clean | refuses 2 'the roles are' segment --columns person=1
}

@test "times in their usual spellings" {
    with_times '2012-04-03 18:00:09' '2012-04-13 06:30' '2012-04-23T12:00:00.000+00:00' | same
    with_times 1333476009 1.3342986e+9 1335182400000 | same
    with_times 'Tue Apr 03 18:00:09 +0000 2012' '13 Apr 2012 06:30' 20120423120000 | same
    with_times '03/04/2012 18:00:09' '13/04/2012 06:30' '23/04/2012 12:00' | same
    with_times '4/3/2012 6:00:09 PM' '4/13/2012 6:30 AM' '4/23/2012 12:00 PM' | same
    with_times '0304 12 180009' '1304 12 063000' '2304 12 120000' |
        same --time-format '%d%m %y %H%M%S'
    clean | sed '1s/time/date,time/; s/T/,/; s/Z//' | same
    with_times '2012-04-03 18:00:09' '2012-04-13 06:30' '2012-04-23 12:00' | TZ=Asia/Tokyo same
}

@test "doubt about times names --time-format" {
    with_times 03/04/2012 05/04/2012 01/05/2012 >either.csv
    refuses 1 "'03/04/2012' (either.csv, line 2) may have the day or the month first" segment either.csv
    grep -q -- --time-format refusal.err
    segment --time-format mdy either.csv | cmp - <(with_times 20120304 20120504 20120105 | segment)
    with_times 13/04/2012 04/13/2012 01/05/2012 | refuses 1 'has the month first' segment
    with_times 41002.75 41012.3 41022.5 | refuses 1 '--time-format spreadsheet' segment
    with_times 2012-04-03 5 2012-04-05 | refuses 1 'is a small number' segment
}

@test "local hours come from the offset column, then --timezone, then the time" {
    with_times 2012-04-03T20:00:09+02:00 2012-04-13T08:30+02:00 2012-04-23T14:00+02:00 >paris.csv
    for offset in 120 2 +02:00 Europe/Paris; do
        clean | sed "1s/\$/,offset/; 2,\$s|\$|,$offset|" >offsets.csv
        segment offsets.csv | cmp - <(segment paris.csv)
    done
    tr -d Z <offsets.csv | segment | cmp - <(segment paris.csv)
    segment --timezone Asia/Tokyo offsets.csv | mpcat --export dataset |
        cmp - <(segment paris.csv | mpcat --export dataset)
    clean | segment --timezone Europe/Paris >zoned.mp
    mpcat --export dataset zoned.mp | cmp - <(segment paris.csv | mpcat --export dataset)
    sed s/+02:00// paris.csv | segment --timezone Europe/Paris | cmp - zoned.mp
    clean | tr -d Z | segment --timezone Europe/Paris --zoneless utc | cmp - zoned.mp
    clean | tr -d Z | sed 1s/time/utc_time/ | segment --timezone Europe/Paris | cmp - zoned.mp
    clean | refuses 2 'is not known' segment --timezone Europe/Nowhere
}

# bad ROW TEXT: the row is an error that says so, and --skip-bad drops just it.
bad() {
    clean | sed "2a $1" >bad.csv
    refuses 1 "bad.csv, line 3, column $2" segment bad.csv
    same --skip-bad bad.csv 2>notes
    grep -q 'bad rows dropped: 1;' notes
}

@test "a bad row is an error with file, line, column and value, unless skipped" {
    bad 'x,y,2012-02-30,1,1,c' "3 ('time'): '2012-02-30' is an impossible date"
    bad 'x,y,,1,1,c' "3 ('time'): '' is empty"
    bad 'x,y,2012-02-03,139.7,35.6,c' "4 ('lat'): '139.7' is a latitude past 90; the lat and lon columns may be swapped"
    bad 'x,y,2012-02-03,1,east,c' "5 ('lon'): 'east' is not a longitude"
    bad 'x,y,2012-02-03,1,1,"open' "6 ('category'): '\"open' has a quote"
    bad 'x,y,2012-02-03' "4: the row 'x,y,2012-02-03' is short"
    bad 'x,y,2012-02-03,1,1,Bar, Grill' "7: 'Grill' lies past the last column"
    bad ',y,2012-02-03,1,1,c' "1 ('user'): '' is empty"
    bad 'x,y\x00,2012-02-03,1,1,c' "2 ('venue'): 'y\\x00' holds a NUL"
    clean | sed 's/Gym/"Gym"/; s/Bar/"Bar/' | refuses 1 'line 2, column 6' segment
    with_times x y z | refuses 1 '--skip-bad leaves nothing' segment --skip-bad
}

@test "input past a limit is refused" {
    printf 'user,venue\nu,%05000d\n' 1 | refuses 1 'limit of 4096 bytes' segment
    { printf user,venue && printf ',x%.0s' {1..10000}; } | refuses 1 'limit of 10000' segment
    refuses 1 'limit of 32 MiB' segment <(tr '\0' x </dev/zero)
    refuses 1 'unclosed within 1 MiB' segment <(printf 'user,venue\nu,"' && yes u,v)
}

@test "blocks and threads change nothing, even inside quoted line breaks" {
    mksample checkins --events 40000 >log.csv
    segment -q --threads 1 log.csv >log.mp
    sed '1s/$/,note/; 2,$s/$/,"\r\nu1,v1,2022-01-01,1,1,x,y\r\n"\r/' log.csv >noted.csv
    for threads in 1 3; do
        segment -q --threads "$threads" noted.csv | cmp - log.mp
        iconv -t UTF-16 log.csv | segment -q --threads "$threads" --encoding UTF-16 | cmp - log.mp
        echo short | cat noted.csv - | refuses 1 'line 120002,' segment --threads "$threads"
    done
}

@test "a dataset is not mistaken for a table" {
    printf 'user,venue\nann,park\n' | segment -q -o data.mp
    refuses 1 'this is a Waymark stream' segment data.mp
}

@test "a layout that does not fit is named as the cause" {
    printf '1,2,3\n' | refuses 1 'mend --layout' segment --layout snap
}
