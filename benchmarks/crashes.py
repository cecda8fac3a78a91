"""Kill each command that writes, and fill its disk, at each of its steps. Then run it again, and compare the outcome.

python -m benchmarks.crashes [--sample N] [NAME ...]   (on Linux; it exits with 1 if anything went wrong)

A step is the making, renaming or removing of a file, an SQL commit or a statement outside a transaction, or the exit.
The kill is SIGKILL. A full disk is a file size limit of 0 from that step on, or in PostgreSQL its error for that.
The commands work on the stores of the first release, in a temporary folder.
"""

import argparse
import gc
import hashlib
import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import socket
import sqlite3
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import psycopg
import redis
from sqlalchemy import Engine, event

from benchmarks import postgresql_server
from benchmarks.servers import redis_url
from pase_crawler.cli import main

ARCHIVE = Path(__file__).parents[1] / "tests/released/abf46ea.zip"
_JOURNAL, _LIBRARY = "bundle first.zip -d crawl", "curate history -d library"
_FIND, _MERGE = "find inputs/grant.ris -d crawl --seed http://ada.test/", "curate merge 1 6 -d library"
_FIND_THESIS = "find inputs/thesis.bib -d crawl --seed http://ada.test/"
SCENARIOS = {
    "journal-migration": (_JOURNAL,),
    "library-migration": (_LIBRARY,),
    "postgresql-migration": ("copy-library library {postgresql} -d files", "curate history -d files"),
    "report": (_FIND, _FIND),
    "attach": (_JOURNAL, "attach sorting inputs/sorting.pdf -d crawl"),
    "attach-folder": (_JOURNAL, "attach inputs/sorting.pdf -d crawl"),
    "accept": (_FIND_THESIS, "attach notes --accept -d crawl"),
    "reject": (_FIND_THESIS, "attach notes --reject -d crawl"),
    "bundle": (_JOURNAL, "bundle second.zip -d crawl"),
    "collect": ("collect -d workers --redis {redis}",),
    "edit": (_LIBRARY, "curate edit 2 year=2001 -d library"),
    "withdraw": (_LIBRARY, "curate withdraw 1 -d library"),
    "merge": (_LIBRARY, _MERGE),
    "split": (_MERGE, "curate split 1 --document 3 -d library"),
    "merge-persons": (_LIBRARY, "curate merge-persons 1 4 -d library"),
    "split-person": (_LIBRARY, "curate split-person 1 6 -d library"),
    "undo-edit": ("curate edit 2 year=2001 -d library", "curate undo 1 -d library"),
    "undo-merge": (_MERGE, "curate undo 1 -d library"),
}
"""The last command of each is disturbed. Those before it prepare the stores."""
# A child that had to import these would spend most of its time on that.
_PRELOADED = """service.attach service.bundle service.placing fleet.collecting library.curating library.reading.matching
    library.storage.postgresql spiders.pase commands.crawl settings"""
_TO_VERSION_3 = "DROP INDEX parts_by_kind; DROP TABLE vectors, formulae, thanks; UPDATE pase_version SET version = 3"
_TIMES = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z?|\b1\d{9}\.\d+|\b\d{19}\b|(?<=\"seconds\": )[\d.]+")
_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.link"}


@dataclass(frozen=True)
class _Ending:
    code: int
    message: str
    steps: int


class _Fault:
    """In a child: counts the steps, and at the chosen one kills the process or fills the disk."""

    def __init__(self, root: Path, kind: str, at: int) -> None:
        self._root, self._kind, self._at, self.steps = root, kind, at, 0
        sys.addaudithook(self._on_event)
        sqlite3.connect = partial(self._watched, sqlite3.connect)  # type: ignore[assignment]
        event.listen(Engine, "do_execute", self._on_postgresql)

    def step(self) -> None:
        self.steps += 1
        if self.steps == self._at and self._kind == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.steps == self._at:
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    def _on_event(self, name: str, values: tuple[Any, ...]) -> None:
        is_change = name in _FILE_EVENTS and (name != "open" or values[2] & (os.O_WRONLY | os.O_RDWR))
        if (
            is_change
            and not isinstance(values[0], int)
            and Path(os.fsdecode(values[0])).absolute().is_relative_to(self._root)
        ):
            self.step()

    def _watched(self, connect: Callable[..., sqlite3.Connection], *values: Any, **options: Any) -> sqlite3.Connection:
        connection = connect(*values, **options)

        def on_statement(text: str) -> None:
            is_reading = text.lstrip().startswith(("SELECT", "--", "WITH")) or re.fullmatch(r"PRAGMA [^=]*", text)
            if text == "COMMIT" or not (is_reading or connection.in_transaction or "synchronous" in text):
                self.step()

        connection.set_trace_callback(on_statement)
        return connection

    def _on_postgresql(self, cursor: Any, statement: str, *_: object) -> None:
        if isinstance(cursor, psycopg.Cursor) and statement.lstrip().startswith(("CREATE", "INSERT", "UPDATE")):
            self.step()
            if 0 < self._at <= self.steps:
                raise psycopg.errors.DiskFull("could not extend file: No space left on device")


