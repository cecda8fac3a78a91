"""Fill the templates. Every value is escaped, and only web addresses become links."""

import re
from itertools import pairwise
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pase_crawler.library.model import Hit, Work
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.model.urls import host_of
from pase_crawler.reporting.reports import describe_evidence, link_name
from pase_crawler.service.list_rows import plainly
from pase_crawler.terminal import counted

_LONG_ADDRESS = re.compile(r"\bhttps?://(?:www\.)?(\S{1,45})(\S*[^\s.,:;)])?")


def _marked(hit: Hit) -> Markup:
    edges = [0, *(edge for span in hit.marks for edge in span), len(hit.snippet)]
    pieces = (hit.snippet[start:end] for start, end in pairwise(edges))
    return Markup().join(Markup("<mark>{}</mark>").format(text) if at % 2 else text for at, text in enumerate(pieces))


def _name(work: Work) -> str:
    """Some styles cite without a title."""
    if work.title:
        return work.title
    place = ", ".join(str(part) for part in (work.venue, work.pages, work.year) if part)
    return place or work.doi or work.arxiv_id or "Untitled"


def _brief(message: str) -> str:
    """The message with its URLs shortened, since the page links them in full beside it."""
    return _LONG_ADDRESS.sub(lambda found: found[1] + "…" * bool(found[2]), plainly(message))


def _address(path: str, values: dict[str, Any]) -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return f"{path}?{query}" if query else path


_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_ENVIRONMENT.filters.update(marked=_marked, name=_name, counted=counted, doi_url=doi_url, arxiv_url=arxiv_url)
_ENVIRONMENT.filters.update(evidence=describe_evidence, brief=_brief, host=host_of, number="{:,}".format)
_ENVIRONMENT.filters.update(link_name=link_name)
_ENVIRONMENT.globals.update(address=_address)


def render(template: str, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(_ENVIRONMENT.get_template(f"{template}.html").render(values).encode(errors="replace"))
