# Every example in the README and the overview runs as it is written.
load ../cli/common
load examples

# In a folder that looks like the source tree, as far as the examples can tell.
run_examples() {
    cat examples.sh
    grep -q mksample examples.sh
    mkdir build
    ln -s "${WAYMARK_BIN:-$ROOT/build/bin}" build/bin
    ln -s "$ROOT"/{pipelines,formats,man} .
    bash -euxo pipefail examples.sh
}

@test "the README's examples run" {
    # Lines that build, test or install are what runs this file, or are run by install.bats.
    # shellcheck disable=SC2016
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$ROOT/README.md" |
        grep -vE '^(sudo )?make (setup|install|test|dist|gpu-check)\b' >examples.sh
    run_examples
}

@test "the overview's examples run, and its nightly job gives each user ten venues" {
    page_examples "$ROOT/man/waymark.7" "EXAMPLES|PRIVACY" >examples.sh
    run_examples
    python3 - <<'END'
import collections, csv

users = {row["user"] for row in csv.DictReader(open("export.csv"))}
answers = collections.defaultdict(set)
for row in csv.DictReader(open("answers.csv")):
    answers[row["user"]].add(row["venue"])
assert answers.keys() == users
assert all(len(venues) == 10 for venues in answers.values())
END
}
