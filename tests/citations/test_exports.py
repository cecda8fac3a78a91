"""Databases' text and XML exports, documents, other workbooks and LaTeX drafts."""

from contextlib import suppress

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pase_crawler.citations.reader import read_citations
from pase_crawler.collection.inputs import Input, load_input
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord, Links
from tests.citations.more_samples import (
    EXPORTS,
    MANUSCRIPT,
    PROSE,
    REFERENCES,
    WORKBOOKS,
    docx,
    ods,
    odt,
    rtf,
    word_paragraph,
    zipped,
)
from tests.citations.samples import FIRST, ROWS, SECOND, TEXTS, WORKS, parse, read, works

DRAFT = r"""% !TeX program = pdflatex
\documentclass{article}
\newcommand{\mine}[1]{\cite{#1}}
\begin{document}
As \citet[see][p.~5]{one} say. % \cite{unused}
\input{parts/more}
\bibliography{mine,absent}
\end{document}
"""
UNUSED = "@misc{unused, title={Tidal heating}}\n"
EMBEDDED = f"\\begin{{filecontents*}}{{a.bib}}\n{TEXTS['bib']}{UNUSED}\\end{{filecontents*}}\n\\autocites[1]{{one}}[2]{{two}}\n"


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_is_read_however_it_was_saved(name):
    text = EXPORTS[name]
    bibliography = parse(text)
    first = bibliography.records[0]
    assert (bibliography.format, first.volume, first.issue) == (name, "4", "1")
    assert name == "Word sources" or (first.pmid, first.abstract) == ("1234567", "Lichens sort well.")
    for saved in (
        text.encode(),
        text.replace("\n", " \r\n").encode("utf-16"),
        text.replace("\n", "\r").encode("utf-8-sig"),
    ):
        assert works(read(saved)) == WORKS
    assert works(read(text.encode("utf-8-sig") + b"\n" + text.encode())) == WORKS * 2
    assert works(read(bibliography.with_links({})[0])) == WORKS


@pytest.mark.parametrize("write", [docx, odt, rtf])
def test_a_document_gives_its_references_and_nothing_else(write):
    assert works(read(write(REFERENCES))) == works(read(write(MANUSCRIPT))) == WORKS
    assert works(read(write(["On lichens", PROSE, "Results", *REFERENCES]))) == WORKS
    assert [one.title for one in read(write([FIRST, SECOND]))] == [FIRST, SECOND]
    with pytest.raises(InputError, match="without a reference list"):
        read(write(["Introduction", PROSE]))


def test_a_manuscript_in_plain_text_gives_its_references():
    assert works(read("\n\n".join(MANUSCRIPT))) == WORKS


