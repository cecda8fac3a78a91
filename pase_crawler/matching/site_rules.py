"""What is known of particular sites and repository software, as data."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SiteRule:
    """How the address of a paper's page becomes that of its PDF."""

    site: str
    page: str
    pdf: str
    example: str
    needs_page_first: bool = False
    """The page's own meta tag is more dependable than the rule."""
    is_documented: bool = False
    """The site itself publishes the rule, so its page is not tried when the PDF fails."""


RULES = (
    SiteRule(
        "arXiv",
        r"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf)/([^?]+?)(?:\.pdf|/)?(?:\?.*)?",
        r"https://arxiv.org/pdf/\1",
        "https://arxiv.org/abs/1902.02534",
        is_documented=True,
    ),
    SiteRule(
        "ACL Anthology",
        r"https?://(?:aclanthology\.org|(?:www\.)?aclweb\.org/anthology)/([A-Z]\d\d-\d+|\d{4}\.[\w-]+\.\d+)/?",
        r"https://aclanthology.org/\1.pdf",
        "https://aclanthology.org/N04-1001",
    ),
    SiteRule(
        "HAL",
        r"(https?://(?:[\w-]+\.)?(?:hal\.science|archives-ouvertes\.fr)/[a-z_]+-\d{8}(?:v\d+)?)/?",
        r"\1/document",
        "https://hal.science/jpa-00235190",
        needs_page_first=True,
    ),
    SiteRule(
        "PMLR",
        r"(https?://proceedings\.mlr\.press/v\d+)/([\w-]+)\.html",
        r"\1/\2/\2.pdf",
        "https://proceedings.mlr.press/v37/ioffe15.html",
        needs_page_first=True,
    ),
    SiteRule(
        "NeurIPS",
        r"(https?://(?:papers|proceedings)\.(?:nips|neurips)\.cc/.+)/hash/(\w+)-Abstract([\w-]*)\.html",
        r"\1/file/\2-Paper\3.pdf",
        "https://papers.nips.cc/paper/2017/hash/3f5e-Abstract.html",
    ),
    SiteRule(
        "CVF",
        r"(https?://openaccess\.thecvf\.com/.+)/html/(.+_paper)\.html",
        r"\1/papers/\2.pdf",
        "https://openaccess.thecvf.com/content/CVPR2021/html/X_paper.html",
    ),
    SiteRule(
        "OpenReview",
        r"https?://openreview\.net/(?:forum|pdf)\?id=([\w-]+).*",
        r"https://openreview.net/pdf?id=\1",
        "https://openreview.net/forum?id=abc",
    ),
    SiteRule(
        "bioRxiv, medRxiv",
        r"(https?://(?:www\.)?(?:bio|med)rxiv\.org/content/10\.(?:1101|64898)/[\d.]+v\d+)(?:\.full|\.abstract)?",
        r"\1.full.pdf",
        "https://www.biorxiv.org/content/10.1101/2024.04.01.587366v1",
    ),
    SiteRule(
        "LingBuzz",
        r"(https?://(?:ling\.auf|lingbuzz)\.net/lingbuzz/\d+)/?(?:\?.*)?",
        r"\1/current.pdf",
        "https://ling.auf.net/lingbuzz/006747",
    ),
    SiteRule(
        "OSF and its preprint servers",
        r"https?://(?:(?:www\.)?(?:osf\.io(?:/preprints(?:/[a-z]+)?)?|(?:psy|ed|soc)arxiv\.(?:com|org))"
        r"|(?:dx\.)?doi\.org/10\.(?!17605/)\d+/(?i:osf\.io))/(?!login|share)([a-z0-9]{5}(?:_v\d+)?)/?(?:\?.*)?",
        r"https://osf.io/download/\1/?format=pdf",
        "https://osf.io/preprints/psyarxiv/ab3de_v2",
    ),
    SiteRule(
        "Wiley",
        r"(https?://(?:[\w-]+\.)?onlinelibrary\.wiley\.com/doi)/e?pdf/(10\.[^?]+)(?:\?.*)?",
        r"\1/pdfdirect/\2",
        "https://onlinelibrary.wiley.com/doi/pdf/10.1002/ece3.1234",
    ),
    SiteRule(
        "Research Square",
        r"https?://(?:(?:www\.)?researchsquare\.com/article|(?:dx\.)?doi\.org/10\.21203/rs\.\d+(?=\.rs-))"
        r"[/.](rs-\d+/(?:v\d+|latest))/?(?:\?.*)?",
        r"https://www.researchsquare.com/article/\1.pdf",
        "https://www.researchsquare.com/article/rs-123456/v2",
    ),
    SiteRule(
        "OJS",
        r"(https?://.+/article)/view/(\d+/\d+)/?",
        r"\1/download/\2",
        "https://journal.example/index.php/j/article/view/12/34",
    ),
    SiteRule(
        "DSpace 7",
        r"(https?://[^/]+)/bitstreams/([0-9a-f-]{36})/download",
        r"\1/server/api/core/bitstreams/\2/content",
        "https://repo.example/bitstreams/0a1b2c3d-0000-4000-8000-123456789abc/download",
        needs_page_first=True,
    ),
    SiteRule(
        "GitHub",
        r"https?://github\.com/([^/]+/[^/]+)/(?:blob|raw)/([^?]+\.(?i:pdf|ps|ps\.gz))(?:\?.*)?",
        r"https://raw.githubusercontent.com/\1/\2",
        "https://github.com/o/r/blob/main/paper.pdf",
    ),
    SiteRule(
        "Google Drive",
        r"https?://drive\.google\.com/(?:file/d/|open\?id=)([\w-]+).*",
        r"https://drive.google.com/uc?export=download&id=\1",
        "https://drive.google.com/file/d/abc/view",
    ),
    SiteRule(
        "Dropbox",
        r"(https?://(?:www\.)?dropbox\.com/(?:s|scl)/.*[?&])dl=0(.*)",
        r"\1dl=1\2",
        "https://www.dropbox.com/scl/fi/a/p.pdf?rlkey=k&dl=0",
    ),
)
_PATTERNS = [(re.compile(rule.page), rule) for rule in RULES]

