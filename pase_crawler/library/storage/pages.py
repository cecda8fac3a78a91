"""Each page's whole text, for reading and for telling where a match is. The first release stored none."""

from collections.abc import Iterable

from pase_crawler.library.storage.database import Database
from pase_crawler.library.text import for_index, from_index

# Characters before and after a match. One side may be on another page, or beyond a footnote.
_CONTEXTS = ((60, 60), (0, 40), (40, 0), (0, 12), (12, 0), (0, 0))


def add_pages(database: Database, document: int, texts: Iterable[str]) -> None:
    """They are normalised as the index's text is, so that a snippet can be found in them."""
    rows = ((document, number, from_index(for_index(text))) for number, text in enumerate(texts, 1))
    database.executemany("INSERT INTO pages VALUES (?, ?, ?)", rows)


def page_texts(database: Database, document: int) -> list[str]:
    query = "SELECT text FROM pages WHERE document = ? ORDER BY number"
    return [text for (text,) in database.execute(query, (document,))]


def page_of(database: Database, document: int, snippet: str, start: int, end: int) -> int | None:
    """The first page that has this stretch of the snippet, with as much as can be of the words around it."""
    query = """SELECT number FROM pages WHERE document = ? AND instr(replace(text, char(10), ' '), ?)
        ORDER BY number LIMIT 1"""
    stretches = [snippet[max(start - before, 0) : end + after].strip("… ") for before, after in _CONTEXTS]
    longest_first = sorted(dict.fromkeys(stretches), key=len, reverse=True)
    return next((number for text in longest_first for (number,) in database.execute(query, (document, text))), None)
