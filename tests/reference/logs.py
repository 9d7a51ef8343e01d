"""Seeded random logs, and the part of one that a query may see."""

import csv
import random
from dataclasses import dataclass, field
from math import inf

TRAIN, VALID, TEST = range(3)
SPLITS = "train", "valid", "test"
HOUR, DAY = 3600, 86400
START = 19700 * DAY
TICK = 450  # coarse, so that times tie; no sum of ticks falls on a feature's threshold


@dataclass(eq=False)
class Event:
    actor: str  # a user, or a cascade
    item: str  # a venue, or a user
    time: int  # 0 in a log without times
    offset: int
    trip: object
    split: int = TRAIN
    parent: str = None

    @property
    def hour(self):
        return local_hour(self.time, self.offset)

    @property
    def weekday(self):
        return local_weekday(self.time, self.offset)


def local_hour(time, offset):
    return (time // 60 + offset) % 1440 / 60


def local_weekday(time, offset):
    """Monday is 0."""
    return ((time + 60 * offset) // DAY + 3) % 7


@dataclass
class Log:
    rows: list  # in the file's order
    columns: dict  # heading: how to write it for an event
    timed: bool
    place: dict = field(default_factory=dict)  # venue: (lat, lon), where known
    category: dict = field(default_factory=dict)
    follows: set = field(default_factory=set)  # (follower, followed)
    options: list = field(default_factory=list)  # for segment

    def write(self, folder):
        """Returns segment's arguments."""
        rows = [[column(e) for column in self.columns.values()] for e in self.rows]
        arguments = [write_csv(folder / "log.csv", self.columns, rows)]
        if self.follows:
            links = write_csv(folder / "links.csv", ["follower", "followed"], sorted(self.follows))
            arguments += ["--follows", links]
        return arguments + self.options

    def in_order(self):
        """Of time, and then of the file."""
        return sorted(self.rows, key=lambda e: e.time)


def write_csv(path, heading, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([heading, *rows])
    return path


def finish(rng, log, split, piece):
    """Splits at two moments ("cutoff"), by `piece` at random ("random"), or not at all."""
    if split == "cutoff":
        times = sorted(e.time for e in log.rows)
        moments = [times[len(times) * tenths // 10] for tenths in (6, 8)]
        log.options = ["--split-at", ",".join(map(str, moments))]
        for e in log.rows:
            e.split = sum(e.time >= moment for moment in moments)
    elif split == "random":
        log.columns["split"] = lambda e: SPLITS[e.split]
        drawn = {}
        for e in log.rows:
            e.split = drawn.setdefault(piece(e), rng.choice([TRAIN, TRAIN, TRAIN, VALID, TEST]))
    else:
        log.options = ["--split", "none"]
    if log.timed:
        log.columns["time"] = lambda e: e.time
        rng.shuffle(log.rows)
    else:
        for e in log.rows:
            e.time = e.offset = 0
    return log


def random_links(rng, users, share):
    return {(a, b) for a in users for b in users if a != b and rng.random() < share}


def checkins(seed, lengths, venues, days, split, timed=True, trips=True, bare=False):
    """`lengths` has each user's number of events. A bare log has no places, categories or links.

    No two users are at one venue at one time, as the order of those is arbitrary."""
    rng = random.Random(seed)
    names = [f"v{i}" for i in range(venues)]
    opens = {v: START + rng.choice([0, 0, 0, rng.randrange(days)]) * DAY for v in names}
    users = [f"u{i}" for i in range(len(lengths))]
    columns = {"user": lambda e: e.actor, "venue": lambda e: e.item}
    log = Log([], columns, timed)
    taken = {}
    for user, length in zip(users, lengths, strict=True):
        liking = {v: rng.random() ** 4 / (1 + i / 4) for i, v in enumerate(names)}
        zones = rng.choices([0, 60, -300, 345, 780], k=2)
        first_day = rng.choice([0, 0, rng.randrange(days)])
        own = []
        while len(own) < length:
            time = START + rng.randrange(first_day * 8, days * 8) * 3 * HOUR
            trip, offset = f"t{len(own)}", rng.choice(zones)
            for _ in range(rng.choice([1, 2, 3, 4, 6, 15])):
                time += TICK * rng.choice([0, 1, 3, 8, 8, 24])
                free = [v for v in names if opens[v] <= time and taken.get((v, time), user) == user]
                venue = rng.choices(free, [liking[v] for v in free])[0]
                taken[venue, time] = user
                own.append(Event(user, venue, time, offset, trip if trips else None))
        log.rows += sorted(own, key=lambda e: e.time)
    if trips:
        columns["trip"] = lambda e: e.trip
    if timed:
        columns["offset"] = lambda e: e.offset
    if not bare:
        for v in names:
            degrees = rng.choice([0.002, 0.02, 0.2, 2])
            if rng.random() < 0.85:
                log.place[v] = tuple(round(rng.gauss(x, degrees), 5) for x in (48.8, 2.3))
            if rng.random() < 0.85:
                log.category[v] = rng.choice(["Bar", "Gym", "Park", "Shop"])
        columns["lat"] = lambda e: log.place.get(e.item, ("", ""))[0]
        columns["lon"] = lambda e: log.place.get(e.item, ("", ""))[1]
        columns["category"] = lambda e: log.category.get(e.item, "")
        log.follows = random_links(rng, users, 0.3)
    finish(rng, log, split, lambda e: (e.actor, e.trip) if trips else e)
    for e in log.rows if trips else []:
        e.trip = f"{e.trip}.{e.split}"  # a trip ends with its split
    return log


def cascades(seed, lengths, users, days, split, timed=True, ties=True, links=0.1, parents=True):
    """`lengths` has each cascade's number of events. Two more users are named only by links.

    Which of the events at one time is the latest is arbitrary. So no user has two at once, and a
    log that passes the cap on the latest events read needs ties=False: only a cascade's own tie."""
    rng = random.Random(seed)
    names = [f"u{i}" for i in range(users + 2)]
    log = Log([], {"cascade": lambda e: e.actor, "user": lambda e: e.item}, timed)
    taken = set()
    for number, length in enumerate(lengths):
        time = START + rng.randrange(days * DAY // TICK) * TICK + (0 if ties else number)
        order = sorted(range(users), key=lambda i: rng.random() * (4 + i))
        for place, user in enumerate(order[:length]):
            time += TICK * rng.choice([0, 1, 1, 3, 8, 24])
            while (user, time) in taken:
                time += TICK
            taken.add((user, time))
            log.rows.append(Event(f"c{number}", names[user], time, 0, None))
            if parents and place and rng.random() < 0.8:
                log.rows[-1].parent = names[rng.choice(order[:place])]
    if parents:
        log.columns["parent"] = lambda e: e.parent
    log.follows = random_links(rng, names, links)
    return finish(rng, log, split, lambda e: e.actor)


@dataclass
class Query:
    """All that a reference may read."""

    actor: str  # None for link
    history: list  # next: the actor's earlier events. set: its visible ones. link: the trip
    visible: list  # everyone's events that the protocol allows, in order
    timed: bool
    place: dict
    category: dict
    follows: set
    model: dict = None  # its fields, for what training found
    # For next:
    training: list = None  # the events from which a model takes its constants
    replays: bool = False
    now: int = 0
    offset: int = 0
    known_time: bool = False
    same_trip: bool = None  # as the latest event; None if that is unknown

    def events_of(self, actor):
        return [e for e in self.visible if e.actor == actor]

    def events_at(self, item):
        return [e for e in self.visible if e.item == item]


def query_of(log, actor, history, visible, **more):
    return Query(actor, history, visible, log.timed, log.place, log.category, log.follows, **more)


def cut_by_split(log, protocol, split):
    """For set and link. The split is None in a log that has none."""
    end = split if protocol == "replay" and split else VALID
    return [e for e in log.in_order() if e.split < end]


def cut_for_next(log, protocol, split, actor, count, known_time, at):
    """The query after an actor's first `count` events. The split is None for a future one."""
    rows = log.in_order()
    own = [e for e in rows if e.actor == actor]
    latest, asked = own[count - 1], own[count] if split else None
    replays = protocol == "replay"
    if asked:
        moment = asked.time if known_time else latest.time
    else:
        moment = at or (inf if replays else latest.time)
    if replays:
        visible = [e for e in rows if e.time < moment and e.split <= (split or TEST)]
    else:
        visible = [e for e in rows if e.split == TRAIN]
    return query_of(
        log,
        actor,
        own[:count],
        visible,
        training=[e for e in rows if e.split == TRAIN],
        replays=replays,
        now=rows[-1].time if moment == inf else moment,
        offset=(asked if asked and known_time else latest).offset,
        known_time=known_time and bool(asked or at),
        same_trip=asked.trip == latest.trip if asked else None,
    )
