"""The keys by which a name that somebody types finds the authors whom it may mean."""

from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash, words

LONGEST_KEY = 200
"""PostgreSQL cannot index a value of any length."""
_MOST_WORDS = 8


def name_keys(name: Name) -> tuple[str, str]:
    """The surname, and the first given name or initial. "JA", as PubMed writes it, is two initials."""
    first = next(iter(name.given.replace(".", " ").split()), "")
    is_initials = first.isupper() and len("".join(words(first))) <= 3
    return squash(name.family)[:LONGEST_KEY], squash(first)[: 1 if is_initials else LONGEST_KEY]


def surname_keys(name: Name) -> set[str]:
    """Any run of words after the first given name: "Burg" and "van den Burg", "Rocha" in "Ana Rocha Costa"."""
    later = words(" ".join([*name.given.split()[1:], name.family]))[-_MOST_WORDS:]
    runs = ("".join(later[start:end]) for start in range(len(later)) for end in range(start + 1, len(later) + 1))
    return {key[:LONGEST_KEY] for key in (squash(name.family), *(run for run in runs if len(run) > 1)) if key}


def readings(typed: str) -> list[tuple[str, str]]:
    """The surname and given-name keys of each way to read the text: as a surname, as parsed, or in either order."""
    parts = typed.split()[:_MOST_WORDS]
    names = [Name("", typed), Name.parse(typed)]
    if "," not in typed and len(parts) > 1:
        names += [Name(parts[0], " ".join(parts[1:])), Name(parts[-1], " ".join(parts[:-1]))]
    return [keys for keys in dict.fromkeys(map(name_keys, names)) if keys[0]]
