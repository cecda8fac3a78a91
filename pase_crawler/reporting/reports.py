"""The report, as one HTML file with no script and nothing to fetch, and as a table."""

import base64
import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from pase_crawler.citations.repeats import CitedWork
from pase_crawler.collection.folder import Folder, replacing
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.model.result import Companion, Result, code_of, companions_of
from pase_crawler.model.urls import host_of
from pase_crawler.reporting.access import NO_ACCESS, Access, request_to_author
from pase_crawler.reporting.flow import Flow, result_of
from pase_crawler.spreadsheets import as_text
from pase_crawler.terminal import counted

MAX_EMBEDDED_PICTURES = 2000
COLUMNS = (
    "id status title authors year doi file url evidence trail reason explanation link_to_open tried same_as retracted "
    "from_file library_link companions"
)
_LONGEST_CELL = 32_000
_TITLE_SEARCH = "https://scholar.google.com/scholar?"
_ORDER = ("found", "unverified", "incomplete", "not_found", "invalid")
_STATUSES = {name: name.replace("_", " ").capitalize() for name in _ORDER}


@dataclass(frozen=True)
class Row:
    citation: Citation
    result: Result
    access: Access = NO_ACCESS

    @property
    def title(self) -> str:
        cited = self.citation
        return str(self.result["title"] or cited.doi or cited.arxiv_id or next(iter(cited.urls), "(no title)"))

    @cached_property
    def best_link(self) -> str | None:
        """For a miss, the page that is likeliest to give a person the paper."""
        cited, reason = self.citation, self.result["reason"]
        if reason is None:
            return None
        doi = self._work.doi
        own = [doi and doi_url(doi), cited.arxiv_id and arxiv_url(cited.arxiv_id)]
        title = self.result["title"]
        search = title and f"{_TITLE_SEARCH}{urlencode({'q': title}, errors='replace')}"
        # A list that names the title without a link is of less use than the publisher's page.
        is_obstacle = reason["code"] not in ("no_copy", "page_budget")
        return next(
            filter(None, (reason["url"] if is_obstacle else None, *own, reason["url"], *cited.urls, search)), None
        )

    @cached_property
    def library_link(self) -> str | None:
        """For a miss, where the user's own library may have it."""
        if not (reason := self.result["reason"]):
            return None
        paywall = reason["url"] if reason["code"] == Cause.PAYWALL else None
        return self.access.library_link(self._work, paywall or next(iter(self.citation.urls), None))

    @cached_property
    def request(self) -> str | None:
        """For a miss, a `mailto:` link with a drafted request to the author."""
        return request_to_author(self._work) if self.result["reason"] and self.result["status"] != "invalid" else None

    @cached_property
    def _work(self) -> Citation:
        """The citation, completed by the search and without a DOI that proved wrong."""
        is_doi_bad = any(one["cause"] in (Cause.DEAD_DOI, Cause.WRONG_DOI) for one in self.result["rejected"])
        cited = replace(self.citation, doi=None) if is_doi_bad else self.citation
        return cited.completed_by(Citation.from_fields(self.result.get("record") or {}))

    @property
    def companions(self) -> list[Companion]:
        return companions_of(self.result)

    @property
    def evidence(self) -> str:
        return describe_evidence(self.result["copies"][0]["evidence"] if self.result["copies"] else {})


def link_name(url: str) -> str:
    return "Search for the title" if url.startswith(_TITLE_SEARCH) else f"Open at {host_of(url)}"


def describe_evidence(found: Mapping[str, Any]) -> str:
    points = found.get("points", {})
    parts = (
        found.get("accepted") and "your word for it",
        found.get("title_page") and f"the title on page {found['title_page']}",
        "changed_title" in points and f'a changed title, "{found["title"]}"',
        "nearly_the_title" in points and f'worded "{found["title"]}"',
        found.get("ocr") and "read by OCR",
        found.get("authors") and f"the byline with {', '.join(found['authors'])}",
        found.get("doi") and f"the DOI {found['doi']}",
        found.get("arxiv_id") and f"the stamp arXiv:{found['arxiv_id']}",
        "cited_pages" in points and "the cited page numbers",
        "indexed_version" in points and "an index's link from the cited DOI",
        found.get("at_cited_address") and "the cited address",
        found.get("pages") and counted(found["pages"], "page"),
    )
    return "; ".join(part for part in parts if part)