# These challenge or forbid every script. Their links are given to the user, and never requested.
_FOR_PEOPLE_ONLY = re.compile(
    r"https?://(?:www\.)?(?:openreview\.net/|pmc\.ncbi\.nlm\.nih\.gov/articles/|ncbi\.nlm\.nih\.gov/pmc/articles/"
    r"|europepmc\.org/.*pdf=render|core\.ac\.uk/download/|dblp\.(?:org|uni-trier\.de|dagstuhl\.de)/)"
)
_PROFILE = re.compile(
    r"//(?:[\w-]+\.)*(?:scholar\.google\.[a-z.]+|d-nb\.info|id\.loc\.gov|academia\.edu|bsky\.app"
    r"|(?:orcid|wikipedia|wikidata|zbmath|mathgenealogy|viaf|isni|dl\.acm|ieee|dblp|semanticscholar)\.org"
    r"|(?:linkedin|twitter|x|facebook|instagram|youtube|scopus|github|webofscience|researcherid)\.com"
    r"|(?:researchgate|openreview)\.net)/"
)
_SHADOW_LIBRARY = re.compile(
    r"(?:^|\.)(?:sci-?hub|sci-net|libgen|library-?genesis|annas-archive|z-lib|z-?library|1lib|b-ok|booksc|bookfi"
    r"|singlelogin|pismin|wosonhj)\.|^(?:library\.lol|gen\.lib\.rus\.ec)$"
)


def apply_rule(url: str) -> tuple[str, SiteRule] | None:
    """The PDF's address, and the rule that gave it."""
    for pattern, rule in _PATTERNS:
        if match := pattern.fullmatch(url):
            return match.expand(rule.pdf), rule
    return None


def is_for_people_only(url: str) -> bool:
    return bool(_FOR_PEOPLE_ONLY.match(url))


def is_profile(url: str) -> bool:
    """Whether the site keeps profiles of people, which are no way to their papers."""
    return bool(_PROFILE.search(url))


def is_shadow_library(host: str) -> bool:
    return bool(_SHADOW_LIBRARY.search(host))
