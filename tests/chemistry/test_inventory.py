import pytest

from pase_crawler.chemistry.formulae import with_subscripts_joined
from pase_crawler.chemistry.inventory import chemicals_in
from pase_crawler.extraction import chemicals, header, sections
from tests.support.typesetting import BOLD, FILLER, block, extracted, line


def counts(text):
    return {chemical["name"]: chemical["count"] for chemical in chemicals_in(text)}


def test_a_paper_lists_its_chemicals_commonest_first():
    body = "Each film lay in H 2 SO 4 and then in ethanol. The ethanol held Ca^2+^ ions. Ethanol was then boiled off. "
    page = [
        *line("Etching Thin Films with H2SO4", 80, 18, BOLD),
        *line("Abstract", 140, 12, BOLD),
        *block("We etch films, wash them in ethanol, and dry them over sodium sulfate. " + FILLER, 160),
        *line("1 Introduction", 230, 12, BOLD),
        *block(body + FILLER * 4, 250),
        *line("References", 400, 12, BOLD),
        *block("[1] A. Example. On the uses of benzene and toluene in the home. Journal of Films, 2001.", 420),
    ]
    assert extracted([page], header, sections, chemicals).fields["chemicals"] == [
        {"name": "ethanol", "count": 4, "formula": None},
        {"name": "H2SO4", "count": 2, "formula": "H2O4S"},
        {"name": "sodium sulfate", "count": 1, "formula": None},
        {"name": "Ca2+", "count": 1, "formula": "Ca"},
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The CNN beat the SVM on NIH data. ATP and AMP are our solvers, and ATP is the gold standard on silicon.",
        "By the Radon theorem, H2 holds in O(N2) steps on SO(3), where PNi is the cosine of the baseline.",
        "One of the features in the table is the level of glucose.",
    ],
)
def test_a_paper_without_chemistry_has_none(text):
    assert chemicals_in(text) == []


def test_a_longer_name_is_not_counted_as_its_parts_too():
    text = "We mixed sodium chloride with methanol. The sodium chloride sank, and the level of sodium in methanol rose."
    assert counts(text) == {"sodium chloride": 2, "methanol": 2, "sodium": 1}


def test_an_acronym_counts_only_if_it_stands_for_a_chemical():
    text = (
        "Cells were treated with dimethyl fumarate (DMFU) in ethanol. Uptake of DMFU was predicted by a CNN, and by "
        "automated theorem proving (ATP) of ethanol and ATP levels."
    )
    assert counts(text) == {"DMFU": 2, "ethanol": 2, "dimethyl fumarate": 1}


def test_genera_people_and_adjectives_are_left_out():
    text = "Oils of Origanum onites hold thymol, methanol and phenolic matter, as Benzedine et al. found."
    assert counts(text) == {"thymol": 1, "methanol": 1}


def test_spellings_of_a_formula_are_one_entry_and_a_citation_is_no_decimal():
    assert chemicals_in("Plants take up CO₂ and give off CO2.12 The CO2 of the air rises.") == [
        {"name": "CO2", "count": 3, "formula": "CO2"}
    ]


@pytest.mark.parametrize(
    ("printed", "joined"),
    [
        ("in H 2 SO 4 and H 2 O at", "in H2SO4 and H2O at"),
        ("(TiO 2 ) or Ca(OH) 2 or (NH 4 ) 2 SO 4 was", "(TiO2 ) or Ca(OH)2 or (NH4)2SO4 was"),
        ("CaCl 2 10 mM and CO 2 In", "CaCl2 10 mM and CO2 In"),
        ("MnO 2 mg, H2O 2 mL, NaCl 2, H 2, NO 2, Fig 2 and CO 2.5", None),
    ],
)
def test_subscripts_that_stand_apart_are_joined(printed, joined):
    assert with_subscripts_joined(printed) == (joined or printed)


def test_lead_counts_only_in_a_name():
    text = "Films grew from lead iodide in toluene and acetone, which can lead to cracks."
    assert counts(text) == {"lead iodide": 1, "toluene": 1, "acetone": 1}
