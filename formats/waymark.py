"""Reads Waymark streams; README.md in this folder specifies them.

    for section in waymark.read("embed.mp"):
        vectors = section.fields["items"].reshape(-1, section.fields["dim"][0])

A cut stream raises ValueError. Digests are not recomputed: `mpcat FILE` does that.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgpack
import numpy as np

VERSIONS = {"dataset": 1, "graph": 1, "embedding": 1, "model": 2, "ranking": 1, "checkpoint": 2}
CHUNK_BYTES = 1 << 20
NUMBER_TYPES = ("u1", "i2", "i4", "i8", "u8", "f4", "f8")


@dataclass
class Section:
    """Each page maps names to arrays, or to lists of texts. Only a ranking has several."""

    kind: str
    version: int
    tool: str = ""
    options: dict[str, list[str]] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    digest: str = ""
    pages: list[dict[str, Any]] = field(default_factory=lambda: [{}])

    @property
    def fields(self) -> dict[str, Any]:
        return self.pages[0]


def _text(raw: bytes | bytearray) -> str:
    """Ids are opaque bytes: `.encode(errors="surrogateescape")` gives them back."""
    return raw.decode(errors="surrogateescape")


def _section(kind: str, version: int, records: Iterator[Any]) -> Section:
    section, held = Section(kind, version), bytearray()
    for name, form, value in records:
        if not isinstance(value, bytes):
            break
        held += value
        if form == "xxh128":
            section.digest = _text(value)
            section.pages[1:] = filter(None, section.pages[1:])
            return section
        if form == "tool":
            section.tool = _text(value)
        elif form in ("option", "parent"):
            settings = section.options if form == "option" else section.parents
            settings.setdefault(name, []).append(_text(value))
        elif form == "page":
            section.pages.append({})
        elif len(value) == CHUNK_BYTES:
            continue
        elif form == "strings":
            section.pages[-1][name] = _text(held).split("\0")[:-1]
        elif form in NUMBER_TYPES:
            section.pages[-1][name] = np.frombuffer(held, "<" + form)
        else:
            raise ValueError(f"the {kind} is damaged")
        held = bytearray()
    raise ValueError(f"the {kind} is cut short")


def read(path: str | os.PathLike[str]) -> list[Section]:
    """Every section of a file, in order."""
    sections, end = [], 0
    with open(path, "rb") as file:
        records = msgpack.Unpacker(file, max_array_len=3, max_map_len=0)
        for record in records:
            if not isinstance(record, list) or record[:1] != ["waymark"]:
                raise ValueError(f"{path} is not a Waymark stream")
            _, kind, version = record
            if version not in range(1, VERSIONS.get(kind, 0) + 1):
                raise ValueError(f"{path} holds a {kind} from a newer Waymark")
            sections.append(_section(kind, version, records))
            end = records.tell()
        if not sections or records.tell() != end or records.read_bytes(1):
            raise ValueError(f"{path} is cut short")
    return sections
