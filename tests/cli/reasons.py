"""Checks rank --explain against plain counts in the table.

    reasons.py log checkins|cascades SEED EVENTS ACTORS [COLUMN...]   writes a random table
    reasons.py links SEED                                             and links for it
    reasons.py check TABLE ANSWERS --task TASK [OPTION...]            prints each reason's kind
    reasons.py kinds FAMILY                                           prints every kind

A phrase that is false, is not recognised or rests on too few people fails the check.
"""

import argparse
import csv
import json
import math
import random
import re
import sys
from collections import defaultdict, namedtuple
from functools import cached_property

WINDOW = 2048  # events that a reason reads
HOUR, DAY = 3600, 86400
SPLITS = ["train", "valid", "test"]
USERS = 24

Event = namedtuple("Event", "actor item time hour trip split index parent")


def write_log(domain, seed, events, actors, dropped):
    """Skewed, with repeats, ties in time, several zones, and venues of unknown place or kind."""
    rng = random.Random(seed)
    venues = [
        {
            "venue": f"v{v}",
            "lat": f"{40 + rng.random() * rng.choice([0.01, 0.01, 0.3]):.6f}" if v % 7 else "",
            "lon": f"{rng.random() * 0.01 - 74:.6f}" if v % 7 else "",
            "category": f"c{rng.randrange(5)}" if v % 9 else "",
        }
        for v in range(60)
    ]
    rows, trip = [], 0
    clock = [1_700_000_000 + rng.randrange(60) * 12 * HOUR for _ in range(actors)]
    while len(rows) < events:
        trip += 1
        actor = rng.randrange(actors)
        if domain == "cascades":
            time, split = clock[actor] + rng.randrange(20) * HOUR, rng.choices(SPLITS, [7, 1, 2])
            users = {int(2 * USERS * rng.random() ** 2): 0 for _ in range(rng.randint(3, 14))}
            for place, user in enumerate(users):
                parent = f"u{rng.choice(list(users)[:place])}" if place else ""
                time += rng.choice([0, 1, 1, 5, 200]) * 1800
                rows.append({"cascade": f"m{trip}", "user": f"u{user}", "time": time})
                rows[-1] |= {"offset": 0, "parent": parent, "split": split[0]}
            continue
        clock[actor] += rng.choice([10, 24, 24, 100]) * HOUR
        split = SPLITS[(len(rows) > 0.7 * events) + (len(rows) > 0.8 * events)]
        for _ in range(rng.randint(2, 6)):
            clock[actor] += rng.randint(1, 6) * 1200
            venue = (int(50 * rng.random() ** 3) + rng.choice([0, 0, actor])) % 50
            venue = 50 + actor % 10 if actor < 5 and rng.random() < 0.15 else venue
            rows.append({"user": f"u{actor}", "time": clock[actor], "offset": actor % 3 * 330})
            rows[-1] |= venues[venue] | {"trip": f"t{trip}", "split": split}
    columns = [name for name in rows[0] if name not in dropped]
    writer = csv.DictWriter(sys.stdout, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


def write_links(seed):
    rng = random.Random(seed)
    print("follower,followed")
    for a in range(USERS):
        for b in range(a):
            if rng.random() < 0.4:
                print(f"u{a},u{b}" + (f"\nu{b},u{a}" if a % 2 else ""))


class Table:
    def __init__(self, path, links):
        with open(path) as file:
            rows = list(csv.DictReader(file))
        self.cascades, self.timed = "cascade" in rows[0], "time" in rows[0]
        self.actor, self.item = ("cascade", "user") if self.cascades else ("user", "venue")
        self.of_actor, self.at_item = defaultdict(list), defaultdict(list)
        self.place, self.category, self.follows = {}, {}, set()
        for row in sorted(rows, key=lambda row: int(row.get("time", 0))):
            actor, item, time = row[self.actor], row[self.item], int(row.get("time", 0))
            hour = (time + 60 * int(row.get("offset", 0))) % DAY // HOUR
            split, own = SPLITS.index(row.get("split", "train")), self.of_actor[actor]
            own.append(
                Event(actor, item, time, hour, row.get("trip"), split, len(own), row.get("parent"))
            )
            self.at_item[item].append(own[-1])
            if row.get("lat"):
                self.place[item] = math.radians(float(row["lat"])), math.radians(float(row["lon"]))
            if row.get("category"):
                self.category[item] = row["category"]
        self.end = max(own[-1].time for own in self.of_actor.values())
        self.large = len(rows) > WINDOW  # otherwise every count must be exact
        if links:
            with open(links) as file:
                self.follows = {tuple(row) for row in csv.reader(file)}

    def metres(self, a, b):
        if a not in self.place or b not in self.place:
            return math.inf
        (y1, x1), (y2, x2) = self.place[a], self.place[b]
        h = (
            math.sin((y2 - y1) / 2) ** 2
            + math.cos(y1) * math.cos(y2) * math.sin((x2 - x1) / 2) ** 2
        )
        return 2 * 6371004 * math.asin(math.sqrt(h))

    def alike(self, a, b):
        return a in self.category and self.category[a] == self.category.get(b)


class Query:
    """What one row's question may see. `own` is the asker's events, or the trip to be linked."""

    def __init__(self, table, row, options):
        self.table, self.least = table, max(options.min_visitors, 1)
        self.splits, self.before = 2 if options.protocol == "replay" else 1, math.inf
        self.actor = row.get(table.actor) if options.task != "link" else None
        events = table.of_actor[self.actor or row["owner"]]
        if options.task == "link":
            self.own = [e for e in events if e.trip == row["trip"]]
        elif options.task == "set":
            self.own = self.visible(events)
        else:
            self.own = events[: row["event"] - 1] if "event" in row else events
            self.now = options.at or self.own[-1].time
            if options.known_time and "event" in row:
                self.now = events[row["event"] - 1].time
            self.present = options.known_time or options.protocol == "replay"
            if options.protocol == "replay" and ("event" in row or options.at):
                self.splits, self.before = 3, self.now
            elif options.protocol == "replay":
                self.splits, self.now = 3, table.end
        self.items = {e.item for e in self.own}
        self.histories, self.actors_at = {}, {}

    def visible(self, events):
        return [e for e in events if e.split < self.splits and e.time < self.before]

    def history(self, actor):
        if actor not in self.histories:
            self.histories[actor] = self.visible(self.table.of_actor[actor])
        return self.histories[actor]

    def events_at(self, item):
        return [e for e in self.visible(self.table.at_item[item]) if e.actor != self.actor]

    def others(self, item):
        if item not in self.actors_at:
            self.actors_at[item] = {e.actor for e in self.events_at(item)}
        return self.actors_at[item]

    def others_between(self, item, start, end):
        return len({e.actor for e in self.events_at(item) if start <= e.time <= end})

    def sharing(self, item, least):
        rest = self.items - {item}
        return sum(
            len(rest & {e.item for e in self.history(a)}) >= least for a in self.others(item)
        )

    def window(self, named):
        return self.own[-WINDOW:] if named else self.own

    @cached_property
    def end(self):
        return max(e.time for own in self.table.of_actor.values() for e in self.visible(own))

    def exactly(self, said, count):
        number, _, more = said.partition(" ")
        return self.table.large and 0 < int(number) <= count if more else 0 < int(number) == count

    def people(self, said, count):
        return self.exactly(said, count) and int(said.split()[0]) >= self.least

    def lasts(self, said, seconds):
        number, unit = said.split()
        size = {"second": 1, "minute": 60, "hour": HOUR, "day": DAY}[unit.rstrip("s")]
        return self.table.timed and int(number) == seconds // size

    def ago(self, said, anchor, time):
        return self.lasts(said, self.now - time) and (anchor == "ago") == self.present

    def in_hours(self, events, first, end):
        hours = [(int(first) + h) % 24 for h in range((int(end) - int(first)) % 24)]
        return [e for e in events if self.table.timed and e.hour in hours]


def is_near(said, metres, is_nearest=True):
    number, unit = said.split()
    bound, step = (float(number) * 1000, 100) if unit == "km" else (float(number), 10)
    return metres <= bound <= 2100 and (not is_nearest or bound - step <= metres + 0.05)


PARTS = {
    "N": r"(\d+(?: or more)?)",
    "D": r"(\d+)",
    "TIME": r"(\d+ (?:second|minute|hour|day)s?)",
    "AGO": r"(ago|before the latest event)",
    "FAR": r"([\d.]+ k?m)",
    "HOURS": r"between (\d\d):00 and (\d\d):00",
    "SPAN": r"(hour|24 hours|7 days|30 days)",
    "WINDOW": rf"( \(counting the latest {WINDOW} check-ins\))?",
}
SPANS = {"hour": HOUR, "24 hours": DAY, "7 days": 7 * DAY, "30 days": 30 * DAY}
KINDS = defaultdict(dict)


def reason(families, pattern):
    """The function takes the query, the answer and the phrase's parts, and says if it is true."""

    def register(check):
        for family in families.split():
            KINDS[family][check.__name__] = re.compile(pattern.format(**PARTS)), check
        return check

    return register


@reason("venue set", "visited by {N} other users?")
def visitors(q, venue, n):
    return q.people(n, len(q.others(venue)))


@reason("venue set", "visited by {N} friends?")
def friends(q, venue, n):
    both = [{(q.actor, a), (a, q.actor)} <= q.table.follows for a in q.others(venue)]
    return q.people(n, sum(both))


@reason("venue set", "visited by {N} users? whom the user follows")
def followed_visitors(q, venue, n):
    return q.people(n, sum((q.actor, a) in q.table.follows for a in q.others(venue)))


@reason("venue set", "its category has {D} of the user's {D} check-ins?{WINDOW}")
def category(q, venue, n, total, named):
    own = q.window(named)
    return q.exactly(n, sum(q.table.alike(venue, e.item) for e in own)) and int(total) == len(own)


@reason("venue set", "within {FAR} of a venue that the user has visited")
def near_own(q, venue, far):
    nearest = min(q.table.metres(venue, item) for item in q.items - {venue})
    return is_near(far, nearest, len(q.items) < 512 and len(q.own) <= WINDOW)


@reason("venue set", "visited {D} times?")
def visits(q, venue, n):
    return q.exactly(n, sum(e.item == venue for e in q.own))


@reason("venue", "visited {D} times?, including the latest check-in")
def visits_and_here(q, venue, n):
    return visits(q, venue, n) and q.own[-1].item == venue and q.own[-1].time == q.now


@reason("venue", "visited {D} times?, last {TIME} {AGO}")
def visits_and_last(q, venue, n, time, anchor):
    last = max(e.time for e in q.own if e.item == venue)
    return visits(q, venue, n) and q.ago(time, anchor, last)


def came_after(q, venue, n, total, named, reach):
    items = [e.item for e in q.window(named)]
    after = [items[i + 1 : i + 1 + reach] for i, item in enumerate(items[:-1]) if item == items[-1]]
    return q.exactly(n, sum(venue in some for some in after)) and int(total) == len(after)


AFTER = "after {D} of the user's {D} earlier visits? to the latest venue{WINDOW}"


@reason("venue", "came next " + AFTER)
def moves(q, venue, *parts):
    return came_after(q, venue, *parts, 1)


@reason("venue", "came within 3 check-ins " + AFTER)
def soon_after(q, venue, *parts):
    return came_after(q, venue, *parts, 3)


def came_from(q, venue):
    pairs = zip(q.own, q.own[1:], strict=False)
    return [a.item for a, b in pairs if b.item == venue and a.item != q.own[-1].item]


@reason("venue", "came next {N} times? after other venues of the latest one's category")
def from_category(q, venue, n):
    return q.exactly(n, sum(q.table.alike(v, q.own[-1].item) for v in came_from(q, venue)))


@reason("venue", "came next {N} times? after other venues within 500 m of the latest one")
def from_nearby(q, venue, n):
    return q.exactly(n, sum(q.table.metres(v, q.own[-1].item) <= 500 for v in came_from(q, venue)))


@reason("venue", "{D} of the user's {D} visits were {HOURS}{WINDOW}")
def hours(q, venue, n, total, first, end, named):
    there = [e for e in q.window(named) if e.item == venue]
    return q.exactly(n, len(q.in_hours(there, first, end))) and int(total) == len(there)


def going(q, venue, steps):
    found = set()
    for actor in q.others(q.own[-1].item) & q.others(venue):
        own = q.history(actor)
        for i, e in enumerate(own):
            near = (own[i + s] for s in steps if 0 <= i + s < len(own))
            if e.item == q.own[-1].item and any((f.item, f.trip) == (venue, e.trip) for f in near):
                found.add(actor)
    return len(found)


@reason("venue", "{N} other users? went there next from the latest venue, on one trip")
def crowd_next(q, venue, n):
    return q.people(n, going(q, venue, [1]))


@reason("venue", "{N} other users? went there within 3 check-ins of the latest venue, on one trip")
def crowd_near(q, venue, n):
    return q.people(n, going(q, venue, [-3, -2, -1, 1, 2, 3]))


@reason("venue", "within {FAR} of the latest venue")
def distance(q, venue, far):
    return venue != q.own[-1].item and is_near(far, q.table.metres(venue, q.own[-1].item))


@reason("venue", "visited by {N} other users? in the last {SPAN}( before the latest event)?")
def trend(q, venue, n, span, anchored):
    count = q.others_between(venue, q.now - SPANS[span], q.now)
    return q.table.timed and q.people(n, count) and bool(anchored) != q.present


@reason("set", "visited by {N} other users? in the last {SPAN} of the log")
def trend_at_end(q, venue, n, span):
    return q.table.timed and q.people(n, q.others_between(venue, q.end - SPANS[span], q.end))


@reason("set", "visited by {N} other users? with {D} or more other venues in common with the user")
def similar_users(q, venue, n, shared):
    return q.people(n, q.sharing(venue, int(shared)))


@reason("set", "shares {D} or more other visitors with {N} of the user's venues")
def pairs(q, venue, least, n):
    count = sum(len(q.others(venue) & q.others(v)) >= int(least) for v in q.items - {venue})
    return q.exactly(n, count) and int(least) >= q.least


@reason("cascade", "took part in {N} other cascades?")
def cascades(q, user, n):
    return q.exactly(n, len(q.others(user)))


@reason("cascade", "has elsewhere come within 8 places after {N} of the latest {D} users?")
def after_latest(q, user, n, latest):
    ahead = set()
    for e in q.events_at(user):
        ahead |= {f.item for f in q.history(e.actor)[max(e.index - 8, 0) : e.index]}
    users = {e.item for e in q.own[-int(latest) :]}
    return q.people(n, len(users & ahead)) and len(users) == int(latest)


@reason("cascade", "took part in {N} other cascades? with {D} or more of this one's users")
def similar_cascades(q, user, n, least):
    return q.exactly(n, q.sharing(user, int(least))) and int(least) >= q.least


@reason("cascade", "follows {N} users? in this cascade")
def follows(q, user, n):
    return q.people(n, sum((user, member) in q.table.follows for member in q.items))


@reason("cascade", "is followed by {N} users? in this cascade")
def is_followed(q, user, n):
    return q.people(n, sum((member, user) in q.table.follows for member in q.items))


@reason("cascade", "has elsewhere reposted from {N} users? in this cascade")
def reposts(q, user, n):
    return q.people(n, len({e.parent for e in q.events_at(user)} & q.items))


@reason("cascade", "last posted in another cascade {TIME} {AGO}")
def last_post(q, user, time, anchor):
    return q.ago(time, anchor, max(e.time for e in q.events_at(user) if e.time <= q.now))


@reason("cascade", "posted in {N} other cascades? while this one ran")
def meanwhile(q, user, n):
    return q.table.timed and q.exactly(n, q.others_between(user, q.own[0].time, q.now))


@reason("cascade", "posted {N} times in other cascades {HOURS}")
def posting_hours(q, user, n, first, end):
    return q.exactly(n, len(q.in_hours(q.events_at(user), first, end)))


@reason("cascade", "posted {N} times in other cascades at places {D} to {D}")
def posting_places(q, user, n, first, last):
    return q.exactly(n, sum(int(first) <= e.index + 1 <= int(last) for e in q.events_at(user)))


def on_trip(q, user):
    return [e for e in q.history(user) if e.item in q.items]


@reason("link", "has made {D} trips?")
def trips(q, user, n):
    return q.exactly(n, len({e.trip for e in q.history(user)}))


BEEN = "has been to {N} of the trip's {N} venues?, {N} times? in all"


@reason("link", BEEN)
def venues(q, user, n, total, times):
    there = on_trip(q, user)
    counts = len({e.item for e in there}), len(q.items), len(there)
    return all(map(q.exactly, (n, total, times), counts))


@reason("link", BEEN + ", and is the only known visitor of {N}")
def only_visitor(q, user, n, total, times, alone):
    count = sum(q.others(venue) == {user} for venue in q.items)
    return venues(q, user, n, total, times) and q.exactly(alone, count)


@reason("link", "has been to the trip's venues {N} times? in the same hour of the day")
def hours_there(q, user, n):
    stops = {(e.item, e.hour) for e in q.own}
    return q.table.timed and q.exactly(n, sum((e.item, e.hour) in stops for e in q.history(user)))


@reason("link", "was at the trip's venues {N} times? within 7 days of it")
def lately_there(q, user, n):
    start, end = q.own[0].time - 7 * DAY, q.own[-1].time + 7 * DAY
    return q.table.timed and q.exactly(n, sum(start <= e.time <= end for e in on_trip(q, user)))


@reason("link", "was at the trip's venues for {N} of their latest {D} check-ins?")
def latest_there(q, user, n, total):
    latest = q.history(user)[-int(total) :]
    return q.exactly(n, sum(e.item in q.items for e in latest)) and len(latest) == int(total)


def moves_of(events):
    steps = zip(events, events[1:], strict=False)
    return [(a.item, b.item) for a, b in steps if a.trip == b.trip and a.item != b.item]


@reason("link", "has made the trip's moves from venue to venue {N} times?")
def route(q, user, n):
    made = set(moves_of(q.own))
    return q.exactly(n, sum(move in made for move in moves_of(q.history(user))))


@reason("link", "has begun {N} trips? at the same venue")
def opening(q, user, n):
    first = {e.trip: e.item for e in reversed(q.history(user))}
    return q.exactly(n, sum(item == q.own[0].item for item in first.values()))


@reason("link", "has been within 500 m of {N} of the trip's {N} venues?")
def places(q, user, n, total):
    own = {e.item for e in q.history(user)}
    count = sum(any(q.table.metres(stop, v) <= 500 for v in own) for stop in q.items)
    return q.exactly(n, count) and q.exactly(total, len(q.items))


@reason("link", "(before the trip, )?last checked in within {FAR} of its first venue")
def lately_near(q, user, timed, far):
    earlier = [e for e in q.history(user) if not timed or e.time < q.own[0].time]
    metres = q.table.metres(earlier[-1].item, q.own[0].item)
    return bool(timed) == q.table.timed and is_near(far, metres)


@reason("link", "checked in {TIME} before the trip")
def before_trip(q, user, time):
    began = q.own[0].time
    return q.lasts(time, min(began - e.time for e in q.history(user) if e.time < began))


@reason("link", "checked in {TIME} after the trip")
def after_trip(q, user, time):
    ended = q.own[-1].time
    return q.lasts(time, min(e.time - ended for e in q.history(user) if e.time > ended))


@reason("link", "made {N} of their {D} check-ins? in the trip's categories")
def trip_categories(q, user, n, total):
    count = sum(any(q.table.alike(e.item, v) for v in q.items) for e in q.history(user))
    return q.exactly(n, count) and int(total) == len(q.history(user))


@reason("link", "made {N} of their {D} check-ins? in the trip's hours of the day")
def trip_hours(q, user, n, total):
    count = sum(e.hour in {f.hour for f in q.own} for e in q.history(user))
    return q.table.timed and q.exactly(n, count) and int(total) == len(q.history(user))


def judge(kinds, query, answer, phrase):
    """The phrase's kind if it is true, and otherwise None."""
    for kind, (pattern, check) in kinds.items():
        if match := pattern.fullmatch(phrase):
            return kind if check(query, answer, *match.groups()) else None
    return None


def check_answers(arguments):
    parser = argparse.ArgumentParser()
    parser.add_argument("table")
    parser.add_argument("answers")
    parser.add_argument("--task", required=True)
    parser.add_argument("--protocol", default="replay")
    parser.add_argument("--known-time", action="store_true")
    parser.add_argument("--at", type=int)
    parser.add_argument("--min-visitors", type=int, default=3)
    parser.add_argument("--follows")
    parser.add_argument("--sample", type=int, default=30, help="queries to check")
    options = parser.parse_args(arguments)
    table = Table(options.table, options.follows)
    options.protocol = options.protocol if table.timed else "frozen"
    family = "cascade" if table.cascades else "venue" if options.task == "next" else options.task
    # The group low_rank, where a model has it, borrows a phrase from the task set.
    kinds = KINDS[family] | {"similar_users": KINDS["set"]["similar_users"]}

    lists = []
    with open(options.answers) as file:
        for row in map(json.loads, file):
            if row["rank"] == 1:
                lists.append([])
            lists[-1].append(row)
    wrong = 0
    for rows in random.Random(1).sample(lists, min(options.sample, len(lists))):
        query = Query(table, rows[0], options)
        for row in rows:
            if row["why"] in (None, "by popularity; nothing is known of this query"):
                continue
            answer = row["user" if family in ("link", "cascade") else "venue"]
            for phrase in row["why"].split("; "):
                kind = judge(kinds, query, answer, phrase)
                print(kind)
                if not kind:
                    wrong += 1
                    print(f"wrong or unknown: {phrase!r} in {row}", file=sys.stderr)
    return wrong > 0


def main(command, *arguments):
    if command == "log":
        return write_log(arguments[0], *map(int, arguments[1:4]), arguments[4:])
    if command == "links":
        return write_links(int(arguments[0]))
    if command == "kinds":
        return print("\n".join(KINDS[arguments[0]]))
    return check_answers(arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
