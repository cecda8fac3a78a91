"""A PostgreSQL server on loopback, for the benchmarks and the tests."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

# Debian keeps the server's programs off the path.
PATH = os.pathsep.join([os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))])
INITDB = shutil.which("initdb", path=PATH)


class Postgresql:
    def __init__(self, folder: Path, settings: Sequence[str]) -> None:
        self.folder, self._settings, self._numbers = folder, settings, count(1)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "--no-sync", "--auth=trust", "--username=pase", "--encoding=UTF8", "--locale=C.UTF-8")

    def _run(self, program: str, *arguments: str | Path) -> None:
        # The server refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        command = [Path(INITDB or "initdb").with_name(program), "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-p {self.port} -h 127.0.0.1 -k '' {' '.join(f'-c {each}' for each in self._settings)}"
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def url(self, name: str = "postgres") -> str:
        return f"postgresql://pase@127.0.0.1:{self.port}/{name}"

    def execute(self, statement: str, name: str = "postgres") -> None:
        with psycopg.connect(self.url(name), autocommit=True) as connection:
            connection.execute(statement)

    def new_url(self) -> str:
        self.execute(f"CREATE DATABASE {(name := f'library{next(self._numbers)}')}")
        return self.url(name)

    def emptied_url(self) -> str:
        """Quicker than a new database, but there is only one."""
        self.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self.url()


@contextmanager
def running(settings: Sequence[str] = ("fsync=off", "autovacuum=off")) -> Iterator[Postgresql]:
    with tempfile.TemporaryDirectory(prefix="pase-postgresql-") as folder:
        server = Postgresql(Path(folder), settings)
        server.start()
        try:
            yield server
        finally:
            server.stop()
