"""Choose the title among a first page's large or prominent lines."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import pairwise

from pase_crawler.extraction.front_matter import LEAST_READABLE_SIZE, MASTHEAD, is_cover_sheet
from pase_crawler.extraction.header import cues
from pase_crawler.extraction.header.languages import is_translation
from pase_crawler.extraction.header.names import is_name_list
from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.paper import Paper
from pase_crawler.model.similarity import COMMON_WORDS, content_words, squash, words
from pase_crawler.pdf.model import Line, PdfPage
from pase_crawler.references.wording import is_list_heading, is_surely_reference

_PAGES = 3
_MAX_LINES = 7
_BEFORE_NAMES, _AS_STATED = 1.5, 2
"""The weights of the only two signs that raise a title's score."""
_FINALISTS = 8
RUBRIC = re.compile(
    r"(?:(?:original|research|review|short|regular|full|length|brief|invited|technical|special|rapid|open|access"
    r"|feature"
    r"|article|paper|communication|report|note|letter|perspective|editorial|commentary|case|issue|highlight|content"
    r"|table of|graphical|abstract|chapter \w+|part \w+|and|\d+)s?\b ?)+"
)
_VOLUME = re.compile(
    r"(?i)\b(?:vol(?:ume)?\.? ?\d|no\. ?\d|pp\.? ?\d|issn|doi\b|www\.|https?:)|\d\(\d+\)|\d, \d+ \(\d{4}\)|@|©"
)
_DEGREE = re.compile(
    r"(?i)(?:an? )?(?:(?:master|doctor|bachelor)(?:.s)? (?:of|thesis)|thesis$|dissertation$)"
    r"|(?:th[èe]se|m[ée]moire|tesis?|tese|disserta[çc][ãa]o)"
    r"(?:$| doctoral| d[ei] (?:do[cut]|ma[se]|mestr|laurea|fin d))"
    r"|th[èe]se (?:pour|pr[ée]s|dirig|sout)|habilitation(?:$|sschrift| [àa] diriger)|docteur (?:de|en)\b"
    r"|inaugural.?dissertation|(?:master|bachelor|diplom|doktor)arbeit$"
    r"|диссертация|автореферат|universi(?:dade?|t[éàä]t?) "
)
_NOTE_MARKS = re.compile(
    r"^(?i:titre|título|sujet)(?: de la thèse)? ?: "
    r"|^(?:Research|Original|Review) [Aa]rticle:? (?=[A-Z])|(?<=[a-z]{3})\d?(?:\[[A-Z]+\])+$|(?<=[a-z]{3})\d$"
    r"| ?\[version \d.*|(?<=\w) \?$|(?<=\w)/$"
    r"|[\s,*∗⋆†‡§¶✩☆★$\x00-\x1f\ue000-\uf8ff]+$"
)


@dataclass(frozen=True, slots=True)
class Title:
    page: int
    lines: tuple[Line, ...]
    text: str

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines)


def find_titles(paper: Paper) -> list[Title]:
    """Each place where the title is set: first on the paper's own first page, then on any cover sheet."""
    layout, stated = paper.layout, squash(paper.pdf.stated_title)
    penalties = dict(_pages(layout))
    candidates = [title for number in penalties for title in _candidates(layout, number)]
    finalists = nlargest(_FINALISTS, candidates, key=lambda title: _prominence(title, layout) - penalties[title.page])
    if not finalists:
        return []
    best = _best(finalists, layout, stated, penalties)
    best = next((other for other in candidates if _is_original_of(other, best)), best)
    places = [other for other in candidates if other is best or _sets_again(other, best)]
    whole = (_as_seen(_with_subtitle(title, candidates, layout), paper) for title in reversed(places))
    return [replace(title, text=_NOTE_MARKS.sub("", " ".join(title.text.split()))) for title in whole]


def _best(finalists: list[Title], layout: Layout, stated: str, penalties: dict[int, float]) -> Title:
    """The best candidate. Scoring is slow, so one that could not win with all the evidence for it is skipped."""
    best, most = finalists[0], (-math.inf, 0)
    for title in finalists:
        best_case = _prominence(title, layout) + _BEFORE_NAMES + _AS_STATED * _is_stated(title, stated)
        if best_case - penalties[title.page] >= most[0]:
            score = (_score(title, layout, stated) - penalties[title.page], -title.page)
            best, most = (title, score) if score > most else (best, most)
    return best


