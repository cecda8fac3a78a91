"""A reference as one of a list: its authors may be those of the one before, and it becomes a record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pase_crawler.model.citation import MAX_TITLE_LENGTH, TITLE_TOO_LONG, BadRecord, Citation
from pase_crawler.model.identifiers import parse_arxiv_id
from pase_crawler.model.similarity import squash
from pase_crawler.model.urls import web_url
from pase_crawler.references.parser import ParsedReference, parse_reference
from pase_crawler.references.wording import SAME_AUTHORS

# The model knows nothing of a list that starts without authors, so it is shown a name in their place.
_STAND_IN = "Smith, J."
_NO_TITLE = re.compile(
    r"(?i)arxiv(?:eprints?|preprint)?\d*|preprint|(?:phd|masters?)thesis|ibid|inpress|unpublished|(?:private|personal)comm.*|"
)


def parse_after(text: str, last: ParsedReference) -> ParsedReference:
    """A dash at the start, or a word such as "Idem" or "Dies.", stands for the authors of `last`."""
    dash = SAME_AUTHORS.match(text)
    if not dash:
        return parse_reference(text)
    reference = parse_reference(_STAND_IN + re.sub(r"^\s*\.", "", text[dash.end() :]))
    return replace(reference, text=text, authors=(*(last.authors or last.editors), *reference.authors[1:]))


def parse_lines(lines: Sequence[str]) -> Iterator[ParsedReference]:
    """With spans that point into each line. If the first line has a dash too, the dashes are bullets."""
    last = ParsedReference("")
    for line in lines:
        reference = parse_reference(line)
        if SAME_AUTHORS.match(line) and not SAME_AUTHORS.match(lines[0]):
            reference = replace(parse_after(line, last), spans=reference.spans)
        yield (last := reference)


def id_of(label: str | None) -> str:
    """The number or key that a label prints: "12" for "[12]". A bullet or "[Example et al., 2001]" gives none."""
    key = (label or "").strip("[]().: ")
    return key if re.fullmatch(r"\w[\w+:-]{0,40}", key) else ""


def as_record(reference: ParsedReference, key: str, line: int) -> Citation | BadRecord:
    title = "" if _NO_TITLE.fullmatch(squash(reference.title or "")) else reference.title or ""
    url = web_url(reference.url or "")
    linked_arxiv_id = parse_arxiv_id(url or "")
    arxiv_id = reference.arxiv_id or linked_arxiv_id or parse_arxiv_id(reference.doi or "")
    shown = reference.text[:MAX_TITLE_LENGTH]
    if len(title) > MAX_TITLE_LENGTH:
        return BadRecord(key, shown, line, TITLE_TOO_LONG)
    if not (title or reference.doi or arxiv_id or url):
        return BadRecord(key, shown, line, f"the reference {shown[:80]!r} has no title, DOI or arXiv id; add one")
    return Citation(
        id=key,
        title=title,
        authors=reference.authors or reference.editors,
        year=reference.year,
        venue=reference.venue,
        doi=reference.doi,
        arxiv_id=arxiv_id,
        pages=reference.pages,
        urls=(url,) if url and not linked_arxiv_id else (),
        volume=reference.volume,
        issue=reference.issue,
    )
