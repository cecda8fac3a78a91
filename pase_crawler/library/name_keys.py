"""How authors' names are stored, and found by a typed name."""

from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash, words

HAS_NAME = """(family_key = :whole_name OR family_key = :family
    AND (given_key LIKE :given || '%' OR length(given_key) = 1 AND :given LIKE given_key || '%'))"""
"""A condition on a mention, with the parameters that `name_values` gives. An initial fits a full name."""


def name_values(typed: str) -> dict[str, str]:
    family, given = name_keys(Name.parse(typed))
    return {"whole_name": squash(typed), "family": family, "given": given}


def name_keys(name: Name) -> tuple[str, str]:
    """The surname, and the first given name or initial. "JA", as PubMed writes it, is two initials."""
    first = next(iter(name.given.replace(".", " ").split()), "")
    is_initials = first.isupper() and len("".join(words(first))) <= 3
    return squash(name.family), squash(first)[:1] if is_initials else squash(first)
