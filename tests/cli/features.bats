# On seeded random logs, each of blend's features equals a slow, plain computation on the log cut at
# the query's moment. tests/reference has one for each task.
load common

agrees() {
    PYTHONPATH=$ROOT/formats python3 -B "$ROOT/tests/reference/$1.py"
}

@test "the next venue's features equal their plain computation" {
    agrees next_venue
}

@test "link's features equal their plain computation" {
    agrees link
}

@test "set's features equal their plain computation" {
    agrees venue_set
}

@test "a cascade's features equal their plain computation" {
    agrees cascade
}
