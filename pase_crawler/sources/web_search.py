"""The queries that every web search engine is asked."""

from collections.abc import Iterator

from pase_crawler.citations.model import Citation
from pase_crawler.sources.fields import plain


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
