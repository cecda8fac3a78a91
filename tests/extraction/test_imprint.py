"""Imprints in the forms that publishers use, with made-up names."""

import random

import pytest

from pase_crawler.extraction import header
from pase_crawler.extraction.header.imprint.locator import LOCATOR, Locator, read_locator
from pase_crawler.extraction.header.imprint.names import VenueNames
from pase_crawler.extraction.header.imprint.notices import Notice, Place
from pase_crawler.extraction.header.imprint.venues import read_venues
from tests.support.typesetting import BOLD, FILLER, block, extracted, line

TITLE = "Growth of Coastal Lichens under Salt Spray"
FRONT = line(TITLE, 150, 18, BOLD) + line("Ada Example and Bo Sample", 180, 12)
TEXT = line("1 Introduction", 230, 12, BOLD) + block(FILLER * 8, 250)
FIELDS = ("venue", "venue_type", "volume", "issue", "page_range", "year")
NOTHING = (None,) * 5


def small(top, text):
    return [each for at, row in enumerate(text.split("\n")) for each in line(row, top + 9.5 * at, 8)]


def head(text):
    return small(36, text)


def foot(text):
    return small(740, text)


def note(text):
    return small(560, text)


def fields(first, *later):
    return extracted([FRONT + TEXT + first, *(block(FILLER * 8, 100) + page for page in later)], header).fields


def imprint(*pages):
    found = fields(*pages)
    return tuple(found[name] for name in FIELDS)


JOURNALS = {
    "Elsevier": (head("Shore Ecology 112 (2021) 52–59"), "Shore Ecology", "112", None, "52-59"),
    "Elsevier, article": (head("Shore Ecology 112 (2021) 104877"), "Shore Ecology", "112", None, None),
    "Springer": (head("Shore Ecol (2021) 12:52–59\nhttps://doi.org/10.1000/s1"), "Shore Ecol", "12", None, "52-59"),
    "Wiley": (foot("Shore Ecol. 2021;12:52–59. example.com/journal/se"), "Shore Ecol", "12", None, "52-59"),
    "IEEE": (
        head("IEEE TRANSACTIONS ON SHORE SENSING, VOL. 12, NO. 3, MARCH 2021"),
        *("IEEE Transactions on Shore Sensing", "12", "3", None),
    ),
    "ACM": (
        foot("ACM Trans. Shore Syst., Vol. 12, No. 3, Article 41. Publication date: May 2021."),
        *("ACM Trans. Shore Syst.", "12", "3", None),
    ),
    "PLOS": (
        note(f"Citation: Example A, Sample B (2021) {TITLE[:17]}\n{TITLE[18:]}. Shore\nBiol 12(3): e1002003."),
        *("Shore Biol", "12", "3", None),
    ),
    "MDPI": (foot("Shores 2021, 12, 1987. https://doi.org/10.1000/s12031987"), "Shores", "12", None, None),
    "Frontiers": (
        foot("Advances in Shores | www.example.org 1 May 2021 | Volume 12 | Article 654321"),
        *("Advances in Shores", "12", None, None),
    ),
    "BMC": (head("Example and Sample Shore Methods (2021) 12:34"), "Shore Methods", "12", None, None),
    "Nature": (foot("52 | SHORES | VOL 512 | 4 MARCH 2021"), "Shores", "512", None, None),
    "APS": (head("COASTAL REVIEW B 104, 045302 (2021)"), "Coastal Review B", "104", None, None),
    "ACS": (small(205, "Cite This: J. Shore Chem. 2021, 12, 2752-2757"), "J. Shore Chem.", "12", None, "2752-2757"),
    "RSC": (foot("This journal is © The Society 2021 Shore Sci., 2021, 12, 52–59"), "Shore Sci.", "12", None, "52-59"),
    "OUP": (head("Shore Research, 2021, Vol. 12, No. 3 52–59"), "Shore Research", "12", "3", "52-59"),
    "SAGE": (head("Shore Studies\n2021, Vol. 12(3) 52–59\n© The Author(s) 2021"), "Shore Studies", "12", "3", "52-59"),
    "T&F": (head("JOURNAL OF SHORES\n2021, VOL. 12, NO. 3, 52–59"), "Journal of Shores", "12", "3", "52-59"),
    "CUP": (head("Shore History 12, 3 (2021) pp. 52–59. © The Press 2021"), "Shore History", "12", "3", "52-59"),
    "IOP": (
        note("To cite this article: Ada Example et al 2021 J. Shore Phys. 12 035001"),
        "J. Shore Phys.",
        "12",
        None,
        None,
    ),
    "SIAM": (
        head("SIAM J. SHORE COMPUT.\nVol. 12, No. 3, pp. 52–59\n© 2021"),
        "SIAM J. Shore Comput.",
        "12",
        "3",
        "52-59",
    ),
    "Copernicus": (head("Shore Dynam., 12, 52–59, 2021\n© Author(s) 2021"), "Shore Dynam.", "12", None, "52-59"),
    "EDP": (head("S&C 612, A34 (2021)"), "S&C", "612", None, None),
    "Vancouver": (foot("Indian J Shores. 2021 Mar;12(3):152-9."), "Indian J Shores", "12", "3", "152-159"),
    "APA": (
        head("Journal of Shore Psychology\n2021, Vol. 12, No. 3, 52–59"),
        "Journal of Shore Psychology",
        "12",
        "3",
        "52-59",
    ),
    "Annual Reviews": (note("Annu. Rev. Shore Sci. 2021. 12:52–79"), "Annu. Rev. Shore Sci.", "12", None, "52-79"),
    "OJS": (foot("Revista de Costas, v. 12, n. 3, p. 52-59, 2021"), "Revista de Costas", "12", "3", "52-59"),
    "a supplement": (head("Can. J. Sh. 2021, 12, (Suppl 2) 52–59"), "Can. J. Sh.", "12", None, "52-59"),
    "ABNT": (foot("Rev. Costas, Recife, v. 12, n. 3, jul./set., p. 52-59, 2021"), "Rev. Costas", "12", "3", "52-59"),
    "a year for a volume": (head("Example et al. Shore Problems (2021) 2021:33"), "Shore Problems", "2021", None, None),
    "OJS, Spanish": (
        head("Revista de Costas, Vol. 12, Núm. 3, enero-junio 2021, pp. 52-59"),
        *("Revista de Costas", "12", "3", "52-59"),
    ),
    "a society": (
        head("Proceedings of the Shore Society, Vol. 12, No. 3 (May, 2021), pp. 52-59"),
        *("Proceedings of the Shore Society", "12", "3", "52-59"),
    ),
}


