"""Find a table's header, and read its rows as records, for CSV and xlsx alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pase_crawler.citations.formats.common.addresses import is_link
from pase_crawler.citations.formats.common.corrections import corrected_link, first_and_last, new_values, with_year
from pase_crawler.citations.formats.common.entries import Details, Entry, RawFields, one_line, plain
from pase_crawler.citations.formats.common.people import read_name_list
from pase_crawler.model.citation import BadRecord, Citation, Links
from pase_crawler.model.similarity import squash, words

ADDED_COLUMNS = ("pase_status", "pase_file", "pase_url")
HEADER_SEARCH_ROWS = 60
NO_HEADER = "has no header row that names a Title, DOI or URL column; add one above the records"
# The names of each field's column, best first, without the words of _FILLER. Two letters are Web of Science's.
_NAMES = {
    "title": "title titles titel titre titulo titolo ti t1",
    "authors": "authorfull authorsfull af fa author authors autor autoren autores auteur auteurs creator creators au "
    "firstauthor authorlist authorshipsauthordisplay authorshipsrawauthor",
    "editors": "editor editors bookeditors be",
    "dates": "year publicationyear pubyear yearpublished publishedyear yearpublication py yr jahr annee ano anno "
    "publicationdate datepublication pubdate datepublished publisheddate date published issued datum",
    "venue": "journal sourcetitle journaltitle publicationtitle journalbook venue booktitle containertitle "
    "publication so conference zeitschrift revista revue periodicalfull periodical periodicalabbrev "
    "locationsourcedisplay locationdisplay hostvenuedisplay sourcedisplay source",
    "source": "source",
    "doi": "doi dois doilink doiurl doinumber doiid di do",
    "links": "fulltexturl fulltextlink pdfurl pdflink pdf url urls link links weblink website linkattachments "
    "sourcelinkout pmcid pmc idspmcid bestoalocationpdfurl locationpdfurl openaccessoaurl oaurl",
    "files": "fileattachments file files pasefile attachments",
    "arxiv": "arxivid arxiv eprint",
    "key": "citationkey bibtexkey citekey key id num recordid refid pmid ut utuniquewosid eid publicationid",
    "pages": "pages page pagination pagerange pagestart startpage firstpage bibliofirstpage bp",
    "last_page": "pageend endpage lastpage otherpages bibliolastpage ep",
    "volume": "volume vol bibliovolume vl",
    "issue": "issue issuenumber biblioissue is",
    "abstract": "abstract abstractnote ab",
    "pmid": "pmid pmids pubmedid medlinepmid idspmid pm",
    "types": "publicationtype type dt",
    "is_retracted": "isretracted retracted",
    "reference": "reference references citation citations fullreference fullcitation",
    # A column of one of these names holds the titles if no other does.
    "work": "publicationtitle paper papers article articles booktitle publication display name",
}
_NEW_COLUMNS = {"doi": "DOI", "venue": "Journal"}
_FILLER = frozenset({"article", "paper", "document", "study", "item", "primary", "of", "the", "name", "names", "s"})
_KNOWN = frozenset(name for names in _NAMES.values() for name in names.split())


@dataclass(frozen=True)
class Header:
    """`row` counts from 0, and `columns` gives each field's columns, best first."""

    row: int
    cells: Sequence[str]
    columns: dict[str, list[int]]

    @property
    def known(self) -> int:
        """How many of its columns have a known name."""
        return len({index for indexes in self.columns.values() for index in indexes})

    def is_record(self, cells: Sequence[str]) -> bool:
        """False for an empty row, a rule, a comment, a sum, or the header again where two exports were joined."""
        filled = [cell.strip() for cell in cells if cell and squash(cell[:100])]
        if not filled or filled[0].startswith("# ") or (filled[0] == "Total" and not any(map(_is_word, filled[1:]))):
            return False
        named = [indexes[0] for indexes in self.columns.values()]
        return not all(at < len(cells) and _name(cells[at][:80]) == _name(self.cells[at][:80]) for at in named)

    def corrected(self, cells: Sequence[str], correction: Citation) -> dict[int | str, str]:
        """The new text of a row's cells, each under its column's number, or under the name of a column to add."""

        def cell(at: int) -> str:
            return cells[at].strip() if at < len(cells) else ""

        values = new_values(correction)
        if correction.authors:
            values["authors"] = "; ".join(one_line(f"{name.family}, {name.given}") for name in correction.authors)
        if "pages" in values and "last_page" in self.columns:
            values["pages"], values["last_page"] = first_and_last(values["pages"])
        links = {at: corrected_link(cell(at), correction) for at in self.columns.get("links", ())}
        changed: dict[int | str, str] = {at: link for at, link in links.items() if link}
        for field, value in values.items():
            columns = self.columns.get("dates" if field == "year" else field, [])
            # A cell that holds the whole source keeps it, and a column for the field outranks it.
            own = [at for at in columns if field != "venue" or not _has_year(cell(at))]
            at = next((at for at in own if plain(cell(at))), own[0] if own else None)
            text = with_year(cell(at), value) if field == "year" and at is not None else value
            changed[_NEW_COLUMNS.get(field, field.capitalize()) if at is None else at] = text
        return changed

    def entry(self, cells: Sequence[str], line: int) -> Entry:
        def values(field: str) -> list[str]:
            found = (cells[at].strip() for at in self.columns.get(field, ()) if at < len(cells))
            return [cell for cell in found if cell and plain(cell)]

        def value(field: str) -> str:
            return next(iter(values(field)), "")

        # Beside a column for the journal, "Source" may name the database, which is no venue.
        venue, source = value("venue"), value("source")
        fields = RawFields(
            line,
            key=value("key"),
            title=value("title"),
            authors=read_name_list(value("authors")),
            dates=values("dates"),
            venue=venue if venue != source and _has_year(source) else "",
            source=source if _has_year(source) else venue,
            pages=value("pages"),
            last_page=value("last_page"),
            doi=value("doi"),
            links=[*map(_with_lost_zeros, values("arxiv")), *values("links")],
            files=values("files"),
            volume=value("volume"),
            issue=value("issue"),
            abstract=value("abstract"),
            pmid=value("pmid"),
            types=["retracted"] if value("is_retracted").lower() in ("true", "yes", "1") else values("types"),
            details=Details(editors=read_name_list(value("editors"))),
        )
        entry = (_with_reference(fields, value("reference")) if value("reference") else fields).entry()
        if isinstance(entry.record, BadRecord) and not entry.record.title:
            return Entry(replace(entry.record, title=plain(" ".join(cells))[:200]))
        return entry


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The first of the rows that name most columns. Rows above it are the sheet's title."""
    headers = (Header(row, cells, _columns(cells)) for row, cells in enumerate(rows))
    plausible = [header for header in headers if _is_plausible(header, rows)]
    return max(plausible, key=lambda header: header.known, default=None)


