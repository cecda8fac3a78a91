"""How a crawl searches."""

from dataclasses import dataclass
from enum import StrEnum


class Strategy(StrEnum):
    BEST = "best"
    BFS = "bfs"
    DFS = "dfs"
    RANDOM = "random"


class Matcher(StrEnum):
    BLOCK = "block"
    DISTANCE = "distance"


@dataclass(frozen=True)
class Options:
    seeds: tuple[str, ...]
    strategy: Strategy
    matcher: Matcher
    verify: bool
    download: bool
    companions: bool
    copies: int
    page_budget: int
    max_depth: int
    max_link_distance: int
    link_words: tuple[str, ...]
    citation_timeout: float
    pdf_workers: int
    pdf_timeout: float
    report: bool
    ingest: bool
    harvest_pages: int
    private_hosts: tuple[str, ...]
    trusts_input: bool
