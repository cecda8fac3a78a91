"""Reads chemical formulae, and tells them from the acronyms and codes that are spelled with the same letters."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pase_crawler.chemistry.elements import STATES, VALENCES

MAX_LENGTH = 80
PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻−–•∙⋅*[]", "01234567890123456789+---····()")
RAISED_CHARGE = re.compile("[¹²³⁴⁵⁶⁷⁸]?[⁺⁻]$")
# PubMed writes H(2)O and Ca(2+).
BRACKETED_NUMBER = re.compile(r"\(([0-9]+)\)")
CHARGE = re.compile(r"(?:[ ^][({]?|\()([1-8]?)([+-])[)}]?$|()(\++|-)$")
OXIDATION_STATE = re.compile(r"\((?:I{1,3}|IV|VI{0,3})\)")
NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,4})?"
PIECE = re.compile(rf"([A-Z][a-z]?|\))({NUMBER})?|[(=≡]")
PART = re.compile(rf"({NUMBER})?(.*)", re.DOTALL)

_COUNT = r"(?:[0-9₀-₉]++(?:\.[0-9₀-₉]++)?|\([0-9]\))"
_ATOM = rf"[A-Z][a-z]?+{_COUNT}?+"
# A bracket with no count after it, and no more of the formula, belongs to the sentence.
_GROUP = rf"\((?:{_ATOM}){{2,12}}+\)(?:{_COUNT}|(?=[A-Z(\]]))"
_COMPLEX = rf"\[(?:{_ATOM}|{_GROUP}){{2,12}}+\](?:{_COUNT}|(?=[A-Z^²³⁴⁺⁻])|(?<=[0-9₀-₉]\]))"
_BODY = rf"(?:{_ATOM}|{_GROUP}|{_COMPLEX}){{1,30}}+"
_CHARGE = r"(?:[²³⁴⁵⁶]?[⁺⁻]|\^[1-8]?[+−-]|\^\{[1-8]?[+−-]\}|\([1-8]?[+−-]\)|\+\+?|[−–-](?![(\[]))"
_ADDUCT = rf"(?: ?[·•∙⋅] ?(?:{NUMBER})?|\.)H[2₂]O|[·•∙⋅][0-9]?{_BODY}"
# In "(LiCl)48" the number is a citation's.
_START = r"(?=[A-Z(\[](?![a-z]{2}))(?<!\w)(?!\([^()]{1,30}+\)[0-9]++(?![A-Z(]))"
CANDIDATE = re.compile(rf"{_START}{_BODY}(?:{_ADDUCT})?{_CHARGE}?(?!\w)")
# A raised citation number after a full stop comes out of a PDF as "CO2.12 The", which is no decimal.
CITED = re.compile(r"(?<=[0-9])\.[0-9]+(?=(?:[,–−-][0-9]+){0,9}\s+[A-Z][a-z ])")
_SPACED_COUNT = r"[A-Za-z()]{0,8}+ [0-9]{1,2}+"
SPACED = re.compile(
    rf"[A-Z(](?![a-z]{{2}})(?<!\w.){_SPACED_COUNT}(?: ?[A-Z()]{_SPACED_COUNT}){{0,8}}(?: [A-Z][a-z]?\b)?"
)
UNIT_OR_DIGIT = re.compile(r"[.,]?[0-9]|\w| ?(?:%|°|[mµμn]?(?:[MgLl]|mol)\b)")

# Formulae that the rules below would refuse: bare capitals, elements, radicals and odd oxidation states.
KNOWN = frozenset(
    """KOH KCN HCN KSCN HCOOH HCHO H2 N2 O2 O3 Cl2 Br2 C60 C70 H2O2 N2O NO2 N2O4 N2H4 NH2OH ClO2 NaN3 Na2O2 KO2 FeS2
    CaC2 B4C C3N4 Na2S2O3 Na2S2O4 Na2S2O8 K2S2O8 (NH4)2S2O8 S2O32- O2- NO+ CN- SCN- ONOO-""".split()  # noqa: SIM905
)
# What the rules would accept: influenza subtypes, plurals of acronyms, plants' genes, proteins, and the like.
LOOKALIKE = re.compile(
    r"H[0-9]+N[0-9]+|[A-Z]+s|[A-Z][a-z][A-NP-Z]{3,}[0-9]+|[BSP]H[23]|BiP|PrP|Co[PS]|CoAs|US2|[A-Z]2[A-Z](?<![OS])"
    r"|[BCFIOPSUVWY][+-]+"
)


class Formula(NamedTuple):
    atoms: dict[str, Decimal]
    charge: int

    def hill(self) -> str:
        first = ["C", "H"] if "C" in self.atoms else []
        symbols = [symbol for symbol in dict.fromkeys(first + sorted(self.atoms)) if symbol in self.atoms]
        return "".join(s if self.atoms[s] == 1 else f"{s}{self.atoms[s].normalize():f}" for s in symbols)


def hill(text: str) -> str | None:
    """The Hill formula of one written formula, or None. It counts atoms, so an ion's charge is left out.

    Any string of element symbols is read, HIV included. `formulae_in` keeps only plausible formulae.
    """
    formula = parse(text)
    return formula.hill() if formula else None


def formulae_in(text: str) -> dict[str, str]:
    """What is plausibly a formula in a text, as it is written there, with its Hill formula."""
    return {text[start:end]: formula for start, end, formula in formula_spans(text)}


def formula_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the Hill formula of each plausible formula."""
    for match in CANDIDATE.finditer(text):
        # The last sign may be a hyphen, as in "CO2- and light-dependent".
        readings = [match[0], match[0].rstrip("+-−–")]
        if match[0].count(".") == 1 and CITED.match(text, match.start() + match[0].index(".")):
            readings.insert(0, match[0].partition(".")[0])
        for written in readings:
            if len(written) <= MAX_LENGTH and (formula := plausible(written)):
                yield match.start(), match.start() + len(written), formula
                break


