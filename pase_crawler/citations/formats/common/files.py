"""The files on the user's computer that a record links, as reference managers write them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

MAX_FILES = 5
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|ps|ps\.gz)$")
_MAX_LENGTH = 4000


def linked_paths(values: Iterable[str]) -> tuple[str, ...]:
    """A value may hold several, each a path, a `file:` address or BibTeX's description:path:type."""
    named = (value[:_MAX_LENGTH] for value in values if ".p" in value or ".P" in value)
    parts = (part.strip() for value in named for part in re.split(r"(?<!\\);|[\r\n]+", value))
    paths = (path for part in parts for path in _readings(part) if _DOCUMENT.search(path))
    return tuple(dict.fromkeys(path for path in paths if not re.match(r"(?i)(?:https?|ftp|s3|gs)://", path)))


def _readings(text: str) -> Iterator[str]:
    """JabRef and Zotero put a backslash before a colon, which in a plain Windows path divides folders."""
    text = text.replace("$\\backslash$", "\\")
    if described := re.fullmatch(r"(?:[^:\\]|\\.)*:(.+?):[\w/+. -]*(?::.*)?", text):
        yield re.sub(r"\\([\\:;$_&%#])|\{\\?(.)\}", r"\1\2", described[1])
    else:
        yield from (text, re.sub(r"\\([\\:;$_&%#])", r"\1", text))


def existing_files(paths: Iterable[str], bibliography: Path) -> list[Path]:
    """Those that are there. A relative one starts from the bibliography's folder."""
    places = (place for path in paths for place in _places(path, bibliography))
    return list(dict.fromkeys(filter(_is_file, places)))[:MAX_FILES]


def _places(text: str, bibliography: Path) -> Iterator[Path]:
    folder = bibliography.parent
    if text.startswith("internal-pdf://"):
        # EndNote keeps them beside its library, in NAME.Data/PDF.
        name = unquote(text.removeprefix("internal-pdf://"))
        yield from (store / name for store in (*folder.glob("*.Data/PDF"), folder / "PDF") if _is_local(name, folder))
        return
    if text.lower().startswith("file:"):
        text = re.sub(r"(?i)^file:(?://localhost|//(?=/|[a-z]:))?(?:/(?=[a-z]:))?", "", unquote(text))
    text = text.replace("\\", "/")
    # Mendeley leaves out the first slash.
    for path in (text, f"/{text}") if _is_local(text, folder) else ():
        yield Path.home() / path[2:] if path.startswith("~/") else folder / path


def _is_local(path: str, folder: Path) -> bool:
    """Windows would sign in to any server that a path names."""
    share = PureWindowsPath(path).drive
    return not re.match(r"[\\/]{2}|[\\/]\?", path) or (bool(share) and share == PureWindowsPath(folder).drive)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False
