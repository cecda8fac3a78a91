"""Group mentions into persons."""

from collections.abc import Sequence

from pase_crawler.library.authors.mention import Mention
from pase_crawler.library.authors.names import are_compatible, block_key


def disambiguate(mentions: Sequence[Mention]) -> list[int]:
    """A person number for each mention, counted from 0 in order of first appearance."""
    persons: list[list[Mention]] = []
    numbers = []
    for mention in mentions:
        number = next((n for n, person in enumerate(persons) if _belongs(mention, person)), len(persons))
        if number == len(persons):
            persons.append([])
        persons[number].append(mention)
        numbers.append(number)
    return numbers


def _belongs(mention: Mention, person: list[Mention]) -> bool:
    known = {block_key(name) for other in person for name in other.coauthors}
    shares_coauthor = not known.isdisjoint(map(block_key, mention.coauthors))
    return shares_coauthor and all(are_compatible(mention.name, other.name) for other in person)
