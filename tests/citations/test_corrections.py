"""The corrected copy of a file in each format."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from tests.citations.more_samples import EXPORTS, MANUSCRIPT, docx
from tests.citations.samples import SAMPLES, parse, read

EVERY = SAMPLES | {name: text.encode() if isinstance(text, str) else text for name, text in EXPORTS.items()}
IN_PLACE = [name for name, data in EVERY.items() if parse(data).with_corrections({})[1] != "ris" or name == "ris"]
NEW = Citation(
    "", "Frost & thaw: 50% of {it}", (Name("Zoë", "van Dam"), Name("Li", "Wu")), 1999, "Soil Letters",
    "10.5555/a_b", pages="33-41", volume="77", issue="8",
)  # fmt: skip
FIELDS = ("title", "authors", "year", "venue", "doi", "pages", "volume", "issue")


def corrected(data, correction, at=0):
    bibliography = parse(data)
    return bibliography.with_corrections({bibliography.records[at].id: correction})[0]


def without_ids(records):
    return [replace(record, id="") for record in records]


@pytest.mark.parametrize("name", [name for name in EVERY if parse(EVERY[name]).format != "plain text"])
def test_each_field_is_read_back_as_corrected_and_all_else_as_it_was(name):
    first, *others = read(EVERY[name])
    new, *kept = read(corrected(EVERY[name], NEW))
    assert {field: getattr(new, field) for field in FIELDS} == {field: getattr(NEW, field) for field in FIELDS}
    assert new.abstract == first.abstract and [one.title for one in kept] == [one.title for one in others]


@pytest.mark.parametrize("name", [name for name in IN_PLACE if name != "xlsx"])
def test_without_corrections_the_copy_is_the_file(name):
    assert parse(EVERY[name]).with_corrections({})[0].removeprefix(b"\xef\xbb\xbf") == EVERY[name].removeprefix(b"\xef\xbb\xbf")  # fmt: skip


def test_a_field_that_pase_does_not_read_stays():
    nbib = b"PMID- 1\r\nTI  - Tidal heating\r\nLID - S0 [pii]\r\nAID - 10.5555/old [doi]\r\nGR  - A grant\r\n"
    assert corrected(nbib, Citation(doi="10.5555/new")) == nbib.replace(b"old", b"new")
    csl = b'[{"title": "Tidal heating", "issued": {"date-parts": [[2001, 5]]}, "mine": [1]},\n {"title" : "Other"}]'
    expected = csl.replace(b"2001", b"1999").replace(b"[1]}", b'[1], "DOI": "10.5555/new"}')
    assert corrected(csl, Citation(year=1999, doi="10.5555/new")) == expected


TYPED = """My reading\r
\r
1. Example A, Sample B. Tidal heating of icy moons. J Icy Worlds. 2019;12(2):101–119. doi:10.5555/OLD2019\r
2. Placeholder C. Nitrogen in 7 arctic soils. Soil Lett. 2011;7:33-41.  \r
3. Token G. A history of the village pump. Parish Papers. 1921;4:1-9.\r
"""


@pytest.mark.parametrize(
    ("number", "correction", "old", "new"),
    [
        ("1", Citation(year=2018), " 2019;", " 2018;"),
        ("1", Citation(pages="1-9", doi="10.5555/new"), "101–119. doi:10.5555/OLD2019", "1-9. doi:10.5555/new"),
        ("2", Citation(doi="10.5555/new"), "33-41.", "33-41. https://doi.org/10.5555/new"),
        ("2", Citation(volume="8"), "33-41.", "33-41. [The index has: volume 8]"),
        ("3", Citation(authors=(Name("Li", "Wu"),)), "1-9.", "1-9. [The index has: authors Li Wu]"),
    ],
)
def test_a_typed_list_keeps_its_wording(number, correction, old, new):
    copy, extension = parse(TYPED.encode("cp1252")).with_corrections({number: correction})
    assert (copy.decode("cp1252"), extension) == (TYPED.replace(old, new), "txt")


def test_a_word_draft_gives_its_text_with_the_doi():
    copy = corrected(docx(MANUSCRIPT), Citation(doi="10.5555/new"))
    assert copy.decode().strip() == "\n".join(MANUSCRIPT).replace("10.1000/A_b", "10.5555/new")


@settings(max_examples=60)
@given(st.sampled_from([name for name in IN_PLACE if name != "xlsx"]), st.text('ab {}"\\\n\r,;%@=\t-ERTY', max_size=30))
def test_an_indexs_text_cannot_break_out_of_its_field(name, text):
    before, after = read(EVERY[name]), read(corrected(EVERY[name], Citation(venue=f"Journal {text} Z")))
    assert len(after) == len(before) and without_ids(after[1:]) == without_ids(before[1:])
