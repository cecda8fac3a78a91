"""Make text fit to be shown as the name of a list, a job or a seed."""

from textwrap import wrap

from pase_crawler.library.text import storable

_LONGEST_NAME = 200


def tidied(name: str) -> str:
    return " ".join(storable(name).split())[:_LONGEST_NAME]


def shortened(text: str, width: int) -> str:
    """`textwrap.shorten` would leave nothing of a long text without spaces, such as a URL or a Chinese title."""
    text = " ".join(text.split())
    return text if len(text) <= width else f"{wrap(text, width - 1)[0].rstrip()}…"
