"""Tell a formula from a sentence by its characters."""

import re

# Some publishers' fonts give "¼" for "=".
_RELATIONS = "=<>¼←-⇿∈-∍∝∼-≽⊂-⊒⊢-⊨⟵-⟿⩽⩾⪯⪰＝"
RELATION = re.compile(f"[{_RELATIONS}]")
SIGN = re.compile(f"[{_RELATIONS}+×±∀-⋿\U0001d400-\U0001d7ff]")
UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")
"""What a font without a character map gives for a symbol."""
GOES_ON = re.compile(rf"[{_RELATIONS}+−–×·]|s\. ?t\.|subject to")
"""How a formula's later rows begin."""
MATH_FONT = re.compile(r"(?i)math|cmmi|cmsy|cmex|msbm|symbol|mtmi|mtsy|mtex|[tp]x(?:mi|sy|ex)|euclid")
CODE_FONT = re.compile(r"(?i)mono|courier|consol|typewriter|menlo|cmtt|sftt|txtt|t1xtt|nimbusmon|lucidacon")
_FUNCTIONS = "arg|argmax|argmin|cosh?|det|diag|dim|div|exp|inf|lim|ln|log|max|min|mod|sgn|sinh?|sup|tanh?|d[a-z]"
_WORD = re.compile(
    rf"(?<![^ (“-])(?!(?:{_FUNCTIONS})\b)[A-Za-zÀ-ÖА-Я][a-zß-ïñ-öø-ýа-я]+(?=[ ,.:;)”-]|$)|[\u3040-\ud7ff]"
)
# Formulae have "if", "for", "and" and "of" too.
_OF_SENTENCE = re.compile(
    r"(?i)\b(?:the|is|are|was|were|we|be|by|this|that|which|where|then|let|have|has|can|from|thus|hence|since|therefore"
    r"|der|und|ist|wir|est|les|que|los|una)\b"
)
_EQUATES = re.compile("[=¼＝≈≡→⟶⇌⇄↔]")
_OPERATION = re.compile(r"[+þ−×∗*/÷·∙∑∫√^]| [-–x] |[A-Za-z]\(|[\ue000-\uf8ff]")
_ITEM = re.compile(r"[•◦▪■●○‣–\uf0b7\uf0a7] ?|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.):] |\[\w{1,8}\] ")
_OF_CODE = re.compile(r"https?:|www\.|doi[.:]|\w@\w|==|!=|<-|&&|\w_[A-Za-z]{2}|[a-z]\.[a-z_]{3,}\(|=\s?[\"']|</|>>>")


def word_share(text: str) -> float:
    """How much of the text is words."""
    return sum(map(len, _WORD.findall(text))) / max(len(text) - text.count(" "), 1)


def starts_with_word(text: str) -> bool:
    return bool(_WORD.match(text))


def sentence_words(text: str) -> int:
    return len(_OF_SENTENCE.findall(text))


def is_prose(text: str) -> bool:
    """A formula may be written in words, but has few of those that make a sentence."""
    if RELATION.search(text):
        return sentence_words(text) > (word_share(text) < 0.35)
    return word_share(text) > 0.5 or sentence_words(text) > 1


def is_item(text: str) -> bool:
    """Whether it begins as the item of a list."""
    return bool(_ITEM.match(text))


def is_code(text: str) -> bool:
    return bool(_OF_CODE.search(text))


def is_statement(text: str) -> bool:
    """Whether it equates something to a term, or is a reaction. "n = 12" and "p < 0.05" only report a value."""
    left, *rest = _EQUATES.split(text, maxsplit=1)
    return bool(rest and 0 < len(left) < 80 and _OPERATION.search(rest[0] if "=" in text else text))
