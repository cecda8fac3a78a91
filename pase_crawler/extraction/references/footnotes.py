"""Find the works that a document without a reference list cites in its footnotes."""

import re
from collections.abc import Iterator
from itertools import groupby

from pase_crawler.extraction.layout import Layout
from pase_crawler.extraction.references.entries import PrintedReference
from pase_crawler.extraction.references.rows import ListRow, is_under
from pase_crawler.model.similarity import squash
from pase_crawler.references.lists import parse_after
from pase_crawler.references.parser import ParsedReference
from pase_crawler.references.wording import CAPITAL, IMPRINT, SAME_AUTHORS, is_prose

_NOTE = re.compile(r"(\d{1,3})[.)]? ?(?=[^\W\d]|[“\"«„])")
_SIGNAL = re.compile(
    r"(?i)(?:^|(?<=[.,:] ))(?:(?:but |and )?see(?: also|,? e\.g\.| generally|,? for example)?|cf\.|compare|quoted in"
    r"|vgl\.(?: auch| dazu| etwa)?|siehe(?: auch)?|voir(?: aussi)?|v[ée]ase|ver|cfr\.|см\.(?: также)?)[,:]? "
)
# After a number, and so not between two authors.
_NEXT_WORK = re.compile(r"(?<=[\d)f.]{2}|.[\d)]); (?:and )?")
_SHORT_FORM = re.compile(r"(?i)^(?:ibid|ebd|ebenda|там же)|\b(?:op\. ?cit|loc\. ?cit|supra|a\. ?a\. ?O|wie Anm)\b")
_AFFILIATION = re.compile(r"(?i)@|\b(?:department|professor|e-mail|grant|thanks?|grateful)\b")
_SOURCE = ("venue", "publisher", "institution", "location", "doi", "url")
_MAX_NOTES = 2000


def footnote_entries(rows: list[ListRow], layout: Layout) -> list[PrintedReference]:
    """Each work once, from the note that cites it in full."""
    entries: dict[str, PrintedReference] = {}
    follows_entry = False
    for note in list(_notes(rows, layout))[:_MAX_NOTES]:
        text = " ".join(layout.join(row.line for row in note).split())
        if label := _NOTE.match(text):
            for part in _NEXT_WORK.split(text[label.end() :]):
                cited = _SIGNAL.split(part)[-1]
                title = _title_cited(cited)
                # "Idem" after a note that was left out would be given the wrong authors.
                follows_entry = (
                    bool(title) and title not in entries and (follows_entry or not SAME_AUTHORS.match(cited))
                )
                if follows_entry:
                    entries[title] = PrintedReference(label[1], cited, note[0].page, note[-1].place)
    return list(entries.values())


def is_short_form(text: str) -> bool:
    return bool(_SHORT_FORM.search(text))


def _notes(rows: list[ListRow], layout: Layout) -> Iterator[list[ListRow]]:
    """Small type with no running text under it, cut where the next number starts a line."""
    last_number = 0
    for _, group in groupby(rows, key=lambda row: row.page):
        page = list(group)
        text = [row for row in page if row.line.size > 0.95 * layout.body_size and len(row.text) > 30]
        notes: list[list[ListRow]] = []
        for row in page:
            if row.line.size > 0.95 * layout.body_size or any(is_under(below, row) for below in text):
                continue
            label = _NOTE.match(row.text)
            if label and (not notes or 0 < int(label[1]) - last_number <= 2):
                notes.append([row])
                last_number = int(label[1])
            elif notes and row.line.top - notes[-1][-1].line.bottom < row.line.size and not IMPRINT.match(row.text):
                notes[-1].append(row)
        yield from notes


def _title_cited(text: str) -> str:
    """The title that a note cites. Empty for a remark, or for a short form that points to an earlier note."""
    if not (re.match(CAPITAL, text) or SAME_AUTHORS.match(text)) or len(text) > 600:
        return ""
    if is_prose(text) or is_short_form(text) or _AFFILIATION.search(text):
        return ""
    reference = parse_after(text, ParsedReference(""))
    has_names = SAME_AUTHORS.match(text) or any(name.given for name in reference.authors or reference.editors)
    # A sentence may mention "Example (2001)" too, but not where the work appeared.
    has_source = any(span.label in _SOURCE for span in reference.spans) or reference.arxiv_id
    names = next((text[start:end] for start, end, label in reference.spans if label in ("author", "editor")), "")
    is_sentence = not SAME_AUTHORS.match(text) and re.search(
        r"(?<![\w-])(?!and|und|van|von|de[nrl]|d[ao]s)[a-z]{3,}\b", names
    )
    return squash(reference.title or "") if has_names and has_source and reference.year and not is_sentence else ""
