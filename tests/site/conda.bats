# `make test-conda`: the build without root, exactly as waymark(7) gives it.
load ../cli/common
load ../system/examples

# Debian's source package holds the upstream archive. apt works here in folders of its own.
fetch_libcsv() {
    mkdir -p apt/{lists/partial,cache,none}
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src [trusted=yes] $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' | sort -u >apt/sources.list
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/apt/sources.list"
        -o "Dir::Etc::SourceParts=$PWD/apt/none" -o "Dir::State::Lists=$PWD/apt/lists"
        -o "Dir::Cache=$PWD/apt/cache")
    "${apt[@]}" update || true
    "${apt[@]}" source --download-only libcsv
    mv libcsv_*.orig.tar.* "$1"
}

@test "a build on conda-forge's libraries installs, and runs the main job on them alone" {
    need_program micromamba
    git clone --quiet "$ROOT" waymark
    fetch_libcsv waymark/libcsv-3.0.3.tar.gz
    mkdir home
    page_examples "$ROOT/man/waymark.7" INSTALLING | grep -v '^make setup' >install.sh
    cat install.sh
    (cd waymark && HOME=$BATS_TEST_TMPDIR/home bash -e ../install.sh)

    bin=$PWD/home/.local/bin
    ldd "$bin"/* | grep -E 'glib|openblas|msgpack|xxhash|libz|libcsv' >libraries
    grep -q openblas libraries
    run -1 grep -v "$PWD/home/" libraries
    PATH=$bin:$PATH
    mksample checkins --events 5000 | segment | mkgraph | dgi-embed |
        seqtrain --model gtul --epochs 5 | rank | evalk --json >figures.json
    holds "$(figure acc@1 <figures.json) > 3 * $(figure chance <figures.json)"
}
