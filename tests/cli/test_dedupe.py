import json

from click.testing import CliRunner

from pase_crawler.cli.dedupe import dedupe

BEETLES = {"title": "seasonal migration of alpine beetles", "authors": "m okafor , j lindqvist", "year": 2011}
LAKES = {"title": "dating the sediments of mountain lakes", "authors": "p duarte", "venue": "", "year": None}


def run(*records):
    return CliRunner().invoke(dedupe, ["-"], input="".join(json.dumps(record) + "\n" for record in records))


def clusters(result):
    return [(line["id"], line["cluster"]) for line in map(json.loads, result.stdout.splitlines())]


def test_ids_come_back_as_they_were_given():
    result = run(BEETLES | {"id": 0}, LAKES | {"id": "7"}, BEETLES | {"id": "x:1", "year": None})
    assert (result.exit_code, clusters(result)) == (0, [(0, 0), ("7", 1), ("x:1", 0)])


def test_an_unreadable_record_is_a_cluster_of_its_own():
    result = run({"id": 1, "title": ""}, BEETLES | {"id": 2}, {"id": 3, "title": None})
    assert (result.exit_code, clusters(result)) == (1, [(1, 0), (2, 1), (3, 2)])
    assert "Standard input, line 3: the record has no title" in result.stderr


def test_any_citation_file_is_read(tmp_path):
    (file := tmp_path / "library.bib").write_text(
        "@article{a, title={Alpine Beetles}, doi={10.1234/A}}\n@misc{b, doi={https://doi.org/10.1234/a}}\n"
    )
    assert clusters(CliRunner().invoke(dedupe, [str(file)])) == [("a", 0), ("b", 0)]


def test_a_missing_file_gets_one_sentence(tmp_path):
    result = CliRunner().invoke(dedupe, [str(tmp_path / "none.jsonl")])
    assert result.exit_code == 2
    assert result.stderr.endswith("does not exist.\n")


def test_a_terminal_gets_the_groups(tmp_path, capsys, monkeypatch):
    records = [BEETLES | {"id": "a", "venue": "ecology\u202e"}, LAKES | {"id": "b"}, BEETLES | {"id": "c"}]
    (file := tmp_path / "records.json").write_text(json.dumps(records))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    dedupe.callback((str(file),), None, None)
    first, second, _, summary = capsys.readouterr().out.splitlines()
    assert first.startswith("a  okafor, lindqvist · 2011 · seasonal") and first.isprintable()
    assert second.startswith("c  ")
    assert summary == "3 records, 1 group of duplicates."


def test_doubtful_pairs_stay_apart_and_are_listed(tmp_path, capsys, monkeypatch):
    records = [BEETLES | {"id": number, "venue": "Ecology", "volume": number} for number in (1, 2)]
    result = run(*records)
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {"id": 1, "cluster": 0, "doubtful": [{"id": 2, "differs_in": "volume"}]},
        {"id": 2, "cluster": 1, "doubtful": [{"id": 1, "differs_in": "volume"}]},
    ]
    assert "1 doubtful pair" in result.stderr
    (file := tmp_path / "records.json").write_text(json.dumps(records))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    dedupe.callback((str(file),), None, None)
    heading, first, second, _, summary = capsys.readouterr().out.splitlines()
    assert heading.endswith("volume:") and first.endswith("Ecology · 1") and second.endswith("Ecology · 2")
    assert summary.endswith("1 doubtful pair.")
