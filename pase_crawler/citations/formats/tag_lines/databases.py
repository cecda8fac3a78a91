"""Read the text exports of Ovid, Embase, the Cochrane Library and RefWorks. Each is a row of `DIALECTS`."""

import re
from dataclasses import dataclass

from pase_crawler.citations.formats.common.addresses import pmid_of
from pase_crawler.citations.formats.common.entries import Details, Entry, ParsedFile, RawFields, one_line
from pase_crawler.citations.formats.common.people import read_name_list, read_names
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.tag_lines.records import Syntax, TagRecord, read_records
from pase_crawler.model.names import Name

_BREAK = r"[ \t\xa0]{0,80}[\r\n]\s{0,80}"
_OVID_NUMBER = r"<\d{1,6}\.? ?>"
_OVID_START = r"<(?=\d{1,6}\.? ?>)"


@dataclass(frozen=True)
class Dialect:
    """`signature` is how a line of the format starts. `tags` has each field's tags, best first, with bars between."""

    name: str
    signature: str
    tag: str
    start: str
    tags: dict[str, str]
    has_name_lists: bool = False
    """Whether one value holds all the authors, and may wrap."""

    def read(self, source: TextFile) -> ParsedFile:
        content = (*self._tags("authors"), *self._tags("doi"))
        syntax = Syntax(re.compile(self.tag), self.start, self._tags("title"), content)
        records = read_records(source.text.replace("\xa0", " "), syntax)
        return ParsedFile(self.name, [self._entry(record) for record in records])

    def _tags(self, field: str) -> tuple[str, ...]:
        return tuple(filter(None, self.tags.get(field, "").split("|")))

    def _names(self, record: TagRecord, field: str) -> list[Name]:
        values = [_bare(value) for value in next(filter(None, map(record.values, self._tags(field))), [])]
        if not self.has_name_lists:
            return read_names(line for value in values for line in value.split("\n"))
        # Ovid may give each name a line, or set two spaces or a full stop between names.
        text = re.sub(r"(?<![,;\s])[ \t]{2,}|(?<=[a-z]{2})\. (?=[^,;.]{2,30}, )", ";", "\n".join(values))
        return read_name_list(re.sub(r"(?<=[a-z]{2})\.$", "", text))

    def _entry(self, record: TagRecord) -> Entry:
        def values(field: str) -> list[str]:
            return record.values(*self._tags(field))

        def value(field: str) -> str:
            return next(iter(values(field)), "")

        key = value("key").partition("\n")[0].rstrip(".")
        return RawFields(
            record.line,
            key=key,
            title=value("title"),
            authors=self._names(record, "authors") or [Name("", one_line(group)) for group in values("group")],
            dates=values("dates"),
            venue=value("venue"),
            source=value("source"),
            volume=value("volume"),
            issue=value("issue"),
            pages=value("pages"),
            last_page=value("last_page"),
            abstract=value("abstract"),
            doi=value("doi").replace("\n", ""),
            pmid=re.split(r" \[|[,;]", value("pmid"))[0] or pmid_of(key, values("database")),
            links=values("links"),
            types=values("types"),
            details=Details(
                kind=value("types"),
                publisher=value("publisher"),
                keywords=[word for text in values("keywords") for word in re.split(r"[;\n]", text)],
                editors=self._names(record, "editors"),
            ),
        ).entry()


def _bare(names: str) -> str:
    """Ovid's full-text journals keep the degrees and the marks of a byline: "Example, Ada MD, PhD 1,2"."""
    names = re.sub(r"(?m) [\d*+][\d,*+ ]{0,20}(?=;|$)", "", names)
    return re.sub(r"(, [A-Z][^,;\n]{0,40}?[a-z.]) (?:MD|RN|M[AS]|B[AS]|MB|DO|PhD)\b[^;\n]*", r"\1", names)