def rows(records: list[Citation | BadRecord], results: Mapping[str, Result], access: Access = NO_ACCESS) -> list[Row]:
    """A row for each record that has a result, in the order of the input."""
    answered = (record for record in records if record.id in results)
    return [Row(one if isinstance(one, Citation) else Citation(one.id), results[one.id], access) for one in answered]


def work_rows(
    works: list[CitedWork | BadRecord], results: Mapping[str, Result], access: Access = NO_ACCESS
) -> list[Row]:
    """A row for each work, under its first record's id."""
    best = ((work.citation, result_of(work, results)) for work in works if isinstance(work, CitedWork))
    own = {one.id: result | {"id": one.id, "same_as": None} for one, result in best if result}
    return rows([work.citation if isinstance(work, CitedWork) else work for work in works], {**results, **own}, access)


def write_page(
    path: Path, folder: Folder, name: str, rows: list[Row], flow: Flow | None = None, *, is_in_folder: bool = True
) -> Path:
    """A page that is not in the run's folder refers to nothing there."""
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["link_name"] = link_name
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    pictures = count()

    def picture(sha256: str | None) -> str | None:
        """Browsers choke on a larger file, so the later pictures stay beside it."""
        if not (jpeg := folder.picture_path(sha256 or "")).exists():
            return None
        if next(pictures) >= MAX_EMBEDDED_PICTURES:
            return jpeg.relative_to(folder.path).as_posix() if is_in_folder else None
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg.read_bytes()).decode()}"

    counts = Counter(row.result["status"] for row in rows)
    values = {"name": name, "rows": rows, "statuses": _STATUSES, "counts": counts, "today": date.today()}
    with replacing(path) as file:
        parts = template.generate(values, flow=flow, picture=picture, file_link=_file_link, is_in_folder=is_in_folder)
        file.writelines(part.encode(errors="replace") for part in parts)
    return path


def _file_link(file: str | None) -> str | None:
    """Relative where the result's is, so that the folder can be moved. A browser cannot open a remote store's."""
    if not file or "://" in file:
        return file if file and file.startswith(("http://", "https://")) else None
    return Path(file).as_uri() if Path(file).is_absolute() else quote(file)


def write_table(path: Path, rows: list[Row], location_of: Callable[[str], str] = str) -> Path:
    """Without `location_of`, the files' paths stay as the results have them."""
    return _write_csv(path, COLUMNS.split(), (_cells(row, location_of) for row in rows))


def write_flow(path: Path, flow: Flow) -> Path:
    lines, step = [], ""
    for label, number in flow.lines():
        step = step if label.startswith(" ") else label
        lines.append((step, "" if label == step else label.strip(), str(number)))
    return _write_csv(path, ["step", "part", "count"], lines)


def _write_csv(path: Path, header: list[str], lines: Iterable[Iterable[object]]) -> Path:
    # Without the byte order mark, Excel misreads UTF-8.
    with replacing(path) as file, io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(header)
        writer.writerows([as_text(str(cell or ""))[:_LONGEST_CELL] for cell in cells] for cells in lines)
    return path


def _cells(row: Row, location_of: Callable[[str], str]) -> tuple[object, ...]:
    result, cited, reason = row.result, row.citation, row.result["reason"]
    trails = [copy["trail"] for copy in result["copies"][:1]]
    tried = [f"asked {', '.join(result['asked'])}"] if result["asked"] and reason else []
    tried += [f"{one['url']} ({one['detail']})" for one in result["rejected"]]
    return (
        result["id"],
        result["status"],
        row.title,
        "; ".join(map(str, cited.authors)),
        cited.year,
        cited.doi,
        result["file"] and location_of(result["file"]),
        result["url"],
        row.evidence,
        " > ".join(part for trail in trails for part in (trail["source"], *(step["url"] for step in trail["steps"]))),
        code_of(result),
        reason and reason["message"],
        row.best_link,
        "; ".join(tried),
        result["same_as"],
        result.get("retracted") and "yes",
        result.get("from_file"),
        row.library_link,
        "; ".join(dict.fromkeys(location_of(one["path"]) for one in row.companions if one["path"])),
    )
