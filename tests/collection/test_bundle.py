"""A bundle is unpacked somewhere else, and every link in it is followed."""

import csv
import hashlib
import io
import shutil
import zipfile
from contextlib import closing
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

import openpyxl
import pytest
from click.testing import CliRunner
from parsel import Selector

from demo.documents import paper
from pase_crawler.citations.formats.common.entries import Entry
from pase_crawler.citations.formats.tex.bibtex_writer import write_bibtex
from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.cli import main
from pase_crawler.collection.folder import Folder
from pase_crawler.collection.inputs import Input
from pase_crawler.collection.lists import CitationList
from pase_crawler.collection.opening import open_collection
from pase_crawler.model.citation import Citation
from pase_crawler.service.bundle import Bundle
from tests.support.commands import Commands, json_lines
from tests.support.web import Web

SORTING, MOONS = "Sorting Networks for Sparse Inputs", 'Tides: "Icy" Moons <of> Jupiter/Saturn?'
PAPERS = {"sorting": paper(SORTING), "moons": paper(MOONS)}
BIB = f"""@article{{sorting, title = {{{SORTING}}}, author = {{Example, Ada}}, year = 2020, note = {{Read it}},
  howpublished = {{http://ada.test/a/b}}}}
@article{{again, title = {{{SORTING}}}, author = {{Example, Ada}}, year = 2020}}
@article{{moons, title = {{{MOONS}}}, author = {{Example, Ada}}, file = {{:HOME/own.pdf:PDF}}, year = 2018}}
@article{{closed, title = {{A Field Guide to Coastal Lichens}}, author = {{Example, Ada}}, file = {{HOME/gone.pdf}}}}
% @misc{{old, file = {{Text:HOME/old.pdf:PDF}}}}
@Comment{{jabref-meta: fileDirectory-ada-laptop:HOME;}}
"""


def bundle(*arguments, code=0):
    run = CliRunner().invoke(main, ["bundle", *map(str, arguments)])
    assert run.exit_code == code, (run.output, run.exception)
    return run


def linked(data):
    """For each record, the files that it links."""
    return parse_bibliography(data, "linked").linked_paths()


