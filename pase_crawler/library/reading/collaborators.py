"""Suggest whom a person might write with, after CollabSeer: by the co-author graph, topic and recency.

Only the person's neighbourhood is read, and each step into it is capped.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from pase_crawler.errors import InputError
from pase_crawler.library.authors import are_compatible
from pase_crawler.library.curating import NotFoundError
from pase_crawler.library.model import Person, Work
from pase_crawler.library.reading.topics import Topics, cosine, topic_words
from pase_crawler.library.storage import coauthors, records
from pase_crawler.library.storage.coauthors import Author, Authorship
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.mentions import successor_of
from pase_crawler.library.storage.persons import persons_named
from pase_crawler.library.text import storable
from pase_crawler.model.names import Name
from pase_crawler.model.similarity import squash

_T = TypeVar("_T")
# Chosen on time splits; see benchmarks/collaborators.py.
_HALF_LIFE_YEARS = 2
_TOPIC_FLOOR = 0.05
"""So that a close acquaintance on another topic is still suggested."""
_AGE_OF_UNDATED = 5
_OLDEST = 60
_OWN_WORKS, _COAUTHORS, _WORKS_OF_A_COAUTHOR = 100, 40, 40
_CANDIDATES, _WORKS_FOR_OWN_TOPIC, _WORKS_FOR_A_TOPIC = 40, 30, 8
_SIMILAR_WORKS, _TITLE_WORDS = 60, 8
_LEAST_COSINE = 0.03
_REASONS = 3
_LONGEST_ID = 15
_NAMES_LISTED = 5


@dataclass(frozen=True)
class Collaborator:
    """`name` is the one most often printed. `through` are shared co-authors, the closest first.

    `topics` are words that both use, and `work` is the suggested person's paper that is nearest in topic.
    """

    name: str
    person: Person
    through: list[Person]
    topics: list[str]
    work: Work


def persons_meant(database: Database, typed: str) -> list[Person]:
    """The person with this id, or those with this name, most papers first. Part of a name must fit only one name."""
    typed = " ".join(storable(typed).split())
    if not typed:
        raise InputError("Give an author's name or id.")
    if typed.isascii() and typed.isdigit():
        return [_person_with(database, typed)]
    fitting = [person for person, _ in persons_named(database, typed)]
    printed, name = coauthors.printed_names(database, [person.id for person in fitting]), Name.parse(typed)
    spellings = {squash(typed), squash(str(name))}
    if exact := [each for each in fitting if any(squash(str(one)) in spellings for one in (each, *printed[each.id]))]:
        return exact
    fitting = [person for person in fitting if _may_be_called(person, name)]
    if not fitting:
        raise NotFoundError(f"The library has no author named {typed[:100]!r}.")
    one_of_each_name = {squash(str(person)): person for person in reversed(fitting)}.values()
    if len(one_of_each_name) > 1:
        listed = [person for person in fitting if person in one_of_each_name][:_NAMES_LISTED]
        examples = ", ".join(f"{person} (id {person.id})" for person in listed)
        raise InputError(f"Several authors fit {typed[:100]!r}; give a full name or an id, such as {examples}.")
    return fitting


def _may_be_called(person: Person, name: Name) -> bool:
    """Names are looked up by the first given name alone, so "Ada B. Lund" finds Ada C. Lund too."""
    is_comparable = name.given and squash(name.family) == squash(person.family)
    return not is_comparable or are_compatible(name, Name(person.given, person.family))


def _person_with(database: Database, typed: str) -> Person:
    """The id of a person who was merged leads to the successor."""
    number = int(typed) if len(typed) <= _LONGEST_ID else None
    while number and not coauthors.newest_works(database, [number], 1):
        number = successor_of(database, number)
    if not number:
        raise NotFoundError(f"The library has no author with the id {typed[:100]}.")
    return coauthors.persons_with(database, [number])[number]


def collaborators(database: Database, person: int, limit: int = 10) -> list[Collaborator]:
    """Co-authors' co-authors come first. Where they are too few, those who only write on the same topics follow."""
    own = coauthors.newest_works(database, [person], _OWN_WORKS)
    if not own:
        return []
    newcomers, most = _NewcomerFilter(database, person), max(_CANDIDATES, 2 * limit)
    paths = _paths(database, person, own)
    closeness = {author: sum(through.values()) for author, through in paths.items()}
    near = {each.person: each for each in newcomers.take(_strongest(closeness), most)}
    own = own[:_WORKS_FOR_OWN_TOPIC]
    far = _on_similar_topics(database, own, newcomers, most) if len(near) < limit else []
    theirs = [*coauthors.newest_works(database, near, _WORKS_FOR_A_TOPIC), *far]
    weights = _weights_by_person([*own, *theirs])
    topics = Topics(coauthors.texts_of(database, {each.work for each in (*own, *theirs)}))
    profiles = {each: topics.profile(works) for each, works in weights.items()}
    mine = profiles.pop(person)
    similarity = {each: cosine(profile, mine) for each, profile in profiles.items()}

    def score(each: int) -> tuple[bool, float]:
        if each in near:
            return True, closeness[near[each]] * (similarity[each] + _TOPIC_FLOOR)
        # Recency at most doubles the score, or a new work on anything would beat an old one on the topic.
        return False, similarity[each] * (1 + max(weights[each].values()))

    kept = (each for each in profiles if each in near or similarity[each] >= _LEAST_COSINE)
    best = sorted(kept, key=score, reverse=True)[:limit]
    through = {each: _strongest(paths[near[each]], _REASONS) for each in best if each in near}
    persons = coauthors.persons_with(database, {*best, *(via for each in through.values() for via in each)})
    printed = coauthors.printed_names(database, best)
    nearest = [max(weights[each], key=lambda work: cosine(topics.of_work[work], mine)) for each in best]
    return [
        Collaborator(
            _usual(printed[each]),
            persons[each],
            [persons[via] for via in through.get(each, ())],
            topics.shared_words(weights[person], weights[each])[:_REASONS],
            work,
        )
        for each, work in zip(best, records.works(database, nearest), strict=True)
    ]


