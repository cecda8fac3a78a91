"""Read whatever was typed as the terms of a search."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pase_crawler.library.text import for_index, storable
from pase_crawler.model.similarity import COMMON_WORDS, words

MAX_TERMS = 40
_TERM = re.compile(
    r"""(?<![^\s(])(?P<not_phrase>-?)["“”„](?P<phrase>[^"“”„]*)["“”„]?
    |(?P<not_word>-(?=[^\W\d]))?(?P<word>[^\s"“”„]+)""",
    re.VERBOSE,
)
_OPERATOR = re.compile(r"""\b(?:AND|OR|NOT)\b|["“”„*]""")
_SHORTEST_SENTENCE = 6
_SHORTEST_PREFIX = 3
_MAX_PREFIXES = 5
# The longer of the endings that Porter's stemmer takes off.
_ENDINGS = (
    "ization", "isation", "ication", "ational", "ation", "ility", "ivity", "ality", "ically", "ously", "ively",
    "ness", "ement", "ment", "ence", "ency", "ance", "ancy", "able", "ible", "ing", "ion", "ity", "ous", "ive",
)  # fmt: skip


@dataclass(frozen=True)
class Term:
    text: str
    """A word or a phrase, as the index has text."""
    is_prefix: bool = False


@dataclass(frozen=True)
class Terms:
    wanted: list[list[Term]]
    """A document must have one term of each list."""
    unwanted: list[Term]
    is_sentence: bool = field(default=False, compare=False)
    """Whether it was typed as prose, whose writer does not expect to find every word."""

    @classmethod
    def parse(cls, typed: str, spellings: Callable[[str], list[str]] = lambda _: []) -> "Terms":
        """Words, "phrases", prefix*, one OR other, -unwanted, NOT unwanted. `spellings` gives a word's other forms."""
        terms, operator, was_unwanted, prefixes_left = cls([], []), "", False, _MAX_PREFIXES
        for match in list(_TERM.finditer(storable(typed)))[:MAX_TERMS]:
            text = match["phrase"] or match["word"] or ""
            if match[0] in ("AND", "NOT") or (match[0] == "OR" and (terms.wanted or terms.unwanted)):
                operator = match[0]
            elif words(text):
                is_prefix = text.endswith("*") and len(words(text)[-1]) >= _SHORTEST_PREFIX and prefixes_left > 0
                prefixes_left -= is_prefix
                choices = _completions(text.rstrip("*")) if is_prefix else [Term(for_index(text))]
                choices += map(Term, spellings(text) if match["word"] else ())
                is_marked = bool(match["not_phrase"] or match["not_word"])
                if was_unwanted := is_marked or operator == "NOT" or (operator == "OR" and was_unwanted):
                    terms.unwanted.extend(choices)
                elif operator == "OR":
                    terms.wanted[-1].extend(choices)
                elif choices not in terms.wanted:
                    terms.wanted.append(choices)
                operator = ""
        is_prose = len(terms.wanted) >= _SHORTEST_SENTENCE and not COMMON_WORDS.isdisjoint(typed.lower().split())
        return replace(terms, is_sentence=is_prose and not (terms.unwanted or _OPERATOR.search(typed)))

    def loosened(self) -> "Terms | None":
        """A query for any one of the words, leaving out the common ones. None if it would find nothing more."""
        content = [term for each in self.wanted for term in each if " ".join(words(term.text)) not in COMMON_WORDS]
        return Terms([list(dict.fromkeys(content))], self.unwanted) if len(self.wanted) > 1 and content else None


def _completions(prefix: str) -> list[Term]:
    """The terms for a prefix.

    The index has stems, and "optimiz" is longer than the stem of "optimization". So an ending that the prefix begins is
    also tried in full.
    """
    begun = (
        ending[cut:] for ending in _ENDINGS for cut in range(1, len(ending)) if prefix.lower().endswith(ending[:cut])
    )
    return [Term(for_index(prefix), is_prefix=True), *(Term(for_index(prefix + rest)) for rest in dict.fromkeys(begun))]
