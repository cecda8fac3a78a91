"""Turn whatever was typed into an FTS5 query. The user's words only ever stand inside quotes."""

import re
from dataclasses import dataclass

from pase_crawler.library.text import for_index, storable
from pase_crawler.model.similarity import COMMON_WORDS, words

MAX_TERMS = 40
_TERM = re.compile(
    r"""(?<![^\s(])(?P<not_phrase>-?)["“”„](?P<phrase>[^"“”„]*)["“”„]?
    |(?P<not_word>-(?=[^\W\d]))?(?P<word>[^\s"“”„]+)""",
    re.VERBOSE,
)
_SHORTEST_PREFIX = 3
_MAX_PREFIXES = 5
# The longer of the endings that Porter's stemmer takes off.
_ENDINGS = (
    "ization", "isation", "ication", "ational", "ation", "ility", "ivity", "ality", "ically", "ously", "ively",
    "ness", "ement", "ment", "ence", "ency", "ance", "ancy", "able", "ible", "ing", "ion", "ity", "ous", "ive",
)  # fmt: skip


@dataclass(frozen=True)
class Terms:
    wanted: list[list[str]]
    """A document must have one term of each list."""
    unwanted: list[str]

    @classmethod
    def parse(cls, typed: str) -> "Terms":
        """Words, "phrases", prefix*, one OR other, -unwanted."""
        terms, follows_or, prefixes_left = cls([], []), False, _MAX_PREFIXES
        for match in list(_TERM.finditer(storable(typed)))[:MAX_TERMS]:
            text, is_unwanted = match["phrase"] or match["word"] or "", match["not_phrase"] or match["not_word"]
            if match[0] == "OR" and terms.wanted:
                follows_or = True
            elif match[0] != "AND" and words(text):
                is_prefix = text.endswith("*") and len(words(text)[-1]) >= _SHORTEST_PREFIX and prefixes_left > 0
                prefixes_left -= is_prefix
                choices = _completions(text.rstrip("*")) if is_prefix else [_quoted(text)]
                if is_unwanted:
                    terms.unwanted.extend(choices)
                elif follows_or:
                    terms.wanted[-1].extend(choices)
                elif choices not in terms.wanted:
                    terms.wanted.append(choices)
                follows_or = False
        return terms

    def all_of(self) -> str:
        return self._without_unwanted(" AND ".join(f"({' OR '.join(choices)})" for choices in self.wanted))

    def any_of(self) -> str:
        """Empty if it would be no wider."""
        telling = [term for choices in self.wanted for term in choices if " ".join(words(term)) not in COMMON_WORDS]
        return self._without_unwanted(" OR ".join(telling)) if len(self.wanted) > 1 else ""

    def _without_unwanted(self, wanted: str) -> str:
        return f"({wanted}) NOT ({' OR '.join(self.unwanted)})" if wanted and self.unwanted else wanted


def _completions(prefix: str) -> list[str]:
    """The index has stems, and "optimiz" is longer than that of "optimization". So a begun ending is finished."""
    begun = (
        ending[cut:] for ending in _ENDINGS for cut in range(1, len(ending)) if prefix.lower().endswith(ending[:cut])
    )
    return [f"{_quoted(prefix)}*", *(_quoted(prefix + rest) for rest in dict.fromkeys(begun))]


def _quoted(text: str) -> str:
    """Normalising can make a quotation mark out of a look-alike."""
    return '"' + for_index(text).replace('"', " ") + '"'
