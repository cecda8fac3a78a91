"""The exports that have the papers' texts, read back by the programs that people read them with."""

import io
import json
import sys
from contextlib import closing
from datetime import UTC, datetime
from hashlib import sha256

import pyarrow.parquet as pq
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt

from demo import papers
from pase_crawler.cli import main
from pase_crawler.extraction import grobid_tei
from pase_crawler.library.model import Part, PartKind, Record
from pase_crawler.library.reading import export_parquet
from pase_crawler.library.reading.export import export
from pase_crawler.library.reading.export_tei import tei_corpus
from pase_crawler.library.reading.export_text import markdown
from pase_crawler.library.reading.full_text import FullText, Section
from pase_crawler.library.storage.database import open_library
from pase_crawler.model.names import Name
from tests.support.library import add, sql
from tests.support.sample_library import FIND, HOME, MARKUP, fill

TITLES = [papers.CRAWLING.title, papers.ENTRIES.title, MARKUP]
HEADINGS = ["Abstract", "1 Introduction", "2 Method", "3 Results", "4 Conclusion", "Acknowledgements", "Figures and tables", "References"]  # fmt: skip


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("library"))


def run(folder, *flags, code=0):
    result = CliRunner().invoke(main, ["export", f"--dir={folder}", *map(str, flags)], catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result


@pytest.fixture(scope="module")
def first(folder):
    """The first paper's main version, as the dump has it."""
    return json.loads(run(folder, "-fjsonl").stdout.partition("\n")[0])["versions"][0]


def test_markdown_has_provenance_sections_tables_and_references(folder, first, tmp_path):
    run(folder, "-fmarkdown", f"--output-dir={tmp_path}")
    files = sorted(tmp_path.iterdir(), key=lambda path: path.stem[-1])
    assert "\n".join(file.read_text() for file in files) == run(folder, "-fmarkdown").stdout
    _, front, body = files[0].read_text().split("---\n", 2)
    assert yaml.safe_load(front).items() >= {
        "title": TITLES[0], "year": 2019, "url": FIND["url"], "retrieved": FIND["date"], "licence": "cc-by",
        "sha256": sha256((folder / "0.pdf").read_bytes()).hexdigest(), "found_by": "seeds", "trail": [HOME], "format": 1,
    }.items()  # fmt: skip
    page = etree.HTML(MarkdownIt("js-default").render(body))
    assert page.xpath("//h2/text()") == HEADINGS
    assert [row.xpath("*/text()") for row in page.xpath("//tr")] == first["parts"][0]["cells"]
    assert page.xpath("//p")[-1].text.endswith(first["references"][-1]["text"])


def test_plain_text_parts_papers_by_form_feeds(folder):
    texts = run(folder, "-ftext").stdout.split("\f\n")
    assert [text.split("\n\n")[1] for text in texts] == TITLES
    assert all("\nlicence: cc-by\n" in text.partition("\n\n")[0] for text in texts)


def test_tei_is_read_as_grobids_is(folder, first, tmp_path):
    run(folder, "-ftei", f"--output-dir={tmp_path}")
    [root] = [grobid_tei.parse(path.read_bytes()) for path in tmp_path.glob("*-1.tei.xml")]
    header, claimed = grobid_tei.header(root), first["claims"]["extracted"]
    assert (header["title"], header["authors"], header["year"]) == (TITLES[0], claimed["authors"], 2019)
    assert (header["abstract"], header["keywords"]) == (first["abstract"], first["keywords"])
    names = ("text", "title", "authors", "year", "venue", "volume", "pages", "doi")
    read, stored = ([[each[name] for name in names] for each in cited] for cited in (grobid_tei.references(root, with_contexts=False), first["references"]))  # fmt: skip
    assert read == stored != []
    assert root.findtext(".//{*}idno[@type='SHA-256']") == first["sha256"]
    # The parser refuses an id that is used twice.
    corpus = etree.fromstring(run(folder, "-ftei").stdout_bytes)
    assert [each.findtext(".//{*}title") for each in corpus.iterfind("{*}TEI")] == TITLES


def test_tei_has_the_equations_with_their_numbers(sqlite_database):
    printed = [("2a", "x < y"), (None, "y = 1"), (None, "")]
    equations = [{"number": number, "text": text, "mentions": []} for number, text in printed]
    works = [add(sqlite_database, title, equations=equations) for title in ("Lines", "Planes")]
    corpus = etree.fromstring(b"".join(export(sqlite_database, works, "tei")))
    found = [(each.text, each.findtext("{*}label")) for each in corpus.iterfind(".//{*}body/{*}div/{*}formula")]
    assert found == [("x < y", "(2a)"), ("y = 1", None)] * 2


def test_parquet_is_written_a_group_at_a_time(folder, first, tmp_path, monkeypatch):
    monkeypatch.setattr(export_parquet, "_GROUP_ROWS", 2)
    run(folder, "-o", path := tmp_path / "corpus.parquet")
    rows = pq.read_table(path).to_pylist()
    assert pq.read_metadata(path).num_row_groups == 2 and [row["title"] for row in rows] == TITLES
    assert (rows[0]["retrieved"], rows[0]["sha256"]) == (datetime(2026, 1, 1, tzinfo=UTC), first["sha256"])
    assert rows[0]["text"] and first["text"].startswith(rows[0]["text"])
    assert [each["work"] for each in rows[0]["references"]] == [each["work"] for each in first["references"]]
    with closing(open_library(folder)) as database:
        works = iter([1, 2, 3])
        assert next(export(database, works, "parquet")).startswith(b"PAR1") and list(works) == [3]
    assert pq.read_table(io.BytesIO(run(folder, "-fparquet", "--year=1900").stdout_bytes)).num_rows == 0


def test_what_cannot_be_done_gets_one_sentence_and_leaves_the_old_file(folder, tmp_path, monkeypatch):
    (old := tmp_path / "old.parquet").write_text("old")
    monkeypatch.delitem(sys.modules, export_parquet.__name__)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "`pip install pyarrow`" in run(folder, "-o", old, code=2).stderr
    assert "cannot be written" in run(folder, "-o", old / "a.md", code=2).stderr
    assert "not both" in run(folder, "-o", old, "--output-dir", tmp_path, code=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_paragraphs_stay_under_their_headings_and_an_early_library_gives_them_without(database):
    parts = [
        (None, "Abstract", "Short."),
        ("1", "Moons", ""),
        ("1.1", "Ice", "Cold.\n\n海岸。"),
        (None, "References", ""),
    ]
    sections = [{"number": number, "title": title, "page": 1, "text": text} for number, title, text in parts]
    work = add(database, "Icy moons", body="Front.\n\nCold.\n\n海岸。", sections=sections)

    def body():
        return b"".join(export(database, [work], "markdown")).decode().partition("# Icy moons\n\n")[2]

    assert body() == "## Text\n\nFront.\n\n## 1 Moons\n\n### 1.1 Ice\n\nCold.\n\n海岸。\n"
    sql(database, "UPDATE files SET details = replace(details, 'outline', 'unknown')")
    assert body() == "## Text\n\nFront.\n\nCold.\n\n海岸。\n"


def made_of(text):
    table = Part(1, PartKind.TABLE, cells=[[text], [text, text]])
    absent = dict.fromkeys(("year", "venue", "doi", "arxiv_id", "pages", "kind", "document", "changed", "origins"))
    empty = {name: [] for name in ("persons", "versions", "companions", "references")}
    record = Record(id=1, title=text, authors=[Name(text, text)], cited_by=0, parts=[table], **absent, **empty)
    return FullText(record, [Section(None, text, 1, [text])], [{"text": text}])


PIECES = [
    *"\\`*_[]()<>!#&|~-+=:.\n\t 1aé\x85\u2028\x9b",
    "<b>",
    "&amp;",
    "](x)",
    "[a]: b",
    "---",
    "<http://a.test>",
    "1. ",
]
MARKED_UP = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.split)
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@settings(max_examples=150)
@given(MARKED_UP)
@example(MARKUP)
def test_a_papers_text_stays_text_in_markdown(text):
    [written] = markdown([made_of(text)])
    front, body = written.removeprefix("---\n").split("\n---\n", 1)
    assert yaml.safe_load(front)["title"] == text
    inline = [token.children for token in RENDERER.parse(body) if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert ["".join(child.content for child in children) for children in inline].count(" ".join(text.split())) >= 7
    assert not {"a", "b", "img", "script"} & {each.tag for each in etree.HTML(RENDERER.render(written)).iter()}


def test_markdown_leaves_alone_what_is_no_markup():
    text = "As in [12], p < 0.05 (R&D) for snake_case > 3."
    assert f"\n\n{text}\n\n" in next(markdown([made_of(text)]))


@settings(max_examples=30)
@given(st.text(st.characters(), min_size=1))
@example("]]> <a> &b; \x00\x0b\ud800\uffff")
def test_tei_is_well_formed_whatever_the_text(text):
    root = etree.fromstring("".join(tei_corpus([made_of(text)])).encode())
    assert not text.isprintable() or root.findtext(".//{*}body//{*}p") == text
