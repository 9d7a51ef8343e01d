"""The features of lib/model/blend/set/features.h.

These logs have under 192 venues and 64 users, so the profile holds all of a user's venues, every
visited venue is a candidate, and everyone with a venue in common is a neighbour."""

from collections import Counter
from math import ceil, dist, sqrt

import numpy as np
from compare import Ask, Case, compare
from formulas import decay, direction, km, log2p1, mean, proximity, same_category
from logs import DAY, TEST, VALID, checkins


def solve(matrix, wanted):
    """Roughly, by five steps of conjugate gradients."""
    x, residual, heading = np.zeros(len(wanted)), wanted, wanted
    for _ in range(5):
        if (size := residual @ residual) > 1e-6:
            step = size / (heading @ matrix @ heading)
            x, residual = x + step * heading, residual - step * matrix @ heading
            heading = residual + residual @ residual / size * heading
    return x


class Neighbourhood:
    """The user's venues, and the others who have been to them."""

    def __init__(self, q):
        self.venues = {}  # of each other user
        self.visitors = {e.item: set() for e in q.visible}  # but the user
        for e in q.visible:
            if e.actor != q.actor:
                self.venues.setdefault(e.actor, set()).add(e.item)
                self.visitors[e.item].add(e.actor)
        self.recency = Counter()
        for back, e in enumerate(reversed(q.history)):
            self.recency[e.item] += 1 / (1 + back / 10)
        self.profile = list(self.recency)  # latest first
        self.shared = {u: vs & set(self.profile) for u, vs in self.venues.items()}
        self.neighbours = sorted(u for u in self.venues if self.shared[u])
        self.similarity = {
            u: self.overlap(u, lambda _: 1) / sqrt(len(self.profile)) for u in self.venues
        }

    def rarity(self, venue):
        return 1 / (len(self.visitors[venue]) + 1)

    def overlap(self, user, weight):
        both = sum(weight(v) * self.rarity(v) ** 0.25 for v in self.shared[user])
        return both / sqrt(len(self.venues[user]))

    def ridge_weights(self):
        """Of the neighbours, as a regression of the profile on their venues."""
        users = self.neighbours
        gram = [len(self.venues[a] & self.venues[b]) + 200 * (a == b) for a in users for b in users]
        gram = np.reshape(gram, (len(users), len(users)))
        weights = solve(gram, np.array([len(self.shared[u]) for u in users]))
        return dict(zip(users, weights, strict=True))


