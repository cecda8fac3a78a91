"""The paths that records link, as each reference manager writes them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.citations.formats.common.files import existing_files, linked_paths, places_of
from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.model.citation import Links

TITLE = "Sorting Networks for Sparse Inputs"
BIBTEX = f"@article{{a, title = {{{TITLE}}}, %s}}"
RIS = f"TY  - JOUR\nTI  - {TITLE}\n%s\nER  - \n"
NAME = "Müller & Li_2020 (a).pdf"
ESCAPED = "M%C3%BCller%20%26%20Li_2020%20(a).pdf"
RDF = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:z="http://www.zotero.org/namespaces/export#"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:bib="http://purl.org/net/biblio#" xmlns:link="http://purl.org/rss/1.0/modules/link/">
<bib:Article rdf:about="#item_1"><z:itemType>journalArticle</z:itemType><link:link rdf:resource="#item_2"/><dc:title>{TITLE}</dc:title></bib:Article>
<z:Attachment rdf:about="#item_2"><z:itemType>attachment</z:itemType><rdf:resource rdf:resource="PDF/7/{NAME.replace("&", "&amp;")}"/></z:Attachment>
</rdf:RDF>"""


def files_of(text, bibliography):
    paths = parse_bibliography(text.encode(), "refs").linked_paths()
    return existing_files([path for own in paths.values() for path in own], bibliography)


@pytest.mark.parametrize(
    "text",
    [
        BIBTEX % f"file = {{:PDF/7/{NAME}:PDF}}",
        BIBTEX % f"file = {{Snapshot:PDF/8/a.html:text/html;Full Text\\: PDF:ROOT/PDF/7/{NAME}:application/pdf}}",
        BIBTEX % f"file = {{:PDF\\\\7\\\\{NAME}:PDF:https\\://a.test/a.pdf}}",
        BIBTEX % 'file = {:BARE/PDF/7/M{\\"{u}}ller {\\&} Li{\\_}2020 (a).pdf:pdf}',
        BIBTEX % f"file = {{ROOT/PDF/7/{NAME};ROOT/gone.pdf}}",
        BIBTEX % f"file = {{PDF\\7\\{NAME}}}",
        BIBTEX % f"pdf = {{PDF/7/{NAME}}}",
        BIBTEX % f"local-url = {{file://localhostROOT/PDF/7/{ESCAPED}}}",
        RIS % f"L1  - file://ROOT/PDF/7/{ESCAPED}",
        RIS % f"L1  - PDF/7/{NAME}",
        RIS % f"L1  - internal-pdf://1/gone.pdf\ninternal-pdf://7/{NAME}",
        f"%0 Journal Article\n%T {TITLE}\n%> internal-pdf://7/{ESCAPED}\n",
        f"<xml><records><record><titles><title>{TITLE}</title></titles><urls><pdf-urls><url>internal-pdf://7/{ESCAPED}</url></pdf-urls></urls></record></records></xml>",
        f"Title,File Attachments\n{TITLE},ROOT/a.html; ROOT/PDF/7/{NAME}\n",
        RDF,
    ],
)
def test_each_way_to_link_a_file(tmp_path, text):
    (file := tmp_path / "PDF/7" / NAME).parent.mkdir(parents=True)
    file.touch()
    text = text.replace("ROOT", tmp_path.as_posix()).replace("BARE", tmp_path.as_posix()[1:])
    assert files_of(text, tmp_path / "refs") == [file]


@pytest.mark.parametrize(
    "value",
    [
        r":C\:\\Papers\\a.pdf:PDF",
        r":C$\backslash$:/Papers/a.pdf:pdf",
        r"Full Text:C\:/Papers/a.pdf:application/pdf",
        r"C:\Papers\a.pdf",
        r"C\:\\Papers\\a.pdf",
        "file:///C:/Papers/a.pdf",
        "file://C:/Papers/a.pdf",
    ],
)
def test_a_windows_path_keeps_its_drive(value):
    places = [place.as_posix() for path in linked_paths([value]) for place in places_of(path, Path())]
    assert "C:/Papers/a.pdf" in places


@pytest.mark.parametrize(
    "value", [r"\\server\share\a.pdf", "//server/share/a.pdf", "file://server/share/a.pdf", "internal-pdf:////server/a/a.pdf", "https://a.test/a.pdf"]
)  # fmt: skip
def test_nothing_on_another_computer_is_opened(value):
    places = [place.as_posix() for path in linked_paths([value]) for place in places_of(path, Path("/home"))]
    assert not [place for place in places if place.startswith("//") or "a.test" in place]


@pytest.mark.parametrize("text", [BIBTEX % "year = 2020", RIS % "PY  - 2020", f"Title,Year\n{TITLE},2020\n"])
def test_the_links_that_were_written_back_are_read_again(tmp_path, text):
    (file := tmp_path / NAME).touch()
    bibliography = parse_bibliography(text.encode(), "refs")
    linked, _ = bibliography.with_links({bibliography.records[0].id: Links("found", None, str(file))})
    assert files_of(linked.decode(), tmp_path / "elsewhere/refs") == [file]


@given(st.lists(st.sampled_from([*":;\\/~%{}$ \0\n*a", "file:", "internal-pdf://", ".pdf", "C:", "x" * 300])))
def test_no_value_fails(parts):
    assert existing_files(linked_paths(["".join(parts) + ".pdf"]), Path("/nowhere/refs.bib")) == []
