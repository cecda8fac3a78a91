"""Save a picture of each figure, table, algorithm and equation."""

from typing import Any

from pase_crawler.extraction.exports import export_path
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.pictures import picture_of


def extract(paper: Paper) -> dict[str, Any]:
    found: dict[str, Any] = {
        name: paper.fields[name] for name in ("figures", "tables", "algorithms", "equations") if name in paper.fields
    }
    for name, items in found.items():
        for position, item in enumerate(items, 1):
            if paper.options.png_dir and item.get("box"):
                path = export_path(paper, paper.options.png_dir, name.removesuffix("s"), position, "png")
                path.write_bytes(picture_of(paper.pdf, [item, *item.get("continued", ())]))
                item["png"] = str(path)
    return found
