"""Find the authors' e-mail addresses."""

import re

from pase_crawler.extraction.header import cues
from pase_crawler.pdf.model import PdfPage

_BREAK_IN_ADDRESS = re.compile(r"(?<=@)\n|\n(?=@)|(?<=[a-z]\.)\n(?=[a-z]{2,3}\b)")
_PUBLISHERS_USER = re.compile(r"(?i)permissions?|reprints|^info$|support")


def find_emails(page: PdfPage) -> list[str]:
    """A list such as {ada, bo}@example.org is spelled out."""
    text = _BREAK_IN_ADDRESS.sub("", page.text).replace(",\n", ", ") if "@" in page.text else ""
    found = (
        f"{user}@{domain}".lower()
        for line in text.split("\n")
        if "@" in line
        for users, single, domain in cues.EMAIL.findall(line)
        for user in re.split(r"[,;| ]+", users or single)
        if user and domain.rpartition(".")[2].isalpha() and not _PUBLISHERS_USER.search(user)
    )
    return list(dict.fromkeys(found))
