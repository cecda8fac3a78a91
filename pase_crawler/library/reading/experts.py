"""The authors who have written most, and best, on a topic."""

import math
from collections import defaultdict
from contextlib import suppress

from pase_crawler.library.model import Expert, Mode, Person, Row, SearchQuery, Work
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.reading.highlighting import Highlighter, uninflected
from pase_crawler.library.reading.matching import fused, matches, scores_of, terms_of
from pase_crawler.library.semantic import UnavailableError
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.persons import authors_of
from pase_crawler.library.storage.ranking import texts_of_works

_WORKS = 200
_CHARACTERS_FOR_A_WORD_OF_A_TOPIC = 30
_LEAST_COSINE, _LEAST_SHARE_OF_THE_BEST = 0.4, 0.7


def experts(database: Database, topic: str, limit: int = 20, mode: Mode | None = None) -> list[Expert]:
    """Each of a person's papers on the topic counts by its relevance, and more if it is cited.

    Without a `mode`, it is hybrid if the library can be searched by meaning.
    """
    relevance = _relevance(database, topic, mode)
    best, authors = max(relevance.values(), default=0), authors_of(database, relevance)
    scores, papers = defaultdict[Person, float](float), defaultdict[Person, list[Work]](list)
    for work in records.works(database, relevance):
        for person in dict.fromkeys(authors[work.id]):
            scores[person] += (relevance[work.id] / best if best else 1) ** 2 * (1 + math.log1p(work.cited_by))
            papers[person].append(work)
    leading = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    return [Expert(person, round(scores[person], 3), papers[person]) for person in leading]


def _relevance(database: Database, topic: str, mode: Mode | None) -> dict[int, float]:
    if not (terms := terms_of(database, SearchQuery(topic))).wanted:
        return {}
    by_words = {} if mode == "semantic" else _by_words(database, topic, terms)
    if mode != "keyword":
        with suppress(*(() if mode else (UnavailableError,))):
            return fused(by_words, _by_meaning(database, topic))
    return by_words


def _by_words(database: Database, topic: str, terms: Terms) -> dict[int, float]:
    """The scores of the papers on the topic. For a sentence these are the best matches, whatever words they lack."""
    found = matches(database, SearchQuery(topic), _WORKS)
    scores = scores_of(found.rows)
    if terms.is_sentence:
        return _near_the_best(scores)
    highlighter, texts = (
        Highlighter(terms, uninflected),
        texts_of_works(database, scores if found.has_all_words else []),
    )
    on_topic = {text["work"] for text in texts if _is_about(highlighter, text)}
    return {work: score for work, score in scores.items() if work in on_topic}


def _by_meaning(database: Database, topic: str) -> dict[int, float]:
    """The cosines of the papers that are near enough. Some paper is always the nearest, even to nonsense."""
    cosines = scores_of(matches(database, SearchQuery(topic, mode="semantic"), _WORKS).rows)
    return {work: cosine for work, cosine in _near_the_best(cosines).items() if cosine >= _LEAST_COSINE}


def _near_the_best(scores: dict[int, float]) -> dict[int, float]:
    least = _LEAST_SHARE_OF_THE_BEST * max(scores.values(), default=0)
    return {work: score for work, score in scores.items() if score >= least}


def _is_about(highlighter: Highlighter, text: Row) -> bool:
    """The topic's own words are all in the title and abstract, or side by side in the text."""
    is_in_front = highlighter.has_all(highlighter.spans(f"{text['title']}\n{text['abstract']}"))
    return is_in_front or highlighter.has_all_together(text["body"], _CHARACTERS_FOR_A_WORD_OF_A_TOPIC)
