import io
import sys

import pytest

from pase_crawler import terminal


@pytest.mark.parametrize(
    ("platform", "path", "expected"),
    [
        ("linux", "/home/ada/data", "/home/ada/data"),
        ("linux", "/home/ada/my $data", "'/home/ada/my $data'"),
        ("win32", r"C:\Users\Zoë\pase-data", r"C:\Users\Zoë\pase-data"),
        ("win32", r"C:\My Papers", r'"C:\My Papers"'),
        ("win32", r"C:\R&D", r'"C:\R&D"'),
    ],
)
def test_a_path_is_quoted_for_the_systems_shell(monkeypatch, platform, path, expected):
    monkeypatch.setattr(sys, "platform", platform)
    assert terminal.quoted(path) == expected


def test_windows_pipes_get_utf8(monkeypatch):
    streams = {name: io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for name in ("stdout", "stderr")}
    for name, value in {"platform": "win32", **streams}.items():
        monkeypatch.setattr(sys, name, value)
    terminal.print_in_utf8()
    for stream in streams.values():
        stream.write("Zoë 文")
        assert stream.buffer.getvalue() == "Zoë 文".encode()
