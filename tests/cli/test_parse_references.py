import json

import pytest
from click.testing import CliRunner

from pase_crawler.cli.parse_references import _readable, parse_references

LINE = " Mu\u0308ller, A.  (2019). Counting herons in tidal marshes. Journal of Coastal Birds, 12(3), 45–67. "


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_line_comes_back_as_it_was_given(tmp_path, encoding):
    data = f"{LINE}\r\n\r\n{LINE}".encode(encoding)
    (tmp_path / "list.txt").write_bytes(data)
    for result in (
        CliRunner().invoke(parse_references, [name], input=data) for name in ("-", str(tmp_path / "list.txt"))
    ):
        records = [json.loads(line) for line in result.stdout.splitlines()]
        assert [(record["text"], record["year"]) for record in records] == [(LINE, 2019)] * 2
        assert records[0]["spans"][0] == [1, 11, "author"]
    assert "  authors    Müller, A\n" in _readable(records[0])


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (None, "does not exist"),
        (b" \n", "is empty"),
        (b"PK\x03\x04\x00\x00\x08", "is not a text file"),
        (b"%PDF-1.4", "is a PDF"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_sentence(tmp_path, data, problem):
    if data:
        (tmp_path / "list.txt").write_bytes(data)
    result = CliRunner().invoke(parse_references, [str(tmp_path / "list.txt")])
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1) and problem in result.stderr