def with_subscripts_joined(text: str) -> str:
    """Some PDFs, and OCR, set subscripts apart: "H 2 SO 4"."""

    def joined(match: re.Match[str]) -> str:
        pieces = match[0].split(" ")
        for size in range(len(pieces), 1, -1):
            written, end = "".join(pieces[:size]), match.start() + len(" ".join(pieces[:size]))
            bare = written[1:] if written[0] == "(" and ")" not in written else written
            # "H 2" and "NO 2" are more likely a hypothesis and a number.
            if len(bare) > 2 and bare != "NO2" and plausible(bare) and not UNIT_OR_DIGIT.match(text, end):
                return " ".join([written, *pieces[size:]])
        return match[0]

    return SPACED.sub(joined, text)


def plain(text: str) -> str:
    """A formula without subscripts and superscripts, as most people type it."""
    return BRACKETED_NUMBER.sub(r"\1", text.translate(PLAIN))


def parse(text: str) -> Formula | None:
    if len(text := text.strip()) > MAX_LENGTH:
        return None
    body, charge = _without_charge(text)
    body = OXIDATION_STATE.sub("", body).replace(" ", "")
    if "·" not in body:
        body = re.sub(r"\.(?=[0-9]*H2O$)", "·", body)
    atoms: dict[str, Decimal] = defaultdict(Decimal)
    for at, part in enumerate(body.split("·")):
        times, rest = PART.findall(part)[0] if at else ("", part)
        if not (counted := _atoms(rest)):
            return None
        for symbol, count in counted.items():
            atoms[symbol] += count * Decimal(times or 1)
    return Formula(dict(atoms), charge) if all(atoms.values()) else None


def _without_charge(text: str) -> tuple[str, int]:
    is_complex = text.rstrip("+-−–")[-2:-1] == "]"
    text = plain(RAISED_CHARGE.sub(r"^\g<0>", text))
    if not (match := CHARGE.search(text)):
        return text, 0
    body, size, sign = text[: match.start()], match[1], match[2] or match[4]
    # Typed on one line, the last digit is the charge in Ca2+, SO42- and [PtCl6]2-, but a count in NH4+ and O2-.
    if match[4] and (is_complex or re.search(r"^(?![HNO]2|I3|N3)[A-Z][a-z]?[1-7]$|[^CH0-9][2-9][2-4]$", body)):
        body, size = body[:-1], body[-1]
    if size and size not in "12345678":
        return text, 0
    return body, int(size or len(sign)) * (1 if "+" in sign else -1)


