"""Decide what answers a query and in which order: by its words, by its meaning, or by both."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from pase_crawler.errors import InputError
from pase_crawler.library.claims import EDIT
from pase_crawler.library.model import Record, Row, SearchQuery
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.semantic.neighbours import near_text
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.formulae import other_spellings
from pase_crawler.library.storage.keys import works_with
from pase_crawler.library.storage.ranking import ParsedQuery, count_undated, ranked
from pase_crawler.model.identifiers import identifier_keys, parse_arxiv_id, parse_doi
from pase_crawler.model.similarity import squash
from pase_crawler.model.symbols import symbol_names

DEPTH = 100
"""A search by meaning has no last match, so it takes this many of each ranking."""
_LATEX_COMMAND = re.compile(r"\\[A-Za-z]+")
_LATEX_ALIASES = {"ne": "neq", "le": "leq", "ge": "geq"}
_ENOUGH_FOR_A_SENTENCE = 10
_WORKS_FOR_AN_IDENTIFIER = 8


@dataclass(frozen=True)
class Matches:
    rows: list[Row]
    """Each has a `work` and its `score`. Within parts, `item` is the part."""
    total: int
    parsed: ParsedQuery
    terms: Terms
    """The terms to highlight. In a search by meaning, `parsed` has only the filters."""
    has_all_words: bool = True
    is_by_meaning: bool = False
    with_all_words: int = 0


def terms_of(database: Database, query: SearchQuery) -> Terms:
    typed = _with_symbols_named(query.text) if query.within == "equations" else query.text
    return Terms.parse(typed, partial(other_spellings, database))


def _with_symbols_named(typed: str) -> str:
    """The index has the name of each symbol of an equation, and not the symbols, which it takes for punctuation."""
    typed = _LATEX_COMMAND.sub(lambda command: _symbol_of(command[0]) or " ", typed)
    return "".join(f" {names[0]} " if (names := symbol_names(sign)) else sign for sign in typed)


def _symbol_of(command: str) -> str:
    r"""A command that is not one symbol, such as \frac, stands for nothing. \log stands for its word."""
    from pylatexenc.latex2text import get_default_latex_context_db

    known = get_default_latex_context_db().get_macro_spec(_LATEX_ALIASES.get(command[1:], command[1:]))
    symbol = known and known.simplify_repl
    return symbol if isinstance(symbol, str) and "%" not in symbol else ""


def matches(database: Database, query: SearchQuery, limit: int | None, offset: int = 0) -> Matches:
    """One page of the ranked matches. A query without words, or with an identifier, is always a keyword search."""
    terms = terms_of(database, query)
    if query.mode == "keyword" or not terms.wanted or _identifier_keys(query.text):
        return _by_words(database, ParsedQuery(query, terms), limit, offset)
    if query.within:
        raise InputError(f"A search within {query.within} goes by keywords; leave out the mode.")
    parsed, depth = ParsedQuery(query, terms), max(DEPTH, limit or 0)
    text = " ".join(choices[0].text for choices in terms.wanted) if terms.unwanted else query.text
    filters = replace(parsed, terms=Terms([], terms.unwanted))
    scores = near_text(database, text, filters, depth)
    if query.mode == "hybrid":
        scores = fused(scores, scores_of(_by_words(database, parsed, depth).rows))
    rows: list[Row] = [{"work": work, "score": score} for work, score in scores.items()]
    return Matches(rows[offset:][:limit], len(rows), filters, terms, has_all_words=False, is_by_meaning=True)


def with_all_words(database: Database, parsed: ParsedQuery, limit: int | None, offset: int = 0) -> Matches:
    if named := identified(database, typed := parsed.query.text):
        parsed = ParsedQuery(parsed.query, Terms([], []), named)
    elif typed.strip() and not (parsed.terms.wanted or parsed.terms.unwanted):
        parsed = replace(parsed, among=[])
    return _page(database, parsed, limit, offset)


def _by_words(database: Database, parsed: ParsedQuery, limit: int | None, offset: int = 0) -> Matches:
    strict = with_all_words(database, parsed, limit, offset)
    if not (loose := parsed.terms.loosened()) or _identifier_keys(parsed.query.text) or _is_enough(database, strict):
        return strict
    wider = _page(database, replace(parsed, terms=loose), limit, offset)
    return replace(wider, has_all_words=False, with_all_words=strict.total)


def _is_enough(database: Database, strict: Matches) -> bool:
    """Whether the matches with all the words are answer enough.

    A long text may have every word of a sentence by chance, and must not hide the papers that are about it.
    """
    parsed = strict.parsed
    if not strict.total:
        return bool(count_undated(database, parsed))
    if not parsed.terms.is_sentence or strict.total >= _ENOUGH_FOR_A_SENTENCE:
        return True
    found = records.works(database, (row["work"] for row in ranked(database, parsed, None)))
    return any(squash(parsed.query.text) in squash(work.title or "") for work in found)


def _page(database: Database, parsed: ParsedQuery, limit: int | None, offset: int) -> Matches:
    rows = ranked(database, parsed, limit, offset)
    first = rows or (ranked(database, parsed, 1) if offset else [])
    return Matches(rows, first[0]["total"] if first else 0, parsed, parsed.terms)


def scores_of(rows: list[Row]) -> dict[int, float]:
    """Each work's score. A paper whose title is the query comes first whatever its score, so it gets the best."""
    best = max((row["score"] for row in rows), default=0)
    return {row["work"]: row["score"] if at else best for at, row in enumerate(rows)}


def fused(*rankings: Mapping[int, float]) -> dict[int, float]:
    """The sum of each ranking's scores, scaled from 0 to 1. Unlike ranks, these show how clear a lead is."""
    sums = defaultdict[int, float](float)
    for scores in filter(None, rankings):
        # A ranking that was not cut off lists only true matches, and its last is still better than none.
        lowest, highest = min(scores.values()) if len(scores) >= DEPTH else 0, max(scores.values())
        for work, score in scores.items():
            sums[work] += (score - lowest) / (highest - lowest) if highest > lowest else 1
    return dict(sorted(sums.items(), key=lambda pair: -pair[1]))


def _identifier_keys(typed: str) -> set[str]:
    return identifier_keys(parse_doi(typed), parse_arxiv_id(typed))


def identified(database: Database, typed: str) -> list[int]:
    """The works with this DOI or arXiv id. A key outlasts a correction, so a claim must still give it."""
    keys = _identifier_keys(typed)
    near = (records.record(database, work) for work in works_with(database, keys, _WORKS_FOR_AN_IDENTIFIER))
    return [each.id for each in near if each and each.kind and keys & _identifiers(each)]


def _identifiers(record: Record) -> set[str]:
    """The identifiers of the work and of its other versions, except where a person has set them."""
    claims = (claim for version in record.versions for claim in version.claims.values())
    unedited = [name for name in ("doi", "arxiv_id") if record.origins.get(name) != EDIT]
    given = [vars(record), *({name: claim.get(name) for name in unedited} for claim in claims)]
    return {key for each in given for key in identifier_keys(each.get("doi"), each.get("arxiv_id"))}
