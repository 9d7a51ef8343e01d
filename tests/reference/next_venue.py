"""The features of lib/model/blend/venue/features.h.

These logs have under 128 venues and 32 friends a user, so every visited venue is a candidate and
every friend counts. Under replay, no user has over 512 events."""

from collections import Counter
from math import sqrt

from compare import Ask, Case, compare
from formulas import (
    around,
    bell,
    count_before,
    days_alike,
    decay,
    hours_apart,
    km,
    log2p1,
    log_km,
    proximity,
    same_category,
)
from logs import DAY, HOUR, START, TEST, VALID, checkins, local_hour, local_weekday

SHARES = """visit month week day latest move move_hour move_path move_wait soon_after before_here
    from_nearby from_category same_role same_wait next_up from_hour from_weekday hour minute
    day_type weekday""".split()  # noqa: SIM905


def log_time(days):
    return log2p1(96 * days)


class Standpoint:
    """Where and when the user is."""

    def __init__(self, q):
        self.q = q
        self.events = q.history[-513:]
        self.last = self.events[-1]
        self.here = self.last.item
        self.previous = self.events[-2].item if len(self.events) > 1 else None
        self.hour, self.weekday = local_hour(q.now, q.offset), local_weekday(q.now, q.offset)
        self.wait = q.now - self.last.time
        self.midnight = q.now - (q.now + 60 * q.offset) % DAY

    def age(self, i):
        """In days. Without times, two events make a day."""
        if not self.q.timed:
            return (len(self.events) - 1 - i) / 2
        return ((self.q.now if self.q.known_time else self.last.time) - self.events[i].time) / DAY

    def is_today(self, e):
        return self.q.timed and e.time >= self.midnight


def weigh_visit(s, i):
    """What the user's ith visit adds to each of SHARES."""
    q, events, e, days = s.q, s.events, s.events[i], s.age(i)
    weight, month = 1 / (1 + days / 45), decay(days / 30)
    w = dict.fromkeys(SHARES, 0)
    w.update(visit=1, month=month, week=decay(days / 5), day=decay(days * 2))
    w["latest"] = decay((len(events) - 1 - i) / 7)
    w["before_here"] = weight * (e is not s.last and events[i + 1].item == s.here)
    if q.known_time:
        apart = hours_apart(e.hour, s.hour)
        w["hour"] = weight * bell(apart, 1.2)
        w["minute"] = weight * bell(apart, 0.35)
        w["day_type"] = month * bell(apart, 1.5) * days_alike(e.weekday, s.weekday)
        w["weekday"] = weight * bell(apart, 3) * (e.weekday == s.weekday)
    elif q.timed:
        ahead = (e.hour - s.hour) % 24 or 24
        day = s.weekday if e.hour > s.hour else (s.weekday + 1) % 7
        w["hour"] = weight * decay(ahead / 2)
        w["minute"] = weight * decay(ahead * 2)
        w["day_type"] = month * decay(ahead / 6) * days_alike(e.weekday, day)
        w["weekday"] = weight * decay(ahead / 12) * (e.weekday == day)
    if i == 0:
        return w

    left = events[i - 1]
    role = 1 if q.same_trip in (None, left.trip == e.trip) else 0.3
    move = weight * role
    w["same_role"] = month * (role == 1)
    if left.item == s.here:
        w["move"] = move
        w["move_path"] = move * (i > 1 and events[i - 2].item == s.previous)
    else:
        w["from_nearby"] = move / (1 + 6 * km(q, left.item, s.here) ** 2)
    w["from_category"] = move * same_category(q, left.item, s.here)
    earlier = events[max(i - 3, 0) : i - 1]
    w["soon_after"] = weight * any(x.item == s.here and x.trip == e.trip for x in earlier)
    if q.timed:
        apart, gap = hours_apart(left.hour, s.last.hour), (e.time - left.time) / HOUR
        w["move_hour"] = w["move"] * bell(apart, 1.7)
        w["from_hour"] = month * role * bell(apart, 1.7) * days_alike(left.weekday, s.last.weekday)
        w["from_weekday"] = move * bell(apart, 3.5) * (left.weekday == s.last.weekday)
        ahead = (e.hour - (s.last.hour if q.known_time else s.hour)) % 24 or 24
        w["next_up"] = move * (ahead <= gap + 0.01)
    if q.known_time:
        alike = bell(log2p1(6 * gap) - log2p1(6 * s.wait / HOUR), 1.2)
        w["move_wait"] = w["move"] * alike
        w["same_wait"] = weight * alike
    return w


