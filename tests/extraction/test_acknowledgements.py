import random

import pytest

from pase_crawler.extraction import acknowledgements, sections
from pase_crawler.extraction.acknowledgements.passages import Kind, Passage
from pase_crawler.extraction.acknowledgements.thanked import thanked_in
from tests.support.typesetting import BOLD, FILLER, block, extracted, line

NOBODY = {"people": [], "funders": [], "grants": []}
FUNDED = "This work was supported by the Tidewater Foundation under grant TW-20417."
PAGE = line("Growth of Coastal Lichens", 80, 18, BOLD) + line("1 Introduction", 120, 12, BOLD) + block(FILLER * 12, 140)


def read(text):
    return thanked_in([Passage(Kind.THANKS, text)])


def thanked(*pages):
    return extracted(pages, sections, acknowledgements).fields["thanked"]


PEOPLE = {
    "We are thankful to Prof. A. B. Example, Vice Chancellor, and to Ben Sample, Senior Curator.": "A. B. Example; Ben Sample",
    "We thank Ines Moreau, J.-P. Okafor and Pieter van der Linde for comments.": "Ines Moreau; J.-P. Okafor; Pieter van der Linde",
    "We are grateful to Prof. Dr. Tanaka and Mrs. Ewa Zielińska (Lund University, Sweden).": "Tanaka; Ewa Zielińska",
    "Ines Moreau and Wei Zhang provided the samples.": "Ines Moreau; Wei Zhang",
    "Ines Moreau and Wei Zhang would like to thank Omar Haddad.": "Omar Haddad",
    "J.S. was supported by the Maria Lindqvist Foundation and an Otto Brandt Fellowship.": "",
    "This work was funded by grant 44871 to Ines Moreau.": "",
    "We thank two anonymous reviewers, the Associate Editor and the Electron Microscopy Facility.": "",
    "We thank audiences in San Diego and at Carnegie Mellon.": "",
    "We thank the Tidewater Trust for funding, and Omar Haddad for the maps.": "Omar Haddad",
    "We thank Omar Haddad, Rose Adeyemi and Will Okafor. Omar Haddad drew the maps.": "Omar Haddad; Rose Adeyemi; Will Okafor",
    "Wir danken Herrn Jörg Brandt für die Proben.": "Jörg Brandt",
    "Agradecemos a Lucía Ferrer y Mateo Rojas por sus comentarios.": "Lucía Ferrer; Mateo Rojas",
}  # fmt: skip


@pytest.mark.parametrize("text", PEOPLE)
def test_people(text):
    assert "; ".join(read(text)["people"]) == PEOPLE[text]


FUNDERS = {
    "Supported by NSF grants AB-1234567 and 7654321, and by the Tidewater Trust (TW/17/004).": {
        "NSF": ["AB-1234567", "7654321"], "Tidewater Trust": ["TW/17/004"]},
    "It was funded by grants 11223 and 11224 from the Kenya Tea Board and grant R01 XY123456 from the NIH.": {
        "Kenya Tea Board": ["11223", "11224"], "NIH": ["R01 XY123456"]},
    "Funded by the Ministry of Education, Youth and Sports and the Anna and Otto Brandt Foundation.": {
        "Ministry of Education, Youth and Sports": [], "Anna and Otto Brandt Foundation": []},
    "It has received funding from the European Research Council (ERC) under the European Union’s Horizon 2020 "
    "programme (grant agreement No. 123456).": {"European Research Council (ERC)": ["123456"], "European Union": []},
    "A.B. and CDE are supported by the Coastal Science Agency (CSA). F.G. acknowledges CSA grant 2019-0442 (to F.G.).": {
        "Coastal Science Agency (CSA)": ["2019-0442"]},
    "We thank the Tidewater Trust for financial support, and Lund University for its hospitality.": {"Tidewater Trust": []},
    "I was supported by an NSF Graduate Research Fellowship at Lund University in 2014-2016.": {"NSF": []},
    "It was supported by a Brandt Fellowship from the Tidewater Trust ($120,000).": {"Tidewater Trust": []},
    "Este trabajo fue financiado por el Consejo Regional de Pesca (proyecto CRP-2231).": {
        "Consejo Regional de Pesca": ["CRP-2231"]},
    "The funds given by the Tide Centre, Lund University (TC- 0442) are acknowledged.": {"Tide Centre": ["TC-0442"]},
    "It was funded by the Tidewater Trust through its Young Shores Initiative.": {"Tidewater Trust": []},
    "ACME funded this study.": {"ACME": []},
    "Our thanks go to the Kenya Tea Board for a scholarship (no. T17).": {"Kenya Tea Board": ["T17"]},
    "We acknowledge technical support from the Marine Institute.": {},
    "Funded by Tides and Shores for Africa (TSA) and the Consejo de Pesca y Acuicultura.": {
        "Tides and Shores for Africa (TSA)": [], "Consejo de Pesca y Acuicultura": []},
    "The views expressed are not those of the Tidewater Trust, which funded it.": {},
    "We thank the Marine Institute for specimens 10442 and 10443.": {},
}  # fmt: skip


@pytest.mark.parametrize("text", FUNDERS)
def test_funders_and_their_grants(text):
    found = read(text)
    assert {funder["name"]: funder["grants"] for funder in found["funders"]} == FUNDERS[text]
    assert found["grants"] == [grant for grants in FUNDERS[text].values() for grant in grants]


def test_a_grant_needs_no_funder():
    assert read("This work was supported by grant no. 17/0442.") == NOBODY | {"grants": ["17/0442"]}


@pytest.mark.parametrize(
    "lines",
    [
        line("Acknowledgements", 400, 12, BOLD) + line(FUNDED, 420),
        line("Funding", 400, 12, BOLD) + line(FUNDED, 420),
        line("Funding information", 400, 8, BOLD) + line("Tidewater Foundation, Grant/Award Number: TW-20417", 411, 7),
        line(f"Funding: {FUNDED}", 400, 8) + line("Competing interests: A.B. holds grant 5512 of Acme Inc.", 410, 8),
        line(f"^*^Marine Institute, 40112 Bergen. {FUNDED}", 700, 8),
    ],
    ids=["acknowledgements", "section", "margin", "run in", "footnote"],
)
def test_where_funders_are_read(lines):
    funder = {"name": "Tidewater Foundation", "grants": ["TW-20417"]}
    assert thanked(PAGE + lines) == NOBODY | {"funders": [funder], "grants": ["TW-20417"]}


def test_the_running_text_thanks_nobody():
    assert thanked(PAGE + block("Fishing is supported by the Tidewater Foundation, says Ines Moreau.", 400)) == NOBODY


def test_whatever_is_read_is_printed_and_given_once():
    pieces = " ".join([*PEOPLE, *FUNDERS, "( ) ’s - / Grant of of the , and and 000"]).split()
    chance = random.Random(0)
    for _ in range(300):
        text = " ".join(chance.choices(pieces, k=chance.randrange(40)))
        found = read(text)
        assert all(name in text for name in found["people"] + found["grants"])
        assert len(set(found["people"])) == len(found["people"])
        assert all(funder["name"] and set(funder["grants"]) <= set(found["grants"]) for funder in found["funders"])
