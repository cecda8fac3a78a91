"""Ways for a person to get a paper that PaSE could not: through their library, or from its author.

These are links for the user's own browser and mail program. PaSE never requests them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from pase_crawler.errors import InputError
from pase_crawler.model.citation import Citation
from pase_crawler.model.identifiers import doi_url
from pase_crawler.model.urls import web_url

_PLACEHOLDER = "$@"
_LONGEST_TITLE = 300


@dataclass(frozen=True)
class Access:
    proxy: str = ""
    """An EZproxy prefix, or an address with `$@` where the article's goes."""
    resolver: str = ""
    """The base address of an OpenURL resolver."""

    @classmethod
    def from_settings(cls, settings: Mapping[Any, Any]) -> "Access":
        addresses = {name: str(settings.get(name) or "").strip() for name in ("PASE_EZPROXY", "PASE_OPENURL")}
        for name, address in addresses.items():
            if address and not (address.startswith(("http://", "https://")) and web_url(address)):
                raise InputError(f"{name} must be an http or https address, not {address!r}.")
        return cls(*addresses.values())

    def library_link(self, work: Citation, page: str | None) -> str | None:
        """A resolver knows all that the library holds, so it goes first. `page` serves a work without a DOI."""
        if self.resolver and (work.title or work.doi or work.pmid):
            base = self.resolver.partition("#")[0].rstrip("?&")
            return f"{base}{'&' if '?' in base else '?'}{_open_url(work)}"
        target = doi_url(work.doi) if work.doi else page
        return _through(self.proxy, target) if self.proxy and target else None


NO_ACCESS = Access()


def _through(proxy: str, target: str) -> str:
    """EZproxy takes all that follows `url=` as it stands, and what follows `qurl=` encoded, as other proxies do."""
    before, slot, after = proxy.partition(_PLACEHOLDER)
    if not (slot or before.endswith("=")):
        before = (
            f"{before}&url=" if urlsplit(before).query else f"{before.rstrip('/?').removesuffix('/login')}/login?url="
        )
    is_plain = re.search(r"/login\?(?:.*&)?url=$", before) and not after
    return before + (target if is_plain else quote(target, safe="")) + after


def _open_url(work: Citation) -> str:
    """The key and value format of ANSI/NISO Z39.88-2004 for a journal's article, which every resolver reads."""
    first = work.authors[0] if work.authors else None
    fields = (
        ("url_ver", "Z39.88-2004"),
        ("rfr_id", "info:sid/pase"),
        ("rft_val_fmt", "info:ofi/fmt:kev:mtx:journal"),
        ("rft_id", work.doi and f"info:doi/{work.doi}"),
        ("rft_id", work.pmid and f"info:pmid/{work.pmid}"),
        ("rft.genre", "article"),
        ("rft.atitle", work.title[:_LONGEST_TITLE]),
        ("rft.jtitle", (work.venue or "")[:_LONGEST_TITLE]),
        ("rft.aulast", first and first.family),
        ("rft.aufirst", first and first.given),
        ("rft.date", work.year),
        ("rft.volume", work.volume),
        ("rft.issue", work.issue),
        ("rft.spage", (work.pages or "").partition("-")[0]),
        ("rft.pages", work.pages),
    )
    return urlencode([(name, value) for name, value in fields if value], errors="replace", quote_via=quote)


def request_to_author(work: Citation) -> str | None:
    """A `mailto:` link with a subject and a text. Indexes give no addresses, so the user fills that in."""
    if not work.title:
        return None
    title, first = " ".join(work.title.split())[:_LONGEST_TITLE], work.authors[0] if work.authors else None
    place = ", ".join(str(part)[:100] for part in (work.venue, work.year, work.doi and doi_url(work.doi)) if part)
    paragraphs = (
        f"Dear {str(first)[:100] if first else 'author'},",
        f'I would like to read your work "{title}"{f" ({place})" if place else ""}, and have found no open copy.',
        "Could you send me one for my own use, or tell me where there is one? The accepted manuscript would do.",
        "With thanks,",
    )
    fields = {"subject": f'Request for a copy of "{title[:100]}"', "body": "\r\n\r\n".join(paragraphs)}
    return f"mailto:?{urlencode(fields, errors='replace', quote_via=quote)}"
