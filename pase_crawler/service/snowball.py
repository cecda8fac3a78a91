"""From the works of a list, the seeds, to those that they cite and those that cite them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.settings import Settings

from pase_crawler.citations.formats.common.files import existing_files
from pase_crawler.citations.formats.paper import as_records
from pase_crawler.citations.reader import Bibliography
from pase_crawler.citations.repeats import CitedWork, group_repeats
from pase_crawler.crawl.services import SourceClient
from pase_crawler.errors import InputError
from pase_crawler.extraction import Options, extract
from pase_crawler.library.duplicates import cluster
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import without_version
from pase_crawler.model.questions import Query, SourceError
from pase_crawler.model.result import Status
from pase_crawler.reporting.flow import result_of
from pase_crawler.service.asking import ask_sources
from pase_crawler.service.lists import OpenList
from pase_crawler.service.look_up import AT_ONCE, LookUp, Relation
from pase_crawler.sources.openalex_graph import PAGE, Node, OpenAlexGraph
from pase_crawler.sources.registry import chosen_sources
from pase_crawler.terminal import counted, shortened

SNOWBALL_FORMAT = 1
MOST_CITING = 200
_KEYLESS_SEARCHES = 25
"""Each may cost 20 of the day's 1,000 credits, and the rest are needed for the lists of works."""
_SEEDS_NAMED = 10


class Seed(NamedTuple):
    citation: Citation
    file: Path | None = None

    @property
    def name(self) -> str:
        """A name to show, since an id may be a hash."""
        cited = self.citation
        if cited.authors and cited.year:
            return f"{cited.authors[0].family} {cited.year}"
        return shortened(cited.title, 50) if cited.title else cited.doi or cited.arxiv_id or cited.id


@dataclass
class Snowball:
    """`notes` say what was left out. There are `gaps` if running it again may give more."""

    candidates: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    is_stopped: bool = False


@dataclass
class _Reached:
    """A record, and the places in the list of the seeds that lead to it."""

    citation: Citation
    node: Node | None = None
    cited_by: set[int] = field(default_factory=set)
    cites: set[int] = field(default_factory=set)


def seeds_of_list(opened: OpenList) -> list[Seed]:
    results, seeds = opened.results(), []
    for work in (work for work in opened.works if isinstance(work, CitedWork)):
        result = result_of(work, results)
        is_found = result and result["status"] == Status.FOUND
        file = result and is_found and result["file"] and Path(opened.collection.folder.location_of(result["file"]))
        indexed = Citation.from_fields((result and result.get("record")) or {})
        seeds.append(Seed(work.citation.completed_by(indexed), file or None))
    return seeds


def seeds_of_file(bibliography: Bibliography, path: Path | None) -> list[Seed]:
    """With the `path` of the file, the PDFs that it links are read too."""
    linked, seeds = bibliography.linked_paths(), []
    for work in (work for work in group_repeats(bibliography.records) if isinstance(work, CitedWork)):
        files = existing_files([each for one in work.records for each in linked.get(one.id, ())], path) if path else []
        seeds.append(Seed(work.citation, next(iter(files), None)))
    return seeds


def snowball(
    seeds: Sequence[Seed],
    settings: Settings,
    *,
    backward: bool = True,
    forward: bool = True,
    most_citing: int = MOST_CITING,
    progress: Callable[[str], None] = lambda _: None,
) -> Snowball:
    """The works that are not among the seeds, those that most seeds lead to first. It works once in a process."""
    sources = [each for each in chosen_sources(settings) if each.name in ("openalex", "crossref")]
    sources = [OpenAlexGraph(settings) if each.name == "openalex" else each for each in sources]
    graph = next((each for each in sources if isinstance(each, OpenAlexGraph)), None)
    if not seeds:
        raise InputError("The list has no record that can be read.")
    if not graph and not (backward and any(seed.file for seed in seeds)):
        raise InputError("This needs OpenAlex, which PASE_SOURCES leaves out.")
    outcome = Snowball()
    printed = list(_printed_references(seeds, outcome, progress)) if backward else []
    walk = _Walk(seeds, outcome, backward, most_citing if forward else 0, progress)
    if graph:
        outcome.is_stopped = not ask_sources(settings, sources, walk.run)
        walk.explain()
    else:
        outcome.notes.append("Only the PDFs were read, as PASE_SOURCES leaves out OpenAlex.")
    progress("Removing duplicates")
    outcome.candidates = _ranked(seeds, walk.own_records(), [*walk.reached.values(), *printed])
    return outcome


