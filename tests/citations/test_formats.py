import io
import json
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.citations import reader
from pase_crawler.citations.formats.common.markup import from_html, from_latex
from pase_crawler.cli.read import read as read_command
from pase_crawler.errors import InputError
from pase_crawler.model.citation import MAX_TITLE_LENGTH, TITLE_TOO_LONG, BadRecord, Links
from pase_crawler.model.names import Name
from tests.citations.samples import CSL, FIRST, SAMPLES, SECOND, TEXTS, WORKS, parse, read, works


def ris(*lines):
    (record,) = read("\n".join(["TY  - JOUR", *lines, "ER  - "]))
    return record


def zipped(name, content=b""):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("name", TEXTS)
def test_each_format_reads_the_same_in_any_encoding_and_line_ending(name):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"):
        for newline in ("\n", "\r\n", "\r", "\r\r\n"):
            assert works(read(TEXTS[name].replace("\n", newline).encode(encoding))) == WORKS, (encoding, newline)


@pytest.mark.parametrize("name", TEXTS)
def test_two_exports_may_be_joined(name):
    records = read(TEXTS[name].encode("utf-8-sig") * 2)
    assert works(records) == WORKS * 2 and len({record.id for record in records}) == 4


@pytest.mark.parametrize(("saved", "named", "warnings"), [("cp1252", None, 1), ("cp1252", "cp1252", 0), ("utf-8", None, 0), ("utf-16", None, 0)])  # fmt: skip
def test_a_guess_at_a_legacy_encoding_is_said(caplog, saved, named, warnings):
    reader.parse_bibliography("@misc{a, title={Über die Größe der Wälder}}".encode(saved), "in", named)
    assert caplog.text.count("--encoding") == warnings


def test_a_stray_byte_in_utf8_is_read_as_windows_1252():
    data = "@misc{a, title={Müßig é ".encode() + b"caf\xe9}}"
    assert reader.parse_bibliography(data, "in", "utf-8").records[0].title == "Müßig é café"


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"M{\"u}ller \v Sp\'{\i}n Stra\ss e \c{c}", "Müller Špín Straße ç"),
        (r"{\em H$_2$O} and $\alpha$-helices in \textit{R}~--~x", "H2O and α-helices in R – x"),
        (r"50% of R&D costs \$5, or 3\%", "50% of R&D costs $5, or 3%"),
        (r"{\noopsort{z}}\BibTeX{} \href{http://a.test}{here} \textless", "BibTeX here <"),
    ],
)
def test_latex(text, plain):
    assert from_latex(text) == plain


def test_only_real_tags_and_entities_are_html():
    assert (
        from_html("<i>E.</i> CO&lt;sub&gt;2&lt;/sub&gt; R&amp;amp;D List<T> a&copy=1") == "E. CO2 R&D List<T> a&copy=1"
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("{Tests and Mocks, Inc.} and others", [("", "Tests and Mocks, Inc.")]),
        ("Example, Jr., Ada AND Ben {Sample Mock}", [("Ada", "Example"), ("Ben", "Sample Mock")]),
        ("A. Example, B. Sample and C. Mock", [("A.", "Example"), ("B.", "Sample"), ("C.", "Mock")]),
        ("Ada Example, Ben Sample, Cy Mock", [("Ada", "Example"), ("Ben", "Sample"), ("Cy", "Mock")]),
        ("Example Sample, Ada Bea", [("Ada Bea", "Example Sample")]),
        ("family=Sample, given=Ben, prefix=van, useprefix=true", [("Ben", "van Sample")]),
    ],
)
def test_bibtex_names(text, names):
    assert read(f"@misc{{a, title={{T}}, author={{{text}}}}}")[0].authors == tuple(Name(*name) for name in names)


@pytest.mark.parametrize(
    ("fields", "name", "value"),
    [
        ("eprint={2101.00001}, archivePrefix={arXiv}", "arxiv_id", "2101.00001"),
        ("eprint={2101.00001}, eprinttype={other}", "arxiv_id", None),
        ("journal={arXiv preprint arXiv:2101.00001}", "arxiv_id", "2101.00001"),
        ("journal={CoRR}, volume={abs/2101.00001}", "arxiv_id", "2101.00001"),
        (r"howpublished={At \url{http://a.test/\~{}b/c\_d.pdf}.}", "urls", ("http://a.test/~b/c_d.pdf",)),
        (r"url={http://a.test/\textasciitilde b/}", "urls", ("http://a.test/~b/",)),
        ("url={http://a.test/b%20c}, % year={1990},\n year={2001}", "year", 2001),
        ("year={2001} year={2002}", "year", 2001),
        ("year={}, funding_text 1={x}, year=2002", "year", 2002),
        (r"abstract={a \{ b}, year=2002", "year", 2002),
        (r'author="M\"ock, Cy"', "authors", (Name("Cy", "Möck"),)),
        ("note={Corrected in 10.1000/other}, doi={pending}, year={soon}", "doi", None),
    ],
)
def test_bibtex_fields(fields, name, value):
    assert getattr(read(f"@misc{{a, title={{T}}, {fields}}}")[0], name) == value


