"""The features of lib/model/blend/cascade/features.h.

These logs have under 256 users, so everyone who was in another cascade is a candidate. No user
has links enough to be a hub."""

from collections import Counter, defaultdict
from math import sqrt

from compare import Ask, Case, compare
from formulas import around, count_before, log2p1
from logs import DAY, HOUR, START, TEST, VALID, cascades

COOCCURRENCES = "next", "soon", "before", "together", "prompt", "similar", "timely", "fresh"


def by_cascade(events):
    result = defaultdict(list)
    for e in events:
        result[e.actor].append(e)
    return result


class Standpoint:
    """The cascade, the others, and the scales of time."""

    def __init__(self, q):
        self.q = q
        self.members = q.history[::-1][:128]  # latest first
        self.joined = {e.item: 0.6**back for back, e in enumerate(reversed(q.history))}
        self.cascades = by_cascade(q.visible)
        self.past = [e for e in q.visible if q.replays or not q.timed or e.time < q.now]
        gaps = sorted(
            b.time - a.time
            for events in by_cascade(q.training).values()
            for a, b in zip(events, events[1:], strict=False)
            if b.time > a.time
        )
        self.gap = gaps[len(gaps) // 2] if gaps else 1
        trim = len(q.training) // 20
        self.span = self.gap + q.training[-1 - trim].time - q.training[trim].time
        self.age = self.log_time(q.now - q.history[0].time)

    def log_time(self, seconds):
        return log2p1(16 * max(seconds, 0) / self.gap)

    def nearness(self, seconds, part_of_span):
        return self.q.timed / (1 + abs(seconds) / (self.span * part_of_span))

    def place(self, e):
        return self.cascades[e.actor].index(e)

    def elsewhere(self, events):
        return [e for e in events if e.actor != self.q.actor]

    def other_cascades(self, user):
        return len(self.elsewhere(self.q.events_at(user)))

    def events_around(self, user, most):
        events = self.q.events_at(user)
        assert self.q.timed or len(events) < most, "which of them are read would be arbitrary"
        return self.elsewhere(around(events, count_before(events, self.q.now), most))

    def window(self, e, reach):
        """(places after e, event) for those near it in its cascade."""
        events, place = self.cascades[e.actor], self.place(e)
        return [(i - place, x) for i, x in enumerate(events) if abs(i - place) <= reach]


class Similarities:
    """Of other cascades to this one, by the members that they share."""

    def __init__(self, s):
        self.slow, self.fast = Counter(), Counter()
        self.met = {}  # the event there of the latest member that is shared
        for back, member in enumerate(s.members[:64]):
            rarity = 1 / sqrt(s.other_cascades(member.item) + 1)
            for e in s.events_around(member.item, 256):
                size = sqrt(len(s.cascades[e.actor]))
                self.slow[e.actor] += rarity * 0.95**back / size
                self.fast[e.actor] += rarity * 0.6**back / size
                self.met.setdefault(e.actor, e)
        self.with_first = {e.actor for e in s.events_around(s.q.history[0].item, 256)}


def chosen_windows(s, user, work):
    """The user's events in other cascades, nearest in time first, while the work lasts."""
    events = s.elsewhere(s.q.events_at(user))
    chosen = []
    for e in sorted(events, key=lambda e: abs(e.time - s.q.now))[:192]:
        assert s.q.timed or work > 0, "which of them are read would be arbitrary"
        if work > 0:
            chosen.append(e)
            work -= len(s.window(e, 24)) + 4
    return chosen


def cooccurrences(s, similar, back):
    """(user, kind): how the user stood to one member in other cascades."""
    member, sums = s.members[back], Counter()
    chosen = chosen_windows(s, member.item, max(4096 >> back, 500))
    for there in chosen:
        skipped = 0  # users after it who have already joined this cascade
        for offset, e in s.window(there, 24):
            if e.item in s.joined:
                skipped += offset > 0
                continue
            between = abs(offset) - skipped - 1
            close, soon = 0.5**between, 0.92**between / (1 if offset > 0 else 3)
            values = {
                "next": close * (offset > 0),
                "soon": soon * (offset > 0),
                "before": (close + soon) * (offset < 0),
                "together": 1 / sqrt(len(s.cascades[e.actor])),
                "prompt": 1 / (1 + abs(e.time - there.time - (s.q.now - member.time)) / s.gap),
                "similar": soon * similar.slow[e.actor],
                "timely": soon * s.nearness(there.time - member.time, 1 / 64),
                "fresh": soon * s.nearness(there.time - member.time, 1 / 2048),
            }
            for kind, value in values.items():
                sums[e.item, kind] += value / (len(chosen) + 2)
    return sums


def mentions(s, similar):
    """(user, feature): sums over the most similar cascades; and their total weight."""
    sums, total, work = Counter(), 0, 2048
    best = similar.slow.most_common()
    assert len(best) <= 128 or best[127][1] > best[128][1], "a tie at the cut would be arbitrary"
    for cascade, similarity in best[:128]:
        if work <= 0:
            break
        met, weight = similar.met[cascade], similarity**2
        for offset, e in s.window(met, 96):
            sums[e.item, "in_similar"] += weight
            sums[e.item, "ahead_in_similar"] += weight * 8 / (offset + 7) if offset > 0 else 0
            sums[e.item, "in_timely_similar"] += weight * s.nearness(met.time - s.q.now, 1 / 256)
            sums[e.item, "similar_count"] += 1
            sums[e.item, "reposts_in_similar"] += e.parent in s.joined
            work -= 1
        total += weight
    return sums, total


def own_cascade_features(s, similar, user):
    q = s.q
    events = s.events_around(user, 33)[-32:]
    past = [e for e in s.past if e.item == user]
    alike = [similar.slow[e.actor] for e in events]
    lately = [1 / (1 + abs(e.time - q.now) / (30 * s.gap)) for e in events]
    after = [e for e in events if e.actor in similar.met]
    after = [e for e in after if s.place(e) > s.place(similar.met[e.actor])]
    places = sum(log2p1(s.place(e)) - log2p1(len(q.history)) for e in events)
    share = 1 / (len(events) + 1)
    return {
        "own_similarity": sum(alike) * share,
        "own_best_similarity": max(alike, default=0),
        "own_last_similarity": similar.slow[past[-1].actor] if past else 0,
        "own_recent_similarity": sum(similar.fast[e.actor] for e in events) * share,
        "own_timely_similarity": sum(a * b for a, b in zip(alike, lately, strict=True)),
        "own_shared": sum(a > 0 for a in alike) * share,
        "own_after": sum(similar.slow[e.actor] for e in after),
        "own_with_first": sum(e.actor in similar.with_first for e in events),
        "active_lately": sum(lately),
        "active_season": sum(s.nearness(e.time - q.now, 1 / 32) for e in events),
        "usual_place": 2 ** (places * share / 2),
        "cascades": s.other_cascades(user),
    }


def activity_features(s, user):
    q = s.q
    past = [e for e in s.past if e.item == user]
    latest, never = past[-32:], s.log_time(4 * s.span)
    hours = [((q.now - e.time) / HOUR + 12) % 24 - 12 for e in latest]
    older = [s.log_time(e.time - s.cascades[e.actor][0].time) - s.age for e in latest]
    share = 1 / (len(latest) + 1)

    def since(nth):
        return min(never, s.log_time(q.now - past[-nth].time)) if nth <= len(past) else never

    return {
        "since_last": since(1),
        "since_third": since(3),
        "since_eighth": since(8),
        "since_start": sum(e.time >= q.history[0].time for e in latest),
        "at_this_hour": (sum(1 / (1 + h * h / 4) for h in hours) + 0.25) * share,
        "at_this_age": (sum(1 / (1 + x * x) for x in older) + 0.25) * share,
        "usual_age": 2 ** (sum(older) * share / 2),
        "cascades_so_far": len(past),
    }


def link_features(s, user):
    links = s.q.follows
    first = s.q.history[0].item
    members = {e.item for e in s.members} | {first}
    follows = [s.joined[member] for member in members if (user, member) in links]
    followed = [s.joined[member] for member in members if (member, user) in links]
    return {
        "follows": len(follows),
        "follows_lately": sum(follows),
        "follows_first": (user, first) in links,
        "followed": len(followed),
        "followed_lately": sum(followed),
        "followee_count": sum(a == user for a, _ in links),
        "follower_count": sum(b == user for _, b in links),
    }


def repost_features(s, user):
    history = s.q.history
    parents = [e.parent for e in s.events_around(user, 33)[-32:] if e.parent in s.joined]
    return {
        "reposts": len(parents),
        "reposts_of_latest": sum(s.joined[parent] for parent in parents),
        "reposts_of_spreaders": sum(e.parent == p for p in parents for e in history) / len(history),
    }


def query_features(s):
    q, last = s.q, s.members[0]
    return {
        "length": len(q.history),
        "age": s.age,
        "wait": s.log_time(q.now - last.time),
        "last_gap": s.log_time(last.time - q.history[-2:][0].time),
        "recent_gap": s.log_time(last.time - q.history[-6:][0].time),
        "known_time": q.known_time,
        "latest_cascades": s.other_cascades(last.item),
    }


def prior(x, events):
    return (
        0.3 * x["recent_next"]
        + 0.12 * (x["recent_soon"] + 0.3 * x["recent_before"] + 2 * x["recent_timely"])
        + 0.02 * x["recent_together"]
        + 0.01 * x["active_now"]
        + 0.03 * x["in_similar"]
        + 0.005 * (x["follows_lately"] + x["followed_lately"])
        + 0.001 * (x["follows"] + x["followed"])
        + 0.01 * x["reposts_in_similar"]
        + x["cascades"] / (events + 1)
        + 1e-9
    )


def features(q):
    s = Standpoint(q)
    similar = Similarities(s)
    near = [cooccurrences(s, similar, back) for back in range(len(s.members[:24]))]
    mentioned, total = mentions(s, similar)
    active = Counter()
    for e in s.elsewhere(s.past[-256:]) if q.timed else []:
        active[e.item] += 1 / (1 + (q.now - e.time) / s.gap)
    of_query = query_features(s) | {"similarity_total": total, "crowd_activity": active.total()}

    result = {}
    for user in {e.item for e in q.visible}.union(*q.follows) - s.joined.keys():
        x = of_query | own_cascade_features(s, similar, user) | activity_features(s, user)
        x |= link_features(s, user) | repost_features(s, user) | {"active_now": active[user]}
        for kind in COOCCURRENCES:
            x[f"last_{kind}"] = near[0][user, kind]
            x[f"recent_{kind}"] = sum(0.9**i * sums[user, kind] for i, sums in enumerate(near))
        for name in "in_similar", "ahead_in_similar", "in_timely_similar":
            x[name] = mentioned[user, name] / (total + 0.01)
        for name in "similar_count", "reposts_in_similar":
            x[name] = mentioned[user, name]
        if x["cascades"] or x["follows"] or x["followed"]:
            result[user] = x | {"prior": prior(x, len(q.visible))}
    return result


def cases():
    lengths = [1, 2, 3, 5, 8, 12, 20] * 4
    forecast = cascades(1, lengths, 30, 2, "cutoff")
    mixed = cascades(2, lengths, 30, 2, "random")
    # These two pass the caps on members, events and places read.
    many = cascades(3, list(range(12, 26)) * 5, 36, 20, "cutoff", ties=False)
    long = cascades(4, [150] * 3 + [60] * 5, 170, 5, "cutoff", ties=False, links=0.01)
    bare = cascades(5, lengths, 30, 2, "cutoff", links=0, parents=False)
    untimed = cascades(6, lengths[:-7], 40, 2, "random", timed=False)
    later = START + 9 * DAY + 5 * HOUR
    return [
        Case(forecast, "replay", [Ask(VALID), Ask(TEST), Ask(), Ask(at=later)]),
        Case(forecast, "frozen", [Ask(TEST), Ask()], candidates=8),
        Case(mixed, "replay", [Ask(VALID), Ask(TEST, "last")], candidates=8),
        Case(mixed, "replay", [Ask(VALID), Ask(TEST), Ask(at=later)], known_time=True),
        Case(mixed, "frozen", [Ask(VALID), Ask(TEST)], known_time=True),
        Case(many, "replay", [Ask(TEST, "last")]),
        Case(long, "replay", [Ask(TEST)], sample=4),
        Case(bare, "replay", [Ask(TEST), Ask()]),
        Case(untimed, "frozen", [Ask(VALID), Ask(TEST), Ask()]),
    ]


if __name__ == "__main__":
    compare("next", features, cases(), offers_seen=False)