def _printed_references(
    seeds: Sequence[Seed], outcome: Snowball, progress: Callable[[str], None]
) -> Iterator[_Reached]:
    files, unread = {at: seed.file for at, seed in enumerate(seeds) if seed.file}, []
    results = extract(files.values(), Options(only=["references"])) if files else iter(())
    for done, (at, result) in enumerate(zip(files, results, strict=True), 1):
        progress(f"{done:,} of {counted(len(files), 'PDF')} read")
        records = as_records(result.get("references") or [])
        unread += [] if records else [seeds[at]]
        # One that has only an address is a page on the web.
        works = (each for each in records if isinstance(each, Citation) and (each.title or each.doi or each.arxiv_id))
        yield from (_Reached(work, cited_by={at}) for work in works)
    if unread:
        outcome.notes.append(f"No reference list was found in the PDF of {_named(unread)}.")


class _Walk:
    """The questions to OpenAlex."""

    def __init__(
        self, seeds: Sequence[Seed], outcome: Snowball, backward: bool, most: int, progress: Callable[[str], None]
    ) -> None:
        self._seeds, self._outcome, self._progress = seeds, outcome, progress
        self._backward, self._most = backward, most
        self._nodes: dict[int, list[Node]] = {}
        self._failed, self._unsearched, self._searches = defaultdict[str, set[int]](set), set[int](), count()
        self.reached: dict[str, _Reached] = {}

    async def run(self, clients: list[SourceClient]) -> None:
        self._client = next(client for client in clients if isinstance(client.source, OpenAlexGraph))
        assert isinstance(self._client.source, OpenAlexGraph)
        self._graph, room = self._client.source, asyncio.Semaphore(AT_ONCE)
        await asyncio.gather(*(self._identify(at, clients, room) for at in range(len(self._seeds))))
        # The references come first, since a hundred of them cost as much as one seed's citing works.
        if self._backward:
            await self._follow_references()
        cited = ((at, node) for at, nodes in self._nodes.items() for node in nodes if node.times_cited and self._most)
        await asyncio.gather(*(self._follow_citations(at, node) for at, node in cited))

    def own_records(self) -> list[Node]:
        return [node for nodes in self._nodes.values() for node in nodes]

    def explain(self) -> None:
        def named(places: Iterable[int]) -> str:
            return _named([self._seeds[at] for at in sorted(places)])

        notes, gaps = self._outcome.notes, self._outcome.gaps
        gaps += [f"Incomplete for {named(places)}: {why}." for why, places in self._failed.items()]
        missing = {at for at, nodes in self._nodes.items() if not nodes}.difference(*self._failed.values())
        if unsearched := missing & self._unsearched:
            remedy = "add their DOIs, or set PASE_OPENALEX_KEY"
            gaps.append(f"To spare OpenAlex's allowance, it was not searched for {named(unsearched)}; {remedy}.")
        if unknown := missing - self._unsearched:
            notes.append(f"OpenAlex does not know {named(unknown)}.")
        if cut := [at for at, nodes in self._nodes.items() if any(0 < self._most < each.times_cited for each in nodes)]:
            notes.append(f"Only the {self._most:,} most cited of the citing works were taken for {named(cut)}.")

    async def _identify(self, at: int, clients: list[SourceClient], room: asyncio.Semaphore) -> None:
        def nodes() -> list[Node]:
            best = (match.work for match in look_up.witnesses if isinstance(match.work, Node))
            versions = (m.work for m in look_up.matches if m.relation is Relation.PREPRINT and isinstance(m.work, Node))
            return list({node.key: node for node in (*best, *versions)}.values())

        def may_spend() -> bool:
            if not nodes() and not self._graph.key and next(self._searches) >= _KEYLESS_SEARCHES:
                self._unsearched.add(at)
            return not nodes() and at not in self._unsearched

        cited = self._seeds[at].citation
        if cited.arxiv_id and not cited.doi:
            cited = replace(cited, doi=f"10.48550/arxiv.{without_version(cited.arxiv_id)}")
        look_up = LookUp(cited, clients)
        async with room:
            await look_up.run(may_spend)
        self._nodes[at] = nodes()
        if not self._nodes[at] and look_up.failures:
            name, why = next(iter(look_up.failures.items()))
            self._failed[f"no answer from {name}, as {why}"].add(at)
        self._progress(f"{len(self._nodes):,} of {counted(len(self._seeds), 'seed')} looked up")

    async def _follow_references(self) -> None:
        citers = defaultdict[str, set[int]](set)
        for at, nodes in self._nodes.items():
            for key in (key for node in nodes for key in node.references):
                citers[key].add(at)
        # If the allowance runs out, the works that count most have been asked for.
        keys = sorted(citers, key=lambda key: (-len(citers[key]), key))

        async def fetch(page: list[str]) -> None:
            for node in await self._ask(self._graph.by_keys(page), {at for key in page for at in citers[key]}):
                self._reach(node).cited_by |= citers[node.key]

        await asyncio.gather(*(fetch(keys[start : start + PAGE]) for start in range(0, len(keys), PAGE)))

    async def _follow_citations(self, at: int, seed: Node) -> None:
        cursor: str | None = "*"
        left = self._most
        while cursor and left > 0:
            page = (await self._ask(self._graph.citing(seed.key, left, cursor), {at}))[:left]
            for node in page:
                self._reach(node).cites.add(at)
            # The last page has a cursor too.
            is_full = page and (len(page) == PAGE or self._most - left + len(page) < seed.times_cited)
            cursor, left = page[0].cursor if is_full else None, left - len(page)

    async def _ask(self, query: Query, seeds: set[int]) -> list[Node]:
        try:
            return [node for node in await self._client.ask(query) if isinstance(node, Node)]
        except SourceError as error:
            self._failed[f"no answer from openalex, as {error}"] |= seeds
            return []
        finally:
            self._progress(f"{counted(len(self.reached), 'work')} reached")

    def _reach(self, node: Node) -> _Reached:
        return self.reached.setdefault(node.key, _Reached(node.citation, node))


