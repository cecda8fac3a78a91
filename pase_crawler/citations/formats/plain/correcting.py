"""Write corrections into a typed list of references, and keep its wording."""

import re
from collections.abc import Sequence

from pase_crawler.citations.formats.common.corrections import new_values
from pase_crawler.citations.formats.common.entries import one_line
from pase_crawler.citations.formats.common.text_file import Edit, TextFile
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import doi_url

Placed = tuple[Citation | BadRecord, range]
"""A record, and the numbers of its lines. It has none if it cannot be edited."""
_LINK = re.compile(r"https?://\S+|\b10\.\d{4,9}/\S+")


def can_be_corrected(placed: Sequence[Placed]) -> bool:
    numbers = [number for _, lines in placed for number in lines]
    return all(lines for _, lines in placed) and len(set(numbers)) == len(numbers)


def corrected_list(source: TextFile, placed: Sequence[Placed], corrections: Sequence[Citation | None]) -> bytes:
    starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", source.text)), len(source.text)]
    edits = []
    for (record, lines), correction in zip(placed, corrections, strict=True):
        if correction:
            start = starts[lines[0] - 1]
            text = source.text[start : starts[lines[-1]]].rstrip()
            old = record if isinstance(record, Citation) else None
            edits.append(Edit(start, start + len(text), _corrected(text, old, correction)))
    return source.edited(edits)


def _corrected(text: str, old: Citation | None, correction: Citation) -> str:
    """A value is replaced where it stands just once. Otherwise, and for the authors, a note gives the new one."""
    values, notes = new_values(correction), []
    doi = values.pop("doi", None)
    if correction.authors:
        notes.append(f"authors {one_line(', '.join(map(str, correction.authors)))}")
    for name, value in values.items() if old else ():
        without_links = _LINK.sub(lambda link: "\0" * len(link[0]), text)
        found = list(_as_typed(str(getattr(old, name) or "")).finditer(without_links))
        if len(found) == 1:
            text = text[: found[0].start()] + value + text[found[0].end() :]
        else:
            notes.append(f"{name} {value}")
    if doi and old and old.doi:
        text, count = re.subn(re.escape(old.doi), lambda _: doi, text, flags=re.IGNORECASE)
        notes += [] if count else [f"DOI {doi}"]
    elif doi:
        text += f" {doi_url(doi)}"
    return f"{text} [The index has: {'; '.join(notes)}]" if notes else text


def _as_typed(value: str) -> re.Pattern[str]:
    """A pattern that finds the value, whatever dashes or line breaks it was typed with."""
    words = r"\W{1,20}".join(re.findall(r"\w+", value))
    return re.compile(rf"(?<!\w){words}(?!\w)" if words else "(?!)")
