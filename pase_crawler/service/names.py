"""Make text fit to be shown as the name of a list, a job or a seed."""

from pase_crawler.library.text import storable

_LONGEST_NAME = 200


def tidied(name: str) -> str:
    return " ".join(storable(name).split())[:_LONGEST_NAME]
