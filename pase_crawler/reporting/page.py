"""The report as one HTML file, with no script and nothing to fetch."""

import base64
from collections import Counter
from datetime import date
from importlib.resources import files
from itertools import count
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined

from pase_crawler.reporting.folder import Folder, replacing
from pase_crawler.reporting.rows import Row

MAX_EMBEDDED_PICTURES = 2000
_STATUSES = {
    "found": "Found",
    "unverified": "Unverified",
    "incomplete": "Incomplete",
    "not_found": "Not found",
    "invalid": "Invalid",
}


def write_page(folder: Folder, name: str, rows: list[Row]) -> Path:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    pictures = count()

    def picture(sha256: str | None) -> str | None:
        """Browsers choke on a larger file, so the later pictures stay beside it."""
        path = folder.picture_path(sha256 or "")
        if not path.exists():
            return None
        if next(pictures) >= MAX_EMBEDDED_PICTURES:
            return path.relative_to(folder.path).as_posix()
        return f"data:image/jpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"

    counts = Counter(row.result["status"] for row in rows)
    values = {"name": name, "rows": rows, "statuses": _STATUSES, "counts": counts, "today": date.today()}
    with replacing(folder.report_path) as file:
        parts = template.generate(values, picture=picture, file_link=_file_link)
        file.writelines(part.encode(errors="replace") for part in parts)
    return folder.report_path


def _file_link(file: str | None) -> str | None:
    """Relative where the result's is, so that the folder can be moved. A browser cannot open a remote store's."""
    if not file or "://" in file:
        return None
    return Path(file).as_uri() if Path(file).is_absolute() else quote(file)
