"""Read the label with which a caption starts, such as "Fig. 3." or "TABLE IV"."""

import re
from enum import StrEnum
from typing import NamedTuple


class FloatKind(StrEnum):
    ALGORITHM = "algorithm"
    TABLE = "table"
    LISTING = "listing"
    """Source code and boxed text. They are found only to be kept out of the others."""
    FIGURE = "figure"


_SERIES = {
    "figure": (
        FloatKind.FIGURE,
        "figure figura figur figuur fig abbildung abb bild rysunek rys obrázek obr kuva şekil"
        " gambar рисунок рис σχήμα εικόνα 图 圖 図 그림",
    ),
    "scheme": (FloatKind.FIGURE, "scheme schéma esquema"),
    "chart": (FloatKind.FIGURE, "chart graph gráfico gráfica graphique grafik diagram exhibit illustration plate"),
    "table": (
        FloatKind.TABLE,
        "table tableau tabelle tabella tabell tabela tabel tabla tablo tab tabulka taulukko"
        " cuadro quadro çizelge таблица табл таблиця πίνακας 表 표",
    ),
    "algorithm": (
        FloatKind.ALGORITHM,
        "algorithm algorithmus algorithme algoritmo algoritme algorytm alg алгоритм 算法",
    ),
    "procedure": (FloatKind.ALGORITHM, "procedure pseudocode pseudo-code"),
    "listing": (FloatKind.LISTING, "listing box code program"),
}
USUAL_SERIES = ("figure", "table", "algorithm")
_SERIES_OF = {word: series for series, (_, words) in _SERIES.items() for word in words.split()}
_WORDS = sorted(_SERIES_OF, key=len, reverse=True)
# Small capitals and letter spacing put spaces into a word.
_SPACED_WORD = "|".join(" ?".join(word.upper()) for word in _WORDS if word.isascii())
_WORD = f"(?i:{'|'.join(_WORDS)})|{_SPACED_WORD}|F igure|T able"
_PREFIXES = ("supplementary", "supplemental", "suppl.", "supp.", "extended data", "appendix", "online")
# Every line is tried, and most can be turned down sooner than the pattern does.
_FIRST_LETTERS = tuple({word[:3] for word in (*_WORDS, *_PREFIXES)})
_NUMBER = r"(?:[A-Z]{1,2}[.-]?|[IVX]{1,4}[.-])?\d{1,3}(?:[.–-]\d{1,3}(?!\d)){0,2}[a-zA-Z]?|[IVXL]{1,7}|[A-Z]"
_LABEL = re.compile(
    f"(?P<prefix>(?i:{'|'.join(map(re.escape, _PREFIXES))}) )?"
    rf"(?P<word>{_WORD})(?:\.? ?(?:#|No\. ?)?(?=\d)|\. ?| )(?P<number>{_NUMBER})(?![A-Za-z\d])"
    r" ?(?P<mark>\.?[:|：]|\.(?!\d)(?: ?[–—-])?|[–—]|-{1,2}(?![a-z\d]))? ?"
)
_UNNUMBERED = re.compile(r"(?P<word>Fig(?:ure)?|FIGURE|Table|TABLE|Algorithm|ALGORITHM)(?P<mark> ?:|\.) (?=[A-Z])")
_CONTINUED = re.compile(
    r"(?i)(?:^\W{0,3}|[(\[–—-] ?|, )(?:continued|cont(?:inuación|inuação|inuation|['’]?d)?|fortsetzung|suite|concluded)"
    r"(?: (?:from|on) (?:the )?\w+ page)?(?:\W{0,3}$|[)\].])"
)
_SEE_OTHER_PAGE = re.compile(r"(?i)\W?(?:see |for )?(?:legend|caption)\b.{0,20}\b(?:page|overleaf)\W*")
MENTION = re.compile(r"(?:Fig(?:ure|\.)|FIG(?:URE|\.)|Table|TABLE|Algorithm|Abbildung|Tabelle|Figura|Tabla) [\dIVXS]")


class Label(NamedTuple):
    kind: FloatKind
    series: str
    """Floats of one series are numbered together: Scheme 1 is not Figure 1."""
    number: str | None
    mark: str
    """The punctuation after the number."""
    rest: str


def read_label(text: str) -> Label | None:
    # An arrow points from a caption to its figure on the page before.
    text = text.lstrip("◀◂▶▸ ")
    if text[:1].islower() or not "".join(text[:6].split()).lower().startswith(_FIRST_LETTERS):
        return None
    text = " ".join(text.split())
    found = _LABEL.match(text) or _UNNUMBERED.match(text)
    series = found and _SERIES_OF.get(found["word"].replace(" ", "").lower())
    if not (found and series):
        return None
    parts = found.groupdict("")
    name = f"{parts.get('prefix', '').lower()}{series}"
    return Label(_SERIES[series][0], name, parts.get("number"), parts["mark"].strip(), text[found.end() :])


def is_pointer(text: str) -> bool:
    """Whether the text only says that the rest is on another page."""
    return len(text) < 45 and bool(_CONTINUED.match(text) or _SEE_OTHER_PAGE.fullmatch(text))


def says_continued(text: str) -> bool:
    return bool(_CONTINUED.search(text))
