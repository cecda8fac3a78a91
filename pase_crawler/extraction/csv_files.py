"""Save each table's cells as a CSV file."""

import csv
from typing import Any

from pase_crawler.extraction.exports import export_path
from pase_crawler.extraction.paper import Paper
from pase_crawler.spreadsheets import as_text


def extract(paper: Paper) -> dict[str, Any]:
    tables = paper.fields.get("tables", [])
    for position, table in enumerate(tables, 1):
        if paper.options.csv_dir and table.get("cells"):
            path = export_path(paper, paper.options.csv_dir, "table", position, "csv")
            # Without the byte order mark, Excel misreads UTF-8.
            with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                csv.writer(file).writerows(map(as_text, row) for row in table["cells"])
            table["csv"] = str(path)
    return {"tables": tables} if tables else {}
