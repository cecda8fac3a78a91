"""Recognise DOIs, arXiv ids, and the ids of PubMed and PubMed Central."""

import re
from urllib.parse import quote, unquote

_DOI = r"10\.\d{4,9}/[^\s\"]+"
_DOI_PREFIX = r"(?:doi:?\s*|(?:https?://)?(?:dx\.|www\.)?doi\.org/)*"
_ARXIV = r"(\d{2}(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z]+(?:-[a-z]+)?(?:\.[a-z]{2})?/\d{7})(v\d+)?"
_ARXIV_PREFIX = r"(?:arxiv[:.-]?\s*|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf)/|10\.48550/arxiv\.)?"
_PMID = re.compile(
    r"(?i)(?:(?:pmid|pubmed(?: ?id)?|medline)\s*+[:=]?\s*|(?:https?://)?(?:www\.)?(?:pubmed\.ncbi\.nlm\.nih\.gov"
    r"|ncbi\.nlm\.nih\.gov/pubmed|pubmed\.gov|europepmc\.org/(?:abstract|article)/med)/)([1-9][0-9]{0,7})[/.]?(?:[?#]\S*)?"
)
# Preprint servers and data repositories: their DOI and a journal's can name one work.
_ARCHIVE_DOI = re.compile(
    r"10\.(?:48550|64898|5281|2139|21203|20944|26434|3121[59]|3123[45]|36227|22541|6084|13140|17605|5061|7910|3386)/"
    r"|10\.1101/\d"
)


def parse_doi(text: str) -> str | None:
    """The DOI that `text` consists of, bare and in lower case."""
    match = re.fullmatch(f"{_DOI_PREFIX}({_DOI})", unquote(text.strip()), re.IGNORECASE)
    return _trim(match[1]) if match else None


def find_dois(text: str) -> list[str]:
    return [_trim(doi) for doi in re.findall(_DOI, text)]


def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi, safe='/():;')}"


def arxiv_url(arxiv_id: str) -> str:
    return f"https://arxiv.org/abs/{arxiv_id}"


def arxiv_bucket_url(arxiv_id: str) -> str | None:
    """The address in arXiv's public bucket, which has papers since 2007 and lacks arxiv.org's 15 s delay."""
    match = re.fullmatch(r"(\d{4})\.\d+v\d+", arxiv_id)
    return f"https://storage.googleapis.com/arxiv-dataset/arxiv/arxiv/pdf/{match[1]}/{arxiv_id}.pdf" if match else None


def find_pmcid(url: str) -> str | None:
    match = re.search(
        r"(?:nih\.gov/(?:pmc/)?articles|europepmc\.org/(?:articles|article/pmc))/(?:PMC)?(\d+)", url, re.IGNORECASE
    )
    return f"PMC{match[1]}" if match else None


def parse_pmid(text: str) -> str | None:
    """The PMID that `text` consists of. It takes a label or PubMed's address, since a bare number may be anything."""
    match = _PMID.fullmatch(text.strip())
    return match[1] if match else None


def parse_pmcid(text: str) -> str | None:
    """The PMCID that `text` consists of."""
    match = re.fullmatch(r"(?:PMCID:?\s*)?PMC ?(\d{3,9})(?:\.\d?)?", text.strip(), re.IGNORECASE)
    return f"PMC{match[1]}" if match else None


def pmc_url(pmcid: str) -> str:
    return f"https://pmc.ncbi.nlm.nih.gov/articles/{pmcid}/"


def is_archive_doi(doi: str) -> bool:
    return bool(_ARCHIVE_DOI.match(doi))


def parse_arxiv_id(text: str) -> str | None:
    """The arXiv id that `text` consists of, with its version if it names one."""
    match = re.fullmatch(rf"{_ARXIV_PREFIX}{_ARXIV}(?:\.pdf|/|\s*\[[\w.-]+\])?", text.strip(), re.IGNORECASE)
    return re.sub(r"\.[a-z]{2}/", "/", match[1].lower()) + (match[2] or "") if match else None


def without_version(arxiv_id: str) -> str:
    return re.sub(r"v\d+$", "", arxiv_id)


def identifier_keys(doi: str | None, arxiv_id: str | None) -> set[str]:
    """The same for every version of a preprint, and for its DOI."""
    named = {"doi": (doi or "").lower(), "arxiv": without_version(arxiv_id or parse_arxiv_id(doi or "") or "")}
    return {f"{kind}:{value}" for kind, value in named.items() if value}


def _trim(doi: str) -> str:
    """Take off the punctuation and the unmatched brackets of the sentence around it."""
    unmatched = {pair[1]: doi.count(pair[1]) - doi.count(pair[0]) for pair in ("()", "[]", "<>")}
    end = len(doi)
    while (last := doi[end - 1]) in ".,;" or unmatched.get(last, 0) > 0:
        unmatched[last] = unmatched.get(last, 0) - 1
        end -= 1
    doi = doi[:end]
    # bioRxiv and medRxiv put the version and the view after the DOI, in their addresses.
    return re.sub(r"^(10\.(?:1101|64898)/[\d.]*\d{6})(?:v\d+|\.full|\.abstract)\b.*", r"\1", doi.lower())
