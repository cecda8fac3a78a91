"""Score seeds, search results and the links of a page, before any of them becomes a request."""

import heapq
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pase_crawler.matching.page import Page
from pase_crawler.matching.site_rules import is_profile
from pase_crawler.model.citation import Citation
from pase_crawler.model.leads import BEST_GUESS, FALLBACK, FAVOURED, PROMISING, SEED, TITLED_FILE, UNFAVOURED, Lead
from pase_crawler.model.questions import Hit, Query
from pase_crawler.model.result import SEEDS
from pase_crawler.model.similarity import (
    content_words,
    has_full_name,
    has_surname,
    same_work_title,
    squash,
    surname_forms,
    words,
)
from pase_crawler.model.urls import file_name, names_document, names_other_file, path_of, site_of, url_key
from pase_crawler.search.frontier import Origin, Visit
from pase_crawler.search.interfaces import PageItem
from pase_crawler.search.options import Options, Strategy

_LISTS_OF_PAPERS = (
    "publication pubs publ paper article preprint reprint bibliograph writing manuscript veroffentlich aufsatz "
    "schriften pubblicazion articol articulo artigo proceeding anais actes actas atti accepted "
    "публикаци статьи 論文 论文 業績 著作 発表 发表 成果 논문"
)
_NEAR_PAPERS = (
    "research talk group laborator citation labs project work report thes cv vita program recherche travaux equipe "
    "forschung arbeitsgruppe investigacion pesquisa producao ricerca grupo gruppo onderzoek badania forskning "
    "исследовани 研究 科研 연구"
)
LINK_WORDS = (*_LISTS_OF_PAPERS.split(), *_NEAR_PAPERS.split())
"""The beginnings of the words that mark a link as favoured. The best-first order gives the first kind more weight."""
_FEW_SEEDS = 3
_WORTH_A_REQUEST = 14
_MAX_AUTHORS = 6
_REMEMBERED_LINKS = 10_000
_NEXT_PAGE = re.compile(r"(?i)(?:\W*(?:next|older|weiter|suivante?|siguiente)\b.{0,20}|[»›>→]+)$")
_NEXT_IN_LIST = re.compile(r"(?i)(?:\d{1,3}|(?:more|earlier)\b.{0,20})$")
_NEXT_PAGE_APPEAL = 56
_PAGED_ADDRESS = re.compile(r"(?i)page[/=_-]?\d{1,3}\b|[?&](?:start|offset)=\d+")
_YEARS = re.compile(r"(?:(?:before|pre|until)\W?)?(?:19|20)\d\d(?:s|\W+(?:\d{2,4}|present|now))?")
_ASIDE = re.compile(
    r"(?i)\b(?:tags?|categories|authors|login|signin|contact|privacy|terms|share|feed|calendar|gallery|photos?|blog"
    r"|posts?|events?|search|license|impressum)\b"
)


def seed_visits(options: Options, *, has_title: bool) -> list[Visit]:
    """Seeds wait while there is no title to look for on them. Of many seeds, most are other people's sites."""
    score = _by_strategy(SEED, options) if has_title else FALLBACK
    at_home = len(options.seeds) <= _FEW_SEEDS
    return [
        Visit(Lead(url, score, names_document(url), "a seed"), Origin(SEEDS, rank), at_home=at_home)
        for rank, url in enumerate(options.seeds, 1)
    ]


def hit_visit(hit: Hit, origin: Origin, query: Query, citation: Citation, options: Options) -> Visit:
    is_document = names_document(hit.url)
    if is_document and same_work_title(hit.title.removeprefix("[PDF]"), citation.title):
        return Visit(Lead(hit.url, TITLED_FILE - origin.rank, True, "a search result"), origin)
    said, title_words = f"{hit.title} {hit.snippet} {hit.url}", content_words(citation.title)
    overlap = len(title_words & content_words(said)) / max(len(title_words), 1)
    at_home = any(has_full_name(hit.title, name.given, name.family) for name in citation.authors)
    names_author = any(has_surname(said, name.family) for name in citation.authors[:6])
    # Beyond the first two, the hits of a loose query are worth little unless they show the title or an author.
    base = PROMISING + (18 if query.is_exact else 5 if origin.rank <= 2 else -4)
    score = base - 2 * origin.rank + (22 if at_home else 8 * names_author) + 20 * overlap**2
    lead = Lead(hit.url, _by_strategy(min(score, BEST_GUESS), options), is_document, "a search result")
    return Visit(lead, origin, at_home=at_home)