DIALECTS = (
    Dialect(
        "Ovid tagged",
        rf"{_OVID_NUMBER}{_BREAK}(?!TY)[A-Z]{{2}}\s{{1,2}}[-–] |VN\s{{1,2}}[-–]\sOvid",
        rf"\s*({_OVID_START}|[A-Z][A-Z0-9]{{1,3}}(?=\s\s?[-–](?:\s|$)))(?:\s\s?[-–])?",
        "<",
        {
            "key": "UI|AN", "title": "TI|OT", "authors": "FA|AU", "group": "CA", "editors": "ED", "dates": "YR|DP",
            "source": "SO|BT", "volume": "VI", "issue": "IP", "pages": "PG", "abstract": "AB", "doi": "DO|DI",
            "pmid": "PMID", "database": "DB|ST", "links": "PM|UR", "types": "PT|DT", "publisher": "PB|PU",
            "keywords": "KW",
        },
    ),
    Dialect(
        "Ovid text",
        rf"{_OVID_NUMBER}{_BREAK}[A-Z](?![A-Z]\s)[A-Za-z \xa0/-]{{1,40}}{_BREAK}\S",
        rf"({_OVID_START}|[A-Z][A-Za-z ,/&()'-]{{0,60}}[A-Za-z)](?=:?\s*$)):?",
        "<",
        {
            "key": "Unique Identifier|Accession Number", "title": "Title|Original Title",
            "authors": "Authors Full Name|Authors|Author", "group": "Corporate Author", "editors": "Editor|Editors",
            "dates": "Year of Publication|Publication Year|Publication Date", "source": "Source|Book Title",
            "abstract": "Abstract", "doi": "Digital Object Identifier|DOI|DOI Number", "pmid": "PMID",
            "database": "Database|Status", "links": "PMC Identifier|URL", "types": "Publication Type|Document Type",
            "publisher": "Publisher", "keywords": "Keyword Heading|Author Keywords",
        },
        has_name_lists=True,
    ),
    Dialect(
        "Embase text",
        rf"RECORD\s\d{{1,6}}{_BREAK}(?:TITLE|AUTHOR NAMES){_BREAK}",
        r"(RECORD(?= \d+\s*$)|(?:AiP|[A-Z])[A-Z /()-]{0,60}[A-Z)](?=\s*$))",
        "RECORD",
        {
            "key": "PUI|EMBASE ACCESSION ID", "title": "TITLE|ORIGINAL (NON-ENGLISH) TITLE", "authors": "AUTHOR NAMES",
            "editors": "EDITORS", "dates": "PUBLICATION YEAR|DATE OF PUBLICATION", "venue": "SOURCE TITLE",
            "source": "SOURCE", "volume": "VOLUME", "issue": "ISSUE", "pages": "FIRST PAGE", "last_page": "LAST PAGE",
            "abstract": "ABSTRACT", "doi": "DOI", "pmid": "MEDLINE PMID", "links": "FULL TEXT LINK",
            "types": "PUBLICATION TYPE", "publisher": "BOOK PUBLISHER", "keywords": "AUTHOR KEYWORDS",
        },
        has_name_lists=True,
    ),
    Dialect(
        "Cochrane Library text",
        rf"Record #\d+ of \d+{_BREAK}ID:\s|ID:\s(?:CN-\d{{8}}|CD\d{{6}}){_BREAK}[A-Z]{{2}}:\s",
        r"\s*([A-Z]{2,3}(?=:)|Record(?= #\d)):?",
        "ID",
        {
            "key": "ID", "title": "TI", "authors": "AU", "dates": "YR", "venue": "SO", "volume": "VL", "issue": "NO",
            "pages": "PG", "abstract": "AB", "doi": "DOI", "pmid": "PM", "links": "US", "types": "PT",
            "publisher": "PB", "keywords": "KY",
        },
    ),
    Dialect(
        "RefWorks tagged",
        rf"RT\s[A-Z][\w ,/()]{{2,40}}{_BREAK}[A-Z][A-Z0-9]\s",
        r"(PMID|PMCID|[A-Z][A-Z0-9]|vo(?= \d))(?:\s|$)",
        "RT",
        {
            "key": "ID", "title": "T1", "authors": "A1", "editors": "A2", "dates": "YR|FD", "venue": "JF|T2|JO",
            "volume": "VO|vo", "issue": "IS", "pages": "SP|OP", "last_page": "OP", "abstract": "AB", "doi": "DO",
            "pmid": "PMID", "links": "UL|LK|PMCID", "types": "RT", "publisher": "PB", "keywords": "K1",
        },
    ),
)  # fmt: skip
