"""Read settings that users type, and say clearly when one is wrong."""

import math

from scrapy.settings import BaseSettings

from pase_crawler.errors import InputError


def number(settings: BaseSettings, name: str, default: float | None = None, *, least: float = 0) -> float:
    value = settings.get(name, default)
    try:
        result = float(value)
    except (TypeError, ValueError):
        result = math.nan
    if not least <= result < math.inf:
        raise InputError(f"{name} must be a number of at least {least:g}, not {value!r}.")
    return result


def text(settings: BaseSettings, name: str) -> str:
    return str(settings.get(name) or "").strip()


def names(settings: BaseSettings, name: str) -> list[str]:
    """A comma-separated list."""
    return [item.strip() for item in settings.getlist(name) if item.strip()]
