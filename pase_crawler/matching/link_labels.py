"""What a link's words, icon and file name say about its target."""

import re
from enum import Enum, auto

from pase_crawler.matching.page import Link
from pase_crawler.model.similarity import COMMON_WORDS, content_words, words
from pase_crawler.model.urls import file_name, path_of

_CLEAR_COMPANIONS = re.compile(
    r"slides?|talks?|presentations?|presentacion|presentazione|apresentacao|beamer|pptx?|powerpoint|folien|vortrag"
    r"|transparents|transparencies|diapos?|diapositivas|lucidi|posters?|handouts?|appendix|appendices|appx|anhang"
    r"|supp|suppl|supps|supplement\w*|suppmat|errat(?:um|a)|corrigend\w+|addendum|bibtex|syllabus|flyer|preview"
)
# These also occur in the addresses of papers, so they count only in a link's label.
_COMPANIONS = re.compile(
    _CLEAR_COMPANIONS.pattern + r"|annexe?s?|anexos?|apendice|supporting|si|som|esm|corrections?|bib|cite|endnote|ris"
    r"|code|software|data|datasets?|replication|videos?|audio|figures?|tables?|cv|vitae?|cover|preregistration|toc"
    r"|media|news|keynote"
)
_SUFFIX = re.compile(r"[-_](?:si|som|esm|sm)\d?\.pdf$|[/_-]cv\.pdf$", re.IGNORECASE)
_MARKUP_WORDS = frozenset({"text", "data", "table", "figure", "cover", "media", "news", "preview"})
_VENUE = re.compile(
    r"\d\d|\b(?:journal|thesis|proc|proceedings|conference|workshop|symposium|transactions|review|letters|annals|report|press)\b",
    re.IGNORECASE,
)
_PUBLISHER = re.compile(r"\b(?:IEEE|ACM|SIAM|Journal|Transactions|Letters)\b")
_FILE_WORDS = re.compile(r"files?|materials?|information|sets?|source|package|archive|release|coverage|online|pdf|zip")
_PAPER = re.compile(
    r"pdf|ps|postscript|papers?|pre?prints?|postprints?|e?prints?|reprints?|manuscripts?|drafts?|fulltext|full|text"
    r"|download|local|copy|version|article|arxiv|ungated|open|free|wp|report|volltext|herunterladen|telecharger"
    r"|texte?o?|descargar|baix(?:e|ar)|scarica|artigo|articulo|biorxiv|medrxiv|ssrn|hal|osf|pmc|zenodo|openreview"
)
_DETAILS = re.compile(
    r"doi|abs|abstract|details?|more|project|page|link|url|html|web|website|online|publisher|published|journal|view"
    r"|read|here|official|source|proceedings|external"
)


class Role(Enum):
    PAPER = auto()
    DETAILS = auto()
    """A page about the paper."""
    UNKNOWN = auto()
    DOUBTFUL = auto()
    """Only the address, or one of several words, suggests a companion."""
    COMPANION = auto()
    """Slides, a poster, an appendix, a BibTeX file and the like."""


def role_of(link: Link, title_words: frozenset[str], lead_in: str = "", note: str = "") -> Role:
    """What the link probably leads to. Words that the title has too are ignored.

    `lead_in` is the text just before the link, as in "Slides: [pdf]", and `note` that after it, as in "pdf (slides)".
    """
    label = [word for word in label_words(link.text) if word not in title_words]
    hints = [word for word in label_words(link.hints) if word not in title_words and word not in _MARKUP_WORDS]
    if _has(_COMPANIONS, label[:3]) and not _names_venue(link.text, label) and not _is_preview_of_file(label):
        with_paper = _has(_PAPER, label) and re.search(r"\b(?:with|and|incl\w*|plus)\b|[+&]", link.text, re.IGNORECASE)
        return Role.DOUBTFUL if with_paper or (len(label) > 3 and not _has(_COMPANIONS, label[:1])) else Role.COMPANION
    if _has(_COMPANIONS, hints):
        return Role.DOUBTFUL if _has(_PAPER, label) else Role.COMPANION
    name = [word for word in label_words(file_name(link.url)) if word not in title_words and len(word) > 2]
    folder = label_words(path_of(link.url).rpartition("/")[0].rpartition("/")[2])
    beside = label_words(note) if note else label_words(lead_in)[-2:]
    if _has(_CLEAR_COMPANIONS, [*beside, *name, *folder, *label[3:6]]) or _SUFFIX.search(link.url):
        return Role.DOUBTFUL
    if link.is_document and label == ["abstract"]:
        return Role.DOUBTFUL
    if _has(_PAPER, label[:6] + hints):
        return Role.PAPER
    return Role.DETAILS if _has(_DETAILS, label[:3] + hints) else Role.UNKNOWN


def _names_venue(text: str, label: list[str]) -> bool:
    """Whether a companion's word is part of a journal's name, as in "IEEE Software" or "Data Mining Letters"."""
    others = [word for word in label if not _COMPANIONS.fullmatch(word) and word not in COMMON_WORDS]
    is_name = all(word.istitle() and word.isalpha() for word in text.split() if word not in (*COMMON_WORDS, "&"))
    is_named = _PUBLISHER.search(text) or (is_name and len(others) > 1 and not _has(_FILE_WORDS, others))
    return bool(is_named) and not _has(_CLEAR_COMPANIONS, label)


def _is_preview_of_file(label: list[str]) -> bool:
    """Some sites offer the whole file in a viewer, as "Preview PDF"."""
    return label == ["preview", "pdf"]


def reads_like_title(text: str, title_words: frozenset[str] = frozenset()) -> bool:
    """Whether a link's text is the title of some other work, and not a venue or a label."""
    is_long = text.count(" ") >= 2 and len(content_words(text) - title_words) >= 2 and len(text) >= 20
    label = label_words(text)
    is_label = _has(_PAPER, label[:1] + label[-1:]) or _has(_DETAILS, label[:1] + label[-1:])
    return is_long and not is_label and not _VENUE.search(text)


def _has(pattern: re.Pattern[str], found: list[str]) -> bool:
    return any(map(pattern.fullmatch, found))


def label_words(text: str) -> list[str]:
    """Words, also where only a capital or a digit parts them, as in file names."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z](?!iv|eX))|(?<=[A-Za-z])(?=\d)|(?<=\d)(?=[A-Za-z])", " ", text)
    return [word for word in words(spaced) if not word.isdigit()]
