"""Read the record format of the PaSE paper, and lists with one title, DOI, arXiv id or address a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.titles import without_database_notes, without_retraction_note
from pase_crawler.model.citation import MAX_TITLE_LENGTH, TITLE_TOO_LONG, BadRecord, Citation, year_in
from pase_crawler.model.identifiers import find_pmcid, parse_arxiv_id, parse_doi, parse_pmcid, parse_pmid, pmc_url
from pase_crawler.model.similarity import squash
from pase_crawler.model.urls import web_url

_FIELD = re.compile(r"(NUM|AUTHORS?|TITLE|TYPE|YEAR|DOI|PAGES|URL)(?:\s*\d+)?\s*:\s*(.*)", re.IGNORECASE)
_OTHER_FIELD = re.compile(r"[A-Z]{2,12}(?: \d+)?\s*:")
# Spelled so, these tags may start a title, as in "Type: a history".
_ALSO_WORDS = ("Type", "Year", "Pages")
_REPEATABLE = ("AUTHOR", "URL")
_NO_VALUE = ("", "nd", "na", "none", "null", "unknown", "inpress", "forthcoming", "toappear", "submitted")


@dataclass
class _Record:
    """A field is a tag, a value and a line.

    Three tags are made here: OTHER for an unused field, STRAY for a line without a tag, NUMBER for a bare number.
    """

    line: int
    fields: list[tuple[str, str, int]] = field(default_factory=list)
    last_line: int = 0
    line_before: str = ""

    def values(self, tag: str) -> list[str]:
        return [value for name, value, _ in self.fields if name == tag and value]

    def value(self, tag: str) -> str:
        return next(iter(self.values(tag)), "")

    def ends_before(self, tag: str) -> bool:
        """Whether `tag` opens the next record although no blank line came between."""
        tags = [name for name, _, _ in self.fields]
        # A bare list of "DOI: ..." or "URL: ..." lines holds a work on each line.
        if tag == "URL" and tags == ["URL"]:
            return True
        if tag == "AUTHOR":
            return tags[0] == "AUTHOR" and tags[-1] != "AUTHOR" and "TITLE" in tags
        return tag in tags and tag not in _REPEATABLE


def tagged_records(text: str) -> Iterator[tuple[int, int, Citation | BadRecord]]:
    """Each record with its first and last line. A reference's closing "doi: …" line is not a record."""
    for record in _records(text):
        tags = {tag for tag, _, _ in record.fields} - {"OTHER", "STRAY"}
        may_end_reference = re.search(r"\d", record.line_before)
        if tags & {"NUM", "AUTHOR", "TITLE"} or (len(tags) > 1 and not may_end_reference):
            yield record.line, record.last_line, _citation(record)


def read_line(line: str, number: int) -> Citation | BadRecord:
    """One title, DOI, arXiv id or address, which may have its tag."""
    match = _FIELD.fullmatch(line)
    is_tagged = match and match[1].upper() not in ("NUM", "AUTHOR", "AUTHORS") and match[1] not in _ALSO_WORDS
    tag, value = (match[1].upper(), match[2]) if match and is_tagged else (_tag_of(line), line)
    return _citation(_Record(number, [(tag, value, number)]))


def _records(text: str) -> Iterator[_Record]:
    record: _Record | None = None
    lines, line_before = re.split(r"\r\n|\r|\n", text), ""
    for number, raw in enumerate(lines, 1):
        line = " ".join(raw.replace("\ufeff", "").split())
        if line.startswith("# ") or line == "#":
            continue
        match = _FIELD.fullmatch(line)
        if match and not record and match[1] in _ALSO_WORDS:
            match = None
        # In a plain list, a line that starts with "Title:" does not run on into the next ones.
        if match and not record and match[1].upper() == "TITLE" and _is_in_plain_list(lines, number - 1):
            line, match = match[2], None
        tag = match[1].upper().replace("AUTHORS", "AUTHOR") if match else ""
        if record and (not line or _ends(record, tag, indented=raw[:1].isspace())):
            yield record
            record, line_before = None, ""
        if match:
            record = record or _Record(number, line_before=line_before)
            record.fields.append((tag, match[2], number))
        elif record:
            _continue(record, line, number)
        elif line:
            line_before = line
        if record:
            record.last_line = number
    if record:
        yield record


