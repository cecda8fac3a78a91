import random
import subprocess
import sys
from collections import Counter

import pytest

from pase_crawler.chemistry.elements import STATES
from pase_crawler.chemistry.formulae import formulae_in, hill

SPELLINGS = {
    "H2O4S": "H2SO4 H₂SO₄ SO4H2 H2O4S H(2)SO(4)",
    "CaH2O2": "Ca(OH)2 Ca(OH)₂",
    "C2H4O2": "CH3COOH C2H4O2 CH₃CO₂H",
    "CuH10O9S": "CuSO4·5H2O CuSO4.5H2O CuSO₄•5H₂O",
    "CaHO4.5S": "CaSO4·0.5H2O",
    "O4S": "SO4^2- SO₄²⁻ SO42- SO4(2-) SO4^{2-} SO42−",
    "Ca": "Ca2+ Ca²⁺ Ca++ Ca(2+)",
    "H4N": "NH4+ NH₄⁺",
    "NO3": "NO3- NO₃⁻",
    "O2": "O2 O2-",
    "C6FeK4N6": "K4[Fe(CN)6]",
    "C6FeN6": "[Fe(CN)6]3- [Fe(CN)₆]³⁻",
    "La0.7MnO3Sr0.3": "La0.7Sr0.3MnO3 La0.70Sr0.30MnO3 La₀.₇Sr₀.₃MnO₃",
    "ClH": "HCl",
    "CHCl3": "CHCl3",
    "C10H20O": "C10H20O",
}
FORMULAE = """NaCl HCl CO2 NaOH KOH KCl H2O H2O2 NH3 CH4 N2O SO2 SF6 H2S TiO2 Fe3O4 Al2O3 GaAs GaN SiC ZnO MoS2 LiFePO4 KMnO4
    KH2PO4 NaHCO3 NH4Cl NH4NO3 (NH4)2SO4 C6H12O6 C2H5OH CH2Cl2 CCl4 CH3NH3PbI3 YBa2Cu3O7 Nb3Sn MgB2 V2O5 HNO3 NaBH4 Na+ K+ H+
    Cl- Fe3+ OH- HCO3- PO43- C8H10N4O2 CH3CN Ti3C2 Bi2Te3 NaOCl"""
OTHER_WORDS = """HIV CNN NIH SVM H1N1 H3N2 H5N1 P53 B2B P2P V2V W3C I2C CS101 HSP70 PI3K NOS2 SOCS3 H3K4 H2B S6K SH2 PC12 IP3 CB2
    KCNH2 CHK2 HCN4 CYP2C9 CD4+ PCs ICs HSCs NaN HeLa CoV CoV2 MoCo ReLu CaV1.2 NaV1.7 OsPIN2 In As He No I C++ B+ F1 F0.5 V2.0
    Fe(III) O(N) P(Y) SF36 UK US NO CO USB3 PS4 ISO9001 CO2e S3 B12 K562 SNP2 COVID19 OS2 C4-"""


@pytest.mark.parametrize("expected", SPELLINGS)
def test_every_spelling_gives_the_same_formula(expected):
    spellings = SPELLINGS[expected].split()
    assert {written: hill(written) for written in spellings} == dict.fromkeys(spellings, expected)
    assert formulae_in(f"We used {', '.join(spellings)}.") == dict.fromkeys(spellings, expected)


@pytest.mark.parametrize(
    "text", ["", "water", "h2o", "Xy2", "2", "Ca(OH", "CaOH)2", "()", "H0", "+", "H2O·", "C" * 500]
)
def test_what_is_no_formula(text):
    assert hill(text) is None


def test_formulae_are_found():
    assert list(formulae_in(FORMULAE)) == FORMULAE.split()


def test_acronyms_and_codes_are_not():
    assert formulae_in(OTHER_WORDS) == {}


def test_the_sentences_punctuation_is_left_out():
    text = "Salt (NaCl), TiO2-coated glass[3], CO2- and Ca2+-dependent Na+/K+ pumps, [Mg2+], SiO2[12] and H2O(l)."
    assert list(formulae_in(text)) == ["NaCl", "TiO2", "CO2", "Ca2+", "Na+", "K+", "Mg2+", "SiO2", "H2O"]


def test_order_and_grouping_do_not_matter():
    chance = random.Random(1)
    for _ in range(300):
        atoms = [(chance.choice(sorted(STATES)), chance.randint(2, 9)) for _ in range(chance.randint(2, 5))]
        totals = Counter()
        for symbol, count in atoms:
            totals[symbol] += 3 * count
        flat = "".join(f"{symbol}{count}" for symbol, count in chance.sample(list(totals.items()), len(totals)))
        grouped = "(" + "".join(f"{symbol}{count}" for symbol, count in atoms) + ")3"
        assert hill(flat) == hill(grouped) == hill(hill(flat)) is not None


def test_any_text_can_be_scanned():
    chance = random.Random(2)
    pieces = [*"CHONS()[]{}^+-.·0123²⁻₂ ٣\n", "Na", "Cl", "H2O"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        hill(text)
        assert all(written in text and hill(written) == formula for written, formula in formulae_in(text).items())
    assert formulae_in("(" * 20_000 + "[C" * 20_000 + "C2" * 20_000 + "x") == {}


def test_nothing_heavy_is_imported():
    code = "import sys, pase_crawler.chemistry.formulae; print({'numpy', 'pycrfsuite', 'pypdfium2'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
