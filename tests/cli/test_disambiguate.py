import json
import random

import pytest
from click.testing import CliRunner

from pase_crawler.cli.disambiguate import _readable, disambiguate
from pase_crawler.library.authors.reader import read_mentions

RECORDS = [
    {"id": 7, "name": "Jörg Smith", "title": "Counting herons", "coauthors": ["Ilse Brandvold", "Tomas Okonedo"], "year": 2019},
    {"id": "007", "name": "Jane Smith", "title": None, "coauthors": None, "venue": None, "year": None},
    {"id": 0, "name": {"given": "J.", "family": "Smith"}, "title": "Herons in marshes", "coauthors": [{"given": "Ilse", "family": "Brandvold"}, "Okonedo, Tomas"], "year": "2020"},
    {"id": 1.5, "name": "Smith, Joerg", "title": "Heron nests", "coauthors": "Ilse Brandvold; Tomas Okonedo", "affiliation": ["Bergen"]},
]  # fmt: skip
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
ANSWERS = [{"id": 7, "person": 0}, {"id": "007", "person": 1}, {"id": 0, "person": 0}, {"id": 1.5, "person": 0}]


def run(data):
    result = CliRunner().invoke(disambiguate, ["-"], input=data, catch_exceptions=False)
    return result.exit_code, [json.loads(line) for line in result.stdout.splitlines()], result.stderr


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n\r\n")])
def test_ids_come_back_as_given(encoding, end):
    assert run(end.join(LINES).encode(encoding)) == (0, ANSWERS, "")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"id": 9,', "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON", id="nested"),
        ("[1]", "not a JSON object"),
        ('{"name": "Ann Roe"}', '"id"'),
        ('{"id": NaN, "name": "Ann Roe"}', '"id"'),
        ('{"id": 9, "name": " . "}', '"name"'),
        ('{"id": 9, "name": "Ann Roe", "coauthors": [3]}', '"coauthors"'),
        ('{"id": 9, "name": "Ann Roe", "title": {}}', '"title"'),
        ('{"id": 9, "name": "Ann Roe", "year": "soon"}', '"year"'),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_answered(line, problem):
    code, answers, message = run("\n".join([LINES[0], "", line, *LINES[1:]]))
    assert (code, answers) == (1, ANSWERS)
    assert message.startswith("Standard input, line 3: ") and problem in message and message.count("\n") == 1


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b" \n", "is empty"),
        (b"id,name\n1,Ann Roe\n", "is not JSON Lines"),
        (json.dumps(RECORDS, indent=1), "is not JSON Lines"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_sentence(data, problem):
    code, answers, message = run(data)
    assert (code, answers, message.count("\n")) == (2, [], 1) and problem in message


def test_every_line_is_answered_or_reported():
    chance = random.Random(0)
    values = [
        None,
        True,
        3,
        -1e99,
        "",
        "Ann Roe",
        "Roe,",
        "\ud800 x",
        "(",
        [],
        [[]],
        ["A B"],
        {},
        {"family": 4},
        {"family": None},
    ]
    fields = ("id", "name", "title", "coauthors", "venue", "year", "affiliation")
    records = [RECORDS[0] | {field: chance.choice(values) for field in chance.sample(fields, 2)} for _ in range(300)]
    _, answers, message = run("\n".join(map(json.dumps, records)))
    assert answers and message and len(answers) + message.count("\n") == len(records)


def test_a_block_that_is_cut_is_named(monkeypatch):
    monkeypatch.setattr("pase_crawler.library.authors.persons._LARGEST_BLOCK", 3)
    code, answers, message = run("\n".join(LINES))
    assert (code, len(answers), message.count("\n")) == (0, 4, 1) and "The 4 mentions of 'smith j'" in message
    assert run("\n".join(LINES[:3]))[2] == ""


def test_a_terminal_is_shown_the_persons(tmp_path):
    (tmp_path / "mentions.jsonl").write_text("\n".join(LINES), encoding="utf-8")
    shown = list(_readable(read_mentions(tmp_path / "mentions.jsonl")[0], [0, 1, 0, 0]))
    assert shown[:2] == ["Person 0: Joerg Smith, 3 mentions", "  7  Jörg Smith · 2019 · Counting herons"]
    assert shown[-1] == "4 mentions, 2 persons."
