"""Ranked search in the full text, or within tables, figures, algorithms and acknowledgements."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pase_crawler.library.claims import EDIT
from pase_crawler.library.model import Expert, Hit, Hits, Part, Person, Record, Row, SearchQuery, Work
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.reading.spotting import Spot, Spotter, page_of, snippet, stemmer, uninflected
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import works_with
from pase_crawler.library.storage.pages import pages_of
from pase_crawler.library.storage.persons import authors_of
from pase_crawler.library.storage.ranking import Sought, count_undated, ranked, texts_of_parts, texts_of_works
from pase_crawler.model.identifiers import identifier_keys, parse_arxiv_id, parse_doi

_WORKS_FOR_EXPERTS = 200
_CHARACTERS_FOR_A_WORD_OF_A_TOPIC = 30
_HITS_AT_ONCE = 100
_WORKS_FOR_AN_IDENTIFIER = 8


class _Matches(NamedTuple):
    rows: list[Row]
    sought: Sought
    has_all_words: bool = True


def search(database: Database, query: SearchQuery, limit: int = 20, offset: int = 0) -> Hits:
    """Without words, the newest additions. If nothing has all the words, what has some of them."""
    rows, sought, has_all_words = _matches(database, query, limit, offset)
    first = rows or (ranked(database, sought, 1) if offset else [])
    spotter = Spotter(_each_apart(sought.terms, has_all_words), stemmer(database.backend.stemmer))
    make = _hits_in_parts if query.within else _hits_in_documents
    batches = (rows[at : at + _HITS_AT_ONCE] for at in range(0, len(rows), _HITS_AT_ONCE))
    hits = [hit for batch in batches for hit in make(database, batch, spotter)]
    return Hits(first[0]["total"] if first else 0, hits, has_all_words, count_undated(database, sought))


def matching_works(database: Database, query: SearchQuery, *, with_missing: bool = False) -> list[int]:
    """The ids of those with all the words, best first. `with_missing` adds the only cited ones to an empty query."""
    if query == SearchQuery():
        return records.work_ids(database, held_only=not with_missing)
    found = _matches(database, query, None)
    return list(dict.fromkeys(row["work"] for row in found.rows)) if found.has_all_words else []


def experts(database: Database, topic: str, limit: int = 20) -> list[Expert]:
    """Each of a person's papers on the topic counts by its relevance, and more if it is cited."""
    terms = Terms.parse(topic)
    rows = ranked(database, Sought(SearchQuery(topic), terms), _WORKS_FOR_EXPERTS) if terms.wanted else []
    spotter, relevance = Spotter(terms, uninflected), {row["work"]: row["score"] for row in rows}
    on_topic = {text["work"] for text in texts_of_works(database, relevance) if _is_about(spotter, text)}
    best, authors = max((relevance[work] for work in on_topic), default=0), authors_of(database, on_topic)
    scores, papers = defaultdict[Person, float](float), defaultdict[Person, list[Work]](list)
    for work in records.works(database, (work for work in relevance if work in on_topic)):
        for person in dict.fromkeys(authors[work.id]):
            scores[person] += (relevance[work.id] / best if best else 1) ** 2 * (1 + math.log1p(work.cited_by))
            papers[person].append(work)
    leading = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    return [Expert(person, round(scores[person], 3), papers[person]) for person in leading]


def _is_about(spotter: Spotter, text: Row) -> bool:
    """The topic's own words are all in the title and abstract, or side by side in the text."""
    is_in_front = spotter.has_all(spotter.spots(f"{text['title']}\n{text['abstract']}"))
    return is_in_front or spotter.has_all_together(text["body"], _CHARACTERS_FOR_A_WORD_OF_A_TOPIC)


