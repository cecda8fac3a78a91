"""What the words alone say of a line or an entry of a reference list."""

import re

from pase_crawler.model.similarity import squash

_HEADINGS = re.compile(
    r"(?:\d{1,2}|[ivx]{1,4}|[a-h]|chapter\d{1,2}|appendix[a-h])??"
    r"(?:listof|selected|select|supplementary|supplemental|additional|methods|notesand|cited|main|si)?"
    r"(?:references?|referencelist|bibliography|literaturecited|workscited|worksconsulted|literature|citations|sources"
    r"|literatur|literaturverzeichnis|quellen|quellenverzeichnis|referenzen|schrifttum|bibliogra(?:ph|f)i[ea]"
    r"|referencias|riferimenti|referenties|literatuur|literatura|referenser|referencer|referanser|litteratur"
    r"|kaynaklar|kaynakca|pismiennictwo|lahteet|irodalom|irodalomjegyzek|daftarpustaka|obrascitadas|ouvragescites"
    r"|литература|списоклитературы|библиография|参考文献|參考文獻|引用文献|"
    + squash("참고문헌")
    + r")(?:cited|citada|andnotes|andfootnotes|andlinks|andfurtherreading|bibliogra(?:ph|f)[a-z]{3,5})?\d{0,3}"
)
CLOSING_HEADING = re.compile(
    r"(?=[A-Z\d])(?i:(?:[A-Z\d]{1,3}\.? )?(?:appendi(?:x|ces)|annexe?|anhang|acknowledge?ments?"
    r"|(?:authors?['’s]* )?biograph(?:y|ies)"
    r"|about the authors?|supplementary (?:material|information)s?|supporting information|figure (?:legends|captions)"
    r"|author contributions|conflicts? of interests?|competing interests|publisher['’]s note|index|(?:end)?notes"
    r"|(?:how to )?cite this (?:article|paper)(?: as)?))(?: [A-Z\d]{1,3})?\s*(?:$|[:—]|\. (?=[A-Z][a-z]* [a-z]))"
)
CAPTION = re.compile(r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Algorithm|Listing) ?[A-Z]?[\dIVX]+\b")
IMPRINT = re.compile(
    r"©|Copyright (?:©|\(c\)|\d{4})|(?:Received|Accepted|Submitted|Manuscript received|Conflict of Interest Statement"
    r"|Citation|Disclaimer|Sample Availability)"
    r"(?::| (?:on )?\w+ \w+,? \d{4})|Downloaded (?:from|by|\d)|This (?:content|article) "
    r"|(?i:key ?words):"
)
_IDEM = r"(?i:(?:[ií]dem|eadem|iidem|(?:он|она|они|его|ее|её) же)(?=[,.:]| \(?\d)|(?:id|ead|ders|dies)\.(?=[ ,.:/]))"
# TeX draws the dash as a rule, which leaves only the comma after it.
SAME_AUTHORS = re.compile(rf"(?:[-–—―_−⸺⸻] ?){{2,}}|[—―⸺⸻]|[-–](?= ?[,.(\d])|(?=, )|{_IDEM}")
EAST_ASIAN = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
NUMBER_STYLES = tuple(
    re.compile(rf"(?P<label>{form})\s*")
    for form in (
        r"\[ ?(?P<number>\d{1,4}) ?\]\.?",
        r"\((?P<number>\d{1,3})\)",
        r"(?P<number>\d{1,4}) ?\.(?!\d)",
        r"(?P<number>\d{1,3})\)",
        r"(?P<number>\d{1,3})(?= ?[^\W\d]| [“\"‘(]|$)",
    )
)
BULLETS = "•▪●◦■\uf0b7"

_UNFINISHED = re.compile(r"(?:[,;:&-]|\b(?:and|[Ii]n|of|the)|\b[A-Z]\.)$")
CAPITAL = r"[^\W\d_a-zß-ÿ]"
_WORD = rf"(?:(?:van|von|de[nrl]?|d[aiou]s?|l[ae]|te[nr]|al|el)[ -]|d['’]){{0,2}}{CAPITAL}[\w'’-]{{1,30}}"
_NAME = re.compile(
    rf"{_WORD}(?: {_WORD}){{0,2}}(?:, ?{CAPITAL}(?:\.|\b)| {CAPITAL}{{1,3}}\b|,? et al\b)"
    rf"|(?:{CAPITAL}\.[ -]?){{1,4}}{_WORD}"
    rf"|{_WORD}, {_WORD}(?: {_WORD})?(?:[.,]| and | \(?\d| {CAPITAL}\.)"
    rf"|{_WORD}(?: {_WORD}){{1,2}}(?:, {CAPITAL}| and {CAPITAL}|\. (?:{CAPITAL}|\d{{4}}))"
    rf"|{_WORD}(?: \w{{1,20}}){{0,6}}[.,]? \(?(?:19|20)\d\d[a-z]?[).]"
)
_YEAR = re.compile(r"(?<![\d.])(?:1[5-9]|20)\d\d(?!\d)|\.(?:19|20)\d\d\b")
_SOURCE = re.compile(r"(?i)https?:|www\.|\bdoi\b|arxiv|in press|forthcoming|to appear|\bn\.d\.|\bpp\. ?\d|submitted")
_PROSE = re.compile(
    r"\b(?:[Ww]e|is|are|was|were|ha[sd]|have|been|[Tt]his|these|that|which|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b"
)
_BIOGRAPHY = re.compile(
    r"[^.]{0,40}(?:\b\w\.[^.]{0,40}){0,3} (?:received (?:the|his|her|an?)|is (?:an?|currently)|was born) "
)


def is_list_heading(text: str) -> bool:
    return len(text) < 50 and not text[:1].islower() and bool(_HEADINGS.fullmatch(squash(text)))


def label_of(text: str) -> tuple[re.Pattern[str], int] | None:
    """The style and the number of the label that a line starts with."""
    if not (text[:1].isdecimal() or text.startswith(("[", "("))):
        return None
    return next(((style, int(found["number"])) for style in NUMBER_STYLES if (found := style.match(text))), None)


def is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(line[-8:]))


def starts_with_name(text: str) -> bool:
    return bool(_NAME.match(text) or SAME_AUTHORS.match(text))


def is_prose(text: str) -> bool:
    """A title may hold a verb or two, but not one in every line."""
    return len(_PROSE.findall(text)) > 2 + len(text) / 200 or bool(_BIOGRAPHY.match(text) or IMPRINT.match(text))


def may_be_reference(text: str) -> bool:
    is_dated = _YEAR.search(text) or _SOURCE.search(text)
    return len(text) > 15 and bool(is_dated or (starts_with_name(text) and len(text) > 30)) and not is_prose(text)


def is_surely_reference(text: str) -> bool:
    if len(text) <= 15 or not (starts_with_name(text) and _YEAR.search(text)):
        return False
    return len(_PROSE.findall(text)) < 2 and not (CAPTION.match(text) or _BIOGRAPHY.match(text) or IMPRINT.match(text))
