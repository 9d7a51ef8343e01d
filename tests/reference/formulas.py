"""What the tasks' features have in common. blend's logarithms and decays are exact at powers of
two, and straight between them."""

import functools
import math
import struct
from collections import namedtuple

FARTHEST_KM = 13000


def log2p1(x):
    fraction, exponent = math.frexp(1 + x)
    return exponent + 2 * fraction - 2


def decay(half_lives):
    whole, part = divmod(min(abs(half_lives), 30), 1)
    return (1 - part / 2) / 2**whole


def bell(x, width):
    return decay((x / width) ** 2)


def mean(values):
    values = list(values)
    return sum(values) / len(values)


def hours_apart(a, b):
    return min(abs(a - b), 24 - abs(a - b))


def days_alike(a, b):
    return (a < 5) == (b < 5)


def around(sequence, place, most):
    """At most so many, with the place in their middle if it can be."""
    first = max(0, min(place - most // 2, len(sequence) - most))
    return sequence[first : first + most]


def count_before(events, time):
    return sum(e.time < time for e in events)


@functools.cache
def direction(lat, lon):
    lat, lon = math.radians(lat), math.radians(lon)
    return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)


@functools.cache
def point(lat, lon):
    """In km from the Earth's centre, rounded to single precision: half a metre."""
    return struct.unpack("3f", struct.pack("3f", *(6371.004 * x for x in direction(lat, lon))))


def km(q, a, b):
    if a in q.place and b in q.place:
        return math.dist(point(*q.place[a]), point(*q.place[b]))
    return 0 if a == b else FARTHEST_KM


def same_category(q, a, b):
    return a in q.category and q.category[a] == q.category.get(b)


def log_km(distance):
    return log2p1(20 * distance)


Proximity = namedtuple("Proximity", "nearest block walk district metro")


def proximity(q, venue, weighted):
    """To some (venue, weight) pairs: the log distance to the nearest, and their shares nearby."""
    away = [(km(q, venue, other), weight) for other, weight in weighted]
    total = sum(weight for _, weight in away) + 1e-6
    shares = [
        sum(w / (1 + (d / reach) ** 2) for d, w in away) / total for reach in (0.15, 1, 6, 50)
    ]
    return Proximity(log_km(min((d for d, _ in away), default=FARTHEST_KM)), *shares)
