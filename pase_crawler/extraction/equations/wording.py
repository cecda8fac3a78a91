"""Tell a formula from a sentence by its characters."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Some publishers' fonts give "¼" for "=".
_RELATIONS = "=<>¼←-⇿∈-∍∝∼-≽⊂-⊒⊢-⊨⟵-⟿⩽⩾⪯⪰＝\uf03d\uf0a3\uf0b3\uf0ae"
RELATION = re.compile(f"[{_RELATIONS}]")
SIGN = re.compile(f"[{_RELATIONS}+×±∀-⋿\U0001d400-\U0001d7ff]")
UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")
"""What a font without a character map gives for a symbol."""
GOES_ON = re.compile(rf"[{_RELATIONS}+−–×·]|s\. ?t\.|subject to")
"""How a formula's later rows begin."""
MATH_FONT = re.compile(r"(?i)math|cmmi|cmsy|cmex|msbm|symbol|mtmi|mtsy|mtex|[tp]x(?:mi|sy|ex)|euclid")
_FUNCTIONS = "arg|argmax|argmin|cosh?|det|diag|dim|div|exp|inf|lim|ln|log|max|min|mod|sgn|sinh?|sup|tanh?|d[a-z]"
_WORD = re.compile(
    rf"(?<![^ (“-])(?!(?:{_FUNCTIONS})\b)[A-Za-zÀ-ÖА-Я][a-zß-ïñ-öø-ýа-я]+(?=[ ,.:;)”-]|$)|[\u3040-\ud7ff]"
)
# Formulae have "if", "for", "and" and "of" too.
_SENTENCE_WORDS = (
    "the is are was were we be by this that which where then let have has can from thus hence since therefore "
    "der und ist wir est les que los una"
)
_OF_SENTENCE = frozenset(_SENTENCE_WORDS.split())
_NAMED = re.compile(r"[^=,.:;]{0,60}(?:[a-z]{3}|[%)]) ?[=¼＝]")
"""As in "Moisture content (%) = "."""
_LEADS_ON = re.compile(r"(?i)(?:for|and|with|if|as|so|on|in|to|or|but|when|here|now|such|i\.e)\b")
_ANNOUNCES = re.compile(r"(?i)\b(?:formula|equation|reaction)[es]?\b[^.:]{0,25}:$")
_EQUATES = re.compile("[=¼＝≈≡→⟶⇌⇄↔\uf03d\uf0ae]")
_OPERATION = re.compile(r"[+þ−×∗*/÷·∙∑∫√^]| [-–x] |\b[A-Za-z]{1,4}\(|[\ue000-\uf8ff]")
_ITEM = re.compile(r"[•◦▪■●○‣–\uf0b7\uf0a7] ?|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.):] |\[\w{1,8}\] ")
_COUNTED = re.compile(r"\d{1,2}\. ")
_MEASUREMENTS = re.compile(r"\d\.\d+ \d+\.\d+ \d+\.\d")
_OF_CODE = re.compile(r"https?:|www\.|doi[.:]|\w@\w|==|!=|<-|&&|\w_[A-Za-z]{2}|[a-z]\.[a-z_]{3,}\(|=\s?[\"']|</|>>>")


def word_share(text: str) -> float:
    """How much of the text is words."""
    return sum(map(len, _WORD.findall(text))) / max(len(text) - text.count(" "), 1)


def starts_with_word(text: str) -> bool:
    """Whether the text starts with a word, and not with a symbol such as "Ir" in "Ir = 2"."""
    word = _WORD.match(text)
    return bool(word and not RELATION.match(text, word.end() + 1))


def leads_on(text: str) -> bool:
    """Whether it begins as the text after a formula does."""
    return bool(_LEADS_ON.match(text)) or (starts_with_word(text) and sentence_words(text) > 0)


def sentence_words(text: str) -> int:
    return sum(map(_OF_SENTENCE.__contains__, text.lower().replace(",", " ").split()))


@lru_cache(maxsize=1024)
def is_prose(text: str) -> bool:
    """Whether it is running text. A formula may be written in words, but has few such as "the" and "is"."""
    if not RELATION.search(text):
        return sentence_words(text) > 1 or word_share(text) > 0.5
    if _NAMED.match(text):
        return sentence_words(text.replace(" the ", " ").replace(" by ", " ")) > 0
    share = word_share(text)
    return sentence_words(text) > (share < 0.35) or (share > 0.35 and starts_with_word(text) and text.count(" ") > 5)


def announces_formula(text: str) -> bool:
    return bool(_ANNOUNCES.search(text))


def is_named(text: str) -> bool:
    return bool(_NAMED.match(text))


def is_item(text: str) -> bool:
    """Whether it begins as the item of a list."""
    return bool(_ITEM.match(text))


def is_list_or_table(texts: Sequence[str]) -> bool:
    """Whether each line is a counted item, or many are rows of measurements."""
    return all(map(_COUNTED.match, texts)) or sum(bool(_MEASUREMENTS.search(text)) for text in texts) > 4


def is_code(text: str) -> bool:
    return bool(_OF_CODE.search(text))


def is_statement(text: str) -> bool:
    """Whether it equates something to a term, or is a reaction. "n = 12" and "p < 0.05" only report a value."""
    left, *rest = _EQUATES.split(text, maxsplit=1)
    return bool(
        rest
        and len(left) < 80
        and any(map(str.isalpha, left))
        and _OPERATION.search(rest[0] if text[len(left)] in "=¼" else text)
    )
