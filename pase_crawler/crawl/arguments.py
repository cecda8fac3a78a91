"""Read the spiders' arguments and the settings, and name a wrong one before the first request."""

import hashlib
import ipaddress
import json
import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from pase_crawler.citations.reader import read_text
from pase_crawler.collection.retry import Effort, Retry, RetryPolicy
from pase_crawler.configuration import names, number, text
from pase_crawler.errors import InputError
from pase_crawler.model.urls import web_url
from pase_crawler.reporting.access import Access
from pase_crawler.search.links import LINK_WORDS
from pase_crawler.search.options import Matcher, Options, Strategy

_Choice = TypeVar("_Choice", bound=StrEnum)
_NUMBERS = ("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "CONCURRENT_REQUESTS", "RETRY_TIMES")


def read_options(given: Mapping[str, str], settings: BaseSettings) -> Options:
    for name in _NUMBERS:
        number(settings, name)
    Access.from_settings(settings)
    download = is_on("download", given.get("download", "1"))
    companions = is_on("PASE_COMPANIONS", text(settings, "PASE_COMPANIONS") or "0")
    # Only a conflict on the command line is an error. A saved setting is ignored while downloads are off.
    if companions and not download and settings.getpriority("PASE_COMPANIONS") == SETTINGS_PRIORITIES["cmdline"]:
        raise InputError("Companions are files to keep, so they cannot be fetched while downloads are off.")
    return Options(
        seeds=read_seeds(given.get("seeds", "")),
        strategy=_choice(given, "strategy", Strategy.BEST),
        matcher=_choice(given, "matcher", Matcher.BLOCK),
        verify=is_on("verify", given.get("verify", "1")),
        download=download,
        companions=companions and download,
        copies=_count(given, "copies"),
        page_budget=int(number(settings, "PASE_PAGE_BUDGET", least=1)),
        max_depth=int(number(settings, "DEPTH_LIMIT")),
        max_link_distance=int(number(settings, "PASE_MAX_LINK_DISTANCE")),
        link_words=tuple(names(settings, "PASE_LINK_WORDS")) or LINK_WORDS,
        pdf_workers=int(number(settings, "PASE_PDF_WORKERS", least=1)),
        pdf_timeout=number(settings, "PASE_PDF_TIMEOUT", least=0.1),
        report=is_on("PASE_REPORT", text(settings, "PASE_REPORT") or "0"),
        ingest=is_on("ingest", given.get("ingest", "0")),
        harvest_pages=int(number(settings, "PASE_HARVEST_PAGES", least=1)),
        citation_timeout=number(settings, "PASE_CITATION_TIMEOUT", least=0.1),
        private_hosts=tuple(map(_host_or_network, names(settings, "PASE_ALLOW_PRIVATE"))),
        trusts_input=is_on("PASE_TRUST_INPUT", text(settings, "PASE_TRUST_INPUT") or "0"),
    )


def read_retry_policy(given: Mapping[str, str], settings: BaseSettings) -> RetryPolicy:
    return RetryPolicy(_choice(given, "retry", Retry.INCOMPLETE), number(settings, "PASE_RETRY_AFTER_DAYS"))


def effort_of(options: Options, sources: list[str], settings: BaseSettings) -> Effort:
    """The digest is stored with each attempt. If its ingredients change, every stored miss is searched again."""
    limits = (options.strategy, options.matcher, options.page_budget, options.max_depth, options.private_hosts)
    reach = hashlib.sha256(json.dumps([sorted(options.seeds), sorted(sources), limits]).encode()).hexdigest()[:16]
    manners = (settings.getbool("ROBOTSTXT_OBEY"), number(settings, "PASE_MAX_CRAWL_DELAY"))
    return Effort(options.verify, options.download, options.copies, reach, *manners)


def _choice(given: Mapping[str, str], name: str, default: _Choice) -> _Choice:
    choices = type(default)
    try:
        return choices(given.get(name, default).lower())
    except ValueError:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {given[name]!r}.") from None


def is_on(name: str, value: str) -> bool:
    if value.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise InputError(f"{name} must be 1 or 0, not {value!r}.")
    return value.lower() in ("1", "true", "yes", "on")


def _count(given: Mapping[str, str], name: str) -> int:
    value = given.get(name, "1")
    if not value.isdecimal() or len(value) > 6 or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _host_or_network(entry: str) -> str:
    try:
        if re.fullmatch(r"[a-z][\w.-]*", entry.lower()):
            return entry.lower()
        return str(ipaddress.ip_network(entry, strict=False))
    except ValueError:
        raise InputError(
            f"PASE_ALLOW_PRIVATE takes host names, addresses and ranges such as 10.0.0.0/8, not {entry!r}."
        ) from None


def read_seeds(value: str) -> tuple[str, ...]:
    if "://" in value or not value:
        entries = _split_addresses(value)
    else:
        lines = (line.strip() for line in read_text(Path(value), "seeds file").splitlines())
        entries = [entry for line in lines if not line.startswith("#") for entry in _split_addresses(line)]
        if not entries:
            raise InputError(f"The seeds file {value} is empty.")
    if bad := [entry for entry in entries if not web_url(entry)]:
        raise InputError(f"The seed {bad[0]!r} is not an http or https address.")
    return tuple(dict.fromkeys(filter(None, map(web_url, entries))))


def _split_addresses(line: str) -> list[str]:
    """Split at the commas between addresses, and not at those inside one."""
    return [entry.strip(", ") for entry in re.split(r"[,\s]+(?=\w+://)", line) if entry.strip(", ")]
