"""Write the works that a snowball reached."""

from collections.abc import Iterable
from typing import Any

from pase_crawler.citations.formats.common.entries import Details, Entry
from pase_crawler.citations.formats.tag_lines.ris import write_ris
from pase_crawler.model.citation import Citation
from pase_crawler.terminal import counted


def as_ris(candidates: Iterable[dict[str, Any]]) -> bytes:
    entries = [Entry(Citation.from_fields(one), Details(one["genre"], notes=[how_reached(one)])) for one in candidates]
    return write_ris(entries, [None] * len(entries))


def how_reached(candidate: dict[str, Any]) -> str:
    ways = (("cited by", candidate["cited_by"]), ("cites", candidate["cites"]))
    sentence = " and ".join(f"{words} {counted(len(ids), 'seed')}" for words, ids in ways if ids).capitalize()
    names = candidate["seed_names"]
    return f"{sentence}: {'; '.join(names)}{'; …' if candidate['seeds'] > len(names) else ''}"