def _ranked(seeds: Sequence[Seed], own: list[Node], reached: list[_Reached]) -> list[dict[str, Any]]:
    """An index's record comes before a printed one, so it gives the fields."""
    keys = {node.key for node in own}
    reached = [each for each in reached if each.citation.title or each.citation.doi or each.citation.arxiv_id]
    reached = [each for each in reached if not (each.node and each.node.key in keys)]
    listed = [*(seed.citation for seed in seeds), *(node.citation for node in own)]
    numbers = cluster([*listed, *(each.citation for each in reached)])
    known, groups = set(numbers[: len(listed)]), defaultdict[int, list[_Reached]](list)
    for number, each in zip(numbers[len(listed) :], reached, strict=True):
        if number not in known:
            groups[number].append(each)
    candidates = [_candidate(group, seeds) for group in groups.values()]
    candidates.sort(key=lambda each: (-each["seeds"], -(each["times_cited"] or 0), each["title"]))
    return [each | {"id": f"snowball-{rank}"} for rank, each in enumerate(candidates, 1)]


def _candidate(group: list[_Reached], seeds: Sequence[Seed]) -> dict[str, Any]:
    first, *others = sorted(group, key=lambda each: (-each.node.times_cited, each.node.key) if each.node else (1, ""))
    citation = first.citation
    for other in others:
        citation = citation.completed_by(other.citation)
    cited_by, cites = (set[int]().union(*(getattr(each, way) for each in group)) for way in ("cited_by", "cites"))
    return asdict(citation) | {
        "seeds": len(cited_by | cites),
        "cited_by": [seeds[at].citation.id for at in sorted(cited_by)],
        "cites": [seeds[at].citation.id for at in sorted(cites)],
        "seed_names": [seeds[at].name for at in sorted(cited_by | cites)[:_SEEDS_NAMED]],
        "times_cited": first.node.times_cited if first.node else None,
        "genre": first.node.genre if first.node else "",
        "format": SNOWBALL_FORMAT,
    }


def _named(seeds: list[Seed]) -> str:
    names = [seed.name for seed in seeds[:_SEEDS_NAMED]] + ["…"] * (len(seeds) > _SEEDS_NAMED)
    return f"{counted(len(seeds), 'seed')} ({'; '.join(names)})"