def _is_stated(title: Title, stated: str) -> bool:
    letters = squash(title.text)
    return len(letters) > 15 and stated.startswith(letters)


def _as_seen(title: Title, paper: Paper) -> Title:
    """The title without hidden text, and with a line above it that belongs to it but was measured differently."""
    layout, first = paper.layout, title.lines[0]
    lines, text = layout.pages[title.page].lines, title.text
    seen = _seen_text(first, title, paper)
    if seen != first.text:
        text = text.replace(first.text.removesuffix("-"), seen.removesuffix("-"), 1)
    above = next(reversed(lines[: lines.index(first)]), None)
    if not above or above.size == first.size or not 0 < first.bottom - above.bottom < 1.5 * first.size:
        return replace(title, text=text)
    seen = _seen_text(above, title, paper)
    is_name = above.font == first.font and first.size < above.size < 1.4 * first.size and len(seen.split()) < 5
    is_name = is_name and not _is_masthead(seen) and not RUBRIC.fullmatch(" ".join(words(seen)))
    if is_name or (seen != above.text and paper.pdf.page(title.page).runs(above)[-1].size == first.size):
        joint = ": " if is_name and not _is_open(seen) else " "
        return Title(title.page, (above, *title.lines), seen + joint + text)
    return replace(title, text=text)


def _seen_text(line: Line, title: Title, paper: Paper) -> str:
    """The line without hidden text, which is too small to read or lies under the words before it."""
    page = paper.pdf.page(title.page)
    kept: list[Line] = []
    for run in (runs := page.runs(line)):
        is_under = kept and len(run.text) > 8 and run.left < kept[-1].right - 3 * run.size
        if run.size > LEAST_READABLE_SIZE and not (is_under and run.size < kept[-1].size):
            kept.append(run)
    if len(kept) in (0, len(runs)):
        return line.text
    text = kept[0].text
    for last, run in pairwise(kept):
        is_one_word = last.end != run.start and run.left - last.right < 0.15 * run.size
        text = (text.rstrip() if is_one_word else text) + run.text
    return paper.layout.mend(text.strip())


def end_of_previous_article(paper: Paper) -> float:
    """How far down the first page another article reaches, as in a journal that starts no new page. Mostly 0."""
    title = next(iter(paper.once(find_titles)), None)
    if not title or title.page or title.size < 1.1 * paper.layout.body_size:
        return 0
    top, lines = title.lines[0].top, paper.layout.pages[0].lines
    after = lines[lines.index(title.lines[-1]) + 1 :][:4]
    if is_list_heading(title.text) or not any(
        is_name_list(line.text) or cues.ABSTRACT.match(line.text) for line in after
    ):
        return 0
    above = [line.text for line in lines if line.bottom < top and not line.turned]
    # A masthead has a line or two that read as references.
    is_ending = sum(map(cues.is_prose, above)) > 5 or sum(map(is_surely_reference, above)) > 2
    return top if is_ending or any(map(is_list_heading, above)) else 0


def _pages(layout: Layout) -> Iterator[tuple[int, float]]:
    """The pages that may have the title, each with a penalty that grows with the text before it."""
    penalty = 0.0
    for number, page in enumerate(layout.pages[:_PAGES]):
        yield number, penalty
        if number + 1 < min(_PAGES, len(layout.pages)) and page.has_text and not is_cover_sheet(page):
            penalty += 4 if len(page.text) > 1500 else 2.5


def _candidates(layout: Layout, number: int) -> Iterator[Title]:
    lines = [line for line in layout.pages[number].lines if not line.turned]
    # Running text need not be looked at, except at the head of a page, where a typewritten title stands.
    lines = [line for at, line in enumerate(lines) if at < 14 or line.size > 1.05 * layout.body_size or line.bold]
    groups: list[list[Line]] = []
    for line in lines:
        if not groups or not _goes_on(groups[-1], line, layout.body_size):
            groups.append([])
        groups[-1].append(line)
    for group in groups:
        text = layout.join(group, is_title=True)
        if len(group) <= _MAX_LINES and sum(map(str.isalpha, text)) > 3 and len(text) < 400:
            yield Title(number, tuple(group), text)


