"""Lines that hold DOIs, arXiv ids or addresses, alone or beside a title."""

import re
from functools import lru_cache

from pase_crawler.model.citation import MAX_TITLE_LENGTH
from pase_crawler.model.identifiers import parse_arxiv_id, parse_doi, parse_pmcid, parse_pmid

_START = (
    r"(?:10\.\d+/|https?://|www\.|(?:dx\.)?doi\.org/|doi\b|arxiv[:. ]|pmc?id\b|pmc\d|\d{4}\.\d{4}|[a-z.-]{2,12}/\d{7})"
)
_OPENERS, _CLOSERS = "\"'“‘«<[(`", "\"'”’»`"
_BEFORE_LINK = re.compile(
    rf"(?i)(?<!doi)(?<!doi:)(?<!doi\.org/)(?<!arxiv)(?<!arxiv:)(?<!pmcid:)(?<!pmcid)"
    rf"(?: ?[,;|] ?| )(?=[{re.escape(_OPENERS)}]?{_START})"
)
_MARKDOWN = re.compile(r"\[([^\[\]]*)\]\((https?://\S+)\)")
_LINK = r"(?:(?:doi:? ?|arxiv: ?)?https?://\S+|(?:doi:? ?|doi\.org/)?10\.\d{4,9}/\S+|arxiv: ?\S+(?: \[[\w.-]+\])?)"
_LINK_AT_END = re.compile(rf"(?i)(?<= )[<(\[]?({_LINK})$")
_LINK_AT_START = re.compile(rf"(?i)({_LINK}) (?=.*\w \w)(?!.*\.[a-z]{{2,4}}$)")
_OTHER_LINK = re.compile(r"10\.\d{4,9}/|https?://")


@lru_cache(maxsize=16)
def links_in(line: str) -> tuple[str, ...]:
    """The links that a line consists of, without their quotes. There are none if it holds anything else."""
    if not re.search(r"(?i)[/.]\w|pm", line):
        return ()
    links = tuple(map(_bare, _BEFORE_LINK.split(line.strip(",;| "))))
    return links if all(map(_is_link, links)) else ()


def title_and_link(line: str) -> tuple[str, str] | None:
    """The parts of "A title. doi:10.1000/x", of "10.1000/x A title" and of a Markdown link."""
    if found := _MARKDOWN.fullmatch(line):
        return found[1], found[2]
    if found := _LINK_AT_START.match(line) or _LINK_AT_END.search(line):
        link = _bare(found[1]).rstrip(".")
        title = (line[: found.start()] + line[found.end() :]).strip(" .,;:|-–—")
        # A remark such as "(open access)" would be searched for, and held against the right paper.
        is_title = len(title.split()) > 2 and title[0] not in "#(["
        if _is_link(link) and len(title) < MAX_TITLE_LENGTH and not _OTHER_LINK.search(title):
            return title if is_title else "", link
    return None


def _bare(piece: str) -> str:
    link = piece.replace("doi.org/ ", "doi.org/").lstrip(_OPENERS).rstrip(f"{_CLOSERS},;")
    for opener, closer in ("[]", "()", "<>"):
        if link.rstrip(".").endswith(closer) and link.count(closer) > link.count(opener):
            link = link.rstrip(".")[:-1].rstrip(_CLOSERS)
    return link.rstrip(".") if parse_arxiv_id(link.rstrip(".")) else link


def _is_link(text: str) -> bool:
    """A DOI that is cut short counts, so that it is reported and its neighbours are read."""
    is_identifier = any(parse(text) for parse in (parse_doi, parse_arxiv_id, parse_pmid, parse_pmcid))
    return is_identifier or bool(re.fullmatch(r"(?i)(?:https?://|www\.|10\.\d+/)\S*", text))