def _by_strategy(score: float, options: Options) -> float:
    """The 2004 paper's strategies treat every seed alike."""
    return score if options.strategy is Strategy.BEST else FAVOURED


class _Anchor(NamedTuple):
    """A link apart from its place on a page."""

    url: str
    text: str
    hints: str
    embedded: bool
    is_document: bool


@dataclass(frozen=True, slots=True)
class _Outlink:
    """What a link says about its target, whichever citation is sought."""

    link: _Anchor
    words: frozenset[str]
    name: str
    is_favoured: bool
    is_own_site: bool
    is_next_page: bool
    appeal: float

    @property
    def hops(self) -> int:
        return int(not self.link.embedded and not self.is_next_page)


class LinkScorer:
    def __init__(self, link_words: tuple[str, ...]) -> None:
        self._favoured = _starts_with(link_words)
        self._strong = _starts_with(tuple(word for word in link_words if word not in _NEAR_PAPERS.split()))
        self._outlinks: WeakKeyDictionary[Page, list[_Outlink]] = WeakKeyDictionary()
        # The pages of a site repeat their menus.
        self._known_link = lru_cache(_REMEMBERED_LINKS)(self._read_link)

    def onward(self, item: PageItem, visit: Visit, citation: Citation, options: Options) -> list[Visit]:
        page = item.page
        if page not in self._outlinks:
            self._outlinks[page] = self._read_links(page)
        if options.strategy is not Strategy.BEST:
            pages = (outlink for outlink in self._outlinks[page] if not outlink.link.is_document)
            return [_step(visit, outlink, FAVOURED if outlink.is_favoured else UNFAVOURED) for outlink in pages]
        scorer = _BestFirst(item, visit, citation)
        scored = ((scorer.score(outlink), outlink) for outlink in self._outlinks[page])
        return [
            _step(visit, outlink, score, at_home=scorer.at_home and (outlink.is_own_site or outlink.link.embedded))
            for score, outlink in heapq.nlargest(options.page_budget, scored, key=lambda pair: pair[0])
            if score >= _WORTH_A_REQUEST
        ]

    def appeals(self, page: Page) -> list[tuple[_Anchor, float, int]]:
        """Each link's worth when no citation is sought, and the depth that it adds."""
        links = self._read_links(page)
        return [(one.link, BEST_GUESS if one.link.embedded else one.appeal, one.hops) for one in links]

    def _read_links(self, page: Page) -> list[_Outlink]:
        in_list = bool(self._favoured.search(" ".join(words(f"{path_of(page.url)} {page.title}"))))
        site, outlinks = site_of(page.url), dict[str, _Outlink]()
        for link in page.links:
            anchor = _Anchor(link.url, link.text, link.hints, link.embedded, link.is_document)
            if outlink := self._known_link(anchor, site, in_list):
                known = outlinks.setdefault(key := url_key(link.url), outlink)
                if (outlink.appeal, len(outlink.words)) > (known.appeal, len(known.words)):
                    outlinks[key] = outlink
        outlinks.pop(url_key(page.url), None)
        return list(outlinks.values())

    def _read_link(self, link: _Anchor, site: str, in_list: bool) -> _Outlink | None:
        if names_other_file(link.url) or is_profile(link.url):
            return None
        path, name = path_of(link.url), file_name(re.sub(r"/index\.\w+$", "/", link.url))
        label, name_words = words(link.text or link.hints), words(name)
        is_own_site = site_of(link.url) == site
        is_next_page = is_own_site and _turns_page(link, in_list)
        all_words = label + words(path)
        is_favoured = bool(self._favoured.search(" ".join(all_words)))
        # In a long text, such as another paper's title, a favoured word is chance.
        said = " ".join((label if len(label) <= 6 else []) + (name_words if len(name_words) <= 4 else []))
        appeal = 64 if self._strong.search(said) else 52 if self._favoured.search(said) else 38
        if is_next_page or (is_own_site and _YEARS.fullmatch(link.text)):
            appeal = _NEXT_PAGE_APPEAL if in_list or is_favoured else 36
        appeal -= 18 * bool(_ASIDE.search(path)) + 10 * (len(label) > 6)
        if not is_own_site:
            appeal -= 20 if self._strong.search(" ".join(label[:3])) else 30
        return _Outlink(
            link, frozenset(all_words), squash(name), is_favoured or link.embedded, is_own_site, is_next_page, appeal
        )


