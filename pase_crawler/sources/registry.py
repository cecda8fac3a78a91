"""Which sources exist, and which of them a run uses."""

import inspect

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from pase_crawler.configuration import names, text
from pase_crawler.errors import InputError
from pase_crawler.model.citation import Citation
from pase_crawler.model.questions import Clues
from pase_crawler.sources.arxiv import Arxiv
from pase_crawler.sources.base import Source
from pase_crawler.sources.brave import Brave
from pase_crawler.sources.core import Core
from pase_crawler.sources.crossref import Crossref
from pase_crawler.sources.datacite import DataCite
from pase_crawler.sources.dblp import Dblp
from pase_crawler.sources.eric import Eric
from pase_crawler.sources.europepmc import EuropePmc
from pase_crawler.sources.fatcat import Fatcat
from pase_crawler.sources.hal import Hal
from pase_crawler.sources.openalex import OpenAlex
from pase_crawler.sources.orcid import Orcid
from pase_crawler.sources.searxng import SearXNG
from pase_crawler.sources.semanticscholar import SemanticScholar
from pase_crawler.sources.serper import Serper
from pase_crawler.sources.unpaywall import Unpaywall
from pase_crawler.sources.wayback import Wayback
from pase_crawler.sources.zenodo import Zenodo

_SOURCES = (
    OpenAlex,
    Crossref,
    Unpaywall,
    SemanticScholar,
    DataCite,
    Arxiv,
    EuropePmc,
    Hal,
    Zenodo,
    Eric,
    Orcid,
    SearXNG,
    Dblp,
    Fatcat,
    Wayback,
    Core,
    Brave,
    Serper,
)
BUILT_IN: dict[str, type[Source]] = {source.name: source for source in _SOURCES}
"""Within a stage, sources are asked in this order."""


def chosen_sources(settings: BaseSettings) -> list[Source]:
    """`PASE_SOURCES` holds names and import paths; "default" stands for every built-in source that is ready."""
    chosen: list[type[Source]] = []
    for name in names(settings, "PASE_SOURCES") or ["default"]:
        if name.lower() == "default":
            chosen += [source for source in BUILT_IN.values() if is_ready(source, settings)]
        elif name.lower() != "none":
            chosen.append(_load(name))
    for source in chosen:
        if not is_ready(source, settings) and not source.runs_if_named:
            raise InputError(f"PASE_SOURCES names {source.name}, which needs {source.needs} to be set.")
    return [source(settings) for source in dict.fromkeys(chosen)]


def sample_addresses(sources: list[Source]) -> list[str]:
    """Where the sources send their queries."""
    clues = Clues(Citation(title="sample", doi="10.1000/sample"), dead_links=("http://sample.test/",))
    return [query.url for source in sources for query in source.queries(clues)]


def is_ready(source: type[Source], settings: BaseSettings) -> bool:
    return source.needs is None or bool(text(settings, source.needs))


def _load(name: str) -> type[Source]:
    if name.lower() in BUILT_IN:
        return BUILT_IN[name.lower()]
    if "." not in name:
        raise InputError(
            f"PASE_SOURCES names {name!r}, which is neither an import path nor one of {', '.join(BUILT_IN)}."
        )
    try:
        source: type[Source] = load_object(name)
    except (ImportError, NameError, ValueError) as error:
        raise InputError(f"The source {name} cannot be imported: {error}.") from None
    is_named_source = isinstance(source, type) and issubclass(source, Source) and hasattr(source, "name")
    if not is_named_source or inspect.isabstract(source):
        raise InputError(f"{name} is not a pase_crawler.sources.Source with a name, queries() and parse().")
    return source