def _is_in_plain_list(lines: list[str], index: int) -> bool:
    """Whether the lines after this one bring no other tag, and read as works of their own."""
    following = list(takewhile(str.strip, lines[index + 1 : index + 6]))
    if not following or any(_FIELD.fullmatch(line.strip()) or _OTHER_FIELD.match(line) for line in following):
        return False
    follows_line = index > 0 and bool(lines[index - 1].strip()) and not lines[index - 1].startswith("#")
    return follows_line or len(following) > 2 or any(_tag_of(line.strip()) != "TITLE" for line in following)


def _ends(record: _Record, tag: str, *, indented: bool) -> bool:
    if tag:
        return record.ends_before(tag)
    # "doi:10.1/x" in a plain list looks like a record, but the next line is not its continuation.
    return len(record.fields) == 1 and record.fields[0][0] in ("DOI", "URL") and not indented


def _continue(record: _Record, line: str, number: int) -> None:
    """Add a line without a known tag: a field that PaSE does not use, or the rest of a wrapped one."""
    tag, value, start = record.fields[-1]
    if _OTHER_FIELD.match(line):
        record.fields.append(("OTHER", line, number))
    elif tag in ("TITLE", "TYPE", "OTHER"):
        record.fields[-1] = (tag, f"{value} {line}".strip(), start)
    else:
        record.fields.append(("STRAY", line, number))


def _tag_of(line: str) -> str:
    if parse_doi(line) or re.match(r"10\.\d+/\S*$", line):
        return "DOI"
    is_address = re.match(r"[a-z][a-z0-9+.-]*://|www\.\S+$|arxiv:\s*\S+$", line, re.IGNORECASE)
    if is_address or parse_arxiv_id(line) or parse_pmid(line) or parse_pmcid(line):
        return "URL"
    return "NUMBER" if squash(line).isdigit() else "TITLE"


def _citation(record: _Record) -> Citation | BadRecord:
    title, is_retracted = without_retraction_note(record.value("TITLE") or record.value("NUMBER"))
    for tag, value, line in record.fields:
        if problem := _problem(tag, value):
            return BadRecord(record.value("NUM"), title[:MAX_TITLE_LENGTH], line, problem)
    links = record.values("DOI") + record.values("URL")
    urls = tuple(filter(None, (_address(url) for url in links if not parse_doi(url) and not parse_arxiv_id(url))))
    citation = Citation(
        id=record.value("NUM"),
        title=without_database_notes(title),
        authors=tuple(read_names(record.values("AUTHOR"))),
        year=year_in(record.value("YEAR")),
        venue=record.value("TYPE") or None,
        doi=next(filter(None, map(parse_doi, links)), None),
        arxiv_id=next(filter(None, (parse_arxiv_id(parse_doi(link) or link) for link in links)), None),
        pages=record.value("PAGES") or None,
        urls=urls,
        pmid=next(filter(None, map(parse_pmid, links)), None),
        pmcid=next(filter(None, map(find_pmcid, urls)), None),
        is_retracted=is_retracted,
    )
    if not (citation.title or citation.doi or citation.arxiv_id or citation.urls or citation.pmid):
        return BadRecord(citation.id, "", record.line, "the record has no TITLE, DOI or URL")
    return citation


def _problem(tag: str, value: str) -> str | None:
    shown = repr(value[:80])
    if value and ((tag == "TITLE" and not squash(value)) or tag == "NUMBER"):
        return f"{shown} is not a title, DOI, arXiv id or address"
    if tag == "TITLE" and len(value) > MAX_TITLE_LENGTH:
        return TITLE_TOO_LONG
    if tag == "STRAY":
        return f"{shown} has no tag such as TITLE:"
    if squash(value) in _NO_VALUE:
        return None
    if tag == "YEAR" and not re.search(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)", value):
        return f"{shown} is not a year"
    if tag == "DOI" and not parse_doi(value):
        return f"{shown} is not a DOI"
    if tag == "URL" and not (_address(value) or parse_doi(value) or parse_arxiv_id(value) or parse_pmid(value)):
        return f"{shown} is not an http or https address, a DOI or an arXiv id"
    return None


def _address(text: str) -> str | None:
    text = text.strip("<>")
    if pmcid := parse_pmcid(text):
        return pmc_url(pmcid)
    return web_url(f"https://{text}" if re.match(r"[\w-]+(?:\.[\w-]+)+(?:/|$)", text) else text)
