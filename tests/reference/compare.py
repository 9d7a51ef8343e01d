"""Runs the tools on random logs, and holds what `rank --format features` writes against a task's
reference: a function from a Query to {candidate: {"prior": ..., feature: ...}}."""

import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import logs
import waymark

LABELS = 5  # columns before the features


@dataclass
class Ask:
    """One run of rank."""

    split: int = None  # None asks about the future
    kind: str = None  # --queries
    at: int = None
    seen: bool = None  # whether what the actor has seen is offered, if not the default


@dataclass
class Case:
    """One model."""

    log: logs.Log
    protocol: str
    asks: list
    known_time: bool = False
    candidates: int = 2048
    sample: int = 10  # queries of each run


def run(tool, *arguments):
    command = [tool, "--quiet", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def close(actual, expected):
    return abs(actual - expected) <= 1e-4 * abs(expected) + 2e-6


def cut(task, case, ask, listed):
    """`listed` is a line of --format queries. It only says which query is meant."""
    log, actor = case.log, listed.get("user") or listed.get("cascade")
    if task == "next":
        count = len(listed["history"])
        return logs.cut_for_next(
            log, case.protocol, ask.split, actor, count, case.known_time, ask.at
        )
    visible = logs.cut_by_split(log, case.protocol, ask.split)
    if task == "set":
        return logs.query_of(log, actor, [e for e in visible if e.actor == actor], visible)
    trips = defaultdict(list)
    for e in log.in_order():
        if e.split == ask.split and [e.actor] == listed["truth"]:
            trips[e.trip].append(e)
    stops = list(zip(listed["history"], listed.get("times") or [0] * len(log.rows), strict=False))
    trip = next(t for t in trips.values() if [(e.item, e.time) for e in t] == stops)
    return logs.query_of(log, None, trip, visible)


def list_features(offered, listed, length):
    """The list must hold the best by prior. Ties at its end may fall either way."""
    if strangers := listed.keys() - offered.keys():
        raise AssertionError(f"{sorted(strangers)} should not be listed")
    if len(listed) != min(len(offered), length):
        raise AssertionError(f"{len(listed)} are listed, of {len(offered)}")
    priors = [offered[candidate]["prior"] for candidate in listed]
    for candidate in offered.keys() - listed.keys():
        prior = offered[candidate]["prior"]
        if prior > min(priors) and not close(prior, min(priors)):
            raise AssertionError(f"{candidate} should be listed")
    return {
        candidate: {
            "list_length": len(priors),
            "prior_total": sum(priors),
            "best_prior_share": max(priors) / sum(priors),
            "prior_share": prior / sum(priors),
        }
        for candidate, prior in zip(listed, priors, strict=True)
    }


class Comparison:
    def __init__(self, task, reference, offers_seen):
        self.task, self.reference, self.offers_seen = task, reference, offers_seen
        self.values = defaultdict(set)  # feature: what rank has written
        self.defined = set()
        self.faults = {}  # the first of each kind
        self.count = 0

    def check_query(self, case, ask, query, listed, where):
        offered = self.reference(query)
        if not (self.offers_seen if ask.seen is None else ask.seen):
            seen = {e.item for e in query.history}
            offered = {c: x for c, x in offered.items() if c not in seen}
        try:
            of_list = list_features(offered, listed, case.candidates)
        except AssertionError as fault:
            self.faults.setdefault("the list", f"{fault} ({where})")
            return
        for candidate, written in listed.items():
            expected = offered[candidate] | of_list[candidate]
            self.defined |= expected.keys() - {"prior"}
            for name, actual in written.items():
                self.values[name].add(actual)
                self.count += 1
                if name not in expected:
                    self.faults.setdefault(name, "the reference lacks it")
                elif not close(actual, max(expected[name], 0)):
                    fault = f"{actual} for {candidate}, not {expected[name]:.7g} ({where})"
                    self.faults.setdefault(name, fault)

    def check_run(self, case, ask, data, model, where):
        which = ["--split", logs.SPLITS[ask.split]] if ask.split else []
        if self.task == "next":
            which += ["--queries", (ask.kind or "each") if ask.split else "future"]
        if ask.seen is not None:
            which += ["--include-seen" if ask.seen else "--exclude-seen"]
        queries = run("rank", "--format", "queries", "--task", self.task, *which, data).splitlines()
        which += ["--at", ask.at] if ask.at else []
        table = run("rank", "--format", "features", "--top", 2048, *which, data, model)
        fields = waymark.read(model)[0].fields
        heading, *lines = table.splitlines()
        names = heading.split("\t")[LABELS:]
        for line in random.Random(where).sample(queries, min(case.sample, len(queries))):
            asked = json.loads(line)
            rows = [row.split("\t") for row in lines if row.startswith(asked["query"])]
            listed = {r[2]: dict(zip(names, map(float, r[LABELS:]), strict=True)) for r in rows}
            query = cut(self.task, case, ask, asked)
            query.model = fields
            self.check_query(case, ask, query, listed, f"{where}, query {asked['query']}")

    def check_case(self, case, folder, number):
        data, model = folder / "data.mp", folder / "model.mp"
        run("segment", "-o", data, *case.log.write(folder))
        options = ["--task", self.task, "--protocol", case.protocol]
        options += ["--known-time"] * case.known_time + ["--candidates", case.candidates]
        run("seqtrain", *options, "--epochs", 1, "--examples", 64, "--dim", 2, "-o", model, data)
        for ask in case.asks:
            self.check_run(case, ask, data, model, f"case {number}, {ask}")


def compare(task, reference, cases, offers_seen=True):
    """Exits with the differences, if there are any."""
    c = Comparison(task, reference, offers_seen)
    with tempfile.TemporaryDirectory() as folder:
        for number, case in enumerate(cases):
            c.check_case(case, Path(folder), number)
    for name in c.defined | c.values.keys():
        if not c.values[name]:
            c.faults.setdefault(name, "rank never wrote it")
        elif close(min(c.values[name]), max(c.values[name])):
            c.faults.setdefault(name, "it never varies, so these logs do not test it")
    if not c.count:
        c.faults["all"] = "nothing was compared"
    if c.faults:
        sys.exit("\n".join(f"{name}: {fault}" for name, fault in c.faults.items()))
    print(f"{c.count} values of {len(c.values)} features agree")
