"""Changes seeded random logs, and checks that only what a query may see changes its answers.

Usage: visibility.py queries|future|weights|parts venue|cascade|link|set

It works in the current folder. SEEDS in the environment asks for more logs than the usual two.
"""

import bisect
import csv
import itertools
import os
import random
import subprocess
import sys
import zlib
from dataclasses import dataclass, replace

import waymark

TRAIN, VALID, TEST = range(3)
SPLITS = ("train", "valid", "test")
START, STEP, STEPS = 1_600_000_000, 1800, 400  # so few times that many are tied
END = START + STEP * STEPS
CUTS = (START + STEP * 220, START + STEP * 290)
USERS, VENUES = 24, 60
BASELINES = {
    "venue": ["markov", "popular"],
    "cascade": ["markov", "popular"],
    "link": ["bayes", "popular"],
    "set": ["popular"],
}


@dataclass(frozen=True, eq=False)
class Event:
    actor: str
    item: str
    time: int
    trip: str
    split: int


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def write_csv(path, header, rows):
    with open(path, "w") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def describe(venue):
    """Its place and category. Some that training never had are of new categories."""
    draw = random.Random(zlib.crc32(venue.encode()))
    category = draw.randrange(8 if "new" in venue else 5)
    return 40.7 + draw.random() ** 3 / 4, -74 + draw.random() ** 3 / 4, f"kind{category}"


class World:
    """A log with links, split at two moments if its seed is even, and otherwise at random."""

    def __init__(self, question, seed):
        self.question, self.seed, self.draw = question, seed, random.Random(seed)
        self.cascades = question == "cascade"
        self.task = question if question in ("link", "set") else "next"
        self.events, self.cascade_splits = [], {}
        for trip in range(70 if self.cascades else 220):
            actor = f"c{trip}" if self.cascades else f"u{self.draw.randrange(USERS)}"
            step = self.draw.randrange(STEPS - 40)
            split = self.draw.choice([TRAIN] * 3 + [VALID, TEST])
            for _ in range(self.draw.randint(2, 14 if self.cascades else 5)):
                step += self.draw.randrange(3)
                time = START + STEP * step
                split = split if seed % 2 else bisect.bisect(CUTS, time)
                self.events.append(self.settled(Event(actor, self.item(), time, str(trip), split)))
        self.events = self.in_order(self.events)
        self.training_end = END if seed % 2 else CUTS[0] - 1
        users = sorted({e.item if self.cascades else e.actor for e in self.events})
        write_csv("links.csv", "follower followed", [self.draw.sample(users, 2) for _ in range(90)])

    def item(self):
        return f"{'u' if self.cascades else 'v'}{int(VENUES * self.draw.random() ** 2)}"

    def any_item(self):
        return self.draw.choice(self.events).item

    def new_name(self, name):
        """It sorts anywhere, and so may renumber the others."""
        return f"{self.draw.choice('avz')}new{name}-{self.draw.randrange(3)}"

    def settled(self, e):
        """A cascade is cut in time, or else is all in one split."""
        if not self.cascades:
            return e
        whole = self.cascade_splits.setdefault(e.actor, e.split)
        return replace(e, split=whole if self.seed % 2 else bisect.bisect(CUTS, e.time))

    def in_order(self, events):
        """By time. Nobody is in a cascade twice."""
        events = sorted(events, key=lambda e: e.time)
        first = {(e.actor, e.item): e for e in reversed(events)}
        return [e for e in events if not self.cascades or first[e.actor, e.item] is e]

    def segment(self, events, path):
        cut = []
        if self.cascades and self.seed % 2 == 0:
            cut = ["--split-at", f"{CUTS[0]},{CUTS[1]}"]
            header, rows = "cascade user time", [(e.actor, e.item, e.time) for e in events]
        elif self.cascades:
            header = "cascade user time split"
            rows = [(e.actor, e.item, e.time, SPLITS[e.split]) for e in events]
        else:
            header = "user venue time split trip lat lon category"
            rows = [
                (e.actor, e.item, e.time, SPLITS[e.split], f"{e.trip}-{e.split}", *describe(e.item))
                for e in events
            ]
        write_csv("log.csv", header, rows)
        run("segment", "-q", "--follows", "links.csv", *cut, "-o", path, "log.csv")

    def train(self, model, *options, data="data.mp"):
        small = ["--epochs", "1", "--dim", "8", "--examples", "2000"] * (model == "blend")
        options = ("--model", model, "--task", self.task, *small, *options)
        run("seqtrain", "-q", *options, "-o", f"{model}.mp", data)

    def age(self):
        """Gives the log some held-out items and actors that the models have never met."""
        aged = []
        for e in self.events:
            if e.split != TRAIN and self.draw.random() < 0.1:
                e = replace(e, item=f"{e.item}new")
            if e.split != TRAIN and not self.cascades and int(e.trip) % 8 == 0:
                e = replace(e, actor=f"u{int(e.trip) % 3}late")
            aged.append(e)
        self.events = self.in_order(aged)
        self.segment(self.events, "data.mp")

    def scrambled(self, may_change, keep=()):
        """Changes, moves, deletes and adds events, all of which pass `may_change`."""
        # Each id keeps an event, and so its number and its links.
        keep = {*keep, *{e.actor: e for e in self.events}.values()}
        keep |= {*{e.item: e for e in self.events}.values()}
        result = []
        for e in self.events:
            fate = self.draw.randrange(4)
            if e in keep or not may_change(e):
                result.append(e)
            elif fate:
                item = self.new_name(e.item) if fate == 1 else self.any_item()
                moved = replace(e, item=item, time=e.time + STEP * self.draw.randrange(-2, 3))
                moved = self.settled(moved)
                result.append(moved if may_change(moved) else replace(e, item=item))
        for like in self.draw.choices(self.events, k=200):
            actor = self.new_name(like.actor) if self.draw.randrange(3) == 0 else like.actor
            item = self.new_name(like.item) if self.draw.randrange(3) == 0 else self.any_item()
            added = self.settled(
                Event(actor, item, like.time, f"{like.trip}b", self.draw.randrange(3))
            )
            result += [added] * may_change(added)
        return result


