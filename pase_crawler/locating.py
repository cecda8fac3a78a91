"""The crawl for Python programs. Twisted's reactor runs once in a process, so each call has a process of its own."""

import json
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pase_crawler.errors import BAD_INPUT, SOME_MISSING, InputError

FINISHED = (0, SOME_MISSING)


def locate(
    citations: str | os.PathLike[str] | Iterable[str],
    *,
    folder: str | os.PathLike[str] | None = None,
    seeds: str | os.PathLike[str] | Iterable[str] = (),
    strategy: str = "best",
    matcher: str = "block",
    verify: bool = True,
    download: bool = True,
    copies: int = 1,
    retry: str = "incomplete",
    ingest: bool = False,
    companions: bool | None = None,
    settings: Mapping[str, object] | None = None,
) -> list[dict[str, Any]]:
    """Find the papers, and return a result for each citation in their order, with absolute paths to the files.

    `citations` is a file, one title, DOI, arXiv id, URL or reference, or a list of those other than files.
    Raises `InputError` for a bad file, argument or setting, and `RuntimeError` if the crawl breaks off.
    """
    source, text = _source(citations)
    flags = [f"--strategy={strategy}", f"--matcher={matcher}", f"--copies={copies}", f"--retry={retry}"]
    flags += [f"--seed={seed}" for seed in ([seeds] if isinstance(seeds, str | os.PathLike) else seeds)]
    flags += [flag for flag, is_on in (("--no-verify", verify), ("--no-download", download)) if not is_on]
    flags += ["--ingest"] if ingest else []
    flags += [] if companions is None else ["--companions" if companions else "--no-companions"]
    values = {name: _as_text(value) for name, value in (settings or {}).items()}
    values |= {"PASE_DIR": os.fspath(folder)} if folder is not None else {}
    overrides, variables = passed_on(values)
    return _run(flags + overrides, source, text, variables)


def passed_on(settings: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """As flags and variables. Other users of the machine can read a command line, so keys travel in the environment."""
    own = {name: value for name, value in settings.items() if name.startswith("PASE_")}
    return [f"--set={name}={value}" for name, value in settings.items() if name not in own], own


def _source(citations: str | os.PathLike[str] | Iterable[str]) -> tuple[str, str]:
    """The command's argument, and its standard input."""
    if isinstance(citations, os.PathLike):
        return os.path.abspath(citations), ""  # noqa: PTH100
    if isinstance(citations, str):
        return ("-", citations) if "\n" in citations else (citations, "")
    return "-", as_json_lines(citations)


def as_json_lines(citations: Iterable[str]) -> str:
    return "".join(map(_as_record, citations))


def _as_record(citation: str) -> str:
    """Each is read alone, so that the list has one result for each."""
    from pase_crawler.citations.reader import parse_bibliography
    from pase_crawler.model.citation import Citation

    if not citation.strip():
        raise InputError("A citation in the list is empty.")
    record, *more = parse_bibliography(" ".join(citation.split()).encode(errors="replace"), repr(citation[:60])).records
    if more or not isinstance(record, Citation):
        raise InputError(f"{citation[:60]!r} is not one title, DOI, arXiv id, URL or reference.")
    return json.dumps(asdict(record)) + "\n"


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, dict) else "" if value is None else str(value)


def pase_command(arguments: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """`pase` as this very PaSE, and its environment."""
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    command = [sys.executable, "-P", "-m", "pase_crawler", *arguments]
    return command, os.environ | {"PYTHONPATH": path, "PYTHONIOENCODING": "utf-8"}


def _run(flags: list[str], source: str, text: str, variables: dict[str, str]) -> list[dict[str, Any]]:
    command, environment = pase_command(["find", *flags, "--", source])
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment | variables, start_new_session=True
    ) as crawl:
        try:
            output, messages = crawl.communicate(text.encode(errors="replace"))
        except BaseException:
            crawl.send_signal(signal.SIGTERM)
            crawl.communicate()
            raise
    said = messages.decode(errors="replace").strip()
    if crawl.returncode == BAD_INPUT:
        raise InputError(said.rpartition("\n")[2].removeprefix("Error: "))
    if crawl.returncode not in FINISHED:
        raise RuntimeError(f"The crawl broke off:\n{said[-2000:]}")
    for line in said.splitlines():
        if line.startswith("WARNING: "):
            logging.getLogger("pase_crawler").warning(line.removeprefix("WARNING: "))
    return [json.loads(line) for line in output.splitlines()]
