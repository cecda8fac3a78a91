"""Make pairs of records up: one work as two careless people cite it, and two works that look alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase

from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import COMMON_WORDS, main_title

Change = Callable[[Citation, Random], Citation]


def _typo(text: str, random: Random) -> str:
    at = random.randrange(len(text) or 1)
    return text[:at] + random.choice(("", random.choice(ascii_lowercase), text[at : at + 1] * 2)) + text[at + 1 :]


def _misspell_title(record: Citation, random: Random) -> Citation:
    return replace(record, title=_typo(record.title, random))


def _shorten_title(record: Citation, random: Random) -> Citation:
    parts = record.title.split()
    cut = " ".join(parts[: max(5, len(parts) - random.randint(1, 3))])
    return replace(record, title=main_title(record.title) or cut)


def _drop_small_word(record: Citation, random: Random) -> Citation:
    kept = [word for word in record.title.split() if word.lower() not in COMMON_WORDS or random.random() < 0.6]
    return replace(record, title=" ".join(kept))


def _leak_into_title(record: Citation, random: Random) -> Citation:
    venue = " ".join((record.venue or "").split()[: random.randint(1, 8)])
    tail = random.choice((f"In {venue}", venue, f"pages {record.pages or '1-10'}", str(record.year or ""), "to appear"))
    return replace(record, title=f"{record.title}. {tail}", venue=random.choice((record.venue, None)))


def _leak_author(record: Citation, random: Random) -> Citation:
    if len(record.authors) < 2:
        return record
    return replace(record, title=f"{record.authors[-1]}. {record.title}", authors=record.authors[:-1])


def _garble_authors(record: Citation, random: Random) -> Citation:
    names = record.authors
    forms = (
        names[:1],
        names[:3],
        tuple(random.sample(names, len(names))),
        tuple(Name(name.given[:1], name.family) for name in names),
        tuple(Name(name.family, name.given) for name in names),
        tuple(Name(name.given, _typo(name.family, random)) if random.random() < 0.4 else name for name in names),
        (Name.parse(" ".join(map(str, names))),),
    )
    return replace(record, authors=random.choice(forms))


def _abbreviate_venue(record: Citation, random: Random) -> Citation:
    parts = [word for word in (record.venue or "").split() if word.lower() not in COMMON_WORDS]
    forms = (
        " ".join(word[: random.randint(3, 6)] for word in parts),
        "".join(word[0] for word in parts if word.isalpha() and not word.lower().startswith("proc")),
        " ".join(parts[: random.randint(2, 5)]),
        f"{record.venue or ''}, {random.randint(1, 60)}, {random.choice(('Springer', 'New York', 'June', 'Press'))}",
    )
    return replace(record, venue=random.choice(forms))


_SLIPS: tuple[tuple[float, Change], ...] = (
    (0.15, _misspell_title),
    (0.08, _shorten_title),
    (0.08, _drop_small_word),
    (0.08, _leak_into_title),
    (0.03, _leak_author),
    (0.3, _garble_authors),
    (0.4, _abbreviate_venue),
    (0.04, lambda record, random: replace(record, year=record.year and record.year + random.choice((-1, 1)))),
    (0.03, lambda record, random: replace(record, pages=record.pages and str(random.randint(1, 500)))),
    (0.04, lambda record, _: replace(record, authors=())),
    (0.15, lambda record, _: replace(record, year=None)),
    (0.2, lambda record, _: replace(record, venue=None, pages=None)),
    (0.4, lambda record, _: replace(record, pages=None)),
)


def miscited(record: Citation, random: Random) -> Citation:
    for chance, slip in _SLIPS:
        if random.random() < chance:
            record = slip(record, random)
    return record


def lookalike(record: Citation, others: Sequence[Citation], random: Random) -> Citation:
    """Another work: a namesake by other people, a later version, or the same people's paper on a related subject."""
    other, kind = random.choice(others), random.random()
    elsewhere = replace(record, venue=other.venue, pages=other.pages)
    later = replace(elsewhere, year=record.year and record.year + random.choice((0, 1, 1, 1, 2, 2, 3, 5)))
    if kind < 0.2 and record.authors and other.authors:
        return replace(later, authors=other.authors)
    if kind < 0.4 and record.year and record.venue and other.venue:
        return later
    sibling = random.choice((later, elsewhere, replace(record, pages=other.pages)))
    return replace(sibling, title=_on_another_subject(record.title, other.title, random))


def _on_another_subject(title: str, source: str, random: Random) -> str:
    parts = title.split()
    places = [at for at, word in enumerate(parts) if len(word) > 3 and word.lower() not in COMMON_WORDS]
    new = [word for word in source.split() if len(word) > 3 and word.lower() not in COMMON_WORDS | {*parts}]
    if not (places and new):
        return source
    at, size = random.choice(places), random.choice((1, 1, 2, 3))
    return " ".join(parts[:at] + new[-size:] + parts[at + random.randint(1, size) :])