def answers(model, data, *options):
    """Each query's rows, in order, without the truths."""
    table = ["tsv", "--min-visitors", "0", "--offer-homes", "--top", "1000"]
    form = ["features"] if model == "blend" else table
    result = {}
    for row in rows_of(run("rank", "-q", "--format", *form, *options, data, f"{model}.mp")):
        query = row.pop("query", None)
        for name in ("truth", "trip"):
            row.pop(name, None)
        result.setdefault(query, []).append(row)
    return result


def differences(before, after):
    names = {name for a, b in zip(before, after, strict=False) for name in a if a[name] != b[name]}
    return f"{len(before)} and {len(after)} rows, differing in {sorted(names)}"


def check(world, models, options, place, hidden, shown):
    """The query at `place` is the same in the log `hidden`, and not with the event `shown`."""
    world.segment(world.in_order(hidden), "hidden.mp")
    for model in models:
        before = list(answers(model, "data.mp", *options).values())[place]
        if hidden != world.events:
            after = list(answers(model, "hidden.mp", *options).values())[place]
            assert before == after, f"{model} {options} sees more: {differences(before, after)}"
        best = before[0]["user" if world.cascades or world.task == "link" else "venue"]
        world.segment(world.in_order([*world.events, shown(best)]), "shown.mp")
        after = list(answers(model, "shown.mp", *options).values())[place]
        assert before != after, f"{model} {options} does not see {shown(best)}"


def bystander(world, item, time, split):
    actor = f"zother{split}-{item}-{time}"
    return world.settled(Event(actor, item, time, "other", split))


def check_next(world, models, protocol, known_time, split, kind):
    def sequence(e):
        return e.actor if world.cascades else (e.actor, e.trip, e.split)

    starts = {sequence(e): e for e in reversed(world.events)}
    debuts = {e.actor: e for e in reversed(world.events)}
    asked = [
        e
        for e in world.events
        if e.split == split
        and e is not debuts[e.actor]
        and (e is starts[sequence(e)]) == (kind == "first")
    ]
    target = world.draw.choice(asked)
    own = [e for e in world.events if e.actor == target.actor]
    earlier = own[: own.index(target)]
    moment = target.time if known_time else earlier[-1].time

    def is_visible(e):
        return e.split <= split and e.time < moment if protocol == "replay" else e.split == TRAIN

    def may_change(e):
        return not is_visible(e) and (e.actor != target.actor or e.time > target.time)

    hidden = world.scrambled(may_change)
    hidden[hidden.index(target)] = replace(target, item=world.new_name(target.item))
    hidden.append(bystander(world, target.item, END, TEST))
    # The edge of the rule: at the very moment, and just before it in a later split.
    edges = [(moment, TRAIN), (moment, split), (moment - 1, TEST)]
    hidden += filter(may_change, [bystander(world, earlier[-1].item, *edge) for edge in edges])
    last_seen = (moment - 1, split) if protocol == "replay" else (world.training_end, TRAIN)
    options = ["--split", SPLITS[split], "--queries", kind, "--user", target.actor]
    place = [e for e in asked if e.actor == target.actor].index(target)
    check(world, models, options, place, hidden, lambda best: bystander(world, best, *last_seen))