def contents(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A run whose store is outside its folder, so that its results have whole paths."""
    root = tmp_path_factory.mktemp("private")
    (root / "own.pdf").write_bytes(PAPERS["moons"])
    (root / "My thesis.bib").write_text(BIB.replace("HOME", str(root)))
    with Web({"ada.test/": f'<li>{SORTING} <a href="s.pdf">pdf</a>', "ada.test/s.pdf": PAPERS["sorting"]}) as web:
        Commands(root, web).find("My thesis.bib", "data", f"-sFILES_STORE={root / 'store'}")
    return root


def test_every_link_works_where_the_bundle_is_unpacked(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "2 papers in My-thesis-papers.zip" in bundle("--dir", run / "data").stderr
    shutil.unpack_archive("My-thesis-papers.zip", there := tmp_path / "elsewhere")
    files = {path.relative_to(there).as_posix(): path.read_bytes() for path in there.rglob("*.*")}
    sorting = "papers/Example-2020-Sorting-Networks-for-Sparse-Inputs.pdf"
    moons = "papers/Example-2018-Tides-Icy-Moons-of-Jupiter-Saturn.pdf"
    views = {"report.html", "report.csv", "prisma.csv", "results.jsonl", "My-thesis-linked.bib"}
    assert files.keys() == {sorting, moons, *views}
    assert (files[sorting], files[moons]) == (PAPERS["sorting"], PAPERS["moons"])
    assert not [name for name, data in files.items() if run.name.encode() in data]

    page = Selector(files["report.html"].decode())
    addresses = [unquote(one) for one in page.xpath("//@href | //@src").getall()]
    assert {one for one in addresses if not one.startswith(("http", "mailto:", "data:"))} == {sorting, moons}
    assert len(page.css("img")) == 3
    expected = {"sorting": sorting, "again": sorting, "moons": moons}
    table = csv.DictReader(files["report.csv"].decode("utf-8-sig").splitlines())
    for lines in (table, json_lines(files["results.jsonl"].decode())):
        assert {line["id"]: line["file"] for line in lines if line["file"]} == expected
    assert linked(files["My-thesis-linked.bib"]) == {key: (name,) for key, name in expected.items()}
    assert b"note = {Read it},\n  howpublished = {http://ada.test/a/b}" in files["My-thesis-linked.bib"]
    assert contents(bundle("-", "--dir", run / "data").stdout_bytes) == files


def test_a_lost_or_changed_file_is_named_and_the_earlier_zip_stays(run, tmp_path):
    (target := tmp_path / "out.zip").write_text("earlier")
    first, second = sorted((run / "store").glob("*.pdf"))
    kept = first.read_bytes()
    first.write_bytes(kept[:-1] + b"?")
    second.rename(aside := run / "aside")
    try:
        message = bundle(target, "--dir", run / "data", code=2).stderr
    finally:
        first.write_bytes(kept)
        aside.rename(second)
    assert f"{first.name} (for moons) is damaged" in message and f"{second.name} (for sorting) is missing" in message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_bad_arguments_cost_nothing(run, tmp_path):
    assert "no results" in bundle(tmp_path / "out.zip", "--dir", tmp_path, code=2).stderr
    assert "would be replaced" in bundle(run / "My thesis.bib", "--dir", run / "data", code=2).stderr
    assert "cannot be written" in bundle(tmp_path, "--dir", run / "data", code=2).stderr
    assert not list(tmp_path.iterdir())


class Pipe(io.RawIOBase):
    data = b""

    def write(self, part):
        self.data += bytes(part)
        return len(part)


@pytest.fixture
def bundled(run, tmp_path):
    """The files of a bundle of these exports, where each record has a file that holds its id."""
    with closing(open_collection(Folder(run / "data"))) as collection:
        found = collection.result(collection.find_list(), "sorting")

    def make(*exports, changes=None):
        listed = CitationList.of([Input(f"list{at or ''}.x", data) for at, data in enumerate(exports)])
        bibliography, results = listed.parse(), {}
        for at, record in enumerate(bibliography.records):
            (tmp_path / f"{at}.pdf").write_bytes(data := record.id.encode())
            copy = found["copies"][0] | {"file": f"{at}.pdf", "sha256": hashlib.sha256(data).hexdigest()}
            results[record.id] = found | {"id": record.id, "title": record.title, "copies": [copy]}
            results[record.id] |= (changes or {}).get(record.id, {})
        Bundle(Folder(tmp_path), listed, bibliography, results).write(pipe := Pipe())
        return contents(pipe.data)

    return make


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["ID", "Title", "File", "Notes"])
    book.active.append(["a", SORTING, r"C:\Users\secret\a.pdf", "kept"])
    book.active["D2"].hyperlink = "file:///home/secret/a.pdf"
    book.save(data := io.BytesIO())
    return data.getvalue()


RIS = f"TY  - JOUR\nID  - a\nTI  - {SORTING}\n"
EXPORTS = {
    "ris": (
        f"{RIS}L1  - secret/a.pdf\n/home/secret/b.pdf\nL4  - \nKW  - kept\nUR  - file:///C:/secret/a.pdf\n"
        "L2  - D:\\secret\\a.html\nER  - \n"
    ).encode("utf-16"),
    "bib": (
        f"@book{{a, bdsk-file-1 = {{c2VjcmV0secret}}, title = {{{SORTING}}}, url = {{file:///secret/a}},\n"
        "note = {kept}, file = {Text:C\\:\\\\secret\\\\a.pdf:PDF;:secret/b.pdf:PDF}}"
    ).encode(),
    "csv": f'ID;Title;File Attachments;Notes\na;{SORTING};"/home/secret/a.pdf; /home/secret/b.pdf";kept\n'.encode(),
    "tsv": f"ID\tTitle\tWhere\tNotes\na\t{SORTING}\t\\\\secret\\share\\a.pdf\tkept\n".encode(),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("extension", EXPORTS)
def test_the_list_comes_in_its_own_format_and_as_bibtex_without_its_own_paths(bundled, extension):
    files = bundled(EXPORTS[extension])
    own = files[f"list-linked.{extension}"]
    for data in (own, files["list-linked.bib"]):
        [(path,)] = linked(data).values()
        assert files[path] == b"a"
    text = b"".join(contents(own).values() if extension == "xlsx" else [own]).replace(b"\0", b"")
    assert b"kept" in text and b"secret" not in text + b"".join(files.values())


def test_names_suit_windows_and_differ_whatever_their_case(bundled):
    titles = ["Kirmizi", "KIRMIZI", "Kırmızı", "Kirmizi 2", "NUL", "../../a\\b:c*d. ", "論文" * 200, "Not proven"]
    text = "".join(f"TY  - JOUR\nID  - {at}\nTI  - {title}\nER  - \n" for at, title in enumerate(titles))
    failed = {"code": "save_failed", "message": "No room in /home/secret", "url": None, "line": None}
    changes = {"7": {"status": "unverified"}, "a": {"status": "incomplete", "reason": failed, "copies": []}}
    files = bundled(text.encode(), f"{RIS}ER  - \n".encode(), changes=changes)
    names = [name for name in files if "/" in name]
    assert len({name.upper() for name in names}) == len(titles) and names[-1] == "unverified/Not-proven.pdf"
    for path in map(PureWindowsPath, names):
        assert len(path.parts) == 2 and len(path.name.encode()) < 140 and Path(path.name).stem.upper() != "NUL"
        assert not set(path.name) & set('<>:"|?* ')
    for name in ("combined-linked.ris", "combined-linked.bib"):
        assert {key: files[path] for key, (path,) in linked(files[name]).items()} == {
            str(at): b"%d" % at for at in range(7)
        }
    assert b"secret" not in b"".join(files.values())


def test_bibtex_keeps_any_id_and_title_apart_from_its_syntax():
    records = [Citation(key, f"50% of {{A}} & B_{at} #1") for at, key in enumerate(["a, b}", "AB", "論文", "ab-1"])]
    read = parse_bibliography(write_bibtex(list(map(Entry, records)), [None] * 4), "a.bib").records
    assert [one.title for one in read] == [one.title for one in records]
    assert [one.id for one in read] == ["ab", "AB-1", "work", "ab-1-3"]
