"""Ask each source one question whose answer is known, by the same path as a crawl does."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy.settings import Settings

from pase_crawler.crawl.services import SourceClient
from pase_crawler.model.citation import Citation
from pase_crawler.model.questions import Clues, Hit, Query, SourceError, Work
from pase_crawler.model.similarity import same_work_title
from pase_crawler.service.asking import ask_sources
from pase_crawler.sources import Source
from pase_crawler.sources.registry import BUILT_IN, chosen_sources

PATIENCE_SECONDS = 45
Answer = tuple[bool | None, str]
"""Whether the source passed, or None if it was not asked; and what to tell the user."""


@dataclass(frozen=True)
class KnownQuestion:
    """The answer is a record with `title`, or a hit whose title or address has `hit` in it."""

    title: str = ""
    doi: str | None = None
    has_link: bool = True
    """Whether the record must lead to a copy."""
    hit: str = ""
    clues: Mapping[str, Any] = field(default_factory=dict)

    def query_of(self, source: Source) -> Query | None:
        return next(iter(source.queries(Clues(Citation(title=self.title, doi=self.doi), **self.clues))), None)

    def fault_in(self, answers: list[Work | Hit]) -> str | None:
        if not answers:
            return "it gave nothing"
        if self.hit:
            said = (f"{one.title} {one.url}".lower() for one in answers if isinstance(one, Hit))
            return None if any(self.hit in one for one in said) else f'no answer has "{self.hit}" in it'
        works = [one for one in answers if isinstance(one, Work) and same_work_title(one.citation.title, self.title)]
        if not works:
            return "it gave only other works"
        return "its record has no link to a copy" if self.has_link and not any(one.leads for one in works) else None


_TISSUES = (
    "Developing functional musculoskeletal tissues through hypoxia and lysyl oxidase-induced collagen cross-linking",
    "10.1073/pnas.1414271111",
)
_PREPRINT = KnownQuestion("Augmenting large language models with chemistry tools", has_link=False)
_ON_ARXIV = KnownQuestion("Speech Emotion Recognition Using Multi-hop Attention Mechanism")
_ON_THE_WEB = KnownQuestion("Attention is all you need", hit="attention is all you need")
KNOWN_QUESTIONS = {
    "openalex": KnownQuestion(*_TISSUES),
    "crossref": _PREPRINT,
    "unpaywall": KnownQuestion(*_TISSUES),
    "semanticscholar": _PREPRINT,
    "datacite": _ON_ARXIV,
    "arxiv": _ON_ARXIV,
    "europepmc": KnownQuestion(*_TISSUES, has_link=False),
    "hal": KnownQuestion("Attention Mechanism, Transformers, BERT, and GPT: Tutorial and Survey"),
    "zenodo": KnownQuestion("News Recommendation with Attention Mechanism"),
    "eric": KnownQuestion("Systematic Phonics Instruction: Findings of the National Reading Panel", has_link=False),
    "orcid": KnownQuestion(hit="cthoyt.com", clues={"orcids": ("0000-0003-4423-4370",)}),
    "searxng": _ON_THE_WEB,
    "dblp": KnownQuestion("Deep Residual Learning for Image Recognition", has_link=False),
    "fatcat": KnownQuestion(doi="10.1371/journal.pmed.0020124", hit="web.archive.org", clues={"lost_open_copy": True}),
    "wayback": KnownQuestion(hit="nasa.gov", clues={"dead_links": ("http://www.nasa.gov/",)}),
    "core": KnownQuestion(_ON_ARXIV.title, "10.1109/icassp.2019.8683483", has_link=False),
    "brave": _ON_THE_WEB,
    "serper": _ON_THE_WEB,
}


def check_sources(settings: Settings) -> dict[str, Answer]:
    """Raises `InputError` for a wrong setting. It runs the reactor, so it works once in a process."""
    settings.setdict({"PASE_NETWORK_WAIT": 0, "LOG_LEVEL": "ERROR"}, "cmdline")
    sources = chosen_sources(settings)
    checked: dict[str, Answer] = {source.name: (False, "the check was stopped") for source in sources}

    async def check_all(clients: list[SourceClient]) -> None:
        async def check(client: SourceClient) -> None:
            checked[client.name] = await _check(client)

        await asyncio.gather(*map(check, clients))

    ask_sources(settings, sources, check_all)
    return checked


async def _check(client: SourceClient) -> Answer:
    if not (query := _known_query(client.source)):
        return None, "no known question"
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            fault = KNOWN_QUESTIONS[client.name].fault_in(await client.ask(query))
    except SourceError as error:
        fault = str(error)
    except TimeoutError:
        fault = f"no answer in {PATIENCE_SECONDS} s"
    return not fault, f'asked for "{query.text}": {fault}' if fault else ""


def _known_query(source: Source) -> Query | None:
    """A third party's source may have taken a built-in one's name."""
    is_built_in = source.name in BUILT_IN and isinstance(source, BUILT_IN[source.name])
    return KNOWN_QUESTIONS[source.name].query_of(source) if is_built_in else None