link_scorer = cache(LinkScorer)
"""One for all the searches of a crawl, as it remembers the pages and links that it has read."""


def _turns_page(link: _Anchor, in_list: bool) -> bool:
    path, label = path_of(link.url), link.text or link.hints
    is_numbered = label.isdecimal() and len(label) < 4 and re.findall(r"\d+", path)[-1:] == [label]
    is_worded = _NEXT_PAGE.match(label) or (in_list and _NEXT_IN_LIST.match(label))
    return bool(is_numbered or is_worded or _PAGED_ADDRESS.search(path))


def _step(visit: Visit, outlink: _Outlink, score: float, *, at_home: bool = False) -> Visit:
    link = outlink.link
    why = "a frame or refresh" if link.embedded else f'the link "{link.text[:60]}"'
    return visit.then(Lead(link.url, score, link.is_document, why), hops=outlink.hops, at_home=at_home)


class _BestFirst:
    """Weighs one page's links for one citation."""

    def __init__(self, item: PageItem, visit: Visit, citation: Citation) -> None:
        page, authors = item.page, citation.authors[:_MAX_AUTHORS] + citation.authors[_MAX_AUTHORS:][-1:]
        self._title_words, self._year = content_words(citation.title), str(citation.year)
        self._surnames = frozenset(form for name in authors for form in surname_forms(name.family))
        self._page_score, self._is_bare = min(visit.lead.score, BEST_GUESS), len(page.text.letters) < 300
        # A list's later pages are worth what the link to its first was, although they may not say what they list.
        is_unfinished = bool(visit.came_by) and not item.lists_title
        self._next_page_score = min(visit.lead.score, _NEXT_PAGE_APPEAL - 4) if is_unfinished else 0
        masthead = f"{page.title} {page.text.raw[:300]}"
        self.at_home = visit.at_home or any(has_full_name(masthead, name.given, name.family) for name in authors)
        if self.at_home:
            self._handicap = 0
        elif (
            item.lists_title
            or not authors
            or any(has_full_name(page.text.raw[:20_000], one.given, one.family) for one in authors)
        ):
            self._handicap = 12 + min(visit.origin.rank - 1, 9)
        else:
            self._handicap = 30 + min(visit.origin.rank - 1, 9)
        # A site that lists the title without a copy seldom has one on another page.
        self._handicap += 4 * visit.depth + 10 * item.lists_title

    def score(self, outlink: _Outlink) -> float:
        link = outlink.link
        shared = len(self._title_words & outlink.words)
        if shared < 2 and len(outlink.name) > 8:
            shared = sum(word in outlink.name for word in self._title_words if len(word) > 4)
        overlap = shared / max(len(self._title_words), 2) if shared > 1 else 0
        if link.is_document:
            return PROMISING + 25 * overlap if overlap >= 0.6 else 0
        # A frame or a refresh is part of its page. On a page with text of its own, a foreign frame is a widget.
        if link.embedded and (outlink.is_own_site or self._is_bare):
            return self._page_score
        bonus = 50 * overlap**2 + 10 * (self._year in outlink.words)
        if not self._surnames.isdisjoint(outlink.words) and len(link.text) < 40:
            # On the author's own site, such a link is a profile elsewhere. On another site, it leads to their page.
            bonus += 4 if self.at_home else 24 if outlink.is_own_site else 54
        score = min(outlink.appeal + bonus - self._handicap, BEST_GUESS)
        return max(score, self._next_page_score) if outlink.is_next_page else score


def _starts_with(stems: tuple[str, ...]) -> re.Pattern[str]:
    folded = [" ".join(words(stem)) for stem in stems]
    return re.compile("|".join(rf"\b{re.escape(stem)}" for stem in folded if stem) or "(?!)")
