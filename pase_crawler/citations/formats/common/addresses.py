"""Sort a record's links into its identifiers and the addresses that may lead to the paper."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from pase_crawler.citations.formats.common.text_file import tidy
from pase_crawler.model.identifiers import (
    find_dois,
    find_pmcid,
    parse_arxiv_id,
    parse_doi,
    parse_pmcid,
    parse_pmid,
    pmc_url,
)
from pase_crawler.model.urls import MAX_URL_LENGTH, web_url

# A database's own page about the record, or a library's proxy or link resolver, would only ask for a login.
_DATABASE_HOST = re.compile(
    r"(?:^|[.-])(?:(?:scopus|ovid|embase|webofscience|webofknowledge|isiknowledge|proquest|ebscohost|ebsco|mendeley"
    r"|engineeringvillage|exlibrisgroup|serialssolutions)[.-]com|dimensions\.ai|(?:worldcat|zotero|idm\.oclc)\.org"
    r"|openathens\.net|scholar\.google|(?:ez|lib)?proxy\d*(?=\.[\w-]+\.))(?:[.:-]|$)"
)
_DATABASE_PATH = re.compile(
    r"(?i)/login\?q?url=|[?&](?:url_ver=Z39|ctx_ver=Z39|sid=(?:OVID|EMBASE))|\.com/central/doi/"
)
_DOI_RESOLVER = re.compile(r"(?i)https?://(?:dx[.-]|www[.-])?doi[.-]org[\w.:-]*/")
_NEXT_LINK = re.compile(r"[\s;,|](?=[A-Za-z-]{3,12}://)|\s(?=www\.)")
_PARSERS = (parse_doi, parse_arxiv_id, parse_pmid, parse_pmcid)
_PMCID = re.compile(r"(?i)(?:PMCID: ?)?(PMC\d{3,9})\b")


class Addresses(NamedTuple):
    doi: str | None
    arxiv_id: str | None
    urls: tuple[str, ...]
    pmid: str | None
    pmcid: str | None


def is_link(text: str) -> bool:
    if " " in text or len(text) > MAX_URL_LENGTH:
        return False
    return bool(text.startswith(("http://", "https://")) or any(parse(text) for parse in _PARSERS))


def find_addresses(doi_field: str, links: Iterable[str]) -> Addresses:
    """A link may be an address, an identifier or several of them. Anything else is passed over."""
    dois = find_dois(re.sub(r"[\\{}\u200b\x00-\x08]", "", unquote(tidy(doi_field[:MAX_URL_LENGTH]))))[:1]
    arxiv_ids, urls, pmid = [], [], None
    for link in _single_links(links if dois else [doi_field, *links]):
        pmid = pmid or parse_pmid(link)
        if doi := parse_doi(_DOI_RESOLVER.sub("", link)):
            dois.append(doi)
        elif arxiv_id := parse_arxiv_id(link):
            arxiv_ids.append(arxiv_id)
        elif pmcid := _PMCID.match(link):
            urls.append(pmc_url(pmcid[1].upper()))
        elif url := _public_url(link):
            urls.append(url)
    # The Cochrane Library gives its own record of a trial something that looks like a DOI.
    dois = [doi for doi in dois if not doi.startswith("10.1002/central/") and not doi.endswith("/")]
    arxiv_ids += filter(None, map(parse_arxiv_id, dois))
    in_pmc = next(filter(None, map(find_pmcid, urls)), None)
    return Addresses(next(iter(dois), None), next(iter(arxiv_ids), None), tuple(dict.fromkeys(urls)), pmid, in_pmc)


def first_url(links: Iterable[str]) -> str | None:
    """The first address as it was written, even if a search has no use for it."""
    return next((link for link in _single_links(links) if link.startswith(("http://", "https://"))), None)


def pmid_of(accession: str, databases: Iterable[str]) -> str:
    """An accession number is a PMID only if the record is from MEDLINE, or the number says so."""
    is_medline = any(re.match(r"(?i)(?:ovid )?medline|pubmed(?! central)|nlm$", name) for name in databases)
    return accession if is_medline else parse_pmid(accession) or ""


def noted_pmid(notes: Iterable[str]) -> str:
    """Zotero and others keep "PMID: 123" among a record's notes."""
    return next((found for note in notes for found in re.findall(r"(?m)^\s*PMID: ?(\d+)", note)), "")


def noted_fields(notes: Iterable[str]) -> dict[str, str]:
    """What Zotero keeps in an item's Extra where the item's type has no field for it."""
    return dict(re.findall(r"(?m)^\s*(DOI|Citation Key|PMID|PMCID|arXiv): ?(\S+)", "\n".join(notes)))


def _single_links(values: Iterable[str]) -> Iterator[str]:
    for value in filter(None, values):
        for link in _NEXT_LINK.split(tidy(value)):
            # A long address may have been wrapped.
            if link := "".join(line.strip() for line in link.splitlines()).strip("<>;,| "):
                yield link[: MAX_URL_LENGTH + 1]


def _public_url(link: str) -> str | None:
    if not link.lower().endswith(".pdf"):
        link = link.split(" ")[0]
    url = web_url(f"https://{link}" if link.startswith("www.") else link)
    return None if not url or _DATABASE_HOST.search(url.split("/")[2].lower()) or _DATABASE_PATH.search(url) else url
