"""`pase check`, as a user runs it, against loopback indexes. The works are made up."""

from dataclasses import replace

import pytest

from pase_crawler.citations.reader import parse_bibliography
from tests.support import indexes as model
from tests.support.commands import Commands, json_lines
from tests.support.indexes import MOONS, REEFS, SLEEP, SOILS, WHEAT, Indexes
from tests.support.web import Reply, Web

BIB = r"""% My thesis
@string{icy = "J. Icy Worlds"}
@article{sound, author = {Example, A. and Sample, B.}, title = {Tidal heating of icy moons in resonant orbits},
  journal = icy, year = 2019, volume = 12, pages = {101--19}, mynote = {read twice}}
@article{year, author = {Cleo Placeholder}, title = {Nitrogen cycling in thawing arctic soils},
  journal = {Soil Letters}, year = {2011}, volume = {7}, pages = {33--41}, doi = {10.5555/soils}}
@article{swapped, author = {Dan Specimen}, title = {Coral reef recovery after marine heatwaves},
  journal = {Reef Studies}, year = {2020}, doi = {10.5555/wheat}}
@article{retracted, author = {Eve Instance}, title = {Sleep loss doubles memory for faces}, year = 2016}
@article{dead, author = {Fay Model}, title = {Drought tolerance of ancient wheat varieties}, year = 2018,
  journal = {Crop Notes}, doi = {10.5555/wheat7}}
@book{unknown, author = {Gus Token}, title = {A history of the village pump}, year = 1921}
@misc{page, title = {Opening hours of the reading room}, url = {http://library.test/hours.html}}
@article{broken, title = {Unclosed
"""
WORKS = [replace(MOONS, urls=("https://files.test/moons.pdf",)), SOILS, REEFS, SLEEP, WHEAT]


def commands(folder, web):
    return Commands(folder, web, environment=model.variables(folder))


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with Web(Indexes(crossref=WORKS, openalex=WORKS).routes()) as web:
        user = commands(tmp_path_factory.mktemp("check"), web)
        (user.root / "thesis.bib").write_text(BIB)
        user.done = user.pase("check", "thesis.bib", "-o", "new.bib", code=3)
        user.results = {each["id"]: each for each in json_lines(user.done.stdout)}
        yield user


def test_each_reference_gets_its_outcome_in_the_files_order(user):
    assert [(key, each["status"]) for key, each in user.results.items()] == [
        ("sound", "confirmed"),
        ("year", "differs"),
        ("swapped", "wrong_doi"),
        ("retracted", "retracted"),
        ("dead", "differs"),
        ("unknown", "not_indexed"),
        ("page", "unchecked"),
        ("broken", "unchecked"),
    ]
    assert set(model.PUBLIC["check"].split()) <= user.results["sound"].keys()
    assert "8 references: 1 confirmed, 2 differs, 1 DOI of another work, 1 retracted, 1 in no index" in user.done.stderr


def test_a_difference_names_the_field_and_the_value_of_the_index(user):
    def differences(key):
        return [(each["field"], each["cited"], each["index"]) for each in user.results[key]["differences"]]

    assert differences("year") == [("year", "2011", "2015")]
    assert differences("dead") == [("doi", "10.5555/wheat7", "10.5555/wheat")]
    assert differences("swapped") == [("doi", "10.5555/wheat", "10.5555/reefs")]
    assert WHEAT.title in user.results["swapped"]["message"]


def test_in_no_index_says_where_it_looked_and_accuses_nobody(user):
    message = user.results["unknown"]["message"]
    assert "crossref, " in message and "openalex" in message and "Many books" in message
    assert not user.results["unknown"]["corrections"]


def test_only_indexes_are_asked(user):
    hosts = {place.partition("/")[0] for place in user.web.places()}
    assert "api.crossref.org" in hosts and not [host for host in hosts if host.endswith(".test")]
    assert {path.name for path in user.root.iterdir()} == {"thesis.bib", "new.bib", "ca.pem"}


def test_the_copy_is_the_file_with_only_the_corrections(user):
    expected = (
        BIB.replace("{read twice}", "{read twice}, doi = {10.5555/moons}")
        .replace("{2011}", "{2015}")
        .replace("{10.5555/wheat}", "{10.5555/reefs}")
        .replace("{10.5555/wheat7}", "{10.5555/wheat}")
        .replace("year = 2016", "year = 2016, doi = {10.5555/sleep}")
    )
    assert (user.root / "new.bib").read_text().split() == expected.split()
    assert (user.root / "thesis.bib").read_text() == BIB


@pytest.mark.parametrize(("name", "error"), [("thesis.bib", "replaces no file"), ("new.xlsx", "is a .bib file")])
def test_a_bad_name_for_the_copy_is_refused_before_any_request(user, name, error):
    before = len(user.web.seen)
    assert error in user.pase("check", "thesis.bib", "-o", name, code=2).stderr
    assert len(user.web.seen) == before


def test_a_draft_is_checked_by_what_it_cites_and_its_copy_keeps_the_rest(user):
    (user.root / "draft.tex").write_text(r"\documentclass{article} As in \cite{sound}. \bibliography{thesis}")
    [result] = json_lines(user.pase("check", "draft.tex", "-o", "draft.bib").stdout)
    copy = parse_bibliography((user.root / "draft.bib").read_bytes(), "draft.bib")
    assert result["status"] == "confirmed" and copy.records[0].doi == MOONS.doi and len(copy.records) == 8


@pytest.mark.slow
def test_an_outage_is_never_in_no_index(tmp_path):
    routes = Indexes(crossref=WORKS, openalex=[MOONS]).routes()
    with Web(routes | {"api.crossref.org/works*": Reply("Sorry", 500)}) as web:
        (tmp_path / "thesis.bib").write_text(BIB)
        done = commands(tmp_path, web).pase("check", "thesis.bib", "-sRETRY_TIMES=0", code=3)
    results = {each["id"]: each for each in json_lines(done.stdout)}
    assert results.pop("sound")["status"] == "confirmed"
    assert results.pop("dead")["message"].startswith("The DOI 10.5555/wheat7 is not registered.")
    assert {each["status"] for each in results.values()} == {"unchecked"}
    assert "No answer from crossref" in results["unknown"]["message"]
