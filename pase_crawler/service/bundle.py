"""A list as one zip that works on another computer: its papers, its reports and its bibliography."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, count
from pathlib import Path, PurePath
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from pase_crawler.citations.formats.local_paths import without_local_paths
from pase_crawler.citations.formats.tex.bibtex_writer import write_bibtex
from pase_crawler.citations.reader import Bibliography
from pase_crawler.collection.folder import Folder, json_line
from pase_crawler.collection.lists import CitationList
from pase_crawler.errors import InputError
from pase_crawler.file_names import file_stem, safe_name
from pase_crawler.model.causes import Cause
from pase_crawler.model.citation import Citation
from pase_crawler.model.result import Companion, Copy, Result, Status, code_of, reason, unfetched
from pase_crawler.reporting.access import NO_ACCESS, Access
from pase_crawler.reporting.flow import flow_of, works_of
from pase_crawler.reporting.reports import Row, rows, work_rows, write_flow, write_page, write_table
from pase_crawler.reporting.views import linked_file, links_of, work_links
from pase_crawler.terminal import counted

_FAULTS_NAMED = 5


class Bundle:
    """The constructor checks every file, so that a fault is reported before anything is written."""

    def __init__(
        self,
        folder: Folder,
        listed: CitationList,
        bibliography: Bibliography,
        results: Mapping[str, Result],
        access: Access = NO_ACCESS,
    ) -> None:
        self._folder, self._list, self._bibliography, self._access = folder, listed, bibliography, access
        self.stem = safe_name(listed.stem) or "list"
        self.files: dict[str, Path] = {}
        """By their names in the zip."""
        self.companions: dict[str, Path] = {}
        self.left_out: list[str] = []
        """Companions that cannot be had, each with its fault. They do not hold up the papers."""
        self._names: dict[tuple[str, str | None], str] = {}
        self._taken, self._faults = set[str](), list[str]()
        self._results = {row.result["id"]: self._relocated(row) for row in rows(bibliography.records, results)}
        if self._faults:
            raise InputError(_explanation(self._faults))

    def write(self, stream: IO[bytes], title: str | None = None) -> None:
        """The stream need not be seekable. `title` heads the report."""
        with tempfile.TemporaryDirectory(prefix="pase-") as scratch:
            self._write_views(Path(scratch), title or self._list.name)
            views = {path.name: path for path in sorted(Path(scratch).iterdir())}
            # PDFs hardly shrink, but some unpackers cannot read a streamed entry that is only stored.
            with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                for name, path in (views | self.files | self.companions).items():
                    archive.write(path, name)

    def _relocated(self, row: Row) -> Result:
        result = row.result
        copies = [copy | {"file": copy["file"] and self._name(copy["file"], copy, row)} for copy in result["copies"]]
        result = result | {"copies": copies, "file": copies[0]["file"] if copies else None}
        stem = result["file"].partition(".")[0] if result["file"] else f"papers/{_stem(row)}"
        result["companions"] = [self._carried(one, stem) for one in row.companions]
        if result["reason"] and code_of(result) == Cause.SAVE_FAILED:
            # The original message names a local path.
            result["reason"] = reason(Cause.SAVE_FAILED, "The copy could not be saved.", result["reason"]["url"])
        return result

    def _name(self, file: str, copy: Copy, row: Row) -> str:
        """Records that have one file share its name."""
        place = "papers" if row.result["status"] == Status.FOUND else "unverified"
        if (place, copy["sha256"]) not in self._names:
            extension = next((end for end in (".ps.gz", ".ps") if file.endswith(end)), ".pdf")
            name = self._free_name(f"{place}/{_stem(row)}", extension)
            self._names[place, copy["sha256"]], self.files[name] = name, self._folder.path / file
            if fault := self._fault(file, copy["sha256"]):
                self._faults.append(f"{PurePath(file).name} (for {row.result['id']}) {fault}")
        return self._names[place, copy["sha256"]]

    def _carried(self, one: Companion, stem: str) -> Companion:
        if one["reason"] and one["reason"]["code"] == Cause.SAVE_FAILED:
            return one | {"reason": reason(Cause.SAVE_FAILED, "It could not be saved.", one["url"])}
        if not (file := one["path"]):
            return one
        if (key := (stem, one["sha256"])) not in self._names:
            if fault := self._fault(file, one["sha256"]):
                self.left_out += {f"{PurePath(file).name} {fault}"}.difference(self.left_out)
                why = reason(Cause.NOT_CHECKED, f"It is not in the bundle, as its file {fault}.", one["url"])
                return unfetched(one["kind"], one["url"], one["page"]) | {"reason": why}
            self._names[key] = self._free_name(f"{stem}-{one['kind']}", "".join(PurePath(file).suffixes))
            self.companions[self._names[key]] = self._folder.path / file
        return one | {"path": self._names[key]}

    def _free_name(self, stem: str, extension: str) -> str:
        names = (f"{stem}{mark}{extension}" for mark in chain([""], (f"-{number}" for number in count(2))))
        name = next(name for name in names if _folded(name) not in self._taken)
        self._taken.add(_folded(name))
        return name

    def _fault(self, file: str, sha256: str | None) -> str | None:
        if "://" in file:
            return "is in a remote store"
        if self._folder.holds(file, sha256, None):
            return None
        return "is damaged or was changed" if self._folder.stamp(file) else "is missing"

    def _write_views(self, target: Path, title: str) -> None:
        listed, bibliography, results = self._list, self._bibliography, self._results
        works = works_of(bibliography.records, results)
        flow = flow_of(works, listed.file_names, bibliography.file_of, results)
        records = rows(bibliography.records, results, self._access)
        shown = work_rows(works, results, self._access) if listed.is_combined else records
        write_page(target / "report.html", self._folder, title, shown, flow, is_in_folder=False)
        write_table(target / "report.csv", records)
        write_flow(target / "prisma.csv", flow)
        (target / "results.jsonl").write_bytes(b"".join(map(json_line, results.values())))
        data, extension = linked_file(self._without_own_files(), results, links_of)
        # JabRef takes no files from RIS, so there is always BibTeX.
        for_managers = write_bibtex(*bibliography.work_entries(works, work_links(works, results, links_of)))
        for ending, content in {"bib": for_managers, extension: data}.items():
            (target / f"{self.stem}-linked.{ending}").write_bytes(content)

    def _without_own_files(self) -> Bibliography:
        """A list that comes back in its own format would keep the paths that the user's file has."""
        if not self._bibliography.keeps_format:
            return self._bibliography
        source = self._list.sources[0]
        return replace(source, data=without_local_paths(*self._bibliography.with_links({}), source.encoding)).parse()


def _stem(row: Row) -> str:
    cited = row.citation.completed_by(Citation.from_fields(row.result.get("record") or {}))
    return file_stem(replace(cited, title=cited.title or row.result["title"] or ""))


def _folded(name: str) -> str:
    """Windows compares names in upper case, where the dotless i is an I, and macOS folds their case."""
    return name.upper().casefold()


def _explanation(faults: list[str]) -> str:
    more = [f"{len(faults) - _FAULTS_NAMED:,} more"] if faults[_FAULTS_NAMED:] else []
    return (
        f"No bundle was made, because {counted(len(faults), 'file')} cannot be had: "
        f"{'; '.join(faults[:_FAULTS_NAMED] + more)}. Search again, which saves such files anew, or attach your copies."
    )
