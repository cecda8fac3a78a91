"""Name the files that are saved for a paper's tables and figures."""

import hashlib
from pathlib import Path

from pase_crawler.extraction.paper import Paper


def export_path(paper: Paper, folder: Path, label: str, position: int, extension: str) -> Path:
    """Papers of one name in different folders must not overwrite each other's files."""
    mark = hashlib.sha256(bytes(paper.path.resolve())).hexdigest()[:6]
    return Path(folder, f"{paper.path.stem[:50]}-{mark}-{label}-{position}.{extension}")
