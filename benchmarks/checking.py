"""Check 200 real references, half of them spoiled in known ways, against a loopback model of the indexes.

The works are labelled duplicates, so each has records from two databases. The index holds one, and the reference is
made from the same or from the other. The data has no DOIs, so those are made up. With the default seed, the
samples share no work. The rules were tuned on the first two.
"""

import argparse
import gzip
import html
import json
import random
import re
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from pase_crawler.citations.formats.common.entries import Entry
from pase_crawler.citations.formats.common.people import read_name_list, read_names
from pase_crawler.citations.formats.tag_lines.ris import write_ris
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.numbering import page_ranges
from pase_crawler.model.similarity import squash

SETS = {"reviews/respiratory": 110, "reviews/haematology": 30, "duplicates/dblp-acm": 60}
SAMPLES = ("first", "second", "final")
WRONG = ("differs", "wrong_doi", "retracted")
# For each fault, the status and the field that name it.
FAULTS = {
    **{field: ("differs", field) for field in ("title", "authors", "year", "venue", "volume", "pages")},
    "dead DOI": ("differs", "doi"),
    "DOI of another work": ("wrong_doi", "doi"),
    "retracted": ("retracted", None),
    "invented": ("not_indexed", None),
}


class Case(NamedTuple):
    cited: Citation
    indexed: Citation
    fault: str | None = None