class _NewcomerFilter:
    """Lets through those who are new to a person, each name once.

    Disambiguation may split one person into several. So whoever has the name of the person or of a co-author is
    excluded, and so is a co-author of anybody with the person's name.
    """

    def __init__(self, database: Database, person: int) -> None:
        beside = coauthors.coauthors_of_person(database, person)
        own_names = {each.name_key for each in beside if each.person == person}
        self._people = {each.person for key in own_names for each in coauthors.coauthors_of_name(database, key)}
        self._names: set[coauthors.NameKey] = set()
        for each in beside:
            self._exclude(each)

    def take(self, authors: Iterable[Author], most: int) -> list[Author]:
        found: list[Author] = []
        for author in authors:
            if len(found) < most and author.person not in self._people and author.name_key not in self._names:
                found.append(author)
                self._exclude(author)
        return found

    def _exclude(self, author: Author) -> None:
        family, given = author.name_key
        self._people.add(author.person)
        self._names |= {(family, given), (family, given[:1])}


def _paths(database: Database, person: int, own: list[Authorship]) -> dict[Author, dict[int, float]]:
    """For each co-author's co-author, how strongly each co-author leads there."""
    ties = _ties(database, own)[person]
    first = _strongest(ties, _COAUTHORS)
    second = _ties(database, coauthors.newest_works(database, [each.person for each in first], _WORKS_OF_A_COAUTHOR))
    paths = defaultdict[Author, dict[int, float]](dict)
    for via in first:
        for author, onward in second[via.person].items():
            paths[author][via.person] = ties[via] * onward
    return paths


def _ties(database: Database, authorships: list[Authorship]) -> dict[int, dict[Author, float]]:
    """The weights of the edges to each person's co-authors. A newer work, or one with fewer authors, adds more."""
    bylines = coauthors.bylines(database, {each.work for each in authorships})
    ties = defaultdict[int, dict[Author, float]](lambda: defaultdict(float))
    # A person whose name is printed in several ways has one tie all the same.
    as_first_met: dict[int, Author] = {}
    for person, weights in _weights_by_person(authorships).items():
        for work, weight in weights.items():
            others = [author for author in bylines[work] if author.person != person]
            for author in others:
                ties[person][as_first_met.setdefault(author.person, author)] += weight / len(others)
    return ties


def _weights_by_person(authorships: Collection[Authorship]) -> dict[int, dict[int, float]]:
    """Each work's weight by its age, counted from the newest of them. A year in the future is ignored."""
    this_year = datetime.now(UTC).year
    newest = max((each.year for each in authorships if each.year and each.year <= this_year), default=this_year)
    weights = defaultdict[int, dict[int, float]](dict)
    for person, work, year in authorships:
        age = min(max(newest - year, 0), _OLDEST) if year else _AGE_OF_UNDATED
        weights[person][work] = 0.5 ** (age / _HALF_LIFE_YEARS)
    return weights


def _on_similar_topics(
    database: Database, own: list[Authorship], newcomers: _NewcomerFilter, most: int
) -> list[Authorship]:
    """The authors of works that have the words of the person's titles, or a citation to or from the person."""
    ids = [each.work for each in own]
    texts = coauthors.texts_of(database, ids)
    counts = Counter(word for work in ids for word in topic_words(texts[work].title))
    words = sorted(counts, key=lambda word: -counts[word] * len(word))[:_TITLE_WORDS]
    titled = coauthors.works_titled_with(database, words, max(_SIMILAR_WORKS, most) + len(ids))
    similar = records.works(database, dict.fromkeys([*coauthors.linked_works(database, ids, _SIMILAR_WORKS), *titled]))
    bylines = coauthors.bylines(database, [work.id for work in similar])
    authorships = [(author, work) for work in similar for author in bylines[work.id]]
    new = {author.person for author in newcomers.take((author for author, _ in authorships), 20 * most)}
    return [Authorship(author.person, work.id, work.year) for author, work in authorships if author.person in new]


def _strongest(weights: Mapping[_T, float], most: int | None = None) -> list[_T]:
    return sorted(weights, key=weights.__getitem__, reverse=True)[:most]


def _usual(names: list[Name]) -> str:
    """The commonest spelling that has a given name in full, if any has."""
    counts = Counter(names)
    return str(max(counts, key=lambda name: (any(map(str.islower, name.given)), counts[name], len(name.given))))
