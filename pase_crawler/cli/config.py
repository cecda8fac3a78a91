"""`pase config`"""

import re
import sys
from pathlib import Path

import click

from pase_crawler.cli.options import bad_input_exits, take_settings
from pase_crawler.errors import InputError
from pase_crawler.terminal import printable, say
from pase_crawler.user_config import config_path, read_config, update_config, user_settings

_PATHS = ("PASE_DIR", "FILES_STORE", "PASE_BLOCKLIST")
_MISSPELT = 85
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASS")
_PASSWORD_IN_ADDRESS = re.compile(r"(?<=://)[^/]*@")


@click.command()
@click.argument("name", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Take NAME out of the file.")
def config(name: str | None, value: str | None, unset: bool) -> None:
    """Keep a setting for all your runs, or show what is kept.

    With NAME and VALUE it is kept; with NAME alone it is printed. A VALUE of - is read from standard input, which keeps
    a key out of the shell's history.
    """
    with bad_input_exits():
        if name and value is None and "=" in name:
            name, _, value = name.partition("=")
        if unset and (not name or value is not None):
            raise InputError("--unset takes one NAME, and no value.")
        if not name:
            _show_all()
        elif value is not None:
            _keep(_known(name), _typed() if value == "-" else value.strip())
        elif (kept := _kept_as(name)) is None:
            say(f"{name} is not kept.")
            sys.exit(1)
        elif unset:
            update_config({kept: None})
        else:
            click.echo(read_config()[kept])


def _show_all() -> None:
    kept = read_config()
    say(f"{'Settings' if kept else 'No settings are kept'} in {config_path()}")
    for name, value in kept.items():
        shown = "(hidden)" if _SECRET.search(name) else _PASSWORD_IN_ADDRESS.sub("(hidden)@", value)
        click.echo(printable(f"{name}={shown}"))


def _typed() -> str:
    return str(click.prompt("Value", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()).strip()


def _spellings(name: str) -> tuple[str, str]:
    """`email` will do for PASE_EMAIL."""
    plain = name.strip().upper().replace("-", "_")
    return plain, f"PASE_{plain}"


def _kept_as(name: str) -> str | None:
    return next((spelling for spelling in _spellings(name) if spelling in read_config()), None)


def _known(name: str) -> str:
    """A misspelt name would be kept, and do nothing."""
    from rapidfuzz import fuzz

    from pase_crawler.sources.registry import BUILT_IN

    known = set(take_settings({"overrides": ()}))
    for source in BUILT_IN.values():
        known |= {f"PASE_{source.name.upper()}_RATE", *filter(None, (source.needs, source.key_setting))}
    plain, prefixed = _spellings(name)
    if found := next((spelling for spelling in (plain, prefixed) if spelling in known), None):
        return found
    likeness, nearest = max((fuzz.ratio(one, typed), one) for one in known for typed in (plain, prefixed))
    if likeness < _MISSPELT and re.fullmatch(r"PASE_\w+", plain):
        say(f"PaSE itself has no setting {plain}; it is kept for a source or pipeline of your own.")
        return plain
    raise InputError(f"There is no setting {name!r}. Is it {nearest}?")


def _keep(name: str, value: str) -> None:
    from pase_crawler.crawl.arguments import read_options, read_retry_policy
    from pase_crawler.sources.registry import chosen_sources

    if name in _PATHS and value and "://" not in value:
        value = str(Path(value).expanduser().absolute())
    settings = take_settings({"overrides": [f"{name}={value}"]})
    read_options({}, settings)
    read_retry_policy({}, settings)
    if name == "PASE_SOURCES" or name.endswith("_RATE"):
        chosen_sources(settings)
    update_config({name: value})
    outranked = " The environment sets it too, and that counts first." if user_settings()[name] != value else ""
    say(f"{name} is kept in {config_path()}.{outranked}")
