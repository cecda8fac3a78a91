"""The files on the user's computer that a record links, as reference managers write them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from pase_crawler.citations.formats.common.markup import from_latex

MAX_FILES = 5
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|ps|ps\.gz)$")
_DESCRIBED = re.compile(r"(?i)(?:[^:\\]|\\.)*+:(.+?\.(?:pdf|ps|ps\.gz)):.*")
_MAX_LENGTH = 4000


def linked_paths(values: Iterable[str]) -> tuple[str, ...]:
    """A value may hold several, each a path, a `file:` address or BibTeX's description:path:type."""
    named = (value[:_MAX_LENGTH] for value in values if ".p" in value or ".P" in value)
    parts = (part.strip() for value in named for part in re.split(r"(?<!\\);|[\r\n]+", value))
    paths = (path for part in parts for path in _readings(part) if _DOCUMENT.search(path))
    return tuple(dict.fromkeys(path for path in paths if not re.match(r"(?i)(?:https?|ftp|s3|gs)://", path)))


def _readings(text: str) -> Iterator[str]:
    """A backslash may divide a Windows path, shield a sign from the reference manager, or start a LaTeX accent."""
    text = text.replace("$\\backslash$", "\\")
    path = described[1] if (described := _DESCRIBED.fullmatch(text)) else text
    yield path
    yield re.sub(r"\\([\\:;$_&%#])", r"\1", path)
    if "{" in path:
        yield from_latex(path.replace("\\:", ":"))


def existing_files(paths: Iterable[str], bibliography: Path) -> list[Path]:
    """The linked files that exist. A relative path starts from the bibliography's folder."""
    places = (place for path in paths for place in places_of(path, bibliography.parent))
    return list(dict.fromkeys(filter(_is_file, places)))[:MAX_FILES]


def places_of(text: str, folder: Path) -> list[Path]:
    """The paths where the file may be. Network paths are left out, as Windows would sign in to their hosts."""
    if text.lower().startswith("file:"):
        text = re.sub(r"(?i)^file:(?://localhost|//(?=/|[a-z]:))?(?:/(?=[a-z]:))?", "", unquote(text))
    text = text.replace("\\", "/")
    if text.startswith("internal-pdf://"):
        # EndNote keeps them beside its library, in NAME.Data/PDF.
        name = unquote(text.removeprefix("internal-pdf://"))
        places = [store / name for store in (*folder.glob("*.Data/PDF"), folder / "PDF")]
    else:
        # Mendeley leaves out the first slash.
        places = [folder / re.sub("^~(?=/)", lambda _: Path.home().as_posix(), text), folder / f"/{text.lstrip('/')}"]
    return [place for place in places if _share(place) in ("", _share(folder))]


def _share(path: Path) -> str:
    text = str(path).replace("\\", "/")
    return "/".join(text.split("/")[:4]).lower() if text.startswith(("//", "/?")) else ""


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False
