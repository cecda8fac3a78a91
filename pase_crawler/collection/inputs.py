"""A citation file as it was read, from a path, standard input or an address."""

from dataclasses import dataclass, field
from pathlib import Path

from pase_crawler.citations.formats.detection import MAX_BYTES
from pase_crawler.citations.reader import Bibliography, parse_bibliography, read_citation_file
from pase_crawler.errors import InputError
from pase_crawler.file_names import safe_name
from pase_crawler.model.urls import file_name, host_of
from pase_crawler.pdf.formats import detect_format

_SECONDS = 60
# The names of inputs that are no file.
ONE_CITATION, STANDARD_INPUT = "citation.txt", "citations.txt"


@dataclass(frozen=True)
class Input:
    name: str
    data: bytes
    origin: str = ""
    """The file's whole path, if it is one."""
    encoding: str | None = None
    """What the user said it is."""
    place: str = field(default="", compare=False)
    """The path as the user typed it, for messages."""
    batch: int = 0
    """How many times files had been added to its list before it was."""

    @property
    def handle(self) -> object:
        """Two inputs with equal handles are the same file."""
        return self.origin or (self.name, self.data)

    def parse(self) -> Bibliography:
        return parse_bibliography(self.data, self.place or self.name, self.encoding)

    @property
    def is_users_own(self) -> bool:
        """The links in a paper's reference list are a stranger's."""
        return not detect_format(self.data)


def load_input(place: str, encoding: str | None = None) -> Input:
    if place.startswith(("http://", "https://")):
        return Input(safe_name(Path(file_name(place)).stem)[:60] or "citations", _download(place), encoding=encoding)
    path = Path(place).expanduser()
    data = read_citation_file(path, encoding)
    # A name that is not valid text could not be stored.
    name, origin = (str(part).encode(errors="replace").decode() for part in (path.name, path.resolve()))
    return (
        Input(STANDARD_INPUT, data, "", encoding, place) if place == "-" else Input(name, data, origin, encoding, place)
    )


def _download(url: str) -> bytes:
    """The address may hold a password, so messages name only its host."""
    import requests

    data = bytearray()
    try:
        with requests.get(url, stream=True, timeout=_SECONDS) as reply:
            if not reply.ok:
                raise InputError(f"The citations file cannot be had: {host_of(url)} answered HTTP {reply.status_code}.")
            for part in reply.iter_content(1 << 20):
                data += part
                if len(data) > MAX_BYTES:
                    break
    except (requests.RequestException, ValueError) as error:
        raise InputError(f"The citations file cannot be had from its address ({type(error).__name__}).") from None
    return bytes(data)
