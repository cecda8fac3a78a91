"""Read and compare web addresses."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

MAX_URL_LENGTH = 2083
_REMEMBERED = 8192
_AS_BROWSERS_READ = str.maketrans("\\", "/", "\t\r\n")
_ALREADY_SAFE = re.compile(r"[\w./:~?=&-]+", re.ASCII)
_DOCUMENT = re.compile(r"\.(?:pdf|ps|ps\.gz|pdf\.gz)(?:$|[?&;])", re.IGNORECASE)
_OTHER_FILE = re.compile(
    r"\.(?:bib|bibtex|ris|enw|txt|tex|dvi|docx?|rtf|odt|pptx?|pps|key|odp|xlsx?|csv|tsv|json|xml|rss|atom|ics|epub|djvu"
    r"|zip|tar|tgz|gz|bz2|xz|z|rar|7z|jar|exe|dmg|iso|png|jpe?g|gif|svg|webp|ico|tiff?|bmp|eps|mp[34]|m4[av]|mpe?g|mov"
    r"|avi|wmv|webm|ogg|wav|css|js|py|ipynb|r|rmd|m|mat|nb|do|dta|c|h|cpp|java|hs|agda|lagda|v)$",
    re.IGNORECASE,
)


def web_url(reference: str, base: str = "") -> str | None:
    """`reference` as an absolute http(s) address without its fragment, or None if it is anything else."""
    reference = reference.strip().partition("#")[0]
    # The pages of a site repeat their menus, which the cache notices only if it is not told the page.
    if reference.startswith(("http://", "https://")):
        base = ""
    elif reference.startswith("/"):
        base = "/".join(base.split("/", 3)[:3])
    return _resolve(reference, base)


@lru_cache(maxsize=_REMEMBERED)
def _resolve(reference: str, base: str) -> str | None:
    try:
        url = urljoin(base, reference.translate(_AS_BROWSERS_READ))
        url = url if _ALREADY_SAFE.fullmatch(url) else safe_url_string(url)
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or parts.port == 0 or len(url) > MAX_URL_LENGTH:
            return None
    except ValueError:
        return None
    return url if re.fullmatch(r"[\w.:-]+", parts.hostname or "") else None


def host_name(url: str) -> str:
    """The name that is looked up for `url`."""
    return (urlsplit(url).hostname or "").rstrip(".")


@lru_cache(maxsize=_REMEMBERED)
def host_of(url: str) -> str:
    """The host that answers for `url`, with or without `www.`."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def origin_of(url: str) -> str:
    """The scheme, host and port: one server, with one robots.txt."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def site_of(url: str) -> str:
    """The host, and on a shared host the user's folder."""
    user = re.match(r"/(?:~|%7[Ee]|view/|site/)([^/]+)", urlsplit(url).path)
    return f"{host_of(url)}/{user[1]}" if user else host_of(url)


@lru_cache(maxsize=_REMEMBERED)
def url_key(url: str) -> str:
    """What two spellings of one address have in common."""
    parts = urlsplit(url)
    path = re.sub(r"/index\.html?$", "/", re.sub("/+", "/", unquote(parts.path))) or "/"
    return parts.netloc.lower().removeprefix("www.") + path + (f"?{parts.query}" if parts.query else "")


@lru_cache(maxsize=_REMEMBERED)
def path_of(url: str) -> str:
    """The decoded path and query, to look for words in."""
    parts = urlsplit(url)
    return unquote(f"{parts.path}?{parts.query}" if parts.query else parts.path)


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]


@lru_cache(maxsize=_REMEMBERED)
def names_document(url: str) -> bool:
    """Whether the address names a PDF or PostScript file. Only the bytes can prove it."""
    return bool(_DOCUMENT.search(path_of(url)))


def names_other_file(url: str) -> bool:
    """Whether the address names a file that is neither a page nor a document."""
    return bool(_OTHER_FILE.search(urlsplit(url).path)) and not names_document(url)
