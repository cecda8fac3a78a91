import pytest

from pase_crawler.cli.read import read
from pase_crawler.cli.records import report_bad_records
from pase_crawler.model.citation import BadRecord, Citation


@pytest.mark.parametrize(
    ("place", "name"),
    [("a.bib", "a.bib"), ("-", "Standard input"), ("https://ada:secret@site.test/a.bib", "The file from site.test")],
)
def test_a_bad_record_is_named_by_its_place_without_a_password(capsys, place, name):
    assert report_bad_records(place, [Citation("1", "Icy moons"), BadRecord("2", "", 5, "it is broken")]) == 1
    assert capsys.readouterr().err == f"{name}, line 5: it is broken.\n"


def test_read_sends_no_commands_to_a_terminal(tmp_path, capsys, monkeypatch):
    (tmp_path / "in.txt").write_text("NUM: 1\nAUTHOR: Cy Mock\nTITLE: Icy\x1b[2Jmoons\nYEAR: 2001\n")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    read.callback(tmp_path / "in.txt", None)
    assert capsys.readouterr().out == "1  Mock · 2001 · Icy [2Jmoons\n"
