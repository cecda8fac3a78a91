"""Give each author of a listed work a person, as works arrive."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from pase_crawler.library.adding.clusters import Cluster
from pase_crawler.library.authors import Mention, are_compatible, block_key, disambiguate, join_rare_names
from pase_crawler.library.model import DecisionKind, Row
from pase_crawler.library.storage import mentions
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import add_keys, works_with
from pase_crawler.library.typed_names import LONGEST_KEY
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name

WINDOW = 16
"""A block of up to this many mentions is clustered again. In a larger one, a window of this size is."""
_COAUTHORS = 20
_RECENT_MENTIONS = 50
_COAUTHORS_WITH_KEYS = 6


@dataclass(frozen=True)
class _Stored:
    rowid: int
    person: int | None
    mention: Mention
    label: str | None

    @classmethod
    def from_row(cls, row: Row) -> "_Stored":
        fields = row["mention"]
        names = {"name": name_in(row), "coauthors": tuple(Name(**name) for name in fields["coauthors"])}
        return cls(row["rowid"], row["person"], Mention(**fields | names), row["label"])


def name_in(row: Row) -> Name:
    return Name(**row["mention"]["name"])


def position_of(name: Name, authors: Sequence[Name]) -> int | None:
    """A name may have been written out since a decision named it."""
    fitting = (at for at, author in enumerate(authors) if are_compatible(name, author))
    return authors.index(name) if name in authors else next(fitting, None)


def labels_of(cluster: Cluster, authors: Sequence[Name]) -> dict[int, str]:
    """The labels that decisions gave to these authors, by position. The latest decision wins."""
    labels = {}
    for decision in cluster.decisions:
        if decision.action not in (DecisionKind.MERGE_PERSONS, DecisionKind.SPLIT_PERSON):
            continue
        for side in ("one", "other"):
            for each in decision.details[side]:
                if each["sha256"] in cluster.hashes and (at := position_of(Name(**each["name"]), authors)) is not None:
                    labels[at] = f"{decision.id} {side if decision.action == DecisionKind.SPLIT_PERSON else 'both'}"
    return labels


def record_authors(cluster: Cluster, citation: Citation, affiliation: str) -> None:
    """A name that the work had before keeps its person, unless the clustering now says otherwise."""
    database, work, labels = cluster.database, cluster.work, labels_of(cluster, citation.authors)
    earlier = defaultdict[str, list[int]](list)
    for row in (*mentions.of_works(database, [work]), *mentions.former_persons_of(database, work)):
        earlier[row["block"]].append(row["person"])
    mentions.forget(database, work)
    for position, name in enumerate(citation.authors):
        coauthors = (citation.authors[:position][-_COAUTHORS:] + citation.authors[position + 1 :])[:_COAUTHORS]
        mention = Mention(name, citation.title, coauthors, citation.venue or "", citation.year, affiliation)
        block, label = block_key(name)[-LONGEST_KEY:], labels.get(position)
        person = earlier[block].pop(0) if earlier[block] else None
        person = (label and mentions.person_with(database, label)) or person
        row = {"work": work, "position": position, "person": person, "block": block, "label": label}
        new = _Stored(mentions.add(database, name, row | {"mention": asdict(mention)}), person, mention, label)
        keys = {f"authors {block} {block_key(other)}" for other in coauthors[:_COAUTHORS_WITH_KEYS]}
        _assign(database, new, work, block, keys)
        add_keys(database, keys, work)


def _assign(database: Database, new: _Stored, work: int, block: str, keys: set[str]) -> None:
    rows = mentions.of_block(database, block, WINDOW + 1)
    if len(rows) <= WINDOW:
        _cluster_block(database, [_Stored.from_row(row) for row in reversed(rows)])
    elif new.label:
        _set_person(database, [new], new.person, [new.mention.name])
    else:
        related = [row for row in _related(database, new.mention.name, keys) if row["block"] == block]
        others = list({row["rowid"]: row for row in (*related, *rows) if row["rowid"] != new.rowid}.values())
        window = [new, *map(_Stored.from_row, others[: WINDOW - 1])]
        group = next(group for group in _groups(window) if new in group)
        person = next((person for person in _persons(group) if _may_be_person(database, person, new, work)), None)
        _set_person(
            database, [new], person, [new.mention.name, *([mentions.name_of(database, person)] if person else [])]
        )


def _may_be_person(database: Database, person: int, new: _Stored, work: int) -> bool:
    """False if the person is already another author of the work, or has lately used a name that conflicts."""
    rows = [row for row in mentions.of_person(database, person, _RECENT_MENTIONS) if row["rowid"] != new.rowid]
    names = {mentions.name_of(database, person), *map(name_in, rows)}
    # Somebody has said that a labelled person's names all belong together.
    fits = any if any(row["label"] for row in rows) else all
    return all(row["work"] != work for row in rows) and fits(are_compatible(name, new.mention.name) for name in names)


def _related(database: Database, name: Name, keys: set[str]) -> list[Row]:
    """The mentions in works with one of the same co-authors, and then those of the very same name."""
    beside = mentions.of_works(database, works_with(database, keys, WINDOW // 2))
    return [*beside, *mentions.of_name(database, name, WINDOW)]


def _cluster_block(database: Database, block: list[_Stored]) -> None:
    """A person's id goes to the largest group of their mentions, so that links to their page last."""
    taken: set[int] = set()
    for group in sorted(_groups(block), key=lambda group: (bool(_label(group)), len(group)), reverse=True):
        decided = mentions.person_with(database, label) if (label := _label(group)) else None
        person = decided or next((person for person in _persons(group) if person not in taken), None)
        taken.add(_set_person(database, group, person, [each.mention.name for each in group]))


def _groups(stored: list[_Stored]) -> list[list[_Stored]]:
    """A labelled mention goes by its label, and the others of its cluster by the most usual label there."""
    clusters, groups = defaultdict[int, list[_Stored]](list), defaultdict[int | str, list[_Stored]](list)
    named = [each.mention for each in stored]
    for each, number in zip(stored, join_rare_names(named, disambiguate(named)), strict=True):
        clusters[number].append(each)
    for number, cluster in clusters.items():
        usual = _label(cluster)
        for each in cluster:
            groups[each.label or usual or number].append(each)
    return list(groups.values())


def _label(group: list[_Stored]) -> str | None:
    return next((label for label, _ in Counter(each.label for each in group if each.label).most_common(1)), None)


def _persons(group: list[_Stored]) -> list[int]:
    return [person for person, _ in Counter(each.person for each in group if each.person).most_common()]


def fullest(names: Iterable[Name]) -> Name:
    return max(names, key=lambda name: (len(name.given.replace(".", "")), not name.family.isupper()))


def _set_person(database: Database, group: list[_Stored], person: int | None, names: list[Name]) -> int:
    """Give the mentions to the person, or to a new one. It gets the fullest name, unless a decision fixed its name."""
    if not (person and _label(group)):
        person = mentions.save_person(database, person, fullest(names))
    mentions.update(database, [each.rowid for each in group if each.person != person], person=person)
    return person
