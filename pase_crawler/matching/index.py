"""Find which of many titles a page may hold, without comparing the page with each."""

from collections import Counter
from collections.abc import Hashable, Set
from typing import Generic, TypeVar

from pase_crawler.model.similarity import content_words

_Key = TypeVar("_Key", bound=Hashable)
_WORDS_PER_TITLE = 5


class TitleIndex(Generic[_Key]):
    """Knows each title by its longest words, which tend to be its rarest."""

    def __init__(self) -> None:
        self._keys_by_word: dict[str, set[_Key]] = {}
        self._words_by_key: dict[_Key, list[str]] = {}

    def add(self, key: _Key, title: str) -> None:
        self.remove(key)
        self._words_by_key[key] = sorted(content_words(title), key=lambda word: (-len(word), word))[:_WORDS_PER_TITLE]
        for word in self._words_by_key[key]:
            self._keys_by_word.setdefault(word, set()).add(key)

    def remove(self, key: _Key) -> None:
        for word in self._words_by_key.pop(key, ()):
            self._keys_by_word[word].remove(key)
            if not self._keys_by_word[word]:
                del self._keys_by_word[word]

    def candidates(self, page_words: Set[str]) -> list[_Key]:
        """The titles whose words are all on the page, or all but one, which may hold a typo."""
        hits = Counter(key for word in self._keys_by_word.keys() & page_words for key in self._keys_by_word[word])
        return [key for key, count in hits.items() if count >= (total := len(self._words_by_key[key])) - (total > 2)]
