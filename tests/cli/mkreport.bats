load common
load rankings

setup_file() {
    make_fixtures
    seqtrain -q --threads 1 --model clsr --dim 4 --epochs 2 -o clsr.mp data.mp
    rank -q -o clsr-ranking.mp data.mp clsr.mp
    rank -q -o markov-ranking.mp data.mp next.mp
}

setup() {
    enter_fixtures
}

@test "mkreport: one page with every part, that loads nothing else" {
    need_program gnuplot
    echo 'make -f next.mk <all>' >commands.txt
    mkreport --commands commands.txt -o page.html data.mp clsr.mp ./*-ranking.mp 2>notes
    [[ ! -s notes && $(grep -c '<svg' page.html) == 9 ]]
    for part in data comparison accuracy learning breakdowns map commands; do
        grep -q "<section id=\"$part\">" page.html
    done
    mrr=$(evalk --json markov-ranking.mp | figure mrr)
    grep -qF "$(printf '%.4f' "$mrr")" page.html
    grep -qF 'make -f next.mk &lt;all&gt;' page.html
    grep -q 'seqtrain --model clsr .*--dim 4' page.html
    run -1 grep -E "missing\">|LABEL[0-9]|<script|(src|href) *= *['\"][^#d]|individual trips" page.html
    mkreport --commands commands.txt data.mp clsr.mp ./*-ranking.mp | cmp - page.html
}

@test "mkreport: draws trips only on request, and no cell of a lone visitor" {
    need_program gnuplot
    mkreport --trips 5 data.mp | grep 'individual trips'
    # Of 23 check-ins, two are at ann's home and one has no place.
    mkreport worked.mp | grep '87% of them'
}

@test "mkreport: names stay text, in the page and in gnuplot" {
    need_program gnuplot
    name="<i>'\`touch ran\`\"@x\\"$'\n'"system('touch ran')"
    sed 's/^ann/<b>ann/' worked.csv | segment -q -o odd.mp
    seqtrain -q --model popular odd.mp | rank -q --name "$name" -o odd-ranking.mp
    mkreport --title '</title>' --by user,time -o page.html odd.mp odd-ranking.mp
    [[ ! -e ran && $(grep -c '</title>' page.html) == 1 ]]
    grep -q '&lt;b&gt;ann' page.html
    run -1 grep -E '<b>ann|<i>' page.html
}

@test "mkreport: without gnuplot the page has its tables, and says what is missing" {
    tool=$(command -v mkreport)
    PATH=/nowhere "$tool" -o page.html data.mp markov-ranking.mp 2>notes
    grep 'gnuplot is not installed' notes
    grep -q 'gnuplot is not installed' page.html
    grep -q '<td>markov</td>' page.html
    run -1 grep '<svg' page.html
}

@test "mkreport: a gnuplot that fails is an error, and the earlier page stays" {
    mkdir broken
    printf '#!/bin/sh\necho out of ink >&2\nexit 1\n' >broken/gnuplot
    chmod +x broken/gnuplot
    echo earlier >page.html
    PATH=$PWD/broken:$PATH refuses 1 "gnuplot failed: out of ink" mkreport -o page.html data.mp
    [[ $(<page.html) == earlier ]]
}

@test "mkreport: serves every task, and any one section" {
    for files in "data.mp link.mp" "data.mp set.mp" "cascades.mp cascade-model.mp"; do
        read -r data model <<<"$files"
        rank -q "$data" "$model" | mkreport --by history "$data" "$model" - >page.html
        grep -q 'id="comparison"' page.html
    done
    seqtrain -q --model clsr --dim 4 --epochs 1 -o brief.mp data.mp
    mkreport brief.mp 2>notes | grep 'id="learning"'
    run -1 grep -v 'not installed' notes
    refuses 1 "another dataset" mkreport worked.mp markov-ranking.mp
}
