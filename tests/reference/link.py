"""The features of lib/model/blend/link/features.h.

These logs have under 128 venues and 256 users, so all of a user's venues are among their top ones,
and all of a place's visitors are candidates."""

from collections import Counter
from math import exp, log, log1p, prod, sqrt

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
    mean,
    proximity,
    same_category,
)
from logs import DAY, HOUR, TEST, TRAIN, VALID, checkins


def log_hours(seconds):
    return log2p1(max(seconds, 0) / HOUR)


def spread_over(trip, most):
    count = min(len(trip), most)
    return [trip[i * len(trip) // count] for i in range(count)]


def before(events, e):
    """The venue of the event just before, if that is of the same trip."""
    i = events.index(e)
    return events[i - 1].item if i and events[i - 1].trip == e.trip else None


def visitors(q, venue):
    return len({e.actor for e in q.events_at(venue)})


def cell(q, venue, degrees):
    if venue not in q.place:
        return None
    lat, lon = q.place[venue]
    return int((lat + 90) / degrees), int(((-180 if lon == 180 else lon) + 360) / degrees)


def bayes_priors(q):
    """Naive Bayes over the stops' venues and map cells, for each user who has been to one."""
    observed = []  # (weight, each user's events there)
    for stop in spread_over(q.history, 512):
        observed.append((1, Counter(e.actor for e in q.events_at(stop.item))))
        for degrees in (0.003, 0.012, 0.05, 0.25, 1.5) if stop.item in q.place else ():
            inside = {v for v in q.place if cell(q, v, degrees) == cell(q, stop.item, degrees)}
            observed.append((0.15, Counter(e.actor for e in q.visible if e.item in inside)))
    scores = {}
    for user in {user for _, counts in observed for user in counts}:
        events = q.events_of(user)
        scores[user] = log(len({e.trip for e in events}) + 0.5)
        for weight, counts in observed:
            expected = 30 * (counts.total() + 0.5) / (len(q.visible) + 1)
            scores[user] += weight * (log1p(counts[user] / expected) + log(30 / (len(events) + 30)))
    weights = sum(weight for weight, _ in observed)
    return {user: exp((s - max(scores.values())) / weights) for user, s in scores.items()}


def placed(q, stops):
    return [s for s in stops if s.item in q.place] or stops


def query_features(q, stops, all_stops):
    trip, crowds = q.history, [visitors(q, s.item) for s in all_stops]
    began, ended, places = trip[0].time, trip[-1].time, placed(q, stops)
    times = [[e.time for e in q.events_of(user)] for user in {e.actor for e in q.visible}]
    return {
        "stops": len(trip),
        "distinct_stops": sum(before(trip, s) != s.item for s in stops),
        "distinct_venues": len({s.item for s in all_stops}),
        "duration": log_hours(ended - began),
        "extent": max(log_km(km(q, places[0].item, s.item)) for s in places),
        "unknown_share": mean(n == 0 for n in crowds),
        "mean_visitors": mean(map(log2p1, crowds)),
        "least_visitors": min(crowds),
        "after_log": log_hours(began - max(map(max, times))),
        "before_log": log_hours(min(map(min, times)) - ended),
        "users_ended": mean(max(own) < began for own in times),
        "users_to_come": mean(min(own) > ended for own in times),
    }


def cosine(ours, theirs, weight):
    """Between the weighted square roots of two counts."""

    def dot(a, b):
        return sum(sqrt(a[key] * b[key]) * weight(key) ** 2 for key in a)

    return dot(ours, theirs) / sqrt(dot(ours, ours) * dot(theirs, theirs))


def overlap_features(q, stops, events):
    trip, own = Counter(s.item for s in stops), Counter(e.item for e in events)
    users = len({e.actor for e in q.visible})
    rarity = {venue: log2p1(users / (visitors(q, venue) + 1)) for venue in trip | own}
    return {
        "known_venues": mean(venue in own for venue in trip),
        "covered_share": mean(e.item in trip for e in events),
        "overlap": cosine(trip, own, lambda _: 1),
        "rare_overlap": cosine(trip, own, rarity.get),
    }


def venue_features(q, stops, events):
    visits = [sum(e.item == s.item for e in events) for s in stops]
    shares = [n / (len(q.events_at(s.item)) + 1) for n, s in zip(visits, stops, strict=True)]
    return {
        "known_share": mean(n > 0 for n in visits),
        "mean_visits": mean(map(log2p1, visits)),
        "least_visits": min(visits),
        "share_of_venue": mean(shares),
        "best_share_of_venue": max(shares),
        "share_of_user": mean(visits) / (len(events) + 10),
        "likelihood": sum(log2p1(share * len(q.visible) / 30) for share in shares),
        "missed_rarity": mean(
            (n == 0) / (1 + visitors(q, s.item)) for n, s in zip(visits, stops, strict=True)
        ),
    }


def visit_features(q, stops, events):
    """From the user's 48 visits to each stop's venue around its time."""
    x = Counter(same_moves=0, same_opening=0)
    for stop in stops:
        now = count_before(events, stop.time) if q.timed else len(events)
        places = [i for i, e in enumerate(events) if e.item == stop.item]
        places = around(places, sum(i < now for i in places), 48)
        visits = [events[i] for i in places]
        apart = [(hours_apart(e.hour, stop.hour), e.weekday) for e in visits]
        sums = {
            "same_hour": 2 * sum(bell(h, 1.5) for h, _ in apart),
            "same_minute": 2 * sum(bell(h, 0.4) for h, _ in apart),
            "same_day_type": 2 * sum(bell(h, 4) for h, d in apart if days_alike(d, stop.weekday)),
            "same_weekday": 2 * sum(bell(h, 4) for h, d in apart if d == stop.weekday),
            "near_visits": 4 * sum(decay((i - now + 0.5) / 8) for i in places),
            "season_visits": 4 * sum(decay((i - now + 0.5) / 40) for i in places),
        }
        x.update({name: log2p1(value) / len(stops) for name, value in sums.items()})
        weeks = [abs(e.time - stop.time) / (7 * DAY) for e in visits]
        x["nearest_visit"] += 1 / (1 + min(weeks)) / len(stops) if visits else 0
        x["same_events"] += (0 in weeks) / len(stops)
        if previous := before(q.history, stop):
            x["same_moves"] += log2p1(sum(before(events, e) == previous for e in visits))
        else:
            firsts = {e.trip: e for e in reversed(events)}.values()
            x["same_opening"] += log2p1(sum(e in firsts for e in visits))
    return dict(x)


def place_features(q, stops, events):
    venues = [(venue, sqrt(n)) for venue, n in Counter(e.item for e in events).items()]
    near = [proximity(q, s.item, venues) for s in placed(q, stops)]
    return {
        "mean_distance": mean(p.nearest for p in near),
        "worst_distance": max(p.nearest for p in near),
        "best_distance": min(p.nearest for p in near),
        "mean_block": mean(log2p1(1e4 * p.block) for p in near),
        "mean_walk": mean(log2p1(1e3 * p.walk) for p in near),
        "mean_district": mean(log2p1(1e3 * p.district) for p in near),
        "mean_metro": mean(p.metro for p in near),
        "worst_district": min(p.district for p in near),
        "best_block": max(p.block for p in near),
    }


def lately_features(q, stops, events, now):
    """From the user's 64 events around the trip."""
    places = around(range(len(events)), now, 64)
    away = [abs(events[i].time - q.history[0].time) / DAY if q.timed else now - i for i in places]
    weighted = [(events[i].item, 1 / (1 + days)) for i, days in zip(places, away, strict=True)]
    known = placed(q, stops)
    near = [proximity(q, s.item, weighted) for s in known]
    alike = sum(
        bell(hours_apart(events[i].hour, s.hour), 2)
        for s in stops
        for i in places
        if same_category(q, s.item, events[i].item)
    )
    return {
        "lately_block": mean(p.block for p in near),
        "lately_walk": mean(p.walk for p in near),
        "lately_district": mean(p.district for p in near),
        "last_step": log_km(km(q, events[max(now - 1, 0)].item, known[0].item)),
        "next_step": log_km(km(q, events[min(now, len(events) - 1)].item, known[-1].item)),
        "activity": sum(weight for _, weight in weighted),
        "category_at_hour": alike / len(stops) / (len(places) + 5),
    }


def date_features(q, events, now):
    began, ended = q.history[0].time, q.history[-1].time
    first, last = events[0].time, events[-1].time
    span, never = last - first + DAY, 1e9
    since = began - events[now - 1].time if now else never
    until = events[now].time - ended if now < len(events) else never
    return {
        "since_last": log_hours(since),
        "until_next": log_hours(until),
        "nearest_event": 1 / (1 + max(min(since, until), 0) / HOUR),
        "meanwhile": sum(began <= e.time <= ended for e in events),
        "overdue": log2p1(max(min(since, until), 0) / span * len({e.trip for e in events})),
        "past_end": log2p1(16 * max(began - last, first - ended, 0) / span),
        "same_zone": events[max(now - 1, 0)].offset == q.history[0].offset,
        "span": log_hours(span),
    }


def style_features(q, stops, events):
    def lift(kind, stop, smoothing, least):
        """Of the user's events of the stop's kind, over everyone's."""
        if kind(stop) is None:
            return 1
        own = sum(kind(e) == kind(stop) for e in events)
        usual = mean(kind(e) == kind(stop) for e in q.visible) + least
        return ((own and own / usual) + smoothing) / (len(events) + smoothing)

    hours = [lift(lambda e: (e.hour // 2, e.weekday >= 5), s, 20, 1e-4) for s in stops]
    categories = [lift(lambda e: q.category.get(e.item), s, 30, 0) for s in stops]
    return {
        "hour_lift": prod(hours) ** (1 / len(stops)),
        "category_lift": prod(categories) ** (1 / len(stops)),
    }


def size_features(q, events):
    venues, trips = [e.item for e in events], len({e.trip for e in events})
    new = sum(decay((len(events) - venues.index(venue)) / 16) for venue in set(venues))
    return {
        "trips": trips,
        "events_a_trip": len(events) / (trips + 0.5),
        "length_ratio": len(q.history) * (trips + 0.5) / len(events),
        "variety": (sum(venues.count(v) == 1 for v in venues) + 0.5) / (len(events) + 1),
        "lately_new": new / min(len(events) + 1, 23),
    }


def features(q):
    all_stops = spread_over(q.history, 512)
    stops = spread_over(all_stops, 24)
    of_query, result = query_features(q, stops, all_stops), {}
    for user, prior in bayes_priors(q).items():
        events = q.events_of(user)
        now = count_before(events, q.history[0].time) if q.timed else len(events)
        x = result[user] = of_query | {"prior": prior} | size_features(q, events)
        x["prior_lag"] = -len(all_stops) * log(prior)
        x |= venue_features(q, all_stops, events) | overlap_features(q, all_stops, events)
        x |= visit_features(q, stops, events)
        x |= place_features(q, stops, events) | lately_features(q, stops, events, now)
        x |= date_features(q, events, now) | style_features(q, stops, events)
    return result


def early_traces():
    """Each user's first days are one trace, and the longest is past the caps on stops read."""
    log = checkins(6, [800, 120, 60, 60, 20], 20, 40, "random")
    cut = sorted(e.time for e in log.rows if e.actor == "u0")[560]
    for e in log.rows:
        early = e.time < (cut if e.actor in ("u0", "u1") else cut - 4 * DAY)
        e.split, e.trip = (TEST, "trace") if early else (TRAIN, e.trip)
    return log


def cases():
    lengths = [1, 3, 10, 20, 30, 40, 60, 90, 150]
    forecast = checkins(1, lengths, 60, 20, "cutoff")
    mixed = checkins(2, lengths, 40, 10, "random")
    busy = checkins(3, [400, 100, 60], 5, 30, "random")  # past the caps on events read
    untimed = checkins(4, lengths, 40, 20, "random", timed=False)
    bare = checkins(5, lengths[:7], 60, 20, "random", bare=True)
    both = [Ask(VALID), Ask(TEST)]
    return [
        Case(forecast, "replay", both),
        Case(mixed, "replay", both),
        Case(mixed, "frozen", both, candidates=4),
        Case(busy, "replay", [Ask(TEST)]),
        Case(early_traces(), "frozen", [Ask(TEST)]),
        Case(untimed, "frozen", [Ask(TEST)]),
        Case(untimed, "replay", [Ask(TEST)]),
        Case(bare, "replay", [Ask(TEST)]),
    ]


if __name__ == "__main__":
    compare("link", features, cases())