def test_a_word_document_may_hold_a_numbered_table_or_an_export():
    cells = (
        "".join(f"<w:tc>{word_paragraph(cell)}</w:tc>" for cell in (f"[{at}]", text))
        for at, text in enumerate(REFERENCES, 1)
    )
    records = read(docx([PROSE, "Bibliography"], f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"))
    assert works(records) == WORKS and [one.id for one in records] == ["1", "2"]
    assert works(read(docx(EXPORTS["Embase text"].split("\n")))) == WORKS


@pytest.mark.parametrize("name", WORKBOOKS)
def test_other_workbooks(name):
    assert works(read(WORKBOOKS[name])) == WORKS


def test_a_draft_gives_the_entries_that_it_cites_and_comes_back_as_its_bib_file(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/more.tex").write_text("\\parencite{two,% and\n lost}\\input{paper}")
    (tmp_path / "mine.bib").write_bytes((UNUSED + TEXTS["bib"]).encode("mac-roman"))
    (path := tmp_path / "paper.tex").write_text(DRAFT)
    *records, lost = read_citations(path, "mac-roman")
    assert works(records) == WORKS and isinstance(lost, BadRecord) and "'lost'" in lost.problem
    kept = Input("paper.tex", load_input(str(path), "mac-roman").data, encoding="mac-roman").parse()
    copy, extension = kept.with_links({"two": Links("found", "http://a.test/", None)})
    assert extension == "bib" and [one.urls for one in read(copy)] == [(), (), ("http://a.test/",)]
    assert works(read(EMBEDDED)) == WORKS and len(read(EMBEDDED + r"\nocite{*}")) == 3


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (DRAFT, "LaTeX draft whose .bib file is not at hand"),
        ("Lichens sort well \\citep{one}.\nSo do moons.", "LaTeX draft"),
        ('<TEI xmlns="urn:tei">\n<title>Icy moons</title>\n</TEI>', r"XML of a kind .*\(<TEI>\)"),
        ("<list>\n<item>Icy moons</item>\n</list>", "XML of a kind"),
        ("<ol><li>Icy moons</li></ol>", "is HTML"),
        (EXPORTS["Zotero RDF"][:-20], "not well-formed XML at line"),
        ("Record 1 of 1\nTI: Icy moons\nAU: Mock-Cy\nSO: Made-up Letters\nPY: 1999", r"has fields \(TI, AU, SO, PY\)"),
        ("- id: a\n  title: Icy moons\n  author:\n  - family: Mock\n  type: book", "is YAML"),
        ("Title: Icy moons\n\nPublication title: Letters\n\nVolume: 4\n\nPages: 1-2\n\nISSN: 1", "has fields"),
        ("=LDR  00000nam  2200000\n=245  10$aIcy moons", "MARC"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "old Word document"),
        (zipped({"word/document.xml": " " * 21_000_000}), "unpacks to 21 MB"),
        (ods(ROWS, " " * 21_000_000), "unpacks to 21 MB"),
        (ods(ROWS, '<table:table-row table:number-rows-repeated="999999"><table:table-cell table:number-columns-repeated="9999" office:value-type="float" office:value="1"/></table:table-row>'), "too large"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)  # fmt: skip
def test_what_is_not_understood_is_refused_by_name(content, words):
    with pytest.raises(InputError, match=words):
        read(content)


@pytest.mark.parametrize(
    "text",
    [
        "<i>Usnea</i> in towns\nIcy moons",
        "<https://a.test/p.pdf>\nIcy moons",
        "AI: a survey\nUK moons",
        "\\LaTeX for all\nIcy moons",
    ],
)
def test_a_list_is_not_taken_for_another_format(text):
    assert parse(text).format == "plain text"


def test_a_doi_that_zotero_keeps_with_a_shared_journal_is_no_items_own():
    shared = EXPORTS["Zotero RDF"].replace(
        "<dcterms:isPartOf><bib:Book>", '<dcterms:isPartOf rdf:resource="urn:issn:1234-5678"><bib:Book>'
    )
    assert [one.doi for one in read(shared)] == [None, None]


WORDS = st.lists(
    st.sampled_from(["lichens", "Über", "moons", "α", "of", "3D", "河流", "tides:", "x-ray"]), min_size=1, max_size=8
)


@pytest.mark.parametrize("name", [*EXPORTS, "draft"])
@seed(1)
@settings(max_examples=10, deadline=None)
@given(words=WORDS)
def test_any_title_is_read_as_it_was_written(name, words):
    title = f"On {' '.join(words)} today"
    assert [one.title for one in read(EXPORTS.get(name, EMBEDDED).replace(SECOND, title))] == [FIRST, title]


PIECES = st.sampled_from([bytes([byte]) for byte in b'{}()[]"\\:;#%<>/&= \t\r\n\xff']) | st.binary(max_size=4)
DAMAGED = {name: text.encode() for name, text in EXPORTS.items()} | WORKBOOKS | {"draft": EMBEDDED.encode()}
DAMAGED |= {write.__name__: write(MANUSCRIPT) for write in (docx, odt, rtf)}


@pytest.mark.parametrize("name", DAMAGED)
def test_no_damage_ends_in_a_traceback(name):
    @seed(1)
    @settings(max_examples=2 if name in WORKBOOKS else 20, deadline=None)
    @given(st.lists(st.tuples(st.integers(0, len(DAMAGED[name])), st.integers(0, 60), PIECES), min_size=1, max_size=5))
    def check(changes):
        data = DAMAGED[name]
        for at, cut, piece in changes:
            data = data[:at] + piece + data[at + cut :]
        with suppress(InputError):
            bibliography = parse(data)
            assert len({record.id for record in bibliography.records}) == len(bibliography.records)
            bibliography.with_links({})

    check()