def _atoms(text: str) -> dict[str, Decimal] | None:
    groups: list[dict[str, Decimal]] = [defaultdict(Decimal)]
    at = 0
    while piece := PIECE.match(text, at):
        at, symbol, count = piece.end(), piece[1], Decimal(piece[2] or 1)
        if piece[0] == "(":
            groups.append(defaultdict(Decimal))
        elif symbol in STATES:
            groups[-1][symbol] += count
        elif symbol == ")" and len(groups) > 1 and groups[-1]:
            for inner, number in groups.pop().items():
                groups[-1][inner] += number * count
        elif symbol:
            return None
    return groups[0] if at == len(text) and len(groups) == 1 else None


@lru_cache(maxsize=20_000)
def plausible(written: str) -> str | None:
    """The Hill formula, if such a substance could exist and the word is not more likely to be something else."""
    if not (formula := parse(written)):
        return None
    text = plain(written)
    if text in KNOWN:
        return formula.hill()
    is_code = re.search(r"[A-Za-z)](?:0[0-9]|1(?![0-9.])|[0-9]{4})", text) or OXIDATION_STATE.search(text)
    # SO(3) is a group of rotations.
    if (
        is_code
        or written in ("SO(2)", "SO(3)")
        or LOOKALIKE.fullmatch(text)
        or not all(STATES[symbol] for symbol in formula.atoms)
    ):
        return None
    return formula.hill() if _could_exist(formula, text) else None


def _could_exist(formula: Formula, text: str) -> bool:
    atoms, charge = formula
    long_symbols = sum(len(symbol) == 2 for symbol in atoms)
    if len(atoms) == 1:
        [(symbol, count)] = atoms.items()
        return count == 1 and charge in STATES[symbol] and (charge > 0 or symbol in ("Cl", "Br", "S", "Se"))
    if any(count % 1 for count in atoms.values()):
        return long_symbols > 1 or ("O" in atoms and (long_symbols > 0 or len(atoms) == 2))
    if not re.search(r"[0-9]", text):
        return (long_symbols > 0 or text == "OH-") and _is_balanced(formula)
    if _is_organic(formula):
        return True
    if len(atoms) == 2 and not atoms.keys().isdisjoint(("Cl", "Br")):
        return _is_balanced(formula)
    if long_symbols:
        # Alloys, carbides and metal complexes follow no rule of charges.
        is_binary = len(atoms) == 2 and not atoms.keys().isdisjoint("BCNPS") and max(atoms.values()) < 7
        is_complex = "(" in text or (atoms.get("C", 0) > 1 and atoms.get("H", 0) > 2)
        return long_symbols > 1 or is_binary or is_complex or _is_balanced(formula)
    # Capitals and digits are how genes and products are named, so these must be oxides, fluorides or the like.
    has_anion = "O" in atoms or (len(atoms) == 2 and not atoms.keys().isdisjoint("FHS")) or "H4" in text
    return has_anion and _is_balanced(formula)


def _is_organic(formula: Formula) -> bool:
    """Whether the atoms can be joined into one molecule with no bond left over."""
    atoms, charge = formula
    carbons, hydrogens = atoms.get("C", 0), atoms.get("H", 0)
    if not carbons or not atoms.keys() <= VALENCES.keys() or sum(atoms.values()) - hydrogens > 5 * carbons + 1:
        return False
    if hydrogens + atoms.get("F", 0) + atoms.get("Cl", 0) < 2 or (carbons == 1 and not atoms.keys().isdisjoint("KBP")):
        return False
    spare_bonds = 2 + sum(count * (VALENCES[symbol] - 2) for symbol, count in atoms.items()) + charge
    return hydrogens + carbons > 2 and spare_bonds >= 0 and spare_bonds % 2 == 0 and spare_bonds <= 2 * carbons + 2


def _is_balanced(formula: Formula) -> bool:
    """Whether usual oxidation states add up to the charge."""
    atoms, sums = formula.atoms, {0}
    for symbol, number in atoms.items():
        states, count = STATES[symbol], int(number)
        if symbol == "H" and "O" in atoms:
            states = (1,)
        options = {state * count for state in states}
        if min(states) > 0 and count < 13 and "O" in atoms:
            # Mixed valence, as in Fe3O4.
            options |= {low * n + high * (count - n) for low in states for high in states for n in range(count)}
        elif symbol == "N" and count == 2 and atoms.get("H", 0) > 3:
            options.add(2)  # Ammonium nitrate.
        sums = {total + option for total in sums for option in options}
    return formula.charge in sums