@pytest.mark.parametrize("style", JOURNALS)
def test_a_journal(style):
    printed, name, volume, issue, pages = JOURNALS[style]
    assert imprint(printed) == (name, "journal", volume, issue, pages, 2021)


MEETING = "12th International Conference on Shores"
COLLECTIONS = {
    "ACL": (
        foot(f"Proceedings of the {MEETING}, pages 52–59\nMay 3–5, 2021. ©2021 The Association"),
        *(f"Proceedings of the {MEETING}", "proceedings", None, "52-59"),
    ),
    "ACM": (
        note(
            f"ACM Reference Format:\nAda Example and Bo Sample. 2021. {TITLE}. In Proceed-\n"
            "ings of the Conference on Sand, Rock, and Mud (SRM ’21), May 3–5, 2021, Oslo, Norway. ACM, 9 pages."
        ),
        *("Proceedings of the Conference on Sand, Rock, and Mud (SRM ’21)", "proceedings", None, None),
    ),
    "ACM, short": (note("SRM’21, May 3–5, 2021, Oslo, Norway."), "SRM’21", "proceedings", None, None),
    "IEEE": (head(f"2021 IEEE {MEETING} (ICS)"), f"2021 IEEE {MEETING} (ICS)", "proceedings", None, None),
    "NeurIPS": (foot(f"{MEETING} (ICS 2021), Oslo, Norway."), f"{MEETING} (ICS 2021)", "proceedings", None, None),
    "ICML": (
        note(f"Proceedings of the {MEETING}, Oslo,\nNorway, PMLR 139, 2021. Copyright 2021 by the author(s)."),
        *(f"Proceedings of the {MEETING}", "proceedings", "139", None),
    ),
    "ICLR": (head("Published as a conference paper at ICS 2021"), "ICS 2021", "proceedings", None, None),
    "LIPIcs": (
        foot(f"© Ada Example and Bo Sample;\n{MEETING} (ICS 2021).\nEditors: Cy Test; Article No. 5; pp. 5:1–5:14"),
        *(f"{MEETING} (ICS 2021)", "proceedings", None, "5:1-5:14"),
    ),
    "CEUR": (
        note("SRM’21: Workshop on Sand and Mud, May 3–5, 2021, Oslo, Norway\nada@example.org (A. Example)"),
        *("SRM’21: Workshop on Sand and Mud", "proceedings", None, None),
    ),
    "LNCS": (
        foot("C. Test et al. (Eds.): ICS 2021, LNCS 12345, pp. 52–59, 2021.\nhttps://doi.org/10.1000/978-3_4"),
        *("ICS 2021", "proceedings", "12345", "52-59"),
    ),
    "a chapter": (
        foot("© The Publisher 2021\nC. Test (ed.), Handbook of Rocky Shores,\nhttps://doi.org/10.1000/978-3_4"),
        *("Handbook of Rocky Shores", "book", None, None),
    ),
}


@pytest.mark.parametrize("style", COLLECTIONS)
def test_proceedings_and_books(style):
    printed, name, kind, volume, pages = COLLECTIONS[style]
    assert imprint(printed) == (name, kind, volume, None, pages, 2021)


