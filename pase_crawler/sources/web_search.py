"""What web search engines share: the queries that they are asked, and the form of their hits."""

from collections.abc import Iterable, Iterator
from typing import Any

from pase_crawler.model.citation import Citation
from pase_crawler.model.questions import Hit
from pase_crawler.sources.fields import plain, read_each


def web_queries(citation: Citation) -> Iterator[tuple[str, bool]]:
    """Each query from the narrowest to the widest, and whether its hits must hold the title."""
    title = plain(citation.title)
    if not title:
        if citation.doi:
            yield f'"{plain(citation.doi)}"', True
        return
    authors = [plain(str(name)) for name in citation.authors]
    yield f'"{title}"', True
    yield f"{title} {authors[0]}" if authors else title, False
    # The last author often leads the group that keeps the list.
    for author in dict.fromkeys(authors[:1] + authors[-1:]):
        yield f"{author} home page publications", False


def read_hits(results: Iterable[Any], url_key: str, snippet_key: str) -> list[Hit]:
    return read_each(results, lambda one: Hit(one[url_key], one.get("title") or "", one.get(snippet_key) or ""))
