"""Find the DOI, arXiv id and address in a reference, where line breaks have often put spaces into them."""

import re

from pase_crawler.model.identifiers import find_dois, parse_arxiv_id, parse_doi

_DOI_START = re.compile(r"(?<![\d.])10 ?\. ?\d{4,9} ?/ ?")
_URL_START = re.compile(r"(?i)\b(?:https?|ftp) ?: ?/ ?/ ?|\bwww ?\. ?")
_PIECE = re.compile(r'[^\s"“”\[\]]+')
_ARXIV = re.compile(
    r"(?i)(?:arxiv|\babs/|\bcorr\b)[^\d]{0,25}?(\d{4} ?\. ?\d{4,5}(?:v\d{1,2})?)(?!\d)"
    r"|\b((?:astro|cond|gr|hep|nucl|quant|math) ?- ?[a-z]{2,3} ?/ ?\d{7}|(?:math|cs|physics|nlin)(?:\.[a-z]{2})?/\d{7})"
    r"(?!\d)"
)
_NO_PART_OF_LINK = re.compile(r"(?i)[(<]|(?:doi|pmid|pmcid|arxiv|url|https?|isbn|issn)\b:?|(?:19|20)\d\d[a-z]?[.,]?$")
_AFTER_LINK = re.compile(
    r"(?i) (?:\[|\(?(?:pmid|pmcid|pubmed|epub|accessed|retrieved|available|https?|arxiv)|\(\d{4}\))"
)


def doi_place(text: str) -> tuple[int, int] | None:
    return _place(_DOI_START, text) if "/" in text else None


def url_place(text: str) -> tuple[int, int] | None:
    return _place(_URL_START, text) if _may_have_url(text) else None


def _may_have_url(text: str) -> bool:
    """Most references have none, and this is much faster than the pattern."""
    return "/" in text or "www" in text.lower()


def find_doi(text: str) -> str | None:
    link = _link(text, doi_place(text))
    return (parse_doi(link) or next(iter(find_dois(link)), None)) if link else None


def find_url(text: str) -> str | None:
    """The first address that is not merely the DOI's."""
    for start in _URL_START.finditer(text) if _may_have_url(text) else ():
        rest = text[start.start() :][:2000]
        link = _link(rest, url_place(rest)).replace("˜", "~").replace("∼", "~")
        if "." in link and "doi.org" not in link:
            return f"http://{link}" if link.lower().startswith("www") else link
    return None


def find_arxiv_id(text: str) -> str | None:
    found = _ARXIV.search(text)
    return parse_arxiv_id((found[1] or found[2]).replace(" ", "")) if found else None


def _link(text: str, place: tuple[int, int] | None) -> str:
    return text[slice(*place)].replace(" ", "") if place else ""


def _place(start_pattern: re.Pattern[str], text: str) -> tuple[int, int] | None:
    start = start_pattern.search(text)
    piece = _PIECE.match(text, start.end()) if start else None
    if not start or not piece:
        return None
    while (following := _PIECE.match(text, piece.end() + 1)) and text[piece.end()] == " ":
        if not _goes_on(piece[0], following[0], text[following.end() : following.end() + 30]):
            break
        piece = following
    link = text[start.start() : piece.end()].rstrip(".,;:")
    while link[-1] in ")>" and link.count(link[-1]) > link.count("(" if link[-1] == ")" else "<"):
        link = link[:-1].rstrip(".,;:")
    return start.start(), start.start() + len(link)


def _goes_on(piece: str, following: str, rest: str) -> bool:
    """Whether a space stands inside a link: what follows looks like more of it, and not like a word or a year."""
    is_last = not rest[:3].strip()
    if piece[-1] in "./-" and re.fullmatch(r"(?:19|20)\d\d\.", following) and re.match(r" \d\d[\d.]{2}", rest):
        return True
    if piece[-1].isdigit() and re.match(r"\(\d{2,4}\)\d", following):
        return True
    if piece[-1] in ",;>" or _NO_PART_OF_LINK.match(following):
        return False
    is_code = bool(re.search(r"[/_=]|\w\.\w|\d-\d|[a-z]\d|\d{5}", following))
    if piece[-1] in "./-_=?:#~":
        is_last_number = re.fullmatch(r"\d+[a-z]?[.,;]?|\d+-[\dxX][.,;]?", following) and _AFTER_LINK.match(rest)
        return is_code or bool(is_last_number) or (is_last and not following[0].isupper())
    return (following[0] in "./_-" and len(following) > 1) or (is_last and is_code and not following[0].isupper())
