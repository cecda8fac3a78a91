"""Describe each word of a reference for the CRF. Training and parsing share this, so a change needs a new model.

Only words and numbers are labelled. The punctuation between them is a feature, which halves the sequence.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from pase_crawler.model.similarity import squash

Lexicon = Mapping[str, str]
"""What a word, or a phrase after `PHRASE`, mostly is in the training data."""
PHRASE = "="

TOKEN = re.compile(r"\d+|[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_MARKS = str.maketrans(dict.fromkeys("“”„«»‟", '"') | dict.fromkeys("‘’‚`´", "'") | dict.fromkeys("‐‑‒–—―−", "-"))
_MAX_PHRASE_WORDS = 10
_SENTENCE_END = re.compile(r'[.?"]')
_PHRASE_END = re.compile(r'[,;:()\[\]"]|[.?!]')
_LINKS = (
    ("url", re.compile(r"(?:https?|ftp) ?: ?// ?\S+|www\.\S+")),
    ("doi", re.compile(r"\b10 ?\. ?\d{4,5} ?/ ?\S+")),
    ("arxiv", re.compile(r"(?i)arxiv ?: ?\S+|\b\d{4} ?\.\d{4,5}\b|\b[a-z-]{4,8}/\d{7}")),
)
_CUES = {
    "month": "jan january feb february mar march apr april may jun june jul july aug august sep sept september oct "
    "october nov november dec december janvier fevrier mars avril mai juin juillet aout septembre octobre novembre "
    "decembre januar februar marz juni juli oktober dezember spring summer fall autumn winter",
    "editor": "ed eds editor editors edited hrsg hrg hg dir coord red cura org",
    "volume": "vol volume vols bd band tome jg",
    "issue": "no nr num number issue heft",
    "pages": "pp pages page pag seiten",
    "meeting": "proceedings proc conference conf workshop symposium symp congress meeting colloquium annual actes",
    "journal": "journal transactions trans letters lett review rev reviews annals ann bulletin bull acta revue "
    "zeitschrift revista rivista magazine quarterly archives advances frontiers communications plos bmc corr",
    "press": "press verlag publishers publishing publisher publications books editions inc ltd springer wiley "
    "elsevier routledge pmlr sons",
    "school": "university univ universite universitat universidad institute department dept school college laboratory",
    "note": "thesis dissertation diss phd master report rep technical tech preprint submitted appear unpublished "
    "manuscript accessed retrieved available visited online isbn issn pmid pmcid pubmed crossref epub",
    "link": "and und et y",
    "in": "in dans",
    "particle": "van von der den de del della di da dos du la le",
    "small": "the of for on a an to with from by at as its via using",
}
_CUE_OF = {word: cue for cue, words in _CUES.items() for word in words.split()}
_FILLERS = frozenset({"small", "link", "in"})
_PHRASE_CUES = frozenset({"editor", "meeting", "journal", "press", "school", "note", "small"})


class _Word(NamedTuple):
    plain: str
    shape: str
    cue: str
    own: tuple[str, ...]


@lru_cache(maxsize=20_000)
def _word(text: str) -> _Word:
    plain, shape = squash(text)[:24], _shape(text)
    cue = _CUE_OF.get(plain, "")
    own = [f"s={shape}", f"c={cue}"]
    if not text.isdigit():
        own += [f"w={plain}", f"p={plain[:4]}", f"x={plain[-3:]}"]
    else:
        plain = shape
        own.append(f"w={text}" if len(text) < 3 else "long")
    return _Word(plain, shape, cue, tuple(own))


def _shape(text: str) -> str:
    """Y or y for a year since or before 1900; 0 or 9 and the length for another number; else its case and length."""
    if text.isdigit():
        if len(text) == 4 and "1600" <= text < "2040":
            return "Y" if text >= "1900" else "y"
        return f"{'0' if text[0] == '0' else '9'}{min(len(text), 6)}"
    if text.isupper():
        return "A" * min(len(text), 4)
    if text.islower():
        return "a" if len(text) == 1 else "aa" if len(text) < 4 else "aaa"
    return "aA" if not text.istitle() else "Aa" if len(text) < 5 else "Aaa"


@lru_cache(maxsize=2000)
def _gap(text: str) -> str:
    """The punctuation between two words, with "_" for a space."""
    return re.sub(r"[^!-~]", "*", re.sub(r"\s+", "_", re.sub("-+", "-", text.translate(_MARKS))))[:6]


def features(text: str, tokens: list[re.Match[str]], lexicon: Lexicon) -> list[list[str]]:
    """A row for each token. `gaps[at]` stands before `words[at]`, and the last gap after all of them."""
    words = [_word(token[0]) for token in tokens]
    edges = [0, *(edge for token in tokens for edge in token.span()), len(text)]
    gaps = [_gap(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    gaps[0], gaps[-1] = "^" + gaps[0], gaps[-1] + "$"
    rows = list(_nearby(words, gaps, lexicon))
    for row, more in zip(rows, _so_far(words, gaps), strict=True):
        row += more
    marked = [at for at in range(1, len(words)) if gaps[at] != "_" and not _is_initial(words, gaps, at)]
    kinds = [lexicon.get(word.plain, "")[:3] if word.cue not in _FILLERS else "" for word in words]
    for name, end in (("ph", _PHRASE_END), ("se", _SENTENCE_END)):
        _add_groups(name, rows, words, gaps, [at for at in marked if end.search(gaps[at])], kinds)
    _add_known_phrases(rows, words, gaps, lexicon)
    starts = edges[1:-1:2]
    for name, pattern in _LINKS:
        for link in pattern.finditer(text):
            for at in range(bisect_left(starts, link.start()), bisect_left(starts, link.end())):
                rows[at].append(f"{name}{starts[at] == link.start():d}")
    return rows


def _nearby(words: list[_Word], gaps: list[str], lexicon: Lexicon) -> Iterator[list[str]]:
    edge = [_Word("|", "|", "", ())] * 2
    padded = edge + words + edge
    kinds = [lexicon.get(word.plain, "?") for word in padded]
    fields = [kind[:3] for kind in kinds]
    marks = ["", *(gap.replace("_", "") for gap in gaps), ""]
    for at, word in enumerate(words):
        far_left, left, _, right, far_right = padded[at : at + 5]
        far_before, before, after, far_after = marks[at : at + 4]
        left_field, field, right_field = fields[at + 1 : at + 4]
        shape, kind = word.shape, kinds[at + 2]
        yield [
            *word.own,
            f"k={kind}",
            f"ks={kind} {shape}",
            f"k-={left_field} {before}",
            f"k+={right_field} {after}",
            f"kk={left_field} {field} {right_field}",
            f"g-={gaps[at]}",
            f"g+={gaps[at + 1]}",
            f"gsg={before} {shape} {after}",
            f"w-={left.plain}",
            f"w+={right.plain}",
            f"wg-={before} {word.plain}",
            f"wg+={word.plain} {after}",
            f"w-g={left.plain} {before}",
            f"ww={left.plain} {word.plain}",
            f"s-={left.shape} {before} {shape}",
            f"s+={shape} {after} {right.shape}",
            f"s--={far_left.shape} {far_before} {left.shape} {before}",
            f"s++={after} {right.shape} {far_after} {far_right.shape}",
            f"s-+={left.shape} {before} {shape} {after} {right.shape} {far_after}",
            f"c-={left.cue} {before} {shape}",
            f"c+={shape} {after} {right.cue}",
        ]


def _so_far(words: list[_Word], gaps: list[str]) -> Iterator[list[str]]:
    """What has come before a word and what is still to come, which a chain of labels cannot see."""
    is_quoted = has_in = False
    depth = years = numbers = prose = 0
    all_years, all_numbers = (sum(word.shape[0] in starts for word in words) for starts in ("Y", "09"))
    editor = max((at for at, word in enumerate(words) if word.cue == "editor"), default=-1)
    outline = _outline(words, gaps)
    for at, (word, gap) in enumerate(zip(words, gaps, strict=False)):
        if '"' in gap or ("'" in gap and gap != "'"):
            is_quoted = not is_quoted and (gap[-1] in "\"'" or '"' in gap)
        if gap != "_":
            depth = min(max(depth + gap.count("(") + gap.count("[") - gap.count(")") - gap.count("]"), 0), 1)
        has_in = has_in or (word.plain == "in" and gap != "_")
        state = _state(outline, is_quoted, depth, has_in, years > 0, numbers > 0, min(prose, 3), at < editor)
        row = [f"at={8 * at // len(words)}", *state]
        if word.shape[0] in "09Y":
            counts = f"{min(numbers, 4)} {min(all_numbers - numbers, 4)}"
            row += [f"n={word.shape[0]} {counts}", f"y={word.shape} {min(years, 2)} {min(all_years - years, 2)}"]
        yield row
        years += word.shape == "Y"
        numbers += word.shape[0] in "09"
        prose += word.cue == "small" or (word.shape == "aaa" and not word.cue)


@lru_cache(maxsize=2000)
def _state(
    outline: str, is_quoted: bool, depth: int, has_in: bool, has_year: bool, has_number: bool, prose: int, editor: bool
) -> tuple[str, ...]:
    return (
        f"in={is_quoted:d}{depth}",
        f"seen={has_year:d}{has_in:d}{prose}{editor:d}",
        f"all={outline} {has_in:d}{is_quoted:d}{has_number:d}",
    )


def _outline(words: list[_Word], gaps: list[str]) -> str:
    """Signs of the kind of work: the name of a book is its title, but the venue of one of its chapters."""
    numbers = sum(word.shape[0] in "09" for word in words)
    has_in = any(word.cue == "in" and gap != "_" for word, gap in zip(words, gaps, strict=False))
    has_quotes, has_press = any('"' in gap for gap in gaps), any(word.cue == "press" for word in words)
    return f"{min(numbers, 2)}{has_in:d}{has_quotes:d}{has_press:d}"


def _is_initial(words: list[_Word], gaps: list[str], at: int) -> bool:
    """Whether the full stop before a word only shortens a name."""
    return words[at - 1].shape == "A" and gaps[at].strip("_-") in (".", ".,") and gaps[at] != ".,_"


def _add_groups(
    name: str, rows: list[list[str]], words: list[_Word], gaps: list[str], cuts: list[int], word_kinds: list[str]
) -> None:
    """Give each word the features of its whole phrase or sentence."""
    groups = list(pairwise([0, *cuts, len(words)]))
    kinds = ["|", *(_commonest_kind(word_kinds[start:end], words[start]) for start, end in groups), "|"]
    for number, (start, end) in enumerate(groups):
        group = words[start:end]
        size = min(len(group).bit_length(), 4)
        lower = min(sum(word.shape == "aaa" for word in group), 2)
        shared = [
            f"{name}n={min(number, 5)}",
            f"{name}z={size} {lower} {kinds[number + 1]}",
            f"{name}k={' '.join(kinds[number : number + 3])}",
            f"{name}0={group[0].plain}",
            f"{name}g={gaps[start].strip('_')} {gaps[end].strip('_')}",
            f"{name}9={group[-1].plain}",
            f"{name}>={words[end].cue or words[end].shape if end < len(words) else '|'}",
            *(f"{name}c={cue}" for cue in sorted({word.cue for word in group} & _PHRASE_CUES)),
        ]
        for row in rows[start:end]:
            row += shared
        rows[start].append(f"{name}^={kinds[number]} {kinds[number + 1]}")


def _commonest_kind(kinds: list[str], first: _Word) -> str:
    return max(dict.fromkeys(filter(None, kinds)), key=kinds.count, default="9" if first.shape[0] in "09Y" else "?")


def _add_known_phrases(rows: list[list[str]], words: list[_Word], gaps: list[str], lexicon: Lexicon) -> None:
    """Mark the longest known journals, publishers and places that stand between punctuation or numbers."""
    is_edge = [gap != "_" for gap in gaps]
    for at, word in enumerate(words):
        if word.shape[0] in "09Y" or word.plain == "in":
            is_edge[at] = is_edge[at + 1] = True
    edges, done = [at for at, found in enumerate(is_edge) if found], 0
    letters, offsets = "".join(word.plain for word in words), [0, *accumulate(len(word.plain) for word in words)]
    for number, start in enumerate(edges):
        ends = edges[number + 1 : bisect_right(edges, start + _MAX_PHRASE_WORDS)] if start >= done else []
        for end in reversed(ends):
            if kind := lexicon.get(PHRASE + letters[offsets[start] : offsets[end]]):
                for at in range(start, end):
                    rows[at].append(f"known={kind} {at == start:d}{min(end - start, 3)}")
                done = end
                break


def lexicon_keys(field: str) -> list[str]:
    """The words of a field, as the lexicon has them."""
    return [_word(token).plain for token in TOKEN.findall(field)]
