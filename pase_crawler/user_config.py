"""The settings that a user keeps for all runs, in a file that only they can read."""

import json
import os
import tempfile
import tomllib
from collections.abc import Mapping
from pathlib import Path

import click

from pase_crawler.errors import InputError

CONFIG_FORMAT = 1


def config_path() -> Path:
    return Path(os.environ.get("PASE_CONFIG") or Path(click.get_app_dir("pase"), "config.toml")).expanduser()


def read_config() -> dict[str, str]:
    path = config_path()
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"The settings in {path} cannot be read ({error}); mend or delete that file.") from None
    if stored.pop("format", CONFIG_FORMAT) != CONFIG_FORMAT:
        raise InputError(f"The settings in {path} were written by a newer PaSE; upgrade to use them.")
    return {name.upper(): _as_text(value) for name, value in stored.items()}


def _as_text(value: object) -> str:
    """The value as text, as `-s` would give it."""
    if isinstance(value, list):
        return ",".join(map(_as_text, value))
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)


def update_config(changes: Mapping[str, str | None]) -> None:
    """Change some settings; None removes one. The file is replaced whole."""
    path, values = config_path().resolve(), {**read_config(), **changes}
    kept = (map(_quoted, pair) for pair in sorted(values.items()) if pair[1] is not None)
    lines = [f"format = {CONFIG_FORMAT}", *map(" = ".join, kept), ""]
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # It makes a file that only its owner can read.
        handle, partial = tempfile.mkstemp(".part", ".", path.parent)
        try:
            with os.fdopen(handle, "w", encoding="utf-8", errors="replace") as file:
                file.write("\n".join(lines))
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"The settings cannot be written to {path}: {error.strerror}.") from None


def _quoted(text: str | None) -> str:
    """A JSON string is a TOML string too, but for this one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def user_settings() -> dict[str, str]:
    """The config file's settings, overridden by `REDIS_URL` and the PASE_ variables of the environment."""
    named = {name: value for name, value in os.environ.items() if name.startswith("PASE_") or name == "REDIS_URL"}
    return read_config() | {name: value for name, value in named.items() if value}
