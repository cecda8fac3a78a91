"""Read MODS, which library catalogues, Zotero, JabRef and the ACL Anthology export."""

from pase_crawler.citations.formats.common.entries import Details, ParsedFile, RawFields, plain
from pase_crawler.citations.formats.common.people import read_names
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.xml_json.elements import Element, read_elements, text, texts
from pase_crawler.model.names import Name

_HOST = "relatedItem[@type='host']"


def read_mods(source: TextFile) -> ParsedFile:
    return ParsedFile("MODS", read_elements(source.text, "mods", _fields))


def _fields(record: Element, line: int) -> RawFields:
    def own_or_hosts(*paths: str) -> list[str]:
        return texts(record, *paths, *(f"{_HOST}/{path}" for path in paths))

    def part(*paths: str) -> str:
        return next(iter(own_or_hosts(*(f"part/{path}" for path in paths))), "")

    ids = {
        one.get("type", "").lower(): text(one, ".") for one in record.iterfind("identifier") if not one.get("invalid")
    }
    host = record.find(_HOST)
    return RawFields(
        line,
        key=ids.get("citekey") or record.get("ID", ""),
        title=_title(record),
        authors=_names(record, {"", "aut", "author", "cre", "creator", "dis", "dissertant"}),
        dates=own_or_hosts("originInfo/dateIssued", "part/date", "originInfo/copyrightDate", "originInfo/dateCreated"),
        venue="" if host is None else _title(host),
        volume=part("detail[@type='volume']/number"),
        issue=part("detail[@type='issue']/number", "detail[@type='number']/number"),
        pages=part("extent/start", "extent/list", "detail[@type='page']/number"),
        last_page=part("extent/end"),
        abstract=text(record, "abstract"),
        doi=ids.get("doi", ""),
        pmid=ids.get("pmid") or ids.get("pubmed", ""),
        links=[
            *(ids.get(kind, "") for kind in ("arxiv", "pmc", "pmcid", "uri", "url")),
            *texts(record, "location/url"),
        ],
        details=Details(
            kind=text(record, "genre"),
            publisher=text(record, "originInfo/publisher"),
            keywords=texts(record, "subject/topic"),
            editors=_names(record, {"edt", "editor"}),
        ),
    )


def _title(item: Element) -> str:
    """A title with a type is a short or translated one."""
    info = min(item.iterfind("titleInfo"), key=lambda one: bool(one.get("type")), default=None)
    if info is None:
        return ""
    title, subtitle = " ".join(texts(info, "nonSort", "title")).rstrip(" :/"), text(info, "subTitle").rstrip(" /")
    return f"{title}{'' if title.endswith('?') else ':'} {subtitle}" if subtitle else title


def _names(record: Element, roles: set[str]) -> list[Name]:
    return read_names(
        _name(one)
        for one in record.iterfind("name")
        if roles & {role.lower().strip(".,") for role in texts(one, "role/roleTerm") or [""]}
    )


def _name(name: Element) -> str | Name:
    if family := plain(" ".join(texts(name, "namePart[@type='family']"))):
        return Name(plain(" ".join(texts(name, "namePart[@type='given']"))), family)
    whole = plain(" ".join(text(part, ".") for part in name.iterfind("namePart") if not part.get("type"))).rstrip(",")
    return Name("", whole) if name.get("type") in ("corporate", "conference") else whole or text(name, "displayForm")
