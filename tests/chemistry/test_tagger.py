import json
import random
from itertools import pairwise

import pytest
from click.testing import CliRunner

from pase_crawler.chemistry.model import Model
from pase_crawler.chemistry.tagger import Tagger
from pase_crawler.cli.chemicals import chemicals
from training.chemicals import train
from training.reference_examples import Example


def names(text, tagger=None):
    return [text[start:end] for start, end in (tagger or Tagger()).spans(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "Films of |TiO2| were rinsed in |sodium chloride| and etched with dilute |H₂SO₄|.",
        "The cathode was |La0.6Ca0.4CoO3|, and the anode was coated with |yttrium fluoride|.",
        "Crystals of |NiSO4·6H2O| release |Ni²⁺| and |SO₄²⁻| when they dissolve.",
        "|Barium nitrate| reacts with |sulfuric acid|, and |Mg(OH)2| does not.",
        "We reduced |iron(III) oxide| with |carbon monoxide| in a furnace.",
        "The yield of |2-chloro-4-nitrobenzaldehyde| in |toluene| was low.",
        "Patients took |ibuprofen| or |rosuvastatin| for a week, and insulin as before.",
        "A CNN and an SVM were trained on NIH records of HIV and H1N1.",
        "The pipeline is a baseline for routine work on marine sandstone.",
    ],
)
def test_names_and_formulae_are_tagged(marked):
    assert names(marked.replace("|", "")) == marked.split("|")[1::2]


def test_an_abbreviation_means_what_the_text_says():
    later = "Then QXB was given again."
    tagger = Tagger()
    assert names("Rats were given quinoxaline bromide (QXB) daily.", tagger) == ["quinoxaline bromide", "QXB"]
    assert names(later, tagger) == ["QXB"]
    assert names("We used the quick exit battery (QXB).", tagger) == names(later, tagger) == []
    assert names("Levels of ATP rose.") == ["ATP"]
    assert names("We ran automated theorem proving (ATP). Levels of ATP rose.") == []


def test_spans_are_in_order_and_apart_in_any_text():
    chance, tagger = random.Random(1), Tagger()
    pieces = ["ethanol", "NaCl", " ", " ", "-", "(", ")", " (ET)", "2", "₂", ". The", "𝛼", "\0", "\ud800", "İ", "acid"]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 15)))
        edges = [0, *(edge for span in tagger.spans(text) for edge in span), len(text)]
        assert all(left <= right for left, right in pairwise(edges))


def test_a_long_line_is_tagged_to_its_end():
    assert names("and so on " * 400 + "x" * 2000 + " with ethanol")[-1] == "ethanol"


def test_training_gives_a_model_that_the_tagger_reads(tmp_path):
    examples = [Example("We add blorp to it.", ((7, 12, "chemical"),)), Example("We add more to it.", ())] * 60
    train(examples, tmp_path)
    assert names("We add blorp to it.", Tagger(Model(tmp_path))) == ["blorp"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_counts_code_points_of_the_line_as_given(tmp_path, encoding):
    data = " 𝛼 is the share of CO₂ in it.\r\n\r\nNothing here.".encode(encoding)
    (tmp_path / "lines.txt").write_bytes(data)
    for name in ("-", str(tmp_path / "lines.txt")):
        assert list(map(json.loads, CliRunner().invoke(chemicals, [name], input=data).stdout.splitlines())) == [
            {"text": " 𝛼 is the share of CO₂ in it.", "spans": [[19, 22, "chemical"]]},
            {"text": "Nothing here.", "spans": []},
        ]


def test_the_command_sends_a_pdf_to_extract():
    result = CliRunner().invoke(chemicals, ["-"], input=b"%PDF-1.4")
    assert result.exit_code == 2 and "whose chemicals `pase extract` reads" in result.stderr
