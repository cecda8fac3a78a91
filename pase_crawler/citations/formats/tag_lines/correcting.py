"""Write corrections into a format that starts each field with a tag."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pase_crawler.citations.formats.common.corrections import corrected_link, first_and_last, new_values, with_year
from pase_crawler.citations.formats.common.entries import one_line
from pase_crawler.citations.formats.common.text_file import Edit, TextFile
from pase_crawler.citations.formats.tag_lines.records import Syntax, TagRecord, read_records
from pase_crawler.model.citation import Citation, year_in


@dataclass(frozen=True)
class Corrector:
    """`line` is filled with a tag and its value. Of a field's `tags`, the first is given to a new line."""

    syntax: Syntax
    line: str
    tags: Mapping[str, str]
    doi_mark: str = ""
    """What follows a DOI, where its tags hold other identifiers too."""

    def __call__(self, source: TextFile, corrections: Sequence[Citation | None]) -> bytes:
        pairs = zip(read_records(source.text, self.syntax), corrections, strict=True)
        return source.edited(edit for record, new in pairs if new for edit in self._edits(record, new, source.newline))

    def _edits(self, record: TagRecord, correction: Citation, newline: str) -> Iterator[Edit]:
        values = {name: [value] for name, value in new_values(correction).items()}
        if correction.authors:
            values["authors"] = [one_line(f"{name.family}, {name.given}") for name in correction.authors]
        if "pages" in values and "last_page" in self.tags:
            values["pages"], values["last_page"] = ([page] for page in first_and_last(values["pages"][0]))
        dates = [each for each in record.written_as(*self.tags["year"].split()) if year_in(each.lines[0])]
        for year in values.pop("year", ()) if dates else ():
            yield from (
                Edit(one.start, one.end, self.line.format(one.tag, with_year(one.lines[0], year))) for one in dates
            )
        for name, texts in values.items():
            yield from self._put(record, name, texts, newline)
        for each in record.written_as(*self.tags.get("links", "").split()):
            if link := corrected_link(" ".join(each.lines), correction):
                yield Edit(each.start, each.end, self.line.format(each.tag, link))

    def _put(self, record: TagRecord, name: str, values: list[str], newline: str) -> Iterator[Edit]:
        """The new value replaces the field's first line. Its other lines go, as they hold the old value."""
        tags, mark = self.tags[name].split(), self.doi_mark if name == "doi" else ""
        old = [each for each in record.written_as(*tags) if mark in " ".join(each.lines)]
        lines = [self.line.format(old[0].tag if old else tags[0], value + mark) for value in values if value]
        if old and lines:
            yield Edit(old[0].start, old.pop(0).end, newline.join(lines))
        else:
            yield Edit(record.end, record.end, "".join(newline + line for line in lines))
        yield from (Edit(max(each.start - len(newline), 0), each.end, "") for each in old)