def check_link_or_set(world, models, protocol, split):
    last_seen = split - 1 if protocol == "replay" else TRAIN
    seen = {(e.actor, e.item) for e in world.events if e.split <= last_seen}
    actors = {actor for actor, _ in seen}
    wanted = [e for e in world.events if e.split == split and (e.actor, e.item) not in seen]
    target = world.draw.choice([e for e in wanted if world.task == "link" or e.actor in actors])
    own = [e for e in world.events if e.actor == target.actor and e.split == split]
    # A link query is its owner's first trip, and a set query must keep a venue to find.
    keep = [e for e in own if e.trip == own[0].trip] if world.task == "link" else [target]

    def may_change(e):
        return e.split > last_seen and (e.actor != target.actor or e.time > keep[-1].time)

    def shown(best):
        if world.task == "set":
            return bystander(world, best, END, last_seen)
        return Event(best, keep[0].item, END, "other", last_seen)

    options = ["--split", SPLITS[split], "--user", target.actor]
    check(world, models, options, 0, world.scrambled(may_change, keep), shown)


def trained(question, seed, protocol, known_time):
    print(f"seed {seed}, {protocol}, known time {known_time}", flush=True)
    world = World(question, seed)
    world.segment(world.events, "data.mp")
    models = ["blend", *BASELINES[question]]
    for model in models:
        world.train(model, "--protocol", protocol, *["--known-time"] * known_time)
    world.age()
    return world, models


def check_queries(question, seed):
    is_next = question in ("venue", "cascade")
    for protocol, known_time in itertools.product(("replay", "frozen"), range(1 + is_next)):
        world, models = trained(question, seed, protocol, known_time)
        for split in (VALID, TEST):
            if is_next:
                kind = "first" if question == "venue" and split % 2 == known_time else "each"
                check_next(world, models, protocol, known_time, split, kind)
            else:
                check_link_or_set(world, models, protocol, split)


def check_future(question, seed):
    world, models = trained(question, seed, "replay", seed % 2)
    lasts = sorted({e.actor: e for e in world.events}.values(), key=lambda e: e.time)
    target = lasts[len(lasts) // 4]
    options = ["--queries", "future", "--user", target.actor]
    check(world, models, options, 0, world.events, lambda best: bystander(world, best, END, TEST))

    def may_change(e):
        return e.actor != target.actor and e.time >= moment

    moment = target.time + STEP * (seed % 3)
    hidden = [*world.scrambled(may_change), bystander(world, target.item, moment, TRAIN)]
    at = [*options, "--at", str(moment)]
    check(world, models, at, 0, hidden, lambda best: bystander(world, best, moment - 1, TEST))

    world, models = trained(question, seed, "frozen", False)
    hidden = world.scrambled(lambda e: e.actor != target.actor and e.split != TRAIN)
    check(
        world,
        models,
        options,
        0,
        hidden,
        lambda best: bystander(world, best, world.training_end, TRAIN),
    )


def check_weights(question, seed):
    """With one epoch, validation has nothing to choose."""

    def weights(events, protocol):
        world.segment(world.in_order(events), "data.mp")
        world.train("blend", "--protocol", protocol)
        fields = waymark.read("blend.mp")[0].fields
        wanted = ("scorer/", "features/")
        return {name: list(fields[name]) for name in fields if name.startswith(wanted)}

    world = World(question, seed)
    for protocol in ("replay", "frozen"):
        print(f"seed {seed}, {protocol}", flush=True)
        before = weights(world.events, protocol)
        changed = world.scrambled(lambda e: e.split != TRAIN)
        if world.task != "next":  # their examples are placed in time as validation is
            kept = {*{e.item: e for e in world.events}.values()}
            changed = [
                e if e.split == TRAIN or e in kept else replace(e, item=world.new_name(e.item))
                for e in world.events
            ]
        after = weights(changed, protocol)
        assert before == after, [name for name in before if before[name] != after[name]]
    assert before != weights(world.scrambled(lambda e: e.split == TRAIN), "frozen")


def check_parts(question, seed):
    """A query's answer does not depend on who else is asked, or on which thread."""
    world, models = trained(question, seed, "replay", False)
    for model in models:
        whole = answers(model, "data.mp", "--threads", "1")
        assert len(whole) > 10
        assert answers(model, "data.mp", "--threads", "2") == whole, model
        shards = [answers(model, "data.mp", "--shard", f"{i}/3") for i in (1, 2, 3)]
        assert shards[0] | shards[1] | shards[2] == whole, model
        row = world.draw.choice(list(whole.values()))[0]
        actor = row.get("owner") or row.get("cascade") or row["user"]
        assert answers(model, "data.mp", "--user", actor).items() <= whole.items(), model


if __name__ == "__main__":
    for number in range(int(os.environ.get("SEEDS", 2))):
        globals()[f"check_{sys.argv[1]}"](sys.argv[2], number)
