"""Read PubMed's "Abstract (text)": a source, a title, the authors, notes and an abstract, and then the ids."""

import re
from collections.abc import Iterator
from itertools import islice

from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields
from pase_crawler.citations.formats.common.people import read_name_list
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.exports.paragraphs import Paragraph, paragraphs_of
from pase_crawler.model.identifiers import find_dois

_NUMBER = re.compile(r"\d{1,6}[.:] ")
# PubMed's short names of journals have no full stops, so a reference, which starts with names, does not match.
_SOURCE = re.compile(rf"(?:{_NUMBER.pattern})?[^.]{{2,200}}\. (?:1[789]|20)\d\d(?:[;.:]| [A-Z][a-z]{{2}})")
_ID = re.compile(r"(DOI|PMCID|PMID): (\S+)")
_NOTE = re.compile(
    r"Author information:|Collaborators:|(?:Comment|Erratum|Update|Retraction|Expression of [Cc]oncern|Republished"
    r"|Corrected and republished) (?:in|on|of|for|from)\b|©|\(c\) |Copyright|Conflict of interest statement:"
    r"|Publisher:|Published by|This article is protected|\[Article in |RETRACTED ARTICLE$"
)


def is_pubmed_text(text: str) -> bool:
    top = list(islice(paragraphs_of(text[:100_000]), 40))
    has_ids = any(_ID.match(one.lines[0]) and "PMID: " in one.text for one in top[2:])
    return has_ids and any(_SOURCE.match(one.text) or one.text.startswith("In: ") for one in top[:4])


def read_pubmed_text(source: TextFile) -> ParsedFile:
    return ParsedFile("PubMed text", [_entry(record) for record in _records(source.text)])


def _records(text: str) -> Iterator[list[Paragraph]]:
    """What follows the ids, such as a statement of interests, is passed over."""
    record: list[Paragraph] = []
    for paragraph in paragraphs_of(text):
        is_numbered = _NUMBER.match(paragraph.lines[0])
        is_source = _SOURCE.match(paragraph.text)
        if record and is_numbered and is_source:
            yield record
            record = []
        if record or is_numbered or is_source or not _NOTE.match(paragraph.text):
            record.append(paragraph)
        if any(line.startswith("PMID: ") for line in paragraph.lines) and _ID.match(paragraph.text):
            yield record
            record = []
    if record and _SOURCE.match(record[0].text):
        yield record


def _entry(record: list[Paragraph]) -> Entry:
    first = next((at for at, one in enumerate(record[:4]) if _SOURCE.match(one.text)), 0)
    texts = [one.text for one in record[first:]]
    texts[0] = texts[0][number.end() :] if (number := _NUMBER.match(texts[0])) else texts[0]
    ids = dict(_ID.findall(texts.pop())) if _ID.match(texts[-1]) else {}
    is_retracted = any(text.startswith(("RETRACTED ARTICLE", "Retraction in")) for text in texts)
    texts = [text for text in texts if not _NOTE.match(text)]
    # A book's chapter starts with its title, and names the book after the authors.
    source = texts.pop(0) if texts and _SOURCE.match(texts[0]) else ""
    title, *rest = texts or [""]
    authors = rest.pop(0) if rest and _are_names(rest[0]) else ""
    book = rest.pop(0) if rest and not source else ""
    return RawFields(
        record[first].line,
        key=ids.get("PMID", ""),
        title=title,
        authors=read_name_list(re.sub(r"\((?:\d+|#)\)|;.*|\.$", "", authors)),
        dates=re.findall(r"; (\d{4})", book),
        source=source,
        abstract=" ".join(rest),
        doi=ids.get("DOI") or "".join(find_dois(source)[:1]),
        pmid=ids.get("PMID", ""),
        links=[ids.get("PMCID", "")],
        types=["retracted"] if is_retracted else [],
        details=Details("chapter" if book else "journal"),
    ).entry()


def _are_names(text: str) -> bool:
    """People have initials, and a group's name is no sentence."""
    return bool(re.match(r"[^.,:]{1,60} [^\Wa-z\d]{1,4}(?: \w{2,3})?[(,.;]", text)) or len(text) < 120