def is_sideways(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the names of the fields run down the first column, as in Embase's "fields by row"."""
    names = _columns([cells[0] for cells in rows if any(cells[1:]) and not cells[0].endswith(":")])
    return "title" in names and not names.keys().isdisjoint({"authors", "doi", "dates"})


def new_columns(changes: Iterable[Mapping[int | str, str]]) -> list[str]:
    """The names of the columns that corrected rows need."""
    return list(dict.fromkeys(column for row in changes for column in row if isinstance(column, str)))


def added_cells(links: Links) -> tuple[str, str, str]:
    return links.status, links.file or "", links.url or ""


def added_at(header: Sequence[object]) -> int | None:
    """Where the columns of an earlier run start."""
    return next((at for at in range(len(header)) if tuple(header[at : at + 3]) == ADDED_COLUMNS), None)


def _is_plausible(header: Header, rows: Sequence[Sequence[str]]) -> bool:
    if header.columns.keys().isdisjoint({"title", "doi", "links", "arxiv", "pmid", "reference"}):
        return False
    if header.known > 1 or "pmid" in header.columns:
        return True
    # One word is little to go by: "Title" or "doi:" may also be a line of a list.
    above = [cells for cells in rows[: header.row] if any(cells)]
    if len(above) > 5 or is_sideways(rows) or any(is_link(cell.strip()) for cells in above for cell in cells):
        return False
    if "title" in header.columns or "reference" in header.columns:
        is_set_off = not above or not any(rows[header.row - 1]) or above[-1][0].startswith("#")
        return is_set_off or sum(map(bool, above[-1])) < sum(map(bool, header.cells))
    at = next(iter(header.columns.values()))[0]
    below = [cells[at].strip() for cells in rows[header.row + 1 :] if at < len(cells) and plain(cells[at])]
    return 2 * sum(map(is_link, below)) >= len(below)


def _columns(cells: Sequence[str]) -> dict[str, list[int]]:
    names = [(name, at) for at, cell in enumerate(cells) if len(cell) < 80 and (name := _name(cell)) in _KNOWN]
    if not names:
        return {}
    columns = {
        field: [at for wanted in known.split() for name, at in names if name == wanted]
        for field, known in _NAMES.items()
    }
    work = columns.pop("work")[:1]
    # "Name" beside "URL" may be any list of links, and "Publication Title" beside "DOI" is as often the journal.
    if work and not columns["title"] and not columns["reference"] and (columns["authors"] or columns["dates"]):
        columns["title"], columns["venue"] = work, [at for at in columns["venue"] if at not in work]
    if columns["title"]:
        del columns["reference"]
    # Beside a column for the journal, "Source" names the database.
    columns["venue"] = [at for at in columns["venue"] if ("source", at) not in names] or columns["venue"]
    # In Web of Science's export, ID holds keywords.
    if any(name == "ut" for name, _ in names):
        columns["key"] = [at for name, at in names if name == "ut"]
    return {field: indexes for field, indexes in columns.items() if indexes}


@lru_cache(maxsize=1024)
def _name(cell: str) -> str:
    parts = words(re.sub(r"\([^()]*\)|(?<=[a-z])(?=[A-Z])", " ", re.sub("(?i)arxiv", "arxiv", cell)))
    return "".join(part for part in parts if part not in _FILLER) or "".join(parts[:1])


def _has_year(cell: str) -> bool:
    return bool(re.search(r"\b(?:19|20)\d\d\b", cell))


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _with_lost_zeros(arxiv_id: str) -> str:
    """A spreadsheet takes 2101.00120 for a number."""
    # Ids have had a digit more since 2015.
    length = 10 if arxiv_id >= "15" else 9
    return arxiv_id.ljust(length, "0") if re.fullmatch(r"\d{4}\.\d+", arxiv_id) else arxiv_id


def _with_reference(fields: RawFields, text: str) -> RawFields:
    """Fill in from a cell that holds a whole reference."""
    from pase_crawler.references.parser import parse_reference

    reference = parse_reference(plain(text))
    return replace(
        fields,
        title=reference.title or "",
        authors=fields.authors or reference.authors or reference.editors,
        dates=[*fields.dates, str(reference.year or "")],
        venue=fields.venue if fields.source else reference.venue or "",
        pages=fields.pages or reference.pages or "",
        volume=fields.volume or reference.volume or "",
        issue=fields.issue or reference.issue or "",
        doi=fields.doi or reference.doi or "",
        links=[*fields.links, reference.arxiv_id or "", reference.url or ""],
    )
