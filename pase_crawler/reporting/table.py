"""The report as CSV."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from pase_crawler.reporting.folder import Folder, replacing
from pase_crawler.reporting.rows import Row
from pase_crawler.spreadsheets import as_text

COLUMNS = "id status title authors year doi file url evidence trail reason explanation link_to_open tried same_as"
_LONGEST_CELL = 32_000


def write_table(folder: Folder, rows: Iterable[Row]) -> Path:
    # Without the byte order mark, Excel misreads UTF-8.
    with replacing(folder.table_path) as file, io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(COLUMNS.split())
        writer.writerows([as_text(str(cell or ""))[:_LONGEST_CELL] for cell in _cells(folder, row)] for row in rows)
    return folder.table_path


def _cells(folder: Folder, row: Row) -> tuple[object, ...]:
    result, cited, reason = row.result, row.citation, row.result["reason"] or {}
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
        result["file"] and folder.location_of(result["file"]),
        result["url"],
        row.evidence,
        " > ".join(part for trail in trails for part in (trail["source"], *(step["url"] for step in trail["steps"]))),
        reason.get("code"),
        reason.get("message"),
        row.best_link,
        "; ".join(tried),
        result["same_as"],
    )