def total(weights, name):
    return sum(w[name] for w in weights)


def repeats(ages):
    return sum(a - b < 0.6 for a, b in zip(ages, ages[1:], strict=False))


def habit_features(s, weights, totals, venue):
    q, events = s.q, s.events
    places = [i for i, e in enumerate(events) if e.item == venue]
    own, ages = [weights[i] for i in places], [s.age(i) for i in places]
    sums = {name: total(own, name) for name in SHARES}
    alike = [i for i, e in enumerate(events) if same_category(q, e.item, venue)]

    def category_share(name):
        return sum(weights[i][name] for i in alike) / (totals[name] + 1)

    parts = {"visit": 0.1, "month": 0.3, "move": 0.4, "from_nearby": 0.1, "hour": 0.2}
    return {f"{name}_share": sums[name] / (totals[name] + 0.5) for name in SHARES} | {
        "prior": sum(part * sums[name] / (totals[name] + 1) for name, part in parts.items()),
        "visits": len(own),
        "month_visits": sums["month"],
        "since_last": log_time(ages[-1]) if own else 0,
        "since_second": log_time(ages[-2]) if len(own) > 1 else 0,
        "since_first": log_time(ages[0]) if own else 0,
        "overdue": log2p1(8 * ages[-1] * len(own) / (ages[0] + 1)) if own else 0,
        "recency": 1 / (len(events) - places[-1]) if own else 0,
        "is_here": venue == s.here,
        "trip_visits": sum(events[i].trip == s.last.trip for i in places),
        "today_visits": sum(s.is_today(events[i]) for i in places),
        "repeat_rate": repeats(ages) / (len(own) + 1),
        "moves": sum(w["move"] > 0 for w in own),
        "hour_rate": sums["hour"] / (len(own) + 0.5),
        "weekday_rate": sums["weekday"] / (len(own) + 0.5),
        "category_share": category_share("month"),
        "category_move_share": category_share("from_category"),
        "category_hour_share": category_share("hour"),
        "category_today": sum(s.is_today(events[i]) for i in alike),
    }


def place_features(s, top_venues, venue):
    usual = proximity(s.q, venue, top_venues)
    return {
        "distance": log_km(km(s.q, s.here, venue)),
        "previous_distance": log_km(km(s.q, s.previous, venue)) if s.previous else 0,
        "usual_distance": usual.nearest,
        "usual_block": usual.block,
        "usual_walk": usual.walk,
        "usual_district": usual.district,
        "usual_metro": usual.metro,
    }


def visit_weights(q):
    """A user's nth visit to a venue weighs 1 / sqrt(n)."""
    count, weight = Counter(), {}
    for e in q.visible:
        count[e.actor, e.item] += 1
        weight[e] = 1 / sqrt(count[e.actor, e.item])
    return weight


def trips_through(q, weight, venue, most):
    """(weight, visit, steps, event) for the events within three steps of others' visits."""
    visits = q.events_at(venue)
    assert q.timed or len(visits) <= most, "which of them are read would be arbitrary"
    found = []
    for visit in around(visits, count_before(visits, q.now), most):
        if visit.actor != q.actor:
            theirs = q.events_of(visit.actor)
            i = theirs.index(visit)
            for j in range(max(i - 3, 0), min(i + 4, len(theirs))):
                if j != i and theirs[j].trip == visit.trip:
                    found.append((weight[visit], visit, j - i, theirs[j]))
    return found


