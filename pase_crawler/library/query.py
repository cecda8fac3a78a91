"""Turn whatever was typed into an FTS5 query. The user's words only ever stand inside quotes."""

import re
from dataclasses import dataclass

from pase_crawler.library.text import for_index, storable
from pase_crawler.similarity import COMMON_WORDS, words

MAX_TERMS = 40
_TERM = re.compile(r'(?<![^\s(])(-?)["“”„]([^"“”„]*)["“”„]?|(-(?=[^\W\d]))?([^\s"“”„]+)')
_SHORTEST_PREFIX = 2


@dataclass(frozen=True)
class Terms:
    wanted: list[list[str]]
    """A document must have one term of each list."""
    unwanted: list[str]

    @classmethod
    def parse(cls, typed: str) -> "Terms":
        """Words, "phrases", prefix*, one OR other, -unwanted."""
        terms, follows_or = cls([], []), False
        for match in list(_TERM.finditer(storable(typed)))[:MAX_TERMS]:
            text = match[2] or match[4] or ""
            if match[0] == "OR" and terms.wanted:
                follows_or = True
            elif match[0] != "AND" and words(text):
                is_prefix = text.endswith("*") and len(words(text)[-1]) >= _SHORTEST_PREFIX
                term = _quoted(text) + "*" * is_prefix
                if match[1] or match[3]:
                    terms.unwanted.append(term)
                elif follows_or:
                    terms.wanted[-1].append(term)
                else:
                    terms.wanted.append([term])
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


def _quoted(text: str) -> str:
    """Normalising can make a quotation mark out of a look-alike."""
    return '"' + for_index(text).replace('"', " ") + '"'
