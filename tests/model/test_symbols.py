import random

import pytest

from pase_crawler.model.symbols import symbol_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("α + 𝛼 + 𝜶", ["alpha"]),
        ("ϵ ε", ["epsilon"]),
        ("Λ µ ϕ ς", ["lambda", "mu", "phi", "sigma"]),
        ("∑", ["sum", "summation"]),
        ("∫ f", ["int", "integral"]),
        ("∇ 𝛁", ["nabla"]),
        ("∞", ["infty", "infinity"]),
        ("√2", ["sqrt", "square root"]),
        ("x ≤ ℏ", ["leq", "hbar"]),
        ("∆", ["delta", "increment"]),
        ("a = b + c, 𝑥 ℝ é 中 “”", []),
    ],
)
def test_names(text, names):
    assert symbol_names(text) == names


def test_any_text_gives_plain_words_once():
    chance = random.Random(1)
    text = "".join(chr(chance.randrange(limit)) for limit in (0x3000, 0x110000) for _ in range(5000))
    names = symbol_names(text)
    assert len(names) == len(set(names)) > 50
    assert all(name.isascii() and name.islower() and "\\" not in name for name in names)