def crowd_moves(s, weight):
    """feature: (its smoothing, the weight of each venue)."""
    after, hour, before, trip, previous = (Counter() for _ in range(5))
    for w, visit, steps, e in trips_through(s.q, weight, s.here, 192):
        trip[e.item] += w
        before[e.item] += w * (steps == -1)
        after[e.item] += w * (steps == 1)
        then = e if s.q.known_time else visit
        hour[e.item] += w * (steps == 1) * bell(hours_apart(then.hour, s.hour), 3)
    for w, _, _, e in trips_through(s.q, weight, s.previous, 48):
        previous[e.item] += w
    return {
        "crowd_next": (2, after),
        "crowd_next_hour": (1, hour),
        "crowd_before": (2, before),
        "crowd_same_trip": (8, trip),
        "crowd_with_previous": (8, previous),
    }


def share_at_hour(s, weight, events):
    """Between two of the day's twelve parts: those around the hour, or else just ahead of it."""
    part, later = divmod(s.hour / 2 - 0.5 * s.q.known_time, 1)
    nearness = {part % 12: 1 - later, (part + 1) % 12: later}
    count = sum(weight[e] * nearness.get(e.hour // 2, 0) for e in events)
    return (count + 2 / 12) / (sum(weight[e] for e in events) + 2)


def category_features(s, weight):
    """For each category, and for None."""
    q, moves = s.q, Counter()
    for actor in {e.actor for e in q.visible}:
        theirs = q.events_of(actor)
        for a, b in zip(theirs, theirs[1:], strict=False):
            if a.trip == b.trip and same_category(q, a.item, s.here):
                moves[q.category.get(b.item)] += weight[a] * weight[b]
    result = {None: {"crowd_category_hour": 0, "crowd_category_next": 0}}
    for category in set(q.category.values()):
        others = [e for e in q.visible if e.actor != q.actor and q.category.get(e.item) == category]
        result[category] = {
            "crowd_category_hour": share_at_hour(s, weight, others),
            "crowd_category_next": max(moves[category] - 1, 0) / (moves.total() + 5),
        }
    return result


def other_visitors(q, venue):
    return len({e.actor for e in q.events_at(venue)} - {q.actor})


def popularity_features(s, weight, venue):
    q = s.q
    visits = q.events_at(venue)
    others = [e for e in visits if e.actor != q.actor]
    weekend = sum(weight[e] for e in others if e.weekday >= 5) + 0.6
    weekend /= sum(weight[e] for e in others) + 2
    past = [e for e in visits if q.replays or e.time < q.now]
    lately = [(q.now - e.time) / DAY for e in past[-8:] if e.actor != q.actor]
    return {
        "visitors": other_visitors(q, venue),
        "crowd_visits": len(others),
        "crowd_hour": share_at_hour(s, weight, others),
        "crowd_day_type": weekend / 2 if s.weekday >= 5 else (1 - weekend) / 5,
        "active_now": sum(decay(days * 24) for days in lately),
        "active_today": sum(decay(days * 2) for days in lately),
        "active_week": sum(decay(days / 7) for days in lately),
        "venue_age": log_time((q.now - past[0].time) / DAY) if past else 0,
    }


def friends_events(q):
    found = []
    for follower, friend in q.follows:
        if follower == q.actor:
            theirs = q.events_of(friend)
            found += around(theirs, count_before(theirs, q.now) if q.timed else len(theirs), 48)
    return found


def friend_features(q, events, venue):
    there = [e for e in events if e.item == venue]
    return {
        "friends": len({e.actor for e in there}),
        "friends_today": sum(decay((q.now - e.time) / (6 * HOUR)) for e in there),
        "friends_week": sum(decay((q.now - e.time) / (7 * DAY)) for e in there),
    }


def query_features(s, weights, totals, moves):
    q, events = s.q, s.events
    venues = [e.item for e in events]
    firsts = [weights[venues.index(venue)] for venue in set(venues)]
    here = [i for i, venue in enumerate(venues) if venue == s.here]
    return {
        "history_length": len(events),
        "variety": len(firsts) / len(events),
        "lately_new": total(firsts, "latest") / totals["latest"],
        "new_from_here": total(firsts, "move") / (totals["move"] + 0.5),
        "trip_length": sum(e.trip == s.last.trip for e in events),
        "events_today": sum(map(s.is_today, events)),
        "continues_trip": q.same_trip is True,
        "opens_trip": q.same_trip is False,
        "has_times": q.timed,
        "known_time": q.known_time,
        "wait": log_time(s.wait / DAY),
        "last_gap": log_time((s.last.time - events[-2].time) / DAY) if s.previous else 0,
        "last_step": log_km(km(q, s.previous, s.here)) if s.previous else 0,
        "month_share_here": sum(weights[i]["month"] for i in here) / (totals["month"] + 0.5),
        "repeats_here": repeats([s.age(i) for i in here]),
        "visitors_here": other_visitors(q, s.here),
        "own_moves_here": len(here) - 1,
        "crowd_moves_here": moves["crowd_next"][1].total(),
        "hours_from_evening": 24 + hours_apart(s.hour, 18),
        "hours_from_midnight": 24 + hours_apart(s.hour, 0),
        "weekend": s.weekday >= 5,
    }


def features(q):
    s = Standpoint(q)
    weights = [weigh_visit(s, i) for i in range(len(s.events))]
    totals = {name: total(weights, name) for name in SHARES}
    liking = Counter()
    for e, w in zip(s.events, weights, strict=True):
        liking[e.item] += w["month"] + w["latest"]
    top_venues = [(venue, sqrt(score)) for venue, score in liking.most_common(24)]
    weight = visit_weights(q)
    moves, by_category = crowd_moves(s, weight), category_features(s, weight)
    of_query, of_friends = query_features(s, weights, totals, moves), friends_events(q)
    first_visits = len({(e.actor, e.item) for e in q.visible})

    result = {}
    for venue in liking.keys() | {e.item for e in q.visible if e.actor != q.actor}:
        x = result[venue] = of_query | by_category[q.category.get(venue)]
        x |= habit_features(s, weights, totals, venue) | place_features(s, top_venues, venue)
        x |= popularity_features(s, weight, venue) | friend_features(q, of_friends, venue)
        for name, (smoothing, to) in moves.items():
            x[name] = to[venue] / (to.total() + smoothing)
        x["prior"] += (
            0.15 * (x["crowd_next"] + x["crowd_same_trip"])
            + 0.05 * x["crowd_with_previous"]
            + 0.001 * sqrt(x["visitors"] + 0.5) / (1 + km(q, s.here, venue) / 0.3)
            + 0.0005 * x["friends"]
            + 0.005 * x["friends_today"] * q.timed
            + 0.5 * x["visitors"] / (first_visits + 1)
        )
    return result


def cases():
    lengths = [1, 3, 10, 20, 30, 40, 60, 90, 120]
    forecast = checkins(1, lengths, 40, 20, "cutoff")
    mixed = checkins(2, lengths, 30, 60, "random")
    busy = checkins(3, [750, 100, 60], 6, 200, "cutoff")  # past the caps on events read
    unsplit = checkins(4, lengths[:6], 20, 10, None, bare=True)
    untimed = checkins(5, lengths[:7], 40, 20, "random", timed=False)
    plain = checkins(6, lengths[:6], 30, 20, "random", timed=False, trips=False, bare=True)
    later = START + 63 * DAY + 5 * HOUR
    return [
        Case(forecast, "replay", [Ask(VALID), Ask(TEST), Ask(TEST, "first"), Ask(), Ask(at=later)]),
        Case(forecast, "frozen", [Ask(TEST), Ask()], candidates=12),
        Case(mixed, "replay", [Ask(VALID, seen=False), Ask(TEST, "last")], candidates=12),
        Case(mixed, "replay", [Ask(VALID), Ask(TEST, "first"), Ask(at=later)], known_time=True),
        Case(mixed, "frozen", [Ask(VALID), Ask(TEST)], known_time=True),
        Case(busy, "frozen", [Ask(TEST)], sample=5),
        Case(unsplit, "replay", [Ask()]),
        Case(untimed, "frozen", [Ask(VALID), Ask(TEST, "first"), Ask()]),
        Case(plain, "frozen", [Ask(TEST)]),
    ]


if __name__ == "__main__":
    compare("next", features, cases())
