"""OAI-PMH 2.0: the verbs and their arguments."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from lxml.etree import _Element

from pase_crawler.library.model import Row
from pase_crawler.library.storage import changes, records
from pase_crawler.library.storage.database import Database, now
from pase_crawler.web import oai_xml
from pase_crawler.web.oai_xml import OAI
from pase_crawler.web.site import Keeper, Site, ThisSite

router = APIRouter(include_in_schema=False)
PAGE_SIZE = 100
_LISTING = ({"metadataPrefix"}, {"from", "until", "set"})
_ARGUMENTS: dict[str, tuple[set[str], set[str]]] = {
    "Identify": (set(), set()),
    "ListMetadataFormats": (set(), {"identifier"}),
    "ListSets": (set(), set()),
    "GetRecord": ({"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": _LISTING,
    "ListRecords": _LISTING,
}
"""For each verb, those that are required and those that are optional."""
_DATE = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?"
_SYNTAX = {
    "from": _DATE,
    "until": _DATE,
    "metadataPrefix": r"[\w.!~*'()-]+",
    "set": r"[\w.!~*'()-]+(?::[\w.!~*'()-]+)*",
}
_TOKEN = re.compile(rf"(\d{{1,15}}),(\d{{1,15}}),(\d{{1,15}}),({_DATE}),({_DATE}),([a-z]*)", re.ASCII)


class OaiError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@router.api_route("/oai", methods=["GET", "POST"])
async def oai(request: Request, site: ThisSite) -> Response:
    body = (await request.body()).decode(errors="replace")
    pairs = parse_qsl(body or request.url.query, keep_blank_values=True)
    xml = await run_in_threadpool(_answer, site, str(request.base_url).rstrip("/"), pairs)
    return Response(xml, media_type="text/xml")


def _answer(site: Site, base: str, pairs: Sequence[tuple[str, str]]) -> bytes:
    # Taken first: a harvester goes on from this date, and must miss no change made meanwhile.
    date = now()
    with site.reading() as database:
        try:
            arguments = _checked(pairs)
            content = OAI(arguments["verb"], *_Repository(database, base, site.keeper).answer(arguments))
        except OaiError as error:
            arguments = {} if error.code in ("badVerb", "badArgument") else dict(pairs)
            content = OAI.error(str(error), code=error.code)
    return oai_xml.envelope(date, f"{base}/oai", arguments, content)


def _checked(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    arguments, verbs = dict(pairs), [value for name, value in pairs if name == "verb"]
    if len(verbs) != 1 or verbs[0] not in _ARGUMENTS:
        raise OaiError("badVerb", f"Give one verb of {', '.join(_ARGUMENTS)}.")
    required, optional = _ARGUMENTS[verbs[0]]
    if "resumptionToken" in arguments and verbs[0] in ("ListIdentifiers", "ListRecords", "ListSets"):
        required, optional = {"resumptionToken"}, set()
    names = set(arguments) - {"verb"}
    if len(arguments) < len(pairs) or not required <= names <= required | optional:
        takes = ", ".join([*sorted(required), *(f"[{name}]" for name in sorted(optional))])
        raise OaiError("badArgument", f"This request takes, each once: {takes or 'nothing but the verb'}.")
    for name in names:
        if not re.fullmatch(_SYNTAX.get(name, "[ -~]+"), arguments[name], re.ASCII):
            raise OaiError("badArgument", f"The value of {name} is not well formed.")
    return arguments


@dataclass(frozen=True)
class _ResumptionToken:
    """It holds the whole position in a list, so it never expires, and a change to the library shifts no page."""

    after: int
    cursor: int
    size: int
    selection: changes.Selection

    def __str__(self) -> str:
        return ",".join(map(str, (self.after, self.cursor, self.size, *astuple(self.selection))))


@dataclass(frozen=True)
class _Repository:
    database: Database
    base: str
    keeper: Keeper

    def answer(self, arguments: dict[str, str]) -> list[_Element]:
        verb = arguments["verb"]
        row = self._row(arguments["identifier"]) if "identifier" in arguments else None
        if arguments.get("metadataPrefix", "oai_dc") != "oai_dc":
            raise OaiError("cannotDisseminateFormat", "The only format is oai_dc.")
        if verb == "Identify":
            return oai_xml.identity(f"{self.base}/oai", self.keeper, changes.about(self.database)["created"])
        if verb == "ListMetadataFormats":
            return [oai_xml.metadata_format()]
        if verb == "ListSets" and "resumptionToken" in arguments:
            raise OaiError("badResumptionToken", "The list of sets has one page.")
        if verb == "ListSets":
            return [OAI.set(OAI.setSpec(kind), OAI.setName(kind.title())) for kind in changes.kinds(self.database)]
        return [self._record(row)] if row else self._list(arguments)

    @property
    def _prefix(self) -> str:
        return f"oai:pase-{changes.about(self.database)['name']}.invalid:"

    def _row(self, identifier: str) -> Row:
        number = re.fullmatch(rf"{re.escape(self._prefix)}([1-9]\d{{0,14}})", identifier)
        rows = changes.listed(self.database, changes.Selection(), int(number[1]) - 1, 1) if number else []
        if not (number and rows and rows[0]["id"] == int(number[1])):
            raise OaiError("idDoesNotExist", "There is no such record.")
        return rows[0]

    def _list(self, arguments: dict[str, str]) -> list[_Element]:
        position = self._position(arguments)
        rows = changes.listed(self.database, position.selection, position.after, PAGE_SIZE + 1)
        if not rows:
            raise OaiError("noRecordsMatch", "No record matches.")
        page, has_more = rows[:PAGE_SIZE], len(rows) > PAGE_SIZE
        items = list(map(self._record if arguments["verb"] == "ListRecords" else self._header, page))
        following = replace(position, after=page[-1]["id"], cursor=position.cursor + len(page))
        size = max(position.size, position.cursor + len(rows))
        token = OAI.resumptionToken(
            str(following) if has_more else "", completeListSize=str(size), cursor=str(position.cursor)
        )
        return [*items, token] if has_more or position.cursor else items

    def _position(self, arguments: dict[str, str]) -> _ResumptionToken:
        if "resumptionToken" not in arguments:
            selection = _selection(arguments)
            return _ResumptionToken(0, 0, changes.count(self.database, selection), selection)
        if not (token := _TOKEN.fullmatch(arguments["resumptionToken"])):
            raise OaiError("badResumptionToken", "This server did not give that token.")
        return _ResumptionToken(int(token[1]), int(token[2]), int(token[3]), changes.Selection(*token.groups()[3:]))

    def _header(self, row: Row) -> Any:
        fields = (OAI.identifier(f"{self._prefix}{row['id']}"), OAI.datestamp(row["changed"]), OAI.setSpec(row["kind"]))
        return OAI.header(*fields, {"status": "deleted"} if row["is_deleted"] else {})

    def _record(self, row: Row) -> Any:
        record = None if row["is_deleted"] else records.record(self.database, row["id"])
        return OAI.record(
            self._header(row), *([OAI.metadata(oai_xml.dublin_core(record, self.base))] if record else [])
        )


def _selection(arguments: dict[str, str]) -> changes.Selection:
    first, last, whole = arguments.get("from", ""), arguments.get("until", ""), changes.Selection()
    try:
        dates = [datetime.fromisoformat(text) for text in (first, last) if text]
    except ValueError:
        raise OaiError("badArgument", "There is no such date.") from None
    if len(dates) == 2 and (len(first) != len(last) or first > last):
        raise OaiError("badArgument", "from and until must be of one granularity, and in order.")
    # A day stands for its first second in `from`, and for its last in `until`.
    return changes.Selection(
        first + whole.first[len(first) :], last + whole.last[len(last) :], arguments.get("set", "")
    )
