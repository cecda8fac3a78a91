"""The sentences that refer to numbered equations."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from pase_crawler.extraction.contexts.passages import Passage, passages
from pase_crawler.extraction.equations.displays import Equation
from pase_crawler.extraction.equations.numbers import NUMBER
from pase_crawler.extraction.paper import Paper
from pase_crawler.pdf.model import Line

_JOINT = r"(?: ?[-–—−] ?|,? (?:and|or|to|through|&|und|et|y) |, ?)"
_IN_BRACKETS = rf"\((?>{NUMBER}(?:{_JOINT}{NUMBER}){{0,9}})\)"
_ONE = rf"(?:{_IN_BRACKETS}|\[{NUMBER}\]|{NUMBER}(?!\w))"
_NAME = (
    r"[EeÉé](?:qu?n?s?|quations?|cuaci[oó]n(?:es)?)|Gl(?:eichung(?:en)?)?"
    r"|[Ff]ormula[es]?|[Rr]eactions?|[Ii]nequalit(?:y|ies)"
)
# Looking ahead for the first letter halves the time.
_MENTION = re.compile(
    rf"(?=[(EeÉéGFfRrIi])(?:\b(?:{_NAME})\.? ?(?P<named>{_ONE}(?:{_JOINT}{_ONE}){{0,9}})"
    rf"|(?<![^ (]){_IN_BRACKETS}(?:{_JOINT}{_IN_BRACKETS}){{0,9}})"
)
_ITEM = re.compile(rf"({NUMBER})|([-–—−]|\bto\b|through)")
_LEADS_TO_EQUATION = re.compile(
    r"(?i)\b(?:in|into|by|from|of|to|with|using|see|via|and|that|\w*(?:ize|ise|ing)|problem|constraints?|relation"
    r"|expression|identity|bound|system|model|objective|function|conditions?) $"
)
_LEADS_TO_OTHER = re.compile(
    r"(?i)(?:\b(?:fig|figure|table|theorem|lemma|section|step|line|case|item|algorithm|ref|al)s?\.?|[\d:;]) ?$"
)
_LISTED = re.compile(r"\(1\) (?!and|or|is|in|to|with|into)\w.{3,400}?(?:[,;.]|and|or)(?: \w+){0,2} \(2\) \w")
_SEVERAL = re.compile(r"\(\d+[,–-]")
_MAX_RANGE = 30


def mentions_of(equations: Sequence[Equation], paper: Paper) -> list[list[str]]:
    found: list[dict[str, None]] = [{} for _ in equations]
    places = defaultdict[str, list[int]](list)
    for index, equation in enumerate(equations):
        if equation.number:
            places[equation.number].append(index)
    for number, sentence, page in _mentions(_passages(equations, paper), places) if places else ():
        # "(5)" stands for "(5a)" and "(5b)".
        for name in [number] if number in places else [f"{number}{letter}" for letter in "abcdefgh"]:
            if indices := places.get(name):
                # The numbering may start again, as in a supplement.
                earlier = [index for index in indices if equations[index].page <= page]
                found[earlier[-1] if earlier else indices[0]][sentence] = None
    return [list(sentences) for sentences in found]


def _passages(equations: Sequence[Equation], paper: Paper) -> list[Passage]:
    """The running text, which goes on after a formula."""
    shown = {(one.page, line.start) for one in equations for line in (*one.parts, *([one.tag.line] if one.tag else []))}

    def blanked(line: Line, page: int) -> Line:
        return line._replace(text="") if (page, line.start) in shown else line

    return passages(paper, [], blanked)


def _mentions(texts: Sequence[Passage], known: Container[str]) -> Iterator[tuple[str, str, int]]:
    """Each number that is referred to, with the sentence and its page."""
    matches = [(passage, found) for passage in texts for found in _MENTION.finditer(passage.text)]
    bare = [number for _, found in matches if not found["named"] for number in _numbers(found[0], known)]
    # Some journals cite works as "(3)".
    cites_so = sum(number not in known and f"{number}a" not in known for number in bare) > 3 + len(bare) / 3
    for passage, found in matches:
        if found["named"] or _is_reference(found, cites_so):
            for number in _numbers(found["named"] or found[0], known):
                yield number, passage.sentence_at(found.start()), passage.page_at(found.start())


def _is_reference(found: re.Match[str], cites_so: bool) -> bool:
    """Whether a bare "(3)" is neither a citation nor the mark of an item."""
    text, start = found.string, found.start()
    before = text[max(start - 20, 0) : start]
    if _LEADS_TO_OTHER.search(before) or not before:
        return False
    if "." in found[0]:
        return True
    is_led = bool(_LEADS_TO_EQUATION.search(before))
    # "(5, 9)" and "(5-9)" are more often citations, pairs or ranges of values.
    if cites_so or _SEVERAL.match(found[0]):
        return is_led and not before.endswith(("ing ", "and ", "model ", "system ", "function ", "expression "))
    may_be_item = text[found.end() : found.end() + 2].strip().isalpha() and (not is_led or before.endswith("and "))
    if "(2)" not in text[max(start - 1000, 0) : start + 420]:
        return True
    is_first = found[0] == "(1)" and _LISTED.match(text, start)
    return not (is_first or (may_be_item and _LISTED.search(text, max(start - 1000, 0), start + 10)))


def _numbers(listed: str, known: Container[str]) -> Iterator[str]:
    """The listed numbers, with ranges filled in. "3-5" is one number if an equation has it."""
    last, is_range = "", False
    for number, dash in _ITEM.findall(listed):
        if number and number not in known and len(ends := re.split(r"(?<=\d)[-–]", number, maxsplit=1)) == 2:
            yield from (ends[0], *_between(*ends), ends[1])
        elif number:
            yield from (*(_between(last, number) if is_range else ()), number)
        last, is_range = number or last, bool(dash)


def _between(first: str, last: str) -> list[str]:
    stem = first.rstrip("0123456789")
    low, high = first.removeprefix(stem), last.removeprefix(stem)
    if not (low.isdecimal() and high.isdecimal()) or int(high) - int(low) > _MAX_RANGE:
        return []
    return [f"{stem}{count}" for count in range(int(low) + 1, int(high))]
