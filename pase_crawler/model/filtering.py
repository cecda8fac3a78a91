"""Pick citations by a few typed words."""

from collections.abc import Callable

from pase_crawler.model.citation import Citation
from pase_crawler.model.similarity import squash

_MOST_WORDS = 40


def has_words(text: str) -> Callable[[Citation], bool]:
    """A test that each word is in the title, a name, the venue, the year or an id, ignoring case and accents."""
    wanted = wanted_words(text)

    def fits(one: Citation) -> bool:
        letters = letters_of(one)
        return all(word in letters for word in wanted)

    return fits if wanted else lambda _: True


def wanted_words(text: str) -> list[str]:
    return list(filter(None, dict.fromkeys(map(squash, text.split()))))[:_MOST_WORDS]


def letters_of(one: Citation) -> str:
    fields = (one.title, *one.authors, one.venue, one.year, one.doi, one.arxiv_id, one.pmid)
    return " ".join(squash(str(field)) for field in fields if field)