def test_bibtex_keys_may_be_missing_or_repeated_and_comments_are_no_records():
    records = read(
        "@misc{a, title={A}}@misc{a, title={B}} @misc{title={C}}\n@misc{, title={D}}\n@misc{e\n title={E}}\n"
        "% @misc{x, title={X}}\n@comment{\n@misc{y, title={Y}}\n}\n@preamble{{\\def\\a{}}}\n@misc{a b, title={F}}"
    )
    assert [record.title for record in records] == list("ABCDEF")
    assert [record.id for record in records if len(record.id) < 10] == ["a", "a-2", "e", "a b"]


def test_a_volume_may_have_only_a_booktitle():
    assert read("@proceedings{a, booktitle={B}}")[0].title == "B"


def test_a_link_in_place_of_a_title_is_a_link():
    record = ris("TI  - https://a.test/b.pdf")
    assert (record.title, record.urls) == ("", ("https://a.test/b.pdf",))


@pytest.mark.parametrize("form", ["TY  - JOUR\nTI  - {}\n", "TITLE: {}\n", r"\bib{{a}}{{book}}{{title={{{}}}}}"])
def test_an_overlong_title_makes_a_bad_record(form):
    assert read(form.format("word " * MAX_TITLE_LENGTH))[0].problem == TITLE_TOO_LONG


def test_a_chapter_inherits_from_its_volume_but_not_its_doi():
    chapter, _ = read(
        "@incollection{a, title={A}, crossref={B}, xdata={x}}\n@xdata{x, author={Cy Mock}, xdata={x}}\n"
        "@book{b, title={B}, year=2001, doi={10.1000/b}, crossref={a}}"
    )
    assert works([chapter]) == [("A", ["Mock"], 2001, "B", None, None)]


@pytest.mark.parametrize(
    "broken",
    [
        "@misc{b, title={B {x}, year={2001}}",
        "@misc{b, title={B}}, year={2001}}",
        "@misc{b, title={B} x}, year={2001}}",
        '@misc{b, title="B, year=2001}',
        "@misc b, title={B}}",
        "@misc{b, year={2001}}",
    ],
)
def test_a_broken_bibtex_entry_costs_only_itself(broken):
    before, bad, after = read(f"@misc{{a, title={{A}}}}\n\n{broken}\n@misc{{c, title={{C}}}}")
    assert (before.title, type(bad), bad.line, after.title) == ("A", BadRecord, 3, "C")


@pytest.mark.parametrize("lost", ["ER  -\n", "TY  - BOOK\n", "TY  - JOUR\n"])
def test_ris_may_lack_a_first_or_last_line(lost):
    assert works(read(TEXTS["ris"].replace(lost, ""))) == WORKS


def test_records_that_lack_both_do_not_merge():
    assert [record.year for record in read("TI  - A\nPY  - 2001\n\nPY  - 2002\nTI  - B\n")] == [2001, 2002]


def test_ris_may_have_lost_its_double_spaces():
    assert works(read(TEXTS["ris"].replace("  -", " -"))) == WORKS


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("UR  - https://www.scopus.com/inward/record.uri?eid=1", "urls", ()),
        ("UR  - https://www-site-test.ezproxy.college.test/a", "urls", ()),
        ("UR  - http://a.test/1; http://a.test/2\ninternal-pdf://3", "urls", ("http://a.test/1", "http://a.test/2")),
        ("UR  - https://library.test/login?url=x", "urls", ()),
        ("SP  - 12.0\nEP  - 20.0", "pages", "12-20"),
        ("AU  - Example, Ada; Ben Sample", "authors", (Name("Ada", "Example"), Name("Ben", "Sample"))),
        ("C2  - PMC1234567", "urls", ("https://pmc.ncbi.nlm.nih.gov/articles/PMC1234567/",)),
        ("UR  - https://doi-org.proxy.college.test/10.1000/A", "doi", "10.1000/a"),
        ("DO  - 10.1000/a     LK  - https://site.test", "doi", "10.1000/a"),
        ("DO  - 10.1002/central/CN-0001/full", "doi", None),
        ("M3  - doi: 10.1000/a", "doi", "10.1000/a"),
        ("AU  - Made-up Health Office,", "authors", (Name("", "Made-up Health Office"),)),
        ("AU  - Example, A.\nSample, B.", "authors", (Name("A.", "Example"), Name("B.", "Sample"))),
        ("AU  - [No author name available]", "authors", ()),
        ("Y2  - 2020/01/01", "year", None),
    ],
)
def test_ris_fields(line, name, value):
    assert getattr(ris("TI  - T", line), name) == value


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        ("ris", f"TI  - {SECOND}", "", 19),
        ("nbib", f"2\nDP  - 1999\nTI  - [{SECOND}].", "\nDP  - 1999", 16),
        ("xml", "<periodical>", "<periodical", 7),
        ("jsonl", '"id": 2,', '"id": 2', 2),
        ("json", '"id": 2,', '"id": 2', 36),
    ],
)
def test_a_broken_record_has_its_line(name, old, new, line):
    good, bad = read(TEXTS[name].replace(old, new))
    assert (good.title, type(bad), bad.line) == (FIRST, BadRecord, line)


