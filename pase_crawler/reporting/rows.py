"""What the reports say of each citation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.reporting.folder import Result
from pase_crawler.terminal import counted


@dataclass(frozen=True)
class Row:
    citation: Citation
    result: Result

    @property
    def title(self) -> str:
        cited = self.citation
        return str(self.result["title"] or cited.doi or cited.arxiv_id or next(iter(cited.urls), "(no title)"))

    @property
    def best_link(self) -> str | None:
        """For a miss, the page that is likeliest to give a person the paper."""
        cited, reason = self.citation, self.result["reason"]
        if reason is None:
            return None
        own = [cited.doi and doi_url(cited.doi), cited.arxiv_id and arxiv_url(cited.arxiv_id)]
        title = self.result["title"]
        search = title and f"https://scholar.google.com/scholar?{urlencode({'q': title}, errors='replace')}"
        # A list that names the title without a link is of less use than the publisher's page.
        is_obstacle = reason["code"] not in ("no_copy", "page_budget")
        return next(
            filter(None, (reason["url"] if is_obstacle else None, *own, reason["url"], *cited.urls, search)), None
        )

    @property
    def evidence(self) -> str:
        return describe_evidence(self.result["copies"][0]["evidence"] if self.result["copies"] else {})


def describe_evidence(found: Mapping[str, Any]) -> str:
    parts = (
        found.get("title_page") and f"the title on page {found['title_page']}",
        found.get("authors") and f"the byline with {', '.join(found['authors'])}",
        found.get("doi") and f"the DOI {found['doi']}",
        found.get("arxiv_id") and f"the stamp arXiv:{found['arxiv_id']}",
        found.get("at_cited_address") and "the cited address",
        found.get("pages") and counted(found["pages"], "page"),
    )
    return "; ".join(filter(None, parts))


def rows(records: list[Citation | BadRecord], results: Mapping[str, Result]) -> Iterator[Row]:
    """In the order of the input."""
    for record in records:
        if record.id in results:
            yield Row(record if isinstance(record, Citation) else Citation(record.id), results[record.id])
