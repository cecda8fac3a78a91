"""Pick citations by a few typed words."""

from collections.abc import Callable

from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash


def has_words(text: str) -> Callable[[Citation], bool]:
    """Each must be part of the title, a name, the venue, the year or an identifier. Case and accents do not matter."""
    wanted = {squash(word) for word in text.split()}

    def fits(one: Citation) -> bool:
        fields = (one.title, *one.authors, one.venue, one.year, one.doi, one.arxiv_id, one.pmid)
        letters = " ".join(squash(str(field)) for field in fields if field)
        return all(word in letters for word in wanted)

    return fits if wanted else lambda _: True