def test_json_goes_on_after_a_broken_item():
    bad, good = read(TEXTS["json"].replace('"id": "one",', '"id": "one'))
    assert (type(bad), bad.title, good.title) == (BadRecord, FIRST, SECOND)


def test_the_fields_of_an_item_without_its_brace_are_not_titles():
    good, bad = read(TEXTS["jsonl"].replace('{"id": 2', '"id": 2'))
    assert (good.title, type(bad)) == (FIRST, BadRecord)


def test_json_may_be_wrapped_or_be_what_pase_read_prints():
    records = read(json.dumps({"items": CSL}))
    assert works(records) == WORKS
    assert read("\n".join(json.dumps(asdict(record)) for record in records)) == records


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("json", '"101-112"', '"101-112",'),
        ("jsonl", "}\n", ",}\n```\n"),
        ("jsonl", "Sorting", "\\u001b[32mSorting"),
        ("nbib", "  - ", "  – "),
        ("ris", "  - ", " – "),
        ("ris", "Sorting", "Sort\x00ing"),
        ("xml", "Sorting ", "Sorting&#x0B;"),
        ("csv", "1999", "１９９９"),
        ("bib", "{one,", "{Example, Jr.2001,"),
    ],
)
def test_slips_of_editing_and_pasting_make_no_difference(name, old, new):
    assert works(read(TEXTS[name].replace(old, new))) == WORKS


def test_xml_entities_are_not_resolved(tmp_path):
    (tmp_path / "private").write_text("private")
    declared = f'<!DOCTYPE xml [<!ENTITY a SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY b "inner">]>\n<xml>'
    assert read(TEXTS["xml"].replace("<xml>", declared).replace(SECOND, "R&D &a; &b;"))[1].title == "R&D &a; &b;"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook that is damaged"),
        (zipped("word/document.xml"), "damaged document"),
        (zipped("a.ris"), "zip archive"),
        (zipped("xl/workbook.xml"), "damaged Excel"),
        (zipped("xl/workbook.xml", b" " * 21_000_000), "unpacks to 21 MB"),
        (b"%PDF-1.4\n", "damaged"),
        (b"\x89PNG\r\n\x1a\n\x00\x00IHDR", "not a text file"),
        (b"<!DOCTYPE html><p>Sign in", "is HTML"),
        (b"@string{a = {b}}", "BibTeX without any record"),
        (SAMPLES["ris"] + SAMPLES["nbib"], "RIS, and from line 25 PubMed"),
        (json.dumps(CSL).replace('"one",', '"one"').encode(), "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def test_standard_input_is_read_up_to_the_size_limit(monkeypatch, tmp_path):
    assert json.loads(CliRunner().invoke(read_command, "-", input=SAMPLES["ris"]).stdout.split("\n")[0])["year"] == 2001
    monkeypatch.setattr(reader, "MAX_BYTES", 100)
    (tmp_path / "big").write_bytes(SAMPLES["ris"])
    for name in ("-", str(tmp_path / "big")):
        result = CliRunner().invoke(read_command, [name], input=SAMPLES["ris"])
        assert result.exit_code == 2 and "split it" in result.stderr


def test_a_folder_is_refused():
    with pytest.raises(InputError, match="cannot be read"):
        reader.read_input(Path())


PIECES = st.sampled_from([bytes([byte]) for byte in b'{}()[]"\\@,;#%<>&=\t\r\n\xff']) | st.binary(max_size=4)


@st.composite
def mutated(draw):
    data = SAMPLES[draw(st.sampled_from(sorted(SAMPLES)))]
    for at, cut, piece in draw(st.lists(st.tuples(st.integers(0, len(data)), st.integers(0, 30), PIECES), max_size=6)):
        data = data[:at] + piece + data[at + cut :]
    return data


@given(mutated() | st.binary(max_size=200))
def test_no_input_ends_in_a_traceback(data):
    with suppress(InputError):
        bibliography = parse(data)
        assert len({record.id for record in bibliography.records}) == len(bibliography.records)
        bibliography.with_links(
            {record.id: Links("found", "http://a.test/", "/文.pdf") for record in bibliography.records}
        )