def _run(command: str, root: Path, kind: str = "", at: int = 0) -> _Ending:
    """Messages and the count of steps come through pipes, which a limit on files does not touch."""
    (messages, to_messages), (steps, to_steps) = os.pipe(), os.pipe()
    sys.stdout.flush()
    if not (child := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(to_messages, 2)
        os.chdir(root)
        fault, code = _Fault(root, kind, at), 99
        try:
            main(shlex.split(command), "pase")
        except SystemExit as ending:
            code = int(ending.code or 0)
        except BaseException:
            traceback.print_exc()
        fault.step()
        os.write(to_steps, b"%d" % fault.steps)
        os._exit(code)
    os.close(to_messages)
    os.close(to_steps)
    with open(messages) as said, open(steps) as counted:  # noqa: PTH123
        message, total = said.read(), int(counted.read() or 0)
    return _Ending(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), message, total)


def _state(root: Path, url: str) -> dict[str, object]:
    """All that is stored, without the times. A run sets the last one's results aside, so those are a set of lines."""
    state = dict[str, object](_postgresql_tables(url) if url else {})
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root).as_posix()
        if not path.is_file() or name.endswith(("-wal", "-shm", ".lock", ".log")) or "/earlier-results/" in name:
            continue
        if path.suffix == ".sqlite":
            state |= _sqlite_tables(path, name)
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                state |= {f"{name}:{member}": _digest(archive.read(member)) for member in archive.namelist()}
        elif path.suffix == ".jsonl":
            # Results are written in the order in which they come.
            state[name] = sorted(map(_digest, path.read_bytes().splitlines()))
        else:
            state[name] = _digest(path.read_bytes())
    harvests = (path.read_bytes().splitlines() for path in root.glob("workers/**/*harvest.jsonl"))
    state.pop("workers/harvest.jsonl", None)
    return state | {"harvested": sorted(line for lines in harvests for line in lines)}


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(_TIMES.sub("", data.decode("latin-1")).encode()).digest()


def _rows(rows: list[Any]) -> list[str]:
    return sorted(_TIMES.sub("", repr(row)) for row in rows)


