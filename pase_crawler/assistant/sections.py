"""A paper as sections that can be asked for by name."""

from dataclasses import replace

from pase_crawler.errors import InputError
from pase_crawler.library.reading.full_text import FullText, Section
from pase_crawler.model.similarity import squash


def sections_of(paper: FullText) -> list[Section]:
    """The abstract, the acknowledgements and each table, figure and algorithm are sections too."""
    body = [section if section.heading else replace(section, title="Text") for section in paper.sections]
    floats = [
        Section(
            None, part.labelled_caption, part.page, ["\t".join(row) for row in part.cells or ()] or [part.text or ""]
        )
        for part in paper.floats
    ]
    thanks = _if_any("Acknowledgements", paper.acknowledgements)
    return [*_if_any("Abstract", paper.record.abstract), *body, *thanks, *floats]


def _if_any(title: str, text: str | None) -> list[Section]:
    return [Section(None, title, None, [text])] if text else []


def chosen(sections: list[Section], name: str) -> list[Section]:
    """The sections with this number or heading, or else with these words in the heading, and their subsections."""
    if not name.strip():
        return sections
    number, words = _number(name), squash(name)
    named = [each for each in sections if number == _number(each.number or "")]
    # "2" must not give "Table 2", or "2.1" section 21.
    if not named and any(map(str.isalpha, words)):
        named = [each for each in sections if words in map(squash, _names(each))]
        named = named or [each for each in sections if words in squash(each.heading)]
    if not named:
        raise InputError(f"The paper has no section {name[:100]!r}. get_paper lists its sections.")
    parents = tuple(f"{_number(each.number)}." for each in named if each.number)
    return [each for each in sections if each in named or _number(each.number or "").startswith(parents)]


def _number(text: str) -> str:
    return text.strip().rstrip(".").casefold()


def _names(section: Section) -> tuple[str, ...]:
    return section.heading, section.title or "", section.heading.partition(":")[0]