def _matches(database: Database, query: SearchQuery, limit: int | None, offset: int = 0) -> _Matches:
    terms = Terms.parse(query.text)
    if named := identified(database, query.text):
        sought = Sought(query, Terms([], []), named)
    else:
        sought = Sought(query, terms, [] if query.text.strip() and not (terms.wanted or terms.unwanted) else None)
    rows = ranked(database, sought, limit, offset)
    if rows or not (loose := sought.terms.loosened()) or _identifier_keys(query.text):
        return _Matches(rows, sought)
    if (offset and ranked(database, sought, 1)) or count_undated(database, sought):
        return _Matches(rows, sought)
    sought = replace(sought, terms=loose)
    return _Matches(ranked(database, sought, limit, offset), sought, has_all_words=False)


def _identifier_keys(typed: str) -> set[str]:
    return identifier_keys(parse_doi(typed), parse_arxiv_id(typed))


def identified(database: Database, typed: str) -> list[int]:
    """The works with this DOI or arXiv id. A key outlasts a correction, so a claim must still give it."""
    keys = _identifier_keys(typed)
    near = (records.record(database, work) for work in works_with(database, keys, _WORKS_FOR_AN_IDENTIFIER))
    return [each.id for each in near if each and each.kind and keys & _identifiers(each)]


def _identifiers(record: Record) -> set[str]:
    """With those of its other versions, unless a person has set them."""
    claims = (claim for version in record.versions for claim in version.claims.values())
    open_ones = [name for name in ("doi", "arxiv_id") if record.origins.get(name) != EDIT]
    given = [vars(record), *({name: claim.get(name) for name in open_ones} for claim in claims)]
    return {key for each in given for key in identifier_keys(each.get("doi"), each.get("arxiv_id"))}


def _each_apart(terms: Terms, has_all_words: bool) -> Terms:
    """A snippet should show as many of a loose query's words as it can."""
    return terms if has_all_words else Terms([[term] for term in terms.wanted[0]], [])


def _hits_in_documents(database: Database, rows: list[Row], spotter: Spotter) -> Iterator[Hit]:
    works, texts = records.works(database, (row["work"] for row in rows)), defaultdict[int, list[Row]](list)
    for text in texts_of_works(database, [work.id for work in works]):
        texts[text["work"]].append(text)
    chosen = [_best_text(work, texts[work.id], spotter) for work in works]
    pages = pages_of(database, [text["document"] for text, _, spots in chosen if spots])
    for work, (text, shown, spots) in zip(works, chosen, strict=True):
        cut, marks = snippet(shown, spots)
        page = page_of(pages[text["document"]], cut, *marks[0]) if marks else None
        yield Hit(
            **vars(work), snippet=cut, marks=marks, page=page, version=(text["location"] and text["document"]) or None
        )


def _best_text(work: Work, versions: list[Row], spotter: Spotter) -> tuple[Row, str, list[Spot]]:
    """The main version, unless another has more of the words. Its abstract, unless its text has more of them."""
    versions = sorted(versions, key=lambda text: (text["document"] != work.document, not text["location"]))
    best: tuple[Row, str, list[Spot]] = versions[0], versions[0]["abstract"] or versions[0]["body"], []
    for text in versions:
        for shown in (text["abstract"], text["body"]):
            spots = spotter.spots(shown)
            if len({spot.choice for spot in spots}) > len({spot.choice for spot in best[2]}):
                best = text, shown, spots
            if spotter.has_all(best[2]):
                return best
    return best


def _hits_in_parts(database: Database, rows: list[Row], spotter: Spotter) -> Iterator[Hit]:
    texts = texts_of_parts(database, [row["item"] for row in rows])
    for row in rows:
        text = texts[row["item"]]
        held = records.document(database, text["document"])
        assert held
        (version, work), part = held, Part.from_row(text)
        choices = [(shown, spotter.spots(shown)) for shown in (text["caption"], text["body"]) if shown]
        cut, marks = snippet(*max(choices, key=lambda choice: bool(choice[1]), default=("", [])))
        page = part.page or page_of(pages_of(database, [version.id])[version.id], cut, *next(iter(marks), (0, 40)))
        part = part.without_content() if version.is_withheld else part
        yield Hit(**vars(work), snippet=cut, marks=marks, part=part, page=page, version=version.id)
