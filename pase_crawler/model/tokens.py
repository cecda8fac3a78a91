"""Keep a visit's session ids and signatures out of the addresses that are reported. They are private, and expire."""

import re
from typing import TypeVar, cast

_T = TypeVar("_T")
# A full stop or a comma at its end belongs to the sentence around it.
_ADDRESS = re.compile(r"https?://[^\s\"<>]*[^\s\"<>.,;:]")
_IN_PATH = re.compile(r"(?i);j?sessionid=[^/?;]*|/\((?:[SFA]\([\w-]{20,}\)|X\(1\))+\)(?=/)")
_SESSION = re.compile(
    r"(?i)(?:phpsessid|j?session_?id|aspsessionid\w*|cfid|cftoken|cookieset|bm-verify|__cf_chl_\w+|casa_token)=.*"
    r"|(?:sid|sessid|session)=[0-9a-f-]{24,}"
)
_SIGNED = re.compile(r"(?i)[?&](?:x-amz-signature|x-goog-signature|signature|__token__)=|[?&]token=[^&]{100}")
_SIGNATURE = re.compile(
    r"(?i)(?:x-amz-[\w-]+|x-goog-[\w-]+|signature|expires|policy|key-pair-id|awsaccesskeyid|googleaccessid|_*token_*)="
)


def lasting_address(url: str, *earlier: str) -> str:
    """A signed address works for minutes, so the nearest one that led to it is given instead."""
    return next((one for one in (url, *earlier) if not _SIGNED.search(one)), url)


def without_tokens(value: _T) -> _T:
    """A text, or lists and dicts of texts, with every address in them cleaned."""
    if isinstance(value, dict):
        return cast(_T, {name: without_tokens(one) for name, one in value.items()})
    if isinstance(value, list):
        return cast(_T, [without_tokens(one) for one in value])
    if isinstance(value, str) and "://" in value:
        return cast(_T, _ADDRESS.sub(lambda address: _cleaned(address[0]), value))
    return value


def _cleaned(url: str) -> str:
    path, _, query = url.partition("?")
    fields = query.split("&")
    kept = [field for field in fields if not _SESSION.fullmatch(field)]
    if _SIGNED.search(url):
        kept = [field for field in kept if not _SIGNATURE.match(field)]
    if "error=cookies_not_supported" in kept:
        kept = [field for field in kept if not field.startswith(("error=", "code="))]
    return _IN_PATH.sub("", path) + (url[len(path) :] if kept == fields else "?" * bool(kept) + "&".join(kept))
