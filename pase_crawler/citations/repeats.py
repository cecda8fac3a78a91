"""Find the records that cite one work, so that it is searched for once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.same_work import is_repeat
from pase_crawler.model.similarity import squash

_MAX_NAMESAKES = 20


@dataclass(slots=True)
class CitedWork:
    citation: Citation
    """All that its records say, under the first one's id."""
    records: list[Citation]

    def add(self, record: Citation) -> None:
        self.records.append(record)
        if record is not (known := self.citation):
            self.citation = replace(known.completed_by(record), urls=tuple(dict.fromkeys(known.urls + record.urls)))


def group_repeats(records: Iterable[Citation | BadRecord]) -> list[CitedWork | BadRecord]:
    """The works, in the order of their first records. In doubt, two records stay apart."""
    groups: list[CitedWork | BadRecord] = []
    by_key = defaultdict[object, list[CitedWork]](list)
    for record in records:
        if isinstance(record, BadRecord):
            groups.append(record)
            continue
        keys = list(_keys(record))
        known = (work for key in keys for work in by_key.get(key, [])[-_MAX_NAMESAKES:])
        work = next((work for work in known if is_repeat(work.citation, record)), None)
        if work is None:
            groups.append(work := CitedWork(record, []))
        work.add(record)
        for key in keys:
            if not any(other is work for other in by_key[key][-_MAX_NAMESAKES:]):
                by_key[key].append(work)
    return groups


def group_records(records: Sequence[Citation | BadRecord], labels: Sequence[Hashable]) -> list[CitedWork | BadRecord]:
    """The records with one label are one work."""
    groups: dict[Hashable, CitedWork | BadRecord] = {}
    for at, (record, label) in enumerate(zip(records, labels, strict=True)):
        if isinstance(record, BadRecord):
            groups[at, "unreadable"] = record
        elif isinstance(work := groups.setdefault(label, CitedWork(record, [])), CitedWork):
            work.add(record)
    return list(groups.values())


def _keys(citation: Citation) -> Iterator[object]:
    yield from filter(None, (citation.doi, citation.arxiv_id, squash(citation.title)))
    if not (citation.title or citation.doi or citation.arxiv_id):
        yield citation.urls or citation.pmid or citation.pmcid
