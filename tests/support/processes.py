"""Run `pase` or `scrapy` in a process that is forked from one that has imported them.

Three quarters of a short crawl's time go on imports. All else is the command's own: its process, environment, folder,
settings, reactor and exit code. A command that is given a variable such as PYTHONPATH gets a new Python, as do the
crawls that the product itself starts.
"""

import atexit
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import termios
from contextlib import chdir, suppress
from functools import cache
from multiprocessing import forkserver, get_context
from pathlib import Path

_MODULES = {"pase": "pase_crawler", "scrapy": "scrapy"}


@cache
def _fork_server():
    forkserver.set_forkserver_preload(["tests.support.preloaded"])
    # It finds that module through its folder.
    with chdir(Path(__file__).parents[2]):
        forkserver.ensure_running()
    return get_context("forkserver")


class Process:
    """What the tests use of `subprocess.Popen`. `program` is "pase" or "scrapy"."""

    def __init__(self, program, *arguments, env, cwd=".", input="", merges_output=False):
        self._folder = tempfile.TemporaryDirectory(prefix="pase-test-")
        self._outputs = [Path(self._folder.name, name) for name in ("out", "out" if merges_output else "err")]
        self._command = [program, *map(str, arguments)]
        for path in self._outputs:
            path.touch()
        (given := Path(self._folder.name, "in")).write_text(input, encoding="utf-8")
        values = (self._command, env, Path(cwd).absolute(), given, self._outputs)
        self._process = _fork_server().Process(target=_become, args=values)
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def wait(self, timeout=None):
        try:
            self._process.join(timeout)
            assert self.returncode is not None, f"{self._command} did not end"
        finally:
            self.kill()
        return self.returncode

    def communicate(self, timeout=None):
        self.wait(timeout)
        return self.output()

    def output(self):
        """Standard output and standard error, so far."""
        return [path.read_text(encoding="utf-8") for path in self._outputs]


def run(program, *arguments, **options):
    process = Process(program, *arguments, **options)
    output = process.communicate(timeout=120)
    return subprocess.CompletedProcess(arguments, process.returncode, *output)


def run_on_a_terminal(program, *arguments, env, cwd):
    """All that the command writes to a terminal of 100 columns, with its control codes."""
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (40, 100))
    env = env | {"TERM": "xterm", "COLUMNS": "100"}
    values = ([program, *arguments], env, cwd, os.devnull, [os.ttyname(terminal)] * 2)
    process = _fork_server().Process(target=_become, args=values)
    process.start()
    os.set_blocking(screen, False)
    written, is_running = b"", True
    while is_running:
        process.join(0.05)
        is_running = process.is_alive()
        with suppress(BlockingIOError):
            while True:
                written += os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    return written.decode()


def _become(command, environment, folder, given, outputs):
    for descriptor in (0, sys.stdin.fileno()):
        os.dup2(os.open(given, os.O_RDONLY), descriptor)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    os.chdir(folder)
    if any(name.startswith("PYTHON") for name, _ in environment.items() - os.environ.items()):
        os.execve(sys.executable, [sys.executable, "-m", _MODULES[command[0]], *command[1:]], environment)
    os.environ.clear()
    os.environ.update({name: os.fspath(value) for name, value in environment.items()})
    sys.argv = command
    # A shell has the tests ignore Ctrl-C if it runs them in the background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        runpy.run_module(_MODULES[command[0]], run_name="__main__")
    finally:
        # multiprocessing ends its children without them.
        atexit._run_exitfuncs()
