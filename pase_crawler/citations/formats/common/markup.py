"""Turn the LaTeX or HTML in a title or a name into plain text."""

import html
import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

_ACCENTS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307",
    '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
    "b": "\u0331", "t": "",
}  # fmt: skip
_LETTERS = ("aa", "ae", "dh", "dj", "i", "j", "l", "ng", "o", "oe", "ss", "th")
_MORE_SYMBOLS = {
    "textgreater": ">",
    "textless": "<",
    "textunderscore": "_",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
    "hyphen": "-",
    "slash": "/",
}
_SIGNS = {"~": " ", "---": "—", "--": "–", "``": "“", "''": "”"}
_ESCAPES = dict.fromkeys("\\ ,;:", " ") | dict.fromkeys("-/!@()[]'`^\"=.", "")
_LATEX = re.compile(
    r"""\\(?P<accent>[`'^~=."]|[urHvdckbt](?![A-Za-z]))[ {]{0,3}(?:\\(?P<dotless>[ij])\b\ ?|(?P<letter>[^\W\d_]))
    |\\(?:url|path|nolinkurl)\ ?\{(?P<verbatim>[^{}]*)\}
    |\\(?:noop(?:sort)?|[sS]ort[nN]oop|href|[hv]space\*?|[hv]?phantom|label|thanks|footnote|(?:text)?color|begin|end
        |selectlanguage|foreignlanguage)\ ?\{[^{}]*\}
    |\\(?:penalty|kern)\ ?-?[\d.]+(?:em|ex|pt)?
    |\\(?P<command>[A-Za-z]+)(?P<space>\ ?)(?P<argument>\{(?!\}))?
    |\\(?P<escaped>.)
    |(?P<sign>~|---?|``|'')
    |(?P<dollar>\$)
    |[_^](?=\{)|[{}]""",
    re.VERBOSE,
)
# On a long abstract, looking for these is many times faster than the pattern.
_LATEX_STARTS = (*"\\~${}", "--", "``", "''")
_SWITCH = re.compile(
    r"em|it|bf|sc|rm|sf|sl|tt|cal|\w+shape|\w+series|\w+family|\w+size|\w+style|normalfont|(?i:large|huge)|small|tiny"
    r"|relax|protect|newblock|unskip|ignorespaces|xspace|(?:allow|no|line)break|left|right|[bB]igg?[lr]?|boldmath"
)
_SCRIPT = re.compile(r"(?<!\\)[_^]")
_INLINE_TAGS = "i|b|u|em|strong|su[bp]|inf|scp?|span|italic|bold|tt|small|font|a|ovl|roman|monospace|underline|math"
_BLOCK_TAGS = "br|p|div|title|h[1-6]|inline-formula|tex-math|formula|tex|named-content|styled-content"
# Only known names count as tags, since "a<b and c>d" and "List<T>" are text.
_TAG = re.compile(rf"(?i)</?(?:{_INLINE_TAGS}|(?:mml|jats):[\w-]+|({_BLOCK_TAGS}))(?: [\w:-]+=[^<>]{{0,300}})? ?/?>")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,10};)|&amp;")


def from_latex(text: str) -> str:
    """A bare % or & stays, as in the many files that LaTeX never saw."""
    text = " ".join(text.split())
    if not any(start in text for start in _LATEX_STARTS):
        return text
    parts = re.split(r"(?<!\\)\$", text)
    if len(parts) % 2:
        parts[1::2] = [_SCRIPT.sub("", formula) for formula in parts[1::2]]
        text = "{}".join(parts)
    return unicodedata.normalize("NFC", " ".join(_LATEX.sub(_plain, text).split()))


def from_html(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1] or ''}"), text)
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    return " ".join(text.split())


def _plain(match: re.Match[str]) -> str:
    if match["accent"]:
        return (match["dotless"] or match["letter"]) + _ACCENTS[match["accent"]]
    if name := match["command"]:
        if (symbol := _symbol(name)) is not None:
            # A space only ends the name of a letter ("Stra\ss e"), but is meant after a word or a sign.
            return symbol if name.lower() in _LETTERS else symbol + match["space"]
        # An unknown command without an argument most often prints its own name, as \BibTeX and \log do.
        return "" if match["argument"] or _SWITCH.fullmatch(name) else name + match["space"]
    if match["escaped"]:
        return _ESCAPES.get(match["escaped"], match["escaped"])
    return match["verbatim"] or match["dollar"] or _SIGNS.get(match["sign"], "")


@lru_cache(maxsize=4096)
def _symbol(command: str) -> str | None:
    """Only pylatexenc's table is used: its parser is slow, recurses, and reads a bare % as a comment."""
    text = _MORE_SYMBOLS.get(command) or getattr(_symbols().get_macro_spec(command), "simplify_repl", None)
    return text if isinstance(text, str) and text and "%" not in text else None


@cache
def _symbols() -> Any:
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()
