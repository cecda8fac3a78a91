"""Read Sources.xml, the list of Word's own citation manager."""

from pase_crawler.citations.formats.common.entries import Details, ParsedFile, RawFields, plain
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.xml_json.elements import Element, read_elements, text, texts
from pase_crawler.model.names import Name


def read_word_sources(source: TextFile) -> ParsedFile:
    return ParsedFile("Word sources", read_elements(source.text, "Source", _fields))


def _fields(record: Element, line: int) -> RawFields:
    return RawFields(
        line,
        key=text(record, "Tag"),
        title=text(record, "Title"),
        authors=_names(record, "Author") or _names(record, "Inventor"),
        dates=texts(record, "Year"),
        venue=text(record, "JournalName", "PeriodicalTitle", "ConferenceName", "BookTitle"),
        volume=text(record, "Volume"),
        issue=text(record, "Issue"),
        pages=text(record, "Pages"),
        abstract=text(record, "BIBTEX_Abstract"),
        doi=text(record, "DOI"),
        links=texts(record, "URL", "StandardNumber"),
        details=Details(text(record, "SourceType"), text(record, "Publisher"), editors=_names(record, "Editor")),
    )


def _names(record: Element, role: str) -> list[Name]:
    people = record.iterfind(f"Author/{role}/NameList/Person")
    parts = [(" ".join(texts(person, "First", "Middle")), text(person, "Last")) for person in people]
    parts += [("", group) for group in texts(record, f"Author/{role}/Corporate")]
    return [Name(plain(given), plain(family)) for given, family in parts if family]
