"""Search the library, and give each hit a snippet and its page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pase_crawler.library.model import COMPANIONS, Hit, Hits, Part, Row, SearchQuery, Work
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.reading.highlighting import Highlighter, Span, page_of, snippet, stemmer
from pase_crawler.library.reading.matching import matches, terms_of, with_all_words
from pase_crawler.library.semantic.neighbours import count_unembedded
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.pages import page_texts, pages_of
from pase_crawler.library.storage.ranking import (
    ParsedQuery,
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
    terms = found.terms if found.has_all_words else _ungrouped(found.terms)
    highlighter = Highlighter(terms, stemmer(database.backend.stemmer))
    make = _hits_in_parts if query.within else _hits_in_documents
    batches = (found.rows[at : at + _HITS_AT_ONCE] for at in range(0, len(found.rows), _HITS_AT_ONCE))
    hits = [hit for batch in batches for hit in make(database, batch, highlighter)]
    unembedded = count_unembedded(database) if found.is_by_meaning else 0
    undated = count_undated(database, found.parsed)
    return Hits(found.total, hits, found.has_all_words, undated, unembedded, found.with_all_words)


def matching_works(database: Database, query: SearchQuery, *, with_missing: bool = False) -> list[int]:
    """The ids of the works that have all the words, or of all the hits of a search by meaning, best first.

    With `with_missing`, an empty query also gives the works that are only cited.
    """
    if query == SearchQuery(mode=query.mode):
        return records.work_ids(database, held_only=not with_missing)
    if query.mode == "keyword":
        found = with_all_words(database, ParsedQuery(query, terms_of(database, query)), None)
    else:
        found = matches(database, query, None)
    return list(dict.fromkeys(row["work"] for row in found.rows))


def _ungrouped(terms: Terms) -> Terms:
    """Each term as a list of its own, so that a snippet shows as many of an OR query's words as it can."""
    return Terms([[term] for choices in terms.wanted for term in choices], [])


def _hits_in_documents(database: Database, rows: list[Row], highlighter: Highlighter) -> Iterator[Hit]:
    works, texts = records.works(database, (row["work"] for row in rows)), defaultdict[int, list[Row]](list)
    for text in texts_of_works(database, [work.id for work in works]):
        texts[text["work"]].append(text)
    chosen = [_best_text(work, texts[work.id], highlighter) for work in works]
    pages = pages_of(database, [text["document"] for text, _, spans in chosen if spans])
    lacking = [work.id for work, (*_, spans) in zip(works, chosen, strict=True) if not highlighter.has_all(spans)]
    companions = texts_of_companions(database, lacking)
    for work, (text, shown, spans) in zip(works, chosen, strict=True):
        best = max(companions[work.id], key=lambda each: _count_terms(highlighter.spans(each["body"])), default=None)
        if best and _count_terms(highlighter.spans(best["body"])) > _count_terms(
            [*spans, *highlighter.spans(text["title"])]
        ):
            yield _hit_in_part(database, best, highlighter)
            continue
        cut, marks = snippet(shown, spans)
        page = page_of(pages[text["document"]], cut, *marks[0]) if marks else None
        yield Hit(
            **vars(work), snippet=cut, marks=marks, page=page, version=(text["location"] and text["document"]) or None
        )


def _best_text(work: Work, versions: list[Row], highlighter: Highlighter) -> tuple[Row, str, list[Span]]:
    """The version and the text that have most of the words. The main version and its abstract win a tie."""
    versions = sorted(versions, key=lambda text: (text["document"] != work.document, not text["location"]))
    best: tuple[Row, str, list[Span]] = versions[0], versions[0]["abstract"] or versions[0]["body"], []
    for text in versions:
        for shown in (text["abstract"], text["body"]):
            spans = highlighter.spans(shown)
            if _count_terms(spans) > _count_terms(best[2]):
                best = text, shown, spans
            if highlighter.has_all(best[2]):
                return best
    return best


def _count_terms(spans: list[Span]) -> int:
    return len({span.group for span in spans})


def _hits_in_parts(database: Database, rows: list[Row], highlighter: Highlighter) -> Iterator[Hit]:
    texts = texts_of_parts(database, [row["item"] for row in rows])
    return (_hit_in_part(database, texts[row["item"]], highlighter) for row in rows)


def _hit_in_part(database: Database, text: Row, highlighter: Highlighter) -> Hit:
    held = records.document(database, text["document"])
    assert held
    (version, work), part = held, Part.from_row(text)
    choices = [(shown, highlighter.spans(shown)) for shown in (text["caption"], text["body"]) if shown]
    cut, marks = snippet(*max(choices, key=lambda choice: bool(choice[1]), default=("", [])))
    if not (page := part.page):
        is_companion = part.kind in COMPANIONS
        pages = from_index(text["body"]).split(PAGE_BREAK) if is_companion else page_texts(database, version.id)
        page = page_of(pages, cut, *next(iter(marks), (0, 40)))
    part = part.without_content() if version.is_withheld else part
    part = replace(part, file=None) if database.is_open_only else part
    return Hit(**vars(work), snippet=cut, marks=marks, part=part, page=page, version=version.id)