def _goes_on(group: list[Line], line: Line, body: float) -> bool:
    last = group[-1]
    size = max(line.size, last.size)
    is_under = line.left < last.right and line.right > last.left and 0 < line.bottom - last.bottom < 2.6 * size
    is_beside = abs(line.bottom - last.bottom) < 0.5 * size and -size < line.left - last.right < 2 * size
    if not (is_under or is_beside) or (len(last.text) < 40 and RUBRIC.fullmatch(" ".join(words(last.text)))):
        return False
    if len(group) > _MAX_LINES and line.size == last.size:
        return True
    return _is_set_alike(last, line, body) and not (is_under and _starts_other_text(group, line))


def _is_set_alike(last: Line, line: Line, body: float) -> bool:
    """Whether the two lines' type and spacing are those of one title."""
    size = max(line.size, last.size)
    in_capitals = last.text.isupper() and line.text.isupper()
    is_open = _is_open(last.text) or line.text[0].islower()
    # A line in small capitals has two sizes, and may be measured by either.
    if abs(line.size - last.size) > (0.25 if in_capitals and size > 1.1 * body else 0.05) * size:
        return is_open and min(line.size, last.size) > max(0.85 * size, 1.2 * body)
    if is_open and size > 1.1 * body:
        return True
    is_alike = line.bold == last.bold and (line.font == last.font or size > 1.3 * body or line.bold)
    is_close = line.bottom - last.bottom < (1.55 if size < 1.25 * body or line.size != last.size else 1.9) * size
    leaves_capitals = last.text.isupper() and not in_capitals
    if not (is_alike and (is_close or (line.size == last.size and not leaves_capitals))):
        return False
    has_initial = size < 1.5 * body and re.search(r"[A-Z]\.|, ", line.text)
    may_be_byline = not is_close or has_initial or (size < 1.25 * body and not in_capitals)
    return not (may_be_byline and is_name_list(line.text))


def _starts_other_text(group: list[Line], line: Line) -> bool:
    """Whether the line is a translation, or the wording of a thesis's page, however like the title it is set."""
    if cues.THESIS_WORDING.match(line.text) or (len(group) == 1 and _DEGREE.fullmatch(group[0].text)):
        return True
    may_start = not (_is_open(group[-1].text) or line.text[0].islower())
    return may_start and is_translation(" ".join(each.text for each in group), line.text)


def _is_open(text: str) -> bool:
    return text.endswith((":", "-", ",", "—", "–")) or next(reversed(words(text)), "") in COMMON_WORDS


def _prominence(title: Title, layout: Layout) -> float:
    first, scale = title.lines[0], title.size / layout.body_size
    is_strong = first.bold or title.text.isupper()
    depth = first.top / layout.pages[title.page].height
    return (
        4 * min(scale, 2.2)
        + 0.3 * min(scale, 4)
        + 0.7 * is_strong
        - 2 * depth
        + 0.35 * min(title.text.count(" ") + 1, 6)
    )


