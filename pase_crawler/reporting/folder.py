"""The files of `PASE_DIR`."""

import json
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from pase_crawler.errors import InputError
from pase_crawler.reporting.inputs import Input

Result = dict[str, Any]


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def results_path(self) -> Path:
        return self.path / "results.jsonl"

    @property
    def report_path(self) -> Path:
        return self.path / "report.html"

    @property
    def table_path(self) -> Path:
        return self.path / "report.csv"

    @property
    def harvest_path(self) -> Path:
        return self.path / "harvest.jsonl"

    @property
    def journal_path(self) -> Path:
        return self.path / "journal.sqlite"

    @property
    def searches_path(self) -> Path:
        """It has a folder like this one for each search that `pase serve` ran."""
        return self.path / "searches"

    def result_files(self) -> list[Path]:
        """Those of all searches and harvests, oldest first."""
        earlier = [*sorted(self._history_folder.glob("*.jsonl")), *self.searches_path.glob("*/results.jsonl")]
        paths = [*earlier, self.results_path, self.harvest_path]
        return [path for path in paths if path.is_file()]

    def _remove_partial_files(self) -> None:
        """Those that a killed run left."""
        for folder in (self.path, self._input_folder, self.picture_path("").parent):
            for partial in folder.glob(f".{'?' * 32}.part"):
                partial.unlink(missing_ok=True)

    def linked_path(self, source: Input, extension: str) -> Path:
        return self.path / f"{Path(source.name).stem[:60]}-linked.{extension}"

    def picture_path(self, sha256: str) -> Path:
        return self.path / ".first-pages" / f"{sha256}.jpg"

    def location_of(self, file: str) -> str:
        """A result's `file` as an absolute path, or as the address that it is."""
        return file if "://" in file else str(self.path / file)

    def with_locations(self, result: Result) -> Result:
        """The result for a reader who does not know the folder."""
        copies = {"copies": [*map(self.with_locations, result["copies"])]} if "copies" in result else {}
        return result | copies | {"file": result["file"] and self.location_of(result["file"])}

    def check_not_overwritten(self, own_file: Path) -> None:
        written = (self.results_path, self.report_path, self.table_path)
        if (
            own_file.resolve() in map(Path.resolve, written)
            or own_file.resolve().parent == self._input_folder.resolve()
        ):
            raise InputError(f"A run replaces {own_file}; copy it elsewhere, or choose another PASE_DIR.")

    def set_aside(self, path: Path) -> None:
        """Move an earlier run's file into the history, and leave an empty one."""
        if path.exists() and (stat := path.stat()).st_size:
            history = self._history_folder
            history.mkdir(exist_ok=True)
            path.replace(history / f"{datetime.fromtimestamp(stat.st_mtime):%Y-%m-%dT%H%M%S.%f}-{path.name}")
        path.touch()

    def begin_run(self, source: Input) -> str | None:
        """Set the last run's results aside, and keep the input, from which `pase attach` writes it back again.

        Returns the name of the last run's input.
        """
        self._remove_partial_files()
        last = next((path.name for path in self._input_folder.glob("*")), None)
        self.set_aside(self.results_path)
        kept = self._input_folder / Path(source.name).name
        write_atomically(kept, source.data)
        for earlier in self._input_folder.iterdir():
            if not earlier.samefile(kept):
                earlier.unlink()
        return last

    def kept_input(self) -> Input:
        kept = next((path for path in self._input_folder.glob("*") if path.suffix != ".part"), None)
        if kept is None or not self.results_path.exists():
            raise InputError(
                f"There are no results in {self.path}; run `pase find` first, or name its folder with --dir."
            )
        return Input(kept.name, kept.read_bytes())

    def results(self) -> dict[str, Result]:
        """By id. A crash may have cut the last line short."""
        with self.results_path.open("rb") as file:
            return {result["id"]: result for result in (json.loads(line) for line in file if line.endswith(b"\n"))}

    def replace_results(self, results: Iterable[Result]) -> None:
        with replacing(self.results_path) as file:
            file.writelines(map(result_line, results))

    @property
    def _history_folder(self) -> Path:
        return self.path / "earlier-results"

    @property
    def _input_folder(self) -> Path:
        return self.path / ".input"


def result_line(result: Result) -> bytes:
    return json.dumps(result, ensure_ascii=False).encode(errors="replace") + b"\n"


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