UNPUBLISHED = {
    "submitted": foot("Preprint submitted to Journal of Shores May 3, 2021"),
    "under review": head("Under review as a conference paper at ICS 2021"),
    "a template": head("JOURNAL OF LATEX CLASS FILES, VOL. 14, NO. 8, AUGUST 2015"),
    "no volume yet": head("MNRS 000, 1–12 (2021)"),
    "a template's DOI": foot("J. Shores, Vol. 37, No. 4, Article 111.")
    + note("https://doi.org/10.1145/XXXXXXX.XXXXXXX"),
    "a footnote": foot("^1^ See Cy Test, “Mosses”, Journal of Shores 12 (1999) 52–59."),
    "a footnote's last line": foot(
        "^1^ This was first shown for the mosses of the north by Cy Test in\nShore Ecology 12 (1999) 52–59."
    ),
    "an earlier version": note(f"*An earlier version of this paper appeared in\nProceedings of the {MEETING}, 2019."),
    "a reference": line("References", 690, 12, BOLD) + small(705, "C. Test. Mosses.\nShore Ecology 12 (1999) 52–59."),
}


@pytest.mark.parametrize("case", UNPUBLISHED)
def test_what_is_not_the_papers_own_imprint(case):
    assert imprint(UNPUBLISHED[case] + small(775, "1"), small(775, "2"))[:5] == NOTHING


def test_pages_are_read_from_their_numbers_without_a_supplement():
    pages = (
        head("Shore Ecology, Vol. 12, 2021") + foot("52"),
        head("53 A. Example"),
        head("Coastal lichens 54"),
        foot("1"),
    )
    assert imprint(*pages) == ("Shore Ecology", "journal", "12", None, "52-54", 2021)


def test_a_paper_that_is_out_before_its_issue_has_only_its_journal():
    assert imprint(foot("Shore Ecology. 2021;00:1–21. https://doi.org/10.1000/se.1")) == (
        ("Shore Ecology", "journal", None, None, None, 2021)
    )


def test_a_name_beside_the_doi_is_the_journal():
    assert imprint(head("Modern Shores\nhttps://doi.org/10.1000/s1") + small(90, "Plant ecology"))[0] == "Modern Shores"


def test_the_issues_year_and_the_full_name_win():
    first = head("J Shore Ecol 2022;12:52–59") + note("Received 3 May 2020\n© 2021 The Authors")
    assert imprint(first, head("Journal of Shore Ecology")) == (
        "Journal of Shore Ecology",
        "journal",
        "12",
        None,
        "52-59",
        2022,
    )


@pytest.mark.parametrize(
    ("words", "kind"),
    [("A thesis submitted for the degree of Doctor of Philosophy", "thesis"), ("Technical Report TR-21-04", "report")],
)
def test_a_title_page_gives_only_the_type(words, kind):
    found = extracted([FRONT + line(words, 300, 12) + line("May 2021", 400, 12), TEXT], header).fields
    assert tuple(found[name] for name in FIELDS) == (None, kind, None, None, None, 2021)


@pytest.mark.parametrize(
    "printed",
    [
        note("Shore Methods 2021, 12:34 doi:10.1000/own.1\nThis article is available from the publisher"),
        note("https://doi.org/10.1000/own.1.001") + foot("https://doi.org/10.1000/own.1"),
        note("doi:10.1000/own.1/-/DCSupplemental"),
        foot("https://doi.org/10.1000/own.1") + line("10.1000/own.1Shore Studies", 20, 1),
    ],
)
def test_the_doi_is_the_papers_and_not_a_parts(printed):
    assert fields(printed)["doi"] == "10.1000/own.1"


def test_any_numbers_are_read_back_from_any_form():
    chance = random.Random(1)
    forms = ("{v}({i}) ({y}) {p}", "{y};{v}({i}):{p}", "Vol. {v}, No. {i}, pp. {p}, June {y}", "{v}({i}), {p} ({y})")
    for _ in range(300):
        volume, issue, year = chance.randint(1, 999), chance.randint(1, 24), chance.randint(1900, 2024)
        first = chance.randint(1, 9000)
        pages = f"{first}-{first + chance.randint(1, 60)}"
        printed = (form := chance.choice(forms)).format(v=volume, i=issue, y=year, p=pages)
        assert LOCATOR.fullmatch(printed)
        assert read_locator(printed) == Locator(str(volume), str(issue), pages, year, "Vol" in form), printed


def test_any_text_is_read_without_failing_or_hanging():
    chance, names = random.Random(1), VenueNames(TITLE, [])
    parts = (
        "Vol.",
        "pp.",
        "12",
        "2021",
        "(",
        ")",
        ",",
        ":",
        "-",
        "\n",
        "Proceedings of",
        "(Eds.):",
        "May",
        "AB",
        "’19",
    )
    texts = [chance.choice(("", " ")).join(chance.choices(parts, k=14)) for _ in range(200)]
    for text in (*texts, *(part * 70 for part in parts)):
        for place in Place:
            assert all(venue.name != "" for venue in read_venues(Notice(text, place, 0), names))
