"""Search the library, and give each hit a snippet and its page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pase_crawler.library.model import COMPANIONS, Hit, Hits, Part, Row, SearchQuery, Work
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.reading.matching import matches, terms_of, with_all_words
from pase_crawler.library.reading.spotting import Spot, Spotter, page_of, snippet, stemmer
from pase_crawler.library.semantic.neighbours import count_unembedded
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.pages import page_texts, pages_of
from pase_crawler.library.storage.ranking import (
    Sought,
    count_undated,
    texts_of_companions,
    texts_of_parts,
    texts_of_works,
)
from pase_crawler.library.text import PAGE_BREAK, from_index

_HITS_AT_ONCE = 100


def search(database: Database, query: SearchQuery, limit: int = 20, offset: int = 0) -> Hits:
    """The hits for a query.

    Without words they are the newest papers, and if none has all the words, those with some.
    """
    found = matches(database, query, limit, offset)
    terms = found.terms if found.has_all_words else _each_apart(found.terms)
    spotter = Spotter(terms, stemmer(database.backend.stemmer))
    make = _hits_in_parts if query.within else _hits_in_documents
    batches = (found.rows[at : at + _HITS_AT_ONCE] for at in range(0, len(found.rows), _HITS_AT_ONCE))
    hits = [hit for batch in batches for hit in make(database, batch, spotter)]
    unembedded = count_unembedded(database) if found.is_by_meaning else 0
    undated = count_undated(database, found.sought)
    return Hits(found.total, hits, found.has_all_words, undated, unembedded, found.with_all_words)


def matching_works(database: Database, query: SearchQuery, *, with_missing: bool = False) -> list[int]:
    """The ids of those with all the words, or of all the hits of a search by meaning, best first.

    `with_missing` adds the only cited ones to an empty query.
    """
    if query == SearchQuery(mode=query.mode):
        return records.work_ids(database, held_only=not with_missing)
    if query.mode == "keyword":
        found = with_all_words(database, Sought(query, terms_of(database, query)), None)
    else:
        found = matches(database, query, None)
    return list(dict.fromkeys(row["work"] for row in found.rows))


def _each_apart(terms: Terms) -> Terms:
    """A snippet should show as many of a loose query's words as it can."""
    return Terms([[term] for choices in terms.wanted for term in choices], [])


def _hits_in_documents(database: Database, rows: list[Row], spotter: Spotter) -> Iterator[Hit]:
    works, texts = records.works(database, (row["work"] for row in rows)), defaultdict[int, list[Row]](list)
    for text in texts_of_works(database, [work.id for work in works]):
        texts[text["work"]].append(text)
    chosen = [_best_text(work, texts[work.id], spotter) for work in works]
    pages = pages_of(database, [text["document"] for text, _, spots in chosen if spots])
    lacking = [work.id for work, (*_, spots) in zip(works, chosen, strict=True) if not spotter.has_all(spots)]
    companions = texts_of_companions(database, lacking)
    for work, (text, shown, spots) in zip(works, chosen, strict=True):
        best = max(companions[work.id], key=lambda each: _answered(spotter.spots(each["body"])), default=None)
        if best and _answered(spotter.spots(best["body"])) > _answered([*spots, *spotter.spots(text["title"])]):
            yield _hit_in_part(database, best, spotter)
            continue
        cut, marks = snippet(shown, spots)
        page = page_of(pages[text["document"]], cut, *marks[0]) if marks else None
        yield Hit(
            **vars(work), snippet=cut, marks=marks, page=page, version=(text["location"] and text["document"]) or None
        )


def _best_text(work: Work, versions: list[Row], spotter: Spotter) -> tuple[Row, str, list[Spot]]:
    """The version and the text that have most of the words. The main version and its abstract win a tie."""
    versions = sorted(versions, key=lambda text: (text["document"] != work.document, not text["location"]))
    best: tuple[Row, str, list[Spot]] = versions[0], versions[0]["abstract"] or versions[0]["body"], []
    for text in versions:
        for shown in (text["abstract"], text["body"]):
            spots = spotter.spots(shown)
            if _answered(spots) > _answered(best[2]):
                best = text, shown, spots
            if spotter.has_all(best[2]):
                return best
    return best


def _answered(spots: list[Spot]) -> int:
    return len({spot.choice for spot in spots})


def _hits_in_parts(database: Database, rows: list[Row], spotter: Spotter) -> Iterator[Hit]:
    texts = texts_of_parts(database, [row["item"] for row in rows])
    return (_hit_in_part(database, texts[row["item"]], spotter) for row in rows)


def _hit_in_part(database: Database, text: Row, spotter: Spotter) -> Hit:
    held = records.document(database, text["document"])
    assert held
    (version, work), part = held, Part.from_row(text)
    choices = [(shown, spotter.spots(shown)) for shown in (text["caption"], text["body"]) if shown]
    cut, marks = snippet(*max(choices, key=lambda choice: bool(choice[1]), default=("", [])))
    if not (page := part.page):
        is_companion = part.kind in COMPANIONS
        pages = from_index(text["body"]).split(PAGE_BREAK) if is_companion else page_texts(database, version.id)
        page = page_of(pages, cut, *next(iter(marks), (0, 40)))
    part = part.without_content() if version.is_withheld else part
    part = replace(part, file=None) if database.is_open_only else part
    return Hit(**vars(work), snippet=cut, marks=marks, part=part, page=page, version=version.id)