def _score(title: Title, layout: Layout, stated: str) -> float:
    page, first = layout.pages[title.page], title.lines[0]
    plain = words(title.text)
    after = page.lines[page.lines.index(title.lines[-1]) + 1 :]
    is_label = any(label.match(title.text) and len(plain) < 4 for label in (cues.ABSTRACT, cues.KEYWORDS))
    is_code = len(plain) < 4 and not any(word.isalpha() for word in title.text.split())
    is_watermark = len(plain) == 1 and title.size > 4 * layout.body_size
    is_address = cues.INSTITUTION.search(title.text) and title.text.count(",") > 1 and cues.PLACE.search(title.text)
    evidence = (
        (any(is_name_list(line.text) for line in after[:2]), _BEFORE_NAMES),
        (_is_stated(title, stated), _AS_STATED),
        (_is_masthead(title.text), -3.5),
        (bool(_VOLUME.search(title.text)), -3),
        (is_label or bool(RUBRIC.fullmatch(" ".join(plain)) or cues.FIRST_SECTION.match(title.text)), -5),
        (is_name_list(title.text) and bool(re.search(r"[A-Z]\.|,|\d| and ", title.text)), -2.5),
        (title.text[0].islower() or title.text[0].isdigit(), -0.8),
        (len(plain) > 35 or (title.text.endswith(".") and cues.is_prose(title.text)), -1.5),
        (_is_journal_name(title, page), -3),
        (is_watermark, -6),
        (all(len(word) == 1 for word in plain), -4),
        (bool(is_address), -2),
        (is_code, -3),
        (bool(_DEGREE.match(title.text) or cues.THESIS_WORDING.match(title.text)), -4.5),
        (any(line.bottom < first.top and cues.ABSTRACT.match(line.text) for line in page.lines), -1.5),
    )
    return _prominence(title, layout) + sum(value * weight for value, weight in evidence)


def _is_masthead(text: str) -> bool:
    """Whether it names a journal or an institution. A title may say "review" or "school" too, but is longer."""
    plain = " ".join(words(text))
    found = MASTHEAD.findall(plain)
    is_venue = re.search(
        r"^(?:\w+ ){0,3}(?:journal of|proceedings of|transactions on)|\b(?:workshop|conference) on", plain
    )
    return bool(is_venue or (found and len(content_words(text)) <= 2 + 2 * len(found)))


def _is_journal_name(title: Title, page: PdfPage) -> bool:
    """Whether the words recur before a volume or a year, as in the page's own citation."""
    name = title.text.lower()
    after = (line.text.lower().partition(name)[2] for line in page.lines if line is not title.lines[0])
    return any(re.match(r",? \(?(?:vol|\d)", text) for text in after if text)


def _is_original_of(other: Title, title: Title) -> bool:
    """Whether the title is a translation of the other. The original comes first, in the same type."""
    is_above = other.page == title.page and 0 < title.lines[0].bottom - other.lines[-1].bottom < 2.6 * title.size
    is_alike = abs(other.size - title.size) < 0.05 * title.size and not _is_masthead(other.text)
    return is_above and is_alike and is_translation(other.text, title.text)


def _sets_again(other: Title, title: Title) -> bool:
    """Whether it repeats the title on another page, in larger type than a running head."""
    is_large = other.size > max(11, 0.7 * title.size)
    return other.page != title.page and is_large and squash(other.text) == squash(title.text)


def _with_subtitle(title: Title, candidates: list[Title], layout: Layout) -> Title:
    below = next(iter(candidates[candidates.index(title) + 1 :]), None)
    if below is None or below.page != title.page:
        return title
    if not 0 < below.lines[0].bottom - title.lines[-1].bottom < 2.6 * title.size:
        return title
    if cues.THESIS_WORDING.match(below.text) or _DEGREE.match(below.text) or re.match(r"1\.? [A-Z]", below.text):
        return title
    if is_translation(title.text, below.text) and not title.text.endswith(":"):
        return title
    is_other = cues.INSTITUTION.search(below.text) or cues.PLACE.search(below.text) or cues.ABSTRACT.match(below.text)
    is_large = below.size > 1.15 * layout.body_size and len(below.lines) <= 2 and not is_other
    is_aside = re.match(r"(?i)[(\[]|by\b|.*\b(?:version|draft|abstract|thesis|paper)\b", below.text)
    lower = sum(word.islower() or word.lower() in COMMON_WORDS for word in below.text.split() if word != "and")
    is_phrase = lower > 0 and not is_name_list(below.text) and len(below.text.split()) > 2 and "@" not in below.text
    is_announced = title.text.endswith(":") and len(below.lines) <= 3
    if is_announced or (is_large and is_phrase and not is_aside and below.text.count(",") < 2):
        joint = " " if _is_open(title.text) or title.text.endswith(("?", "!", ".")) else ": "
        return Title(title.page, title.lines + below.lines, title.text + joint + below.text)
    return title
