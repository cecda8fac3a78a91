"""Turn titles into safe queries, and the fields of replies into citations and leads."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from lxml import etree
from scrapy.http import TextResponse

from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi
from pase_crawler.model.leads import OPEN_FILE, OPEN_PAGE, Lead
from pase_crawler.model.names import Name
from pase_crawler.model.questions import SourceError
from pase_crawler.model.similarity import content_words, main_title
from pase_crawler.model.urls import names_document

_MAX_WORDS = 30
_LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
_RETRACTED = re.compile(r"(?i)^\[?retracted(?: article| chapter)?(?::|\])\s*")
_VERSIONS = {"publishedVersion": "published", "acceptedVersion": "accepted", "submittedVersion": "submitted"}
_LATEX_STYLE = re.compile(
    r"\\(?:math|text)[a-z]+|\\(?:emph|rm|bf|it|cal|sc|em|mbox|operatorname)\b|\\[^A-Za-z&%]|[${}\\]"
)
_Answer = TypeVar("_Answer")


def plain(text: str) -> str:
    """Lower-case words and nothing else, so that no service reads a title as operators or commands."""
    return " ".join(re.sub(r"[^\w\u0300-\u036f]|_", " ", text.replace("\xad", "").lower()).split()[:_MAX_WORDS])


def phrase(title: str) -> str:
    """`plain`, but "alzheimer's" and "3.5" stay whole, as they do in a search engine's index."""
    text = title.replace("\xad", "").replace("’", "'").lower()
    return " ".join(re.findall(rf"{_LETTER}+(?:(?:'|(?<=\d)\.(?=\d)){_LETTER}+)*", text)[:_MAX_WORDS])


def title_phrases(title: str) -> list[str]:
    """The title, and the same without its subtitle, which an index may lack or keep in another field."""
    short = main_title(title) or ""
    return [text for text in (phrase(title), phrase(short) if len(content_words(short)) > 1 else "") if text]


def orcids_in(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(re.findall(r"(?:\d{4}-){3}\d{3}[\dX]", " ".join(filter(None, values))))


def quoted(value: str) -> str:
    """An exact value in the syntax of Solr and Elasticsearch."""
    return '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'


def record(
    title: str | None,
    authors: Iterable[str | Name | None] = (),
    *,
    year: object = None,
    doi: str | None = None,
    arxiv_id: str | None = None,
    pages: str | None = None,
    venue: str | None = None,
    volume: object = None,
    issue: object = None,
    pmid: str | None = None,
    is_retracted: bool = False,
) -> Citation:
    """A citation from an index's fields, which may be null or hold HTML and LaTeX."""
    names = (Name.parse(name) if isinstance(name, str) else name for name in authors)
    digits, bare_doi = re.match(r"\d{4}", str(year)), parse_doi(doi or "")
    text, marks = _RETRACTED.subn("", _without_markup(title or ""))
    return Citation(
        title=text,
        authors=tuple(name for name in names if name and name.family),
        year=int(digits[0]) if digits else None,
        doi=bare_doi,
        arxiv_id=parse_arxiv_id(arxiv_id or bare_doi or ""),
        pages=pages,
        venue=_without_markup(venue or "") or None,
        volume=str(volume) if volume else None,
        issue=str(issue) if issue else None,
        pmid=pmid,
        is_retracted=bool(is_retracted or marks),
    )


def open_location(
    pdf: str | None, page: str | None, version: str | None = None, licence: str | None = None
) -> Iterator[Lead]:
    """The leads of one place that holds an open copy. The published version goes first among equals."""
    version = _VERSIONS.get(version or "", version)
    bonus = {"published": 2, "accepted": 1}.get(version or "", 0)
    if pdf:
        yield Lead(pdf, OPEN_FILE + bonus, is_document=True, version=version, licence=licence, is_open=True)
    if page and page != pdf:
        # A page whose file is known is tried only if the file fails.
        yield Lead(page, OPEN_PAGE + bonus - (5 if pdf else 0), version=version, licence=licence, is_open=True)


def file_or_page(url: str | None, licence: str | None = None, *, is_open: bool = True) -> Iterator[Lead]:
    """The lead to a copy, where the service does not say which of the two its address is."""
    leads = open_location(url if url and names_document(url) else None, url, licence=licence)
    return (replace(lead, is_open=is_open) for lead in leads)


def arxiv_location(arxiv_id: str | None) -> Iterator[Lead]:
    return open_location(arxiv_id and f"https://arxiv.org/pdf/{arxiv_id}", None, "submitted")


def json_reply(response: TextResponse, *signs: str) -> Any:
    """For a service whose empty reply has no list. A true answer has one of the keys in `signs`, and an error none."""
    reply = response.json()
    if reply.get("error") or not any(key in reply for key in signs):
        raise SourceError("it answered with an error")
    return reply


def read_each(items: Iterable[Any], read: Callable[[Any], _Answer]) -> list[_Answer]:
    """A malformed item costs only itself. If no item can be read, the reply is malformed."""
    answers, failure = [], None
    for item in items:
        try:
            answers.append(read(item))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            failure = error
    if failure and not answers:
        raise failure
    return answers


def xml_root(response: TextResponse, expected: str) -> etree._Element:
    root = etree.fromstring(response.body, etree.XMLParser(resolve_entities=False))
    if etree.QName(root).localname != expected:
        raise ValueError(f"the reply is not a {expected}")
    return root


def _without_markup(title: str) -> str:
    text = re.sub(r"</?[A-Za-z][\w:-]*(?: [^<>]*=[^<>]*)?/?>", "", html.unescape(title))
    return " ".join(_LATEX_STYLE.sub("", text).split()).removesuffix(".")
