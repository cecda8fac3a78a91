"""Score the places where a crawl starts: the user's seeds and the hits of a web search."""

from pase_crawler.crawl.frontier import SEEDS, Origin, Visit
from pase_crawler.crawl.options import Options, Strategy
from pase_crawler.crawl.scoring import FAVOURED
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import LIKELY, PROMISING, Lead
from pase_crawler.model.similarity import content_words, has_full_name, has_surname, same_work_title
from pase_crawler.model.urls import names_document
from pase_crawler.sources import Hit, Query

MAX_HITS = 10
_FEW_SEEDS = 3


def seed_visits(options: Options, *, has_title: bool) -> list[Visit]:
    """Seeds wait while there is no title to look for on them. Of many seeds, most are other people's sites."""
    score = _by_strategy(LIKELY - 5, options) if has_title else PROMISING - 1
    at_home = len(options.seeds) <= _FEW_SEEDS
    return [
        Visit(Lead(url, score, names_document(url), "a seed"), Origin(SEEDS, rank), at_home=at_home)
        for rank, url in enumerate(options.seeds, 1)
    ]


def hit_visit(hit: Hit, origin: Origin, query: Query, citation: Citation, options: Options) -> Visit:
    is_document = names_document(hit.url)
    if is_document and same_work_title(hit.title.removeprefix("[PDF]"), citation.title):
        return Visit(Lead(hit.url, LIKELY + 10 - origin.rank, True, "a search result"), origin)
    said, title_words = f"{hit.title} {hit.snippet} {hit.url}", content_words(citation.title)
    overlap = len(title_words & content_words(said)) / max(len(title_words), 1)
    at_home = any(has_full_name(hit.title, name.given, name.family) for name in citation.authors)
    names_author = any(has_surname(said, name.family) for name in citation.authors[:6])
    # Beyond the first two, the hits of a loose query are worth little unless they show the title or an author.
    base = PROMISING + (18 if query.is_exact else 5 if origin.rank <= 2 else -4)
    score = base - 2 * origin.rank + (22 if at_home else 8 * names_author) + 20 * overlap**2
    lead = Lead(hit.url, _by_strategy(min(score, LIKELY - 1), options), is_document, "a search result")
    return Visit(lead, origin, at_home=at_home)


def _by_strategy(score: float, options: Options) -> float:
    """The paper's orders treat every seed alike."""
    return score if options.strategy is Strategy.BEST else FAVOURED