def _lines(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def _citation(row: dict[str, Any]) -> Citation:
    people, is_review = row["authors"] or "", "volume" in row
    # The catalogues' set is in lower case, with a space on both sides of each mark and of many an accented letter.
    joined = re.sub(
        r" ([^\x00-\x7f]) (?=\w)| ([^\x00-\x7f])",
        r"\1\2",
        html.unescape(re.sub(r"(&) ?(#?) ?(\w+) ;", r"\1\2\3;", people)),
    )
    names = read_names(people.split(" and ")) if is_review else read_name_list(joined.title().replace(" , ", ";"))
    key = f"W{zlib.crc32(row['id'].encode())}"
    place = {field: str(row[field]) if row.get(field) else None for field in ("volume", "issue", "pages")}
    title, venue = row["title"].strip('"'), (row["venue"] or "").strip('"') or None
    venue = venue if is_review or not venue else venue.title().replace(" .", ".")
    return Citation(key, title, tuple(names), row["year"], venue, f"10.5555/{key.lower()}", **place)  # type: ignore[arg-type]


def _works(data: Path, name: str) -> tuple[list[list[Citation]], list[Citation]]:
    """The records of each work that has several, and the other records."""
    records = {row["id"]: _citation(row) for row in _lines(data / "records" / name / "records.jsonl.gz")}
    groups: dict[str, frozenset[str]] = {}
    for pair in _lines(data / "records" / name / "gold.jsonl.gz"):
        joined = frozenset(pair.values()).union(*(groups.get(key, ()) for key in pair.values()))
        groups |= dict.fromkeys(joined, joined)
    works = sorted(sorted(group) for group in set(groups.values()))
    return [[records[key] for key in work] for work in works], [
        one for key, one in records.items() if key not in groups
    ]


def _is_one_publication(one: Citation, other: Citation) -> bool:
    """Reviewers also join an abstract to its article. Where the numbers differ, nobody knows which record is sound."""
    firsts = [re.findall(r"\d+", each.pages or "")[:1] for each in (one, other)]
    return bool(one.title and one.authors) and (one.year, one.volume, firsts[0]) == (
        other.year,
        other.volume,
        firsts[1],
    )


def sample(data: Path, which: str, rng: random.Random) -> tuple[list[Case], list[Citation]]:
    """The cases, and the other works that the indexes hold."""
    cases, others = list[Case](), list[Citation]()
    for name, size in SETS.items():
        works, single = _works(data, name)
        random.Random(0).shuffle(works)
        pairs = [rng.sample(work, 2) for work in works[which != "first" :: 2]]
        usable = [pair for pair in pairs if _is_one_publication(*pair)]
        print(f"{name}: {len(usable)} of {len(pairs)} pairs are one publication")
        drawn = rng.sample(usable, size)
        if which == "final":
            # All that the second sample left of the reviews, made up to the number from the catalogues.
            drawn = [pair for pair in usable if pair not in drawn][: sum(SETS.values()) - len(cases)]
        chosen = [Case(replace(cited, doi=indexed.doi), indexed) for cited, indexed in drawn]
        taken = {case.indexed.id for case in chosen}
        cases += chosen
        others += [*single, *(work[0] for work in works if taken.isdisjoint(one.id for one in work))]
    rng.shuffle(cases)
    return cases, [one for one in others if one.title]


def spoiled(case: Case, fault: str, others: list[Citation], rng: random.Random) -> Case | None:
    """None if the reference has no such field. What is put in comes from a work of the same field of research."""
    cited, indexed = case.cited, case.indexed
    donor = rng.choice([one for one in others if bool(one.volume) == bool(cited.volume) and one.authors and one.venue])
    changes: dict[str, Any] = {}
    if fault == "title" and (long := re.findall(r"[A-Za-z]{6,}", cited.title))[2:]:
        changes["title"] = cited.title.replace(rng.choice(long), max(donor.title.split(), key=len).lower(), 1)
    elif fault == "authors" and indexed.authors:
        at = rng.randrange(min(len(cited.authors), 3))
        changes["authors"] = (*cited.authors[:at], donor.authors[0], *cited.authors[at + 1 :])
    elif fault == "year" and cited.year:
        changes["year"] = cited.year + rng.choice([-5, -3, -2, -1, 1, 2, 3, 5])
    elif (
        fault == "venue"
        and cited.venue
        and squash(donor.venue or "") not in map(squash, (cited.venue, indexed.venue or ""))
    ):
        changes["venue"] = donor.venue
    elif fault == "volume" and (cited.volume or "").isdigit():
        changes["volume"] = str(int(cited.volume or 0) + rng.choice([1, 2, 10]))
    elif fault == "pages" and (ranges := page_ranges(cited.pages)):
        shift = rng.choice([1, 10, 100])
        changes["pages"] = f"{ranges[0].first + shift}-{ranges[0].last + shift}"
    elif fault in ("dead DOI", "DOI of another work"):
        changes["doi"] = f"{indexed.doi}7" if fault == "dead DOI" else donor.doi
    elif fault == "invented":
        mine, theirs = cited.title.split(), donor.title.split()
        title = " ".join(mine[: len(mine) // 2] + theirs[len(theirs) // 2 :])
        changes = {"title": title, "doi": None, "volume": donor.volume, "pages": donor.pages, "year": donor.year}
    if fault == "retracted":
        return Case(cited, replace(indexed, is_retracted=True), fault)
    return Case(replace(cited, **changes), indexed, fault) if changes else None


def with_faults(cases: list[Case], others: list[Citation], rng: random.Random) -> Iterator[Case]:
    """Every second one is spoiled, with the rarest fault so far that it can have. A third cite their DOI."""
    used = Counter(dict.fromkeys(FAULTS, 0))
    for number, case in enumerate(cases):
        doi = case.cited.doi if rng.random() < 1 / 3 else None
        given = case._replace(cited=replace(case.cited, id=f"r{number}", doi=doi))
        if number % 2:
            tries = (spoiled(given, fault, others, rng) for fault in sorted(used, key=used.__getitem__))
            given = next(filter(None, tries))
            used[given.fault or ""] += 1
        yield given


def as_printed(cases: list[Case]) -> bytes:
    """A numbered list in Vancouver's style, which stops at six authors and shortens a range of pages."""

    def person(name: Name) -> str:
        return f"{name.family} {''.join(word[0].upper() for word in re.findall(r'[^ .-]+', name.given))}".strip()

    def shortened(pages: str) -> str:
        first, _, last = pages.partition("-")
        if first == last or len(first) != len(last):
            return first if first == last else pages
        shared = next(at for at, digit in enumerate(last) if digit != first[at])
        return f"{first}-{last[shared:]}"

    def line(one: Citation) -> str:
        authors = ", ".join(map(person, one.authors[:6])) + (", et al" if one.authors[6:] else "")
        numbers = ((";%s", one.volume), ("(%s)", one.issue), (":%s", shortened(one.pages or "")))
        place = f"{one.year}" + "".join(form % part for form, part in numbers if part)
        title = one.title[:1].upper() + one.title[1:]
        parts = (authors, title, one.venue, place, one.doi and f"doi:{one.doi}")
        return " ".join(part if part.endswith("?") else f"{part.rstrip('.')}." for part in parts if part)

    return "".join(f"{number}. {line(case.cited)}\n" for number, case in enumerate(cases, 1)).encode()


def run(cases: list[Case], others: list[Citation], file: bytes) -> list[dict[str, Any]]:
    model, web = import_module("tests.support.indexes"), import_module("tests.support.web")
    records = [*others, *(case.indexed for case in cases)]
    # An article gets its DOI when it goes online: for one in six the year before its issue, and for none before 2002.
    articles = (one for one in records if one.volume)
    online = {one.doi: max((one.year or 0) - (zlib.crc32(one.id.encode()) % 6 == 0), 2002) for one in articles}
    indexes = model.Indexes(crossref=records, openalex=records, online=online)
    with tempfile.TemporaryDirectory() as folder, web.Web(indexes.routes()) as proxy:
        variables = model.variables(Path(folder)) | {"https_proxy": f"http://{proxy.address}"}
        clean = import_module("tests.support.crawling").clean_environment()
        command = [sys.executable, "-m", "pase_crawler", "check", "-"]
        done = subprocess.run(command, input=file, stdout=subprocess.PIPE, env=clean | variables, check=False)
    hosts = Counter(seen.place.partition("/")[0] for seen in proxy.seen)
    print(f"Requests: {dict(hosts)}. OpenAlex credits spent: {1000 - indexes.credits}.")
    return [json.loads(line) for line in done.stdout.splitlines()]


def score(cases: list[Case], results: list[dict[str, Any]], *, shows_misses: bool) -> None:
    sound, named, total, dois, flagged = Counter[str](), Counter[str](), Counter[str](), Counter[bool](), 0
    for case, result in zip(cases, results, strict=True):
        if doi := result["corrections"].get("doi"):
            dois[doi == case.indexed.doi and case.fault != "invented"] += 1
        if case.fault:
            status, field = FAULTS[case.fault]
            is_right = result["status"] == status and field in (None, *(one["field"] for one in result["differences"]))
            named[case.fault] += is_right
            total[case.fault] += 1
            flagged += result["status"] != "confirmed"
        else:
            sound[result["status"]] += 1
            is_right = result["status"] == "confirmed"
        if shows_misses and (not is_right or (doi and doi != case.indexed.doi)):
            print(f"\n{case.fault or 'sound'}: {result['status']}: {result['message']}")
            for one in (Citation.from_fields(result["cited"]), case.indexed):
                authors = ", ".join(map(str, one.authors[:8]))
                print("   ", authors, one.title, one.venue, one.year, one.volume, one.pages, one.doi, sep=" | ")
    print(f"Sound: {sum(sound[status] for status in WRONG)} of {sound.total()} called wrong; {dict(sound)}.")
    each = ", ".join(f"{fault} {named[fault]}/{total[fault]}" for fault in FAULTS)
    print(f"Faults: {named.total()} of {total.total()} named, {flagged} not confirmed; {each}.")
    print(f"DOIs added: {dois[True]} right, {dois[False]} wrong.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the labelled sets")
    parser.add_argument("sample", choices=SAMPLES)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    given = parser.parse_args()
    generator = random.Random(given.seed)
    drawn, rest = sample(given.data, given.sample, generator)
    own = [Case(case.indexed, case.indexed) for case in drawn]
    drawn, own = list(with_faults(drawn, rest, generator)), list(with_faults(own, rest, generator))
    ris = write_ris([Entry(case.cited) for case in drawn], [None] * len(drawn))
    for name, cases, content in (
        ("As text, against its own record", own, as_printed(own)),
        ("As RIS, against another database's record", drawn, ris),
        ("As text, against another database's record", drawn, as_printed(drawn)),
    ):
        print(f"\n{name}", flush=True)
        score(cases, run(cases, rest, content), shows_misses=given.misses)
