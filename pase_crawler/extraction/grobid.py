"""Let a GROBID server supply the header and the references. What it does not give stays as it was extracted."""

import time
from typing import Any

import requests

from pase_crawler.extraction import grobid_tei
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.plan import chosen_steps
from pase_crawler.pdf.formats import as_pdf

_SECONDS_WHEN_BUSY = 2
_CONNECT_SECONDS = 5
# Consolidation would send the paper's details to Crossref, and may overwrite what the PDF says.
_FORM = {"consolidateHeader": "0", "consolidateCitations": "0", "includeRawCitations": "1"}


class GrobidError(Exception):
    pass


def extract(paper: Paper) -> dict[str, Any]:
    wanted = {step.name for step in chosen_steps(paper.options)}
    reply = _ask(paper, "processFulltextDocument" if "references" in wanted else "processHeaderDocument")
    if reply.status_code == requests.codes.no_content:
        return {}
    if not reply.ok:
        raise GrobidError(f"the server answered {reply.status_code} {' '.join(reply.text.split())[:100]}".strip())
    root = grobid_tei.parse(reply.content)
    fields = grobid_tei.header(root) if "header" in wanted else {}
    if "references" in wanted:
        fields["references"] = grobid_tei.references(root, with_contexts="contexts" in wanted)
    return {name: value for name, value in fields.items() if value}


def _ask(paper: Paper, service: str) -> requests.Response:
    """Post the file, again while the server is busy, for at most half of the document's time limit."""
    deadline = time.monotonic() + paper.options.timeout / 2
    url = f"{str(paper.options.grobid_url).rstrip('/')}/api/{service}"
    files = {"input": ("paper.pdf", as_pdf(paper.path.read_bytes()), "application/pdf")}
    while True:
        timeout = (_CONNECT_SECONDS, max(deadline - time.monotonic(), 0.1))
        try:
            reply = requests.post(url, _FORM, files=files, headers={"Accept": "application/xml"}, timeout=timeout)
        except requests.RequestException as error:
            cause = "did not answer in time" if isinstance(error, requests.Timeout) else "cannot be reached"
            raise GrobidError(f"the server at PASE_GROBID_URL {cause}") from None
        is_busy = reply.status_code == requests.codes.service_unavailable
        if not is_busy or time.monotonic() + _SECONDS_WHEN_BUSY > deadline:
            return reply
        time.sleep(_SECONDS_WHEN_BUSY)