def _sqlite_tables(path: Path, name: str) -> dict[str, object]:
    with closing(sqlite3.connect(path)) as database:
        queries = {"version": "PRAGMA user_version", "soundness": "PRAGMA quick_check"}
        for (table,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            # An attempt gets a new id when it is stored again.
            queries[table] = f"SELECT {'key, stands, result' if table == 'attempts' else '*'} FROM {table}"
        return {f"{name}:{table}": _rows(database.execute(query).fetchall()) for table, query in queries.items()}


def _postgresql_tables(url: str) -> dict[str, object]:
    with psycopg.connect(url) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        return {table: _rows(database.execute(f"SELECT * FROM {table}").fetchall()) for (table,) in tables}


@contextmanager
def _prepared(name: str, root: Path) -> Iterator[tuple[str, str, Callable[[], None]]]:
    """The command, the address of its PostgreSQL database if it has one, and what puts the stores back."""
    with ExitStack() as stack, zipfile.ZipFile(ARCHIVE) as archive:
        text, servers, url = " ".join(SCENARIOS[name]), {}, ""
        used = [each for each in ("inputs", "crawl", "library", "workers") if each in f"inputs {text}"]
        archive.extractall(root, [member for member in archive.namelist() if member.partition("/")[0] in used])
        if "{redis}" in text:
            servers["redis"] = stack.enter_context(redis_url())
            with redis.Redis.from_url(servers["redis"]) as client:
                for command in json.loads(archive.read("redis.json").decode().replace("/srv/pase", str(root))):
                    client.execute_command(*command)
        if "{postgresql}" in text:
            server = stack.enter_context(postgresql_server.running())
            url = servers["postgresql"] = server.url()
        *before, last = (command.format_map(servers) for command in SCENARIOS[name])
        for command in before:
            assert (ending := _run(command, root)).code in (0, 3), ending.message
        saved = Path(shutil.copytree(root, root.with_name("saved")))
        stack.callback(shutil.rmtree, saved)
        stack.callback(shutil.rmtree, root)
        if url:
            os.environ["PASE_LIBRARY_URL"] = url
            stack.callback(os.environ.pop, "PASE_LIBRARY_URL")

        def restore() -> None:
            shutil.rmtree(root)
            shutil.copytree(saved, root)
            if url:
                server.execute(_TO_VERSION_3.replace("INDEX", "INDEX IF EXISTS").replace("TABLE", "TABLE IF EXISTS"))

        yield last, url, restore


def sweep(name: str, root: Path, sample: int | None) -> tuple[int, list[str]]:
    """How many faults were tried, and what went wrong."""
    with _prepared(name, root) as (command, url, restore):
        restore()
        whole, wanted = _run(command, root), _state(root, url)
        assert whole.code in (0, 1, 3) and whole.steps > 1, whole
        faults, wrong = [(kind, at) for kind in ("kill", "full") for at in range(1, whole.steps + 1)], []
        faults = random.Random(name).sample(faults, min(sample, len(faults))) if sample else faults
        for kind, at in faults:
            restore()
            first, again = _run(command, root, kind, at), _run(command, root)
            complaints = _complaints(whole, first, kind), _differences(wanted, _state(root, url))
            found = [*complaints[0], *complaints[1], *([again.message] if "Traceback" in again.message else [])]
            wrong += [f"{name}, {kind} at step {at}: {each}" for each in found]
    return len(faults), wrong


def _complaints(whole: _Ending, first: _Ending, kind: str) -> Iterator[str]:
    """A full disk gets at most one line, and may go unmentioned only if the command ends as usual."""
    new = [line for line in first.message.splitlines() if _shape(line) not in map(_shape, whole.message.splitlines())]
    said = [line for line in new if re.search("(?i)error|too large|disk|space|traceback|not be", line)]
    # A crawl that has to stop says so at once, and at its end says that its reports are old.
    most = 1 + any(line.startswith("ERROR: Stopping.") for line in said)
    if kind == "full" and (len(said) > most or (first.code != whole.code and not said)):
        yield f"it exited with {first.code} and said {said[-8:] or new}"


def _shape(line: str) -> str:
    return re.sub(r"[\d.,]+", "", line)


def _differences(wanted: dict[str, object], got: dict[str, object]) -> Iterator[str]:
    if names := sorted(name for name in wanted.keys() | got.keys() if wanted.get(name) != got.get(name)):
        yield f"the next run left other {', '.join(names)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {' '.join(SCENARIOS)}")
    parser.add_argument("--sample", type=int, help="try only so many faults of each")
    given, is_wrong = parser.parse_args(), False
    if unknown := [name for name in given.names if name not in SCENARIOS]:
        parser.error(f"there is no scenario {unknown[0]}")
    # No command has a request to make. One that did would be refused by this socket, which does not listen.
    with tempfile.TemporaryDirectory(prefix="pase-") as scratch, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        os.environ |= dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{closed.getsockname()[1]}")
        os.environ |= {"PASE_SOURCES": "none", "PASE_CONFIG": f"{scratch}/config.toml", "no_proxy": ""}
        for name in ("PASE_LIBRARY_URL", "FILES_STORE"):
            os.environ.pop(name, None)
        for module in _PRELOADED.split():
            import_module(f"pase_crawler.{module}")
        gc.freeze()
        for name in given.names or SCENARIOS:
            tried, wrong = sweep(name, Path(scratch, "stores").resolve(), given.sample)
            print(f"{name}: {tried} faults, {len(wrong)} went wrong", *wrong, sep="\n  ")
            is_wrong |= bool(wrong)
    sys.exit(is_wrong)