def query_features(q, n, friends):
    places = [(venue, 1) for venue in n.profile]
    some = n.profile[:: len(n.profile) // 8 + 1]
    return {
        "own_venues": len(n.profile),
        "own_events": len(q.history),
        "usual_visitors": mean(log2p1(len(n.visitors[v])) for v in n.profile),
        "similarity_total": sum(n.similarity.values()),
        "best_similarity": max(n.similarity.values()),
        "friend_count": len(friends),
        "spread": sum(proximity(q, venue, places).district for venue in some),
    }


def vote_features(n, ridge, friends, venue):
    visitors, similarity = n.visitors[venue], n.similarity
    voters, best = [u for u in visitors if n.shared[u]], max(similarity.values())
    return {
        "ridge": sum(ridge[u] for u in voters),
        "votes": sum(similarity[u] for u in voters),
        "close_votes": sum(similarity[u] ** 3 / best**2 for u in voters),
        "walk": sum(sum(map(n.rarity, n.shared[u])) / len(n.venues[u]) for u in voters),
        "recent_votes": sum(n.overlap(u, n.recency.get) for u in voters),
        "visitor_similarity": sum(similarity[u] for u in visitors) / (len(visitors) + 2),
        "visitor_overlap": len(voters) / (len(visitors) + 2),
        "friends": len(visitors & friends),
        "close_friends": sum(similarity[u] for u in visitors & friends),
    }


def pair_features(q, n, venue):
    cosines, chances = {}, {}
    for own in n.profile:
        both = len(n.visitors[own] & n.visitors[venue]) * (own != venue)
        cosines[own] = both / sqrt((len(n.visitors[own]) + 3) * (len(n.visitors[venue]) + 3))
        chances[own] = both / (len(n.visitors[own]) + 5)
    return {
        "best_cosine": max(cosines.values()),
        "cosine_sum": sum(cosines.values()),
        "cosine_cubes": sum(c**3 for c in cosines.values()),
        "near_chance": sum(c / (1 + km(q, venue, own) ** 2) for own, c in chances.items()),
        "chance_squares": sum(c**2 for c in chances.values()),
        "linked_share": mean(c > 0 for c in cosines.values()),
    }


class LowRank:
    """From the model's vectors, which tests/cli/set.bats holds against a decomposition."""

    def __init__(self, q, n):
        self.rank, scales = q.model["vectors/rank"][0], q.model["vectors/scale"]
        values = q.model["vectors/values"].view(np.int8).reshape(len(scales), self.rank)
        rows = zip(q.model["items"], values * scales[:, None].astype(float), strict=True)
        self.vectors = {venue: row for venue, row in rows if row.any()}
        self.own = [v for v in n.profile if v in self.vectors]
        self.sum = sum((self.vectors[v] * sqrt(n.rarity(v)) for v in self.own), np.zeros(self.rank))

    def product(self, a, b, part):
        end = ceil(self.rank / part)
        return a[:end] @ b[:end]

    def cosine(self, a, b):
        return max(a @ b, 0) / sqrt((a @ a) * (b @ b)) if a.any() else 0

    def features(self, venue, visitors):
        vector = self.vectors.get(venue, np.zeros(self.rank))
        x = {"vector_length": sqrt(vector @ vector)}
        for band, part in enumerate((32, 16, 8, 4, 2, 1), 1):
            x[f"band{band}"] = self.product(vector, self.sum, part) * sqrt(visitors)
        cosines = [self.cosine(vector, self.vectors[v]) * (v != venue) for v in self.own[:48]]
        return x | {
            "coarse_norm": self.product(self.sum, self.sum, 8),
            "profile_norm": self.sum @ self.sum,
            "closest_vector": max(cosines, default=0),
            "vector_cosine": sum(cosines) / max(len(cosines), 1),
            "vector_cubes": sum(c**3 for c in cosines),
        }


def place_features(q, n, venue):
    names = "distance", "block", "walking", "district", "metro"
    usual = proximity(q, venue, [(v, 1) for v in n.profile])
    recent = proximity(q, venue, [(v, n.recency[v]) for v in n.profile[:48]])
    return {
        **dict(zip(names, usual, strict=True)),
        **{f"recent_{name}": value for name, value in zip(names, recent, strict=True)},
        "category_share": mean(same_category(q, venue, v) for v in n.profile),
    }


def next_door(q, n):
    """The 8 nearest to a venue start with itself."""
    placed, result = {v: direction(*q.place[v]) for v in n.visitors if v in q.place}, Counter()
    for own in n.profile[:48]:
        if own in q.place:
            nearest = sorted((dist(placed[own], placed[v]), v) for v in placed)[:8]
            result.update({v: 2 / (i + 2) for i, (_, v) in enumerate(nearest)})
    return result


def visit_features(q, n, venue):
    visits = q.events_at(venue)
    own = sum(e.actor == q.actor for e in visits)
    firsts = {e.actor: e for e in reversed(visits)}.values()
    days = [(q.visible[-1].time - e.time) / DAY for e in firsts]
    return {
        "visitors": len(n.visitors[venue]),
        "loyalty": (len(visits) - own + 1) / (len(n.visitors[venue]) + 1),
        "week_visitors": sum(decay(d / 7) for d in days),
        "month_visitors": sum(decay(d / 30) for d in days),
        "venue_age": max(days),
        "visits": own,
        "recent_visits": n.recency[venue],
    }


def prior(x, first_visits):
    if x["visits"]:
        return sqrt(x["visits"])
    return (
        max(x["ridge_of_best"], 0)
        + 0.3 * x["votes_of_best"]
        + 0.5 * x["walk_of_best"]
        + 0.2 * x["close_friends"]
        + 0.02 * x["friends"]
        + 0.1 * x["next_door"]
        + 10 * (x["visitors"] + 0.5) / (first_visits + 1)
    )


def features(q):
    if not q.history:
        return {}
    n = Neighbourhood(q)
    friends = {b for a, b in q.follows if a == q.actor and b in n.venues}
    of_query, ridge, nearest = query_features(q, n, friends), n.ridge_weights(), next_door(q, n)
    low_rank, result = LowRank(q, n), {}
    for venue in n.visitors:
        x = result[venue] = of_query | {"next_door": nearest[venue]}
        x |= vote_features(n, ridge, friends, venue) | pair_features(q, n, venue)
        x |= place_features(q, n, venue) | visit_features(q, n, venue)
        x |= low_rank.features(venue, x["visitors"] + (x["visits"] > 0))
    for name in "ridge", "votes", "walk":
        best = max([1e-6] + [x[name] for x in result.values() if not x["visits"]])
        for x in result.values():
            x[f"{name}_of_best"] = x[name] / best
    first_visits = len({(e.actor, e.item) for e in q.visible})
    for x in result.values():
        x["prior"] = prior(x, first_visits)
    return result


def cases():
    lengths = [1, 3, 10, 20, 30, 40, 60, 90] * 2
    forecast = checkins(1, lengths, 60, 40, "cutoff")
    mixed = checkins(2, lengths, 50, 60, "random")
    wide = checkins(3, [500, 300, 60, 20], 150, 60, "random")  # past the latest 48 venues
    unsplit = checkins(4, lengths[:8], 40, 20, None)
    untimed = checkins(5, lengths, 40, 20, "random", timed=False, trips=False)
    bare = checkins(6, lengths, 40, 20, "random", bare=True)
    return [
        Case(forecast, "replay", [Ask(VALID), Ask(TEST), Ask(TEST, seen=True)], sample=6),
        Case(mixed, "replay", [Ask(VALID), Ask(TEST, seen=True)], candidates=12, sample=6),
        Case(mixed, "frozen", [Ask(VALID, seen=True), Ask(TEST)], sample=6),
        Case(wide, "replay", [Ask(TEST, seen=True)]),
        Case(unsplit, "replay", [Ask(seen=True)]),
        Case(untimed, "frozen", [Ask(TEST, seen=True)], sample=6),
        Case(bare, "replay", [Ask(TEST)], sample=6),
    ]


if __name__ == "__main__":
    compare("set", features, cases(), offers_seen=False)
