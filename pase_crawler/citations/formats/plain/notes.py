"""What a reference says beyond the parser's fields: its PMID, its PMCID, and that it was retracted."""

import re
from dataclasses import replace

from pase_crawler.citations.formats.common.titles import without_database_notes, without_retraction_note
from pase_crawler.model.citation import BadRecord, Citation
from pase_crawler.model.identifiers import parse_pmid


def with_notes(record: Citation | BadRecord, text: str) -> Citation | BadRecord:
    pmid, pmcid = re.search(r"\bPMID:? ?([1-9][0-9]{0,7})\b", text), re.search(r"\bPMC[0-9]{3,9}\b", text)
    if isinstance(record, BadRecord):
        if not (pmid or pmcid):
            return record
        record = Citation(record.id)
    title, is_retracted = without_retraction_note(record.title)
    return replace(
        record,
        title=without_database_notes(title),
        pmid=pmid[1] if pmid else parse_pmid("".join(record.urls)),
        pmcid=pmcid[0] if pmcid else None,
        is_retracted=is_retracted or bool(re.search(r"(?i)\[retracted\b|\. retraction in: ", text)),
    )
